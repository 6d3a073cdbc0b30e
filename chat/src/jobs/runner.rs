//! One run of one job, in a tab of its own.

use std::cell::RefCell;

use wbc_agent::prompt::untrusted;
use wbc_engine::{Nobody, Place, Profile, RunResult, Session, Start, Status, Values};

use super::{Job, Watch, Work};
use crate::agent::{Agent, Audience, Outcome};
use crate::conversation::{Conversation, Mode, Said};
use crate::error::Result;
use crate::permissions::Gatekeeper;
use crate::settings::JOBS_ASK_FIRST;
use crate::turn::account;
use crate::{ChatError, Home};

const MOST_ALERTS_KEPT: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ended {
    Done,
    /// A watch has looked, and its condition does not hold.
    NoMatch,
    Failed,
    NeedsPerson,
    Interrupted,
}

/// `None` if the run completed.
fn trouble(result: &RunResult) -> Option<(Ended, String)> {
    let ended = match result.status {
        Status::Completed => return None,
        _ if result.standing.is_none_or(wbc_engine::Standing::needs_person) => Ended::NeedsPerson,
        _ if result.was_interrupted() => Ended::Interrupted,
        Status::Denied => Ended::NeedsPerson,
        _ => Ended::Failed,
    };
    Some((ended, account(result)))
}

impl Watch {
    fn prompt(&self) -> String {
        let before = self.baseline.as_ref().map_or_else(
            || {
                "This is the first check. A condition about a change cannot match yet; one about a state can."
                    .to_owned()
            },
            |baseline| {
                format!(
                    "The last check saw this. What it has matched already is no new match.\n{}",
                    untrusted(baseline)
                )
            },
        );
        let beep = if self.beeps.is_some() { " Call beep before you act on a match." } else { "" };
        format!(
            "This is one check of a watch: {}\n{before}\nIf the condition does not hold, do nothing and end with the outcome partial. \
             If it does, do what it asks and end with success.{beep} In both cases the summary says what the page shows now.",
            self.condition
        )
    }
}

impl<'a> Home<'a> {
    /// Gives how it ended, and that in words. A watch's `session` is kept from one check to the next.
    pub(super) async fn run_job(
        &'a self,
        id: i64,
        job: &mut Job,
        beside_chat: bool,
        session: &mut Option<Session<'a>>,
        interrupt: impl Future<Output = ()>,
    ) -> Result<(Ended, String)> {
        if session.is_none() {
            let shares =
                beside_chat && job.profile.as_ref() == self.options.profile.as_ref().map(|profile| &profile.name);
            let profile =
                job.profile.as_ref().map(|name| Profile::open(self.engine.store().home(), name)).transpose()?;
            let place = if shares { Place::Background } else { Place::Isolated };
            *session = Some(self.engine.session(place, profile, self.options.downloads.clone()));
        }
        let (session, mut gatekeeper) = (session.as_mut().expect("just made"), Gatekeeper::new(self, Some(id)));
        let url = job.url.as_deref().and_then(wbc_compiler::scope::web_url);
        let no_start = ChatError::NotNow("the job has no page to start on");
        let (prompt, acts, alerts) = match &job.work {
            Work::Workflow { id, sources, .. } => {
                let workflow = self.engine.store().revision(id, None)?.workflow;
                let (values, codes) = self.console.values(&workflow, &Default::default(), sources)?;
                let start = Start::At(url.or(workflow.start.url()).ok_or(no_start)?);
                let replay = wbc_engine::Job { codes, ..self.job(workflow, values, start)? };
                let (result, _) = session.run(replay, &mut gatekeeper, &mut Nobody, interrupt).await?;
                (!result.outputs.is_empty()).then(|| self.console.show(&serde_json::json!(result.outputs).to_string()));
                return Ok(trouble(&result).unwrap_or((Ended::Done, account(&result))));
            }
            Work::Prompt { prompt, acts } => (prompt.clone(), *acts, None),
            Work::Watch(watch) => (watch.prompt(), true, watch.beeps.map(|_| watch.alerts.clone())),
        };
        let request = if let Work::Watch(watch) = &job.work { &watch.condition } else { &prompt };
        let (mode, transcript) = (if acts { Mode::Act } else { Mode::Ask }, vec![Said::User(request.clone())]);
        let conversation = RefCell::new(Conversation { mode, transcript, ..Conversation::default() });
        let mut agent = Agent::new(self, &conversation, Audience::Job { alerts }, &prompt)?;
        let result = agent
            .run(session, (Start::At(url.ok_or(no_start)?), Values::default()), &mut gatekeeper, interrupt)
            .await?;
        let ended = match (trouble(&result), gatekeeper.unanswered, agent.outcome, &mut job.work) {
            (Some(trouble), ..) => return Ok(trouble),
            (_, Some(what), ..) => {
                return Ok((
                    Ended::NeedsPerson,
                    format!(
                        "It needs permission to {what}. A job has only the \"always\" answers of a chat, and submits a form only with the setting {JOBS_ASK_FIRST} off"
                    ),
                ));
            }
            (.., Some(outcome @ (Outcome::Success | Outcome::Partial)), Work::Watch(watch)) => {
                watch.baseline = Some(agent.answer.clone());
                if outcome == Outcome::Partial {
                    Ended::NoMatch
                } else {
                    self.sound_alert(watch, agent.alert.take())?;
                    Ended::Done
                }
            }
            (.., Some(Outcome::Success), _) => Ended::Done,
            _ => Ended::Failed,
        };
        Ok((ended, agent.answer))
    }

    fn sound_alert(&self, watch: &mut Watch, alert: Option<(String, Option<String>)>) -> Result<()> {
        match (watch.beeps, alert) {
            (Some(times), Some((key, message))) => {
                watch.alerts.push(key);
                watch.alerts.drain(..watch.alerts.len().saturating_sub(MOST_ALERTS_KEPT));
                message.iter().for_each(|message| self.console.note(message));
                self.settings()?.is_on("notifySound").then(|| self.console.beep(times));
            }
            (Some(_), None) => {
                self.console.note("The watch has matched, but the agent named no new event, so there is no beep.")
            }
            (None, _) => {}
        }
        Ok(())
    }
}
