//! Writing down what a run sends and sees confirmed: ids, tools and times, and never a value or page text.

use std::borrow::Cow;

use secrecy::ExposeSecret;
use wbc_compiler::Workflow;
use wbc_machine::protocol::{Entry, Mark};
use wbc_machine::{LostState, Outcome, Standing, Start, Status};

use super::key::Tag;
use super::{Store, StoreError, Survives};
use crate::{Job, unix_ms};

/// Which piece of work a job is. Each is done at most once, whichever processes ask for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim {
    New,
    /// New work, unless a run of the workflow with the same values is under way or needs a person.
    NewUnlessOpen,
    /// This run from its start, which is allowed while it has written nothing.
    Again(i64),
    /// This partly done run from its next step. A person has said that the job starts on that step's page.
    Rest(i64),
    /// A row of a [`BatchPlan`](super::BatchPlan), with its number in the file.
    Row {
        id: i64,
        line: u64,
    },
}

/// Why a job was not started.
#[derive(Debug, thiserror::Error)]
pub enum Held {
    #[error("run {run} is {standing}")]
    Standing { run: i64, standing: Standing },
    #[error("these are not the values that run {0} had")]
    OtherValues(i64),
    #[error("run {0} started on another page")]
    OtherStart(i64),
    #[error("run {0} cannot go on: {1}")]
    CannotContinue(i64, LostState),
    #[error(transparent)]
    Browser(wbc_browser::BrowserError),
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// One run's part of the journal.
pub(crate) struct Journal<'a> {
    store: &'a Store,
    workflow: Cow<'a, Workflow>,
    pub run: i64,
    pub first_step: usize,
    /// A result that is not stored yet.
    pending: Option<Entry>,
}

impl Store {
    /// Takes the job's work for this process.
    pub(crate) fn begin<'a>(&'a self, job: &'a Job) -> Result<Journal<'a>, Held> {
        let (owner, (values, start)) = (self.own_name()?, self.tags_of(job)?);
        let workflow = &job.workflow;
        self.write(Survives::Crash, || {
            let earlier = match job.claim {
                Claim::New => None,
                Claim::NewUnlessOpen => self.check_none_is_open(workflow, (values, start)).map(|()| None)?,
                Claim::Again(run) | Claim::Rest(run) => Some(run),
                Claim::Row { id, .. } => self.database.one("SELECT run FROM rows WHERE id = ?", [id])?.flatten(),
            };
            let (run, first_step) = match earlier {
                Some(run) => (run, self.reopen(run, job, (values, start))?),
                None => (self.database.insert("INSERT INTO runs (workflow_id, started_at) VALUES ('', ?)", [unix_ms()])?, 0),
            };
            let profile = job.profile.as_ref().map(|profile| &profile.name);
            self.database.execute(
                "UPDATE runs SET workflow_id = ?, content = ?, profile = ?, values_mac = ?, start_mac = coalesce(?, start_mac),
                 owner = ?, is_open = 1, away_on = NULL, away_as = NULL, ended_at = NULL, status = NULL, reason = NULL WHERE id = ?",
                (&workflow.id, self.keep(workflow)?, profile, values, (first_step == 0).then_some(start), owner, run),
            )?;
            if let Claim::Row { id, line } = job.claim {
                self.database.execute("UPDATE rows SET run = ? WHERE id = ?", (run, id))?;
                self.database.execute("UPDATE runs SET line = ? WHERE id = ?", (line, run))?;
            }
            Ok(Journal { store: self, workflow: Cow::Borrowed(workflow), run, first_step, pending: None })
        })
    }

    fn check_none_is_open(&self, workflow: &Workflow, (values, start): (Tag, Tag)) -> Result<(), Held> {
        let select = "SELECT id FROM runs WHERE is_open AND workflow_id = ? AND values_mac = ? AND start_mac = ?";
        let open = self.runs_from(select, (&workflow.id, values, start))?;
        let holding = open.iter().find(|run| run.standing.needs_person() || run.standing == Standing::Running);
        holding.map_or(Ok(()), |run| Err(Held::Standing { run: run.id, standing: run.standing }))
    }

