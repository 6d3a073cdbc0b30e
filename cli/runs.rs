//! `wbc runs` and `wbc settle`.

use std::process::ExitCode;

use clap::{Args, ValueEnum};
use serde_json::{Value, json};
use wbc_engine::words::local_time;
use wbc_engine::{SettleError, Settlement, Standing, StepState, Store, StoredRun};

use crate::advice::advice;
use crate::failure::Failure;
use crate::listing::{Listing, print_columns};
use crate::runtime;
use crate::terminal::{print_data, printable, say};

#[derive(Args)]
pub struct RunsArgs {
    /// Show each step of this run
    run: Option<i64>,
    /// Only the runs that need a person: the doubtful and the partly done
    #[arg(long, conflicts_with = "run")]
    open: bool,
    /// How many of the latest runs to list, beside those that need a person
    #[arg(long, value_name = "N", default_value = "20", conflicts_with_all = ["run", "open"])]
    limit: usize,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Args)]
pub struct SettleArgs {
    /// Numbers from `wbc runs`
    #[arg(required = true, value_name = "RUN")]
    runs: Vec<i64>,
    /// What the site shows
    answer: Answer,
}

#[derive(Clone, Copy, ValueEnum)]
enum Answer {
    /// The step in doubt took effect
    Done,
    /// The step in doubt did not take effect, and may be sent again
    NotDone,
    /// All of the run's work is there, if need be by your own hand
    Finished,
    /// None of the run's work is there, and it may start again
    Undone,
}

pub fn find(store: &Store, id: i64) -> Result<StoredRun, Failure> {
    store.run(id)?.ok_or_else(|| settle_failure(SettleError::Unknown(id)))
}

pub fn list(args: &RunsArgs) -> Result<ExitCode, Failure> {
    let store = runtime::store()?;
    if let Some(id) = args.run {
        return show(&find(&store, id)?, args.json).map(|()| ExitCode::SUCCESS);
    }
    let mut runs = store.runs_for_a_person()?;
    let open = runs.len();
    runs.extend(store.latest_runs(if args.open { 0 } else { args.limit })?);
    runs.sort_by_key(|run| run.id);
    runs.dedup_by_key(|run| run.id);
    let listing = Listing {
        header: ["RUN", "STARTED", "WORKFLOW", "ROW", "STATE", "ENDED"],
        row: &|run: &StoredRun| {
            let row = run.line.map(|line| line.to_string()).unwrap_or_default();
            [run.id.to_string(), local_time(run.started_at), name(run).to_owned(), row, state(run), ending(run)]
        },
        json: &to_json,
        if_empty: if args.open { "No run needs a person." } else { "There are no runs yet." },
    };
    let exit = listing.print(&runs, args.json)?;
    if open > 0 && !args.json {
        say(format_args!("{open} of these are doubtful or partly done; `wbc runs RUN` says what to do about one"));
    }
    Ok(exit)
}

fn show(run: &StoredRun, as_json: bool) -> Result<(), Failure> {
    if as_json {
        return print_data(&format!("{}\n", to_json(run)));
    }
    let row = run.line.map(|line| format!(", row {line}")).unwrap_or_default();
    let started = local_time(run.started_at);
    let ended =
        Some(ending(run)).filter(|ending| !ending.is_empty()).map(|ending| format!(" ({ending})")).unwrap_or_default();
    print_data(&printable(format_args!(
        "Run {}: {}{row}, started {started}\nIt is {}{ended}\n\n",
        run.id,
        name(run),
        state(run)
    )))?;
    let line = |(index, state): (usize, StepState)| {
        let step = run.workflow.as_ref().and_then(|workflow| workflow.steps.get(index));
        let writes = if step.is_some_and(|step| step.is_consequential()) { "writes" } else { "" };
        [
            format!("{:3}", index + 1),
            state.to_string(),
            writes.to_owned(),
            step.map(ToString::to_string).unwrap_or_default(),
        ]
    };
    print_columns(&run.step_states().into_iter().enumerate().map(line).collect::<Vec<_>>())?;
    advice(run).iter().for_each(|hint| say(format_args!("hint: {hint}")));
    Ok(())
}

fn name(run: &StoredRun) -> &str {
    run.workflow.as_ref().map_or(&run.workflow_id, |workflow| &workflow.name)
}

fn state(run: &StoredRun) -> String {
    match run.standing {
        Standing::Doubtful(step) => format!("doubtful at step {}", step + 1),
        Standing::PartlyDone(next) => format!("partly done, to go on at step {}", next + 1),
        standing => standing.to_string(),
    }
}

fn ending(run: &StoredRun) -> String {
    match (&run.status, &run.reason) {
        (Some(status), Some(reason)) => format!("{status}: {reason}"),
        (Some(status), None) => status.clone(),
        (None, _) if run.standing == Standing::Running => String::new(),
        (None, _) if run.is_away => "with Temporal".to_owned(),
        (None, _) => "cut off".to_owned(),
    }
}

fn to_json(run: &StoredRun) -> Value {
    let step = |(index, state): (usize, StepState)| {
        let step = run.workflow.as_ref().and_then(|workflow| workflow.steps.get(index));
        json!({"id": step.map(|step| &step.id), "tool": step.map(|step| step.action.tool()), "state": state})
    };
    json!({
        "run": run.id, "workflow": name(run), "workflowId": run.workflow_id, "startedAt": run.started_at, "row": run.line,
        "state": run.standing.code(), "status": run.status, "reason": run.reason, "profile": run.profile,
        "steps": run.step_states().into_iter().enumerate().map(step).collect::<Value>(),
    })
}

pub fn settle(args: &SettleArgs) -> Result<ExitCode, Failure> {
    let settlement = match args.answer {
        Answer::Done => Settlement::Done,
        Answer::NotDone => Settlement::NotDone,
        Answer::Finished => Settlement::Finished,
        Answer::Undone => Settlement::Undone,
    };
    let store = runtime::store()?;
    store.settle(&args.runs, settlement).map_err(settle_failure)?;
    for &id in &args.runs {
        let run = find(&store, id)?;
        say(format_args!("Run {id} is now {}", state(&run)));
        advice(&run).iter().for_each(|hint| say(format_args!("hint: {hint}")));
    }
    Ok(ExitCode::SUCCESS)
}

pub fn settle_failure(error: SettleError) -> Failure {
    match error {
        SettleError::Store(error) => error.into(),
        SettleError::NothingInDoubt(run) => {
            Failure::usage(error).hint(format!("`wbc runs {run}` shows where it stands"))
        }
        _ => Failure::usage(error),
    }
}
