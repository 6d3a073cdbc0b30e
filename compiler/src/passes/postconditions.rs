//! What the recording showed after each action, less whatever depends on the day's data.

use std::collections::HashSet;

use super::records::Records;
use super::{flow, vocabulary};
use crate::ir::{ActionId, Fate, Intent, Ir};
use crate::scope::{decoded, web_url};
use crate::text;
use crate::trace::evidence::{REDACTED, Request};
use crate::words::{Words, has_digit};
use crate::workflow::{ANY_NUMBER, ANY_WORDS, Action, DialogKind, Expected, ExpectedKind, Part, Template, Write};

const MOST_TEXTS: usize = 5;

pub(super) fn derive(ir: &Ir, id: ActionId, records: &Records) -> Expected {
    let (action, outcome) = (&ir.actions[id], &ir.actions[id].outcome);
    let (from, to) = (ir.url_of(id), ir.url_after(id));
    let moved = ir.page_of(id) != ir.page_after(id);
    let (opens, types) = match &action.intent {
        Intent::Ready(step) => {
            (step.url().is_some() || matches!(step, Action::GoBack {} | Action::GoForward {}), step.typed().is_some())
        }
        _ => (false, false),
    };
    let mut expected = Expected {
        kind: match () {
            () if outcome.checked.is_some() => ExpectedKind::Checked,
            // Opening the address that the tab is on already changes nothing, and is no failure.
            () if outcome.url_changed && action.tool != "navigate" => ExpectedKind::UrlChanged,
            () if outcome.verified == Some(true) => ExpectedKind::ToolVerified,
            () => ExpectedKind::ToolSuccess,
        },
        value: outcome.checked,
        page: to.filter(|_| moved).and_then(|url| records.scope(url)),
        reload: moved && !opens && from.is_some() && from == to,
        request: outcome.sent_request && !moved,
        download: outcome.downloaded,
        reformats: types && outcome.verified == Some(false),
        alerts: outcome.rejected || nodes_after(ir, id).any(|node| node.role == "alert"),
        ..Expected::default()
    };
    let known: Vec<_> = ir.pages[..=ir.page_of(id)].iter().flatten().flat_map(|url| records.within(url)).collect();
    let reached = to.filter(|_| moved).map(|url| records.within(url)).unwrap_or_default();
    let replaces =
        |path: &Vec<String>| known.iter().any(|old| old != path && old[..old.len() - 1] == path[..path.len() - 1]);
    expected.new_record = reached.iter().any(replaces);

    let is_last = ir.actions[id + 1..].iter().all(|later| later.fate != Fate::Kept || later.only_looks());
    expected.stays = is_last && !moved && !opens && !action.only_looks() && from.is_some();

    if let Some(writes) = &outcome.writes {
        expected.writes = writes_to_expect(ir, id, writes, is_last, records);
        // A page that asks "Delete it?", or a link that says "Delete", means to, even if it then does so with a GET.
        let was_confirmed =
            outcome.dialog.as_ref().is_some_and(|dialog| dialog.accepted && dialog.kind != DialogKind::Alert);
        let name = action.target().and_then(|target| target.literal_name()).filter(|_| !outcome.optional);
        let may_write =
            !writes.is_empty() || outcome.sent_message || was_confirmed || name.is_some_and(vocabulary::names_a_change);
        expected.no_write = !may_write && !action.only_fills() && !action.only_looks() && !opens;
        expected.alerts |= expected.writes.iter().any(|write| write.status_class >= 4);
    }

    let since_last_view = ir.views_before(id).last().map_or(0, |view| view.position);
    let after_a_dropped_action = ir.actions[since_last_view..id].iter().any(|earlier| earlier.fate == Fate::Dropped);
    if action.only_looks() || after_a_dropped_action || shows_results(ir, id) {
        return expected;
    }
    let link = action.elements.first().and_then(|element| element.address.as_ref());
    let only_moves = opens || (moved && link.is_some() && link.map(url::Url::path) == to.map(url::Url::path));
    // While a form is being filled, its messages are about the values. After the last field they may say "Saved".
    if !only_moves && (is_last || !(action.only_fills() || expected.no_write)) {
        expected.statuses = new_texts(ir, id, &["status", "alert"])
            .map(|text| pattern(ir, id, text))
            .filter(says_something)
            .take(MOST_TEXTS)
            .collect();
    }
    if !action.only_fills() {
        let entered_a_record = ir.is_picked_by_value(id)
            || reached.iter().any(|path| from.is_none_or(|url| !records.within(url).contains(path)));
        let headings = new_texts(ir, id, &["heading"]).map(|text| pattern(ir, id, text));
        let headings =
            headings.filter_map(|heading| if entered_a_record { only_its_value(&heading) } else { Some(heading) });
        expected.headings = headings.filter(says_something).take(MOST_TEXTS).collect();
    }
    expected.headings.dedup();
    expected.statuses.dedup();
    expected
}

/// A write that comes this soon after an action is its answer. A later one may be a save that another action put off.
const PROMPT_MS: u64 = 400;

