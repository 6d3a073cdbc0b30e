//! A prompt from its sending to its answer, and a saved workflow from its values to its result.

use wbc_compiler::Workflow;
use wbc_engine::words::{count, prompt_for};
use wbc_engine::{Nobody, RunResult, Session, Start, Status, ValueError};

use crate::agent::{Agent, Audience, Offer, Outcome};
use crate::conversation::{Message, Mode, Said};
use crate::error::Result;
use crate::permissions::Gatekeeper;
use crate::{Chat, ChatError, Texts};

/// What became of a run, in a sentence.
pub(crate) fn account(result: &RunResult) -> String {
    let Some(trouble) = result.trouble() else { return "completed".to_owned() };
    let is_open = result.standing.is_none_or(wbc_engine::Standing::needs_person);
    let warning = if is_open {
        format!(". Something may have been done; look at the site, and at `wbc runs {}`", result.run)
    } else {
        String::new()
    };
    trouble + &warning
}

impl<'a> Chat<'a> {
    pub(crate) async fn take_turn(&self, session: &mut Session<'_>, prompt: &str, preface: &str) -> Result<()> {
        let mut agent = Agent::new(self.home, &self.conversation, Audience::Person, &format!("{preface}{prompt}"))?;
        self.change(|conversation| {
            conversation.transcript.push(Said::User(prompt.to_owned()));
            conversation.ledger.clear_if_closed();
        })?;
        let ended = self.converse(session, &mut agent).await;
        let why = ended.as_ref().err().map(ToString::to_string);
        self.change(|conversation| {
            conversation.close_open_calls(
                "The turn ended during this call. It may have taken effect, so do not repeat it unasked.",
            );
            conversation.transcript.extend(why.map(Said::System));
        })?;
        let (has_acted, outcome) = (agent.has_acted, agent.outcome);
        let run = agent.finish(if ended.is_ok() { "done" } else { "error" }, &self.hidden.borrow())?;
        if has_acted {
            self.latest_task.replace(Some((ended.is_ok() && outcome == Some(Outcome::Success)).then_some(run)));
        }
        match ended.map(|()| outcome)? {
            Some(Outcome::Partial) => {
                Err(ChatError::NotDone("the agent says that it did only a part".into(), Status::Stopped))
            }
            Some(Outcome::Failed) => Err(ChatError::NotDone("the agent says that it failed".into(), Status::Stopped)),
            None if has_acted => {
                Err(ChatError::NotDone("the agent did not say whether it succeeded".into(), Status::Stopped))
            }
            _ => Ok(()),
        }
    }

    async fn converse(&self, session: &mut Session<'_>, agent: &mut Agent<'_>) -> Result<()> {
        let (mut gatekeeper, mut trouble) = (Gatekeeper::new(self.home, None), None);
        loop {
            let start = (Start::OpenTab, self.hidden.borrow().clone());
            let run = agent.run(session, start, &mut gatekeeper, self.home.console.interrupt());
            let result = self.attend(run).await.map_err(|error| trouble.take().unwrap_or(error))?;
            let news = match agent.offer.take() {
                Some(offer) if result.status == Status::Completed => self.take_offer(session, offer).await,
                _ if result.status == Status::Completed => break,
                _ if result.status != Status::Unconfirmed || result.was_interrupted() || trouble.is_some() => {
                    return Err(ChatError::NotDone(account(&result), result.status));
                }
                _ => Err(ChatError::NotDone(account(&result), result.status)),
            };
            match news {
                Ok(news) => agent.tell(&wbc_agent::prompt::untrusted(&news)),
                Err(error @ ChatError::NotDone(..)) => {
                    // Nothing may be sent again, but the agent can still say what the page shows.
                    agent.tell(&format!(
                        "{}\nYou can only read for the rest of this turn.",
                        wbc_agent::prompt::untrusted(&error.to_string())
                    ));
                    (agent.mode, trouble) = (Mode::Ask, Some(error));
                }
                Err(error) => agent.tell(&format!("It was not run: {error}.")),
            }
        }
        let needs_permission = |what| {
            ChatError::NotDone(
                format!("permission to {what} was needed, and there is no terminal to ask"),
                Status::Denied,
            )
        };
        trouble.or(gatekeeper.unanswered.map(needs_permission)).map_or(Ok(()), Err)
    }

