//! What the journal is told of each input.

use wbc_compiler::scope::web_url;
use wbc_compiler::workflow::ExpectedKind;

use super::Machine;
use super::phase::Phase;
use crate::Landmark;
use crate::plan::Plan;
use crate::protocol::{Command, Entry, Mark};
use crate::verify::Attempt;

impl Machine {
    /// What says which record the run is on, if it could be resumed after this entry.
    pub fn landmarks(&self, entry: Entry) -> Vec<Landmark> {
        let steps = &self.run.workflow.steps;
        let (expected, is_ahead) = (&steps[entry.step].expected, entry.mark == Mark::Intent);
        if !entry.write || entry.step + 1 == steps.len() || (is_ahead && expected.new_record) {
            return Vec::new();
        }
        let is_to_leave = is_ahead && (expected.page.is_some() || expected.kind == ExpectedKind::UrlChanged);
        self.run.records.landmarks(web_url(&self.address).filter(|_| !is_to_leave).as_ref())
    }

    /// Typing is a write too where the recording saw the page save it.
    pub(super) fn is_write(&self, index: usize, plan: &Plan) -> bool {
        let expected = &self.run.step(index).expected;
        (plan.writes && !expected.no_write) || (plan.next.is_none() && !expected.writes.is_empty())
    }

    /// Whether the page has sent a write for an input that was taken for none.
    pub(super) fn wrote_unannounced(&self) -> bool {
        self.run.traffic.wrote_since(self.last_journalled_write + 1)
    }

    pub(super) fn journal(
        &mut self,
        mark: Mark,
        attempt: Box<Attempt>,
        then: impl FnOnce(Box<Attempt>) -> Phase,
    ) -> Command {
        self.journal_as(mark, self.is_write(attempt.index, &attempt.plan), attempt, then)
    }

    pub(super) fn journal_as(
        &mut self,
        mark: Mark,
        write: bool,
        attempt: Box<Attempt>,
        then: impl FnOnce(Box<Attempt>) -> Phase,
    ) -> Command {
        let is_result = matches!(mark, Mark::Halfway | Mark::Confirmed);
        let write = write || (is_result && self.wrote_unannounced());
        if write && is_result {
            self.last_journalled_write = self.run.traffic.inputs();
        }
        let entry = Entry { step: attempt.index, mark, write };
        self.phase = then(attempt);
        Command::Journal(entry)
    }
}
