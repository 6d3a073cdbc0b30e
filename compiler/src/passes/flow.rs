//! Follows each value into the targets that it came back in, and tells that from coincidence.

use std::collections::HashSet;

use super::vocabulary;
use crate::CompileError;
use crate::ir::{ActionId, Element, Intent, Ir, Place, ValueId};
use crate::scope::{self, decoded};
use crate::trace::tree::Node;
use crate::words::Words;
use crate::workflow::{self, Match, Row, Target, Template};

/// Texts that hold a value's words by chance, and so stay as they are.
pub(super) type Coincidences = HashSet<String>;

/// What a list of results or suggestions is made of.
const RESULT_ROLES: &[&str] =
    &["link", "option", "listitem", "row", "cell", "gridcell", "treeitem", "heading", "generic"];

pub(super) fn follow_values(ir: &mut Ir) -> Result<Coincidences, CompileError> {
    let mut coincidences = Coincidences::new();
    for id in ir.kept() {
        let by_text = aim_text_click(ir, id);
        for slot in 0..ir.actions[id].elements.len() {
            let mut element = ir.actions[id].elements[slot].clone();
            let mut follower = Follower { ir, action: id, flows: Vec::new(), coincidences: &mut coincidences };
            follower.follow(&mut element);
            for (value, place) in follower.flows {
                ir.add_flow(value, id, place);
            }
            ir.actions[id].elements[slot] = element;
        }
        match by_text {
            true if ir.is_picked_by_value(id) => ir.actions[id].intent = Intent::Ready(workflow::Action::ClickAx {}),
            true => ir.actions[id].elements.clear(),
            false => {}
        }
    }
    let unused = ir.values.iter().enumerate().find(|(index, value)| value.entered_by.is_none() && !ir.is_used(*index));
    match unused.and_then(|(_, value)| value.marker()) {
        Some(marker) => {
            Err(CompileError::Lift { id: marker.id, problem: "no step's target, row or address has this text" })
        }
        None => Ok(coincidences),
    }
}

/// Gives a click by text a target, so that it can be followed like any other.
fn aim_text_click(ir: &mut Ir, id: ActionId) -> bool {
    let Intent::Ready(workflow::Action::Click { text }) = &ir.actions[id].intent else { return false };
    let place = ir.views_before(id).iter().enumerate().next_back().and_then(|(view, shown)| {
        Some((
            view,
            shown.tree.nodes.iter().position(|node| node.name.eq_ignore_ascii_case(text) && node.role != "heading")?,
        ))
    });
    let role = place.map(|(view, index)| ir.views[view].tree.nodes[index].role.clone());
    let target = Target { role, name: Some(text.as_str().into()), ..Target::default() };
    ir.actions[id].elements = vec![Element { target, place, ..Element::default() }];
    true
}

/// `text` with a marker wherever one of `values` stands in it, and those that did.
pub(super) fn with_markers(ir: &Ir, text: &str, values: &[ValueId]) -> (Template, Vec<ValueId>) {
    let words = Words::of(text);
    let mut found: Vec<(std::ops::Range<usize>, ValueId)> = Vec::new();
    for &value in values {
        for span in words.find(&ir.values[value].words) {
            if found.iter().all(|(taken, _)| taken.end <= span.start || span.end <= taken.start) {
                found.push((span, value));
            }
        }
    }
    found.sort_by_key(|(span, _)| span.start);
    let (mut template, mut done) = (Template::default(), 0);
    for (span, marker) in found.iter().filter_map(|(span, value)| Some((span, ir.values[*value].marker()?))) {
        template.push_text(&text[done..span.start]);
        template.push_marker(marker);
        done = span.end;
    }
    template.push_text(&text[done..]);
    (template, found.into_iter().map(|(_, value)| value).collect())
}

/// `text` with a marker for each value that was entered before the action.
pub(super) fn with_values_marked(ir: &Ir, action: ActionId, text: &str) -> Template {
    let values: Vec<ValueId> =
        ir.values_before(action).into_iter().filter(|&value| ir.values[value].words.is_distinctive()).collect();
    with_markers(ir, text, &values).0
}

struct Follower<'a> {
    ir: &'a Ir,
    action: ActionId,
    flows: Vec<(ValueId, Place)>,
    coincidences: &'a mut Coincidences,
}

