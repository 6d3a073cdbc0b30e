//! A bundle's runs, grouped into sessions and tied to the runs that started them.

use std::collections::{BTreeMap, HashMap};

use super::ids;
use super::span::{RunSpans, Span};
use crate::export::ExportError;
use crate::export::object::object;
use crate::json::Loose;
use crate::trace::{Run, Trace};

/// One span for each run, by session id.
pub(super) fn spans<'a>(trace: &'a Trace, include_content: bool) -> Result<BTreeMap<&'a str, Vec<Span>>, ExportError> {
    let session_of = |run: &'a Run| run.info.text("conversationId").or(trace.session_id.as_deref()).unwrap_or_default();
    let session_by_run: HashMap<&str, &str> = trace.runs.iter().map(|run| (run.id(), session_of(run))).collect();
    let mut sessions = BTreeMap::<_, Vec<Span>>::new();
    for run in &trace.runs {
        let mut span = RunSpans::new(trace, run, include_content).flat()?;
        if let Some(parent) = run.info.text("parentRunId").filter(|&parent| parent != run.id()) {
            let parent_span = ids::span_in_session(parent);
            match session_by_run.get(parent).copied().or(run.info.text("parentSessionId")) {
                // A parent must be in the same trace, and each session is a trace.
                Some(other) if other != session_of(run) => {
                    span.links.push(object! { "traceId": ids::trace_of_session(other), "spanId": parent_span });
                }
                _ => span.parent = Some(parent_span),
            }
        }
        sessions.entry(session_of(run)).or_default().push(span);
    }
    Ok(sessions)
}