    /// Gives the step at which an earlier run may go on.
    fn reopen(&self, run: i64, job: &Job, (values, start): (Tag, Tag)) -> Result<usize, Held> {
        let stored = self.run(run)?.ok_or_else(|| StoreError::Damaged(format!("run {run} is missing")))?;
        let had = |column: &str, tag: Tag| {
            Ok::<_, StoreError>(
                self.database.one(&format!("SELECT {column} FROM runs WHERE id = ?"), [run])? == Some(Some(tag)),
            )
        };
        let step = match (job.claim, stored.standing) {
            // A row that wrote nothing may have been corrected since, and so may its workflow.
            (Claim::Row { .. }, Standing::Untouched) => 0,
            (Claim::Again(_) | Claim::Rest(_), _) if !had("values_mac", values)? => return Err(Held::OtherValues(run)),
            (Claim::Again(_), Standing::Untouched) if !had("start_mac", start)? => return Err(Held::OtherStart(run)),
            (Claim::Again(_), Standing::Untouched) => 0,
            (Claim::Rest(_), Standing::PartlyDone(next)) => {
                stored.progress().check_continuing(next).map_err(|lost| Held::CannotContinue(run, lost))?;
                next
            }
            (_, standing) => return Err(Held::Standing { run, standing }),
        };
        self.append(run, Some(&job.workflow), Entry { step, mark: Mark::StartedAt, write: false })?;
        Ok(step)
    }

    fn tags_of(&self, job: &Job) -> Result<(Tag, Tag), StoreError> {
        let lasting =
            job.values.identifying(&job.workflow).filter(|(id, _)| job.codes.iter().all(|code| code.id != *id));
        let start = if let Start::At(url) = &job.settings.start { url.as_str() } else { "" };
        let key = self.key()?;
        Ok((key.tag(lasting.flat_map(|(id, value)| [id, value.expose_secret()])), key.tag([start])))
    }

    pub(super) fn append(&self, run: i64, workflow: Option<&Workflow>, entry: Entry) -> Result<(), StoreError> {
        let tool = workflow.and_then(|workflow| workflow.steps.get(entry.step)).map_or("", |step| step.action.tool());
        let mark = serde_json::to_value(entry.mark).expect("a mark is a plain name");
        let insert =
            "INSERT INTO entries SELECT ?1, coalesce(max(seq), 0) + 1, ?2, ?3, ?4, ?5, ?6 FROM entries WHERE run = ?1";
        self.database.execute(insert, (run, entry.step + 1, tool, mark.as_str(), entry.write, unix_ms())).map(drop)
    }
}

impl Journal<'_> {
    /// An intent is stored when this returns, and a write's is on disk. A result may wait for [`flush`](Self::flush):
    /// losing it only leaves a step in doubt.
    pub fn record(&mut self, entry: Entry) -> Result<(), StoreError> {
        match entry.mark {
            Mark::Intent => {
                self.store(if entry.write { Survives::PowerCut } else { Survives::Crash }, Some(entry), || Ok(()))
            }
            _ => self.flush().map(|()| self.pending = Some(entry)),
        }
    }

    /// The entries from now on are about these steps. Those so far must mean the same in both workflows.
    pub fn revise(&mut self, workflow: &Workflow) -> Result<(), StoreError> {
        let (store, run) = (self.store, self.run);
        self.store(Survives::Crash, None, || {
            store.database.execute("UPDATE runs SET content = ? WHERE id = ?", (store.keep(workflow)?, run))
        })?;
        self.workflow = Cow::Owned(workflow.clone());
        Ok(())
    }

    pub fn flush(&mut self) -> Result<(), StoreError> {
        if self.pending.is_some() { self.store(Survives::Crash, None, || Ok(())) } else { Ok(()) }
    }

    /// Gives where the run stands now.
    pub fn end(mut self, outcome: &Outcome) -> Result<Standing, StoreError> {
        let (store, run) = (self.store, self.run);
        if let Some(workflow) = outcome.changed.as_ref().filter(|_| outcome.status == Status::Completed) {
            self.revise(workflow)?;
        }
        let doubt = outcome.unsettled.map(|step| Entry { step, mark: Mark::Intent, write: true });
        self.store(if doubt.is_some() { Survives::PowerCut } else { Survives::Crash }, doubt, || {
            let reason = outcome.stop.as_ref().map(|stop| stop.problem.code());
            let update = "UPDATE runs SET ended_at = ?, status = ?, reason = ?, owner = NULL, is_open = 0 WHERE id = ?";
            store.database.execute(update, (unix_ms(), outcome.status.to_string(), reason, run))?;
            if outcome.status == Status::Completed { Ok(Standing::Done) } else { store.review(run) }
        })
    }

    fn store<T>(
        &mut self,
        survives: Survives,
        entry: Option<Entry>,
        then: impl FnOnce() -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        let done = self.store.write(survives, || {
            let mut entries = self.pending.into_iter().chain(entry);
            entries.try_for_each(|entry| self.store.append(self.run, Some(&self.workflow), entry))?;
            then()
        })?;
        self.pending = None;
        Ok(done)
    }
}
