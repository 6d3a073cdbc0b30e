//! The result of a run. Every report is rendered from it, and it holds no value but its outputs.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use wbc_compiler::Workflow;

use crate::Problem;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// Every step ran and was verified.
    Completed,
    /// The environment failed before anything was in doubt.
    Error,
    /// Stopped before a step; nothing is in doubt.
    Stopped,
    /// An action was sent and its expected effect was not seen.
    Unconfirmed,
    /// A gate refused, or needed an answer that nobody could give.
    Denied,
}

impl std::fmt::Display for Status {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StepStatus {
    NotRun,
    Completed,
    /// An earlier attempt of the run did it.
    DoneBefore,
    /// It only clears the way, and its target was not there.
    Skipped,
    /// The run ended here before the step's action was sent.
    Stopped,
    Unconfirmed,
}

#[derive(Clone, Debug)]
pub struct StepReport {
    pub status: StepStatus,
    pub took: Duration,
    /// The element that it acted on, in words.
    pub matched: Option<String>,
}

impl StepReport {
    pub(crate) fn new(status: StepStatus, took: Duration) -> Self {
        Self { status, took, matched: None }
    }
}

#[derive(Clone, Debug)]
pub struct Stop {
    pub problem: Problem,
    /// The index of the step; `None` before the first.
    pub step: Option<usize>,
    /// The elements that came closest to the target, each with what ruled it out.
    pub nearest: Vec<String>,
    /// What to do next.
    pub advice: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Outcome {
    pub status: Status,
    /// `None` if the run completed.
    pub stop: Option<Stop>,
    /// The step that made the page write without the journal having been told how that ended.
    pub unsettled: Option<usize>,
    /// The workflow as it was run, if a helper changed it. The steps and indexes here are then this one's.
    pub changed: Option<Workflow>,
    /// One for each step of the workflow.
    pub steps: Vec<StepReport>,
    /// From the start page having loaded to the last step verified.
    pub steps_took: Duration,
    /// How many files were downloaded.
    pub downloads: usize,
    /// What the steps read, by output id. It is the only page data here that is not masked.
    pub outputs: Vec<(String, Output)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Output {
    Text(String),
    /// Rows of cells, the header first.
    Table(Vec<Vec<String>>),
}
