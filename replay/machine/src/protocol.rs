//! The conversation between the machine and whoever runs it. Each command is answered by one event.

use std::time::Duration;

use secrecy::SecretString;
use serde::{Deserialize, Serialize};
use url::Url;
use wbc_compiler::workflow::{Direction, Key};

use crate::facts::{FieldState, Query, Report, Timing};
use crate::help::{Advice, Permit, Situation};
use crate::{Outcome, Question, Resolved};

pub enum Command {
    /// Answered by [`Event::Answered`].
    Ask(Question),
    /// Answered by [`Event::Looked`].
    Look(Query, Timing),
    /// Get ready for the input without sending it. Answered by [`Event::Aimed`].
    Aim(Input, Duration),
    /// Answered by [`Event::Done`] once the entry is stored; a write's intent must be on disk by then.
    Journal(Entry),
    /// Send the input that was last aimed, once. Answered by [`Event::Dispatched`]. If it is sent, a look with this
    /// query follows at once, so a driver can make both in one trip.
    Dispatch(Input, Query, Duration),
    /// Answered by [`Event::Done`].
    AnswerDialog { accept: bool, text: Option<SecretString> },
    /// Answered by [`Event::Done`].
    SwitchTab(u32),
    /// Answered by [`Event::Advised`].
    Consult(Box<Situation>),
    /// The helper may do its errand. Answered by [`Event::ErrandOver`].
    Permit(Permit),
    /// The run is over.
    Finish(Outcome),
}

pub enum Event {
    Begin,
    /// `None` if there is nobody to ask.
    Answered(Option<bool>),
    Looked(Box<Report>),
    Aimed(Result<(), Obstacle>),
    Dispatched(Delivery),
    Advised(Advice),
    /// `Err` says why it is unknown whether it took effect.
    ErrandOver(Result<(), String>),
    Done,
    /// The browser or the journal failed, in answer to any command. The text says how.
    Broken(String),
    /// The same, in words that are fixed, and so are not masked where a value happens to have one of them.
    BrokenPlainly(String),
    /// The user asked to stop, during any command.
    Interrupted,
}

#[derive(Clone)]
pub enum Input {
    On(Resolved, Gesture),
    /// To wherever the focus is.
    Press(Key),
    Scroll(Direction, u32),
    Open(Url),
    OpenInNewTab(Url),
    Download(Url),
    /// This many entries through the tab's history.
    Travel(i32),
}

#[derive(Clone)]
pub enum Gesture {
    Click,
    DoubleClick,
    Hover,
    /// `by_keys` presses a key for each character, for masks that take nothing else.
    Fill {
        text: SecretString,
        replace: bool,
        by_keys: bool,
    },
    /// The option of a select with this index.
    Choose(usize),
    Press(Key),
    /// Enter, and the form's submission even where Enter alone would not cause it.
    Submit,
    DragTo(Resolved),
    /// With the file's path.
    Attach(SecretString),
    Scroll(Direction, u32),
}

/// Why input cannot be sent now. Nothing has happened, so trying again is safe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, thiserror::Error)]
#[serde(rename_all = "camelCase")]
pub enum Obstacle {
    #[error("was replaced")]
    Gone,
    #[error("is not visible")]
    Hidden,
    #[error("is disabled")]
    Disabled,
    #[error("is read-only")]
    ReadOnly,
    #[error("keeps moving")]
    Moving,
    #[error("is covered by another element")]
    Covered,
    #[error("does not take the keyboard's focus")]
    Unfocusable,
    #[error("has no history in that direction")]
    NoHistory,
}

pub enum Delivery {
    /// It reached its target, or may have.
    Sent(Receipt),
    /// It is certain that the page did not get it.
    NotSent(Obstacle),
}

#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Receipt {
    /// The target's state just after the input, if its document was still there.
    pub state: Option<FieldState>,
    /// The press reached the target, but it had moved by the release, so there was no click.
    pub incomplete: bool,
    /// The label of a field whose own validation kept the form from being sent.
    pub refused_by: Option<String>,
    /// The browser's name for the error that kept an address from opening.
    pub network_error: Option<String>,
}

/// What is known about a step. A step whose last entry is `Intent` is in doubt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    /// The step's index.
    pub step: usize,
    pub mark: Mark,
    pub write: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mark {
    Intent,
    NotSent,
    /// The first of the step's two inputs is confirmed.
    Halfway,
    Confirmed,
    /// A person has said that the step in doubt happened,
    SettledDone,
    /// or that it did not.
    SettledNotDone,
    /// The run starts again at this step. What was known of it and of the later ones no longer holds.
    StartedAt,
}
