//! What the formats read from an event.

use serde_json::Value;

use super::time::Moment;
use crate::json::{Loose, ReadError};
use crate::trace::{Event, Run};

/// Stands in for a name that the trace lacks.
pub(super) const UNKNOWN: &str = "unknown";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Request,
    Response,
    Tool,
    Error,
    Note,
    Screenshot,
    Streaming,
    /// Vision calls, and the start and end of turns and steps.
    Internal,
    Unknown,
}

/// An event with its data parsed.
pub(super) struct Entry<'a> {
    pub seq: u64,
    /// When it ended.
    pub at: Option<Moment>,
    pub kind: Kind,
    pub kind_name: &'a str,
    /// Null for a screenshot, whose pixels are never read.
    pub data: Value,
}

impl<'a> Entry<'a> {
    pub fn read(event: &'a Event) -> Result<Self, ReadError> {
        let kind_name = event.kind.as_deref().filter(|name| !name.is_empty()).unwrap_or(UNKNOWN);
        let kind = match kind_name {
            "llm_request" => Kind::Request,
            "llm_response" => Kind::Response,
            "tool" => Kind::Tool,
            "error" => Kind::Error,
            "note" => Kind::Note,
            "screenshot" => Kind::Screenshot,
            "streaming" => Kind::Streaming,
            "vision_sub_call" | "vision_route" | "turn_start" | "turn_end" | "step_start" | "step_end" => {
                Kind::Internal
            }
            _ => Kind::Unknown,
        };
        let data = if kind == Kind::Screenshot { Value::Null } else { event.data()? };
        Ok(Self { seq: event.seq, at: event.ts.and_then(Moment::from_millis), kind, kind_name, data })
    }

    /// The model's turn.
    pub fn step(&self) -> Option<i64> {
        count(&self.data["step"])
    }

    pub fn latency_ms(&self) -> Option<u64> {
        self.data["latencyMs"].as_f64().filter(|&millis| millis >= 0.0).map(|millis| millis.round() as u64)
    }

    pub fn phase(&self) -> Option<&str> {
        self.data.text("phase")
    }

    pub fn model<'b>(&'b self, run: &'b Run) -> Option<&'b str> {
        self.data.text("model").or(run.info.text("model"))
    }

    pub fn model_text(&self) -> Option<&str> {
        self.data.text("content").filter(|text| !text.trim().is_empty())
    }

    pub fn tokens(&self, key: &str) -> Option<i64> {
        count(&self.data["usage"][key])
    }

    pub fn tool_name(&self) -> &str {
        self.data.text("name").unwrap_or(UNKNOWN)
    }

    /// With the error code, all that a metadata-only trace keeps of a result.
    pub fn result_status(&self) -> Option<&str> {
        self.data.text("resultStatus")
    }

    pub fn result_error_code(&self) -> Option<&str> {
        self.data.text("resultErrorCode")
    }

    /// The start of a result that the recorder cut off.
    pub fn truncated_head(&self) -> Option<&Value> {
        let result = &self.data["result"];
        result.flag("_truncated").then(|| &result["head"])
    }

    pub fn tool_failed(&self) -> bool {
        if let Some(status) = self.result_status() {
            return status == "error";
        }
        crate::trace::reports_failure(&self.data["result"])
    }
}

/// A whole number that is not negative, such as a number of tokens.
pub(super) fn count(value: &Value) -> Option<i64> {
    value.as_i64().filter(|&count| count >= 0)
}
