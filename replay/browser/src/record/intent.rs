//! Raw input to intent: one fill for many keystrokes, one choice for many arrow keys, and no step for a click that
//! did nothing.

use std::ops::Range;
use std::time::Duration;

use wbc_compiler::trace::evidence::Element;

use super::{Act, ActKind, Body, Observation, Observed};

/// A move through history this soon after a click is the page's own doing.
const PAGE_MOVES_WITHIN: Duration = Duration::from_millis(500);
/// How far apart a page's request for a navigation and its start may be reported.
const REQUEST_REACH: Duration = Duration::from_secs(2);

pub(super) struct Step {
    pub act: Act,
    /// Where a drag ended.
    pub dropped_on: Option<Element>,
    /// Enter followed the typing.
    pub submits: bool,
    pub cleared_the_way: bool,
    pub document: u32,
    /// The observations from this step up to the next.
    pub span: Range<usize>,
    /// When its last input came.
    pub at: Duration,
    changed: bool,
}

impl Step {
    fn is(&self, kinds: &[ActKind], document: u32, node: Option<u32>) -> bool {
        kinds.contains(&self.act.kind) && (self.document, self.act.node) == (document, node)
    }
}

pub(super) fn steps(observations: &[Observation]) -> Vec<Step> {
    let mut steps: Vec<Step> = Vec::new();
    let mut history = History::default();
    for (index, observation) in observations.iter().enumerate() {
        let new_step = |act: Act, document| Step {
            act,
            dropped_on: None,
            submits: false,
            cleared_the_way: false,
            document,
            span: index..index,
            at: observation.at,
            changed: false,
        };
        match &observation.what {
            Observed::Page { document, top, message } => {
                if document == top {
                    history.arrive(&message.url);
                }
                match &message.body {
                    Body::Act(act) => add(&mut steps, new_step((**act).clone(), *document)),
                    body => amend(&mut steps, body, *document),
                }
            }
            Observed::Navigation { url, through_history } => {
                let by_page = *through_history
                    && steps.last().is_some_and(|last| {
                        last.act.kind == ActKind::Click && observation.at - last.at < PAGE_MOVES_WITHIN
                    });
                let is_its_request = |other: &Observation| {
                    matches!(&other.what, Observed::AskedToLeave(asked) if asked == url)
                        && other.at.abs_diff(observation.at) < REQUEST_REACH
                };
                if !through_history && observations.iter().any(is_its_request) {
                    continue;
                }
                let kind = if *through_history { history.travel(url) } else { ActKind::Navigate };
                // The first address is the start page, not a step.
                let is_start = steps.is_empty() && kind == ActKind::Navigate;
                if !by_page && !is_start {
                    steps.push(new_step(Act { kind, value: Some(url.clone()), ..Act::default() }, 0));
                }
            }
            Observed::Request(_) | Observed::Dialog(_) | Observed::Download => {
                let is_an_effect = !matches!(&observation.what, Observed::Request(request) if request.method == "GET" && request.kind != wbc_machine::facts::RequestKind::Page);
                steps.last_mut().into_iter().for_each(|last| last.changed |= is_an_effect);
            }
            Observed::TabClosed | Observed::AskedToLeave(_) => {}
        }
    }
    let count = steps.len();
    let mut position = 0;
    steps.retain(|step| {
        position += 1;
        // Tab only moves the focus, which the next step does too; after the last field it is what makes it save.
        let only_moves_focus = step.act.key.as_deref() == Some("Tab") && position < count;
        let undone =
            step.act.kind == ActKind::Fill && step.act.value.as_ref() == Some(&step.act.prior) && !step.submits;
        (step.changed || !step.act.passive) && !only_moves_focus && !undone
    });
    let starts: Vec<usize> = steps.iter().skip(1).map(|step| step.span.start).chain([observations.len()]).collect();
    steps.iter_mut().zip(starts).for_each(|(step, end)| step.span.end = end);
    steps
}

fn add(steps: &mut Vec<Step>, mut new: Step) {
    let (document, node) = (new.document, new.act.node);
    let is_enter = new.act.key.as_deref() == Some("Enter") && new.act.kind == ActKind::Key;
    match (steps.last_mut(), new.act.kind) {
        (Some(last), kind @ (ActKind::Fill | ActKind::Choose)) if last.is(&[kind], document, node) && !last.submits => {
            (last.act.value, last.at) = (new.act.value, new.at);
        }
        // Typing finds its own way into the field.
        (Some(last), ActKind::Fill) if last.is(&[ActKind::Click], document, node) => {
            new.act.element = last.act.element.take().or(new.act.element);
            (new.act.scrolled, new.span) = (last.act.scrolled, last.span.clone());
            *last = new;
        }
        (Some(last), ActKind::Key)
            if is_enter && last.is(&[ActKind::Fill], document, node) && !last.submits && sends_a_form(last) =>
        {
            (last.submits, last.at) = (true, new.at);
        }
        (Some(last), ActKind::Drag) if matches!(last.act.kind, ActKind::Click | ActKind::Toggle) => {
            (last.act.kind, last.act.passive, last.dropped_on, last.at) =
                (ActKind::Drag, false, new.act.element, new.at);
        }
        (_, ActKind::Drag) => {}
        _ => {
            // More typing in a field that another step came after names it by its number alone.
            let known = steps
                .iter()
                .rev()
                .find(|step| (step.document, step.act.node) == (document, node) && step.act.element.is_some());
            new.act.element = new.act.element.or_else(|| known?.act.element.clone()).filter(|_| node.is_some());
            steps.push(new);
        }
    }
}

fn sends_a_form(fill: &Step) -> bool {
    fill.act
        .element
        .as_ref()
        .is_some_and(|field| field.tag == "input" && field.role != "combobox" && field.form.is_some())
}

fn amend(steps: &mut Vec<Step>, body: &Body, document: u32) {
    let Some(last) = steps.last_mut().filter(|last| last.document == document) else { return };
    match body {
        Body::Changed | Body::Sent => last.changed = true,
        Body::Cleared => last.cleared_the_way = true,
        Body::State { node, checked } if last.act.node == Some(*node) => last.act.checked = *checked,
        Body::Cancel if last.act.kind == ActKind::Click => drop(steps.pop()),
        Body::Double => {
            if let [.., first, second] = steps.as_mut_slice()
                && second.act.kind == ActKind::Click
                && first.is(&[ActKind::Click], document, second.act.node)
            {
                first.act.kind = ActKind::DoubleClick;
                steps.pop();
            }
        }
        _ => {}
    }
}

/// The addresses that the person has been at, to tell going back from going forward.
#[derive(Default)]
struct History {
    entries: Vec<String>,
    current: usize,
    travelling: bool,
}

impl History {
    fn arrive(&mut self, url: &str) {
        if self.entries.get(self.current).is_some_and(|current| current == url) {
            self.travelling = false;
        } else if !self.travelling {
            self.entries.truncate(self.current + 1);
            self.entries.push(url.to_owned());
            self.current = self.entries.len() - 1;
        }
    }

    fn travel(&mut self, url: &str) -> ActKind {
        let is_at =
            |index: Option<usize>| index.filter(|&index| self.entries.get(index).is_some_and(|entry| entry == url));
        let (kind, index) = match (is_at(self.current.checked_sub(1)), is_at(Some(self.current + 1))) {
            (Some(back), _) => (ActKind::Back, back),
            (None, Some(forward)) => (ActKind::Forward, forward),
            (None, None) => return ActKind::Navigate,
        };
        (self.current, self.travelling) = (index, true);
        kind
    }
}
