//! Writes steps as WebBrain's tool events, with the richer evidence beside each result.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use wbc_compiler::scope::{safe_url, site_of, web_url};
use wbc_compiler::trace::{self, evidence};
use wbc_compiler::words;
use wbc_machine::facts::{Request, RequestKind};

use super::intent::Step;
use super::{ActKind, Body, Node, Observation, Observed, Recording};

/// Words in the address of a request that reports on the user and changes nothing of theirs.
const TELEMETRY: &[&str] = &[
    "analytics",
    "telemetry",
    "metrics",
    "collect",
    "track",
    "tracking",
    "beacon",
    "heartbeat",
    "ping",
    "rum",
    "sentry",
    "csp",
];

/// The top document of a tab, as one message saw it.
#[derive(Clone, Copy, PartialEq)]
struct Place<'a> {
    tab: usize,
    document: u32,
    url: &'a str,
}

fn place(observation: &Observation) -> Option<Place<'_>> {
    match &observation.what {
        Observed::Page { document, top, message } if document == top && message.url.starts_with("http") => {
            Some(Place { tab: observation.tab, document: *document, url: &message.url })
        }
        _ => None,
    }
}

fn last_place(observations: &[Observation], tab: usize) -> Option<Place<'_>> {
    observations.iter().rev().filter_map(place).find(|place| place.tab == tab)
}

/// After the last step: a tab that it opened, else its own unless that was a popup and closed, else the first.
fn final_place<'a>(observations: &'a [Observation], step: &Step) -> Option<Place<'a>> {
    let own = observations[step.span.start].tab;
    let is_closed = |tab: usize| {
        observations.iter().any(|observation| observation.tab == tab && matches!(observation.what, Observed::TabClosed))
    };
    let is_new = |tab: &usize| observations[..step.span.start].iter().all(|observation| observation.tab != *tab);
    let opened = observations[step.span.clone()]
        .iter()
        .filter_map(place)
        .map(|place| place.tab)
        .rfind(|tab| is_new(tab) && !is_closed(*tab));
    last_place(observations, opened.unwrap_or(if is_closed(own) && !is_closed(0) { 0 } else { own }))
}

pub(super) fn write(recording: &Recording, steps: &[Step], started_at: u64) -> Option<Value> {
    let observations = &recording.observations;
    let place_of = |step: &Step| last_place(&observations[..=step.span.start], observations[step.span.start].tab);
    let start = steps.first().map_or_else(|| last_place(observations, 0), place_of)?;
    let title = observations.iter().rev().find_map(|observation| match &observation.what {
        Observed::Page { message, .. } if place(observation) == Some(start) => Some(message.title.as_str()),
        _ => None,
    });
    let run_id = format!("run_{started_at}_recorded");
    let mut events = Vec::new();
    let mut add = |at: u64, tool: &str, args: Value, result: Value| {
        let data = json!({"step": null, "name": tool, "args": args, "result": result, "latencyMs": 0});
        events.push(
            json!({"runId": run_id, "seq": events.len() + 1, "ts": started_at + at, "kind": "tool", "data": data}),
        );
    };
    let mut here = start;
    for (index, step) in steps.iter().enumerate() {
        let at = step.at.as_millis() as u64;
        let next = steps.get(index + 1);
        let after = next.map_or_else(|| final_place(observations, step), place_of).unwrap_or(here);
        let before = view_before(&observations[..step.span.start], step, here);
        if let Some(nodes) = before.filter(|_| step.act.kind != ActKind::Hover || index == 0) {
            add(at, "get_accessibility_tree", json!({}), tree(here, nodes));
        }
        let (tool, args, mut result) = call(step, here);
        if after.url != here.url || matches!(step.act.kind, ActKind::Navigate | ActKind::Back | ActKind::Forward) {
            (result["pageUrlChanged"], result["previousUrl"], result["currentUrl"]) =
                (json!(after.url != here.url), json!(here.url), json!(after.url));
        }
        result[evidence::KEY] = json!(evidence_of(step, observations, here));
        add(at, tool, args, result);
        add(at, "get_accessibility_tree", json!({}), tree(after, texts_after(step, observations, after)));
        here = after;
    }
    let ended = observations.last().map_or(0, |last| last.at.as_millis() as u64);
    let outcome = json!({"summary": "Recorded", "outcome": "success"});
    add(ended, "done", outcome, json!({"done": true, "outcome": "success", "verification": {"pageUrl": here.url}}));
    let run = json!({
        "runId": run_id, "startedAt": started_at, "endedAt": started_at + ended, "durationMs": ended, "status": "done",
        "mode": "act", "model": "", "userMessage": "", "tabUrl": start.url, "tabTitle": title, "lossless": true,
        evidence::WARNS_ON_CLOSE: recording.warns_on_close,
    });
    Some(json!({"schema": trace::SCHEMA, "exportedAt": started_at + ended, "run": run, "events": events}))
}

