//! `wbc replay`.

use std::process::ExitCode;

use wbc_compiler::Workflow;
use wbc_engine::help::Help;
use wbc_engine::{Engine, Job, Pace, RunResult, Store};

use crate::args::{ReplayArgs, RunArgs, WatchArgs};
use crate::failure::{Failure, exit_code};
use crate::helpers::{AgentArgs, Attended};
use crate::params::{self, Given};
use crate::report::{self, Account};
use crate::terminal::{self, Person, print_data};
use crate::{heal, jobs, runtime, workflows};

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
    let job = jobs::job(workflow, values, given.codes, start, consent, args.browser.profile.as_deref(), args)?;
    execute(store, job, args, watch, |store, result| heal::keep_fix(store, &located, &named.origin, result))
}

/// Runs the job to its end or to Ctrl-C. `then` gets the result before it is told.
pub fn execute(
    store: Store,
    mut job: Job,
    args: &RunArgs,
    watch: &WatchArgs,
    then: impl FnOnce(&Store, &RunResult),
) -> Result<ExitCode, Failure> {
    let model = jobs::model(args)?
        .map(|config| Attended::model(config, |config| args.agent.agent(config, AgentArgs::REPAIR_STEPS)));
    let mut helper = model.or((!args.no_agent && terminal::can_ask()).then_some(Attended::Person));
    (job.settings.help, job.settings.pace) = (if helper.is_some() { Help::Repair } else { Help::None }, pace(watch)?);
    let (engine, mut person) = (Engine::new(store, args.browser.choice()), Person { pause: watch.slow });
    let result = runtime::until_interrupted(async |interrupts| {
        engine.replay(&job, &mut person, &mut helper, interrupts.nth(1)).await
    })??;
    then(engine.store(), &result);
    Ok(conclude(&job.workflow, result, args))
}

pub fn pace(watch: &WatchArgs) -> Result<Pace, Failure> {
    if watch.step && !terminal::can_ask() {
        return Err(Failure::usage("--step needs a terminal"));
    }
    Ok(if watch.step || watch.slow.is_some() { Pace::StepByStep } else { Pace::Full })
}

/// Says what became of a run in every form that was asked for.
pub fn conclude(workflow: &Workflow, result: RunResult, args: &RunArgs) -> ExitCode {
    report::tell(workflow, &result);
    let (exit, outputs) = (exit_code(result.status), serde_json::json!(result.outputs));
    let has_outputs = !result.outputs.is_empty();
    let account = Account::of_run(None, result);
    let data = if args.json { Some(account.to_json_line()) } else { has_outputs.then(|| format!("{outputs:#}\n")) };
    // The exit code must tell what became of the run, even if the rest cannot be written.
    if let Some(Err(failure)) = data.map(|data| print_data(&data)) {
        failure.tell();
    }
    report::write(&args.reports, workflow, &[account]);
    exit.into()
}
