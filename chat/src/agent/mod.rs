//! The model as the engine's helper, for one turn.

mod calls;
mod errands;
mod request;
mod tools;
pub(crate) mod trace;

use std::cell::RefCell;
use std::collections::VecDeque;
use std::time::Duration;

use genai::chat::{ChatRequest, Tool};
use serde_json::json;
use wbc_agent::model::Model;
use wbc_agent::prompt::{self, untrusted};
use wbc_compiler::scope::Origin;
use wbc_engine::help::{Advice, Help, Liberty, Permit, Situation};
use wbc_engine::{Helper, RunResult, Session, Sight, Start, Values};

use self::calls::Next;
use self::errands::Pending;
pub(crate) use self::tools::Outcome;
use self::trace::Trace;
use crate::conversation::{Call, Conversation, Message, Mode, Said};
use crate::error::Result;
use crate::permissions::Gatekeeper;
use crate::settings::{ALWAYS_API, Provider, TRACING};
use crate::{ChatError, Home, compaction};

/// For one answer, with its retries.
const PATIENCE: Duration = Duration::from_secs(300);

pub(crate) enum Audience {
    Person,
    /// With the keys of the alerts so far, if it is a watch that beeps.
    Job {
        alerts: Option<Vec<String>>,
    },
}

/// A saved workflow that the model would run, with the values that it has from the conversation.
pub(crate) struct Offer {
    pub name: String,
    pub values: Vec<String>,
}

pub(crate) struct Agent<'a> {
    home: &'a Home<'a>,
    conversation: &'a RefCell<Conversation>,
    audience: Audience,
    model: Model,
    provider: Provider,
    /// The workflows that it may offer.
    library: Vec<wbc_engine::Revision>,
    /// Lower than the conversation's once something is in doubt.
    pub mode: Mode,
    steps_left: u32,
    /// The calls of the model's last answer that are still to do, and the one that the engine is at.
    queue: VecDeque<Call>,
    current: Option<Call>,
    errand: Option<Pending>,
    pub has_acted: bool,
    was_reminded: bool,
    pub answer: String,
    pub outcome: Option<Outcome>,
    pub offer: Option<Offer>,
    /// The key and the message of an alert that is armed.
    pub alert: Option<(String, Option<String>)>,
    failure: Option<ChatError>,
    pub trace: Trace,
}

impl<'a> Agent<'a> {
    /// Adds the request to the conversation, once it is clear that there is a model to ask.
    pub fn new(
        home: &'a Home<'a>,
        conversation: &'a RefCell<Conversation>,
        audience: Audience,
        request: &str,
    ) -> Result<Self> {
        let settings = home.settings()?;
        let (provider, mode) = (settings.provider()?, conversation.borrow().mode);
        conversation.borrow_mut().context.push(Message::User { text: request.to_owned() });
        let (queue, current, errand, has_acted, was_reminded, answer, outcome, offer, alert, failure) =
            Default::default();
        Ok(Self {
            home,
            conversation,
            audience,
            model: Model::new(provider.config.clone()),
            trace: Trace::new(request, mode, provider.config.name()),
            provider,
            library: if mode == Mode::Ask { Vec::new() } else { home.engine.store().library()? },
            mode,
            steps_left: settings.most_steps(),
            queue,
            current,
            errand,
            has_acted,
            was_reminded,
            answer,
            outcome,
            offer,
            alert,
            failure,
        })
    }

    /// One run of the engine. It ends with the model's answer or offer, or when something is in doubt.
    pub async fn run(
        &mut self,
        session: &mut Session<'_>,
        (start, hidden): (Start, Values),
        gatekeeper: &mut Gatekeeper<'_>,
        interrupt: impl Future<Output = ()>,
    ) -> Result<RunResult> {
        let page = if let Start::At(url) = &start { Some(url.clone()) } else { session.address() };
        let site =
            page.or_else(|| "http://localhost".parse().ok()).as_ref().and_then(Origin::of).expect("a web address");
        let mut workflow = wbc_engine::task_workflow(site);
        // A person's tab stays open, so nothing is lost if its page has unsaved changes.
        workflow.always_warns_on_close = self.is_for_person();
        let mut job = self.home.job(workflow, hidden, start)?;
        let calls_apis = self.conversation.borrow().allows_api || self.home.settings()?.is_on(ALWAYS_API);
        job.settings.help =
            Help::Chat(Liberty { acts: self.mode >= Mode::Act, runs_scripts: self.mode == Mode::Dev, calls_apis });
        job.settings.allows_chosen_writes = true;
        let (result, recording) = session.run(job, gatekeeper, self, interrupt).await?;
        self.home.console.stream(None);
        recording.iter().for_each(|recording| self.trace.add_recording(recording));
        self.failure.take().filter(|_| result.status != wbc_engine::Status::Unconfirmed).map_or(Ok(result), Err)
    }

