//! What a run's journal entries prove, and so what may still be sent.

use serde::Serialize;
use wbc_compiler::workflow::{Action, ExpectedKind, FileSource, Step};

use crate::protocol::{Entry, Mark};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum StepState {
    #[default]
    NotSent,
    Confirmed,
    InDoubt,
}

impl std::fmt::Display for StepState {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::NotSent => "not sent",
            Self::Confirmed => "confirmed",
            Self::InDoubt => "in doubt",
        })
    }
}

/// Where a run stands. Steps are indexes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// No write was sent, so it can start again.
    Untouched,
    /// This step's write may have happened. Only a person can say.
    Doubtful(usize),
    /// Some writes are done, and the steps from this one on are not.
    PartlyDone(usize),
    /// It completed, or a person has said that its work is there.
    Done,
    /// A process is still at it. The entries alone never say so.
    Running,
}

impl Standing {
    pub fn needs_person(self) -> bool {
        matches!(self, Self::Doubtful(_) | Self::PartlyDone(_))
    }

    /// A stable name for scripts.
    pub fn code(self) -> &'static str {
        match self {
            Self::Untouched => "not_done",
            Self::Doubtful(_) => "doubtful",
            Self::PartlyDone(_) => "partly_done",
            Self::Done => "done",
            Self::Running => "running",
        }
    }
}

impl std::fmt::Display for Standing {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(&self.code().replace('_', " "))
    }
}

/// Why a partly done run cannot go on in a page that was loaded anew.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LostState {
    #[error("what its earlier steps entered was lost with the page")]
    Entered,
    #[error("a later step needs what {0} read or downloaded, which is not kept")]
    Product(String),
}

#[derive(Clone, Copy, Default)]
struct Known {
    /// The last input was announced and has no result; `true` if it is a write.
    open: Option<bool>,
    confirmed: bool,
    wrote: bool,
    by_person: bool,
}

pub struct Progress<'a> {
    steps: &'a [Step],
    known: Vec<Known>,
}

impl<'a> Progress<'a> {
    /// `entries` are in the order in which they were written.
    pub fn of(steps: &'a [Step], entries: &[Entry]) -> Self {
        let count = entries.iter().map(|entry| entry.step + 1).fold(steps.len(), usize::max);
        let mut known = vec![Known::default(); count];
        for &Entry { step, mark, write } in entries {
            let was = known[step];
            known[step] = match mark {
                Mark::Intent => Known { open: Some(write || was.open == Some(true)), ..was },
                Mark::NotSent => Known { open: None, ..was },
                Mark::Halfway => Known { open: None, wrote: was.wrote || write, ..was },
                Mark::Confirmed => Known { open: None, confirmed: true, wrote: was.wrote || write, ..was },
                Mark::SettledDone => Known { open: None, confirmed: true, wrote: true, by_person: true },
                Mark::SettledNotDone => Known::default(),
                Mark::StartedAt => {
                    known[step..].fill(Known::default());
                    Known::default()
                }
            };
        }
        Self { steps, known }
    }

    /// `standing` is the run's, which may know more than the entries do.
    pub fn states(&self, standing: Standing) -> Vec<StepState> {
        let state = |(index, known): (usize, &Known)| match known {
            _ if known.open.is_some() || standing == Standing::Doubtful(index) => StepState::InDoubt,
            Known { confirmed: true, .. } => StepState::Confirmed,
            _ => StepState::NotSent,
        };
        self.known.iter().enumerate().map(state).collect()
    }

    pub fn standing(&self) -> Standing {
        if let Some(index) = self.known.iter().position(|known| known.open == Some(true)) {
            return Standing::Doubtful(index);
        }
        let Some(index) = self.known.iter().rposition(|known| known.wrote) else { return Standing::Untouched };
        let known = self.known[index];
        let changes_more = |step: &Step| step.is_consequential() || step.action.typed().is_some();
        match self.steps.get(index + 1..).unwrap_or_default().iter().any(changes_more) {
            _ if !known.confirmed => Standing::PartlyDone(index),
            true => Standing::PartlyDone(index + 1),
            false if known.by_person => Standing::Done,
            // The run never saw the page finish saving it, or the text that was to prove it.
            false => Standing::Doubtful(index),
        }
    }

    /// Whether the steps from `next` on can do without the page on which the earlier ones ran.
    pub fn check_continuing(&self, next: usize) -> Result<(), LostState> {
        let (earlier, later) = self.steps.split_at(next.min(self.steps.len()));
        if self.known.get(next).is_some_and(|known| known.wrote) || leaves_entries(earlier, later.first()) {
            return Err(LostState::Entered);
        }
        let is_needed = |step: &&Step| later.iter().any(|later| needs(later, step));
        earlier.iter().find(is_needed).map_or(Ok(()), |step| Err(LostState::Product(step.id.clone())))
    }
}

