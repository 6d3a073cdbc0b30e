//! What only a conversation does: it has a mode, runs errands, and hears of a harmless failure instead of ending.

use wbc_compiler::scope::Origin;
use wbc_compiler::workflow::{Action, DialogKind};

use super::Machine;
use super::phase::{Phase, Watch};
use crate::facts::{OpenDialog, Page};
use crate::gate::{self, Capability};
use crate::help::{Advice, Deed, Errand, Help, Liberty, Permit};
use crate::proposal::Refusal;
use crate::protocol::{Command, Entry, Mark};
use crate::verify::Attempt;
use crate::{Problem, Question, Values};

#[derive(Default)]
pub(super) struct Conversation {
    /// It is passing the gates.
    pub errand: Option<Accepted>,
    /// The requests that were sent to write: method, address and body.
    sent: Vec<[String; 3]>,
    /// Why the current step has not done all that it should.
    pub mishap: Option<String>,
}

pub(super) struct Accepted {
    origin: Origin,
    /// `None` where the user has allowed it for the whole conversation.
    capability: Option<Capability>,
    script: Option<String>,
    writes: bool,
}

impl Machine {
    /// The values that the helper must not see.
    pub fn withheld(&self) -> Values {
        self.run.values.without(&self.run.spoken)
    }

    fn liberty(&self) -> Option<Liberty> {
        if let Help::Chat(liberty) = self.settings.help { Some(liberty) } else { None }
    }

    pub(super) fn is_at_liberty(&self, advice: &Advice) -> bool {
        let Some(liberty) = self.liberty() else { return !matches!(advice, Advice::SwitchTab(_) | Advice::Errand(_)) };
        match advice {
            Advice::Do(Deed::Scroll(_)) | Advice::SwitchTab(_) => true,
            Advice::Errand(Errand::Request { method, .. }) => liberty.acts || only_reads(method),
            Advice::Errand(_) => liberty.acts && liberty.runs_scripts,
            _ => liberty.acts,
        }
    }

    pub(super) fn accept_errand(&mut self, errand: &Errand, page: &Page) -> Result<(), Refusal> {
        let (url, capability, script, writes) = match errand {
            Errand::Request { method, url, .. } if only_reads(method) => {
                (Some(url.clone()), Some(Capability::NetworkWrite), None, false)
            }
            Errand::Request { .. } if !self.liberty().is_some_and(|liberty| liberty.calls_apis) => {
                return Err(Refusal::Api);
            }
            Errand::Request { method, url, body } => {
                let request = [method.clone(), url.to_string(), body.clone()];
                if self.conversation.sent.contains(&request) {
                    return Err(Refusal::Repeat);
                }
                self.conversation.sent.push(request);
                (Some(url.clone()), None, None, true)
            }
            Errand::Script(code) => (page.address(), Some(Capability::ExecuteJs), Some(code.clone()), true),
            Errand::Restyling => (page.address(), Some(Capability::DevPatch), None, false),
        };
        let origin = url.as_ref().and_then(Origin::of).ok_or(Refusal::NotWeb)?;
        (self.conversation.errand, self.is_approved) = (Some(Accepted { origin, capability, script, writes }), false);
        Ok(())
    }

    pub(super) fn pursue_errand(&mut self) -> Command {
        let Some(Accepted { origin, capability, script, writes }) = &self.conversation.errand else {
            return self.watch(Watch::Target);
        };
        let about_script = || Some(Question::Script { host: gate::host_of(origin), code: script.clone()? });
        if let Some(question) =
            about_script().filter(|_| !self.is_approved).or(self.gate.lacking(capability.as_slice(), origin))
        {
            return self.ask(question);
        } else if !writes {
            return self.permit_errand(false);
        }
        // What a script makes the page send is then waited for, as after any input.
        self.run.traffic.note_input(Some(&origin.url()));
        self.phase = Phase::AnnouncingErrand;
        Command::Journal(Entry { step: self.seeker.index, mark: Mark::Intent, write: true })
    }

    pub(super) fn permit_errand(&mut self, writes: bool) -> Command {
        (self.conversation.errand, self.is_approved, self.phase) = (None, false, Phase::OnErrand { writes });
        Command::Permit(Permit(()))
    }

    pub(super) fn errand_over(&mut self, writes: bool, result: Result<(), String>) -> Command {
        match result {
            _ if !writes => self.watch(Watch::Target),
            Err(why) => self.end(Problem::RequestPending(self.run.quoted(&why)), true, Vec::new()),
            Ok(()) => {
                (self.last_journalled_write, self.phase) = (self.run.traffic.inputs(), Phase::ConfirmingErrand);
                Command::Journal(Entry { step: self.seeker.index, mark: Mark::Confirmed, write: true })
            }
        }
    }

    pub(super) fn ask_about_dialog(&mut self, watch: Watch, open: &OpenDialog) -> Command {
        let message = match open.kind {
            DialogKind::BeforeUnload => "Leave the page? Changes may not be saved.".to_owned(),
            _ => self.run.spelt_out(&self.run.quoted(&open.message)),
        };
        let question = Question::Dialog { message };
        self.phase = Phase::AskingAboutDialog(watch, question.clone());
        Command::Ask(question)
    }

    pub(super) fn dialog_answered(&mut self, watch: Watch, question: Question, answer: Option<bool>) -> Command {
        let accept = answer == Some(true);
        self.conversation.mishap =
            (!accept && self.handoff.trial.is_some()).then(|| Problem::Refused(question).to_string());
        (self.waiting_since, self.phase) = (self.run.now, Phase::Detour(watch, None));
        Command::AnswerDialog { accept, text: None }
    }

    /// Whether there is a proposal to tell of, and no write whose end is unknown.
    pub(super) fn may_recover(&self, problem: &Problem) -> bool {
        self.settings.help.is_chat()
            && (self.handoff.trial.is_some() || self.conversation.errand.is_some())
            && self.run.traffic.is_settled()
            && !matches!(problem, Problem::Interrupted | Problem::Broken(_))
    }

    /// From a stop before an input.
    pub(super) fn recover(&mut self, problem: Problem) -> Command {
        if let Some(interrupted) = self.resume.take() {
            self.seeker = interrupted;
        }
        if matches!(problem, Problem::ValueLost(_)) {
            self.run.entered.clear();
        }
        if self.conversation.errand.take().is_some() {
            self.handoff.feedback = Some(format!("Nothing was done: {problem}."));
        } else if !self.seeker.is_at_start() {
            self.conversation.mishap = Some(format!("only the typing was done: {problem}"));
            if let Action::SetField { submit, .. } = &mut self.run.workflow.steps[self.seeker.index].action {
                *submit = false;
            }
            return self.step_done();
        }
        self.hand_off(problem)
    }

    /// From an input that has not shown its effect, and that made the page send no write.
    pub(super) fn pass_over(&mut self, attempt: &Attempt, problem: &Problem) -> Command {
        let mut attempt = Box::new(attempt.clone());
        (attempt.plan.next, self.conversation.mishap) = (None, Some(problem.to_string()));
        self.journal(Mark::Confirmed, attempt, Phase::Confirming)
    }
}

fn only_reads(method: &str) -> bool {
    ["GET", "HEAD"].contains(&method)
}