/// The views of the tab's top document and of the step's own frame.
fn views<'a>(
    observations: &'a [Observation],
    step: &Step,
    page: Place,
) -> impl DoubleEndedIterator<Item = (bool, &'a [Node], bool)> + use<'a> {
    let (own_frame, page) =
        (step.act.element.as_ref().is_some_and(|element| element.frame.is_some()), (page.tab, page.document));
    let own = step.document;
    observations.iter().filter_map(move |observation| match &observation.what {
        Observed::Page { document, top, message }
            if (observation.tab, *top) == page && (document == top || (own_frame && *document >= own)) =>
        {
            if let Body::View { full, nodes } = &message.body {
                Some((*full, nodes.as_slice(), document == top))
            } else {
                None
            }
        }
        _ => None,
    })
}

fn view_before<'a>(earlier: &'a [Observation], step: &Step, page: Place) -> Option<Vec<&'a Node>> {
    let (_, nodes, in_top) = views(earlier, step, page).next_back()?;
    let around = views(earlier, step, page).rfind(|(.., in_top)| *in_top).filter(|_| !in_top);
    Some(nodes.iter().chain(around.into_iter().flat_map(|(_, nodes, _)| nodes)).collect())
}

/// The headings that the step left on the page, and every message that showed meanwhile, however briefly.
fn texts_after<'a>(step: &Step, observations: &'a [Observation], page: Place) -> Vec<&'a Node> {
    let window = &observations[step.span.clone()];
    let last = |top: bool| {
        views(window, step, page).rfind(|(.., in_top)| *in_top == top).into_iter().flat_map(|(_, nodes, _)| nodes)
    };
    let mut nodes: Vec<&Node> = last(true).chain(last(false)).filter(|node| node.role == "heading").collect();
    for message in views(window, step, page)
        .rev()
        .flat_map(|(_, nodes, _)| nodes)
        .filter(|node| node.role == "status" || node.role == "alert")
    {
        // Of the texts that one element went through, the last is the result and the others its progress.
        if nodes.iter().all(|known| known.node != message.node) {
            nodes.push(message);
        }
    }
    nodes
}

fn reference(page: Place, node: u32) -> String {
    // WebBrain's refs change with the document and with its address.
    let address = page.url.bytes().fold(0_u32, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
    format!("ref_{:06}{:06}{node}", page.document % 1_000_000, address % 1_000_000)
}

fn tree(page: Place, nodes: Vec<&Node>) -> Value {
    let line = |node: &Node| {
        let href = node
            .href
            .as_ref()
            .map(|href| format!(" href=\"{}\"", href.replace(['"', '\n', '\r'], "")))
            .unwrap_or_default();
        format!("{} \"{}\" [{}]{href}\n", node.role, node.name.replace('"', "\\\""), reference(page, node.node))
    };
    let lines: String = nodes.into_iter().map(line).collect();
    json!({"pageContent": format!("main [{}]\n{lines}", reference(page, u32::MAX))})
}

fn call<'a>(step: &'a Step, page: Place) -> (&'a str, Value, Value) {
    let act = &step.act;
    let element = json!(act.node.map(|node| reference(page, node)));
    let value = act.value.as_deref().unwrap_or_default();
    let is_checkbox = act.element.as_ref().is_some_and(|element| element.input_type == "checkbox");
    let (tool, args, mut result) = match act.kind {
        ActKind::Toggle if is_checkbox => {
            ("set_checked", json!({"ref_id": element, "checked": act.checked}), json!({"checkedAfter": act.checked}))
        }
        ActKind::Click | ActKind::Toggle => {
            ("click_ax", json!({"ref_id": element}), json!({"checkedAfter": act.checked}))
        }
        ActKind::DoubleClick => ("double_click", json!({"ref_id": element}), json!({})),
        ActKind::Fill => {
            let is_mask = !act.prior.chars().any(char::is_alphanumeric);
            let added = value
                .strip_prefix(&act.prior)
                .filter(|_| !is_mask && act.element.as_ref().is_none_or(|field| field.tag != "input"));
            let args = json!({"ref_id": element, "text": added.unwrap_or(value), "clear": added.is_none(), "submit": step.submits});
            ("set_field", args, json!({"verified": true}))
        }
        ActKind::Choose => ("type_ax", json!({"ref_id": element, "text": value}), json!({"verified": true})),
        ActKind::Upload => ("upload_file", json!({}), json!({"attached": {"name": value}})),
        ActKind::Key => ("press_keys", json!({"key": act.key}), json!({})),
        ActKind::Hover => ("hover", json!({"ref_id": element}), json!({})),
        ActKind::Drag => ("drag_drop", json!({"fromRefId": element}), json!({})),
        ActKind::Output => ("read_text", json!({}), json!({"text": value})),
        ActKind::Table => ("read_table", json!({}), json!({})),
        ActKind::Assert => ("wait_for_element", json!({"text": value}), json!({"found": true})),
        ActKind::Navigate => ("navigate", json!({"url": value}), json!({})),
        ActKind::Back => ("go_back", json!({}), json!({})),
        ActKind::Forward => ("go_forward", json!({}), json!({})),
        ActKind::Other => (act.gesture.as_deref().unwrap_or("keyboard_shortcut"), json!({}), json!({})),
    };
    result["success"] = json!(true);
    (tool, args, result)
}

