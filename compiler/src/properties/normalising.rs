//! Normalising twice changes nothing, however untidy the file.

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use super::share_of;
use crate::{Workflow, text};

const SPACES: &[&str] = &[" ", "  ", "\t", "\r\n", "\u{a0}", "\u{feff}", "\u{85}", "\u{2003}"];
const PIECES: &[&str] =
    &["Save", "a-b_c", "é", "😀", "山田", "İ", "\"", "\\", "/", "..", "%2F", "ref_1", "password", "#", "?"];

/// From empty to longer than every limit, so that cuts fall on spaces and inside emoji.
fn untidy_text() -> impl Strategy<Value = String> + Clone {
    let run = prop::collection::vec(select([SPACES, PIECES, PIECES].concat()), 0..8).prop_map(|pieces| pieces.concat());
    (run, prop_oneof![3 => Just(1), 1 => 0..120_usize]).prop_map(|(run, times)| run.repeat(times))
}

fn address() -> impl Strategy<Value = String> + Clone {
    let starts =
        select(&["https://a.test/", "HTTP://user:word@A.test:80/x/../", "\u{a0}https://bücher.test:8443/", "/"][..]);
    (starts, untidy_text()).prop_map(|(start, rest)| format!("{start}{rest}"))
}

fn scope() -> impl Strategy<Value = Value> {
    untidy_text().prop_map(|path| json!({"origin": "https://a.test", "pathFamily": format!(" /{path}"), "unknown": 1}))
}

fn marker() -> Value {
    json!({"$workflowParam": "first"})
}

fn template() -> impl Strategy<Value = Value> {
    prop_oneof![
        untidy_text().prop_map(Value::from),
        (untidy_text(), untidy_text()).prop_map(|(before, after)| json!([before, "", marker(), after])),
    ]
}

fn target() -> impl Strategy<Value = Value> {
    const KEYS: &[&str] =
        &["role", "label", "id", "fieldName", "type", "ariaLabel", "placeholder", "tag", "after", "unknown"];
    let texts = prop::collection::vec((select(KEYS), untidy_text()), 0..4);
    (texts, template(), prop::option::of(address()), prop::option::of(template()), prop::option::of(scope())).prop_map(
        |(texts, name, href, row, frame)| {
            let row = row.map(|text| json!({"text": text, "match": "contains"}));
            let mut target = json!({"name": name, "href": href, "row": row, "frame": frame});
            texts.into_iter().for_each(|(key, text)| target[key] = text.into());
            target
        },
    )
}

fn tool_and_args() -> impl Strategy<Value = (&'static str, Value)> {
    let number = || prop_oneof![-10.0..40_000.0, Just(0.5), Just(1e300)];
    prop_oneof![
        Just(("click_ax", json!({}))),
        any::<(bool, bool)>()
            .prop_map(|(clear, submit)| ("set_field", json!({"text": marker(), "clear": clear, "submit": submit}))),
        any::<bool>().prop_map(|clear| ("type_ax", json!({"text": marker(), "clear": clear}))),
        untidy_text().prop_map(|text| ("click", json!({"text": format!("Go{text}")}))),
        number().prop_map(|amount| ("scroll", json!({"amount": amount}))),
        number().prop_map(|timeout| ("wait_for_element", json!({"text": " Done ", "timeout": timeout}))),
        address().prop_map(|url| ("navigate", json!({"url": url}))),
        address().prop_map(|url| ("new_tab", json!({"url": [url, marker()]}))),
        target().prop_map(|to| ("drag_drop", json!({"to": to}))),
    ]
}

fn step() -> impl Strategy<Value = Value> {
    let kinds = select(&["tool_success", "tool_verified", "url_changed", "checked"][..]);
    let expected = (kinds, any::<Option<bool>>(), template())
        .prop_map(|(kind, value, heading)| json!({"kind": kind, "value": value, "headings": [heading], "unknown": {}}));
    (untidy_text(), tool_and_args(), target(), prop::option::of(scope()), expected).prop_map(
        |(id, (tool, args), target, scope, expected)| {
            json!({"id": id, "tool": tool, "args": args, "target": target, "scope": scope, "expected": expected, "unknown": []})
        },
    )
}

fn workflow_file() -> impl Strategy<Value = Value> {
    let texts = prop::array::uniform5(untidy_text());
    (texts, scope(), prop::collection::vec(step(), 1..4)).prop_map(|([id, name, version, other, label], start, steps)| {
        json!({
            "schema": "webbrain-workflow/1+wbc",
            "id": id,
            "name": format!("A{name}"),
            "source": {"runId": id, "webbrainVersion": version, "unknown": true},
            "start": start,
            "parameters": [{"id": " Fir st!", "type": "number"}, {"id": format!("X{other}"), "label": label, "required": false}],
            "steps": steps,
            "stats": {"compiledStepCount": 999},
            "unknown": {"steps": []},
        })
    })
}

#[test]
fn a_workflow_that_was_read_and_written_reads_the_same() {
    let share = share_of(400, workflow_file(), |file| {
        let Ok(workflow) = Workflow::read(file.to_string().as_bytes()) else { return Ok(false) };
        let written = workflow.to_json();
        let again = Workflow::read(written.as_bytes());
        prop_assert_eq!(again.as_ref().map(Workflow::to_json), Ok(written));
        prop_assert_eq!(again.as_ref(), Ok(&workflow));
        prop_assert_eq!(Workflow::read(format!("\u{feff}{file:#}").replace('\n', "\r\n").as_bytes()), Ok(workflow));
        Ok(true)
    });
    assert!(share >= 0.7, "only {share} of the files were read");
}

#[test]
fn cleaning_a_text_or_an_id_twice_changes_nothing() {
    let share = share_of(1000, (untidy_text(), 0..300_usize), |(raw, limit)| {
        let (cleaned, id) = (text::clean(&raw, limit), text::id(&raw));
        prop_assert!(cleaned.encode_utf16().count() <= limit && id.len() <= 80);
        prop_assert_eq!(&text::clean(&cleaned, limit), &cleaned);
        prop_assert_eq!(text::id(&id), id);
        Ok(cleaned != raw)
    });
    assert!(share >= 0.5, "only {share} of the texts needed cleaning");
}
