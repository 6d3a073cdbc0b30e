//! One run's result, as `--json` prints it. Every report is rendered from it. Only its outputs may hold a value.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use wbc_compiler::Workflow;
use wbc_compiler::workflow::Step;
use wbc_machine::{Outcome, Output, Problem, Standing, Status, StepStatus};

use crate::Job;

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RunResult {
    pub status: Status,
    /// A stable code for why the run did not complete.
    pub reason: Option<String>,
    /// The id of the step at which it ended.
    pub step: Option<String>,
    /// The reason in words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// The elements that came closest to the step's target.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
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
    /// Its number in the journal.
    pub run: i64,
    /// `None` if the journal could not take the run's end.
    #[serde(skip)]
    pub standing: Option<Standing>,
    /// The workflow as it was run, if a helper changed it. `steps` are then this one's.
    #[serde(skip)]
    pub changed: Option<Workflow>,
    /// The agent's own account of a task.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub summary: Option<String>,
    /// Unix ms.
    #[serde(skip)]
    pub started_at: u64,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct StepResult {
    pub id: String,
    pub tool: String,
    pub status: StepStatus,
    pub ms: f64,
    /// The element that it acted on, in words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub matched: Option<String>,
    /// A masked PNG of the page after the step, or at its stop.
    #[serde(skip)]
    pub screenshot: Option<Vec<u8>>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Timings {
    pub launch_ms: f64,
    /// From the start page having loaded to the last step verified.
    pub steps_ms: f64,
    pub total_ms: f64,
}

pub(crate) fn ms(duration: Duration) -> f64 {
    (duration.as_secs_f64() * 10_000.0).round() / 10.0
}

impl RunResult {
    /// Each step beside its result. `given` is the job's workflow.
    pub fn steps_of<'a>(&'a self, given: &'a Workflow) -> impl Iterator<Item = (&'a Step, &'a StepResult)> {
        self.changed.as_ref().unwrap_or(given).steps.iter().zip(&self.steps)
    }

    /// Whether it is a dry run that got as far as it should.
    pub fn is_dry_run(&self) -> bool {
        self.reason.as_deref() == Some(Problem::DryRun.code())
    }

    /// Such as "stopped at step_2: nothing on the page matches the target"; `None` if it completed.
    pub fn trouble(&self) -> Option<String> {
        let step = self.step.as_ref().map(|step| format!(" at {step}")).unwrap_or_default();
        Some(format!("{}{step}: {}", self.status, self.message.as_ref()?))
    }

    pub fn was_interrupted(&self) -> bool {
        self.reason.as_deref() == Some(Problem::Interrupted.code())
    }

    pub(crate) fn new(job: &Job, outcome: &Outcome, run: i64, started_at: u64) -> Self {
        let workflow = outcome.changed.as_ref().unwrap_or(&job.workflow);
        let steps = workflow.steps.iter().zip(&outcome.steps);
        let stop = outcome.stop.as_ref();
        Self {
            status: outcome.status,
            reason: stop.map(|stop| stop.problem.code().to_owned()),
            step: stop.and_then(|stop| Some(workflow.steps[stop.step?].id.clone())),
            message: stop.map(|stop| stop.problem.to_string()),
            candidates: stop.map(|stop| stop.nearest.clone()).unwrap_or_default(),
            hint: stop.and_then(|stop| stop.advice.clone()),
            steps: steps
                .map(|(step, report)| StepResult {
                    id: step.id.clone(),
                    tool: step.action.tool().to_owned(),
                    status: report.status,
                    ms: ms(report.took),
                    matched: report.matched.clone(),
                    screenshot: None,
                })
                .collect(),
            outputs: outcome.outputs.iter().cloned().collect(),
            downloads: (outcome.downloads > 0).then(|| job.downloads.clone()),
            model_calls: 0,
            timings: Timings { launch_ms: 0.0, steps_ms: ms(outcome.steps_took), total_ms: 0.0 },
            run,
            standing: None,
            changed: outcome.changed.clone(),
            summary: None,
            started_at,
        }
    }
}
