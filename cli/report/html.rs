//! One page with nothing outside it, and no script. The template escapes all that it is given.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use minijinja::Environment;
use minijinja::value::Serde;
use serde_json::{Value, json};
use wbc_compiler::Workflow;
use wbc_compiler::workflow::Step;
use wbc_engine::words::local_time;
use wbc_engine::{RunResult, StepResult};

use super::Account;
use crate::advice::what_next;
use crate::workflows::origins_of;

pub(super) fn render(workflow: &Workflow, accounts: &[Account]) -> String {
    let mut tally: BTreeMap<&str, usize> = BTreeMap::new();
    accounts.iter().for_each(|account| *tally.entry(account.verdict()).or_default() += 1);
    let started_at = accounts.iter().filter_map(|account| Some(account.result()?.started_at)).min();
    let page = json!({
        "name": workflow.name,
        "origins": origins_of(workflow),
        "started": started_at.map(local_time),
        "version": env!("CARGO_PKG_VERSION"),
        "is_batch": accounts.iter().all(|account| account.row.is_some()),
        "tally": tally.into_iter().collect::<Vec<_>>(),
        "accounts": accounts.iter().map(|account| of_account(workflow, account)).collect::<Value>(),
    });
    Environment::new()
        .render_named_str("report.html", include_str!("report.html"), Serde(page))
        .expect("the template is tested")
}

fn of_account(workflow: &Workflow, account: &Account) -> Value {
    let trouble = account.trouble();
    // The steps of thousands of rows that went well would only make the page slow.
    let detailed = account.result().filter(|_| account.row.is_none() || trouble.is_some());
    json!({
        "row": account.row,
        "run": account.run(),
        "verdict": account.verdict(),
        "trouble": trouble,
        "next": account.run().zip(account.standing()).and_then(|(run, standing)| what_next(run, standing)),
        "ms": account.result().map(|result| result.timings.total_ms),
        "result": detailed.map(|result| of_result(workflow, result)),
    })
}

fn of_result(workflow: &Workflow, result: &RunResult) -> Value {
    let longest = result.steps.iter().map(|step| step.ms).fold(0.1, f64::max);
    let of_step = |(step, ran): (&Step, &StepResult)| {
        json!({
            "does": step.to_string(),
            "writes": step.is_consequential(),
            "status": ran.status,
            "matched": ran.matched,
            "ms": ran.ms,
            "share": (100.0 * ran.ms / longest).round(),
            "is_last": Some(&step.id) == result.step.as_ref(),
            "screenshot": ran.screenshot.as_ref().map(|png| BASE64_STANDARD.encode(png)),
        })
    };
    json!({
        "status": result.status,
        "reason": result.reason,
        "message": result.message,
        "candidates": result.candidates,
        "hint": result.hint,
        "has_step": result.step.is_some(),
        "timings": result.timings,
        "steps": result.steps_of(workflow).map(of_step).collect::<Value>(),
    })
}
