//! What the formats read from a run.

use super::ExportError;
use super::entry::Entry;
use super::time::Moment;
use crate::json::Loose;
use crate::trace::{Run, Trace};

/// The run's events in order, parsed one at a time.
pub(super) fn entries<'a>(run: &'a Run) -> impl Iterator<Item = Result<Entry<'a>, ExportError>> {
    let unreadable = |problem| ExportError::UnreadableEvent { run: run.id().to_owned(), problem };
    run.events.iter().map(move |event| Entry::read(event).map_err(unreadable))
}

pub(super) fn started(run: &Run) -> Option<Moment> {
    Moment::from_millis(run.info["startedAt"].as_f64()?)
}

pub(super) fn ended(run: &Run) -> Option<Moment> {
    Moment::from_millis(run.info["endedAt"].as_f64()?)
}

/// The version of WebBrain that wrote the file.
pub(super) fn exporter_version<'a>(trace: &'a Trace) -> Option<&'a str> {
    trace.exported_by.as_deref().filter(|version| !version.is_empty())
}

/// The version of WebBrain that made the runs; the exporter's if they do not agree on one.
pub(super) fn version<'a>(trace: &'a Trace) -> Option<&'a str> {
    uniform(trace, "webbrainVersion").or(exporter_version(trace))
}

/// The text under `key`, if every run has the same.
pub(super) fn uniform<'a>(trace: &'a Trace, key: &str) -> Option<&'a str> {
    let mut texts = trace.runs.iter().map(|run| run.info.text(key));
    let first = texts.next()?;
    first.filter(|_| texts.all(|text| text == first))
}

/// The run's answer, unless it only repeats what the model said last.
pub(super) fn new_final_content<'a>(run: &'a Run, last_model_text: &str) -> Option<&'a str> {
    let differs = |answer: &&str| !answer.split_whitespace().eq(last_model_text.split_whitespace());
    run.info.text("finalContent").filter(|answer| !answer.trim().is_empty()).filter(differs)
}
