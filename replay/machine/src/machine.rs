//! The life of a run. For each input of each step:
//!
//! 1. look until the page is in scope and the target resolves,
//! 2. pass the gates,
//! 3. aim, which sends nothing and may be repeated,
//! 4. journal the intent,
//! 5. dispatch, and go back to 1 only if it is certain that the page got nothing,
//! 6. look until the recorded effect shows,
//! 7. journal the result.

mod ending;
mod phase;

use std::time::Duration;

use url::Url;
use wbc_compiler::Workflow;
use wbc_compiler::scope::{Origin, web_url};
use wbc_compiler::workflow::{Action, DialogKind};

use self::phase::{Phase, Watch};
use crate::facts::{Listeners, OpenDialog, Page, Query, Report, Timing};
use crate::gate::{self, Consent, Gate, Question};
use crate::outcome::{StepReport, StepStatus};
use crate::pattern::Pattern;
use crate::plan::Plan;
use crate::protocol::{Command, Delivery, Entry, Event, Gesture, Input, Mark, Obstacle, Receipt};
use crate::readback::Wish;
use crate::records::Records;
use crate::run::{Entered, Run};
use crate::seek::{self, Seeker};
use crate::verify::{self, Attempt};
use crate::{Output, Problem, Values, finish};

/// Some changes, such as to a style sheet or a field's value, raise no event. A look never waits longer than this.
const BACKSTOP: Duration = Duration::from_millis(50);
/// How long a sign of failure must last.
const DOUBT_GRACE: Duration = Duration::from_millis(300);
const EXPLORING_LIMIT: Duration = Duration::from_secs(120);
/// How often in one run the page may undo what was entered.
const MOST_RESETS: usize = 3;

pub enum Start {
    /// Open this address first.
    At(Url),
    /// Work in the tab as it is; an empty one is sent to the start page.
    OpenTab,
}

pub struct Settings {
    pub start: Start,
    /// The longest wait for any one thing: a page, a target, an effect.
    pub timeout: Duration,
    pub consent: Consent,
}

pub struct Machine {
    run: Run,
    gate: Gate,
    start: Start,
    phase: Phase,
    seeker: Seeker,
    /// The query of the look that is under way.
    asked: Query,
    /// The page that confirmed the last input, if it also answers the next one's query.
    looked_ahead: Option<Page>,
    /// When the current wait began, and why it goes on.
    waiting_since: Duration,
    last_problem: Option<Problem>,
    submit_approved: bool,
    /// The step to return to after an earlier one is entered again.
    resume: Option<Seeker>,
    resets: Vec<usize>,
    steps: Vec<StepReport>,
    /// When the start page had loaded, and when the last step was verified.
    span: Option<(Duration, Duration)>,
}

impl Machine {
    pub fn new(workflow: Workflow, values: Values, settings: Settings) -> Self {
        Self {
            gate: Gate::new(&workflow, settings.consent),
            steps: vec![StepReport { status: StepStatus::NotRun, took: Duration::ZERO }; workflow.steps.len()],
            run: Run::new(workflow, values, settings.timeout),
            start: settings.start,
            phase: Phase::Begin,
            seeker: Seeker::new(0, Duration::ZERO),
            asked: Query::default(),
            looked_ahead: None,
            waiting_since: Duration::ZERO,
            last_problem: None,
            submit_approved: false,
            resume: None,
            resets: Vec::new(),
            span: None,
        }
    }

    /// Takes the answer to the last command, or [`Event::Begin`], and the time since the run began.
    pub fn advance(&mut self, event: Event, now: Duration) -> Command {
        self.run.now = now;
        match (std::mem::replace(&mut self.phase, Phase::Over), event) {
            (phase, Event::Broken(why)) => self.cut_short(&phase, Problem::Broken(self.run.values.mask(&why))),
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
            (phase, _) => self.cut_short(&phase, Problem::Broken("an event did not answer the last command".into())),
        }
    }

    fn begin(&mut self) -> Command {
        match (self.gate.before_run(&self.run.workflow), &self.start) {
            (Some(question), _) => self.ask(question),
            (None, Start::At(url)) => {
                self.phase = Phase::Opening;
                Command::Dispatch(Input::Open(url.clone()), Query::default(), self.run.timeout)
            }
            (None, Start::OpenTab) => self.watch(Watch::Start),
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
            (Some(true), Question::Submit { .. }) => self.submit_approved = true,
            (Some(true), Question::UseOpenTab { .. }) => return self.first_step(),
        }
        // The page may have changed while a person thought.
        if self.span.is_some() { self.watch(Watch::Target) } else { self.begin() }
    }

