//! Keeping track of what was entered, and entering it again when the page has undone it.

use super::phase::Watch;
use super::{DOUBT_GRACE, Machine};
use crate::facts::{Listeners, Page};
use crate::protocol::{Command, Gesture, Input};
use crate::readback::Wish;
use crate::run::Entered;
use crate::seek::Seeker;
use crate::verify::Attempt;

/// How often in one run the page may undo what was entered.
const MOST_RESETS: usize = 3;

impl Machine {
    /// Notes what a confirmed input entered, sent off or downloaded.
    pub(super) fn remember(&mut self, attempt: &Attempt, page: &Page) {
        let (run, plan) = (&mut self.run, &attempt.plan);
        let id = run.step(attempt.index).id.clone();
        if run.downloads.len() > attempt.downloads_before {
            run.downloaded_by.insert(id.clone(), attempt.downloads_before);
        }
        let sends_form = plan.submits && plan.element.as_ref().is_some_and(|element| element.submits.is_some());
        if run.only_clears_the_way(attempt.index) && plan.wish.is_none() && !sends_form {
            return run.entered.iter_mut().for_each(|entered| entered.was_interrupted = true);
        }
        // What this input changed in other fields, as a radio button does in its group, the recording changed too.
        let was_intact =
            |entered: &Entered| attempt.before.field(entered.field).is_some_and(|state| entered.wish.is_met_by(state));
        let is_intact =
            |entered: &Entered| page.field(entered.field).is_some_and(|state| entered.wish.is_met_by(state));
        let only_types = matches!(plan.input, Input::On(_, Gesture::Fill { .. }));
        run.entered.retain(|entered| {
            only_types || (page.field(entered.field).is_some() && (is_intact(entered) || !was_intact(entered)))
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
                    page: (page.document, page.url.clone()),
                    was_interrupted: false,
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

    /// A page that comes to life late empties its fields, and a mask may take only single keys. Replacing a field's
    /// text again repeats no write.
    pub(super) fn should_type_again(&mut self, attempt: &Attempt, page: &Page) -> bool {
        let Some(field) = &attempt.plan.element else { return false };
        let is_safe = !attempt.plan.writes && !self.run.traffic.wrote_since(self.run.traffic.inputs());
        let is_worth_it =
            page.field(field.handle) == Some(&field.state) || !self.run.typing_by_keys.contains(&field.handle);
        let again =
            is_safe && is_worth_it && self.run.now - attempt.sent_at >= DOUBT_GRACE && self.count_reset(attempt.index);
        self.run.typing_by_keys.extend(again.then_some(field.handle));
        again
    }

    pub(super) fn count_reset(&mut self, index: usize) -> bool {
        self.resets.push(index);
        self.resets.iter().filter(|&&reset| reset == index).count() <= MOST_RESETS
    }

    /// Does an earlier step, then returns to the current one.
    pub(super) fn go_back_to(&mut self, index: usize) -> Command {
        self.resume = Some(std::mem::replace(&mut self.seeker, Seeker::new(index, self.run.now)));
        self.watch(Watch::Target)
    }
}
