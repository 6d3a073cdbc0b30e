//! The changes that a hand-off makes to the workflow. They never touch a step that is done, except to note what it did.

use std::time::Duration;

use wbc_compiler::scope::{has_trailing_slash, web_url};
use wbc_compiler::workflow::{Action, Expected, ExpectedKind, Step, Write};

use super::handoff::Trial;
use super::phase::{Phase, Watch};
use super::{Machine, Start};
use crate::Problem;
use crate::facts::{Kind, Layer, Page};
use crate::help::Help;
use crate::outcome::{StepReport, StepStatus};
use crate::proposal::Written;
use crate::protocol::{Command, Gesture, Input, Mark};
use crate::run::ADDED_STEP;
use crate::seek::Seeker;
use crate::verify::{Attempt, Verdict};

impl Machine {
    pub(super) fn begin_trial(&mut self, mut step: Step, trial: Trial) {
        let index = self.seeker.index;
        if trial.replaced.is_some() {
            self.run.workflow.steps[index] = step;
        } else {
            let is_free = |id: &String| self.run.workflow.steps.iter().all(|step| step.id != *id);
            step.id = (1..).map(|number| format!("{ADDED_STEP}{number}")).find(is_free).unwrap_or_default();
            step.scope = step.scope.filter(|_| !self.handoff.is_blindfolded);
            self.handoff.added.push(step.id.clone());
            self.run.workflow.steps.insert(index, step);
            self.steps.insert(index, StepReport::new(StepStatus::NotRun, Duration::ZERO));
            self.matched.insert(index, None);
        }
        self.handoff.edits += 1;
        (self.handoff.trial, self.handoff.stand_in, self.step_approved) = (Some(trial), None, None);
    }

    /// Takes back a proposal of which nothing was sent, and says whether there was one.
    pub(super) fn withdraw_trial(&mut self) -> bool {
        let Some(trial) = self.handoff.trial.take() else { return false };
        match trial.replaced {
            Some(step) => self.run.workflow.steps[self.seeker.index] = step,
            None => {
                self.remove_step(self.seeker.index);
                self.handoff.added.pop();
            }
        }
        self.handoff.edits += 1;
        self.seeker = Seeker::new(self.seeker.index, self.run.now);
        true
    }

    pub(super) fn remove_step(&mut self, index: usize) -> Step {
        self.steps.remove(index);
        self.matched.remove(index);
        self.run.workflow.steps.remove(index)
    }

    /// Notes a confirmed input. An added step gets what it was seen to do as its expected effect.
    pub(super) fn learn(&mut self, attempt: &Attempt, page: &Page) {
        let (run, index) = (&self.run, attempt.index);
        let input = run.traffic.inputs();
        if let Some(element) =
            attempt.plan.element.clone().filter(|_| self.settings.help != Help::None && attempt.plan.writes)
        {
            let (submits, reached_server, typed) =
                (attempt.plan.submits, run.traffic.wrote_since(input), run.typed_so_far(index + 1));
            let submits = submits && (reached_server || element.submits.is_some() || element.kind == Kind::Field);
            self.handoff.written.push(Written {
                element,
                page: attempt.before.url.clone(),
                submits,
                reached_server,
                typed,
            });
        }
        let Some(trial) = self.handoff.trial.as_ref().filter(|trial| trial.replaced.is_none() && self.resume.is_none())
        else {
            return;
        };
        if self.settings.help == Help::Repair {
            self.handoff.added_writes.extend(run.traffic.endpoints_written_since(input));
        }
        let seen = run.traffic.writes_since(input).filter_map(|tracked| {
            let url = run.scope_of(&web_url(&tracked.request.url)?)?;
            Some(Write { method: tracked.request.method.clone(), url, status_class: tracked.status_class()? })
        });
        let step = run.step(index);
        let arrived =
            page.address().and_then(|url| run.scope_of(&url)).filter(|scope| Some(scope) != step.scope.as_ref());
        let floats = attempt.plan.element.as_ref().is_some_and(|element| element.layer != Layer::Page);
        let is_optional = floats && arrived.is_none() && matches!(step.action, Action::ClickAx {});
        let expected = Expected {
            kind: if arrived.is_some() { ExpectedKind::UrlChanged } else { ExpectedKind::ToolSuccess },
            page: arrived,
            writes: seen.collect(),
            no_write: step.writes()
                && !run.traffic.wrote_since(input)
                && !page.sends_messages
                && !attempt.before.sends_messages,
            ..Expected::default()
        };
        if attempt.plan.next.is_none() {
            self.handoff.stand_in =
                self.may_stand_in(attempt, trial).then(|| Box::new(Attempt { index: index + 1, ..attempt.clone() }));
            let step = &mut self.run.workflow.steps[index];
            (step.expected, step.optional) = (expected, is_optional);
        }
    }

    /// Whether the failed step's own recorded effect could show that this input has done its work.
    fn may_stand_in(&self, attempt: &Attempt, trial: &Trial) -> bool {
        let failed = self.run.step(attempt.index + 1);
        let expected = &failed.expected;
        let only_moves = expected.writes.is_empty()
            && (expected.no_write || failed.target.as_ref().is_some_and(|target| target.has_role(&["link"])));
        let leads_to_plain_page =
            expected.page.as_ref().is_some_and(|page| !page.has_record() && Some(page) != failed.scope.as_ref());
        let is_same_gesture = trial.was_near && matches!(attempt.plan.input, Input::On(_, Gesture::Click));
        let has_own_sign = !expected.writes.is_empty()
            || expected.page.is_some()
            || !expected.statuses.is_empty()
            || !expected.headings.is_empty();
        let is_named_by_value =
            failed.targets().flat_map(|target| target.templates()).any(|text| text.as_literal().is_none());
        matches!(failed.action, Action::Click { .. } | Action::ClickAx {})
            && ((is_same_gesture && has_own_sign) || (only_moves && leads_to_plain_page && !is_named_by_value))
    }

