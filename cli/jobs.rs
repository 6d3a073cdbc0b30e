//! From the flags that replay, resume and batch share to the parts of a job.

use wbc_agent::ModelConfig;
use wbc_compiler::Workflow;
use wbc_compiler::scope::web_url;
use wbc_engine::{Code, Consent, Job, Screenshots, Settings, Start, Store, Values};

use crate::args::RunArgs;
use crate::failure::Failure;
use crate::terminal::say;
use crate::{helpers, runtime};

/// The page that the flags name, if they name one.
pub fn chosen_start(args: &RunArgs) -> Result<Option<Start>, Failure> {
    let not_web = || Failure::usage("--start-url must begin with http:// or https://");
    let url = args.start_url.as_deref().map(|url| web_url(url).ok_or_else(not_web)).transpose()?;
    // With a profile, an attached browser gets a new tab.
    let uses_open_tab = args.browser.which.cdp.is_some() && args.browser.profile.is_none();
    Ok(url.map(Start::At).or(uses_open_tab.then_some(Start::OpenTab)))
}

pub fn own_start(workflow: &Workflow) -> Result<Start, Failure> {
    workflow.start.url().map(Start::At).ok_or_else(|| {
        Failure::usage(format_args!("the workflow starts on one record's page, {}", workflow.start.scope))
            .hint("say which with --start-url".to_owned())
    })
}

/// `place` is where the workflow came from, if that is known.
pub fn consent(store: &Store, workflow: &Workflow, place: Option<&str>, args: &RunArgs) -> Result<Consent, Failure> {
    if args.yes || store.approval_of(workflow)?.is_some() {
        return Ok(Consent::Workflow);
    }
    if place.is_some() && !store.approvals_at(place)?.is_empty() {
        say("note: the workflow or its origins have changed since it was approved, so that approval does not hold");
    }
    Ok(Consent::None)
}

pub fn job(
    workflow: Workflow,
    values: Values,
    codes: Vec<Code>,
    start: Start,
    consent: Consent,
    profile: Option<&str>,
    args: &RunArgs,
) -> Result<Job, Failure> {
    args.browser.choice().check(&workflow).map_err(Failure::usage)?;
    let settings = Settings {
        dry_run: args.dry_run,
        allows_chosen_writes: args.agent.allow_agent_writes,
        ..Settings::new(start, args.browser.timeout, consent)
    };
    Ok(Job {
        codes,
        profile: runtime::profile(profile)?,
        screenshots: if args.reports.screenshots { Screenshots::EveryStep } else { Screenshots::None },
        ..Job::new(workflow, values, settings, runtime::run_folder(&args.downloads)?)
    })
}

/// The model to hand a step to.
pub fn model(args: &RunArgs) -> Result<Option<ModelConfig>, Failure> {
    if args.no_agent { Ok(None) } else { helpers::model() }
}
