//! A command that could not do its work.

use std::fmt::Display;
use std::path::Path;
use std::process::ExitCode;

use crate::terminal::say;

pub struct Failure {
    message: String,
    hint: Option<String>,
    exit: u8,
}

impl Failure {
    /// Bad usage or input.
    pub fn usage(message: impl Display) -> Self {
        Self { message: message.to_string(), hint: None, exit: 2 }
    }

    /// Bad input in this file.
    pub fn in_file(path: &Path, problem: impl Display) -> Self {
        Self::usage(format_args!("{}: {problem}", path.display()))
    }

    /// The machine let us down.
    pub fn environment(message: impl Display) -> Self {
        Self { exit: 1, ..Self::usage(message) }
    }

    /// With the exit code of a run.
    pub fn of_run(message: impl Display, exit: u8) -> Self {
        Self { exit, ..Self::usage(message) }
    }

    pub fn hint(self, hint: impl Into<Option<String>>) -> Self {
        Self { hint: hint.into(), ..self }
    }

    pub fn message(&self) -> &str {
        &self.message
    }

    pub fn report(&self) -> ExitCode {
        say(format_args!("error: {}", self.message));
        self.hint.iter().for_each(|hint| say(format_args!("hint: {hint}")));
        ExitCode::from(self.exit)
    }
}
