//! Random tasks, and the workflow that a recording of each would compile to.

use std::time::Duration;

use proptest::prelude::*;
use serde_json::{Value, json};
use wbc_compiler::Workflow;

use crate::{Consent, Values};

pub const HOST: &str = "site.test";

/// One for each step, so that no two targets are alike by chance.
const NAMES: [&str; 12] = [
    "Anchor", "Bridge", "Candle", "Desert", "Engine", "Forest", "Garden", "Harbour", "Island", "Jungle", "Kettle",
    "Lemon",
];
/// No word of these is in the machine's own messages or on the site, so finding one is a leak.
const VALUES: [&str; 12] = [
    "Quixlo Vantorp",
    "zebrunk@fjolt.qzx",
    "Жмурко Щавель",
    "Ørjwik Ångblom",
    "鑫垚淼焱",
    "Wuxby & Thrazzle",
    "Ψυχρός Ξάνθος",
    "hunkerzot7731",
    "Plimbo/Drazz",
    "Yggvar O'Kwenth",
    "Mözgül Çavdır",
    "Vrellig 90417",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    Fill,
    /// Types after the text that the field has, so doing it twice shows.
    Append,
    Choose,
    Tick,
    /// The box is ticked already, and a click would undo that.
    KeepTicked,
    /// `set_field` with `submit`.
    FillAndSubmit,
    /// A button that writes, then shows a message.
    Save,
    /// The same, in the row that a value picks.
    SaveRow,
    /// The same, behind a `confirm` dialog.
    SaveIfSure,
    /// A button whose only sign is its request.
    SaveSilently,
    /// A button that shows its message at once, and writes a moment later.
    SaveLater,
    FollowLink,
    Navigate,
    SubmitForm,
}

/// An element that resembles the target, and must neither be taken for it nor stop the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decoy {
    HiddenTwin,
    LongerName,
    InAFrame,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub what: Move,
    pub page: usize,
    pub name: &'static str,
    pub value: &'static str,
    pub decoy: Option<Decoy>,
    pub decoy_comes_first: bool,
}

#[derive(Clone, Debug)]
pub struct Task {
    pub steps: Vec<Step>,
    pub consent: Consent,
    /// How long the server takes to answer.
    pub latency: Duration,
}

pub fn tasks() -> impl Strategy<Value = Task> {
    use Move::*;
    let stays =
        [Fill, Append, Choose, Tick, KeepTicked, FillAndSubmit, Save, SaveRow, SaveIfSure, SaveSilently, SaveLater];
    let step = |moves: &[Move]| {
        let decoys = prop::sample::select(vec![Decoy::HiddenTwin, Decoy::LongerName, Decoy::InAFrame]);
        (prop::sample::select(moves.to_vec()), prop::option::weighted(0.8, decoys), any::<bool>())
    };
    let page = (prop::collection::vec(step(&stays), 1..=3), step(&[FollowLink, Navigate, SubmitForm]));
    let consent = prop::sample::select(vec![Consent::None, Consent::Workflow]);
    let shape = (prop::collection::vec(page, 1..=3), any::<bool>(), 0..VALUES.len());
    (shape, consent, 0..120_u64).prop_map(|((pages, ends_by_leaving, first_value), consent, latency)| {
        let mut steps = Vec::new();
        for (page, (moves, exit)) in pages.into_iter().enumerate() {
            for (what, decoy, decoy_comes_first) in moves.into_iter().chain([exit]) {
                let (name, value) = (NAMES[steps.len()], VALUES[(first_value + steps.len()) % VALUES.len()]);
                steps.push(Step { what, page, name, value, decoy, decoy_comes_first });
            }
        }
        steps.truncate(steps.len() - usize::from(!ends_by_leaving));
        Task { steps, consent, latency: Duration::from_millis(latency) }
    })
}

pub fn address(page: usize) -> String {
    format!("https://{HOST}{}", path(page))
}

fn path(page: usize) -> &'static str {
    ["/start", "/details", "/review", "/thanks"][page]
}

pub fn heading(page: usize) -> String {
    format!("The {} page", &path(page)[1..])
}

impl Step {
    /// The id of the step's parameter, and the `name` of its field.
    pub fn key(&self) -> String {
        self.name.to_lowercase()
    }

    pub fn message(&self) -> String {
        format!("{} saved for {}", self.name, self.value)
    }

    fn to_json(&self) -> Value {
        let marker = json!({"$workflowParam": self.key()});
        let scope = |page| json!({"origin": format!("https://{HOST}"), "pathFamily": path(page)});
        let field = |role, kind| json!({"role": role, "label": self.name, "fieldName": self.key(), "type": kind});
        let button = json!({"role": "button", "name": self.name});
        let (tool, args, target) = match self.what {
            Move::Fill => ("set_field", json!({"text": marker}), field("textbox", "text")),
            Move::Append => ("type_ax", json!({"text": marker}), field("textbox", "text")),
            Move::Choose => ("type_ax", json!({"text": marker}), field("combobox", "select")),
            Move::FillAndSubmit => ("set_field", json!({"text": marker, "submit": true}), field("textbox", "text")),
            Move::Tick | Move::KeepTicked => ("set_checked", json!({"checked": true}), field("checkbox", "checkbox")),
            Move::SaveRow => {
                ("click_ax", json!({}), json!({"role": "button", "name": self.name, "row": {"text": marker}}))
            }
            Move::FollowLink => {
                ("click_ax", json!({}), json!({"role": "link", "name": self.name, "href": path(self.page + 1)}))
            }
            Move::Navigate => ("navigate", json!({"url": [address(self.page + 1) + "?for=", marker]}), Value::Null),
            Move::Save | Move::SaveIfSure | Move::SaveSilently | Move::SaveLater | Move::SubmitForm => {
                ("click_ax", json!({}), button)
            }
        };
        let expected = match self.what {
            Move::Fill | Move::Append | Move::Choose => json!({"kind": "tool_verified"}),
            Move::Tick | Move::KeepTicked => json!({"kind": "checked", "value": true}),
            Move::SaveSilently => json!({"request": true}),
            Move::FillAndSubmit | Move::Save | Move::SaveRow | Move::SaveIfSure | Move::SaveLater => {
                json!({"statuses": [[format!("{} saved for ", self.name), marker]]})
            }
            Move::FollowLink | Move::Navigate | Move::SubmitForm => {
                json!({"page": scope(self.page + 1), "headings": [heading(self.page + 1)]})
            }
        };
        let dialog =
            (self.what == Move::SaveIfSure).then(|| json!({"type": "confirm", "message": "Sure?", "accept": true}));
        json!({"tool": tool, "args": args, "target": target, "scope": scope(self.page), "expected": expected, "dialog": dialog})
    }
}

impl Task {
    pub fn workflow(&self) -> Workflow {
        let file = json!({
            "schema": "webbrain-workflow/1+wbc",
            "name": "Simulated",
            "start": {"origin": format!("https://{HOST}"), "pathFamily": path(0)},
            "parameters": self.steps.iter().map(|step| json!({"id": step.key()})).collect::<Value>(),
            "steps": self.steps.iter().map(Step::to_json).collect::<Value>(),
        });
        Workflow::read(file.to_string().as_bytes()).expect("a task is a valid workflow")
    }

    pub fn values(&self, workflow: &Workflow) -> Values {
        let given = self.steps.iter().map(|step| (step.key(), step.value.into())).collect();
        Values::new(workflow, given).expect("every step has a value")
    }
}
