use std::process::Command;

use rexpect::session::PtySession;

use super::{Model, PATIENCE, Ran, Scene, WBC};

pub const SKIP: &str = "/dangerously-skip-permissions";

impl Scene {
    /// `wbc` with this model, or with none.
    pub fn with_model(&self, model: Option<&Model>, args: &[&str]) -> Command {
        let mut command = self.command(WBC);
        command
            .args(args)
            .envs(model.iter().flat_map(|model| model.environment()))
            .env("TERM", "xterm")
            .env_remove("DISPLAY");
        command
    }

    /// Pipes these lines into a command.
    pub fn pipe(&self, mut command: Command, lines: &[&str]) -> Ran {
        self.write("script", lines.join("\n"));
        command.stdin(std::fs::File::open(self.path("script")).unwrap()).output().unwrap().into()
    }

    /// A piped chat on the page `/p`.
    pub fn chat(&self, model: &Model, lines: &[&str]) -> Ran {
        self.pipe(self.with_model(Some(model), &["chat", &self.site.url("/p")]), lines)
    }

    /// A piped chat with no page and no model.
    pub fn commands(&self, lines: &[&str]) -> Ran {
        self.pipe(self.with_model(None, &["chat"]), lines)
    }

    /// The files of the folder whose names begin so, sorted.
    pub fn files(&self, start: &str) -> Vec<String> {
        let names =
            std::fs::read_dir(self.path("")).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
        let mut names: Vec<String> = names.filter(|name| name.starts_with(start)).collect();
        names.sort();
        names
    }
}

/// A chat on a pseudo-terminal.
pub struct Talk {
    pub terminal: PtySession,
    pub screen: String,
}

impl Talk {
    pub fn start(mut command: Command) -> Self {
        let inherit = std::process::Stdio::inherit;
        command.stdin(inherit()).stdout(inherit()).stderr(inherit());
        let terminal = rexpect::session::spawn_command(command, Some(PATIENCE.as_millis() as u64)).unwrap();
        Self { terminal, screen: String::new() }
    }

    pub fn on_page(scene: &Scene, model: &Model) -> Self {
        Self::start(scene.with_model(Some(model), &["chat", &scene.site.url("/p")]))
    }

    #[track_caller]
    pub fn sees(&mut self, text: &str) -> &mut Self {
        let before = self.terminal.exp_string(text).unwrap_or_else(|error| panic!("{}\n{error}", self.screen));
        self.screen += &(before + text);
        self
    }

    /// Types the line once the prompt or the question shows.
    #[track_caller]
    pub fn at(&mut self, prompt: &str, line: &str) -> &mut Self {
        self.sees(prompt).terminal.send_line(line).unwrap();
        self
    }

    #[track_caller]
    pub fn leave(&mut self) -> String {
        self.at("> ", "/exit");
        self.screen += &self.terminal.exp_eof().unwrap();
        assert!(
            matches!(self.terminal.process().wait().unwrap(), rexpect::process::WaitStatus::Exited(_, 0)),
            "{}",
            self.screen
        );
        self.screen.clone()
    }
}
