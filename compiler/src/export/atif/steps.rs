//! The events of runs as the steps of a trajectory.

use std::collections::BTreeMap;

use serde_json::Value;

use super::calls::{CallIds, OpenCalls, tool_call};
use crate::export::content::{MISSING_RESULT, text_of};
use crate::export::entry::{Entry, Kind, UNKNOWN, count};
use crate::export::object::{non_empty, object};
use crate::export::time::Moment;
use crate::export::{ExportError, run};
use crate::json::Loose;
use crate::trace::{Run, Trace};

#[derive(Default)]
pub(super) struct Steps<'a> {
    pub steps: Vec<Value>,
    /// How many events of each kind became no step.
    pub omitted: BTreeMap<&'a str, u64>,
}

impl<'a> Steps<'a> {
    pub fn of(trace: &'a Trace) -> Result<Self, ExportError> {
        let mut all = Self::default();
        let mut ids = CallIds::default();
        for run in &trace.runs {
            let walk = Walk { run, ids: &mut ids, open_calls: OpenCalls::default(), steps: Vec::new() };
            for step in walk.through(&mut all.omitted)? {
                all.steps.push(step.into_json(all.steps.len() + 1, trace.is_bundle.then(|| run.id())));
            }
        }
        Ok(all)
    }
}

#[derive(Default)]
struct Step {
    source: &'static str,
    at: Option<Moment>,
    message: String,
    model: Option<String>,
    llm_call_count: Option<u8>,
    calls: Vec<Value>,
    results: Vec<Value>,
    metrics: Value,
    extra: Value,
}

impl Step {
    fn of_event(source: &'static str, entry: &Entry) -> Self {
        let extra = object! {
            "webbrain_seq": entry.seq,
            "webbrain_step": entry.step(),
            "phase": entry.phase(),
            "latency_ms": entry.latency_ms().filter(|_| entry.kind == Kind::Response),
        };
        Self { source, at: entry.at, extra, ..Self::default() }
    }

    fn into_json(mut self, number: usize, run_in_bundle: Option<&str>) -> Value {
        if let Some(id) = run_in_bundle {
            self.extra["webbrain_run_id"] = id.into();
        }
        object! {
            "step_id": number,
            "timestamp": self.at.map(Moment::iso),
            "source": self.source,
            "model_name": self.model,
            "message": self.message,
            "llm_call_count": self.llm_call_count,
            "tool_calls": non_empty(self.calls),
            "observation": object! { "results": non_empty(self.results) },
            "metrics": self.metrics,
            "extra": self.extra,
        }
    }
}

/// Follows one run.
struct Walk<'a, 'ids> {
    run: &'a Run<'a>,
    ids: &'ids mut CallIds<'a>,
    /// Always those of the last step.
    open_calls: OpenCalls,
    steps: Vec<Step>,
}

impl<'a> Walk<'a, '_> {
    fn through(mut self, omitted: &mut BTreeMap<&'a str, u64>) -> Result<Vec<Step>, ExportError> {
        let message = self.run.info.text("userMessage").unwrap_or_default().to_owned();
        self.push(Step { source: "user", at: run::started(self.run), message, ..Step::default() });
        let mut last_model_text = String::new();
        for entry in run::entries(self.run) {
            let entry = entry?;
            match entry.kind {
                Kind::Response => {
                    last_model_text = entry.model_text().map_or(last_model_text, str::to_owned);
                    self.take_response(&entry);
                }
                Kind::Tool => self.take_tool(&entry),
                Kind::Error => self.push(runtime_error(&entry)),
                _ => *omitted.entry(entry.kind_name).or_default() += 1,
            }
        }
        if let Some(answer) = run::new_final_content(self.run, &last_model_text) {
            let (at, extra) = (run::ended(self.run), object! { "webbrain_final_content": true });
            self.push(Step { source: "agent", at, message: answer.to_owned(), extra, ..Step::default() });
        }
        Ok(self.steps)
    }

    fn push(&mut self, step: Step) {
        self.open_calls = OpenCalls::default();
        self.steps.push(step);
    }

    fn take_response(&mut self, response: &Entry) {
        let mut open_calls = OpenCalls::of_turn(response.step());
        let mut calls = Vec::new();
        for (position, call) in (1..).zip(response.data.items("toolCalls")) {
            let id = self.ids.claim(call.text("id"), self.run.id(), response.seq, position);
            let name = call.text("name").unwrap_or(UNKNOWN);
            calls.push(tool_call(&id, name, &call["args"]));
            open_calls.add(name, id);
        }
        self.push(Step {
            message: response.data.text("content").unwrap_or_default().to_owned(),
            model: response.model(self.run).map(str::to_owned),
            llm_call_count: Some(1),
            calls,
            metrics: metrics(response),
            ..Step::of_event("agent", response)
        });
        self.open_calls = open_calls;
    }

    fn take_tool(&mut self, tool: &Entry) {
        if let Some((id, response)) = self.open_calls.answer(tool).zip(self.steps.last_mut()) {
            return response.results.push(tool_result(&id, tool));
        }
        let id = self.ids.claim(None, self.run.id(), tool.seq, 1);
        self.push(Step {
            llm_call_count: Some(0),
            calls: vec![tool_call(&id, tool.tool_name(), &tool.data["args"])],
            results: vec![tool_result(&id, tool)],
            ..Step::of_event("agent", tool)
        });
    }
}

fn metrics(response: &Entry) -> Value {
    let usage = &response.data["usage"];
    let cached = response.tokens("cached_tokens").or(count(&usage["prompt_tokens_details"]["cached_tokens"]));
    object! {
        "prompt_tokens": response.tokens("prompt_tokens"),
        "completion_tokens": response.tokens("completion_tokens"),
        "cached_tokens": cached,
        // Not `cost_usd`: the unit is the provider's.
        "extra": object! { "webbrain_reported_cost": usage["cost"].as_number().cloned() },
    }
}

fn tool_result(call_id: &str, tool: &Entry) -> Value {
    object! {
        "source_call_id": call_id,
        "content": text_of(&tool.data["result"]).unwrap_or_else(|| MISSING_RESULT.to_owned()),
        "extra": object! {
            "latency_ms": tool.latency_ms(),
            "webbrain_seq": tool.seq,
            "result_status": tool.result_status(),
            "result_error_code": tool.result_error_code(),
        },
    }
}

fn runtime_error(error: &Entry) -> Step {
    let results = Vec::from_iter(text_of(&error.data["message"]).map(|message| object! { "content": message }));
    Step { message: "WebBrain runtime error".to_owned(), results, ..Step::of_event("system", error) }
}
