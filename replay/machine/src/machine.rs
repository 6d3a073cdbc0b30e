//! The life of a run. For each input of each step:
//!
//! 1. look until the page is in scope and the target resolves,
//! 2. pass the gates,
//! 3. aim, which sends nothing and may be repeated,
//! 4. journal the intent,
//! 5. dispatch, and go back to 1 only if it is certain that the page got nothing,
//! 6. look until the recorded effect shows,
//! 7. journal the result.
//!
//! When 1 runs out of time, a helper may propose a step, which then goes the same way (`handoff.rs`).

mod conversation;
mod ending;
mod entered;
mod handoff;
mod journalling;
mod phase;
mod repairs;
mod start;
mod waiting;

use std::time::Duration;

use wbc_compiler::Workflow;
use wbc_compiler::scope::{Origin, web_url};
use wbc_compiler::workflow::Step;

use self::conversation::Conversation;
use self::handoff::Handoff;
pub use self::handoff::{TASK_ID, task_workflow};
use self::phase::{Phase, Watch};
use crate::facts::{Candidate, Page, Query, Report};
use crate::gate::{self, Gate, Question};
use crate::help::Help;
use crate::outcome::{StepReport, StepStatus};
use crate::plan::Plan;
use crate::protocol::{Command, Delivery, Event, Input, Mark, Obstacle, Receipt};
use crate::run::{Entered, Run};
use crate::seek::{self, Seeker};
use crate::verify::{self, Attempt};
use crate::{Landmark, Output, Pace, Problem, Settings, Start, Values, finish};

/// How long a sign of failure must last.
const DOUBT_GRACE: Duration = Duration::from_millis(300);
/// How long a list may be scrolled through in search of a target.
const EXPLORING_LIMIT: Duration = Duration::from_secs(120);

pub struct Machine {
    run: Run,
    gate: Gate,
    settings: Settings,
    phase: Phase,
    seeker: Seeker,
    /// The query of the look that is under way.
    asked: Query,
    /// The page that confirmed the last input, if it also answers the next one's query.
    looked_ahead: Option<Page>,
    /// When the current wait began, and why it goes on.
    waiting_since: Duration,
    last_problem: Option<Problem>,
    /// A person has said yes to the submit, script or dialog that comes next.
    is_approved: bool,
    /// The last step that was let through by a [`Question::Step`].
    step_approved: Option<usize>,
    /// The number of the last input that the journal knows as a write.
    last_journalled_write: u32,
    /// The step to return to after an earlier one is entered again.
    resume: Option<Seeker>,
    resets: Vec<usize>,
    handoff: Handoff,
    conversation: Conversation,
    steps: Vec<StepReport>,
    /// The element that each step was last aimed at.
    matched: Vec<Option<Candidate>>,
    /// When the start page had loaded, and when the last step was verified.
    span: Option<(Duration, Duration)>,
    /// Of the page that was last seen.
    address: String,
    /// Whether the steps that were done before saw something else in a landmark's place.
    is_elsewhere: Box<dyn Fn(&Landmark) -> bool + Send>,
}

impl Machine {
    pub fn new(workflow: Workflow, values: Values, settings: Settings) -> Self {
        Self {
            gate: Gate::new(&workflow, settings.consent),
            steps: vec![StepReport::new(StepStatus::NotRun, Duration::ZERO); workflow.steps.len()],
            matched: vec![None; workflow.steps.len()],
            run: Run::new(workflow, values, settings.timeout),
            settings,
            phase: Phase::Begin,
            seeker: Seeker::new(0, Duration::ZERO),
            asked: Query::default(),
            looked_ahead: None,
            waiting_since: Duration::ZERO,
            last_problem: None,
            is_approved: false,
            step_approved: None,
            last_journalled_write: 0,
            resume: None,
            resets: Vec::new(),
            handoff: Handoff::default(),
            conversation: Conversation::default(),
            span: None,
            address: String::new(),
            is_elsewhere: Box::new(|_| false),
        }
    }

    /// Takes the steps before `index` as done, and starts on the page of that one, unless `is_elsewhere` knows it
    /// for another record's.
    pub fn starting_at(mut self, index: usize, is_elsewhere: impl Fn(&Landmark) -> bool + Send + 'static) -> Self {
        self.is_elsewhere = Box::new(is_elsewhere);
        self.steps[..index].fill(StepReport::new(StepStatus::DoneBefore, Duration::ZERO));
        self.seeker = Seeker::new(index, Duration::ZERO);
        if index > 0 {
            // What those steps wrote, and where to, is not known here, so a helper could not be kept from repeating it.
            self.settings.help = Help::None;
        }
        if let Some(scope) = self.run.step(index).scope.clone().filter(|_| index > 0) {
            self.run.workflow.start.scope = scope;
        }
        self
    }

