//! `wbc compile --live`: runs a Recorder file once while recording, and compiles that recording.

use wbc_compiler::{Compiled, Options};
use wbc_engine::{Consent, Engine, Job, Status, Values};

use crate::args::{CompileArgs, DOWNLOADS};
use crate::compile::{count, refusal};
use crate::failure::Failure;
use crate::terminal::{self, Person};
use crate::{replay, runtime};

pub fn compile(file: &[u8], options: Options, args: &CompileArgs) -> Result<Compiled, Failure> {
    let Compiled { workflow, values, start_url, .. } =
        wbc_compiler::rehearsal(file, &options).map_err(|error| refusal(&args.trace, &error))?;
    let origins: Vec<String> = workflow.origins().iter().map(ToString::to_string).collect();
    let question = format!(
        "This does the file's {} for real on {}, with its values. Go on?",
        count(workflow.steps.len(), "step"),
        origins.join(", ")
    );
    let agreed = args.yes || (terminal::can_ask() && terminal::confirm(&question));
    if !agreed {
        let denied = Failure::of_run(
            "a live compile does the recorded task for real, and nobody agreed to that",
            replay::exit_code(Status::Denied),
        );
        return Err(denied.hint("answer at a terminal, or add --yes".to_owned()));
    }
    let recorded = values.into_iter().filter_map(|(id, value)| Some((id, value?))).collect();
    let job = Job {
        values: Values::new(&workflow, recorded).map_err(Failure::usage)?,
        workflow: workflow.clone(),
        start_url,
        timeout: args.browser.timeout,
        consent: Consent::Workflow,
        downloads: runtime::run_folder(DOWNLOADS.as_ref())?,
    };
    let engine = Engine::new(runtime::home()?, args.browser.choice());
    let (result, trace) =
        runtime::until_interrupted(async |interrupt| engine.rehearse(job, &mut Person, interrupt).await)?;
    let Some(trace) = trace.filter(|_| result.status == Status::Completed) else {
        replay::report(&workflow, &result);
        return Err(Failure::of_run(
            "the file did not run to its end, so nothing was compiled",
            replay::exit_code(result.status).max(1),
        ));
    };
    // The numbers of the file's steps mean nothing in the new trace, and those steps were not run.
    let options = Options { name: options.name.or(Some(workflow.name)), drop: Vec::new(), ..options };
    wbc_compiler::compile(trace.as_bytes(), &options).map_err(|error| refusal(&args.trace, &error).hint(None))
}
