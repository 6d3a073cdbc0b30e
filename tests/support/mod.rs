#[cfg(unix)]
mod chat;
mod model;
#[cfg(unix)]
mod person;
mod recording;
#[cfg(unix)]
mod running;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tempfile::TempDir;
pub use wbc_corpus::{Reply, Site};

pub use self::model::*;
pub use self::recording::Recording;
#[cfg(unix)]
pub use self::{chat::*, person::Person, running::*};

pub const WBC: &str = env!("CARGO_BIN_EXE_wbc");
/// How long a test waits for what must happen.
/// Longer than wbc itself waits for a browser to start.
pub const PATIENCE: Duration = Duration::from_secs(150);

/// Lets a page write with `send('/path', {field: value})`.
const SEND: &str =
    "<script>const send = (path, fields) => fetch(path, {method: 'POST', body: new URLSearchParams(fields)})</script>";

pub const FORM: &str = "<form method=post action=/save><input name=note aria-label=Note><button>Save</button></form>";

/// A site, and an empty folder to run `wbc` in.
pub struct Scene {
    pub site: Site,
    folder: TempDir,
}

pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

pub fn page(body: &str) -> Reply {
    Reply::html(format!("<!doctype html><meta charset=utf-8>{SEND}{body}"))
}

pub fn click(name: &str) -> Value {
    json!({"tool": "click_ax", "args": {}, "target": {"role": "button", "name": name}})
}

/// Types the parameter that is named as the label is, in lower case.
pub fn fill(label: &str) -> Value {
    let text = json!({"$workflowParam": label.to_lowercase()});
    json!({"tool": "set_field", "args": {"text": text}, "target": {"role": "textbox", "name": label}})
}

/// `base` with the fields of `more`, at any depth.
pub fn with(mut base: Value, more: Value) -> Value {
    match (base.as_object_mut(), more) {
        (Some(fields), Value::Object(more)) => {
            for (key, value) in more {
                let merged = with(fields.get(&key).cloned().unwrap_or_default(), value);
                fields.insert(key, merged);
            }
            base
        }
        (_, more) => more,
    }
}

/// That the marker is not there, plain or encoded.
#[track_caller]
pub fn assert_free_of(text: &str, marker: &str) {
    let hex: String = marker.bytes().map(|byte| format!("{byte:02x}")).collect();
    // Base64 spells a text in three ways, by where it starts.
    let base64 = (0..3).map(|skip| BASE64_STANDARD.encode(&marker[skip..skip + 6]));
    let wide: String = marker.chars().flat_map(|c| [c, '\0']).collect();
    for spelling in [marker.to_owned(), hex, wide].into_iter().chain(base64) {
        assert!(!text.to_lowercase().contains(&spelling.to_lowercase()), "{spelling} is there");
    }
}

