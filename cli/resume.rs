//! `wbc resume`.

use std::process::ExitCode;

use clap::Args;
use wbc_compiler::Workflow;
use wbc_engine::{Claim, Held, Job, Settlement, Standing, Start, StoredRun};

use crate::args::{RunArgs, WatchArgs};
use crate::failure::{Failure, exit_code_when};
use crate::params::{self, Given};
use crate::report::{self, Account};
use crate::terminal::{self, print_data, say};
use crate::{advice, jobs, replay, runs, runtime};

#[derive(Args)]
pub struct ResumeArgs {
    /// A number from `wbc runs` [default: the latest run]. Give its values again: they are never stored
    #[arg(value_name = "RUN")]
    number: Option<String>,
    #[command(flatten)]
    pub run: RunArgs,
    #[command(flatten)]
    watch: WatchArgs,
}

pub fn run(args: &ResumeArgs) -> Result<ExitCode, Failure> {
    let ResumeArgs { number, run: args, watch } = args;
    params::check_form(&args.values)?;
    report::check_paths(args, &[])?;
    let store = runtime::store()?;
    let mut run = match number {
        // It is not repeated, since a stray word may be half of a value.
        Some(number) => {
            runs::find(&store, number.parse().map_err(|_| Failure::usage("RUN must be a number from `wbc runs`"))?)?
        }
        None => store.latest_runs(1)?.pop().ok_or_else(|| Failure::usage("there are no runs"))?,
    };
    let old = || Failure::usage(format_args!("run {} is from before workflows were kept with their runs", run.id));
    let workflow = run.workflow.clone().ok_or_else(old)?;
    if run.is_task() && !matches!(run.standing, Standing::Done) {
        return Err(Failure::usage(format_args!("run {} was a task of the agent's, which cannot be resumed", run.id)));
    }
    if let Standing::Doubtful(step) = run.standing
        && let Some(answer) = ask_what_happened(&workflow, step)
    {
        store.settle(&[run.id], answer).map_err(runs::settle_failure)?;
        run = runs::find(&store, run.id)?;
    }

    let chosen = jobs::chosen_start(args)?;
    let plan = match run.standing {
        Standing::Untouched => Some((Claim::Again(run.id), chosen.map_or_else(|| jobs::own_start(&workflow), Ok)?)),
        Standing::PartlyDone(next) if run.progress().check_continuing(next).is_ok() => {
            chosen.or_else(|| ask_where(&workflow, next)).map(|start| (Claim::Rest(run.id), start))
        }
        _ => None,
    };
    let Some((claim, start)) = plan else { return leave(&run, args) };
    let mut given = Given::read(&workflow, &args.values)?;
    let values = given.complete(&workflow)?;
    let consent = jobs::consent(&store, &workflow, None, args)?;
    let mut job = Job {
        claim,
        ..jobs::job(workflow, values, given.codes, start, consent, args.browser.profile.as_deref(), args)?
    };
    if job.profile.is_none() && !matches!(job.settings.start, Start::OpenTab) {
        job.profile = runtime::profile(run.profile.as_deref())?;
    }
    replay::execute(store, job, args, watch, |_, _| {})
}

/// Says why nothing is sent.
fn leave(run: &StoredRun, args: &RunArgs) -> Result<ExitCode, Failure> {
    say(Held::Standing { run: run.id, standing: run.standing });
    advice::advice(run).iter().for_each(|hint| say(format_args!("hint: {hint}")));
    if args.json {
        print_data(&Account::left_alone(None, Some(run.id), run.standing).to_json_line())?;
    }
    Ok(exit_code_when(run.standing).into())
}

fn ask_what_happened(workflow: &Workflow, index: usize) -> Option<Settlement> {
    let step = workflow.steps.get(index).filter(|_| terminal::can_ask())?;
    say(format_args!("Step {} may have happened: {step}", index + 1));
    let answer =
        terminal::read_line("Look at the site. Did it take effect? [yes, no, or Enter to leave it open] ", false)?;
    match &*answer.trim().to_lowercase() {
        "y" | "yes" => Some(Settlement::Done),
        "n" | "no" => Some(Settlement::NotDone),
        _ => None,
    }
}

/// The browser that did the earlier steps is gone, so only a person can say that a page loaded anew will do.
fn ask_where(workflow: &Workflow, next: usize) -> Option<Start> {
    let url = advice::page_of(workflow, next).filter(|_| terminal::can_ask())?;
    let question = format!("The steps before {} are done. Go on at {url} with: {}?", next + 1, workflow.steps[next]);
    terminal::confirm(&question).then_some(Start::At(url))
}