    /// Starts a new wait with a look at once.
    fn watch(&mut self, watch: Watch) -> Command {
        (self.waiting_since, self.last_problem) = (self.run.now, None);
        self.look(watch, Duration::ZERO)
    }

    fn time_left(&self, watch: &Watch) -> Duration {
        let own = match (watch, &self.run.step(self.seeker.index).action) {
            (Watch::Target, Action::WaitForElement { timeout: Some(ms), .. }) => Duration::from_secs_f64(ms / 1000.0),
            _ => Duration::ZERO,
        };
        (self.waiting_since + self.run.timeout.max(own)).saturating_sub(self.run.now)
    }

    fn look(&mut self, watch: Watch, wait: Duration) -> Command {
        self.asked = match &watch {
            Watch::Start => Query::default(),
            Watch::Target => self.seeker.query(&self.run),
            Watch::Effect(attempt) => self.effect_query(attempt),
            Watch::Saving => finish::query(&self.run),
        };
        let left = self.time_left(&watch);
        self.phase = Phase::Looking(watch);
        Command::Look(self.asked.clone(), Timing { wait: wait.min(left), limit: left + BACKSTOP })
    }

    /// What the input after this one will look for, if the look that confirms this one can find that too.
    fn query_ahead(&self, attempt: &Attempt) -> Option<Query> {
        let next = match attempt.plan.next {
            _ if self.resume.is_some() => return None,
            Some(part) => Seeker { part, ..Seeker::new(attempt.index, self.run.now) },
            None if attempt.index + 1 < self.steps.len() => Seeker::new(attempt.index + 1, self.run.now),
            None => return None,
        };
        Some(next.query(&self.run)).filter(|query| !query.unload)
    }

    fn effect_query(&self, attempt: &Attempt) -> Query {
        let (own, ahead) = (attempt.query(&self.run), self.query_ahead(attempt).unwrap_or_default());
        Query {
            search: ahead.search,
            headings: own.headings || ahead.headings,
            messages: own.messages || ahead.messages,
            frames: own.frames || ahead.frames,
            ..own
        }
    }

    /// Looks for the target, unless the last look has done so already.
    fn watch_target(&mut self) -> Command {
        let Some(page) = self.looked_ahead.take() else { return self.watch(Watch::Target) };
        (self.waiting_since, self.last_problem) = (self.run.now, None);
        self.seek(&page)
    }

