//! Takes sensitive values, and every echo of them, out of a trace.

use serde_json::Value;
use wbc_compiler::scope::decoded;
use wbc_compiler::trace::evidence::{Element, REDACTED};
use wbc_compiler::words::Words;
use wbc_compiler::workflow::Target;

use super::intent::Step;
use super::{Act, Body, Observation, Observed};

/// Keys whose text is the format's own.
const STRUCTURE: &[&str] =
    &["schema", "runId", "kind", "status", "mode", "role", "tag", "type", "method", "ref_id", "key", "outcome"];

pub(super) fn remove(trace: &mut Value, observations: &[Observation], steps: &[Step]) {
    let acts: Vec<(u32, &Act)> = observations
        .iter()
        .filter_map(|observation| match &observation.what {
            Observed::Page { document, message, .. } => {
                if let Body::Act(act) = &message.body {
                    Some((*document, &**act))
                } else {
                    None
                }
            }
            _ => None,
        })
        .collect();
    let is_sensitive = |element: &Element| element.target().is_sensitive() && element.tag != "select";
    let is_secret_field = |document: u32, node| {
        acts.iter()
            .any(|(own, act)| (*own, act.node) == (document, node) && act.element.as_ref().is_some_and(is_sensitive))
    };

    let finals = steps
        .iter()
        .filter(|step| is_secret_field(step.document, step.act.node))
        .filter_map(|step| step.act.value.as_deref());
    let prompts = observations.iter().filter_map(|observation| match &observation.what {
        Observed::Dialog(dialog)
            if (Target { label: Some(dialog.message.clone()), ..Target::default() }).is_sensitive() =>
        {
            dialog.text.as_deref()
        }
        _ => None,
    });
    let typed: Vec<&str> = finals.chain(prompts).filter(|text| !text.is_empty()).collect();
    // A page may echo a value while it is being typed, or show a card's last digits.
    let drafts = acts
        .iter()
        .filter(|(document, act)| is_secret_field(*document, act.node))
        .flat_map(|(_, act)| [act.value.as_deref(), Some(&act.prior)])
        .flatten();
    let digits = |text: &str| text.chars().filter(char::is_ascii_digit).collect::<String>();
    let endings = typed
        .iter()
        .map(|text| digits(text))
        .filter(|digits| digits.len() >= 12)
        .map(|digits| digits[digits.len() - 4..].to_owned());
    let mut echoes: Vec<String> = typed
        .iter()
        .copied()
        .chain(drafts.filter(|draft| draft.len() >= 6))
        .map(str::to_owned)
        .chain(endings)
        .collect();
    echoes.sort_by_key(|echo| std::cmp::Reverse(echo.len()));
    echoes.dedup();
    let echoes: Vec<(String, Words)> = echoes.into_iter().map(|echo| (echo.clone(), Words::of(&echo))).collect();

    scrub(trace, "", &|key, text| match typed.contains(&text) && key == "text" {
        true => Some(REDACTED.to_owned()),
        false => without(text, &echoes),
    });
}

fn scrub(value: &mut Value, key: &str, cleaned: &impl Fn(&str, &str) -> Option<String>) {
    match value {
        Value::String(text) if !STRUCTURE.contains(&key) => {
            *text = cleaned(key, text).unwrap_or_else(|| std::mem::take(text))
        }
        Value::Array(items) => items.iter_mut().for_each(|item| scrub(item, key, cleaned)),
        Value::Object(fields) => {
            // An event's `name` is its tool.
            let is_event = key == "data";
            fields
                .iter_mut()
                .filter(|(key, _)| !(is_event && *key == "name"))
                .for_each(|(key, field)| scrub(field, key, cleaned));
        }
        _ => {}
    }
}

/// The text with each echo replaced, if it has any, plain or as an address spells it.
fn without(text: &str, echoes: &[(String, Words)]) -> Option<String> {
    let replace = |text: &str| {
        let mut text = text.to_owned();
        for (raw, words) in echoes {
            // A short value is an echo only as a whole word; as a part it would eat into refs and ports.
            if raw.len() >= 8 && !raw.bytes().all(|byte| byte.is_ascii_digit()) {
                text = text.replace(raw, REDACTED);
            }
            let spans: Vec<_> = Words::of(&text).find(words).filter(|_| words.is_distinctive()).collect();
            spans.into_iter().rev().for_each(|span| text.replace_range(span, REDACTED));
        }
        text
    };
    let plain = replace(text);
    let unescaped = decoded(&plain);
    Some(replace(&unescaped)).filter(|cleaned| *cleaned != unescaped).or(Some(plain).filter(|plain| plain != text))
}