    /// Gives the model the result of the call at which the last run ended.
    pub fn tell(&mut self, result: &str) {
        match self.current.take() {
            Some(call) => {
                self.trace.add_call(&call, json!({"text": result}));
                self.answer_call(call, result.to_owned());
            }
            None => {
                self.drop_queue();
                self.conversation.borrow_mut().context.push(Message::User { text: result.to_owned() });
            }
        }
        self.drop_queue();
        self.outcome = None;
    }

    /// Stores the turn's trace if that is wanted, without the `hidden` values, and gives it whole.
    pub fn finish(self, status: &str, hidden: &Values) -> Result<serde_json::Value> {
        let run = self.trace.finish(status, &self.answer, self.outcome);
        if let Some(id) =
            self.conversation.borrow().id.filter(|_| self.home.settings().is_ok_and(|settings| settings.is_on(TRACING)))
        {
            self.home.database.insert(
                "INSERT INTO traces (conversation, json) VALUES (?, ?)",
                (id, trace::masked(run.clone(), hidden).to_string()),
            )?;
        }
        Ok(run)
    }

    fn is_for_person(&self) -> bool {
        matches!(self.audience, Audience::Person)
    }

    async fn think(&mut self, situation: &Situation, sight: &mut Sight<'_>) -> Result<Advice> {
        if let Some(Pending::Redirected(request)) = self.errand.take() {
            return Ok(self.ask_to_fetch(request));
        } else if let Some(call) = self.current.take() {
            self.note_feedback(call, situation);
        }
        loop {
            let Some(call) = self.queue.pop_front() else {
                self.ask_model(situation, sight).await?;
                if self.queue.is_empty() && !self.remind() {
                    return Ok(Advice::Finish);
                }
                continue;
            };
            self.announce(&call)?;
            match self.carry_out(&call, situation, sight).await {
                Next::Advise(advice) => {
                    self.current = Some(call);
                    return Ok(advice);
                }
                Next::Result(text) => {
                    self.trace.add_call(&call, json!({"text": text}));
                    self.answer_call(call, text);
                }
                Next::Refusal(why) => self.refuse(call, why),
                Next::End => {
                    self.answer_call(call, "The turn has ended.".to_owned());
                    self.drop_queue();
                    return Ok(Advice::Finish);
                }
            }
        }
    }

    /// The recorder has the steps that were done, except a download.
    fn note_feedback(&mut self, call: Call, situation: &Situation) {
        let feedback = situation.feedback.clone().unwrap_or_else(|| "Done.".to_owned());
        let only_looks = ["scroll", "wait_for_stable", "switch_tab"].contains(&call.name.as_str());
        self.has_acted |= situation.step_worked.is_some() && !only_looks;
        if self.is_for_person() && !only_looks {
            self.home.console.note(&format!("  {feedback}"));
        }
        if situation.step_worked != Some(true) && !only_looks {
            return self.refuse(call, untrusted(&feedback));
        } else if call.name == "download_file" {
            self.trace.add_call(&call, json!({"success": true}));
        }
        self.answer_call(call, untrusted(&feedback));
    }

    /// The later calls of the same answer may count on this one.
    fn refuse(&mut self, call: Call, why: String) {
        if call.name != "done" {
            self.trace.add_call(&call, json!({"success": false, "dispatched": false, "error": why}));
        }
        self.answer_call(call, why);
        self.drop_queue();
    }

    fn answer_call(&self, call: Call, text: String) {
        if self.is_for_person() && self.home.settings().is_ok_and(|settings| settings.is_on("verboseMode")) {
            self.home.console.note(&format!("  → {}", wbc_compiler::text::clean(&text, 600)));
        }
        self.conversation.borrow_mut().context.push(Message::Tool { call: call.id, name: call.name, text });
    }

