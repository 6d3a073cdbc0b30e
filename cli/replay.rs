//! `wbc replay`.

use std::path::Path;
use std::process::ExitCode;
use std::time::SystemTime;

use wbc_compiler::Workflow;
use wbc_compiler::scope::web_url;
use wbc_engine::{BrowserChoice, Consent, Engine, Job, RunResult, Status, StepStatus};

use crate::args::{BrowserArgs, ReplayArgs};
use crate::compile::count;
use crate::failure::Failure;
use crate::terminal::{Person, print_data, say};
use crate::{files, params};

pub fn run(args: ReplayArgs) -> Result<ExitCode, Failure> {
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
        downloads: run_folder(&args.downloads)?,
    };
    let home =
        wbc_engine::default_home().ok_or_else(|| Failure::environment("no home folder was found; set WBC_HOME"))?;
    let result = execute(&home, &args.browser, job)?;
    report(&workflow, &result);
    if args.json {
        // The exit code must tell what became of the run, even if nobody reads this.
        if let Err(failure) =
            print_data(&(serde_json::to_string(&result).expect("a result has only string keys") + "\n"))
        {
            failure.report();
        }
    }
    Ok(exit_code(result.status))
}

/// A folder inside `parent` that no other run has.
pub fn run_folder(parent: &Path) -> Result<std::path::PathBuf, Failure> {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    std::path::absolute(parent.join(format!("{now}-{}", std::process::id()))).map_err(Failure::environment)
}

/// Runs the job to its end, or to Ctrl-C.
pub fn execute(home: &Path, browser: &BrowserArgs, job: Job) -> Result<RunResult, Failure> {
    let choice = browser.cdp.clone().map_or(BrowserChoice::Launch { headed: browser.headed }, BrowserChoice::Attach);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(Failure::environment)?;
    let result = runtime.block_on(async {
        let interrupt = interrupt().map_err(Failure::environment)?;
        Ok(Engine::new(home.to_owned(), choice).replay(job, &mut Person, interrupt).await)
    });
    // A question may still be waiting for its answer.
    runtime.shutdown_background();
    result
}

#[cfg(unix)]
fn interrupt() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    let (mut ctrl_c, mut terminate, mut hang_up) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?, signal(SignalKind::hangup())?);
    Ok(async move {
        tokio::select! { _ = ctrl_c.recv() => {}, _ = terminate.recv() => {}, _ = hang_up.recv() => {} }
    })
}

#[cfg(not(unix))]
fn interrupt() -> std::io::Result<impl Future<Output = ()>> {
    let mut ctrl_c = tokio::signal::windows::ctrl_c()?;
    Ok(async move { drop(ctrl_c.recv().await) })
}

pub fn exit_code(status: Status) -> ExitCode {
    ExitCode::from(match status {
        Status::Completed => 0,
        Status::Error => 1,
        Status::Stopped => 3,
        Status::Unconfirmed => 4,
        Status::Denied => 5,
    })
}

pub fn report(workflow: &Workflow, result: &RunResult) {
    let steps = || workflow.steps.iter().zip(&result.steps);
    for (step, ran) in steps().filter(|(_, ran)| ran.status == StepStatus::Completed) {
        say(format_args!("ok  {}  {step} ({:.0} ms)", step.id, ran.ms));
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
