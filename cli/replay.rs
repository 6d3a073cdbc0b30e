//! `wbc replay`.

use std::path::PathBuf;
use std::process::ExitCode;

use wbc_compiler::Workflow;
use wbc_compiler::scope::web_url;
use wbc_engine::{Consent, Engine, Job, RunResult, Status, StepStatus};

use crate::args::{BrowserArgs, ReplayArgs};
use crate::compile::count;
use crate::failure::Failure;
use crate::terminal::{Person, print_data, say};
use crate::{files, params, runtime};

pub fn run(args: ReplayArgs) -> Result<ExitCode, Failure> {
    // With a space for "=", the value would be taken for the workflow's path, and shown in an error.
    args.param.iter().try_for_each(|flag| params::pair("--param", flag).map(drop))?;
    let (_, mut workflow) = files::read_workflow(args.workflow.as_deref())?;
    let origins = workflow.origins();
    if let Some((unused, _)) = args.origin.iter().find(|(old, _)| !origins.contains(old)) {
        let known: Vec<&str> = origins.iter().map(|origin| origin.as_str()).collect();
        return Err(Failure::usage(format_args!(
            "--origin: the workflow does not use {unused}; it uses {}",
            known.join(", ")
        )));
    }
    workflow.replace_origins(&args.origin);
    let start_url = match (&args.start_url, &args.browser.cdp) {
        (Some(url), _) => {
            Some(web_url(url).ok_or_else(|| Failure::usage("--start-url must begin with http:// or https://"))?)
        }
        (None, Some(_)) => None,
        (None, None) => Some(workflow.start.url().ok_or_else(|| {
            Failure::usage(format_args!("the workflow starts on one record's page, {}", workflow.start.scope))
                .hint("say which with --start-url".to_owned())
        })?),
    };
    let job = Job {
        values: params::collect(&workflow, &args.param, args.params.as_deref())?,
        workflow: workflow.clone(),
        start_url,
        timeout: args.browser.timeout,
        consent: if args.yes { Consent::Workflow } else { Consent::None },
        downloads: runtime::run_folder(&args.downloads)?,
    };
    let result = execute(runtime::home()?, &args.browser, job)?;
    report(&workflow, &result);
    let data = match (args.json, result.outputs.is_empty()) {
        (true, _) => Some(serde_json::to_string(&result)),
        (false, false) => Some(serde_json::to_string_pretty(&result.outputs)),
        (false, true) => None,
    };
    // The exit code must tell what became of the run, even if nobody reads this.
    if let Some(Err(failure)) = data.map(|data| print_data(&(data.expect("a result has only string keys") + "\n"))) {
        failure.report();
    }
    Ok(exit_code(result.status).into())
}

/// Runs the job to its end, or to Ctrl-C.
pub fn execute(home: PathBuf, browser: &BrowserArgs, job: Job) -> Result<RunResult, Failure> {
    runtime::until_interrupted(async |interrupt| {
        Engine::new(home, browser.choice()).replay(job, &mut Person, interrupt).await
    })
}

pub fn exit_code(status: Status) -> u8 {
    match status {
        Status::Completed => 0,
        Status::Error => 1,
        Status::Stopped => 3,
        Status::Unconfirmed => 4,
        Status::Denied => 5,
    }
}

pub fn report(workflow: &Workflow, result: &RunResult) {
    let steps = || workflow.steps.iter().zip(&result.steps);
    for (step, ran) in steps() {
        match ran.status {
            StepStatus::Completed => say(format_args!("ok  {}  {step} ({:.0} ms)", step.id, ran.ms)),
            StepStatus::Skipped => say(format_args!("--  {}  {step} (not needed)", step.id)),
            _ => {}
        }
    }
    result.downloads.iter().for_each(|folder| say(format_args!("Downloads are in {}", folder.display())));
    let Some(message) = &result.message else {
        let timings = &result.timings;
        return say(format_args!(
            "completed: {} in {:.0} ms ({:.0} ms in all)",
            count(result.steps.len(), "step"),
            timings.steps_ms,
            timings.total_ms
        ));
    };
    match workflow.steps.iter().enumerate().find(|(_, step)| Some(&step.id) == result.step.as_ref()) {
        Some((index, step)) => say(format_args!(
            "{} at step {} of {}: {message}\n  {}: {step}",
            result.status,
            index + 1,
            result.steps.len(),
            step.id
        )),
        None => say(format_args!("{}: {message}", result.status)),
    }
    if !result.candidates.is_empty() {
        say(format_args!("  nearest on the page:\n    {}", result.candidates.join("\n    ")));
    }
    result.hint.iter().for_each(|hint| say(format_args!("hint: {hint}")));
}
