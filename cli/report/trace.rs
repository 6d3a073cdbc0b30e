//! A `webbrain-trace/1` file of notes, as WebBrain writes for its own replays. A batch is a bundle of runs.

use serde_json::{Value, json};
use wbc_compiler::Workflow;
use wbc_compiler::trace::SCHEMA;
use wbc_engine::{RunResult, Status, StepStatus};

use super::Account;

pub(super) fn render(workflow: &Workflow, accounts: &[Account]) -> String {
    let mut runs = accounts.iter().filter_map(|account| Some(run(workflow, account.result()?, account.row)));
    let mut file = match accounts {
        [Account { row: None, .. }] => runs.next().unwrap_or_default(),
        _ => json!({"session": {"sessionId": format!("batch_{}", workflow.id)}, "runs": runs.collect::<Value>()}),
    };
    file["schema"] = json!(SCHEMA);
    file["exportedAt"] = json!(wbc_engine::unix_ms());
    format!("{file:#}\n")
}

fn run(workflow: &Workflow, result: &RunResult, row: Option<u64>) -> Value {
    let (id, timings) = (format!("replay_{}_{}", result.run, result.started_at), &result.timings);
    let ended_at = result.started_at + timings.total_ms as u64;
    let mut at = result.started_at as f64 + timings.launch_ms;
    let reached = (1..)
        .zip(&result.steps)
        .filter(|(_, step)| !matches!(step.status, StepStatus::NotRun | StepStatus::DoneBefore));
    let mut notes: Vec<(u64, Option<usize>, &str, Value)> = Vec::new();
    for (number, step) in reached {
        at += step.ms;
        notes.push((at as u64, Some(number), "step", json!(step)));
    }
    let last = match result.reason.as_deref() {
        None => "complete",
        Some("start_outside_scope") => "start_miss",
        Some("wrong_page" | "wrong_record") => "scope_miss",
        Some("target_missing" | "target_ambiguous") => "target_miss",
        Some(_) => "stop",
    };
    let ending = json!({"status": result.status, "reason": result.reason, "stepId": result.step, "message": result.message, "candidates": result.candidates});
    notes.push((ended_at, None, last, ending));
    let event = |(seq, (at, step, note, extra)): (u64, (u64, Option<usize>, &str, Value))| {
        let data = json!({"step": step, "note": format!("workflow_replay_{note}"), "extra": extra});
        json!({"runId": id, "seq": seq, "ts": at, "kind": "note", "data": data})
    };
    json!({
        "run": {
            "runId": id, "startedAt": result.started_at, "endedAt": ended_at, "durationMs": timings.total_ms as u64,
            "status": if result.status == Status::Completed { "done" } else { "workflow_stopped" },
            "mode": "act", "model": "", "stepCount": notes.len() - 1, "traceFormatVersion": 1,
            "workflowId": workflow.id, "workflowName": workflow.name, "row": row,
        },
        "events": (1..).zip(notes).map(event).collect::<Value>(),
    })
}
