//! Rows that another machine runs. Here each of their writes is in doubt until its own journal's entries come back.

use std::time::Duration;

use wbc_machine::protocol::{Entry, Mark};
use wbc_machine::{Standing, Status};

use super::{Held, Store, StoreError, Survives};
use crate::{Claim, Job, RunResult, unix_ms};

pub struct Handover {
    pub run: i64,
    /// The row's id with the number of this attempt.
    pub id: String,
}

impl Handover {
    /// How long a row may wait for another machine, and run there.
    pub const LIFE: Duration = Duration::from_hours(7 * 24);
}

pub enum Ending<'a> {
    /// With the entries of the other machine's journal.
    Ran(&'a RunResult, &'a [Entry]),
    /// It is certain that nothing was written.
    NotRun,
    Lost,
}

impl Store {
    /// Claims the job's row for `service`. A row that went there within [`Handover::LIFE`], and whose result was not
    /// heard, keeps its id, so that asking again starts nothing new.
    pub fn hand_over(&self, job: &Job, service: &str, row_id: &str) -> Result<Handover, Held> {
        let Claim::Row { id: row, .. } = job.claim else { unreachable!("only a batch hands over") };
        let away = "SELECT run, away_as FROM rows JOIN runs ON runs.id = run WHERE rows.id = ? AND away_on = ? AND away_since > ?";
        let known = self.database.first(away, (row, service, oldest_alive()))?;
        if let Some((run, id)) = known {
            return Ok(Handover { run, id });
        }
        let run = self.begin(job)?.run;
        Ok(self.write(Survives::PowerCut, || {
            let steps = job.workflow.steps.iter().enumerate();
            for (step, _) in steps.filter(|(_, step)| step.is_consequential()) {
                self.append(run, Some(&job.workflow), Entry { step, mark: Mark::Intent, write: true })?;
            }
            let update = "UPDATE runs SET owner = NULL, handovers = handovers + 1, away_on = ?, away_as = ? || '-' || (handovers + 1),
                          away_since = ? WHERE id = ? RETURNING away_as";
            Ok::<_, StoreError>(Handover { run, id: self.database.one(update, (service, row_id, unix_ms(), run))?.unwrap_or_default() })
        })?)
    }

    /// Gives where the row stands now.
    pub fn take_back(&self, handover: &Handover, job: &Job, ending: Ending<'_>) -> Result<Standing, StoreError> {
        let (status, reason, entries) = match ending {
            Ending::Ran(result, entries) => (result.status, result.reason.as_deref(), Some(entries)),
            Ending::NotRun => (Status::Error, Some("no_worker"), Some(&[][..])),
            Ending::Lost => (Status::Unconfirmed, Some("worker_lost"), None),
        };
        self.write(Survives::Crash, || {
            let update = "UPDATE runs SET away_on = NULL, away_as = NULL, ended_at = ?, status = ?, reason = ? WHERE id = ? AND away_as = ?";
            let is_first_to_hear = self.database.execute(update, (unix_ms(), status.to_string(), reason, handover.run, &handover.id))? > 0;
            if let Some(entries) = entries.filter(|_| is_first_to_hear) {
                let anew = Entry { step: 0, mark: Mark::StartedAt, write: false };
                [anew].iter().chain(entries).try_for_each(|entry| self.append(handover.run, Some(&job.workflow), *entry))?;
            }
            self.review(handover.run)
        })
    }
}

/// When the oldest handover that may still be run was made, in Unix ms.
pub(super) fn oldest_alive() -> u64 {
    unix_ms().saturating_sub(Handover::LIFE.as_millis() as u64)
}
