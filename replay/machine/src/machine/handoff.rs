//! Asking a helper, and taking over again. It happens only while nothing is in doubt.

use std::time::Duration;

use wbc_compiler::Workflow;
use wbc_compiler::scope::{Origin, Scope, web_url};
use wbc_compiler::workflow::{Action, MAX_PARAMETERS, MAX_STEPS, Parameter, Step};

use super::Machine;
use super::phase::{Phase, Watch};
use crate::facts::{Candidate, Handle, Page, Query, Report, Search, Timing};
use crate::gate::{self, Capability};
use crate::help::{Advice, Deed, Failure, Fence, Help, Situation};
use crate::outline::Numbers;
use crate::plan::Plan;
use crate::proposal::{Context, Refusal, Written};
use crate::protocol::{Command, Obstacle};
use crate::seek::Seeker;
use crate::verify::Attempt;
use crate::{Problem, Question};

/// Once the helper is at work, a page that fetches nothing gets this long to show that a step fits.
const SHORT_PATIENCE: Duration = Duration::from_millis(600);
/// Of a task's workflow, and of its last step, which stands for whatever is still to do.
pub const TASK_ID: &str = "wbc_task";

#[derive(Default)]
pub(super) struct Handoff {
    /// Why the helper was called, until the step that did not fit is done.
    pub problem: Option<Problem>,
    pub feedback: Option<String>,
    pub step_worked: Option<bool>,
    numbers: Numbers,
    pub trial: Option<Trial>,
    pub written: Vec<Written>,
    /// The ids of the steps that the helper added, and the writes that those sent.
    pub added: Vec<String>,
    pub added_writes: Vec<(String, String)>,
    /// The last added input, if it may have done the failed step's work.
    pub stand_in: Option<Box<Attempt>>,
    /// The open tab is on a site that has nothing to do with the run, so the helper sees nothing of it.
    pub is_blindfolded: bool,
    /// Why the step that is being confirmed has not reached its recorded page.
    pub detour: Option<Problem>,
    /// Counts the changes to the workflow.
    pub edits: u32,
    /// What the helper said when it gave up.
    pub last_word: Option<String>,
}

/// The current step is the helper's proposal.
pub(super) struct Trial {
    /// `None` if the step was added.
    pub replaced: Option<Step>,
    /// The resolver must arrive at this very element.
    element: Option<Handle>,
    pub was_near: bool,
    pub is_approved: bool,
}

/// A workflow with no steps yet, for [`Help::Task`].
pub fn task_workflow(origin: Origin) -> Workflow {
    let action = Action::WaitForElement { text: "the agent's next step".into(), timeout: None };
    // The start's path may hold a value, so the run finds out its page for itself.
    let scope = Scope { origin, path_family: "/".to_owned() };
    let (created_at, updated_at, source, stats, always_warns_on_close) = Default::default();
    Workflow {
        schema: wbc_compiler::workflow::Schema::Extended,
        id: TASK_ID.into(),
        name: "Agent task".into(),
        start: wbc_compiler::workflow::Start { scope, trailing_slash: false },
        steps: vec![Step::new(TASK_ID, action)],
        parameters: Vec::new(),
        created_at,
        updated_at,
        source,
        stats,
        always_warns_on_close,
    }
}

impl Machine {
    /// The workflow with the helper's steps, and a number that changes whenever it does.
    pub fn workflow(&self) -> (&Workflow, u32) {
        (&self.run.workflow, self.handoff.edits)
    }

    /// For the input that is about to be dispatched.
    pub fn fence(&self) -> Option<Fence> {
        // A conversation goes wherever pages lead, and is asked about on each host.
        if self.settings.help.is_chat() {
            return None;
        }
        let Some(trial) = &self.handoff.trial else {
            return (self.handoff.edits > 0).then(|| Fence { within: None, spent: self.handoff.added_writes.clone() });
        };
        let mut spent = self.handoff.added_writes.clone();
        let step = self.run.step(self.seeker.index);
        let sends_fresh_entries = trial.replaced.is_some() && self.has_fresh_entries();
        if self.settings.help == Help::Repair && !sends_fresh_entries {
            let is_recorded = |(method, url): &(String, String)| {
                step.expected
                    .writes
                    .iter()
                    .any(|write| write.method == *method && web_url(url).is_some_and(|url| write.url.matches(&url)))
            };
            spent.extend(self.run.traffic.endpoints_written_since(1).filter(|endpoint| !is_recorded(endpoint)));
        }
        Some(Fence { within: Some(self.gate.reach()), spent })
    }

