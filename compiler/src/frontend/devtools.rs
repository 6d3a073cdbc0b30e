//! Chrome DevTools Recorder files to IR. An action's `seq` is its step's number in the file.

use serde::Deserialize;
use serde_json::Value;

use super::selector;
use crate::error::Cause;
use crate::ir::{Action, Element, Fate, Intent, Ir, Opening, PageId};
use crate::json::{self, Loose};
use crate::scope::web_url;
use crate::workflow::{self, Key, Match, Target};
use crate::{CompileError, text};

/// Steps that leave the page as it is. Measuring tools add the last four.
const READS: &[&str] = &[
    "setViewport",
    "emulateNetworkConditions",
    "keyUp",
    "close",
    "waitForExpression",
    "scroll",
    "startTimespan",
    "endTimespan",
    "startNavigation",
    "endNavigation",
    "snapshot",
];
const MODIFIERS: &[&str] = &["Control", "Meta", "Alt"];

#[derive(Deserialize)]
#[serde(expecting = "a Chrome DevTools Recorder file")]
struct Flow {
    #[serde(default)]
    title: String,
    steps: Vec<FlowStep>,
}

#[derive(Deserialize)]
#[serde(expecting = "a step object")]
struct FlowStep {
    r#type: String,
    #[serde(flatten)]
    fields: Value,
}

pub(crate) fn read(text: &str) -> Result<Ir, CompileError> {
    lower(text, false)
}

/// Each target is the file's selectors and nothing else.
pub(crate) fn read_with_selectors(text: &str) -> Result<Ir, CompileError> {
    lower(text, true)
}

