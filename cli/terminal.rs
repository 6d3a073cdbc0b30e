//! Talking to the person. Data goes to stdout and everything else to stderr.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use wbc_engine::words::{before_submit, is_yes};
use wbc_engine::{Operator, Question};

use crate::failure::Failure;

/// Text from pages and files must not be able to steer the terminal.
pub fn printable(text: impl Display) -> String {
    let steers =
        |c: char| (c.is_control() && c != '\n') || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.to_string().replace(steers, "\u{fffd}")
}

pub fn say(line: impl Display) {
    let _ = writeln!(io::stderr(), "{}", printable(line));
}

/// A reader that has left, as `head` does, is no failure.
pub fn print_data(data: &str) -> Result<(), Failure> {
    match io::stdout().write_all(data.as_bytes()).and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::environment(format_args!("cannot write the output: {error}")))
        }
        _ => Ok(()),
    }
}

pub fn can_ask() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// `None` at the end of input.
pub fn read_line(prompt: &str, masked: bool) -> Option<String> {
    if masked {
        return rpassword::prompt_password(printable(prompt)).ok();
    }
    let _ = write!(io::stderr(), "{}", printable(prompt));
    io::stdin().lines().next()?.ok()
}

pub fn confirm(question: &str) -> bool {
    read_line(&format!("{question} [y/N] "), false).is_some_and(|answer| is_yes(&answer))
}

/// Puts the gates' questions to the person at the terminal, if there is one.
#[derive(Default)]
pub struct Person {
    /// Wait this long before each step, instead of asking.
    pub pause: Option<Duration>,
}

impl Operator for Person {
    async fn ask(&mut self, question: &Question) -> Option<bool> {
        let text = match question {
            Question::Step { step } if let Some(pause) = self.pause => {
                say(format_args!("next: {step}"));
                tokio::time::sleep(pause).await;
                return Some(true);
            }
            Question::Step { step } => {
                let prompt = format!("next: {step} [Enter to do it, n to stop] ");
                let goes_on =
                    move || read_line(&prompt, false).is_some_and(|answer| answer.trim().is_empty() || is_yes(&answer));
                return tokio::task::spawn_blocking(goes_on).await.ok();
            }
            Question::Chosen { host, step, instead_of } => {
                let instead =
                    instead_of.as_ref().map(|recorded| format!("  recorded: {recorded}\n")).unwrap_or_default();
                format!(
                    "This step is not in the workflow, and may write to {host}.\n{instead}  proposed: {step}\nDo it?"
                )
            }
            Question::Grant { .. } | Question::Script { .. } | Question::Dialog { .. } => {
                format!("Allow this run to {question}?")
            }
            Question::UseOpenTab { page } => {
                format!("The workflow starts on one record's page. Use the one in the open tab, {page}?")
            }
            Question::Submit { host, step, fields } => before_submit(host, step, fields),
        };
        if !can_ask() {
            return None;
        }
        tokio::task::spawn_blocking(move || confirm(&text)).await.ok()
    }
}
