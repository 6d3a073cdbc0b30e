//! What holds for every recording.

use proptest::prelude::*;
use serde_json::Value;

use super::recorder::FORBIDDEN;
use super::scenes::recordings;
use super::share_of;
use crate::{CompileError, Compiled, Options, Workflow, compile};

/// A compiler that refused everything would leak and drop nothing.
const LEAST_SHARE_COMPILED: f64 = 0.7;

fn compiled(trace: &str) -> Result<Compiled, CompileError> {
    compile(trace.as_bytes(), &Options::default())
}

/// All that the user is shown: the workflow and its notes, or the error and its hint.
fn output(trace: &str) -> String {
    match compiled(trace) {
        Ok(Compiled { workflow, notes, .. }) => {
            notes.iter().fold(workflow.to_json(), |all, note| format!("{all}{note}\n"))
        }
        Err(error) => format!("{error}\n{error:?}\n{}", error.hint().unwrap_or_default()),
    }
}

#[test]
fn no_value_ref_selector_query_or_fragment_survives() {
    let share = share_of(400, recordings(), |recording| {
        let output = output(&recording.trace().0.to_string());
        let leak = recording.values().find_map(|value| value.word_in(&output));
        let leak = leak.or(FORBIDDEN.into_iter().find(|forbidden| output.contains(forbidden)));
        prop_assert!(leak.is_none(), "{leak:?} is in {output}");
        Ok(output.starts_with('{'))
    });
    assert!(share >= LEAST_SHARE_COMPILED, "only {share} of the recordings compiled");
}

#[test]
fn every_acting_call_becomes_its_step_and_every_value_a_parameter() {
    let share = share_of(150, recordings(), |recording| {
        let (trace, acting_calls) = recording.trace();
        let Ok(Compiled { workflow, values, .. }) = compiled(&trace.to_string()) else { return Ok(false) };
        // The tool may change, as when a click by text gets a target, but not what it does.
        let deed = |tool: &'static str| match tool {
            "click_ax" | "iframe_click" => "click",
            "iframe_type" => "type_text",
            other => other,
        };
        let steps: Vec<_> = workflow.steps.iter().map(|step| deed(step.action.tool())).collect();
        prop_assert_eq!(steps, acting_calls.into_iter().map(deed).collect::<Vec<_>>());
        let recorded: Vec<&str> =
            values.iter().filter_map(|(_, value)| value.as_ref().map(secrecy::ExposeSecret::expose_secret)).collect();
        prop_assert!(recording.values().all(|value| recorded.contains(&value.0.as_str())));
        prop_assert_eq!(Workflow::read(workflow.to_json().as_bytes()), Ok(workflow));
        Ok(true)
    });
    assert!(share >= LEAST_SHARE_COMPILED, "only {share} of the recordings compiled");
}

#[test]
fn the_same_recording_gives_the_same_bytes_however_it_is_written() {
    let share = share_of(60, recordings(), |recording| {
        let trace = recording.trace().0;
        let expected = output(&trace.to_string());
        let from_windows = format!("\u{feff}{trace:#}\n").replace('\n', "\r\n");
        for rewritten in [trace.to_string(), from_windows, reordered(&trace, "").to_string()] {
            prop_assert_eq!(&output(&rewritten), &expected);
        }
        Ok(expected.starts_with('{'))
    });
    assert!(share >= LEAST_SHARE_COMPILED, "only {share} of the recordings compiled");
}

/// With the keys of every object backwards, and the events too, which `seq` puts in order.
fn reordered(value: &Value, key: &str) -> Value {
    match value {
        Value::Object(fields) => fields.iter().rev().map(|(key, field)| (key.clone(), reordered(field, key))).collect(),
        Value::Array(events) if key == "events" => events.iter().rev().map(|event| reordered(event, "")).collect(),
        other => other.clone(),
    }
}