/// Whether these steps may end with something entered on the page and not sent off.
fn leaves_entries(steps: &[Step], next: Option<&Step>) -> bool {
    let mut entered = false;
    for (step, following) in steps.iter().zip(steps.iter().skip(1).map(Some).chain([next])) {
        let expected = &step.expected;
        let presses = matches!(step.action, Action::Click { .. } | Action::ClickAx {} | Action::PressKeys { .. });
        let submits = matches!(step.action, Action::SetField { submit: true, .. });
        let sends = !expected.writes.is_empty() || expected.request;
        let moves_on = expected.page.is_some()
            || expected.reload
            || expected.kind == ExpectedKind::UrlChanged
            || following.is_some_and(|following| following.scope != step.scope);
        // A click that sends nothing may pick an option, or open the dialog that the next step works in.
        entered |= step.writes() || step.action.typed().is_some();
        entered &= !(moves_on || submits || (presses && sends && expected.value.is_none()));
    }
    entered
}

fn needs(step: &Step, earlier: &Step) -> bool {
    if let Action::UploadFile { file: FileSource::Download { step } } = &step.action {
        return *step == earlier.id;
    }
    step.markers().any(|(_, marker)| Some(marker.id.as_str()) == earlier.action.output())
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::Standing::*;
    use super::*;
    use crate::protocol::Mark::{Confirmed, Intent, NotSent, SettledDone, SettledNotDone, StartedAt};

    fn steps(steps: &[Value]) -> Vec<Step> {
        serde_json::from_value(json!(steps)).unwrap()
    }

    fn fill(id: &str) -> Value {
        json!({"tool": "set_field", "args": {"text": {"$workflowParam": id}}})
    }

    fn save() -> Value {
        json!({"tool": "click_ax", "args": {}, "expected": {"kind": "url_changed"}})
    }

    /// Of a workflow that fills and saves twice.
    fn standing(marks: &[(usize, Mark)]) -> Standing {
        let entries: Vec<Entry> =
            marks.iter().map(|&(step, mark)| Entry { step, mark, write: step % 2 == 1 }).collect();
        Progress::of(&steps(&[fill("a"), save(), fill("b"), save()]), &entries).standing()
    }

    #[test]
    fn a_run_may_start_again_until_a_write_may_have_been_sent() {
        assert_eq!(standing(&[]), Untouched);
        assert_eq!(standing(&[(0, Intent)]), Untouched);
        assert_eq!(standing(&[(0, Confirmed), (1, Intent), (1, NotSent)]), Untouched);
        assert_eq!(standing(&[(0, Confirmed), (1, Intent)]), Doubtful(1));
        assert_eq!(standing(&[(1, Intent), (1, Confirmed), (2, Intent)]), PartlyDone(2));
    }

    #[test]
    fn the_last_write_is_in_doubt_until_the_run_has_finished() {
        assert_eq!(standing(&[(1, Confirmed), (3, Confirmed)]), Doubtful(3));
    }

    #[test]
    fn a_person_settles_the_doubt() {
        assert_eq!(standing(&[(1, Intent), (1, SettledNotDone)]), Untouched);
        assert_eq!(standing(&[(1, Intent), (1, SettledDone)]), PartlyDone(2));
        assert_eq!(standing(&[(1, Confirmed), (3, Confirmed), (3, SettledNotDone)]), PartlyDone(2));
        assert_eq!(standing(&[(1, Confirmed), (3, Intent), (3, SettledDone)]), Done);
        assert_eq!(standing(&[(1, Confirmed), (3, Intent), (0, StartedAt)]), Untouched);
        assert_eq!(standing(&[(1, Confirmed), (2, Confirmed), (2, StartedAt)]), PartlyDone(2));
    }

    #[test]
    fn a_run_goes_on_only_where_the_lost_page_held_nothing_that_it_needs() {
        let check = |all: &[Value], next| Progress::of(&steps(all), &[]).check_continuing(next);
        let tick = json!({"tool": "set_checked", "args": {"checked": true}});
        let read = json!({"id": "r", "tool": "read_text", "args": {"output": "total"}});
        assert_eq!(check(&[fill("a"), save(), fill("b"), save()], 2), Ok(()));
        assert_eq!(check(&[fill("a"), tick, save()], 2), Err(LostState::Entered));
        assert_eq!(check(&[read, save(), fill("total"), save()], 2), Err(LostState::Product("r".into())));
    }
}
