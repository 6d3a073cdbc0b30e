//! An OTLP/HTTP `ExportTraceServiceRequest` in JSON, named by OpenTelemetry's conventions for generative AI.

mod attributes;
mod ids;
mod sessions;
mod span;

use serde_json::Value;

use self::attributes::Attributes;
use self::span::{RunSpans, Span};
use super::object::object;
use super::{ExportError, run};
use crate::trace::Trace;

pub(super) fn request(trace: &Trace, include_content: bool) -> Result<Value, ExportError> {
    let version = run::version(trace);
    let resource = |session: Option<&str>, trace_id: String, spans: Vec<Span>| {
        let attributes = Attributes::new(include_content)
            .text("service.name", "webbrain")
            .text("service.version", version)
            .text("webbrain.session.id", session);
        object! {
            "resource": object! { "attributes": attributes },
            "scopeSpans": [object! {
                "scope": object! { "name": "webbrain.trace-export", "version": run::exporter_version(trace) },
                "spans": Value::from_iter(spans.into_iter().map(|span| span.into_json(&trace_id))),
            }],
        }
    };
    let resources = match trace.runs.as_slice() {
        [run] if !trace.is_bundle => {
            vec![resource(None, ids::trace_of_run(run.id()), RunSpans::new(trace, run, include_content).tree()?)]
        }
        _ => sessions::spans(trace, include_content)?
            .into_iter()
            .map(|(session, spans)| resource(Some(session), ids::trace_of_session(session), spans))
            .collect(),
    };
    Ok(object! { "resourceSpans": resources })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use crate::export::Format;
    use crate::export::fixtures::{PRIVATE, bundle, converted, eventful, metadata_only, one_run, parsed};
    use crate::json::Loose;

    const WITHOUT_CONTENT: Format = Format::Otlp { include_content: false };
    const WITH_CONTENT: Format = Format::Otlp { include_content: true };

    fn spans(request: &Value, resource: usize) -> &Value {
        &request["resourceSpans"][resource]["scopeSpans"][0]["spans"]
    }

    /// The request with one line for each attribute, which takes six in JSON.
    fn outline(value: &Value, depth: usize) -> String {
        let line = |text: String| format!("{}{text}\n", "  ".repeat(depth));
        let field = |(key, part): (&String, &Value)| match part {
            Value::Array(_) | Value::Object(_) => line(format!("{key}:")) + &outline(part, depth + 1),
            _ => line(format!("{key}: {part}")),
        };
        match (value, value.text("key")) {
            (_, Some(key)) => line(format!("{key} = {}", value["value"])),
            (Value::Array(items), _) => items.iter().map(|item| outline(item, depth)).collect(),
            _ => value.as_object().unwrap().iter().map(field).collect(),
        }
    }

    #[test]
    fn an_eventful_run() {
        insta::assert_snapshot!(outline(&parsed(&eventful(), WITH_CONTENT), 0));
    }

    #[test]
    fn a_bundle_of_a_run_without_content() {
        insta::assert_snapshot!(outline(&parsed(&bundle([metadata_only()]), WITH_CONTENT), 0));
    }

    #[test]
    fn content_needs_asking_for() {
        let prose = format!("type {PRIVATE}");
        let data = json!({"name": prose, "phase": prose, "resultStatus": prose, "resultErrorCode": prose});
        let misplaced =
            || one_run(json!({"status": prose}), ["tool", "error", &prose].map(|kind| (kind, data.clone())));
        for trace in [eventful(), bundle([eventful()]), misplaced(), bundle([misplaced()])] {
            assert!(!converted(&trace, WITHOUT_CONTENT).contains(PRIVATE));
        }
    }

    #[test]
    fn long_content_is_cut() {
        let trace = one_run(json!({"userMessage": "é".repeat(20_001)}), []);
        assert!(converted(&trace, WITH_CONTENT).contains(&format!("\"{}…\"", "é".repeat(20_000))));
    }

    #[test]
    fn the_root_covers_every_event() {
        let trace = one_run(json!({"startedAt": 5000, "endedAt": null}), [("tool", json!({"latencyMs": 300}))]);
        let request = parsed(&trace, WITHOUT_CONTENT);
        let root = &spans(&request, 0)[0];
        assert_eq!([&root["startTimeUnixNano"], &root["endTimeUnixNano"]], ["4800000000", "5100000000"]);
    }

    #[test]
    fn a_parent_in_another_session_becomes_a_link() {
        let runs = [
            json!({"runId": "a"}),
            json!({"runId": "b", "parentRunId": "a"}),
            json!({"runId": "c", "parentRunId": "a", "conversationId": "s2"}),
            json!({"runId": "d", "parentRunId": "absent", "parentSessionId": "s2"}),
        ];
        let request = parsed(&bundle(runs.map(|info| one_run(info, []))), WITHOUT_CONTENT);
        let ([a, b, d], c) = ([0, 1, 2].map(|index| &spans(&request, 0)[index]), &spans(&request, 1)[0]);
        assert_eq!(b["parentSpanId"], a["spanId"]);
        assert_eq!(c["links"], json!([{"traceId": a["traceId"], "spanId": a["spanId"]}]));
        assert_eq!(d["links"][0]["traceId"], c["traceId"]);
        assert!([a, c, d].iter().all(|span| span["parentSpanId"].is_null()));
    }
}
