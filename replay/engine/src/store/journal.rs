//! Writing down what a run sends and sees confirmed: ids, tools and times, and never a value or page text.

use std::borrow::Cow;

use secrecy::ExposeSecret;
use wbc_compiler::Workflow;
use wbc_compiler::workflow::Step;
use wbc_machine::protocol::{Entry, Mark};
use wbc_machine::{Landmark, LostState, Outcome, Standing, Start, Status};

use super::key::{self, Key, Tag};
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
    #[error("these are not the values that run {run} had")]
    OtherValues { run: i64, has_written: bool },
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
    pending: Option<(Entry, Vec<u8>)>,
}

impl Store {
    /// Takes the job's work for this process.
    pub(crate) fn begin<'a>(&'a self, job: &'a Job) -> Result<Journal<'a>, Held> {
        let (owner, (values, start)) = (self.own_name()?, self.tags_of(job)?);
        let (workflow, key) = (&job.workflow, self.key()?);
        let each: Vec<Tag> = lasting_values(job).map(|(id, value)| key.tag_value(id, value)).collect();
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
                "UPDATE runs SET workflow_id = ?, content = ?, profile = ?, values_mac = ?, value_macs = ?,
                 start_mac = coalesce(?, start_mac), owner = ?, is_open = 1, away_on = NULL, away_as = NULL, ended_at = NULL, status = NULL, reason = NULL WHERE id = ?",
                (&workflow.id, self.keep(workflow)?, profile, values, each.concat(), (first_step == 0).then_some(start), owner, run),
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
            (Claim::Again(_), Standing::Untouched) if !had("values_mac", values)? => {
                return Err(Held::OtherValues { run, has_written: false });
            }
            (Claim::Again(_), Standing::Untouched) if !had("start_mac", start)? => return Err(Held::OtherStart(run)),
            (Claim::Again(_), Standing::Untouched) => 0,
            (Claim::Rest(_), Standing::PartlyDone(next)) => {
                if !had("values_mac", values)? && !self.agrees_before(run, job, next)? {
                    return Err(Held::OtherValues { run, has_written: true });
                }
                stored.progress().check_continuing(next).map_err(|lost| Held::CannotContinue(run, lost))?;
                next
            }
            (_, standing) => return Err(Held::Standing { run, standing }),
        };
        self.append(run, Some(&job.workflow), Entry { step, mark: Mark::StartedAt, write: false })?;
        Ok(step)
    }

    /// Whether the job has the run's values for the steps before `next`. A later one may be what the site refused.
    fn agrees_before(&self, run: i64, job: &Job, next: usize) -> Result<bool, StoreError> {
        let had = self.value_tags(run)?;
        let was_used = |id| job.workflow.steps[..next].iter().flat_map(Step::markers).any(|(_, used)| used.id == id);
        let key = self.key()?;
        Ok(lasting_values(job).all(|(id, value)| !was_used(id) || had.contains(&key.tag_value(id, value))))
    }

    pub(super) fn value_tags(&self, run: i64) -> Result<Vec<Tag>, StoreError> {
        Ok(key::split(self.database.one("SELECT value_macs FROM runs WHERE id = ?", [run])?.flatten()))
    }

    fn tags_of(&self, job: &Job) -> Result<(Tag, Tag), StoreError> {
        let start = if let Start::At(url) = &job.settings.start { url.as_str() } else { "" };
        let key = self.key()?;
        Ok((key.tag(lasting_values(job).flat_map(|(id, value)| [id, value])), key.tag([start])))
    }

    pub(super) fn append(&self, run: i64, workflow: Option<&Workflow>, entry: Entry) -> Result<(), StoreError> {
        self.append_at(run, workflow, entry, &[])
    }

    fn append_at(
        &self,
        run: i64,
        workflow: Option<&Workflow>,
        entry: Entry,
        landmarks: &[u8],
    ) -> Result<(), StoreError> {
        let tool = workflow.and_then(|workflow| workflow.steps.get(entry.step)).map_or("", |step| step.action.tool());
        let mark = serde_json::to_value(entry.mark).expect("a mark is a plain name");
        let insert = "INSERT INTO entries SELECT ?1, coalesce(max(seq), 0) + 1, ?2, ?3, ?4, ?5, ?6, ?7 FROM entries WHERE run = ?1";
        let row = (run, entry.step + 1, tool, mark.as_str(), entry.write, unix_ms(), landmarks);
        self.database.execute(insert, row).map(drop)
    }
}

