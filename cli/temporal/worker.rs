//! `wbc worker`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use futures_util::StreamExt;
use temporalio_client::Client;
use temporalio_sdk::runtime::worker_tuner::{FixedSizeSlotSupplier, TunerHolder};
use temporalio_sdk::{Runtime, Worker, WorkerOptions};
use tokio::sync::mpsc;
use wbc_compiler::scope::web_url;
use wbc_engine::{Consent, Engine, Job, Nobody, Operator, Question, Settings, Standing, Start, Status, Values};

use super::TemporalArgs;
use super::definitions::{Attempt, Declined, Desk, Marker, WbcRow};
use super::envelope::{Order, Receipt, SharedKey};
use crate::args::{DOWNLOADS, WhichBrowser};
use crate::failure::Failure;
use crate::runtime::{self, Interrupts};
use crate::terminal::say;

/// For the steps of Temporal's own workflow, which take no time.
const WORKFLOW_SLOTS: usize = 4;

#[derive(Args)]
pub struct WorkerArgs {
    /// How many rows run here at once
    #[arg(short, long, value_name = "N", default_value = "2", value_parser = clap::value_parser!(u8).range(1..=64))]
    jobs: u8,
    /// Where downloads go; each row gets a folder of its own inside
    #[arg(long, value_name = "FOLDER", default_value = DOWNLOADS)]
    downloads: PathBuf,
    #[command(flatten)]
    browser: WhichBrowser,
    #[command(flatten)]
    temporal: TemporalArgs,
}

struct Hand<'a> {
    engine: &'a Engine,
    client: Client,
    key: &'a SharedKey,
    args: &'a WorkerArgs,
    interrupts: &'a Interrupts,
}

/// Lets the run write only if it gets the marker.
struct Claimant<'a> {
    marker: Marker<'a>,
    has_marker: bool,
}

impl Operator for Claimant<'_> {
    async fn ask(&mut self, _: &Question) -> Option<bool> {
        None
    }

    async fn before_first_write(&mut self) -> Result<(), String> {
        self.has_marker = self.marker.take().await.map_err(|error| error.to_string())?;
        if self.has_marker { Ok(()) } else { Err("another worker has this row".to_owned()) }
    }
}

pub fn run(args: &WorkerArgs) -> Result<ExitCode, Failure> {
    let (address, key) = (args.temporal.address()?, SharedKey::from_environment()?);
    let engine = Engine::new(runtime::store()?, args.browser.choice(false, false));
    runtime::until_interrupted(async |interrupts| {
        // A worker with no browser would only use up the rows' attempts.
        let (client, browser) =
            (args.temporal.connect().await?, engine.start_browser(false).await.map_err(Failure::environment)?);
        let (desk, mut attempts) = mpsc::unbounded_channel();
        let slots = FixedSizeSlotSupplier::new;
        let tuner = TunerHolder::builder()
            .workflow_task_slot_supplier(slots(WORKFLOW_SLOTS))
            .activity_task_slot_supplier(slots(args.jobs.into()))
            .local_activity_task_slot_supplier(slots(1))
            .nexus_task_slot_supplier(slots(1));
        // With nothing cached, no row waits for the worker that saw it last.
        let options = WorkerOptions::new(&args.temporal.queue)
            .tuner(tuner.build())
            .max_cached_workflows(0)
            .register_activities(Desk(desk));
        let options = options.register_workflow::<WbcRow>().map_err(Failure::environment)?.build();
        let runtime = Runtime::from_current_tokio(Default::default()).map_err(Failure::environment)?;
        let mut worker = Worker::new(&runtime, client.clone(), options).map_err(Failure::environment)?;
        let (shut_down, hand) =
            (worker.shutdown_handle(), Hand { engine: &engine, client, key: &key, args, interrupts });
        let work = futures_util::stream::poll_fn(|context| attempts.poll_recv(context))
            .for_each_concurrent(None, |attempt| hand.take(attempt));
        let stop = async {
            interrupts.nth(1).await;
            say("Finishing the rows that are under way. Ctrl-C again cuts them off.");
            shut_down();
        };
        say(format_args!("Working on the queue {} at {address} with {browser}.", args.temporal.queue));
        let beside = async {
            tokio::join!(work, stop);
            std::future::pending().await
        };
        tokio::select! { ended = worker.run() => ended.map(|()| ExitCode::SUCCESS).map_err(Failure::environment), never = beside => never }
    })?
}

impl Hand<'_> {
    async fn take(&self, Attempt { id, order, answer }: Attempt) {
        let Some(order) = self.key.open(&id, &order) else {
            say(format_args!("{id}: {}", Declined::Unreadable));
            return drop(answer.send(Err(Declined::Unreadable)));
        };
        let receipt = self.attempt(&id, order).await;
        say(format_args!(
            "{id}: {}",
            match &receipt {
                Ok(Receipt::Ended { result, .. }) => format!("{} (run {})", result.status, result.run),
                Ok(Receipt::Lost) => "doubtful, because an earlier attempt got as far as a write".to_owned(),
                Err(failure) => format!("left for another attempt: {}", failure.message()),
            }
        ));
        let _ = answer.send(receipt.map(|receipt| self.key.seal(&id, &receipt)).map_err(|_| Declined::Failed));
        self.engine.tidy().await;
    }

    async fn attempt(&self, id: &str, order: Order) -> Result<Receipt, Failure> {
        let mut claimant = Claimant { marker: Marker { client: &self.client, row: id }, has_marker: false };
        if claimant.marker.is_taken().await.map_err(Failure::environment)? {
            return Ok(Receipt::Lost);
        }
        let result =
            self.engine.replay(&self.job(id, order)?, &mut claimant, &mut Nobody, self.interrupts.nth(2)).await?;
        let is_ours_to_blame = result.status == Status::Error || result.was_interrupted();
        if is_ours_to_blame
            && !claimant.has_marker
            && result.standing == Some(Standing::Untouched)
            && result.reason.as_deref() != Some("unreachable")
        {
            return Err(Failure::environment(result.message.unwrap_or_default()));
        }
        // An attempt that stopped early must not vouch for one that is taken for dead and is still at it.
        if !claimant.has_marker && !claimant.marker.take().await.map_err(Failure::environment)? {
            return Ok(Receipt::Lost);
        }
        let entries = self.engine.store().run(result.run)?.map(|run| run.entries).filter(|_| result.standing.is_some());
        Ok(entries.map_or(Receipt::Lost, |entries| Receipt::Ended {
            started_at: result.started_at,
            result: Box::new(result),
            entries,
        }))
    }

    /// Whoever has the key has approved it.
    fn job(&self, id: &str, order: Order) -> Result<Job, Failure> {
        let values =
            Values::new(&order.workflow, order.values.into_iter().map(|(id, text)| (id, text.into())).collect())
                .map_err(Failure::usage)?;
        let start = Start::At(web_url(&order.start).ok_or_else(|| Failure::usage("its start is no web address"))?);
        let settings = Settings { dry_run: order.dry_run, ..Settings::new(start, order.timeout, Consent::Workflow) };
        let downloads = runtime::run_folder(&self.args.downloads)?.join(id);
        Ok(Job {
            isolated: true,
            profile: runtime::profile(order.profile.as_deref())?,
            ..Job::new(order.workflow, values, settings, downloads)
        })
    }
}
