//! The conversation on a terminal or on pipes. Every text passes [`printable`] on its way out.

use std::cell::{Cell, RefCell};
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use futures_util::future::LocalBoxFuture;
use wbc_chat::{ChatError, Console, Texts};
use wbc_compiler::Workflow;
use wbc_engine::{Code, Values};

use super::editor::Editor;
use crate::args::ValueArgs;
use crate::failure::Failure;
use crate::params::{self, Given};
use crate::runtime::Interrupts;
use crate::terminal::{self, print_data, printable, say};

/// A terminal sounds bells that come at once as one.
const BETWEEN_BEEPS: Duration = Duration::from_millis(250);

pub struct Terminal<'a> {
    interrupts: &'a Interrupts,
    /// `None` if the input is piped.
    editor: Option<RefCell<Editor>>,
    is_editing: Cell<bool>,
    /// The model's text has left its line open.
    is_mid_line: Cell<bool>,
    #[cfg(unix)]
    modes: Option<rustix::termios::Termios>,
}

fn plain(text: &str) -> String {
    printable(text.replace('\t', "    ").replace('\r', ""))
}

impl<'a> Terminal<'a> {
    pub fn new(interrupts: &'a Interrupts, is_interactive: bool) -> Result<Self, Failure> {
        Ok(Self {
            interrupts,
            editor: is_interactive.then(Editor::start).transpose().map_err(Failure::environment)?.map(RefCell::new),
            is_editing: Cell::new(false),
            is_mid_line: Cell::new(false),
            #[cfg(unix)]
            modes: rustix::termios::tcgetattr(io::stdin()).ok().filter(|_| is_interactive),
        })
    }

    /// Says whether a line is being edited, above which the text then stands.
    fn put_above_editor(&self, text: &str) -> bool {
        self.stream(None);
        let Some(editor) = self.editor.as_ref().filter(|_| self.is_editing.get()) else { return false };
        editor.borrow_mut().printer.as_mut().is_some_and(|printer| printer.print(plain(text) + "\n").is_ok())
    }
}

impl Drop for Terminal<'_> {
    /// A signal may end the chat while the editor has the terminal in raw mode.
    fn drop(&mut self) {
        #[cfg(unix)]
        if let Some(modes) = &self.modes {
            let _ = rustix::termios::tcsetattr(io::stdin(), rustix::termios::OptionalActions::Now, modes);
        }
    }
}

impl Console for Terminal<'_> {
    fn is_interactive(&self) -> bool {
        self.editor.is_some()
    }

    fn stream(&self, text: Option<&str>) {
        let text = text.map_or_else(|| if self.is_mid_line.get() { "\n" } else { "" }.to_owned(), plain);
        if !text.is_empty() {
            self.is_mid_line.set(!text.ends_with('\n'));
            let _ = print_data(&text);
        }
    }

    fn show(&self, text: &str) {
        if !self.put_above_editor(text) {
            let _ = print_data(&(plain(text) + "\n"));
        }
    }

    fn note(&self, text: &str) {
        if !self.put_above_editor(text) {
            say(plain(text));
        }
    }

    fn pose(&self, question: &str) {
        self.stream(None);
        let _ = write!(io::stderr(), "{}", plain(question));
    }

    fn beep(&self, times: usize) {
        for beep in 0..times {
            std::thread::sleep(if beep == 0 { Duration::ZERO } else { BETWEEN_BEEPS });
            let _ = write!(io::stderr(), "\x07");
        }
    }

    fn remember(&self, lines: Vec<String>) {
        self.editor.iter().for_each(|editor| editor.borrow().remember(lines.iter().map(|line| plain(line)).collect()));
    }

    fn next_message(&self, prompt: String) -> LocalBoxFuture<'_, Option<String>> {
        Box::pin(async move {
            let Some(editor) = &self.editor else {
                let line = tokio::task::spawn_blocking(|| {
                    let mut line = Vec::new();
                    io::BufRead::read_until(&mut io::stdin().lock(), b'\n', &mut line)
                        .ok()
                        .filter(|length| *length > 0)?;
                    Some(String::from_utf8_lossy(&line).trim_start_matches('\u{feff}').to_owned())
                });
                return tokio::select! { biased; () = self.interrupts.nth(1) => None, line = line => line.ok().flatten() };
            };
            if self.interrupts.is_ending() {
                return None;
            }
            let line = editor.borrow().read(prompt);
            self.is_editing.set(true);
            let line = tokio::select! { () = self.interrupts.ending() => None, line = line => line };
            self.is_editing.set(false);
            line
        })
    }

    fn line(&self) -> LocalBoxFuture<'_, String> {
        Box::pin(async {
            match if self.is_interactive() { typed_line().await.ok() } else { None } {
                Some(line) => line.trim_end_matches(['\r', '\n']).to_owned(),
                None => std::future::pending().await,
            }
        })
    }

    fn secret(&self, question: &str) -> LocalBoxFuture<'_, Option<String>> {
        let question = question.to_owned();
        Box::pin(async {
            tokio::task::spawn_blocking(move || terminal::read_line(&question, true)).await.ok().flatten()
        })
    }

    fn interrupt(&self) -> LocalBoxFuture<'_, ()> {
        Box::pin(self.interrupts.next())
    }

    fn values(&self, workflow: &Workflow, typed: &Texts, sources: &[String]) -> Result<(Values, Vec<Code>), ChatError> {
        let unusable = |failure: Failure| ChatError::Source(failure.message().to_owned());
        let args = ValueArgs { param_from: sources.to_vec(), ..ValueArgs::default() };
        let Given { mut texts, codes, .. } = Given::read(workflow, &args).map_err(unusable)?;
        texts.extend(typed.clone());
        params::find_files(workflow, &mut texts, Path::new("")).map_err(unusable)?;
        Ok((Values::new(workflow, texts)?, codes))
    }
}

/// The terminal gives a line when it is whole, so nothing is read until there is one, and nothing after it.
#[cfg(unix)]
async fn typed_line() -> io::Result<String> {
    use rustix::event::{PollFd, PollFlags, Timespec, poll};

    // The limit only lets a thread end that nobody waits for any more.
    let has_line =
        |tv_sec| poll(&mut [PollFd::new(&io::stdin(), PollFlags::IN)], Some(&Timespec { tv_sec, tv_nsec: 0 })) == Ok(1);
    while !has_line(0) {
        tokio::task::spawn_blocking(move || has_line(1)).await?;
    }
    let mut line = [0; 4096];
    let length = rustix::io::read(io::stdin(), &mut line)?;
    let has_hung_up = length == 0 && !io::IsTerminal::is_terminal(&io::stdin());
    if has_hung_up {
        Err(io::ErrorKind::UnexpectedEof.into())
    } else {
        Ok(String::from_utf8_lossy(&line[..length]).into_owned())
    }
}

/// A console cannot be waited on here, so one reader stays from call to call.
#[cfg(not(unix))]
async fn typed_line() -> io::Result<String> {
    static READER: tokio::sync::Mutex<Option<tokio::task::JoinHandle<Option<String>>>> =
        tokio::sync::Mutex::const_new(None);
    let mut reader = READER.lock().await;
    let line = reader.get_or_insert_with(|| tokio::task::spawn_blocking(|| terminal::read_line("", false))).await;
    *reader = None;
    line?.ok_or(io::ErrorKind::UnexpectedEof.into())
}