    pub(super) fn is_open_end(&self) -> bool {
        self.settings.help.gives_all_steps() && self.seeker.index + 1 == self.steps.len()
    }

    pub(super) fn may_hand_off(&self, problem: &Problem) -> bool {
        let scope = self.run.step(self.seeker.index).scope.as_ref();
        let is_for_help = match problem {
            Problem::TargetBlocked(_) | Problem::NoSuchOption(_) if self.handoff.trial.is_some() => true,
            Problem::TargetMissing
            | Problem::TargetAmbiguous
            | Problem::TargetBlocked(Obstacle::Covered | Obstacle::Hidden) => true,
            // The way to a record that the run has not reached would be the helper's choice of a record.
            Problem::WrongPage { .. } | Problem::StartOutsideScope { .. } => {
                self.handoff.trial.is_some() || scope.is_none_or(|scope| self.run.records.fix(scope))
            }
            _ => false,
        };
        self.settings.help != Help::None
            && is_for_help
            && self.run.traffic.is_settled()
            && self.seeker.is_at_start()
            && self.resume.is_none()
    }

    /// Whether to stop waiting for the page before the timeout.
    pub(super) fn is_helpers_turn(&self, watch: &Watch, problem: &Problem) -> bool {
        let has_waited =
            self.run.now - self.waiting_since >= SHORT_PATIENCE && !self.run.traffic.is_fetching(self.run.now);
        let is_waking = *problem == Problem::TargetBlocked(Obstacle::Moving);
        self.handoff.problem.is_some()
            && matches!(watch, Watch::Target)
            && has_waited
            && !is_waking
            && self.may_hand_off(problem)
    }

    pub(super) fn hand_off(&mut self, problem: Problem) -> Command {
        self.handoff.stand_in = None;
        if self.withdraw_trial() {
            self.handoff.feedback = Some(format!("Nothing was done: {problem}."));
        } else {
            self.handoff.problem = Some(problem);
        }
        self.look_for_helper(Duration::ZERO)
    }

    pub(super) fn look_for_helper(&mut self, wait: Duration) -> Command {
        let query =
            Query { search: Some(Search { outline: true, ..Search::default() }), frames: true, ..Query::default() };
        self.phase = Phase::Outlining;
        Command::Look(query, Timing { wait, limit: self.run.timeout })
    }

    pub(super) fn consult(&mut self, mut report: Report) -> Command {
        self.run.absorb(&mut report);
        let is_settled = self.run.traffic.is_settled();
        let Some(mut page) = report.page.filter(|_| is_settled) else { return self.watch(Watch::Target) };
        self.handoff.is_blindfolded &= !page.address().is_some_and(|url| self.run.is_on_own_origin(&url));
        if self.handoff.is_blindfolded {
            page.candidates.clear();
        }
        // A target that is only covered needs no other in its place.
        let is_there = self.handoff.problem == Some(Problem::TargetBlocked(Obstacle::Covered));
        let near: Vec<Candidate> = self.context(&page).near().into_iter().filter(|_| !is_there).cloned().collect();
        let (withheld, is_chat) = (self.withheld(), self.settings.help.is_chat());
        let feedback = self.handoff.feedback.take().map(|feedback| self.run.spelt_out(&feedback));
        let all_values = std::mem::replace(&mut self.run.values, withheld);
        let (run, handoff, index) = (&self.run, &mut self.handoff, self.seeker.index);
        let address = |url: &str| if is_chat { run.values.mask(url) } else { run.shown(url) };
        let outline = handoff.numbers.outline(run, &page);
        let failure = (self.settings.help == Help::Repair).then(|| Failure {
            reason: handoff.problem.as_ref().map(ToString::to_string).unwrap_or_default(),
            remaining: run.workflow.steps[index..].iter().map(|step| run.values.mask(&step.to_string())).collect(),
            scope: run
                .step(index)
                .scope
                .as_ref()
                .map(|scope| format!("{}{}", scope.origin, run.values.mask(&scope.path_family))),
            near: near.iter().map(|element| handoff.numbers.item(run, element)).collect(),
        });
        let situation = Situation {
            failure,
            feedback,
            step_worked: handoff.step_worked.take(),
            tabs: run.tabs.iter().map(|tab| (tab.id, address(&tab.url))).collect(),
            parameters: run.workflow.parameters.iter().map(|parameter| parameter.id.clone()).collect(),
            address: if handoff.is_blindfolded { "another site".to_owned() } else { address(&page.url) },
            outline,
            is_cut: page.overflow,
        };
        self.run.values = all_values;
        self.phase = Phase::Consulting(Box::new(page));
        Command::Consult(Box::new(situation))
    }