impl Follower<'_> {
    fn follow(&mut self, element: &mut Element) {
        let recorded = element.clone();
        let target = &mut element.target;
        if target.name.is_none() && target.label.as_ref().is_some_and(|label| self.ir.shows_a_value(label, self.action))
        {
            target.name = target.label.as_deref().map(Into::into);
        }
        let is_result = target.role.is_none() || target.has_role(RESULT_ROLES);
        if let Some((name, matching)) = self.refer(target.name.as_ref(), &recorded, Place::Target, is_result) {
            (target.name, target.name_match) = (Some(name), matching);
            target.after = None;
        }
        if let Some((text, matching)) =
            self.refer(target.row.as_ref().map(|row| &row.text), &recorded, Place::Row, true)
        {
            target.row = Some(Row { text, matching, also: Vec::new() });
            target.after = None;
        }
        if let Some((section, _)) = self.refer(target.section.as_ref(), &recorded, Place::Row, false) {
            target.section = Some(section);
        }
        if self.flows.is_empty() {
            self.follow_into_surroundings(element);
        }
        let (target, picked) = (&mut element.target, !self.flows.is_empty());
        for field in target.plain_texts() {
            field.take_if(|text| self.ir.shows_a_value(text, self.action) && (picked || !self.was_always_there(text)));
        }
        if let Some(row) = &mut target.row {
            row.also.retain(|cell| !self.ir.shows_a_value(cell, self.action));
        }
    }

    /// The text as a reference to the values that flow into it, if any do.
    fn refer(
        &mut self,
        text: Option<&Template>,
        element: &Element,
        place: Place,
        is_result: bool,
    ) -> Option<(Template, Match)> {
        let text = text?.as_literal()?;
        let words = Words::of(text);
        let shown: Vec<ValueId> =
            self.candidates().filter(|&value| words.reveals(&self.ir.values[value].words)).collect();
        let flowing: Vec<ValueId> =
            shown.iter().copied().filter(|&value| self.flows_into(value, text, element, place)).collect();
        let Some(&main) = flowing.first() else {
            self.coincidences.extend((!shown.is_empty()).then(|| text.to_owned()));
            return None;
        };
        let value = &self.ir.values[main];
        let (template, used) = with_markers(self.ir, text, &flowing);
        let one_of_several = || {
            let role = |node: &Node| place == Place::Row || element.target.role.as_ref() == Some(&node.role);
            let rival = |node: &Node| {
                node.name != text && node.role != "heading" && role(node) && value.shows_in(&Words::of(&node.name))
            };
            place == Place::Target && self.ir.tree_of(element).is_some_and(|(tree, _)| tree.nodes.iter().any(rival))
        };
        // The rest of a result's name belongs to that record. The rest of a control's name says what it does.
        let names_a_record =
            is_result && value.entered_by.is_some() && !vocabulary::acts_on_a_record(text) && !one_of_several();
        if words.same(&value.words) || used.is_empty() || names_a_record {
            self.flows.push((main, place));
            return Some((
                value.marker()?.into(),
                if words.same(&value.words) { Match::Exact } else { Match::Contains },
            ));
        }
        self.flows.extend(used.into_iter().map(|value| (value, place)));
        Some((template, Match::Exact))
    }

    fn candidates(&self) -> impl Iterator<Item = ValueId> + use<'_> {
        self.ir.values_before(self.action).into_iter().filter(|&value| self.ir.values[value].parameter.is_some())
    }

    /// Whether `text` holds the value because it was typed.
    fn flows_into(&self, id: ValueId, text: &str, element: &Element, place: Place) -> bool {
        let (ir, value, target) = (self.ir, &self.ir.values[id], &element.target);
        let Some(typed) = value.entered_by else { return true };
        let is_whole = Words::of(text).same(&value.words);
        let earlier = || ir.nodes_before(typed).filter(|node| node.name == text);
        let is_control = place == Place::Target && target.role.is_some() && !target.has_role(RESULT_ROLES);
        if !value.words.is_distinctive() {
            return (is_whole || target.has_role(&["option"]))
                && !is_control
                && ir.next_acting(typed) == self.action
                && earlier().next().is_none();
        }
        if is_control && vocabulary::is_command(&value.words) {
            return false;
        }
        if value.is_output {
            return place == Place::Row || !is_control;
        }
        if earlier().next().is_none() {
            return is_whole || !self.is_the_sites_own_word(id);
        }
        // The text was there before the typing. It is a result only if the typing did something to its list.
        let searched = ir.actions[typed].target().is_some_and(vocabulary::is_search_field);
        !is_control
            && (ir.picks_an_element(id)
                || self.list_changed(typed, text, element, place)
                || (searched && place == Place::Row))
    }

    /// A user called "admin" does not make every "admin" of the site a parameter.
    fn is_the_sites_own_word(&self, id: ValueId) -> bool {
        let (ir, value) = (self.ir, &self.ir.values[id]);
        let Some(typed) = value.entered_by else { return false };
        let signs_in =
            ir.actions.get(ir.next_acting(typed)).and_then(|next| next.target()).is_some_and(Target::is_sensitive);
        let addresses = ir.pages[..=ir.page_of(typed)].iter().flatten().map(|page| page.path());
        signs_in
            && addresses
                .chain(ir.nodes_before(typed).map(|node| node.name.as_str()))
                .any(|text| value.shows_in(&Words::of(text)))
    }

    /// Whether the element's peers went away, or its text came once more, since the value was typed.
    fn list_changed(&self, typed: ActionId, text: &str, element: &Element, place: Place) -> bool {
        let (Some(before), Some((now, index))) = (self.ir.views_before(typed).last(), self.ir.tree_of(element)) else {
            return false;
        };
        let own = &now.nodes[index];
        let folder = |node: &Node| {
            node.href
                .as_deref()
                .map(|href| href.split('/').take(2).collect::<String>().len().min(1) + href.matches('/').count())
        };
        let is_peer = |node: &&Node| {
            node.role == own.role
                && if place == Place::Row { node.name == own.name } else { folder(node) == folder(own) }
        };
        let count = |nodes: &[Node]| {
            (nodes.iter().filter(is_peer).count(), nodes.iter().filter(|node| node.name == text).count())
        };
        let ((peers_before, times_before), (peers_now, times_now)) = (count(&before.tree.nodes), count(&now.nodes));
        let searched = self.ir.actions[typed].target().is_some_and(vocabulary::is_search_field);
        let is_record_link = own.href.as_deref().is_some_and(|href| href.trim_matches('/').contains(['/', '?']));
        times_now > times_before
            || (peers_now < peers_before && (searched || self.ir.next_acting(typed) == self.action))
            || (searched && is_record_link)
    }

    /// A result whose own name lacks the value may have it in its row or its address.
    fn follow_into_surroundings(&mut self, element: &mut Element) {
        let name = element.target.literal_name().unwrap_or_default().to_owned();
        let is_command = vocabulary::acts_on_a_record(&name) || vocabulary::is_command(&Words::of(&name));
        if element.address.is_none() && !vocabulary::acts_on_a_record(&name) {
            return;
        }
        let row = element.context.as_ref().filter(|context| context.heading.is_none() && !context.truncated);
        let row = Words::of(row.map_or("", |context| &context.text));
        let page = self.ir.url_of(self.action).map(scope::segments).unwrap_or_default();
        let path = element.address.iter().flat_map(scope::segments).filter(|segment| !page.contains(segment));
        let path = Words::of(&decoded(&path.collect::<Vec<_>>().join("/")));
        for id in self.candidates().collect::<Vec<_>>() {
            let value = &self.ir.values[id];
            let searched = value.entered_by.is_none_or(|at| {
                self.ir.actions[at].target().is_some_and(vocabulary::is_search_field)
                    || self.ir.next_acting(at) == self.action
            });
            let Some(marker) = value.marker().filter(|_| searched && !self.coincidences.contains(&name)) else {
                continue;
            };
            if value.shows_in(&row) {
                element.target.row = Some(Row { text: marker.into(), matching: Match::Contains, also: Vec::new() });
                // Such a link is named after the record that the recording found.
                element.target.name.take_if(|_| !is_command);
                return self.flows.push((id, Place::Row));
            }
            if value.shows_in(&path) {
                element.target.href_contains = Some(marker.into());
                return self.flows.push((id, Place::Target));
            }
        }
    }

    fn was_always_there(&self, text: &str) -> bool {
        let words = Words::of(text);
        let mut shown =
            self.ir.values_before(self.action).into_iter().filter(|&value| self.ir.values[value].shows_in(&words));
        let first = shown.next();
        first.is_some() && first.into_iter().chain(shown).all(|value| super::audit::predates(self.ir, text, value))
    }
}
