//! ATIF v1.7, the Agent Trajectory Interchange Format. A bundle becomes one trajectory.

mod calls;
mod steps;

use serde_json::Value;

use self::steps::Steps;
use super::entry::{UNKNOWN, count};
use super::object::object;
use super::time::Moment;
use super::{ExportError, run};
use crate::json::Loose;
use crate::trace::{self, Run, Trace};

pub(super) fn trajectory(trace: &Trace) -> Result<Value, ExportError> {
    let Steps { steps, omitted } = Steps::of(trace)?;
    let single = trace.runs.first().filter(|_| !trace.is_bundle);
    let bundle = trace.is_bundle.then_some(&trace.runs);
    let id = single.map(Run::id).or(trace.session_id.as_deref());
    let shared = |key| run::uniform(trace, key);
    let of_single = |key| single.and_then(|run| run.info.text(key));
    let total = |key| trace.runs.iter().filter_map(|run| count(&run.info[key])).reduce(i64::saturating_add);
    let exported_at = trace.exported_at.and_then(|millis| Moment::from_millis(millis as f64));
    Ok(object! {
        "schema_version": "ATIF-v1.7",
        "session_id": id,
        "trajectory_id": id,
        "agent": object! {
            "name": "webbrain",
            "version": run::version(trace).unwrap_or(UNKNOWN),
            "model_name": shared("model"),
            "extra": object! {
                "provider_id": shared("providerId"),
                "provider_class": shared("providerClass"),
                "mode": shared("mode"),
                "webbrain_run_count": bundle.map(Vec::len),
            },
        },
        "final_metrics": object! {
            "total_prompt_tokens": total("totalInputTokens"),
            "total_completion_tokens": total("totalOutputTokens"),
            "total_steps": steps.len(),
        },
        "extra": object! {
            "source_schema": trace::SCHEMA,
            "source_exported_at": exported_at.map(Moment::iso),
            "source_exported_by_webbrain_version": run::exporter_version(trace),
            "source_session_id": bundle.and(id),
            "source_run_count": bundle.map(Vec::len),
            "source_run_ids": bundle.map(|runs| Value::from_iter(runs.iter().map(Run::id))),
            "status": of_single("status"),
            "tab_url": of_single("tabUrl"),
            "tab_title": of_single("tabTitle"),
            "omitted_event_counts": (single.is_some() && !omitted.is_empty()).then(|| Value::from_iter(omitted)),
        },
        "steps": steps,
    })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use crate::export::Format;
    use crate::export::fixtures::{bundle, converted, eventful, metadata_only, one_run, parsed, session_sample};

    #[test]
    fn an_eventful_run() {
        insta::assert_snapshot!(converted(&eventful(), Format::Atif));
    }

    #[test]
    fn a_bundle_of_a_run_without_content() {
        insta::assert_snapshot!(converted(&bundle([metadata_only()]), Format::Atif));
    }

    #[test]
    fn a_bundle_is_one_trajectory_with_distinct_call_ids() {
        let mut trace = session_sample();
        trace["runs"].as_array_mut().unwrap().reverse();
        trace["runs"][0]["run"]["model"] = json!("another");
        let atif = parsed(&trace, Format::Atif);
        let steps = atif["steps"].as_array().unwrap();
        assert!(steps.iter().map(|step| step["step_id"].as_u64().unwrap()).eq(1..=12));
        assert_eq!(steps[1]["tool_calls"][0]["tool_call_id"], "call_1");
        assert_eq!(steps[7]["tool_calls"][0]["tool_call_id"], "call_1-run_session_succeeded");
        assert_eq!(steps[7]["observation"]["results"][0]["source_call_id"], "call_1-run_session_succeeded");
        assert_eq!(atif["final_metrics"]["total_prompt_tokens"], 1800);
        assert_eq!((&atif["agent"]["model_name"], &atif["agent"]["extra"]["mode"]), (&Value::Null, &json!("act")));
    }

    #[test]
    fn a_result_joins_only_an_open_call_of_its_own_turn() {
        let results_joined = |between: (&str, Value), step: Value| {
            let response = ("llm_response", json!({"step": 1, "toolCalls": [{"id": "a", "name": "click"}]}));
            let trace = one_run(json!({}), [response, between, ("tool", json!({"step": step, "name": "click"}))]);
            parsed(&trace, Format::Atif)["steps"][1]["observation"]["results"].as_array().map_or(0, Vec::len)
        };
        assert_eq!(results_joined(("note", json!({})), json!(1)), 1);
        assert_eq!(results_joined(("note", json!({})), json!(null)), 1);
        assert_eq!(results_joined(("note", json!({})), json!(2)), 0);
        assert_eq!(results_joined(("tool", json!({"name": "click"})), json!(1)), 1);
        assert_eq!(results_joined(("tool", json!({"name": "scroll"})), json!(1)), 0);
        assert_eq!(results_joined(("error", json!({})), json!(1)), 0);
        assert_eq!(results_joined(("llm_response", json!({})), json!(1)), 0);
    }
}
