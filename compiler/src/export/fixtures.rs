//! Traces for the tests.

use serde_json::{Value, json};

use super::{Format, convert};

/// In every place of [`eventful`] that holds content.
pub const PRIVATE: &str = "quince";
/// In every image of [`eventful`].
pub const PIXELS: &str = "iVBORw0KGgo";

pub fn converted(trace: &Value, format: Format) -> String {
    convert(trace.to_string().as_bytes(), format).unwrap()
}

pub fn parsed(trace: &Value, format: Format) -> Value {
    serde_json::from_str(&converted(trace, format)).unwrap()
}

pub fn session_sample() -> Value {
    serde_json::from_str(include_str!("../../../corpus/traces/session.json")).unwrap()
}

/// A run with the fields of `info` over a few defaults, and with an event every 100 ms.
pub fn one_run<'a>(info: Value, events: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    let mut run = json!({"runId": "r1", "startedAt": 1_800_000_000_000_u64, "status": "done"});
    run.as_object_mut().unwrap().extend(info.as_object().unwrap().clone());
    let events = (1..).zip(events).map(|(seq, (kind, data))| {
        let ts = run["startedAt"].as_u64().unwrap() + seq * 100;
        json!({"runId": run["runId"], "seq": seq, "ts": ts, "kind": kind, "data": data})
    });
    json!({
        "schema": "webbrain-trace/1", "exportedAt": 1_800_000_090_000_u64, "exportedByWebBrainVersion": "34.1.0",
        "events": Value::from_iter(events), "run": run,
    })
}

pub fn bundle(traces: impl IntoIterator<Item = Value>) -> Value {
    let runs = traces.into_iter().map(|trace| json!({"run": trace["run"], "events": trace["events"]}));
    json!({
        "schema": "webbrain-trace/1", "exportedByWebBrainVersion": "34.1.0",
        "session": {"sessionId": "s1"}, "runs": Value::from_iter(runs),
    })
}

/// A run in which most things that can go wrong do.
pub fn eventful() -> Value {
    let image = format!("data:image/png;base64,{PIXELS}=");
    let info = json!({
        "conversationId": "s1", "endedAt": 1_800_000_002_000_u64, "status": "loop_stopped", "webbrainVersion": "25.7.0",
        "model": "small", "providerId": "local", "providerClass": "Compatible", "mode": "act",
        "userMessage": "Order\n  quince jam.", "tabUrl": "https://shop.test/?q=quince", "tabTitle": "All quince",
        "finalContent": "No quince was ordered.", "totalInputTokens": 30, "totalOutputTokens": 7,
    });
    let calls = json!([
        {"id": "a", "name": "click", "args": "{\"text\":\"quince\"}"},
        {"id": "a", "name": "click", "args": "{\"text\":\"quince"},
        {"name": "scroll", "args": "[]"},
    ]);
    let usage = json!({
        "prompt_tokens": 30, "completion_tokens": 7, "prompt_tokens_details": {"cached_tokens": 4}, "cost": 0.5,
    });
    let cut_off = json!({"_truncated": true, "length": 30_000, "head": "{\"text\":\"quince"});
    let refused = json!({"success": false, "error": "No quince here"});
    let response = json!({
        "step": 1, "content": "I see quince.", "toolCalls": calls, "usage": usage, "latencyMs": 80, "model": "large",
    });
    one_run(
        info,
        [
            ("llm_request", json!({"step": 0, "messages": [{"content": "quince"}]})),
            ("llm_response", json!({"step": 0, "phase": "planner", "content": "```json\n{\"find\": \"quince\"}\n```"})),
            ("llm_response", response),
            (
                "tool",
                json!({"step": 1, "name": "click", "args": {"text": "quince"}, "result": refused, "latencyMs": 20}),
            ),
            ("screenshot", json!({"step": 1, "caption": "quince", "screenshot_base64": image})),
            ("tool", json!({"step": 1, "name": "click", "args": null, "result": null})),
            ("tool", json!({"step": 2, "name": "read_page", "args": {}, "result": cut_off})),
            ("tool", json!({"step": 2, "name": "screenshot", "args": {}, "result": {"image": image}})),
            ("note", json!({"step": 2, "note": "quince", "extra": {"seen": "quince"}})),
            ("vision_sub_call", json!({"step": 2, "description": "quince", "baseUrl": "https://quince.test"})),
            ("novelty", json!({"text": "quince"})),
            ("error", json!({"step": 2, "phase": "loop", "message": "Clicked quince\ntoo often"})),
        ],
    )
}

/// A run as newer builds record it by default.
pub fn metadata_only() -> Value {
    let info = json!({
        "runId": "r2", "startedAt": 1_800_000_060_000_u64, "traceFormatVersion": 1, "model": "small",
        "runtimeConfig": {"promptTier": "mid"},
    });
    one_run(
        info,
        [
            ("turn_start", json!({})),
            ("llm_request", json!({"step": 1, "messageCount": 2, "toolsCount": 49})),
            ("streaming", json!({"step": 1, "status": "completed"})),
            ("llm_response", json!({"step": 1, "usage": {"prompt_tokens": 9}, "latencyMs": 50})),
            ("tool", json!({"step": 1, "name": "read_page", "resultStatus": "success", "latencyMs": 5})),
            ("tool", json!({"step": 1, "name": "click", "resultStatus": "error", "resultErrorCode": "NOT_FOUND"})),
        ],
    )
}
