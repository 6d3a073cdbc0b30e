//! Why a trace cannot be converted.

use crate::json::ReadError;

#[derive(Debug, thiserror::Error, PartialEq, Eq)]
pub enum ExportError {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error("$.session.sessionId: a bundle needs a session id")]
    NoSessionId,
    #[error("$.run.runId: a run needs an id")]
    NoRunId,
    #[error("$.runs: the run whose startedAt is {started_at} has no runId")]
    NoRunIdInBundle { started_at: u64 },
    #[error("$.runs: two runs have the id {run:?}")]
    RepeatedRun { run: String },
    #[error("run {run:?}: two events have seq {seq}")]
    RepeatedSeq { run: String, seq: u64 },
    #[error("run {run:?}, the event with seq {seq}: it names another run, {named:?}")]
    ForeignEvent { run: String, seq: u64, named: String },
    #[error("run {run:?}, {problem}")]
    UnreadableEvent { run: String, problem: ReadError },
}
