//! A command that could not do its work.

use std::fmt::Display;
use std::path::Path;
use std::process::ExitCode;

use serde_json::json;
use wbc_engine::{Held, LibraryError, ProfileError, Standing, Status, StoreError};

use crate::advice::{by_hand, what_next};
use crate::terminal::{print_data, say};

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

    /// A person said no, or nobody could say yes.
    pub fn denied(message: impl Display) -> Self {
        Self::of_run(message, exit_code(Status::Denied))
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

    /// With its hint.
    pub fn in_words(&self) -> String {
        self.hint.as_ref().map_or_else(|| self.message.clone(), |hint| format!("{}; {hint}", self.message))
    }

    /// A script that asked for JSON gets a result even when the environment fails before the run begins.
    pub fn print_result(&self, as_json: bool) {
        if as_json && self.exit == exit_code(Status::Error) {
            let result = json!({
                "status": Status::Error, "reason": "environment", "step": null, "message": self.message, "steps": [],
                "outputs": {}, "modelCalls": 0, "timings": {"launchMs": 0, "stepsMs": 0, "totalMs": 0},
            });
            let _ = print_data(&format!("{result}\n"));
        }
    }

    pub fn tell(&self) {
        say(format_args!("error: {}", self.message));
        self.hint.iter().for_each(|hint| say(format_args!("hint: {hint}")));
    }

    /// For the failure that ends the command.
    pub fn report(&self) -> ExitCode {
        self.tell();
        ExitCode::from(self.exit)
    }
}

impl From<StoreError> for Failure {
    fn from(error: StoreError) -> Self {
        Self::environment(error)
    }
}

impl From<LibraryError> for Failure {
    fn from(error: LibraryError) -> Self {
        match error {
            LibraryError::Store(error) => error.into(),
            LibraryError::Unknown(_) => Self::usage(error).hint("`wbc list` shows the library".to_owned()),
            _ => Self::usage(error),
        }
    }
}

impl From<ProfileError> for Failure {
    fn from(error: ProfileError) -> Self {
        match &error {
            ProfileError::File { .. } => Self::environment(error),
            ProfileError::Unknown(name) => Self::usage(&error).hint(format!(
                "`wbc profiles` lists those there are, and `wbc login URL --profile {name}` makes this one"
            )),
            _ => Self::usage(error),
        }
    }
}

impl From<Held> for Failure {
    fn from(held: Held) -> Self {
        match held {
            Held::Store(error) => error.into(),
            Held::Browser(_) => Self::usage(held),
            Held::Standing { run, standing } => {
                Self::of_run(&held, exit_code_when(standing)).hint(what_next(run, standing))
            }
            Held::OtherValues { has_written, .. } => Self::usage(held).hint(match has_written {
                true => "give the same values again; only those that no confirmed step has used may differ".to_owned(),
                false => {
                    "give the same values again; or, since it wrote nothing, send others with `wbc replay`".to_owned()
                }
            }),
            Held::OtherStart(_) => Self::usage(held).hint("give the same --start-url or --cdp as it had".to_owned()),
            Held::CannotContinue(run, _) => Self::of_run(&held, exit_code(Status::Stopped)).hint(by_hand(run)),
        }
    }
}

pub fn exit_code(status: Status) -> u8 {
    match status {
        Status::Completed => 0,
        Status::Error => 1,
        Status::Stopped => 3,
        Status::Unconfirmed => 4,
        Status::Denied => 5,
    }
}

/// For a run that was not started, because of where it stands.
pub fn exit_code_when(standing: Standing) -> u8 {
    exit_code(match standing {
        Standing::Done => Status::Completed,
        Standing::Doubtful(_) => Status::Unconfirmed,
        _ => Status::Stopped,
    })
}
