//! Finds the path segments that name a record, beyond those that look like ids, and so derives the scopes.

use std::collections::HashSet;

use url::Url;

use crate::ir::{ActionId, Intent, Ir};
use crate::scope::{self, Scope};
use crate::words::{Words, has_digit};

/// The paths, up to and with the segment, that would be others with other values or on another day.
pub(super) struct Records(HashSet<Vec<String>>);

impl Records {
    pub fn find(ir: &Ir) -> Self {
        let mut records = HashSet::new();
        let mut fixed: HashSet<Vec<String>> =
            ir.pages[0].iter().flat_map(|start| prefixes(start).filter(|path| !is_lifted(ir, path))).collect();
        records.extend(ir.pages[0].iter().flat_map(prefixes).filter(|path| !fixed.contains(path)));
        for id in ir.kept() {
            let action = &ir.actions[id];
            let link = action.elements.first().and_then(|element| element.address.as_ref());
            let picked = ir.is_picked_by_value(id) || action.target().is_some_and(|target| target.row.is_some());
            let opened = matches!(&action.intent, Intent::Ready(step) if step.url().is_some());
            let frames = action.elements.iter().filter_map(|element| element.frame.as_ref());
            let forms = action.elements.iter().filter_map(|element| element.form_action.as_ref());
            let writes: Vec<Url> =
                action.outcome.writes.iter().flatten().filter_map(|write| scope::web_url(&write.url)).collect();
            for url in link.into_iter().chain(frames).chain(ir.url_after(id)).chain(forms).chain(&writes) {
                // The server, not the workflow, chose this address, so a number in it may be a new record's.
                let chosen = picked || (link.map(Url::path) != Some(url.path()) && !opened);
                let new: Vec<Vec<String>> =
                    prefixes(url).filter(|path| !fixed.contains(path) && !records.contains(path)).collect();
                let varies = |path: &Vec<String>| {
                    let segment = &path[path.len() - 1];
                    let is_key = if picked { has_digit(segment) } else { looks_like_a_key(segment) };
                    (chosen && is_key) || echoes_a_value(ir, id, segment)
                };
                let (mut varying, constant): (Vec<_>, Vec<_>) = new.into_iter().partition(varies);
                let reached_a_record = !varying.is_empty() || prefixes(url).any(|path| records.contains(&path));
                if ir.is_picked_by_value(id) && !reached_a_record && url.query().is_none() && link == Some(url) {
                    varying.extend(constant.last().cloned());
                }
                fixed.extend(constant.into_iter().filter(|path| !varying.contains(path)));
                records.extend(varying);
            }
        }
        Self(records)
    }

    pub fn scope(&self, url: &Url) -> Option<Scope> {
        let segments = scope::segments(url);
        Scope::with_records(url, |index| self.0.contains(&segments[..=index]))
    }

    /// The paths of the records that an address is about.
    pub fn within(&self, url: &Url) -> Vec<Vec<String>> {
        prefixes(url).filter(|path| self.0.contains(path) || scope::is_id_like(&path[path.len() - 1])).collect()
    }
}

fn prefixes(url: &Url) -> impl Iterator<Item = Vec<String>> + use<> {
    let segments = scope::segments(url);
    (1..=segments.len()).map(move |length| segments[..length].to_vec())
}

/// "7" and "x7Kq2", but not "v2" or "step3".
fn looks_like_a_key(segment: &str) -> bool {
    let stem = segment.strip_suffix(|c: char| c.is_ascii_digit()).unwrap_or(segment);
    has_digit(segment) && (stem.is_empty() || (has_digit(stem) && segment.len() >= 5))
}

fn is_lifted(ir: &Ir, path: &[String]) -> bool {
    ir.shows_a_value(&path[path.len() - 1], 0)
}

/// A link that the page offered before the value was typed owes nothing to it, unless the value then picked it.
fn echoes_a_value(ir: &Ir, id: ActionId, segment: &str) -> bool {
    let words = Words::of(segment);
    ir.values_before(id + 1).into_iter().any(|value| {
        ir.values[value].shows_in(&words) && (ir.picks_an_element(value) || !super::audit::predates(ir, segment, value))
    })
}
