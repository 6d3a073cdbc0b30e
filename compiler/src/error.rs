//! Why a recording does not compile, and what is worth knowing when it does. Nothing here holds a typed value.

use std::fmt;

use crate::json::ReadError;
use crate::workflow::{Extension, MAX_PARAMETERS, MAX_STEPS};

#[derive(Debug, thiserror::Error)]
pub enum CompileError {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error("the file has no run \"{wanted}\"; its runs are: {}", .known.join(", "))]
    UnknownRun { wanted: String, known: Vec<String> },
    #[error("the run did not succeed: {0}")]
    NotSuccessful(String),
    #[error("none of the {0} runs in the file succeeded")]
    NoSuccessfulRun(usize),
    #[error("the trace holds only metadata: no addresses, arguments or results")]
    MetadataOnly,
    #[error("the run did not start on an http(s) page")]
    NoStartPage,
    #[error("the run did nothing that can be replayed")]
    NoSteps,
    #[error("the run has {0} steps; a workflow holds at most {MAX_STEPS}")]
    TooManySteps(usize),
    #[error("the run has {0} values; a workflow holds at most {MAX_PARAMETERS} parameters")]
    TooManyParameters(usize),
    #[error("--drop {0}: no action has this seq")]
    UnknownSeq(u64),
    #[error("--lift {id}: {problem}")]
    Lift { id: String, problem: &'static str },
    #[error("{} cannot be compiled:{}", if .refusals.len() == 1 { "an action" } else { "some actions" }, lines(.refusals))]
    Actions { refusals: Vec<Refusal>, can_run_live: bool },
    #[error("the value typed at seq {typed_at} would stay in the workflow, at {path}")]
    Leak { typed_at: u64, path: String, seq: Option<u64> },
    #[error("WebBrain could not play this workflow:{}", lines(.0.iter().map(|(step, why)| format!("{step} {why}"))))]
    NotPortable(Vec<(String, Extension)>),
}

fn lines(items: impl IntoIterator<Item: fmt::Display>) -> String {
    items.into_iter().map(|item| format!("\n  {item}")).collect()
}

impl CompileError {
    /// What the user can do about it.
    pub fn hint(&self) -> Option<String> {
        Some(match self {
            Self::NotSuccessful(_) | Self::NoSuccessfulRun(_) => "record the task again, to its end".into(),
            Self::MetadataOnly => {
                "turn on lossless traces (the losslessTrace setting) in WebBrain, then run the task and export it again"
                    .into()
            }
            Self::TooManySteps(_) | Self::TooManyParameters(_) => "record the task in several parts".into(),
            Self::Actions { refusals, can_run_live: true }
                if refusals.iter().any(|refusal| refusal.cause == Cause::NoEvidence) =>
            {
                "with --live, wbc runs the file once in a browser and takes the evidence from the page".into()
            }
            Self::Actions { refusals, .. } => {
                let drops: Vec<String> = refusals.iter().map(|refusal| format!("--drop {}", refusal.seq)).collect();
                format!(
                    "if the task works without them, leave them out with {}; otherwise record it done another way",
                    drops.join(" ")
                )
            }
            Self::Leak { seq: Some(seq), .. } => {
                format!("record that action another way, or leave it out with --drop {seq}")
            }
            Self::NotPortable(_) => {
                "without --portable it compiles to webbrain-workflow/1+wbc, which wbc replays".into()
            }
            _ => return None,
        })
    }
}

/// An action that changed the page and cannot become a step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub seq: u64,
    pub tool: String,
    pub cause: Cause,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "seq {} ({}): {}", self.seq, self.tool, self.cause)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Cause {
    #[error("wbc has no step for this tool")]
    UnknownTool,
    #[error("the argument \"{0}\" is missing or has a value that cannot be replayed")]
    BadArgument(&'static str),
    #[error("the trace ran out of its size budget and holds no arguments for it")]
    OverBudget,
    #[error("the recording does not say which element it acted on")]
    NoEvidence,
    #[error("{0} elements looked like its target, and nothing in the recording tells them apart")]
    Ambiguous(usize),
    #[error("its reply was lost, so it is not known whether it acted")]
    OutcomeUnknown,
}

/// Something about a compiled workflow that its user should know.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Note {
    FailedAttempt { seq: u64, tool: String },
    KeptDespiteError { seq: u64, tool: String },
    Dropped { seq: u64, tool: String },
    UnknownPages(Vec<String>),
    LiveWouldHelp,
    StartNeedsUrl,
    StartLosesQuery,
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::FailedAttempt { seq, tool } => {
                write!(f, "seq {seq} ({tool}) failed and left no change, so it is no step")
            }
            Self::KeptDespiteError { seq, tool } => {
                write!(f, "seq {seq} ({tool}) reported an error but did act, so it is kept")
            }
            Self::Dropped { seq, tool } => write!(f, "seq {seq} ({tool}) is left out, as asked"),
            Self::UnknownPages(steps) => write!(
                f,
                "the recording does not say which page {} ran on, so any page of the site will do",
                steps.join(", ")
            ),
            Self::LiveWouldHelp => {
                f.write_str("some targets are known only by their kind; --live takes more evidence from the page")
            }
            Self::StartNeedsUrl => f.write_str("the run started on one record's page; replay it with --start-url"),
            Self::StartLosesQuery => {
                f.write_str("the start page's query and fragment are not kept; if they matter, replay with --start-url")
            }
        }
    }
}
