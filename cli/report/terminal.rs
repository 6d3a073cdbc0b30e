//! One run, told on standard error.

use wbc_compiler::Workflow;
use wbc_engine::words::count;
use wbc_engine::{RunResult, StepStatus};

use crate::advice::what_next;
use crate::terminal::say;

pub fn tell(workflow: &Workflow, result: &RunResult) {
    for (step, ran) in result.steps_of(workflow) {
        match ran.status {
            StepStatus::Completed => say(format_args!("ok  {}  {step} ({:.0} ms)", step.id, ran.ms)),
            StepStatus::Skipped => say(format_args!("--  {}  {step} (not needed)", step.id)),
            StepStatus::DoneBefore => say(format_args!("--  {}  {step} (done before)", step.id)),
            _ => {}
        }
    }
    result.downloads.iter().for_each(|folder| say(format_args!("Downloads are in {}", folder.display())));
    let Some(message) = &result.message else {
        let (steps, timings) = (count(result.steps.len(), "step"), &result.timings);
        return say(format_args!(
            "completed: {steps} in {:.0} ms ({:.0} ms in all)",
            timings.steps_ms, timings.total_ms
        ));
    };
    match result
        .steps_of(workflow)
        .map(|(step, _)| step)
        .enumerate()
        .find(|(_, step)| Some(&step.id) == result.step.as_ref())
    {
        Some((index, step)) => {
            say(format_args!(
                "{} at step {} of {}: {message}\n  {}: {step}",
                result.status,
                index + 1,
                result.steps.len(),
                step.id
            ));
            let found = result.steps[index].matched.as_ref().filter(|_| result.is_dry_run());
            found.iter().for_each(|element| say(format_args!("  it would go to: {element}")));
        }
        None => say(format_args!("{}: {message}", result.status)),
    }
    if !result.candidates.is_empty() {
        say(format_args!("  nearest on the page:\n    {}", result.candidates.join("\n    ")));
    }
    let next = result.standing.and_then(|standing| what_next(result.run, standing));
    result.hint.iter().chain(&next).for_each(|hint| say(format_args!("hint: {hint}")));
}