    fn drop_queue(&mut self) {
        self.queue.clear();
        self.conversation.borrow_mut().close_open_calls("Not done, because of the call before it.");
    }

    fn announce(&self, call: &Call) -> Result<()> {
        if self.is_for_person() && call.name != "done" {
            let arguments =
                if self.home.settings()?.is_on("verboseMode") { format!(" {}", call.args) } else { String::new() };
            self.home.console.note(&format!("· {}{arguments}", wbc_compiler::text::clean(&call.name, 60)));
        }
        Ok(())
    }

    /// Asks once for the outcome that a turn with actions, or a job, must end with.
    fn remind(&mut self) -> bool {
        let reminds = (self.has_acted || !self.is_for_person()) && !std::mem::replace(&mut self.was_reminded, true);
        if reminds {
            self.conversation
                .borrow_mut()
                .context
                .push(Message::User { text: "End with a call of done, and the true outcome.".to_owned() });
        }
        reminds
    }

    fn say(&mut self, text: &str) {
        if !text.trim().is_empty() {
            text.clone_into(&mut self.answer);
            self.conversation.borrow_mut().transcript.push(Said::Agent(text.to_owned()));
        }
    }

    async fn ask_model(&mut self, situation: &Situation, sight: &mut Sight<'_>) -> Result<()> {
        self.steps_left = self
            .steps_left
            .checked_sub(1)
            .ok_or(ChatError::NotNow("the turn has used up its steps (the setting maxAgentSteps)"))?;
        let (home, shows) = (self.home, self.is_for_person());
        let rules = request::rules(&self.library, &home.settings()?, &self.conversation.borrow(), self.mode, situation);
        let beeps = matches!(self.audience, Audience::Job { alerts: Some(_) });
        let (tools, page) = (tools::offered(self.mode, !shows, beeps), request::page(situation, 1, None));
        let other_bytes = rules.len() + page.len() + tools.iter().map(Tool::size).sum::<usize>();
        if compaction::is_due(&self.conversation.borrow(), other_bytes, self.provider.window) {
            let count = compaction::compact(self.conversation, &mut self.model, self.provider.window).await?;
            (count > 0 && shows).then(|| home.console.note(&format!("Compacted {count} earlier messages.")));
        }
        let mut messages = request::messages(&self.conversation.borrow(), &page);
        if self.provider.sees_pictures {
            messages.extend(sight.screenshot().await.as_deref().map(prompt::picture));
        }
        let request = ChatRequest::new(messages).with_system(rules).with_tools(tools);
        let hear = |text: Option<&str>| {
            if shows {
                home.console.stream(text)
            }
        };
        let content = self.model.ask(&request, PATIENCE, &hear).await?.content;
        hear(None);

        let text = content.texts().concat();
        let call = |call: genai::chat::ToolCall| {
            // Providers refuse a conversation with arguments that are no object.
            let args = if call.fn_arguments.is_object() { call.fn_arguments } else { json!({}) };
            Call { id: call.call_id, name: call.fn_name, args, signatures: call.thought_signatures }
        };
        let calls: Vec<Call> = content.into_tool_calls().into_iter().map(call).collect();
        self.trace.add("llm_response", json!({"content": text, "model": self.provider.config.name()}));
        self.say(&text);
        self.queue = calls.iter().cloned().collect();
        let mut conversation = self.conversation.borrow_mut();
        conversation.context.push(Message::Model { text, calls });
        // A call is stored before it is carried out, so that a crash cannot hide it.
        if shows { home.save(&mut conversation) } else { Ok(()) }
    }
}

impl Helper for Agent<'_> {
    async fn advise(&mut self, situation: &Situation, sight: &mut Sight<'_>) -> Advice {
        self.think(situation, sight).await.unwrap_or_else(|failure| {
            self.trace.add("error", json!({"message": failure.to_string()}));
            Advice::GiveUp(self.failure.insert(failure).to_string())
        })
    }

    async fn run_errand(&mut self, permit: Permit, sight: &mut Sight<'_>) -> Result<(), String> {
        self.do_errand(&permit, sight).await
    }

    fn model_calls(&self) -> u32 {
        self.model.calls
    }
}
