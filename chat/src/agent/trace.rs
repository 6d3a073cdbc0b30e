//! One turn as a `webbrain-trace/1` run. The recorder gives the actions, with their evidence, and the agent the rest.

use serde_json::{Value, json};
use wbc_compiler::json::Loose;
use wbc_engine::{Values, unix_ms};

use super::Outcome;
use crate::conversation::{Call, Mode};

/// Their texts are the format's, not the page's.
const OWN_KEYS: &[&str] = &["runId", "kind", "status", "mode", "outcome"];

pub(crate) struct Trace {
    run: Value,
    events: Vec<Value>,
    /// Where the recorder last saw the tab.
    verification: Value,
}

impl Trace {
    pub fn new(request: &str, mode: Mode, model: &str) -> Self {
        let now = unix_ms();
        let run = json!({
            "runId": format!("run_{now}_{:08x}", getrandom::u32().unwrap_or_default()), "startedAt": now, "mode": mode, "model": model,
            "userMessage": request, "webbrainVersion": crate::VERSION, "lossless": true,
        });
        Self { run, events: Vec::new(), verification: Value::Null }
    }

    pub fn add(&mut self, kind: &str, data: Value) {
        self.events.push(json!({"ts": unix_ms(), "kind": kind, "data": data}));
    }

    pub fn add_call(&mut self, call: &Call, result: Value) {
        // The compiler knows this one under WebBrain's name.
        let (name, args) = match call.name.as_str() {
            "download_file" => ("download_files", json!({"urls": [call.args["url"]]})),
            "get_accessibility_tree" => (super::tools::OUTLINE, call.args.clone()),
            name => (name, call.args.clone()),
        };
        self.add("tool", json!({"name": name, "args": args, "result": result}));
    }

    pub fn add_recording(&mut self, recording: &str) {
        let recording: Value = serde_json::from_str(recording).unwrap_or_default();
        for key in ["tabUrl", "tabTitle", wbc_compiler::trace::evidence::WARNS_ON_CLOSE] {
            if self.run[key].is_null() {
                self.run[key] = recording["run"][key].clone();
            }
        }
        for event in recording.items("events") {
            match event["data"].text("name") {
                Some("done") => self.verification = event["data"]["result"]["verification"].clone(),
                _ => self.events.push(event.clone()),
            }
        }
    }

    /// `outcome` is `None` if the model named none.
    pub fn finish(mut self, status: &str, answer: &str, outcome: Option<Outcome>) -> Value {
        self.events.sort_by_key(|event| event["ts"].as_u64());
        if status == "done" {
            let outcome = outcome.map_or(json!("unstated"), |outcome| json!(outcome));
            let result = json!({"done": true, "outcome": outcome, "verification": self.verification});
            self.add(
                "tool",
                json!({"name": "done", "args": {"summary": answer, "outcome": outcome}, "result": result}),
            );
        }
        for (seq, event) in (1..).zip(&mut self.events) {
            (event["runId"], event["seq"]) = (self.run["runId"].clone(), json!(seq));
        }
        (self.run["status"], self.run["finalContent"], self.run["endedAt"]) =
            (json!(status), json!(answer), json!(unix_ms()));
        json!({"run": self.run, "events": self.events})
    }
}

/// The recorder sees the page as it is, with whatever a saved workflow has left on it.
pub(super) fn masked(mut value: Value, hidden: &Values) -> Value {
    match &mut value {
        Value::String(text) if hidden.show_in(text) => *text = hidden.mask(text),
        Value::Array(items) => items.iter_mut().for_each(|item| *item = masked(item.take(), hidden)),
        Value::Object(fields) => {
            let is_call = fields.contains_key("args");
            let is_ours = |key: &str| OWN_KEYS.contains(&key) || (is_call && key == "name");
            for (_, field) in fields.iter_mut().filter(|(key, _)| !is_ours(key)) {
                *field = masked(field.take(), hidden);
            }
        }
        _ => {}
    }
    value
}

/// The file for the runs that [`Trace::finish`] gave.
pub(crate) fn bundle(conversation: i64, runs: Vec<Value>) -> String {
    let file = json!({
        "schema": wbc_compiler::trace::SCHEMA, "exportedAt": unix_ms(), "exportedByWebBrainVersion": crate::VERSION,
        "session": {"sessionId": format!("conversation_{conversation}")}, "runs": runs,
    });
    format!("{file:#}\n")
}
