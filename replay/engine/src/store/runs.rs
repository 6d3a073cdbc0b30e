//! Reading the journal, and what a person adds to it.

use serde::Deserialize;
use serde::de::value::StringDeserializer;
use wbc_compiler::Workflow;
use wbc_machine::protocol::{Entry, Mark};
use wbc_machine::{Progress, Standing, Status, StepState};

use super::handovers::oldest_alive;
use super::{Store, StoreError, Survives};

/// The status of a run that a person has finished.
const SETTLED: &str = "settled";

pub struct StoredRun {
    pub id: i64,
    /// As it was run. The first version of the journal kept only its id.
    pub workflow: Option<Workflow>,
    pub workflow_id: String,
    pub started_at: u64,
    /// How its last attempt ended; `None` while that goes on, and after a crash.
    pub status: Option<String>,
    pub reason: Option<String>,
    pub profile: Option<String>,
    /// For a batch's row, its number in the file.
    pub line: Option<u64>,
    /// It was handed to another machine, which may yet run it.
    pub is_away: bool,
    pub standing: Standing,
    pub entries: Vec<Entry>,
}

impl StoredRun {
    pub fn progress(&self) -> Progress<'_> {
        Progress::of(self.workflow.as_ref().map_or(&[], |workflow| &workflow.steps), &self.entries)
    }

    /// Whether a helper gave all of its steps.
    pub fn is_task(&self) -> bool {
        self.workflow_id == wbc_machine::TASK_ID
    }

    pub fn step_states(&self) -> Vec<StepState> {
        let mut states = self.progress().states(self.standing);
        // An earlier attempt of a batch's row may have had a longer workflow.
        states.truncate(self.workflow.as_ref().map_or(usize::MAX, |workflow| workflow.steps.len()));
        states
    }
}

/// What a person has seen on the site.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Settlement {
    /// The step in doubt happened,
    Done,
    /// or it did not.
    NotDone,
    /// The whole run's work is there.
    Finished,
    /// None of it is, so the run may start again.
    Undone,
}

#[derive(Debug, thiserror::Error)]
pub enum SettleError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("there is no run {0}")]
    Unknown(i64),
    #[error("run {0} is still running")]
    Running(i64),
    #[error(
        "run {0} went to Temporal, where a worker may yet run it; the same `wbc batch --temporal` command collects its result"
    )]
    Away(i64),
    #[error("run {0} has no step in doubt")]
    NothingInDoubt(i64),
}

impl Store {
    pub fn run(&self, id: i64) -> Result<Option<StoredRun>, StoreError> {
        let owner: Option<Option<String>> = self.database.one("SELECT owner FROM runs WHERE id = ?", [id])?;
        // Asked first: a process that is dead now has written all that it ever will.
        let is_running = owner.flatten().is_some_and(|owner| self.is_alive(&owner));
        let select = "SELECT content, workflow_id, started_at, status, reason, profile, line, away_on NOTNULL AND away_since > ?2
                      FROM runs WHERE id = ?1";
        let found: Option<(Option<String>, _, _, Option<String>, _, _, _, _)> =
            self.database.first(select, (id, oldest_alive()))?;
        let Some((content, workflow_id, started_at, status, reason, profile, line, is_away)) = found else {
            return Ok(None);
        };
        let workflow = content.map(|digest| self.kept(&digest)).transpose()?;
        let (standing, entries) = (Standing::Done, self.entries(id)?);
        let mut run = StoredRun {
            id,
            workflow,
            workflow_id,
            started_at,
            status,
            reason,
            profile,
            line,
            is_away,
            standing,
            entries,
        };
        if !is_done(run.status.as_deref()) {
            run.standing = if is_running { Standing::Running } else { run.progress().standing() };
        }
        Ok(Some(run))
    }

    /// Newest first.
    pub fn latest_runs(&self, most: usize) -> Result<Vec<StoredRun>, StoreError> {
        let most = i64::try_from(most).unwrap_or(i64::MAX);
        self.runs_from("SELECT id FROM runs ORDER BY id DESC LIMIT ?", [most])
    }

    /// The doubtful and the partly done ones, newest first.
    pub fn runs_for_a_person(&self) -> Result<Vec<StoredRun>, StoreError> {
        let mut runs = self.runs_from("SELECT id FROM runs WHERE is_open ORDER BY id DESC", [])?;
        runs.retain(|run| run.standing.needs_person());
        Ok(runs)
    }

    /// Settles all of the runs or none.
    pub fn settle(&self, ids: &[i64], settlement: Settlement) -> Result<(), SettleError> {
        let settle = |&id: &i64| {
            let run = self.run(id)?.ok_or(SettleError::Unknown(id))?;
            let mark = |step, mark| self.append(id, run.workflow.as_ref(), Entry { step, mark, write: false });
            let status = |status: &str| {
                self.database.execute("UPDATE runs SET status = ?, reason = NULL WHERE id = ?", (status, id))
            };
            match (settlement, run.standing) {
                (_, Standing::Running) => return Err(SettleError::Running(id)),
                // What the site shows today says nothing of a row that is still in a queue.
                _ if run.is_away && settlement != Settlement::Finished => return Err(SettleError::Away(id)),
                (Settlement::Done, Standing::Doubtful(step)) => mark(step, Mark::SettledDone)?,
                (Settlement::NotDone, Standing::Doubtful(step)) => mark(step, Mark::SettledNotDone)?,
                (Settlement::Done | Settlement::NotDone, _) => return Err(SettleError::NothingInDoubt(id)),
                (Settlement::Finished, _) => status(SETTLED).map(drop)?,
                (Settlement::Undone, _) => status("undone").and_then(|_| mark(0, Mark::StartedAt))?,
            }
            // A person's word stands, whatever another machine says later.
            self.database.execute("UPDATE runs SET away_on = NULL, away_as = NULL WHERE id = ?", [id])?;
            Ok(self.review(id).map(drop)?)
        };
        self.write(Survives::PowerCut, || ids.iter().try_for_each(settle))
    }

    /// Notes whether the run needs a person, so that those that do are found quickly.
    pub(super) fn review(&self, id: i64) -> Result<Standing, StoreError> {
        let standing = self.run(id)?.map_or(Standing::Untouched, |run| run.standing);
        self.database.execute("UPDATE runs SET is_open = ? WHERE id = ?", (standing.needs_person(), id))?;
        Ok(standing)
    }

    pub(super) fn runs_from(&self, sql: &str, params: impl rusqlite::Params) -> Result<Vec<StoredRun>, StoreError> {
        self.database.all(sql, params)?.into_iter().filter_map(|(id,)| self.run(id).transpose()).collect()
    }

    fn entries(&self, run: i64) -> Result<Vec<Entry>, StoreError> {
        let select = "SELECT step - 1, mark, is_write FROM entries WHERE run = ? ORDER BY seq";
        let entry = |(step, mark, write): (usize, String, bool)| {
            let mark = Mark::deserialize(StringDeserializer::<serde::de::value::Error>::new(mark));
            Ok(Entry { step, mark: mark.map_err(|error| StoreError::Damaged(error.to_string()))?, write })
        };
        self.database.all(select, [run])?.into_iter().map(entry).collect()
    }
}

pub(super) fn is_done(status: Option<&str>) -> bool {
    status.is_some_and(|status| status == SETTLED || status == Status::Completed.to_string())
}