fn lower(text: &str, by_selectors: bool) -> Result<Ir, CompileError> {
    let Flow { title, steps } = json::parse(&json::without_lone_surrogates(text))?;
    let first = steps.iter().position(|step| !READS.contains(&step.r#type.as_str())).ok_or(CompileError::NoSteps)?;
    let start = steps[first]
        .fields
        .text("url")
        .filter(|_| steps[first].r#type == "navigate")
        .and_then(web_url)
        .ok_or(CompileError::NoStartPage)?;
    let mut ir = Ir::default();
    (ir.run.title, ir.run.tool_count, ir.run.can_run_live) = (title, steps.len(), true);
    ir.pages.push(asserted_page(&steps[first]).filter(|_| !by_selectors).or(Some(start.clone())));
    let is_the_only_action = steps[first + 1..].iter().all(|step| READS.contains(&step.r#type.as_str()));

    let mut pages: Vec<PageId> = Vec::new();
    let (mut held, mut scrolled, mut after_keys) = (Vec::new(), false, 0);
    for (index, step) in steps.iter().enumerate().skip(first + usize::from(!is_the_only_action)) {
        let key = step.fields.text("key").unwrap_or_default();
        match step.r#type.as_str() {
            "keyDown" if (MODIFIERS.contains(&key) || key == "Shift") && !held.contains(&key) => held.push(key),
            "keyUp" => held.retain(|down| *down != key),
            "scroll" => scrolled = true,
            _ => {}
        }
        if after_keys <= index {
            after_keys =
                (index + 1..steps.len()).find(|&next| !steps[next].r#type.starts_with("key")).unwrap_or(steps.len());
        }
        let Some(intent) = intent(step, steps.get(after_keys), &held) else { continue };
        let needs_element = !matches!(
            intent,
            Intent::Open { .. }
                | Intent::Ready(workflow::Action::PressKeys { .. } | workflow::Action::WaitForElement { .. })
        );
        let mut action = Action::new(index as u64 + 1, &step.r#type, intent);
        if needs_element && step.fields.get("selectors").is_some() {
            let in_frame = !step.fields.items("frame").is_empty();
            let target = match by_selectors {
                true => Target { selectors: selectors(step), ..Target::default() },
                // The file gives a frame only by its position.
                false if in_frame => Target::default(),
                false => evidence(step),
            };
            action.elements.push(Element {
                target: Target { scrolls: std::mem::take(&mut scrolled), ..target },
                ..Element::default()
            });
        } else if needs_element && !matches!(action.intent, Intent::Unsupported(_)) {
            action.intent = Intent::Unsupported(Cause::NoEvidence);
        }
        if is_overtaken(&steps, index) {
            action.fate = Fate::Void;
        }
        // A step in another tab names that tab by its address.
        if let Some(tab) = step
            .fields
            .text("target")
            .and_then(web_url)
            .filter(|tab| ir.pages.last().is_some_and(|page| page.as_ref() != Some(tab)))
        {
            match ir.pages.last_mut() {
                Some(unknown @ None) => *unknown = Some(tab),
                _ => ir.pages.push(Some(tab)),
            }
        }
        pages.push(ir.pages.len() - 1);
        let reached = asserted_page(step).or_else(|| step.fields.text("url").and_then(web_url));
        // The file says nothing when a click changes the address without loading a page.
        let may_move =
            action.fate == Fate::Kept && !action.only_fills() && !action.only_looks() && action.key() != Some(Key::Tab);
        if reached.is_some() || (may_move && ir.pages.last().is_some_and(Option::is_some)) {
            ir.pages.push(reached);
        }
        ir.actions.push(action);
    }
    ir.connect(&pages);
    Ok(ir)
}

fn asserted_page(step: &FlowStep) -> Option<url::Url> {
    step.fields.items("assertedEvents").iter().rev().find_map(|event| web_url(event.text("url")?))
}

/// `None` for a step that changes nothing. `after_keys` is the next step that is no key.
fn intent(step: &FlowStep, after_keys: Option<&FlowStep>, held: &[&str]) -> Option<Intent> {
    use workflow::Action as Step;
    let fields = &step.fields;
    let bad = |argument| Intent::Unsupported(Cause::BadArgument(argument));
    Some(match step.r#type.as_str() {
        kind if READS.contains(&kind) => return None,
        "navigate" => {
            fields.text("url").and_then(web_url).map_or(bad("url"), |url| Intent::Open { url, how: Opening::Here })
        }
        "click" | "doubleClick" if fields.text("button").is_some_and(|button| button != "primary") => bad("button"),
        "click" => Intent::Ready(Step::ClickAx {}),
        "doubleClick" => Intent::Ready(Step::DoubleClick {}),
        "hover" => Intent::Ready(Step::Hover {}),
        "change" => fields["value"].as_str().map_or(bad("value"), |value| Intent::Type {
            text: Some(value.into()),
            clear: true,
            submit: false,
        }),
        "waitForElement" => {
            let text = evidence(step).name.filter(|_| fields["visible"] != false && fields["count"] != 0)?;
            Intent::Ready(Step::WaitForElement { text, timeout: fields["timeout"].as_f64() })
        }
        "keyDown" => {
            let name = fields.text("key").unwrap_or_default();
            let is_edit = name.chars().count() == 1
                || ["Backspace", "Delete", "Home", "End", "ArrowLeft", "ArrowRight", "Dead", "Process"].contains(&name);
            let with_modifier = held.iter().any(|key| MODIFIERS.contains(key));
            let is_shifted = held.contains(&"Shift");
            let change_follows = after_keys.is_some_and(|next| next.r#type == "change");
            let breaks_line = is_shifted && name == "Enter";
            let selects_or_copies = with_modifier && ["a", "c"].contains(&name);
            // The change that follows has the field's whole text, however it got there.
            if MODIFIERS.contains(&name)
                || ["Shift", "CapsLock"].contains(&name)
                || selects_or_copies
                || ((is_edit || breaks_line) && change_follows)
            {
                return None;
            }
            // Going back a field is as good as going on, where the next step names its own.
            let is_plain = !with_modifier && (!is_shifted || (name == "Tab" && change_follows));
            let key = Key::named(if name == " " { "Space" } else { name }).filter(|_| is_plain);
            key.map_or(bad("key"), |key| Intent::Ready(Step::PressKeys { key }))
        }
        _ => Intent::Unsupported(Cause::UnknownTool),
    })
}

/// A click into a field, or a change of it, that a change of the same field follows.
fn is_overtaken(steps: &[FlowStep], index: usize) -> bool {
    let acts = |step: &&FlowStep| {
        !READS.contains(&step.r#type.as_str())
            && (step.r#type != "keyDown" || matches!(step.fields.text("key"), Some("Enter" | "Tab")))
    };
    let same_field = |next: &FlowStep| {
        next.r#type == "change"
            && ["target", "frame"].iter().all(|&key| next.fields[key] == steps[index].fields[key])
            && selectors(next).iter().any(|chain| selectors(&steps[index]).contains(chain))
    };
    ["click", "doubleClick", "change"].contains(&steps[index].r#type.as_str())
        && asserted_page(&steps[index]).is_none()
        && steps[index + 1..].iter().find(acts).is_some_and(same_field)
}

/// The alternatives; each leads through ancestors or shadow hosts to the element.
fn selectors(step: &FlowStep) -> Vec<Vec<String>> {
    let chain = |entry: &Value| {
        entry
            .as_array()
            .map_or(std::slice::from_ref(entry), Vec::as_slice)
            .iter()
            .filter_map(Value::as_str)
            .map(str::to_owned)
            .collect()
    };
    step.fields.items("selectors").iter().map(chain).collect()
}

fn evidence(step: &FlowStep) -> Target {
    let mut target = Target::default();
    let mut shown_text = None;
    for chain in selectors(step) {
        let Some(last) = chain.last() else { continue };
        // The Recorder may go on from a named control to a picture inside it.
        if let Some(aria) =
            chain.iter().rev().filter_map(|part| part.strip_prefix("aria/")).find(|aria| !aria.starts_with('['))
        {
            let (name, role) =
                aria.rsplit_once("[role=").map_or((aria, ""), |(name, role)| (name, role.trim_matches(['"', ']'])));
            (target.name, target.role) = (text::field(name).map(|name| name.as_str().into()), text::field(role));
        } else if let Some(text) = last.strip_prefix("text/") {
            shown_text = text::field(text);
        } else if !last.starts_with("aria/") {
            let by_id = last
                .strip_prefix("xpath///*[@id=\"")
                .and_then(|rest| rest.strip_suffix("\"]"))
                .map(|id| format!("[id=\"{id}\"]"));
            let css = by_id.as_deref().or(last.strip_prefix("pierce/")).unwrap_or(last);
            let found = if css.starts_with("xpath/") { Target::default() } else { selector::evidence(css) };
            (target.id, target.field_name) = (target.id.or(found.id), target.field_name.or(found.field_name));
            (target.tag, target.input_type) = (target.tag.or(found.tag), target.input_type.or(found.input_type));
        }
    }
    // A text selector is the shortest part of the text that was unique, and on a field it is the old value.
    if target.name.is_none() && !target.has_identity() && step.r#type != "change" && shown_text.is_some() {
        target.name = shown_text.as_deref().map(Into::into);
        target.name_match =
            if shown_text.is_some_and(|text| text.len() >= 12) { Match::Contains } else { Match::Exact };
    }
    target
}