    pub(super) fn advised(&mut self, page: &Page, advice: Advice) -> Command {
        let context = self.context(page);
        let advice = context.as_pick(&advice).unwrap_or(advice);
        let new_id = self.id_for_literal(&advice);
        let near: Vec<Handle> = context.near().iter().map(|near| near.handle).collect();
        let is_near = |element: Option<&Candidate>| element.is_some_and(|element| near.contains(&element.handle));
        let address = match &advice {
            Advice::Do(Deed::Open(text) | Deed::OpenTab(text) | Deed::Download(text)) => context.address(text),
            _ => None,
        };
        let is_secret =
            |number| self.handoff.numbers.find(number, page).is_none_or(|field| field.input_type == "password");
        let is_spoken = self.settings.help.is_chat() && advice.literal().is_some_and(|(number, _)| !is_secret(number));
        let trial = |replaced, element: Option<&Candidate>| Trial {
            replaced,
            element: element.map(|element| element.handle),
            was_near: is_near(element),
            is_approved: false,
        };
        let parameters = &self.run.workflow.parameters;
        let adds_parameter = advice.literal().is_some() && parameters.iter().all(|parameter| parameter.id != new_id);
        let is_full = self.steps.len() >= MAX_STEPS || (adds_parameter && parameters.len() >= MAX_PARAMETERS);
        let proposed = match &advice {
            Advice::GiveUp(why) => return self.helper_gave_up(why),
            Advice::Finish if self.is_open_end() => return self.step_done(),
            Advice::LookAgain => {
                self.handoff.feedback = Some("Waited.".to_owned());
                return if self.is_open_end() {
                    self.look_for_helper(SHORT_PATIENCE)
                } else {
                    self.watch(Watch::Target)
                };
            }
            Advice::Finish => Err(Refusal::NotYours),
            advice if !self.is_at_liberty(advice) => Err(Refusal::Mode),
            &Advice::SwitchTab(id) if self.run.tabs.iter().any(|tab| tab.id == id) => {
                self.handoff.feedback = Some("Switched.".to_owned());
                self.waiting_since = self.run.now;
                return self.switch_tab(Watch::Target, id);
            }
            Advice::SwitchTab(_) => Err(Refusal::NoSuchTab),
            Advice::Errand(errand) => match self.accept_errand(errand, page) {
                Ok(()) => return self.pursue_errand(),
                Err(refusal) => Err(refusal),
            },
            Advice::Do(_) if is_full => Err(Refusal::TooLong),
            Advice::Do(deed) => {
                self.context(page).addition(deed, &new_id).map(|(step, element)| (step, trial(None, element)))
            }
            &Advice::Replace(number) => self
                .context(page)
                .replacement(number)
                .map(|(step, element)| (step, trial(Some(self.run.step(self.seeker.index).clone()), Some(element)))),
        };
        match proposed {
            Ok((step, trial)) => {
                if let Some((_, text)) = advice.literal() {
                    self.run.spoken.extend(is_spoken.then(|| new_id.clone()));
                    self.declare(new_id, text);
                }
                self.begin_trial(step, trial);
                let id = self.run.step(self.seeker.index).id.clone();
                self.run.addresses.extend(address.map(|url| (id, url)));
                self.seek_step(Seeker::new(self.seeker.index, self.run.now))
            }
            Err(refusal) => {
                self.handoff.feedback = Some(format!("Refused: {refusal}."));
                self.look_for_helper(Duration::ZERO)
            }
        }
    }