    /// Replaces a value that expires, such as a one-time code, unless it may have been typed already.
    pub fn renew(&mut self, id: &str, value: &str) {
        let types_it = |step: &Step| step.action.typed().is_some_and(|marker| marker.id == id);
        let was_reached =
            self.run.workflow.steps.iter().zip(&self.matched).any(|(step, on)| on.is_some() && types_it(step));
        if !was_reached {
            self.run.values.set(id, value);
        }
    }

    /// The values so far, with the outputs that steps have read.
    pub fn values(&self) -> &Values {
        &self.run.values
    }

    /// Takes the answer to the last command, or [`Event::Begin`], and the time since the run began.
    pub fn advance(&mut self, event: Event, now: Duration) -> Command {
        self.run.now = now;
        match (std::mem::replace(&mut self.phase, Phase::Over), event) {
            (phase, Event::Broken(why)) => self.cut_short(&phase, Problem::Broken(self.run.values.mask(&why))),
            (phase, Event::BrokenPlainly(why)) => self.cut_short(&phase, Problem::Broken(why)),
            (phase, Event::Interrupted) => self.cut_short(&phase, Problem::Interrupted),
            (Phase::Begin, Event::Begin) => self.begin(),
            (Phase::Asking(question), Event::Answered(answer)) => self.answered(question, answer),
            (Phase::Opening, Event::Dispatched(delivery)) => match delivery {
                Delivery::Sent(Receipt { network_error: Some(error), .. }) => self.stop(Problem::Unreachable(error)),
                _ => self.watch(Watch::Start),
            },
            (Phase::Looking(watch), Event::Looked(report)) => self.looked(watch, *report),
            (Phase::Detour(watch, None), Event::Done) => self.look(watch, Duration::ZERO),
            (Phase::Detour(watch, Some(problem)), Event::Done) => self.give_up(&watch, problem),
            (Phase::Surveying(problem), Event::Looked(report)) => self.stop_near(problem, report.page.as_ref()),
            (Phase::Outlining, Event::Looked(report)) => self.consult(*report),
            (Phase::Consulting(page), Event::Advised(advice)) => self.advised(&page, advice),
            (Phase::Aiming(attempt, _), Event::Aimed(Ok(()))) => self.journal(Mark::Intent, attempt, Phase::Announcing),
            (Phase::Aiming(attempt, others), Event::Aimed(Err(obstacle))) => {
                self.aim(others, &attempt.before, obstacle)
            }
            (Phase::Announcing(attempt), Event::Done) => self.dispatch(attempt),
            (Phase::Sending(mut attempt), Event::Dispatched(Delivery::Sent(receipt))) => {
                attempt.receipt = receipt;
                self.watch(Watch::Effect(attempt))
            }
            (Phase::Sending(attempt), Event::Dispatched(Delivery::NotSent(obstacle))) => {
                self.journal(Mark::NotSent, attempt, |_| Phase::Retracting(obstacle))
            }
            (Phase::Retracting(obstacle), Event::Done) => self.wait(Watch::Target, Problem::TargetBlocked(obstacle)),
            (Phase::Confirming(attempt), Event::Done) => self.input_done(*attempt),
            (Phase::AskingAboutDialog(watch, question), Event::Answered(answer)) => {
                self.dialog_answered(watch, question, answer)
            }
            (Phase::AnnouncingErrand, Event::Done) => self.permit_errand(true),
            (Phase::OnErrand { writes }, Event::ErrandOver(result)) => self.errand_over(writes, result),
            (Phase::ConfirmingErrand, Event::Done) => self.watch(Watch::Target),
            (phase, _) => self.cut_short(&phase, Problem::Broken("an event did not answer the last command".into())),
        }
    }

    fn ask(&mut self, question: Question) -> Command {
        self.phase = Phase::Asking(question.clone());
        Command::Ask(question)
    }

    fn answered(&mut self, question: Question, answer: Option<bool>) -> Command {
        match (answer, &question) {
            (None, _) => return self.stop(Problem::NobodyToAsk(question)),
            (Some(false), _) => return self.stop(Problem::Refused(question)),
            (Some(true), Question::Grant { host, capabilities }) => self.gate.grant(host, capabilities),
            (Some(true), Question::Submit { .. } | Question::Script { .. } | Question::Dialog { .. }) => {
                self.is_approved = true
            }
            (Some(true), Question::Chosen { .. }) => {
                self.is_approved = true;
                self.handoff.trial.iter_mut().for_each(|trial| trial.is_approved = true);
            }
            (Some(true), Question::Step { .. }) => self.step_approved = Some(self.seeker.index),
            (Some(true), Question::UseOpenTab { .. }) => return self.first_step(),
        }
        if self.conversation.errand.is_some() {
            return self.pursue_errand();
        }
        // The page may have changed while a person thought.
        if self.span.is_some() { self.watch(Watch::Target) } else { self.begin() }
    }