/// The values that say which job it is, by id.
fn lasting_values(job: &Job) -> impl Iterator<Item = (&str, &str)> {
    let lasting = job.values.identifying(&job.workflow).filter(|(id, _)| job.codes.iter().all(|code| code.id != *id));
    lasting.map(|(id, value)| (id, value.expose_secret()))
}

/// Of its place, and of what is there. With the run in them, they do not show which runs were on one record.
fn landmark_tags(key: &Key, run: i64, Landmark { place, value }: &Landmark) -> [Tag; 2] {
    let run = run.to_string();
    [key.tag(["place", &run, place]), key.tag(["landmark", &run, place, value])]
}

impl Journal<'_> {
    /// Tells whether the write before the first step saw something else in a landmark's place.
    pub fn is_elsewhere(&self) -> Result<impl Fn(&Landmark) -> bool + use<>, StoreError> {
        let select = "SELECT landmark_macs FROM entries WHERE run = ?1 AND step = ?2 AND length(landmark_macs) AND seq > (
                          SELECT coalesce(max(seq), 0) FROM entries WHERE run = ?1 AND step <= ?2 AND mark = 'started_at'
                      ) ORDER BY seq DESC";
        let known = key::split(self.store.database.one(select, (self.run, self.first_step))?);
        let (key, run) = (self.store.key()?.clone(), self.run);
        Ok(move |landmark: &Landmark| {
            let [place, whole] = landmark_tags(&key, run, landmark);
            known.contains(&place) && !known.contains(&whole)
        })
    }

    /// An intent is stored when this returns, and a write's is on disk. A result may wait for [`flush`](Self::flush):
    /// losing it only leaves a step in doubt.
    pub fn record(&mut self, entry: Entry, landmarks: &[Landmark]) -> Result<(), StoreError> {
        let key = self.store.key()?;
        let tags = landmarks.iter().flat_map(|landmark| landmark_tags(key, self.run, landmark)).flatten().collect();
        let survives = if entry.write { Survives::PowerCut } else { Survives::Crash };
        match entry.mark {
            Mark::Intent => self.store(survives, Some((entry, tags)), || Ok(())),
            _ => self.flush().map(|()| self.pending = Some((entry, tags))),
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
        let doubt = outcome.unsettled.map(|step| (Entry { step, mark: Mark::Intent, write: true }, Vec::new()));
        self.store(if doubt.is_some() { Survives::PowerCut } else { Survives::Crash }, doubt, || {
            let reason = outcome.stop.as_ref().map(|stop| stop.problem.code());
            let update = "UPDATE runs SET ended_at = ?, status = ?, reason = ?, owner = NULL, is_open = 0,
                          value_macs = iif(?, NULL, value_macs) WHERE id = ?";
            let is_done = outcome.status == Status::Completed;
            store.database.execute(update, (unix_ms(), outcome.status.to_string(), reason, is_done, run))?;
            if is_done { Ok(Standing::Done) } else { store.review(run) }
        })
    }

    fn store<T>(
        &mut self,
        survives: Survives,
        entry: Option<(Entry, Vec<u8>)>,
        then: impl FnOnce() -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        let done = self.store.write(survives, || {
            let mut entries = self.pending.iter().chain(&entry);
            entries.try_for_each(|(entry, tags)| self.store.append_at(self.run, Some(&self.workflow), *entry, tags))?;
            then()
        })?;
        self.pending = None;
        Ok(done)
    }
}
