//! Runs a batch's rows side by side. Whether a row may be sent is for the engine to say, when its turn comes.

use std::cell::{Cell, RefCell};

use futures_util::StreamExt;
use tokio::time::Instant;
use wbc_agent::{Agent, ModelConfig};
use wbc_engine::{BatchPlan, Claim, Engine, Held, Job, Nobody, PlannedRow, RunResult, Standing, Status};

use super::BatchArgs;
use super::input::Input;
use super::results::Results;
use crate::failure::Failure;
use crate::helpers::AgentArgs;
use crate::report::Account;
use crate::rows::Row;
use crate::runtime::Interrupts;

/// Why rows were left unstarted.
pub enum Halt {
    Failures(usize),
    Interrupted,
    Broken(Failure),
}

struct Runner<'a, 'r> {
    engine: &'a Engine,
    /// After a repair it has the repaired workflow, so that the model is asked once and not for every row.
    template: RefCell<Job>,
    model: Option<ModelConfig>,
    input: &'a Input<'a>,
    args: &'a BatchArgs,
    interrupts: &'a Interrupts,
    results: RefCell<&'a mut Results<'r>>,
    next_start: Cell<Instant>,
    failures: Cell<usize>,
    halt: RefCell<Option<Halt>>,
    #[cfg(feature = "temporal")]
    workers: std::cell::OnceCell<crate::temporal::submit::Workers<'a>>,
}

/// Gives every row one account.
pub async fn run(
    engine: &Engine,
    (template, model): (Job, Option<ModelConfig>),
    input: &Input<'_>,
    plan: &BatchPlan,
    args: &BatchArgs,
    results: &mut Results<'_>,
    interrupts: &Interrupts,
) -> Option<Halt> {
    let (results, next_start) = (RefCell::new(results), Cell::new(Instant::now()));
    let (failures, halt) = Default::default();
    let runner = Runner {
        engine,
        template: RefCell::new(template),
        model,
        input,
        args,
        interrupts,
        results,
        next_start,
        failures,
        halt,
        #[cfg(feature = "temporal")]
        workers: Default::default(),
    };
    if plan.rows.iter().any(|row| row.standing == Standing::Untouched)
        && let Err(failure) = runner.get_ready(&plan.task).await
    {
        runner.halt(Halt::Broken(failure));
    }
    let rows = futures_util::stream::iter(input.rows().iter().zip(&plan.rows));
    let all_rows = rows.for_each_concurrent(usize::from(args.jobs), async |(row, planned)| {
        let account = runner.account_for(row, planned).await;
        let noted = runner.results.borrow_mut().add(account, planned.standing == Standing::Untouched);
        noted.unwrap_or_else(|failure| runner.halt(Halt::Broken(failure)));
        engine.tidy().await;
    });
    let explain = async {
        interrupts.nth(1).await;
        runner.results.borrow().say(if args.is_remote() {
            "The rows that are with Temporal stay there, and workers will still run them. The same command collects them."
        } else {
            "Finishing the rows that are under way. Ctrl-C again cuts them off."
        });
        std::future::pending().await
    };
    tokio::select! { biased; () = explain => {}, () = all_rows => {} }
    runner.halt.take()
}

impl Runner<'_, '_> {
    #[cfg_attr(not(feature = "temporal"), expect(unused_variables))]
    async fn get_ready(&self, task: &str) -> Result<(), Failure> {
        #[cfg(feature = "temporal")]
        if self.args.is_remote() {
            let workers = crate::temporal::submit::Workers::connect(&self.args.temporal, task, self.input).await?;
            self.workers.get_or_init(|| workers);
            self.results.borrow().say("The rows go to Temporal, and wait there until a `wbc worker` takes them.");
            return Ok(());
        }
        let takes_screenshots = self.template.borrow().takes_screenshots(&self.agent());
        self.engine.start_browser(takes_screenshots).await.map(drop).map_err(Failure::environment)
    }

    fn agent(&self) -> Option<Agent> {
        self.model.clone().map(|config| self.args.run.agent.agent(config, AgentArgs::REPAIR_STEPS))
    }

    async fn account_for(&self, row: &Row, planned: &PlannedRow) -> Account {
        let left = |run, standing| Account::left_alone(Some(row.number), run, standing);
        // It may be on its way to a worker, or back.
        let as_stored = || self.engine.store().planned(planned.id).unwrap_or(*planned);
        if planned.standing != Standing::Untouched || !self.take_turn().await {
            return left(planned.run, if planned.is_away { as_stored() } else { *planned }.standing);
        }
        match self.replay(row, planned).await {
            Ok(Ok(result)) => {
                self.note(&result, planned);
                return Account::of_run(Some(row.number), result);
            }
            Ok(Err(Held::Standing { run, standing })) => return left(Some(run), standing),
            Ok(Err(held)) => self.halt(Halt::Broken(held.into())),
            Err(failure) => self.halt(Halt::Broken(failure)),
        }
        let now = as_stored();
        left(now.run, now.standing)
    }

    async fn replay(&self, row: &Row, planned: &PlannedRow) -> Result<Result<RunResult, Held>, Failure> {
        let mut job = self.template.borrow().clone();
        (job.values, job.settings.start) = self.input.prepare(row)?;
        job.downloads.push(format!("row-{}", row.number));
        job.claim = Claim::Row { id: planned.id, line: row.number };
        #[cfg(feature = "temporal")]
        if let Some(workers) = self.workers.get() {
            let (row, profile) = ((row.number, self.input.texts(row)?.0), self.args.run.browser.profile.clone());
            return workers.replay(self.engine.store(), &job, row, profile, self.interrupts.nth(1)).await;
        }
        let mut ran = self.engine.replay(&job, &mut Nobody, &mut self.agent(), self.interrupts.nth(2)).await;
        if let Ok(result) = &mut ran {
            if let Some(repaired) = result.changed.as_ref().filter(|_| result.status == Status::Completed) {
                self.template.borrow_mut().workflow.clone_from(repaired);
                self.results.borrow().keep_fix(self.engine.store(), result);
            }
            // Reports know only the workflow that the batch began with.
            if self.model.is_some() {
                result.changed.get_or_insert(job.workflow);
            }
        }
        Ok(ran)
    }

    /// Waits as the rate demands, and says whether a row may still start.
    async fn take_turn(&self) -> bool {
        if let Some(gap) = self.args.rate.filter(|_| self.halt.borrow().is_none()) {
            let turn = self.next_start.get().max(Instant::now());
            self.next_start.set(turn + gap);
            let _ = tokio::time::timeout_at(turn, self.interrupts.nth(1)).await;
        }
        if self.interrupts.any() {
            self.halt(Halt::Interrupted);
        }
        self.halt.borrow().is_none()
    }

    fn note(&self, result: &RunResult, planned: &PlannedRow) {
        if result.status == Status::Completed || result.is_dry_run() {
            return self.failures.set(0);
        }
        // Rows that fail harmlessly every time must not keep a later batch from reaching those after them.
        let reached_a_step = result.step.is_some() && result.status != Status::Error;
        if !(planned.was_tried && reached_a_step && result.standing == Some(Standing::Untouched)) {
            self.failures.set(self.failures.get() + 1);
        }
        if self.args.halt_after > 0 && self.failures.get() >= self.args.halt_after {
            self.halt(Halt::Failures(self.failures.get()));
        }
    }

    fn halt(&self, why: Halt) {
        self.halt.borrow_mut().get_or_insert(why);
    }
}