    fn looked(&mut self, mut watch: Watch, mut report: Report) -> Command {
        self.run.absorb(&mut report);
        if let Watch::Effect(attempt) = &watch {
            self.run.traffic.claim(&self.run.workflow.steps[attempt.index].expected.writes);
        }
        if let Some(dialog) = report.dialog {
            return self.answer_dialog(watch, &dialog);
        }
        if let Some(problem) = self.run.traffic.failed_write().map(|write| self.run.request_problem(write)) {
            return self.doubt(watch, problem);
        }
        let Some(page) = report.page else {
            let pending = self.run.unanswered_write();
            let problem = pending.or(self.last_problem.take()).unwrap_or(Problem::NotLoaded);
            return self.wait(watch, problem);
        };
        self.address.clone_from(&page.url);
        match &mut watch {
            Watch::Start => self.arrive(&page),
            Watch::Target => self.seek(&page),
            Watch::Effect(attempt) => match attempt.assess(&self.run, &page) {
                verify::Verdict::Confirmed(records) => {
                    self.run.records = records;
                    self.remember(attempt, &page);
                    let write = self.is_write(attempt.index, &attempt.plan);
                    self.learn(attempt, &page);
                    // What the next input looks for can change with the very report that was to answer it.
                    let ahead = self.query_ahead(attempt).filter(|ahead| ahead.search == self.asked.search);
                    self.looked_ahead = ahead.map(|_| page);
                    let Watch::Effect(attempt) = watch else { unreachable!("matched above") };
                    let mark = if attempt.plan.next.is_some() { Mark::Halfway } else { Mark::Confirmed };
                    self.journal_as(mark, write, attempt, Phase::Confirming)
                }
                verify::Verdict::SwitchTab(tab) => self.switch_tab(watch, tab),
                verify::Verdict::Wait(Problem::NotEntered) if self.should_type_again(attempt, &page) => {
                    self.watch(Watch::Target)
                }
                verify::Verdict::Wait(problem) => {
                    self.run.doubted_since = None;
                    self.wait(watch, problem)
                }
                verify::Verdict::Doubt(problem) => self.doubt(watch, problem),
            },
            Watch::Saving => {
                match finish::outstanding(&self.run, &page, &self.asked, self.run.now - self.waiting_since) {
                    Some(problem) => self.wait(watch, problem),
                    None => self.complete(),
                }
            }
        }
    }

    fn seek_step(&mut self, seeker: Seeker) -> Command {
        self.seeker = seeker;
        self.watch_target()
    }

    fn seek(&mut self, page: &Page) -> Command {
        if let Some(next) = self.take_stand_in(page) {
            return next;
        } else if self.is_open_end() {
            let pending = self.run.unanswered_write();
            return match pending.or((!self.run.has_loaded(page)).then_some(Problem::NotLoaded)) {
                Some(problem) => self.wait(Watch::Target, problem),
                None => self.hand_off(Problem::TargetMissing),
            };
        }
        match self.seeker.assess(&self.run, page) {
            seek::Verdict::Act(plans) if !self.is_as_chosen(&plans) => {
                self.wait(Watch::Target, Problem::TargetAmbiguous)
            }
            seek::Verdict::Wait(problem) => {
                self.seeker.missed = problem == Problem::TargetMissing;
                // Working through a long list is progress, not waiting.
                if page.explored && self.run.now - self.seeker.since < EXPLORING_LIMIT {
                    self.waiting_since = self.run.now;
                }
                self.wait(Watch::Target, problem)
            }
            seek::Verdict::Absent => self.leave_step(StepStatus::Skipped),
            seek::Verdict::Read(output) => {
                let id = self.run.step(self.seeker.index).action.output().unwrap_or_default().to_owned();
                if let Output::Text(text) = &output {
                    self.run.values.set(&id, text);
                }
                self.run.outputs.push((id, output));
                self.step_done()
            }
            seek::Verdict::SwitchTab(tab) => self.switch_tab(Watch::Target, tab),
            seek::Verdict::Satisfied => self.step_done(),
            seek::Verdict::FoundDropTarget(element) => {
                self.seeker.drop_on = Some(element);
                self.look(Watch::Target, Duration::ZERO)
            }
            seek::Verdict::EnterAgain(index) if self.count_reset(index) => {
                // Code that came late takes the text that it finds for unchanged, unless it is typed key by key.
                let undone: Vec<Entered> = self.run.entered.extract_if(.., |entered| entered.step == index).collect();
                self.run
                    .typing_by_keys
                    .extend(undone.iter().filter(|entered| !entered.was_heard).map(|entered| entered.field));
                self.go_back_to(index)
            }
            seek::Verdict::EnterAgain(index) => self.stop(Problem::ValueLost(self.run.step(index).id.clone())),
            seek::Verdict::Act(plans) if self.settings.dry_run && self.is_write(self.seeker.index, &plans[0]) => {
                self.matched[self.seeker.index].clone_from(&plans[0].element);
                self.stop(Problem::DryRun)
            }
            seek::Verdict::Act(plans) => match self.question_before(&plans[0], page) {
                Some(question) => self.ask(question),
                None => self.aim(plans, page, Obstacle::Gone),
            },
        }
    }

