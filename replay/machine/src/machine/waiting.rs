//! Looking at the page until something holds or time runs out, and what may come between two looks.

use std::time::Duration;

use wbc_compiler::workflow::{Action, DialogKind};

use super::phase::{Phase, Watch};
use super::{DOUBT_GRACE, Machine};
use crate::facts::{OpenDialog, Query, Timing};
use crate::pattern::Pattern;
use crate::protocol::{Command, Obstacle};
use crate::seek::Seeker;
use crate::verify::Attempt;
use crate::{Problem, finish};

/// Some changes, such as to a style sheet or a field's value, raise no event. A look never waits longer than this.
const BACKSTOP: Duration = Duration::from_millis(50);
/// Nor does an animation that uncovers a target, which is therefore looked at in each frame.
const FRAME: Duration = Duration::from_millis(16);
const LONGEST_ANIMATION: Duration = Duration::from_secs(1);

impl Machine {
    /// Starts a new wait with a look at once.
    pub(super) fn watch(&mut self, watch: Watch) -> Command {
        (self.waiting_since, self.last_problem) = (self.run.now, None);
        self.look(watch, Duration::ZERO)
    }

    pub(super) fn time_left(&self, watch: &Watch) -> Duration {
        let own = match (watch, &self.run.step(self.seeker.index).action) {
            (Watch::Target, Action::WaitForElement { timeout: Some(ms), .. }) => Duration::from_secs_f64(ms / 1000.0),
            _ => Duration::ZERO,
        };
        (self.waiting_since + self.run.timeout.max(own)).saturating_sub(self.run.now)
    }

    pub(super) fn look(&mut self, watch: Watch, wait: Duration) -> Command {
        self.asked = match &watch {
            Watch::Start => Query::default(),
            Watch::Target if self.handoff.stand_in.is_some() => {
                Query { headings: true, messages: true, ..self.seeker.query(&self.run) }
            }
            Watch::Target => self.seeker.query(&self.run),
            Watch::Effect(attempt) => self.effect_query(attempt),
            Watch::Saving => finish::query(&self.run),
        };
        let left = self.time_left(&watch);
        self.phase = Phase::Looking(watch);
        Command::Look(self.asked.clone(), Timing { wait: wait.min(left), limit: left + BACKSTOP })
    }

    /// What the input after this one will look for, if the look that confirms this one can find that too.
    pub(super) fn query_ahead(&self, attempt: &Attempt) -> Option<Query> {
        let next = match attempt.plan.next {
            _ if self.resume.is_some() || self.handoff.trial.is_some() => return None,
            Some(part) => Seeker { part, ..Seeker::new(attempt.index, self.run.now) },
            None if attempt.index + 1 < self.steps.len() => Seeker::new(attempt.index + 1, self.run.now),
            None => return None,
        };
        Some(next.query(&self.run)).filter(|query| !query.unload)
    }

    pub(super) fn effect_query(&self, attempt: &Attempt) -> Query {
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
    pub(super) fn watch_target(&mut self) -> Command {
        let Some(page) = self.looked_ahead.take() else { return self.watch(Watch::Target) };
        (self.waiting_since, self.last_problem) = (self.run.now, None);
        self.seek(&page)
    }

    pub(super) fn wait(&mut self, watch: Watch, problem: Problem) -> Command {
        if self.time_left(&watch).is_zero() || self.is_helpers_turn(&watch, &problem) {
            return self.give_up_or_hand_off(watch, problem);
        }
        let is_animated = matches!(problem, Problem::TargetBlocked(Obstacle::Covered | Obstacle::Moving))
            && self.run.now - self.waiting_since < LONGEST_ANIMATION;
        self.last_problem = Some(problem);
        self.look(watch, if is_animated { FRAME } else { BACKSTOP })
    }

    pub(super) fn doubt(&mut self, watch: Watch, problem: Problem) -> Command {
        match self.run.now - *self.run.doubted_since.get_or_insert(self.run.now) {
            lasted if lasted >= DOUBT_GRACE && !self.run.traffic.is_fetching(self.run.now) => {
                self.give_up(&watch, problem)
            }
            _ => self.wait(watch, problem),
        }
    }

    pub(super) fn switch_tab(&mut self, watch: Watch, tab: u32) -> Command {
        if self.time_left(&watch).is_zero() {
            return self.give_up(&watch, Problem::NotLoaded);
        }
        self.phase = Phase::Detour(watch, None);
        Command::SwitchTab(tab)
    }

    pub(super) fn answer_dialog(&mut self, mut watch: Watch, open: &OpenDialog) -> Command {
        if self.settings.help.is_chat() && open.kind != DialogKind::Alert {
            return self.ask_about_dialog(watch, open);
        }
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
}