    /// If the failed step's postcondition holds, the last added step takes its place.
    pub(super) fn take_stand_in(&mut self, page: &Page) -> Option<Command> {
        let Verdict::Confirmed(records) = self.handoff.stand_in.as_ref()?.assess(&self.run, page) else { return None };
        let index = self.seeker.index - 1;
        let Step { id, expected, .. } = self.remove_step(index + 1);
        let step = &mut self.run.workflow.steps[index];
        (step.id, step.expected, step.optional) = (id, expected, false);
        self.run.records = records;
        self.run.entered.clear();
        self.handoff.edits += 1;
        self.seeker = Seeker::new(index, self.run.now);
        Some(self.step_done())
    }

    /// The run begins on the page that it has found itself on, and the helper is to find the way from there.
    pub(super) fn start_elsewhere(&mut self, problem: Problem) -> Command {
        let start = self.run.workflow.start.scope.clone();
        if self.settings.help != Help::Repair || self.seeker.index > 0 {
            return self.stop(problem);
        }
        if let Start::At(given) = &self.settings.start {
            self.run.records.bind(&start, given);
        }
        self.run.workflow.steps[0].scope.get_or_insert(start);
        if !self.may_hand_off(&problem) {
            return self.stop(problem);
        }
        let found = web_url(&self.run.address).filter(|url| self.run.is_on_own_origin(url));
        self.handoff.is_blindfolded = found.is_none();
        if let Some((scope, url)) = found.and_then(|url| Some((self.run.scope_of(&url)?, url))) {
            let trailing_slash = has_trailing_slash(&url);
            self.run.workflow.start = wbc_compiler::workflow::Start { scope, trailing_slash };
        }
        self.span = Some((self.run.now, self.run.now));
        self.seeker = Seeker::new(0, self.run.now);
        self.hand_off(problem)
    }

    /// A link that has led to a page before the recorded one has done all it can, and has written nothing. The next
    /// step's scope still demands the recorded page.
    pub(super) fn is_on_a_detour(&self, attempt: &Attempt, problem: &Problem) -> bool {
        let (run, expected) = (&self.run, &self.run.step(attempt.index).expected);
        let is_link = attempt.plan.element.as_ref().is_some_and(|element| element.href.is_some());
        let only_moves = is_link || expected.no_write || matches!(attempt.plan.input, Input::Open(_));
        let asks_only_for_page = expected.writes.is_empty() && expected.statuses.is_empty() && !expected.download;
        let is_checked_next = run
            .workflow
            .steps
            .get(attempt.index + 1)
            .is_some_and(|next| expected.page.is_some() && (next.scope.is_none() || next.scope == expected.page));
        let has_moved = run.address != attempt.before.url && run.address.starts_with("http");
        self.settings.help == Help::Repair
            && matches!(problem, Problem::WrongDestination { .. })
            && (only_moves && asks_only_for_page && is_checked_next && has_moved)
            && !run.traffic.wrote_since(run.traffic.inputs())
    }

    pub(super) fn take_detour(&mut self, attempt: Box<Attempt>, problem: Problem) -> Command {
        let link = attempt.plan.element.as_ref().and_then(|element| web_url(element.href.as_deref()?));
        let page = web_url(&self.run.address).and_then(|url| self.run.scope_of(&url));
        self.run.workflow.steps[attempt.index + 1].scope = self.run.step(attempt.index).expected.page.clone();
        let expected = &mut self.run.workflow.steps[attempt.index].expected;
        if let Some((family, link)) = expected.page.as_ref().zip(link) {
            self.run.records.bind(family, &link);
        }
        *expected =
            Expected { kind: ExpectedKind::UrlChanged, page, no_write: expected.no_write, ..Expected::default() };
        self.handoff.edits += 1;
        self.handoff.detour = Some(problem);
        self.journal(Mark::Confirmed, attempt, Phase::Confirming)
    }

    /// The current step is done. Says what the helper is to hear of that, or ends its turn.
    pub(super) fn close_trial(&mut self) {
        match self.handoff.trial.take() {
            Some(Trial { replaced: None, .. }) => {
                let step = self.run.values.mask(&self.run.step(self.seeker.index).to_string());
                let mishap = self.conversation.mishap.take();
                self.handoff.step_worked = Some(mishap.is_none());
                self.handoff.feedback =
                    Some(mishap.map_or(format!("Done: {step}."), |mishap| format!("Tried to {step}, but {mishap}.")));
            }
            _ => self.end_hand_off(),
        }
        // The page has had its time already.
        self.handoff.problem = self.handoff.detour.take().or(self.handoff.problem.take());
    }

    pub(super) fn give_up_or_hand_off(&mut self, watch: Watch, problem: Problem) -> Command {
        match watch {
            Watch::Start if matches!(problem, Problem::StartOutsideScope { .. }) => self.start_elsewhere(problem),
            Watch::Target if self.may_hand_off(&problem) => self.hand_off(problem),
            Watch::Effect(attempt) if self.is_on_a_detour(&attempt, &problem) => self.take_detour(attempt, problem),
            watch => self.give_up(&watch, problem),
        }
    }
}
