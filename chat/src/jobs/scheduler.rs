//! Starts each job when it is due, and decides what its result means for the next time.

use std::cell::RefCell;
use std::collections::HashMap;
use std::time::Duration;

use futures_util::stream::{FuturesUnordered, StreamExt};
use wbc_engine::{Session, Status, unix_ms};

use super::runner::Ended;
use super::{CUT_OFF, Repeat, State, Stored, Work};
use crate::error::Result;
use crate::{ChatError, Home};

/// Another process adds and cancels jobs without a word.
pub(super) const LOOK_EVERY: Duration = Duration::from_secs(1);
const MOST_AT_ONCE: usize = 4;
const MOST_FAILURES: u32 = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Until {
    Stopped,
    /// The jobs that are due at the start have run.
    Idle,
}

impl<'a> Home<'a> {
    /// After `stop` it starts no more, and waits for those that are under way; a Ctrl-C then cuts them off.
    /// `beside_chat` says that the browser's first tab has the sign-ins of a conversation.
    pub async fn run_jobs(&'a self, until: Until, beside_chat: bool, stop: impl Future<Output = ()>) -> Result<()> {
        let watch_tabs: RefCell<HashMap<i64, Session<'a>>> = RefCell::default();
        let (mut running, mut stop, began) = (FuturesUnordered::new(), std::pin::pin!(stop), unix_ms());
        let (cut_off, is_cut_off) = tokio::sync::watch::channel(false);
        let due_at_first: Vec<i64> =
            self.open_jobs()?.iter().filter(|job| job.due <= began).map(|job| job.id).collect();
        let mut broken = Ok(());
        while broken.is_ok() {
            let claimed = self.claim_due(
                if until == Until::Idle { began } else { unix_ms() },
                MOST_AT_ONCE - running.len(),
                &watch_tabs,
            );
            let (due, next) = claimed.unwrap_or_else(|error| {
                broken = Err(error);
                Default::default()
            });
            running
                .extend(due.into_iter().map(|stored| self.serve(stored, beside_chat, &watch_tabs, is_cut_off.clone())));
            if until == Until::Idle && running.is_empty() {
                return broken.and_then(|()| self.check_went_well(&due_at_first));
            }
            tokio::select! {
                Some(served) = running.next() => broken = served,
                () = tokio::time::sleep(next.map_or(LOOK_EVERY, |next| LOOK_EVERY.min(Duration::from_millis(next.saturating_sub(unix_ms()))))) => {}
                () = self.jobs_changed.notified() => {}
                () = &mut stop => break,
            }
        }
        (!running.is_empty())
            .then(|| self.console.note("Waiting for the jobs that are under way. Ctrl-C cuts them off."));
        loop {
            tokio::select! {
                served = running.next() => match served { Some(served) => broken = broken.and(served), None => return broken },
                () = self.console.interrupt() => drop(cut_off.send(true)),
            }
        }
    }

    /// For a caller such as cron, which sees only the exit code.
    fn check_went_well(&self, ids: &[i64]) -> Result<()> {
        let jobs: Vec<Stored> = self.jobs()?.into_iter().filter(|stored| ids.contains(&stored.id)).collect();
        if jobs.iter().any(|stored| stored.state == State::NeedsUserInput) {
            Err(ChatError::NotDone(
                "a job waits for you; see /schedule --list in `wbc chat`".into(),
                Status::Unconfirmed,
            ))
        } else if jobs.iter().any(|stored| stored.job.failures > 0) {
            Err(ChatError::NotDone("a job has failed".into(), Status::Stopped))
        } else {
            Ok(())
        }
    }

    /// Also gives when the next one is due, and closes the tabs of the watches that have ended.
    fn claim_due(
        &self,
        now: u64,
        room: usize,
        watch_tabs: &RefCell<HashMap<i64, Session<'a>>>,
    ) -> Result<(Vec<Stored>, Option<u64>)> {
        let (open, mut claimed) = (self.open_jobs()?, Vec::new());
        watch_tabs.borrow_mut().retain(|id, _| open.iter().any(|stored| stored.id == *id));
        for seen in open.iter().filter(|stored| stored.due <= now) {
            let is_ours_and_running = seen.state == State::Running && seen.owner == self.own_name()?;
            if claimed.len() < room && !is_ours_and_running && !self.is_anothers(&seen.owner)? {
                claimed.extend(self.database.together(|| self.claim(seen))?);
            }
        }
        Ok((claimed, open.iter().map(|stored| stored.due).filter(|due| *due > now).min()))
    }

