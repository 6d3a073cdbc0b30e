//! `wbc compile --live`: runs a Recorder file once while recording, and compiles that recording.

use wbc_compiler::{Compiled, Options};
use wbc_engine::words::count;
use wbc_engine::{Consent, Engine, Job, Nobody, Settings, Start, Status, Values};

use crate::args::{CompileArgs, DOWNLOADS};
use crate::compile::refusal;
use crate::failure::{Failure, exit_code};
use crate::terminal::{self, Person};
use crate::{report, runtime, workflows};

pub fn compile(file: &[u8], options: Options, args: &CompileArgs) -> Result<Compiled, Failure> {
    let Compiled { workflow, values, start_url, .. } =
        wbc_compiler::rehearsal(file, &options).map_err(|error| refusal(&args.trace, &error))?;
    let question = format!(
        "This does the file's {} for real on {}, with its values. Go on?",
        count(workflow.steps.len(), "step"),
        workflows::origins_of(&workflow)
    );
    let agreed = args.yes || (terminal::can_ask() && terminal::confirm(&question));
    if !agreed {
        let denied = Failure::denied("a live compile does the recorded task for real, and nobody agreed to that");
        return Err(denied.hint("answer at a terminal, or add --yes".to_owned()));
    }
    let recorded = values.into_iter().filter_map(|(id, value)| Some((id, value?))).collect();
    let values = Values::new(&workflow, recorded).map_err(Failure::usage)?;
    let settings = Settings::new(start_url.map_or(Start::OpenTab, Start::At), args.browser.timeout, Consent::Workflow);
    let job = Job {
        profile: runtime::profile(args.browser.profile.as_deref())?,
        ..Job::new(workflow.clone(), values, settings, runtime::run_folder(DOWNLOADS.as_ref())?)
    };
    let engine = Engine::new(runtime::store()?, args.browser.choice());
    let (result, trace) = runtime::until_interrupted(async |interrupts| {
        engine.rehearse(&job, &mut Person::default(), &mut Nobody, interrupts.nth(1)).await
    })??;
    let Some(trace) = trace.filter(|_| result.status == Status::Completed) else {
        report::tell(&workflow, &result);
        return Err(Failure::of_run(
            "the file did not run to its end, so nothing was compiled",
            exit_code(result.status).max(1),
        ));
    };
    // The numbers of the file's steps mean nothing in the new trace, and those steps were not run.
    let options = Options { name: options.name.or(Some(workflow.name)), drop: Vec::new(), ..options };
    wbc_compiler::compile(trace.as_bytes(), &options).map_err(|error| refusal(&args.trace, &error).hint(None))
}