    fn wait(&mut self, watch: Watch, problem: Problem) -> Command {
        if self.time_left(&watch).is_zero() {
            return self.give_up(&watch, problem);
        }
        self.last_problem = Some(problem);
        self.look(watch, BACKSTOP)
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
            let pending = self.run.traffic.pending_write().map(|write| self.run.request_problem(write));
            let problem = pending.or(self.last_problem.take()).unwrap_or(Problem::NotLoaded);
            return self.wait(watch, problem);
        };
        match &mut watch {
            Watch::Start => self.arrive(&page),
            Watch::Target => self.seek(&page),
            Watch::Effect(attempt) => match attempt.assess(&self.run, &page) {
                verify::Verdict::Confirmed(records) => {
                    self.run.records = records;
                    self.remember(attempt, &page);
                    self.looked_ahead = self.query_ahead(attempt).map(|_| page);
                    let Watch::Effect(attempt) = watch else { unreachable!("matched above") };
                    self.journal(Mark::Confirmed, attempt, Phase::Confirming)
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

    fn doubt(&mut self, watch: Watch, problem: Problem) -> Command {
        match self.run.now - *self.run.doubted_since.get_or_insert(self.run.now) {
            lasted if lasted >= DOUBT_GRACE && !self.run.traffic.is_fetching(self.run.now) => {
                self.give_up(&watch, problem)
            }
            _ => self.wait(watch, problem),
        }
    }

    fn switch_tab(&mut self, watch: Watch, tab: u32) -> Command {
        if self.time_left(&watch).is_zero() {
            return self.give_up(&watch, Problem::NotLoaded);
        }
        self.phase = Phase::Detour(watch, None);
        Command::SwitchTab(tab)
    }

    fn answer_dialog(&mut self, mut watch: Watch, open: &OpenDialog) -> Command {
        let (mut accept, mut text, mut problem) = (open.kind == DialogKind::Alert, None, None);
        let recorded = self.run.step(self.seeker.index).dialog.as_ref().filter(|dialog| {
            let says_the_same = || Pattern::new(&dialog.message, &self.run.values).matches(&open.message);
            dialog.kind == open.kind && (open.kind == DialogKind::BeforeUnload || says_the_same())
        });
        match (&mut watch, recorded) {
            (Watch::Effect(attempt), Some(dialog)) if !attempt.saw_recorded_dialog => {
                attempt.saw_recorded_dialog = true;
                (accept, text) = (dialog.accept, dialog.text.as_ref().map(|marker| self.run.values.get(marker).into()));
            }
            (Watch::Effect(attempt), _) if accept => attempt.native_alert = Some(open.message.clone()),
            _ if accept => {}
            _ if open.kind == DialogKind::BeforeUnload => problem = Some(Problem::Unsaved),
            _ => problem = Some(Problem::UnexpectedDialog(self.run.quoted(&open.message))),
        }
        let endless = self.time_left(&watch).is_zero().then(|| Problem::Alert(self.run.quoted(&open.message)));
        self.phase = Phase::Detour(watch, problem.or(endless));
        Command::AnswerDialog { accept, text }
    }

    fn arrive(&mut self, page: &Page) -> Command {
        let start = self.run.workflow.start.clone();
        let uses_open_tab = matches!(self.start, Start::OpenTab);
        if let Some(url) = start.url().filter(|_| uses_open_tab && !page.url.starts_with("http")) {
            self.start = Start::At(url);
            return self.begin();
        }
        let Some(url) = page.address().filter(|url| start.scope.matches(url)) else {
            let outside =
                Problem::StartOutsideScope { wanted: start.scope.to_string(), found: self.run.shown(&page.url) };
            let may_move_on = !self.run.has_loaded(page)
                || page.timers_from_load
                || page.quiet_ms < 500
                || self.run.traffic.is_fetching(self.run.now);
            let problem = self.run.load_failure(page).unwrap_or(outside);
            return if may_move_on { self.wait(Watch::Start, problem) } else { self.stop(problem) };
        };
        if !self.run.has_loaded(page) {
            return self.wait(Watch::Start, Problem::NotLoaded);
        }
        if let Some(failure) = self.run.load_failure(page) {
            return self.stop(failure);
        }
        let mut asked_for = Records::default();
        if let Start::At(given) = &self.start {
            asked_for.bind(&start.scope, given);
        }
        if !asked_for.allow(&start.scope, &url) {
            return self.stop(Problem::WrongRecord);
        }
        self.run.records.bind(&start.scope, &url);
        if uses_open_tab && start.scope.has_record() {
            return self.ask(Question::UseOpenTab { page: self.run.shown(&page.url) });
        }
        self.first_step()
    }

    fn first_step(&mut self) -> Command {
        self.span = Some((self.run.now, self.run.now));
        self.seek_step(Seeker::new(0, self.run.now))
    }

    fn seek_step(&mut self, seeker: Seeker) -> Command {
        self.seeker = seeker;
        self.watch_target()
    }

    fn seek(&mut self, page: &Page) -> Command {
        match self.seeker.assess(&self.run, page) {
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
                    self.run.values.add_output(&id, text);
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
            seek::Verdict::Act(plans) => match self.question_before(&plans[0], page) {
                Some(question) => self.ask(question),
                None => self.aim(plans, page, Obstacle::Gone),
            },
        }
    }

    /// Does an earlier step, then returns to the current one.
    fn go_back_to(&mut self, index: usize) -> Command {
        self.resume = Some(std::mem::replace(&mut self.seeker, Seeker::new(index, self.run.now)));
        self.watch(Watch::Target)
    }

    fn count_reset(&mut self, index: usize) -> bool {
        self.resets.push(index);
        self.resets.iter().filter(|&&reset| reset == index).count() <= MOST_RESETS
    }

    /// A page that comes to life late empties its fields, and a mask may take only single keys. Replacing a field's
    /// text again repeats no write.
    fn should_type_again(&mut self, attempt: &Attempt, page: &Page) -> bool {
        let Some(field) = &attempt.plan.element else { return false };
        let is_safe = !attempt.plan.writes && !self.run.traffic.wrote_since(self.run.traffic.inputs());
        let is_worth_it =
            page.field(field.handle) == Some(&field.state) || !self.run.typing_by_keys.contains(&field.handle);
        let again =
            is_safe && is_worth_it && self.run.now - attempt.sent_at >= DOUBT_GRACE && self.count_reset(attempt.index);
        self.run.typing_by_keys.extend(again.then_some(field.handle));
        again
    }

    fn question_before(&self, plan: &Plan, page: &Page) -> Option<Question> {
        let step = self.run.step(self.seeker.index);
        let frame = plan.element.as_ref().and_then(|element| element.frame.as_deref()).and_then(web_url);
        let origin = frame
            .or(page.address())
            .as_ref()
            .and_then(Origin::of)
            .unwrap_or(self.run.workflow.start.scope.origin.clone());
        self.gate.before_step(step, &origin).or_else(|| {
            let form = plan.element.as_ref().and_then(|element| element.form);
            let entered = self.run.entered.iter().filter(|entered| form.is_none() || entered.form == form);
            let fields = entered.map(|entered| self.run.step(entered.step).to_string()).collect();
            let question = Question::Submit { host: gate::host_of(&origin), step: step.to_string(), fields };
            (plan.submits && !self.submit_approved && !self.gate.covers(&origin)).then_some(question)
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
        let input = attempt.plan.input.clone();
        self.phase = Phase::Aiming(Box::new(attempt), plans);
        Command::Aim(input, self.run.timeout)
    }

    fn journal(&mut self, mark: Mark, attempt: Box<Attempt>, then: impl FnOnce(Box<Attempt>) -> Phase) -> Command {
        let entry = Entry {
            step: attempt.index,
            mark,
            write: attempt.plan.writes && !self.run.step(attempt.index).expected.no_write,
        };
        self.phase = then(attempt);
        Command::Journal(entry)
    }

    fn dispatch(&mut self, mut attempt: Box<Attempt>) -> Command {
        self.run.traffic.note_input(attempt.before.address().as_ref());
        self.run.doubted_since = None;
        if (attempt.plan.writes || attempt.plan.wish.is_some()) && !self.run.step(attempt.index).expected.no_write {
            self.run.last_write_input = Some(self.run.traffic.inputs());
        }
        attempt.sent_at = self.run.now;
        let command = Command::Dispatch(attempt.plan.input.clone(), self.effect_query(&attempt), self.run.timeout);
        self.phase = Phase::Sending(attempt);
        command
    }

    /// Notes what a confirmed input entered, sent off or downloaded.
    fn remember(&mut self, attempt: &Attempt, page: &Page) {
        let (run, plan) = (&mut self.run, &attempt.plan);
        let id = run.step(attempt.index).id.clone();
        if run.downloads.len() > attempt.downloads_before {
            run.downloaded_by.insert(id.clone(), attempt.downloads_before);
        }
        // What this input changed in other fields, as a radio button does in its group, the recording changed too.
        let was_intact =
            |entered: &Entered| attempt.before.field(entered.field).is_some_and(|state| entered.wish.is_met_by(state));
        let is_intact =
            |entered: &Entered| page.field(entered.field).is_some_and(|state| entered.wish.is_met_by(state));
        let only_types = matches!(plan.input, Input::On(_, Gesture::Fill { .. }));
        run.entered.retain(|entered| {
            page.field(entered.field).is_some() && (only_types || is_intact(entered) || !was_intact(entered))
        });
        match (&plan.element, &plan.wish, &plan.input) {
            (.., Input::On(_, Gesture::Attach(_))) => {}
            (Some(element), Some(wish), _) => {
                run.entered.retain(|entered| entered.field != element.handle);
                let (field, form, before) = (element.handle, element.form, element.state.clone());
                run.entered.push(Entered {
                    step: attempt.index,
                    field,
                    form,
                    wish: wish.clone(),
                    before,
                    was_heard: element.listeners == Listeners::Near,
                    input: run.traffic.inputs(),
                });
                run.forms.extend(form.map(|form| (id, form)));
            }
            (Some(element), ..) if plan.submits && (element.submits.is_some() || element.state.value.is_some()) => {
                run.entered.retain(|entered| entered.form != element.form);
            }
            // A click or key just after typing takes that text: as a search, a tag or a suggestion.
            _ if plan.writes => drop(
                run.entered
                    .pop_if(|last| last.input + 1 == run.traffic.inputs() && !matches!(last.wish, Wish::Checked(_))),
            ),
            _ => {}
        }
    }

    fn input_done(&mut self, attempt: Attempt) -> Command {
        self.submit_approved = false;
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
        self.steps[index] = StepReport { status, took: self.steps[index].took + (now - self.seeker.since) };
        if let Some(interrupted) = self.resume.take() {
            return self.seek_step(interrupted);
        }
        self.span = self.span.map(|(first, _)| (first, now));
        if index + 1 < self.steps.len() {
            self.seek_step(Seeker::new(index + 1, now))
        } else {
            self.watch(Watch::Saving)
        }
    }
}
