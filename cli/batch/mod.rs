//! `wbc batch`: check every row, say where each stands, then run those that are still to be sent.

mod input;
mod results;
mod runner;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::Args;
use wbc_compiler::Workflow;
use wbc_engine::help::Help;
use wbc_engine::words::count;
use wbc_engine::{Batch, BatchPlan, Consent, Engine, LedgerError, Screenshots, Standing, Store};

pub use self::input::Input;
use self::results::Results;
use crate::args::{PlacedWorkflowArgs, RunArgs};
use crate::failure::Failure;
use crate::listing::shell_word;
use crate::terminal::{self, say};
use crate::workflows::{self, Located, origins_of};
use crate::{files, jobs, params, report, runtime};

#[derive(Args)]
pub struct BatchArgs {
    #[command(flatten)]
    workflow: PlacedWorkflowArgs,
    /// CSV, TSV, xlsx or JSON Lines, with columns named by parameter id; - for standard input
    #[arg(long, value_name = "FILE")]
    rows: PathBuf,
    /// The columns that tell rows apart [default: all that the workflow uses]
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    key: Vec<String>,
    /// Keep track of the rows under this name; a new name sends them all again [default: the workflow's task]
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    task: Option<String>,
    /// The sheet of a workbook [default: the one with the header]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// The separator of a CSV file, or "tab" [default: the header's]
    #[arg(long, value_name = "CHAR", value_parser = separator)]
    separator: Option<u8>,
    /// How many rows run at once
    #[arg(short, long, value_name = "N", default_value = "1", value_parser = clap::value_parser!(u8).range(1..=64))]
    #[cfg_attr(feature = "temporal", arg(default_value_if("temporal", clap::builder::ArgPredicate::IsPresent, "64")))]
    jobs: u8,
    /// Start no more rows than this, such as 2/s, 30/m or 500/h
    #[arg(long, value_name = "N/UNIT", value_parser = gap)]
    rate: Option<Duration>,
    /// Start no more rows once this many have failed one after another; 0 never halts
    #[arg(long, value_name = "N", default_value = "5")]
    halt_after: usize,
    /// Add each row's result and outputs to this .csv, .tsv or .jsonl file
    #[arg(short, long, value_name = "FILE", alias = "output")]
    out: Option<PathBuf>,
    #[command(flatten)]
    run: RunArgs,
    #[cfg(feature = "temporal")]
    #[command(flatten)]
    temporal: crate::temporal::TemporalArgs,
}

impl BatchArgs {
    /// Whether workers run the rows.
    fn is_remote(&self) -> bool {
        #[cfg(feature = "temporal")]
        return self.temporal.temporal.is_some();
        #[cfg(not(feature = "temporal"))]
        false
    }
}

pub fn run(args: &BatchArgs) -> Result<ExitCode, Failure> {
    params::check_form(&args.run.values)?;
    let located = workflows::locate(args.workflow.workflow.as_deref())?;
    let workflow = located.moved(&args.workflow.origin)?;
    let sources = [located.label.as_path(), &args.rows];
    args.out.iter().try_for_each(|out| sources.iter().try_for_each(|source| files::keep_apart(out, source)))?;
    report::check_paths(&args.run, &[&sources[..], args.out.as_deref().as_slice()].concat())?;
    let input = Input::read(&workflow, args)?;
    let store = runtime::store()?;
    let Some(first) = input.rows().first() else {
        say("The file has no rows below its header, so there is nothing to send.");
        return Ok(ExitCode::SUCCESS);
    };
    let (values, start) = input.prepare(first)?;
    #[cfg(feature = "temporal")]
    args.is_remote().then(|| crate::temporal::submit::check(&workflow, &input, &args.run)).transpose()?;
    // Workers have their own profiles, and no model.
    let profile = args.run.browser.profile.as_deref().filter(|_| !args.is_remote());
    let mut template =
        jobs::job(workflow.clone(), values, input.codes(), start, Consent::Workflow, profile, &args.run)?;
    let model = jobs::model(&args.run)?.filter(|_| !args.is_remote());
    (template.isolated, template.settings.help) = (true, if model.is_some() { Help::Repair } else { Help::None });
    if template.screenshots == Screenshots::EveryStep {
        template.screenshots = Screenshots::AtStop;
    }

    let mut plan = plan(&store, &located, &input, args)?;
    // Asking for such a row's result starts nothing new.
    plan.rows
        .iter_mut()
        .filter(|row| row.is_away && args.is_remote())
        .for_each(|row| row.standing = Standing::Untouched);
    let to_send = announce(&plan);
    if to_send > 0 && jobs::consent(&store, &workflow, Some(&located.place), &args.run)? == Consent::None {
        ask(&workflow, to_send, args)?;
    }
    let mut results = Results::open(&located, &workflow, args, to_send)?;
    let engine = Engine::new(store, args.run.browser.choice());
    let halt = runtime::until_interrupted(async |interrupts| {
        runner::run(&engine, (template, model), &input, &plan, args, &mut results, interrupts).await
    })?;
    Ok(results.finish(halt.as_ref()).into())
}