fn evidence_of(step: &Step, observations: &[Observation], page: Place) -> evidence::Evidence {
    let window = &observations[step.span.clone()];
    let own = step.act.element.clone().map(|element| evidence::Element { scrolled_to: step.act.scrolled, ..element });
    evidence::Evidence {
        elements: own.into_iter().chain(step.dropped_on.clone()).collect(),
        writes: writes(step, observations, page),
        dialog: window.iter().find_map(|observation| {
            if let Observed::Dialog(dialog) = &observation.what { Some(dialog.clone()) } else { None }
        }),
        sent_message: window.iter().any(
            |observation| matches!(&observation.what, Observed::Page { message, .. } if matches!(message.body, Body::Sent)),
        ),
        downloaded: window.iter().any(|observation| matches!(observation.what, Observed::Download)),
        clears_the_way: step.cleared_the_way || step.act.kind == ActKind::Hover,
    }
}

/// The writes that began during the step, before any new page could send some of its own.
fn writes(step: &Step, observations: &[Observation], page: Place) -> Vec<evidence::Request> {
    let mut requests: BTreeMap<u64, (usize, &Request)> = BTreeMap::new();
    for (index, observation) in observations.iter().enumerate() {
        if let Observed::Request(request) = &observation.what {
            requests.entry(request.id).and_modify(|(_, latest)| *latest = request).or_insert((index, request));
        }
    }
    let is_new_page = |index: &usize| matches!(&observations[*index].what, Observed::Page { top, .. } if observations[*index].tab == page.tab && *top != page.document);
    let new_page = step.span.clone().find(is_new_page).unwrap_or(step.span.end);
    let frame = step.act.element.as_ref().and_then(|element| element.frame.as_deref());
    let own_sites: Vec<_> =
        [Some(page.url), frame].into_iter().flatten().filter_map(web_url).map(|url| site_of(&url).to_owned()).collect();
    let write = |(index, request): (usize, &Request)| {
        let url = web_url(&request.url)?;
        let is_document = matches!(request.kind, RequestKind::Page | RequestKind::Frame);
        let is_telemetry = request.kind == RequestKind::Beacon
            || (!is_document
                && words::of_identifier(&safe_url(&url)).iter().any(|word| TELEMETRY.contains(&word.as_str())));
        let caused = step.span.contains(&index) && index < new_page && request.is_write();
        let after_ms = observations[index].at.saturating_sub(step.at).as_millis() as u64;
        let is_own = is_document || own_sites.iter().any(|site| site == site_of(&url));
        (caused && !is_telemetry).then(|| {
            (
                is_own,
                evidence::Request {
                    method: request.method.clone(),
                    url: safe_url(&url),
                    status: request.status(),
                    after_ms,
                },
            )
        })
    };
    let all: Vec<_> = requests.into_values().filter_map(write).collect();
    let has_own = all.iter().any(|(is_own, _)| *is_own);
    all.into_iter().filter(|(is_own, _)| *is_own || !has_own).map(|(_, write)| write).collect()
}
