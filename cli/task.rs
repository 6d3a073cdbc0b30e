//! `wbc run`: the agent does a new task, and the recording of that can be saved as a workflow.

use std::process::ExitCode;

use clap::Args;
use secrecy::{ExposeSecret, SecretString};
use serde_json::json;
use wbc_compiler::scope::Origin;
use wbc_compiler::words::Words;
use wbc_compiler::workflow::Parameter;
use wbc_compiler::{Compiled, Options, text};
use wbc_engine::help::Help;
use wbc_engine::words::count;
use wbc_engine::{Consent, Engine, Start, Status, Store, task_workflow};

use crate::args::{RunArgs, WatchArgs};
use crate::failure::Failure;
use crate::helpers::{self, AgentArgs, Attended};
use crate::listing::shell_word;
use crate::params::{self, Given, Texts};
use crate::terminal::{Person, print_data, printable, say};
use crate::{jobs, replay, report, runtime};

#[derive(Args)]
#[command(
    mut_arg("start_url", |flag| flag.help("The page to begin on")),
    mut_arg("no_agent", |flag| flag.hide(true))
)]
pub struct TaskArgs {
    /// What to do, in words. Refer to a --param as {ID}: the model never sees its value
    task: String,
    /// Compile the run, and add it to the library under this name
    #[arg(long, value_name = "NAME", conflicts_with = "dry_run")]
    save: Option<String>,
    #[command(flatten)]
    pub run: RunArgs,
    #[command(flatten)]
    watch: WatchArgs,
}

pub fn run(args: &TaskArgs) -> Result<ExitCode, Failure> {
    let TaskArgs { task, save, run: args, watch } = args;
    let no_model =
        || Failure::usage("no model is configured").hint("set WBC_MODEL, and WBC_API_KEY or WBC_BASE_URL".to_owned());
    let config = helpers::model()?.filter(|_| !args.no_agent).ok_or_else(no_model)?;
    let Some(Start::At(url)) = jobs::chosen_start(args)? else {
        return Err(Failure::usage("say where to begin with --start-url"));
    };
    if task.trim().is_empty() || save.as_deref().is_some_and(|name| text::workflow_name(name).is_empty()) {
        return Err(Failure::usage("the task and the name to save it under must not be empty"));
    }
    report::check_paths(args, &[])?;
    let mut workflow = task_workflow(Origin::of(&url).ok_or_else(|| Failure::usage("--start-url has no host"))?);
    let mut given = Given::read(&workflow, &args.values)?;
    given.texts.extend(
        params::all_from_environment()
            .filter(|(id, _)| task.contains(&format!("{{{id}}}")) && !given.named.contains(id)),
    );
    workflow.parameters = given.texts.keys().map(|id| Parameter::text(id)).collect();
    workflow.parameters.sort_by(|one, other| one.id.cmp(&other.id));
    let workflow = workflow.normalized().map_err(Failure::usage)?;
    let (values, texts) = (given.complete(&workflow)?, given.texts);

    let agent = |config| args.agent.agent(config, AgentArgs::TASK_STEPS).with_task(values.mask(task));
    let mut helper = Attended::model(config, agent);
    let consent = if args.yes { Consent::Workflow } else { Consent::None };
    let mut job =
        jobs::job(workflow, values, given.codes, Start::At(url), consent, args.browser.profile.as_deref(), args)?;
    (job.settings.help, job.settings.pace) = (Help::Task, replay::pace(watch)?);
    let (engine, mut person) = (Engine::new(runtime::store()?, args.browser.choice()), Person { pause: watch.slow });
    let (mut result, trace) = runtime::until_interrupted(async |interrupts| {
        engine.rehearse(&job, &mut person, &mut helper, interrupts.nth(1)).await
    })??;

    let is_completed = result.status == Status::Completed;
    result.summary = helper.summary().filter(|_| is_completed).map(str::to_owned);
    if let Some(summary) = result.summary.as_ref().filter(|_| !args.json) {
        print_data(&printable(format_args!("{summary}\n")))?;
    }
    let exit = replay::conclude(&job.workflow, result, args);
    match save.as_ref().zip(trace).filter(|_| is_completed) {
        // The result has been printed, and a second one must not follow.
        Some((name, trace)) => {
            Ok(save_as(engine.store(), name, &trace, &texts).map_or_else(|failure| failure.report(), |()| exit))
        }
        None => Ok(exit),
    }
}

/// The recording holds what was typed, so it is compiled in memory and never written.
fn save_as(store: &Store, name: &str, trace: &str, given: &Texts) -> Result<(), Failure> {
    let not_saved = |error| Failure::environment(format_args!("the task is done, but it cannot be saved: {error}"));
    let compile = |lift| {
        wbc_compiler::compile(trace.as_bytes(), &Options { name: Some(name.to_owned()), lift, ..Options::default() })
    };
    let Compiled { values, workflow, .. } = compile(Vec::new()).map_err(not_saved)?;
    let typed_as = |text: &SecretString| {
        let is_same = |typed: &SecretString| typed.expose_secret() == text.expose_secret();
        values.iter().find(|(_, typed)| typed.as_ref().is_some_and(is_same)).map(|(id, _)| id)
    };
    // A value that the agent found on the page without typing it must not stay in the workflow either.
    let steps = Words::of(&json!(workflow.steps).to_string());
    let is_only_found =
        |text: &SecretString| typed_as(text).is_none() && steps.find(&Words::of(text.expose_secret())).next().is_some();
    let mut given = Vec::from_iter(given.clone());
    given.sort_by(|one, other| one.0.cmp(&other.0));
    let mut workflow =
        compile(given.iter().filter(|(_, text)| is_only_found(text)).cloned().collect()).map_err(not_saved)?.workflow;
    let mut freed = Vec::new();
    for (id, compiled_id) in given.iter().filter_map(|(id, text)| Some((id, typed_as(text)?))) {
        // Another field may have been given that name.
        let other = format!("{id}_field");
        let compiled_id = if freed.contains(&compiled_id) { &format!("{compiled_id}_field") } else { compiled_id };
        if let Some(renamed) = workflow.with_parameter_renamed(id, &other).filter(|_| compiled_id != id) {
            workflow = renamed;
            freed.push(id);
        }
        workflow = workflow.with_parameter_renamed(compiled_id, id).unwrap_or(workflow);
    }
    let workflow = store.import(workflow)?.workflow;
    let flags: String = workflow.parameters.iter().map(|parameter| format!(" --param {}=...", parameter.id)).collect();
    say(format_args!("Saved \"{}\" in the library: {}", workflow.name, count(workflow.steps.len(), "step")));
    say(format_args!("Replay it with: wbc replay {}{flags}", shell_word(&workflow.name)));
    Ok(())
}
