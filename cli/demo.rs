//! `wbc demo`: the whole product on a site of its own.

use std::process::ExitCode;

use wbc_compiler::Options;
use wbc_corpus::{Site, traces};
use wbc_engine::{Consent, Job};

use crate::args::DemoArgs;
use crate::failure::Failure;
use crate::terminal::say;
use crate::{params, replay, runtime};

const NEW_VALUE: &str = "query=kettle";

pub fn run(args: &DemoArgs) -> Result<ExitCode, Failure> {
    let site =
        Site::start().map_err(|error| Failure::environment(format_args!("cannot serve the demo site: {error}")))?;
    let home = tempfile::tempdir().map_err(Failure::environment)?;
    say(format_args!("1. Serve a small shop at {}", site.origin()));

    say("\n2. Compile a run in which an agent searched for \"teapot\" and put the result in the basket");
    let trace = traces::SEARCH_AND_ADD.replace(traces::ORIGIN, site.origin());
    let workflow = wbc_compiler::compile(trace.as_bytes(), &Options::default()).map_err(Failure::environment)?.workflow;
    workflow.steps.iter().for_each(|step| say(format_args!("    {}  {step}", step.id)));

    say(format_args!("\n3. Replay it with {NEW_VALUE}, and no model"));
    let job = Job {
        values: params::collect(&workflow, &[NEW_VALUE.to_owned()], None)?,
        workflow: workflow.clone(),
        start_url: workflow.start.url(),
        timeout: args.browser.timeout,
        consent: Consent::Workflow,
        downloads: runtime::run_folder(home.path())?,
    };
    let result = replay::execute(home.path().to_owned(), &args.browser, job)?;
    replay::report(&workflow, &result);

    if !site.writes().is_empty() {
        say("\n4. The shop's server received");
        site.writes().iter().for_each(|write| say(format_args!("    {write}")));
    }
    Ok(replay::exit_code(result.status).into())
}
