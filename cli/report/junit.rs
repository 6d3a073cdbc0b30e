//! JUnit XML: a test case for each step of a replay, or for each row of a batch.

use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use wbc_compiler::Workflow;
use wbc_engine::{RunResult, Standing, Status, StepStatus};

use super::Account;

pub(super) fn render(workflow: &Workflow, accounts: &[Account]) -> String {
    let mut suite = TestSuite::new(&workflow.name);
    let mut add = |name: String, status, ms: f64| {
        let mut case = TestCase::new(name, status);
        case.set_classname(&workflow.name).set_time(Duration::from_secs_f64(ms / 1000.0));
        suite.add_test_case(case);
    };
    for account in accounts {
        match (account.row, account.result()) {
            (Some(row), result) => {
                add(format!("row {row}"), of_row(account), result.map_or(0.0, |result| result.timings.total_ms))
            }
            (None, None) => {}
            (None, Some(result)) => {
                let is_failed = |status| matches!(status, StepStatus::Stopped | StepStatus::Unconfirmed);
                // A run can also fail before its first step, or after its last.
                if result.status != Status::Completed && !result.steps.iter().any(|step| is_failed(step.status)) {
                    add("the run".to_owned(), of_run(result), 0.0);
                }
                for (step, ran) in result.steps_of(workflow) {
                    let status = match ran.status {
                        StepStatus::Completed => TestCaseStatus::success(),
                        status if is_failed(status) => of_run(result),
                        _ => TestCaseStatus::skipped(),
                    };
                    add(format!("{}: {step}", step.id), status, ran.ms);
                }
            }
        }
    }
    let mut report = Report::new("wbc");
    report.add_test_suite(suite);
    report.to_string().expect("memory takes any report")
}

fn of_row(account: &Account) -> TestCaseStatus {
    let mut status = match account.result() {
        Some(result) => return of_run(result),
        None if account.standing().is_some_and(Standing::needs_person) => {
            TestCaseStatus::non_success(NonSuccessKind::Failure)
        }
        None => TestCaseStatus::skipped(),
    };
    status.set_message(account.trouble().unwrap_or_else(|| account.verdict().to_owned()));
    status
}

fn of_run(result: &RunResult) -> TestCaseStatus {
    let mut status = match result.status {
        Status::Completed => return TestCaseStatus::success(),
        _ if result.is_dry_run() => TestCaseStatus::skipped(),
        Status::Error => TestCaseStatus::non_success(NonSuccessKind::Error),
        _ => TestCaseStatus::non_success(NonSuccessKind::Failure),
    };
    let details: Vec<&str> = result.candidates.iter().chain(&result.hint).map(String::as_str).collect();
    status.set_type(result.reason.as_deref().unwrap_or_default()).set_description(details.join("\n"));
    status.set_message(format!("{}: {}", result.status, result.message.as_deref().unwrap_or_default()));
    status
}