    async fn take_offer(&self, session: &mut Session<'_>, offer: Offer) -> Result<String> {
        let workflow = self.home.engine.store().revision(&offer.name, None)?.workflow;
        let given = offer
            .values
            .iter()
            .filter_map(|pair| pair.split_once('='))
            .map(|(id, value)| (id.trim().to_lowercase(), value));
        // The model may name no file: it could be any on the disk.
        let is_text = |id: &String| {
            workflow
                .parameters
                .iter()
                .any(|known| known.id == *id && known.kind != wbc_compiler::workflow::ParameterKind::File)
        };
        let given: Vec<(String, &str)> = given.filter(|(id, _)| is_text(id)).collect();
        let shown: String = given.iter().map(|(id, value)| format!("  {id}: {value}\n")).collect();
        let question = format!("The saved workflow \"{}\" fits this.\n{shown}Run it?", workflow.name);
        if self.home.questions.confirm(&question).await != Some(true) {
            return Err(ChatError::NotNow("the user did not agree to it"));
        }
        self.replay(session, workflow, given.into_iter().map(|(id, value)| (id, value.into())).collect()).await
    }

    /// Asks no model. From now on its values are masked in all that the conversation reads.
    pub(crate) async fn run_workflow(&self, session: &mut Session<'_>, workflow: Workflow) -> Result<()> {
        let ran = self.replay(session, workflow, Texts::new()).await;
        if let Ok(news) | Err(ChatError::NotDone(news, _)) = &ran {
            self.change(|conversation| {
                conversation.transcript.push(Said::System(news.clone()));
                conversation.context.push(Message::User {
                    text: format!("I ran a saved workflow.\n{}", wbc_agent::prompt::untrusted(news)),
                });
            })?;
        }
        ran.map(drop)
    }

    async fn replay(&self, session: &mut Session<'_>, workflow: Workflow, mut typed: Texts) -> Result<String> {
        let console = self.home.console;
        if let (Err(ChatError::Value(ValueError::Missing(ids))), true) =
            (console.values(&workflow, &typed, &[]), console.is_interactive())
        {
            for parameter in workflow.parameters.iter().filter(|parameter| ids.contains(&parameter.id)) {
                let question = prompt_for(parameter);
                let answer = if parameter.sensitive {
                    console.secret(&question).await
                } else {
                    self.home.questions.ask(&question).await
                };
                typed.insert(parameter.id.clone(), answer.ok_or(ChatError::Declined)?.into());
            }
        }
        let (values, _) = console.values(&workflow, &typed, &[]).map_err(|error| match error {
            ChatError::Value(ValueError::Missing(_)) => {
                ChatError::Source(format!("{error}; a script gives it as WBC_PARAM_<ID>"))
            }
            other => other,
        })?;
        self.hidden.borrow_mut().keep_hidden(&values);
        let name = workflow.name.clone();
        let job = self.home.job(workflow.clone(), values, workflow.start.url().map_or(Start::OpenTab, Start::At))?;
        let (result, _) = self
            .attend(session.run(job, &mut Gatekeeper::new(self.home, None), &mut Nobody, console.interrupt()))
            .await?;
        let outputs =
            if result.outputs.is_empty() { String::new() } else { serde_json::json!(result.outputs).to_string() };
        let news = self.hidden.borrow().mask(format!("{} {outputs}", account(&result)).trim_end());
        if result.status != Status::Completed {
            return Err(ChatError::NotDone(format!("\"{name}\" {news}"), result.status));
        }
        (!outputs.is_empty()).then(|| console.show(&outputs));
        console.note(&format!(
            "\"{name}\" completed: {} in {:.0} ms, with no model.",
            count(result.steps.len(), "step"),
            result.timings.steps_ms
        ));
        Ok(format!("\"{name}\" {news}"))
    }
}
