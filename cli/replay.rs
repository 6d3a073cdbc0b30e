//! `wbc replay`.

use std::process::ExitCode;

use wbc_engine::{Engine, Job, Pace, Store};

use crate::args::{ReplayArgs, RunArgs, WatchArgs};
use crate::failure::{Failure, exit_code};
use crate::params::{self, Given};
use crate::report::{self, Account};
use crate::terminal::{self, Person, print_data};
use crate::{jobs, runtime, workflows};

pub fn run(args: &ReplayArgs) -> Result<ExitCode, Failure> {
    let ReplayArgs { workflow: named, run: args, watch } = args;
    params::check_form(&args.values)?;
    let located = workflows::locate(named.workflow.as_deref())?;
    let workflow = located.moved(&named.origin)?;
    let start = jobs::chosen_start(args)?.map_or_else(|| jobs::own_start(&workflow), Ok)?;
    report::check_paths(args, &[&located.label])?;
    let mut given = Given::read(&workflow, &args.values)?;
    let values = given.complete(&workflow)?;
    let store = runtime::store()?;
    let consent = jobs::consent(&store, &workflow, Some(&located.place), args)?;
    execute(store, jobs::job(workflow, values, given.codes, start, consent, args)?, args, watch)
}

/// Runs the job to its end or to Ctrl-C, and says what became of it in every form that was asked for.
pub fn execute(store: Store, mut job: Job, args: &RunArgs, watch: &WatchArgs) -> Result<ExitCode, Failure> {
    if watch.step && !terminal::can_ask() {
        return Err(Failure::usage("--step needs a terminal"));
    }
    job.settings.pace = if watch.step || watch.slow.is_some() { Pace::StepByStep } else { Pace::Full };
    let (engine, mut person) = (Engine::new(store, args.browser.choice()), Person { pause: watch.slow });
    let result =
        runtime::until_interrupted(async |interrupts| engine.replay(&job, &mut person, interrupts.nth(1)).await)??;

    report::tell(&job.workflow, &result);
    let (exit, outputs) = (exit_code(result.status), serde_json::json!(result.outputs));
    let has_outputs = !result.outputs.is_empty();
    let account = Account::of_run(None, result);
    let data = if args.json { Some(account.to_json_line()) } else { has_outputs.then(|| format!("{outputs:#}\n")) };
    // The exit code must tell what became of the run, even if the rest cannot be written.
    if let Some(Err(failure)) = data.map(|data| print_data(&data)) {
        failure.report();
    }
    report::write(&args.reports, &job.workflow, &[account]);
    Ok(exit.into())
}
