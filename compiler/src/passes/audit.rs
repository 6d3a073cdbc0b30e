//! The last pass: no value may be left in any text that came from the recording.

use serde_json::Value as Json;

use super::flow::Coincidences;
use crate::CompileError;
use crate::ir::{Ir, ValueId};
use crate::scope::decoded;
use crate::words::Words;
use crate::workflow::Workflow;

/// A workflow that has passed the audit. Nothing else can be emitted, and only this module makes one.
pub(crate) struct Sanitized(Workflow);

impl Sanitized {
    pub fn into_workflow(self) -> Workflow {
        self.0
    }
}

/// Keys whose text is the format's own or the site's address, not the page's. All others are audited, so that a new
/// field is covered from the start.
const NOT_FROM_THE_PAGE: &[&str] = &[
    "tool",
    "method",
    "output",
    "role",
    "type",
    "tag",
    "kind",
    "key",
    "direction",
    "origin",
    "match",
    "nameMatch",
    "formOf",
    "autocomplete",
    "as",
    "$workflowParam",
    "$download",
];
const ADDRESSES: &[&str] = &["pathFamily", "href", "url"];

pub(super) fn audit(ir: &Ir, workflow: Workflow, coincidences: &Coincidences) -> Result<Sanitized, CompileError> {
    for (index, (step, action)) in workflow.steps.iter().zip(ir.kept()).enumerate() {
        let mut step = serde_json::to_value(step).expect("a step has only string keys");
        step["id"].take();
        let mut texts = Vec::new();
        collect(&step, "", format!("$.steps[{index}]"), &mut texts);
        for (path, text) in texts.into_iter().filter(|(_, text)| !coincidences.contains(text)) {
            // What a step is aimed at was there before its own value; only what follows can echo it.
            let follows = path.contains(".expected") || path.ends_with(".dialog.message");
            let horizon = if follows { action + 1 } else { action };
            let words = Words::of(&text);
            let leaks = |&value: &ValueId| ir.values[value].shows_in(&words) && !predates(ir, &text, value);
            if let Some(value) = ir.values_before(horizon).into_iter().find(leaks) {
                let typed_at = ir.actions[ir.values[value].entered_by.unwrap_or(action)].seq;
                return Err(CompileError::Leak { typed_at, path, seq: Some(ir.actions[action].seq) });
            }
        }
    }
    Ok(Sanitized(workflow))
}

fn collect(value: &Json, key: &str, path: String, texts: &mut Vec<(String, String)>) {
    match value {
        _ if NOT_FROM_THE_PAGE.contains(&key) => {}
        Json::String(address) if ADDRESSES.contains(&key) => {
            let after_origin = address.split('/').skip(if address.starts_with("http") { 3 } else { 0 });
            texts.extend(after_origin.map(|segment| (path.clone(), decoded(segment))));
        }
        Json::String(text) => texts.push((path, text.clone())),
        Json::Array(items) => items.iter().for_each(|item| collect(item, key, path.clone(), texts)),
        Json::Object(fields) => {
            fields.iter().for_each(|(key, field)| collect(field, key, format!("{path}.{key}"), texts))
        }
        _ => {}
    }
}

/// Whether the site showed this very text before the value was entered, so that it cannot be the value's echo.
pub(super) fn predates(ir: &Ir, text: &str, value: ValueId) -> bool {
    let Some(typed) = ir.values[value].entered_by else { return false };
    let in_path = |path: &str| path.split(['/', '?', '#']).any(|segment| decoded(segment) == text);
    let mut targets = ir.actions[..=typed].iter().flat_map(|action| &action.elements).map(|element| &element.target);
    ir.pages[..=ir.page_of(typed)].iter().flatten().any(|page| in_path(page.path()))
        || ir.nodes_before(typed).any(|node| node.name == text || node.href.as_deref().is_some_and(in_path))
        || targets.any(|target| {
            let fields = [&target.id, &target.field_name, &target.label, &target.aria_label, &target.placeholder];
            fields.into_iter().flatten().any(|field| field == text)
        })
}
