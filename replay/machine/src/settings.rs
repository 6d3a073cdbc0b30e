//! How a run is to go.

use std::time::Duration;

use url::Url;

use crate::Consent;
use crate::help::Help;

#[derive(Clone)]
pub enum Start {
    /// Open this address first.
    At(Url),
    /// Work in the tab as it is; an empty one is sent to the start page.
    OpenTab,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    Full,
    /// [`Question::Step`] comes before each step that acts.
    StepByStep,
}

#[derive(Clone)]
pub struct Settings {
    pub start: Start,
    /// The longest wait for any one thing: a page, a target, an effect.
    pub timeout: Duration,
    pub consent: Consent,
    pub pace: Pace,
    /// Stop before the first write, once its target is found.
    pub dry_run: bool,
    pub help: Help,
    /// Act on what a helper chose without [`Question::Chosen`].
    pub allows_chosen_writes: bool,
}

impl Settings {
    pub fn new(start: Start, timeout: Duration, consent: Consent) -> Self {
        Self {
            start,
            timeout,
            consent,
            pace: Pace::Full,
            dry_run: false,
            help: Help::None,
            allows_chosen_writes: false,
        }
    }
}
