//! The ids in the output are made from session ids, run ids and `seq`, so these must be there and be unique.

use std::collections::HashSet;

use super::ExportError;
use crate::trace::{Run, Trace};

pub(super) fn check(trace: &Trace) -> Result<(), ExportError> {
    if trace.is_bundle && trace.session_id.is_none() {
        return Err(ExportError::NoSessionId);
    }
    let mut seen = HashSet::new();
    trace.runs.iter().try_for_each(|run| match run.id() {
        "" if trace.is_bundle => Err(ExportError::NoRunIdInBundle { started_at: run.started_at() }),
        "" => Err(ExportError::NoRunId),
        id if !seen.insert(id) => Err(ExportError::RepeatedRun { run: id.to_owned() }),
        _ => check_events(run),
    })
}

fn check_events(run: &Run) -> Result<(), ExportError> {
    if let Some(pair) = run.events.windows(2).find(|pair| pair[0].seq == pair[1].seq) {
        return Err(ExportError::RepeatedSeq { run: run.id().to_owned(), seq: pair[0].seq });
    }
    run.events.iter().try_for_each(|event| match event.run_id.as_deref() {
        Some(named) if !named.is_empty() && named != run.id() => {
            Err(ExportError::ForeignEvent { run: run.id().to_owned(), seq: event.seq, named: named.to_owned() })
        }
        _ => Ok(()),
    })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use crate::export::fixtures::{bundle, eventful, metadata_only};
    use crate::export::{Format, convert};

    fn refusal(mut trace: Value, pointer: &str, value: Value) -> String {
        *trace.pointer_mut(pointer).unwrap() = value;
        convert(trace.to_string().as_bytes(), Format::Atif).unwrap_err().to_string()
    }

    #[test]
    fn a_refusal_says_where() {
        let session = || bundle([eventful(), metadata_only()]);
        let refusals = [
            refusal(eventful(), "/schema", json!("webbrain-trace/2")),
            refusal(eventful(), "/run/runId", json!("")),
            refusal(eventful(), "/events/2/runId", json!("r9")),
            refusal(eventful(), "/events/2/seq", json!(1)),
            refusal(session(), "/session", json!({})),
            refusal(session(), "/runs", json!([])),
            refusal(session(), "/runs/1/run/runId", json!(null)),
            refusal(session(), "/runs/1/run/runId", json!("r1")),
        ];
        insta::assert_snapshot!(refusals.join("\n"));
    }
}