impl Scene {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join("tmp")).unwrap();
        Self { site: Site::start().unwrap(), folder }
    }

    /// With `body` as the page `/p`, and a workflow of these steps that starts there.
    pub fn of(body: &str, steps: &[Value]) -> Self {
        let scene = Self::new();
        scene.site.get("/p", page(body));
        scene.workflow(steps);
        scene
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn scope(&self, path: &str) -> Value {
        json!({"origin": self.site.origin(), "pathFamily": path})
    }

    /// Declares every parameter that the steps use.
    pub fn workflow(&self, steps: &[Value]) {
        let text = json!(steps).to_string();
        let mut ids: Vec<&str> =
            text.split("\"$workflowParam\":\"").skip(1).filter_map(|rest| rest.split('"').next()).collect();
        ids.sort_unstable();
        ids.dedup();
        let parameters: Vec<Value> =
            ids.iter().map(|id| json!({"id": id, "type": if *id == "file" { "file" } else { "text" }})).collect();
        let workflow = json!({"schema": "webbrain-workflow/1+wbc", "name": "t", "start": self.scope("/p"), "parameters": parameters, "steps": steps});
        self.write("t.webbrain-workflow.json", workflow.to_string().replace("ORIGIN", self.site.origin()));
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.folder.path()).env("WBC_HOME", self.path("home")).env("TMPDIR", self.path("tmp"));
        command.env_remove("WBC_MODEL").stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn wbc(&self, args: &[&str]) -> Ran {
        self.command(WBC).args(args).output().unwrap().into()
    }

    /// Starts `wbc`, and returns once the server has had this many writes in all.
    pub fn start_until_writes(&self, args: &[&str], writes: usize) -> std::process::Child {
        let wbc = self.command(WBC).args(args).spawn().unwrap();
        assert!(self.site.wait_for_writes(writes, PATIENCE));
        wbc
    }

    /// Runs `wbc` on a pseudo-terminal, gives each answer when its prompt shows, and returns the exit code and the screen.
    #[cfg(unix)]
    pub fn converse(&self, args: &[&str], answers: &[(&str, &str)]) -> (i32, String) {
        let mut command = self.command(WBC);
        command.args(args).stdin(Stdio::inherit()).stdout(Stdio::inherit()).stderr(Stdio::inherit());
        let mut terminal = rexpect::session::spawn_command(command, Some(PATIENCE.as_millis() as u64)).unwrap();
        let mut screen = String::new();
        for (prompt, answer) in answers {
            screen += &(terminal.exp_string(prompt).unwrap() + prompt);
            terminal.send_line(answer).unwrap();
        }
        screen += &terminal.exp_eof().unwrap();
        let rexpect::process::WaitStatus::Exited(_, code) = terminal.process().wait().unwrap() else {
            panic!("{screen}")
        };
        (code, screen)
    }

    /// For a run that should complete, or end without waiting for its timeout.
    pub fn replay(&self, params: &[&str]) -> Ran {
        self.replay_within("20", params)
    }

    /// For a run that ends only when its timeout does.
    pub fn replay_briefly(&self, params: &[&str]) -> Ran {
        self.replay_within("2.5", params)
    }

    fn replay_within(&self, timeout: &str, params: &[&str]) -> Ran {
        let params = params.iter().flat_map(|param| ["--param", param]);
        self.wbc(&["replay", "--yes", "--json", "--timeout", timeout].into_iter().chain(params).collect::<Vec<_>>())
    }

    /// Compiles into the file that `replay` finds.
    pub fn compile(&self, trace: &str, flags: &[&str]) -> Ran {
        self.write("trace.json", trace.replace(wbc_corpus::traces::ORIGIN, self.site.origin()));
        self.wbc(&[&["compile", "trace.json", "-o", "t.webbrain-workflow.json"], flags].concat())
    }

    pub fn writes(&self) -> Vec<String> {
        self.site.writes().iter().map(|write| write.to_string().trim_end().to_owned()).collect()
    }

    /// Every file under `folder`, as text.
    pub fn contents(&self, folder: &str) -> String {
        fn all(path: &Path) -> String {
            match std::fs::read_dir(path) {
                Ok(entries) => entries.map(|entry| all(&entry.unwrap().path())).collect(),
                Err(_) => String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).into_owned(),
            }
        }
        all(&self.path(folder))
    }
}

impl From<std::process::Output> for Ran {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code().unwrap_or(-1), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Ran {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("no JSON on stdout; stderr:\n{}", self.stderr))
    }

    /// One field of each line of a batch's JSON, in the order of the rows.
    pub fn rows(&self, field: &str) -> Vec<Value> {
        let mut rows: Vec<Value> = self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        rows.sort_by_key(|row| row["row"].as_u64());
        rows.iter().map(|row| row[field].clone()).collect()
    }

    #[track_caller]
    pub fn exited(&self, code: i32, words: &str) -> &Self {
        assert!(self.code == code && self.stderr.contains(words), "exit {}: {}", self.code, self.stderr);
        self
    }

    #[track_caller]
    pub fn succeeded(&self) -> &Self {
        assert_eq!(self.code, 0, "{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn ended(&self, code: i32, reason: &str) -> &Self {
        assert_eq!((self.code, self.json()["reason"].as_str()), (code, Some(reason)), "{}", self.stderr);
        self
    }

    /// Bad usage or input, with a message that says this.
    #[track_caller]
    pub fn refused(&self, words: &str) -> &Self {
        assert!(
            self.code == 2 && self.stderr.contains(words) && self.stdout.is_empty(),
            "exit {}: {}",
            self.code,
            self.stderr
        );
        self
    }

    /// Compares the exit code and both streams with a snapshot, less ports and times.
    #[track_caller]
    pub fn matches(&self, snapshot: &str) {
        let filters =
            vec![(r"127\.0\.0\.1:\d+", "127.0.0.1:PORT"), (r"\d+ ms", "N ms"), (r#"([mM]s"):[\d.]+"#, "$1:0")];
        let text = format!("exit {}\n--- stdout\n{}--- stderr\n{}", self.code, self.stdout, self.stderr);
        insta::with_settings!({filters => filters, snapshot_path => "../snapshots", prepend_module_to_snapshot => false, omit_expression => true}, {
            insta::assert_snapshot!(snapshot, text);
        });
    }
}