    /// The same text again is the same parameter.
    fn id_for_literal(&self, advice: &Advice) -> String {
        let Some((_, text)) = advice.literal() else { return String::new() };
        let ids = || self.run.workflow.parameters.iter().map(|parameter| parameter.id.clone());
        let mut free = (1..).map(|number| format!("text_{number}")).filter(|id| ids().all(|taken| taken != *id));
        let is_same = |id: &String| {
            id.starts_with("text_") && self.run.values.get(&wbc_compiler::workflow::Marker::to(id)) == text
        };
        ids().find(is_same).or_else(|| free.next()).unwrap_or_default()
    }

    fn declare(&mut self, id: String, text: &str) {
        self.run.values.set(&id, text);
        if self.run.workflow.parameters.iter().all(|parameter| parameter.id != id) {
            self.run.workflow.parameters.push(Parameter::text(&id));
        }
    }

    fn helper_gave_up(&mut self, why: &str) -> Command {
        let why = wbc_compiler::text::clean(&self.run.values.mask(why), 400);
        match self.handoff.problem.take().filter(|_| !self.is_open_end()) {
            None => self.stop(Problem::TaskFailed(why)),
            Some(problem) => {
                (self.settings.help, self.handoff.last_word) = (Help::None, Some(why).filter(|why| !why.is_empty()));
                self.give_up(&Watch::Target, problem)
            }
        }
    }

    /// The step is done, so the next failure is a new hand-off.
    pub(super) fn end_hand_off(&mut self) {
        (self.handoff.problem, self.handoff.feedback, self.handoff.stand_in) = (None, None, None);
    }

    /// A target that the helper chose must not resolve to a look-alike.
    pub(super) fn is_as_chosen(&self, plans: &[Plan]) -> bool {
        let chosen = self
            .handoff
            .trial
            .as_ref()
            .and_then(|trial| trial.element)
            .filter(|_| self.seeker.is_at_start() && self.resume.is_none());
        chosen.is_none_or(|chosen| {
            plans.iter().any(|plan| plan.element.as_ref().is_some_and(|element| element.handle == chosen))
        })
    }

    /// What a proposed step needs beyond what a recorded one does. Nothing that the model or the page says decides it.
    pub(super) fn question_for_trial(&self, plan: &Plan, origin: &Origin) -> Option<Question> {
        let trial = self.handoff.trial.as_ref().filter(|_| self.resume.is_none())?;
        let step = self.run.step(self.seeker.index);
        let leads_to = plan.element.as_ref().and_then(|element| element.href.as_ref().or(element.form_action.as_ref()));
        let leads_to = leads_to.and_then(|address| Origin::of(&web_url(address)?));
        if let Some(elsewhere) = leads_to.filter(|origin| !self.gate.reaches(origin)) {
            return Some(Question::Grant { host: gate::host_of(&elsewhere), capabilities: vec![Capability::Navigate] });
        }
        // Any other address could be one that acts when it is opened.
        let is_known_page = |address: &str| {
            let wanted = self.run.workflow.steps.get(self.seeker.index + 1).and_then(|next| next.scope.as_ref());
            wanted.zip(web_url(address)).is_some_and(|(scope, url)| scope.matches(&url))
        };
        let is_harmless = match &step.action {
            Action::Navigate { url } => url.as_literal().is_some_and(is_known_page),
            action => matches!(action, Action::Hover {} | Action::Scroll { .. }),
        };
        let instead_of = trial.replaced.as_ref().map(ToString::to_string);
        let question = Question::Chosen { host: gate::host_of(origin), step: step.to_string(), instead_of };
        (!is_harmless && !trial.is_approved && !self.settings.allows_chosen_writes).then_some(question)
    }

    fn has_fresh_entries(&self) -> bool {
        self.run.entered.iter().any(|entered| {
            !self.handoff.added.contains(&self.run.step(entered.step).id)
                && !self.run.traffic.wrote_since(entered.input + 1)
        })
    }

    fn context<'a>(&'a self, page: &'a Page) -> Context<'a> {
        let Handoff { numbers, written, .. } = &self.handoff;
        let is_task = self.settings.help.gives_all_steps();
        Context {
            run: &self.run,
            page,
            numbers,
            index: self.seeker.index,
            written,
            is_task,
            is_chat: self.settings.help.is_chat(),
            has_fresh_entries: self.has_fresh_entries(),
        }
    }
}