    fn question_before(&self, plan: &Plan, page: &Page) -> Option<Question> {
        let step = self.run.step(self.seeker.index);
        let frame = plan.element.as_ref().and_then(|element| element.frame.as_deref()).and_then(web_url);
        let origin = frame
            .or(page.address())
            .as_ref()
            .and_then(Origin::of)
            .unwrap_or(self.run.workflow.start.scope.origin.clone());
        if self.settings.pace == Pace::StepByStep && self.step_approved < Some(self.seeker.index) {
            return Some(Question::Step { step: step.to_string() });
        }
        self.gate.before_step(step, &origin).or_else(|| self.question_for_trial(plan, &origin)).or_else(|| {
            let form = plan.element.as_ref().and_then(|element| element.form);
            let entered = self.run.entered.iter().filter(|entered| form.is_none() || entered.form == form);
            let entered = entered.filter(|entered| entered.step != self.seeker.index);
            let fields = entered.map(|entered| self.run.spelt_out(&self.run.step(entered.step).to_string())).collect();
            let question =
                Question::Submit { host: gate::host_of(&origin), step: self.run.spelt_out(&step.to_string()), fields };
            (plan.submits && !self.is_approved && !self.gate.covers(&origin)).then_some(question)
        })
    }

    /// Aims at the first of `plans`. With none left, `obstacle` is what kept the last one from being sent.
    fn aim(&mut self, mut plans: Vec<Plan>, page: &Page, obstacle: Obstacle) -> Command {
        if plans.is_empty() {
            self.seeker.drop_on = None;
            // A banner that was not there in its turn may have come since.
            let skipped = self.steps.iter().rposition(|step| step.status == StepStatus::Skipped);
            if let Some(banner) = skipped
                .filter(|&banner| obstacle == Obstacle::Covered && self.resume.is_none() && self.count_reset(banner))
            {
                return self.go_back_to(banner);
            }
            return self.wait(Watch::Target, Problem::TargetBlocked(obstacle));
        }
        let attempt = Attempt::new(&self.run, self.seeker.index, plans.remove(0), page);
        self.matched[attempt.index].clone_from(&attempt.plan.element);
        let input = attempt.plan.input.clone();
        self.phase = Phase::Aiming(Box::new(attempt), plans);
        Command::Aim(input, self.run.timeout)
    }

    fn dispatch(&mut self, mut attempt: Box<Attempt>) -> Command {
        self.run.traffic.note_input(attempt.before.address().as_ref());
        self.run.doubted_since = None;
        if (attempt.plan.writes || attempt.plan.wish.is_some()) && !self.run.step(attempt.index).expected.no_write {
            self.run.last_write_input = Some(self.run.traffic.inputs());
        }
        attempt.sent_at = self.run.now;
        self.handoff.stand_in = None;
        let command = Command::Dispatch(attempt.plan.input.clone(), self.effect_query(&attempt), self.run.timeout);
        self.phase = Phase::Sending(attempt);
        command
    }

    fn input_done(&mut self, attempt: Attempt) -> Command {
        self.is_approved = false;
        match (attempt.plan.next.filter(|_| self.resume.is_none()), attempt.plan.input, attempt.plan.element) {
            (Some(part), Input::On(field, _), Some(facts)) => {
                (self.seeker.part, self.seeker.filled) = (part, Some((field, facts)));
                self.watch_target()
            }
            _ => self.step_done(),
        }
    }

    fn step_done(&mut self) -> Command {
        self.leave_step(StepStatus::Completed)
    }

    fn leave_step(&mut self, status: StepStatus) -> Command {
        let (index, now) = (self.seeker.index, self.run.now);
        self.steps[index] = StepReport::new(status, self.steps[index].took + (now - self.seeker.since));
        if let Some(interrupted) = self.resume.take() {
            return self.seek_step(interrupted);
        }
        self.close_trial();
        self.span = self.span.map(|(first, _)| (first, now));
        if index + 1 < self.steps.len() {
            self.seek_step(Seeker::new(index + 1, now))
        } else {
            self.watch(Watch::Saving)
        }
    }
}
