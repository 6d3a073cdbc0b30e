//! `wbc demo`: the whole product on a site of its own.

use std::process::ExitCode;
use std::time::Duration;

use tempfile::TempDir;
use wbc_compiler::Options;
use wbc_corpus::{Site, traces};
use wbc_engine::{Consent, Engine, Job, Nobody, Settings, Start, Store};

use crate::args::{DemoArgs, ValueArgs};
use crate::failure::{Failure, exit_code};
use crate::params::Given;
use crate::terminal::say;
use crate::{report, runtime};

const NEW_VALUE: &str = "query=kettle";

/// A job that touches nothing but its own site and folder.
pub struct Sample {
    pub job: Job,
    site: Site,
    home: TempDir,
}

impl Sample {
    pub fn new(timeout: Duration) -> Result<Self, Failure> {
        let site =
            Site::start().map_err(|error| Failure::environment(format_args!("cannot serve the demo site: {error}")))?;
        let home = tempfile::tempdir().map_err(Failure::environment)?;
        let trace = traces::SEARCH_AND_ADD.replace(traces::ORIGIN, site.origin());
        let workflow =
            wbc_compiler::compile(trace.as_bytes(), &Options::default()).map_err(Failure::environment)?.workflow;
        let flags = ValueArgs { param: vec![NEW_VALUE.to_owned()], ..ValueArgs::default() };
        let values = Given::read(&workflow, &flags)?.complete(&workflow)?;
        let settings =
            Settings::new(workflow.start.url().map_or(Start::OpenTab, Start::At), timeout, Consent::Workflow);
        Ok(Self { job: Job::new(workflow, values, settings, runtime::run_folder(home.path())?), site, home })
    }

    pub fn store(&self) -> Result<Store, Failure> {
        Ok(Store::open(self.home.path())?)
    }
}

pub fn run(args: &DemoArgs) -> Result<ExitCode, Failure> {
    let mut sample = Sample::new(args.browser.timeout)?;
    sample.job.profile = runtime::profile(args.browser.profile.as_deref())?;
    let Sample { job, site, .. } = &sample;
    say(format_args!("1. Serve a small shop at {}", site.origin()));

    say("\n2. Compile a run in which an agent searched for \"teapot\" and put the result in the basket");
    job.workflow.steps.iter().for_each(|step| say(format_args!("    {}  {step}", step.id)));

    say(format_args!("\n3. Replay it with {NEW_VALUE}, and no model"));
    let engine = Engine::new(sample.store()?, args.browser.choice());
    let result = runtime::until_interrupted(async |interrupts| {
        engine.replay(job, &mut Nobody, &mut Nobody, interrupts.nth(1)).await
    })??;
    report::tell(&job.workflow, &result);

    if !site.writes().is_empty() {
        say("\n4. The shop's server received");
        site.writes().iter().for_each(|write| say(format_args!("    {write}")));
    }
    Ok(exit_code(result.status).into())
}