    /// A job that is still `Running` here was left by a process that has died.
    fn claim(&self, seen: &Stored) -> Result<Option<Stored>> {
        let is_unchanged = |now: &Stored| (now.state, &now.owner, now.due) == (seen.state, &seen.owner, seen.due);
        let Some(mut stored) = self.job_now(seen.id)?.filter(is_unchanged) else { return Ok(None) };
        (stored.state, stored.job.last_result) = match stored.has_written {
            true => (State::NeedsUserInput, CUT_OFF.to_owned()),
            false if !self.settings()?.is_on("scheduledTasksEnabled") => {
                (State::Paused, "The setting scheduledTasksEnabled is off".to_owned())
            }
            false => (State::Running, stored.job.last_result),
        };
        stored.owner = self.own_name()?.to_owned();
        self.put_job(&stored)?;
        (stored.state != State::Running).then(|| self.console.note(&stored.to_string()));
        Ok((stored.state == State::Running).then_some(stored))
    }

    async fn serve(
        &'a self,
        mut stored: Stored,
        beside_chat: bool,
        watch_tabs: &RefCell<HashMap<i64, Session<'a>>>,
        mut is_cut_off: tokio::sync::watch::Receiver<bool>,
    ) -> Result<()> {
        let id = stored.id;
        let is_cancelled = async {
            while self.job_now(id).is_ok_and(|now| now.is_some_and(|now| now.state == State::Running)) {
                tokio::time::sleep(LOOK_EVERY / 4).await;
            }
        };
        let interrupt = async {
            tokio::select! { () = is_cancelled => {}, _ = is_cut_off.wait_for(|is| *is) => {} }
        };
        let mut session = watch_tabs.borrow_mut().remove(&id);
        let ran = self.run_job(id, &mut stored.job, beside_chat, &mut session, interrupt).await;
        let (ended, result) = ran.unwrap_or_else(|error| (Ended::Failed, error.to_string()));
        watch_tabs
            .borrow_mut()
            .extend(session.filter(|_| matches!(stored.job.work, Work::Watch(_))).map(|session| (id, session)));
        self.database.together(|| {
            let now = self.job_now(id)?.unwrap_or_else(|| stored.clone());
            stored.job.last_result = result;
            stored.conclude(ended, now.has_written);
            stored.state = if now.state == State::Cancelled { State::Cancelled } else { stored.state };
            self.put_job(&stored)
        })?;
        (ended != Ended::NoMatch || stored.state != State::Pending).then(|| self.console.note(&stored.to_string()));
        Ok(())
    }
}

impl Stored {
    /// Only a run that wrote nothing, or that succeeded, is followed by another without a person's word.
    fn conclude(&mut self, ended: Ended, has_written: bool) {
        let job = &mut self.job;
        job.failures = if ended == Ended::Failed { job.failures + 1 } else { 0 };
        let is_last = matches!(&job.work, Work::Watch(watch) if !watch.keeps_on && ended == Ended::Done)
            || job.repeat == Repeat::Never;
        let next = job.repeat.after(self.due, &jiff::ZonedDateTime::now()).filter(|_| !is_last);
        self.state = match ended {
            Ended::Done => next.map_or(State::Completed, |_| State::Pending),
            _ if has_written => {
                job.last_result = format!(
                    "It wrote and did not succeed, so look at the site before you resume it. {}",
                    job.last_result
                );
                State::NeedsUserInput
            }
            Ended::NeedsPerson => State::NeedsUserInput,
            Ended::Interrupted => return self.state = State::Pending,
            Ended::Failed if next.is_none() || job.failures >= MOST_FAILURES => State::Failed,
            Ended::Failed | Ended::NoMatch => State::Pending,
        };
        self.due = next.unwrap_or(self.due);
    }
}
