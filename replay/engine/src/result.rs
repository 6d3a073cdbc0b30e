//! One run's result, as `--json` prints it. It holds no value.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;
use wbc_compiler::Workflow;
use wbc_machine::{Outcome, Output, Status, StepStatus};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RunResult {
    pub status: Status,
    /// A stable code for why the run did not complete.
    pub reason: Option<&'static str>,
    /// The id of the step at which it ended.
    pub step: Option<String>,
    /// The reason in words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// The elements that came closest to the step's target.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub candidates: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    pub steps: Vec<StepResult>,
    pub outputs: BTreeMap<String, Output>,
    /// The folder of the files that the run downloaded, if it did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub downloads: Option<PathBuf>,
    pub model_calls: u32,
    pub timings: Timings,
}

#[derive(Debug, Serialize)]
pub struct StepResult {
    pub id: String,
    pub tool: &'static str,
    pub status: StepStatus,
    pub ms: f64,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Timings {
    pub launch_ms: f64,
    /// From the start page having loaded to the last step verified.
    pub steps_ms: f64,
    pub total_ms: f64,
}

fn ms(duration: Duration) -> f64 {
    (duration.as_secs_f64() * 10_000.0).round() / 10.0
}

impl RunResult {
    pub(crate) fn new(
        workflow: &Workflow,
        outcome: Outcome,
        downloads: PathBuf,
        launch: Duration,
        total: Duration,
    ) -> Self {
        let steps = workflow.steps.iter().zip(&outcome.steps);
        let stop = outcome.stop.as_ref();
        Self {
            status: outcome.status,
            reason: stop.map(|stop| stop.problem.code()),
            step: stop.and_then(|stop| Some(workflow.steps[stop.step?].id.clone())),
            message: stop.map(|stop| stop.problem.to_string()),
            candidates: stop.map(|stop| stop.nearest.clone()).unwrap_or_default(),
            hint: stop.and_then(|stop| stop.advice.clone()),
            steps: steps
                .map(|(step, report)| StepResult {
                    id: step.id.clone(),
                    tool: step.action.tool(),
                    status: report.status,
                    ms: ms(report.took),
                })
                .collect(),
            outputs: outcome.outputs.iter().cloned().collect(),
            downloads: (outcome.downloads > 0).then_some(downloads),
            model_calls: 0,
            timings: Timings { launch_ms: ms(launch), steps_ms: ms(outcome.steps_took), total_ms: ms(total) },
        }
    }
}
