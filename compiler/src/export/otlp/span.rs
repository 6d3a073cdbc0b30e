//! Spans, and how a run and its events fill them.

use serde_json::Value;

use super::attributes::{AGENT_NAME, Attributes, code};
use super::ids;
use crate::export::entry::{Entry, Kind, UNKNOWN};
use crate::export::object::{non_empty, object};
use crate::export::time::Moment;
use crate::export::{ExportError, run};
use crate::json::Loose;
use crate::trace::{Run, Trace};

const KIND_INTERNAL: u8 = 1;
const KIND_CLIENT: u8 = 3;
const STATUS_ERROR: u8 = 2;

#[derive(Clone, Copy)]
enum Operation {
    InvokeAgent,
    Chat,
    ExecuteTool,
}

impl Operation {
    fn name_and_kind(self) -> (&'static str, u8) {
        match self {
            Self::InvokeAgent => ("invoke_agent", KIND_INTERNAL),
            Self::Chat => ("chat", KIND_CLIENT),
            Self::ExecuteTool => ("execute_tool", KIND_INTERNAL),
        }
    }
}

pub(super) struct Span {
    id: String,
    pub parent: Option<String>,
    pub links: Vec<Value>,
    operation: Operation,
    /// The part of the name that follows the operation.
    subject: String,
    start: Moment,
    end: Moment,
    failed: bool,
    attributes: Attributes,
    events: Vec<Value>,
}

impl Span {
    pub fn into_json(self, trace_id: &str) -> Value {
        let (operation, kind) = self.operation.name_and_kind();
        object! {
            "traceId": trace_id,
            "spanId": self.id,
            "parentSpanId": self.parent,
            "name": format!("{operation} {}", self.subject),
            "kind": kind,
            "startTimeUnixNano": self.start.unix_nanos(),
            "endTimeUnixNano": self.end.unix_nanos(),
            "attributes": self.attributes.text("gen_ai.operation.name", operation),
            "events": non_empty(self.events),
            "links": non_empty(self.links),
            "status": object! { "code": self.failed.then_some(STATUS_ERROR) },
        }
    }
}

/// Makes the spans of one run.
pub(super) struct RunSpans<'a> {
    run: &'a Run<'a>,
    version: Option<&'a str>,
    include_content: bool,
    /// Also the time of an event that has none.
    start: Moment,
}

impl<'a> RunSpans<'a> {
    pub fn new(trace: &'a Trace, run: &'a Run, include_content: bool) -> Self {
        let first_event = || run.events.iter().find_map(|event| Moment::from_millis(event.ts?));
        let start = run::started(run).or_else(first_event).or(run::ended(run)).unwrap_or_default();
        let version = run.info.text("webbrainVersion").or(run::exporter_version(trace));
        Self { run, version, include_content, start }
    }

    /// A root, followed by a child for each response and each tool call.
    pub fn tree(&self) -> Result<Vec<Span>, ExportError> {
        let root_id = ids::root_span(self.run.id());
        let mut spans = Vec::new();
        let root = self.whole_run(root_id.clone(), AGENT_NAME, |entry| {
            let mut add_child = |operation, subject| spans.push(self.child(&root_id, entry, operation, subject));
            match entry.kind {
                Kind::Response => add_child(Operation::Chat, entry.model(self.run).unwrap_or(UNKNOWN)),
                Kind::Tool => add_child(Operation::ExecuteTool, code(entry.tool_name())),
                Kind::Request | Kind::Internal => {}
                Kind::Unknown => return Some(self.event(entry, UNKNOWN)),
                Kind::Error | Kind::Note | Kind::Screenshot | Kind::Streaming => {
                    return Some(self.event(entry, entry.kind_name));
                }
            }
            None
        })?;
        spans.insert(0, root);
        Ok(spans)
    }

    /// One span that holds every event.
    pub fn flat(&self) -> Result<Span, ExportError> {
        let id = self.run.id();
        self.whole_run(ids::span_in_session(id), id, |entry| Some(self.event(entry, code(entry.kind_name))))
    }

    /// A span that covers the run and all of its events, and holds those that `as_event` gives back.
    fn whole_run(
        &self,
        id: String,
        subject: &str,
        mut as_event: impl FnMut(&Entry) -> Option<Value>,
    ) -> Result<Span, ExportError> {
        let mut span = Span {
            id,
            parent: None,
            links: Vec::new(),
            operation: Operation::InvokeAgent,
            subject: subject.to_owned(),
            start: self.start,
            end: run::ended(self.run).unwrap_or_default().max(self.start),
            failed: matches!(self.run.info.text("status"), Some("error" | "failed" | "loop_stopped")),
            attributes: Attributes::new(self.include_content).of_run(self.run, self.version),
            events: Vec::new(),
        };
        for entry in run::entries(self.run) {
            let entry = entry?;
            let (start, end) = self.period(&entry);
            (span.start, span.end) = (span.start.min(start), span.end.max(end));
            span.failed |= entry.kind == Kind::Error;
            span.events.extend(as_event(&entry));
        }
        Ok(span)
    }

    fn child(&self, parent: &str, entry: &Entry, operation: Operation, subject: &str) -> Span {
        let (start, end) = self.period(entry);
        Span {
            id: ids::span_of_entry(self.run.id(), entry),
            parent: Some(parent.to_owned()),
            links: Vec::new(),
            operation,
            subject: subject.to_owned(),
            start,
            end,
            failed: entry.kind == Kind::Tool && entry.tool_failed(),
            attributes: self.attributes_of(entry),
            events: Vec::new(),
        }
    }

    fn event(&self, entry: &Entry, name: &str) -> Value {
        let (_, end) = self.period(entry);
        object! {
            "name": if entry.kind == Kind::Error { "exception".to_owned() } else { format!("webbrain.{name}") },
            "timeUnixNano": end.unix_nanos(),
            "attributes": self.attributes_of(entry),
        }
    }

    fn attributes_of(&self, entry: &Entry) -> Attributes {
        Attributes::new(self.include_content).of_entry(self.run, entry)
    }

    fn period(&self, entry: &Entry) -> (Moment, Moment) {
        entry.at.map_or((self.start, self.start), |end| (end.earlier_by(entry.latency_ms().unwrap_or_default()), end))
    }
}