fn writes_to_expect(ir: &Ir, id: ActionId, writes: &[Request], is_last: bool, records: &Records) -> Vec<Write> {
    let family = |request: &Request| records.scope(&web_url(&request.url)?);
    let others = || {
        ir.actions
            .iter()
            .enumerate()
            .filter(|(other, _)| *other != id)
            .flat_map(|(_, other)| other.outcome.writes.iter().flatten())
    };
    let is_own = |request: &&Request| {
        let only_here = || others().all(|other| family(other) != family(request));
        is_last || (!ir.actions[id].only_fills() && (request.after_ms <= PROMPT_MS || only_here()))
    };
    let mut expected: Vec<Write> = Vec::new();
    for request in writes.iter().filter(is_own) {
        let Some((url, status)) = family(request).zip(request.status) else { continue };
        // Of a write that the page sent again, the last answer counts.
        expected.retain(|known| (&known.method, &known.url) != (&request.method, &url));
        expected.push(Write { method: request.method.clone(), url, status_class: status / 100 });
    }
    expected
}

fn nodes_after(ir: &Ir, id: ActionId) -> impl Iterator<Item = &crate::trace::tree::Node> {
    ir.views_after(id).iter().flat_map(|view| &view.tree.nodes).filter(|node| !node.hidden)
}

/// The texts in these roles that the last read before the action did not show.
fn new_texts<'a>(ir: &'a Ir, id: ActionId, roles: &'a [&str]) -> impl Iterator<Item = &'a str> {
    let before = ir.views_before(id);
    let latest = before.iter().rev().take_while(|view| Some(view.position) == before.last().map(|last| last.position));
    let old: HashSet<&str> = latest
        .flat_map(|view| &view.tree.nodes)
        .filter(|node| !node.hidden && roles.contains(&node.role.as_str()))
        .map(|node| node.name.as_str())
        .collect();
    let is_passing = |text: &str| text.ends_with('…') || text.ends_with("...");
    // A heading that an earlier read showed has only been scrolled back into view.
    let came_back = move |node: &crate::trace::tree::Node| ir.showed_heading_before(node, id);
    let nodes = nodes_after(ir, id).filter(move |node| roles.contains(&node.role.as_str()) && !came_back(node));
    nodes.map(|node| node.name.as_str()).filter(move |text| !old.contains(text) && !is_passing(text))
}

/// Whether the action sent a search, whose results are different for every value.
fn shows_results(ir: &Ir, id: ActionId) -> bool {
    let query = |url: Option<&url::Url>| Words::of(&decoded(url.and_then(url::Url::query).unwrap_or_default()));
    let (before, after) = (query(ir.url_of(id)), query(ir.url_after(id)));
    let previous = ir.acting_before(id).next().filter(|&previous| ir.actions[previous].only_fills());
    ir.values.iter().any(|value| {
        let Some(typed) = value.entered_by.filter(|&at| at <= id && ir.page_of(at) == ir.page_of(id)) else {
            return false;
        };
        let submits = ir.actions[id].key().is_some()
            || ir.actions[id].elements.iter().any(|element| element.form_of == Some(typed));
        let searches = ir.actions[typed].target().is_some_and(vocabulary::is_search_field);
        let lands_on_it = after.contains(&value.words) && !before.contains(&value.words);
        lands_on_it || (searches && (typed == id || (previous == Some(typed) && submits)))
    })
}

/// The text with a marker for each value, and a wildcard for each number and each stray word of a value.
fn pattern(ir: &Ir, id: ActionId, text: &str) -> Template {
    let values = ir.values_before(id + 1);
    let distinctive: Vec<_> = values.iter().copied().filter(|&value| ir.values[value].words.is_distinctive()).collect();
    let is_cut = text.chars().count() >= 99;
    let text = text::clean(&text.replace([ANY_NUMBER, ANY_WORDS], " "), 100);
    let (marked, _) = flow::with_markers(ir, &text, &distinctive);
    let from_a_value =
        |word: &str| word.len() >= 3 && values.iter().any(|&value| ir.values[value].words.has_word(word));
    let mut pattern = Template::default();
    for part in marked.parts() {
        match part {
            Part::Parameter(marker) => pattern.push_marker(marker.clone()),
            Part::Literal(literal) => {
                let masked = literal.split(' ').map(|token| match Words::of(token) {
                    words if words.as_slice() == ["0"] => token.to_owned(),
                    words if words.as_slice().iter().all(|word| has_digit(word)) && !words.is_empty() => {
                        ANY_NUMBER.to_string()
                    }
                    words
                        if has_digit(token)
                            || token.contains(REDACTED)
                            || words.as_slice().iter().any(|word| from_a_value(word)) =>
                    {
                        ANY_WORDS.to_string()
                    }
                    _ => token.to_owned(),
                });
                let mut masked: Vec<String> = masked.collect();
                if is_cut && std::ptr::eq(part, &marked.parts()[marked.parts().len() - 1]) {
                    masked.pop();
                    masked.push(ANY_WORDS.to_string());
                }
                masked.dedup_by(|next, last| next == last && last.starts_with([ANY_NUMBER, ANY_WORDS]));
                pattern.push_text(&masked.join(" "));
            }
        }
    }
    pattern
}

/// On a record's page, all of a heading but the value belongs to that record.
fn only_its_value(heading: &Template) -> Option<Template> {
    let mut pattern = Template::from(format!("{ANY_WORDS} ").as_str());
    pattern.push_marker(heading.markers().next()?.clone());
    pattern.push_text(&format!(" {ANY_WORDS}"));
    Some(pattern)
}

/// A pattern of wildcards alone would match anything.
fn says_something(pattern: &Template) -> bool {
    pattern.markers().next().is_some() || pattern.literals().any(|literal| !Words::of(literal).is_empty())
}