fn plan(store: &Store, located: &Located, input: &Input<'_>, args: &BatchArgs) -> Result<BatchPlan, Failure> {
    let batch = Batch {
        workflow: &located.workflow,
        place: &located.place,
        site: &input.site(),
        start: input.start_url(),
        task: args.task.as_deref(),
        columns: input.columns(),
        key: &input.key,
        rows: input.rows().iter().map(|row| row.cells.as_slice()).collect(),
    };
    store.plan(&batch).map_err(|error| {
        let anew = "to send every row as new, give --task a name that is not in use";
        let hint = match &error {
            LedgerError::Store(_) => return Failure::environment(error),
            LedgerError::EditOfOpenRow { row, run, .. } => {
                let hint = format!("put the row back as it was, and give the correction to `wbc resume {run}`; if it is another row, settle run {run} first. `wbc runs {run}` says how");
                return Failure::usage(format_args!("row {}: {error}", input.rows()[*row].number)).hint(hint);
            }
            LedgerError::OtherKey { .. } => format!("put that file back from a backup; {anew}"),
            LedgerError::ColumnGone { .. } => format!("keep that column in the file, as it was; {anew}"),
            LedgerError::NewKey { .. } => format!("run the earlier file, unedited, once with this --key; {anew}"),
            LedgerError::UnclearTask { task } | LedgerError::OtherStart { task } => {
                format!("to skip them, add --task {}; {anew}", shell_word(task))
            }
        };
        Failure::usage(error).hint(hint)
    })
}

/// Gives the number of rows that will be sent.
fn announce(plan: &BatchPlan) -> usize {
    let number = |test: &dyn Fn(Standing) -> bool| plan.rows.iter().filter(|row| test(row.standing)).count();
    let to_send = number(&|standing| standing == Standing::Untouched);
    let again = plan.rows.iter().filter(|row| row.standing == Standing::Untouched && row.was_tried).count();
    let away = plan.rows.iter().filter(|row| row.standing == Standing::Untouched && row.is_away).count();
    let usual = [
        (to_send - again, "new"),
        (number(&|standing| standing == Standing::Done), "done"),
        (number(&|standing| matches!(standing, Standing::Doubtful(_))), "doubtful"),
    ];
    let rare = [
        (number(&|standing| matches!(standing, Standing::PartlyDone(_))), "partly done"),
        (again.saturating_sub(away), "to try again"),
        (away, "to collect from Temporal"),
        (number(&|standing| standing == Standing::Running), "running in another wbc"),
    ];
    let parts = usual.into_iter().chain(rare.into_iter().filter(|(rows, _)| *rows > 0));
    let parts: Vec<String> = parts.map(|(rows, what)| format!("{rows} {what}")).collect();
    say(format_args!("{} for \"{}\": {}", count(plan.rows.len(), "row"), plan.task, parts.join(", ")));
    if plan.absent > 0 && to_send > again {
        say(format_args!(
            "note: this file lacks {} sent earlier. A row that was edited counts as new and is sent again, unless --key leaves out the edited column",
            count(plan.absent, "row")
        ));
    }
    to_send
}

/// One answer stands for every row: nobody can confirm thousands of forms.
fn ask(workflow: &Workflow, rows: usize, args: &BatchArgs) -> Result<(), Failure> {
    let (rows, origins) = (count(rows, "row"), origins_of(workflow));
    let what = if args.run.dry_run {
        format!("try {rows} on {origins}, as far as the first write")
    } else {
        format!("send {rows} to {origins}")
    };
    match terminal::can_ask() {
        true if terminal::confirm(&format!("Allow this batch to {what}?")) => Ok(()),
        true => Err(Failure::denied("nothing was sent")),
        false => Err(Failure::denied(format_args!("permission to {what} is needed, and there is no terminal to ask"))
            .hint("--yes, or `wbc approve`, allows the workflow's own steps on its own origins".to_owned())),
    }
}

fn separator(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | br"\t" => Ok(b'\t'),
        [one] if !b"\"\n\r".contains(one) => Ok(*one),
        _ => Err("expected one character, such as ';', or tab"),
    }
}

/// The time from the start of one row to that of the next.
fn gap(text: &str) -> Result<Duration, &'static str> {
    let (rows, unit) = text.split_once('/').unwrap_or((text, "s"));
    let seconds = match unit {
        "s" | "sec" | "second" => Some(1.0),
        "m" | "min" | "minute" => Some(60.0),
        "h" | "hour" => Some(3600.0),
        _ => None,
    };
    let gap = seconds.zip(rows.parse::<f64>().ok()).map(|(seconds, rows)| seconds / rows);
    gap.filter(|gap| *gap > 0.0 && *gap <= 86_400.0)
        .map(Duration::from_secs_f64)
        .ok_or("expected a rate above 0, such as 2/s, 30/m or 500/h")
}
