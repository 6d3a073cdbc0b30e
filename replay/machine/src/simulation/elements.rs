//! What each simulated page is made of: the steps' targets, and their lookalikes.

use super::task::{self, Decoy, Move, Step, Task};
use crate::facts::{Candidate, FieldState, Handle, Kind, NameSource, SelectOption};

/// What a field holds before anything is typed.
pub const OLD_TEXT: &str = "Earlier text. ";
pub const WANTED_OPTION: &str = "wanted";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// The element that this step means.
    Target(usize),
    /// Nothing that the workflow holds tells it from this step's target. Only a fault puts it on the page.
    Twin(usize),
    Decoy,
}

pub struct Element {
    pub facts: Candidate,
    pub purpose: Purpose,
}

pub fn of_page(task: &Task, page: usize, document: u32) -> Vec<Element> {
    let form = Handle { document, node: 0 };
    let mut elements = Vec::new();
    for (index, step) in task.steps.iter().enumerate().filter(|(_, step)| step.page == page) {
        let Some(target) = target(step, form) else { continue };
        let mut group = vec![(Purpose::Twin(index), twin(&target))];
        group.extend(step.decoy.map(|kind| (Purpose::Decoy, decoy(&target, kind))));
        if step.what == Move::SaveRow {
            let in_row = |text| Candidate { row: vec![text, "Active".into()], ..target.clone() };
            let rows = [format!("{} Junior", step.value), "Somebody Else".into()];
            group.extend(rows.map(|text| (Purpose::Decoy, in_row(text))));
        }
        group.insert(if step.decoy_comes_first { group.len() } else { 0 }, (Purpose::Target(index), target));
        elements.extend(group.into_iter().map(|(purpose, facts)| Element { facts, purpose }));
    }
    for (element, node) in elements.iter_mut().zip(1..) {
        element.facts.handle = Handle { document, node };
    }
    elements
}

fn target(step: &Step, form: Handle) -> Option<Candidate> {
    let control = |kind, role: &str, tag: &str, source| Candidate {
        kind,
        role: role.into(),
        tag: tag.into(),
        names: vec![(source, step.name.into())],
        visible: true,
        clickable: true,
        ..Default::default()
    };
    let field = |kind, role, tag, input_type: &str, state| Candidate {
        input_type: input_type.into(),
        field_name: step.key(),
        form: Some(form),
        state,
        ..control(kind, role, tag, NameSource::Label)
    };
    let holding = |value: &str| FieldState { value: Some(value.into()), ..Default::default() };
    let option = |text: &str, value: &str| SelectOption { text: text.into(), value: value.into(), enabled: true };
    let button = control(Kind::Press, "button", "button", NameSource::Text);
    Some(match step.what {
        Move::Fill | Move::Append | Move::FillAndSubmit => {
            field(Kind::Field, "textbox", "input", "text", holding(OLD_TEXT))
        }
        Move::Choose => Candidate {
            options: vec![option(&format!("{} Minor", step.value), "other"), option(step.value, WANTED_OPTION)],
            ..field(Kind::Field, "combobox", "select", "select", holding("other"))
        },
        Move::Tick | Move::KeepTicked => {
            let state = FieldState { checked: Some(step.what == Move::KeepTicked), ..Default::default() };
            field(Kind::Toggle, "checkbox", "input", "checkbox", state)
        }
        Move::Save | Move::SaveIfSure | Move::SaveSilently | Move::SaveLater => button,
        Move::SaveRow => Candidate { row: vec![step.value.into(), "Active".into()], ..button },
        Move::SubmitForm => Candidate { form: Some(form), submits: Some("action=send".into()), ..button },
        Move::FollowLink => Candidate {
            href: Some(task::address(step.page + 1) + "?draft=keep"),
            ..control(Kind::Press, "link", "a", NameSource::Text)
        },
        Move::Navigate => return None,
    })
}

/// Two links to one address, or two buttons that submit the same, would be one candidate.
fn twin(target: &Candidate) -> Candidate {
    Candidate {
        href: target.href.as_ref().map(|href| href.replace("keep", "discard")),
        submits: target.submits.as_ref().map(|_| "action=discard".into()),
        ..target.clone()
    }
}

fn decoy(target: &Candidate, kind: Decoy) -> Candidate {
    match kind {
        Decoy::HiddenTwin => Candidate { visible: false, ..twin(target) },
        Decoy::InAFrame => Candidate { frame: Some("https://adverts.test/banner".into()), ..twin(target) },
        Decoy::LongerName => Candidate {
            names: target.names.iter().map(|(source, name)| (*source, format!("{name} draft"))).collect(),
            field_name: if target.field_name.is_empty() { String::new() } else { "draft".into() },
            ..twin(target)
        },
    }
}
