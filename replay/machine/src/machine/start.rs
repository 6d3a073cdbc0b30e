//! Getting onto the start page.

use super::phase::{Phase, Watch};
use super::{Machine, Start};
use crate::facts::{Page, Query};
use crate::protocol::{Command, Input};
use crate::records::Records;
use crate::seek::Seeker;
use crate::{Problem, Question};

impl Machine {
    pub(super) fn begin(&mut self) -> Command {
        match (self.gate.before_run(&self.run.workflow), &self.settings.start) {
            (Some(question), _) => self.ask(question),
            (None, Start::At(url)) => {
                self.phase = Phase::Opening;
                Command::Dispatch(Input::Open(url.clone()), Query::default(), self.run.timeout)
            }
            (None, Start::OpenTab) => self.watch(Watch::Start),
        }
    }

    pub(super) fn arrive(&mut self, page: &Page) -> Command {
        if self.settings.help.is_chat() {
            return self.first_step();
        }
        // A task has no recorded start, so it begins wherever its address leads on that site.
        let found = page.address().and_then(|url| self.run.scope_of(&url)).filter(|_| self.is_open_end());
        if let Some(scope) = found.filter(|scope| scope.origin == self.run.workflow.start.scope.origin) {
            self.run.workflow.start.scope = scope;
        }
        let start = self.run.workflow.start.clone();
        let uses_open_tab = matches!(self.settings.start, Start::OpenTab);
        if let Some(url) =
            start.url().filter(|_| uses_open_tab && self.seeker.index == 0 && !page.url.starts_with("http"))
        {
            self.settings.start = Start::At(url);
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
            return if may_move_on {
                self.wait(Watch::Start, problem)
            } else {
                self.give_up_or_hand_off(Watch::Start, problem)
            };
        };
        if !self.run.has_loaded(page) {
            return self.wait(Watch::Start, Problem::NotLoaded);
        }
        if let Some(failure) = self.run.load_failure(page) {
            return self.stop(failure);
        }
        let mut asked_for = Records::default();
        if let Start::At(given) = &self.settings.start {
            asked_for.bind(&start.scope, given);
        }
        if !asked_for.allow(&start.scope, &url) {
            return self.stop(Problem::WrongRecord);
        }
        self.run.records.bind(&start.scope, &url);
        if self.run.records.landmarks(Some(&url)).iter().any(&self.is_elsewhere) {
            return self.stop(Problem::ResumedElsewhere);
        }
        if uses_open_tab && start.scope.has_record() && !self.is_open_end() {
            return self.ask(Question::UseOpenTab { page: self.run.shown(&page.url) });
        }
        self.first_step()
    }

    pub(super) fn first_step(&mut self) -> Command {
        self.span = Some((self.run.now, self.run.now));
        self.seek_step(Seeker::new(self.seeker.index, self.run.now))
    }
}
