//! Schedules and watches, as they are stored. Any number of processes may serve them; each run is claimed by one.

mod runner;
mod scheduler;
pub(crate) mod timing;

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::json;
use wbc_engine::unix_ms;

pub use self::scheduler::Until;
pub(crate) use self::timing::Repeat;
use crate::database::from_json;
use crate::error::Result;
use crate::{ChatError, Home};

/// Equal jobs that are due this close together are one.
const SAME_WITHIN_MS: u64 = 120_000;
const CUT_OFF: &str = "It was cut off after a write. Look at the site before you resume it";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(crate) enum Work {
    Prompt {
        prompt: String,
        acts: bool,
    },
    /// `sources` say where its values are, in the form of `--param-from`.
    Workflow {
        id: String,
        name: String,
        sources: Vec<String>,
    },
    Watch(Watch),
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Watch {
    pub condition: String,
    pub keeps_on: bool,
    /// How often the bell rings at a match.
    pub beeps: Option<usize>,
    /// What the last check saw.
    pub baseline: Option<String>,
    /// The keys of the events that it has beeped for.
    pub alerts: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Job {
    pub work: Work,
    /// `None` for a workflow's own start page.
    pub url: Option<String>,
    pub repeat: Repeat,
    pub profile: Option<String>,
    /// One after another.
    pub failures: u32,
    pub last_result: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum State {
    Pending,
    Running,
    NeedsUserInput,
    Paused,
    Completed,
    Failed,
    Cancelled,
}

impl State {
    fn name(self) -> String {
        json!(self).as_str().unwrap_or_default().to_owned()
    }
}

#[derive(Clone)]
pub(crate) struct Stored {
    id: i64,
    job: Job,
    state: State,
    due: u64,
    /// While the process that added it or last ran it is there, no other takes it: that one has its sign-ins.
    owner: String,
    has_written: bool,
}

impl fmt::Display for Stored {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = match &self.job.work {
            Work::Prompt { prompt, .. } => prompt.clone(),
            Work::Workflow { name, .. } => format!("the workflow \"{name}\""),
            Work::Watch(watch) => format!("watch: {}", watch.condition),
        };
        let due = if self.state == State::Pending {
            format!(" for {}", wbc_engine::words::local_time(self.due))
        } else {
            String::new()
        };
        let repeat = match &self.job.repeat {
            Repeat::Never => String::new(),
            &Repeat::Every { seconds } => format!(", every {:#}", jiff::SignedDuration::from_secs(seconds as i64)),
            Repeat::Cron { pattern } => format!(", cron {pattern}"),
        };
        write!(
            f,
            "Job {}, {}{due}{repeat}: {}",
            self.id,
            self.state.name().replace('_', " "),
            wbc_compiler::text::clean(&what, 100)
        )?;
        if self.job.last_result.is_empty() {
            Ok(())
        } else {
            write!(f, "\n  {}", wbc_compiler::text::clean(&self.job.last_result, 400))
        }
    }
}

impl Home<'_> {
    pub(crate) fn jobs(&self) -> Result<Vec<Stored>> {
        self.jobs_where("1")
    }

    fn open_jobs(&self) -> Result<Vec<Stored>> {
        self.jobs_where("state IN ('pending', 'running')")
    }

    fn job_now(&self, id: i64) -> Result<Option<Stored>> {
        Ok(self.jobs_where(&format!("id = {id}"))?.pop())
    }

    fn jobs_where(&self, condition: &str) -> Result<Vec<Stored>> {
        // The plus sign lets the index of open jobs be used.
        let rows = self.database.all(
            &format!("SELECT id, json, state, due, owner, has_written FROM jobs WHERE {condition} ORDER BY +id"),
            [],
        )?;
        let stored = |(id, json, state, due, owner, has_written): (_, String, String, _, _, _)| {
            Ok(Stored {
                id,
                job: from_json(&json)?,
                state: from_json(&json!(state).to_string())?,
                due,
                owner,
                has_written,
            })
        };
        rows.into_iter().map(stored).collect()
    }

    pub(crate) fn add_job(&self, job: Job, due: u64) -> Result<Stored> {
        self.jobs_changed.notify_one();
        self.database.together(|| {
            let is_same = |other: &Stored| {
                (&other.job.work, &other.job.url, &other.job.repeat, &other.job.profile)
                    == (&job.work, &job.url, &job.repeat, &job.profile)
                    && other.due.abs_diff(due) <= SAME_WITHIN_MS
            };
            if let Some(same) = self.open_jobs()?.into_iter().find(is_same) {
                return Ok(same);
            }
            // A script runs no jobs.
            let owner = if self.console.is_interactive() { self.own_name()? } else { "" }.to_owned();
            let id = self.database.insert(
                "INSERT INTO jobs (json, state, due, owner) VALUES (?, 'pending', ?, ?)",
                (json!(job).to_string(), due, &owner),
            )?;
            Ok(Stored { id, job, state: State::Pending, due, owner, has_written: false })
        })
    }

    pub(crate) fn cancel_job(&self, id: &str) -> Result<()> {
        self.change_job(id, |stored| match stored.state {
            State::Completed | State::Cancelled => Err(ChatError::NotNow("that job has ended")),
            _ => Ok(Stored { state: State::Cancelled, ..stored }),
        })
    }

    pub(crate) fn resume_job(&self, id: &str) -> Result<()> {
        self.change_job(id, |stored| match stored.state {
            State::NeedsUserInput | State::Paused | State::Failed => Ok(Stored {
                state: State::Pending,
                due: unix_ms(),
                has_written: false,
                job: Job { failures: 0, ..stored.job },
                ..stored
            }),
            _ => Err(ChatError::NotNow("only a job that is paused, has failed or waits for you can be resumed")),
        })
    }

    /// On disk before the write is sent.
    pub(crate) fn note_write(&self, id: i64) -> Result<()> {
        match self.database.execute("UPDATE jobs SET has_written = 1 WHERE id = ? AND state = 'running'", [id])? {
            0 => Err(ChatError::NotNow("the job was cancelled")),
            _ => Ok(()),
        }
    }

    fn change_job(&self, id: &str, change: impl FnOnce(Stored) -> Result<Stored>) -> Result<()> {
        self.jobs_changed.notify_one();
        self.database.together(|| {
            let stored = id.parse().ok().map(|id| self.job_now(id)).transpose()?.flatten();
            self.put_job(&change(stored.ok_or_else(|| ChatError::unknown("job", id))?)?)
        })
    }

    fn put_job(&self, stored: &Stored) -> Result<()> {
        let Stored { id, job, state, due, owner, has_written } = stored;
        let update = "UPDATE jobs SET json = ?, state = ?, due = ?, owner = ?, has_written = ? WHERE id = ?";
        Ok(self
            .database
            .execute(update, (json!(job).to_string(), state.name(), due, owner, has_written, id))
            .map(drop)?)
    }
}
