//! Tells an element from its rivals, where `wbc record` saw them all.

use super::anchors::{self, Cell};
use super::vocabulary;
use crate::error::Cause;
use crate::ir::{ActionId, Context, Element, Fate, Ir};
use crate::scope::{Scope, web_url};
use crate::text;
use crate::trace::evidence::{self, NameSource};
use crate::words::{self, looks_generated};
use crate::workflow::Row;

pub(super) fn identify(ir: &Ir, id: ActionId, element: &mut Element) -> Result<(), Cause> {
    let Some(seen) = element.seen.clone() else { return Ok(()) };
    let is_field = ir.actions[id].only_fills() || element.target.has_role(&["textbox", "combobox"]);
    element.form_of = typed_into_its_form(ir, id, &seen).filter(|_| seen.submits.is_some());
    if seen.in_record && !seen.row.is_empty() {
        element.context = Some(Context { text: seen.row.join(" "), ..Context::default() });
    }
    let target = &mut element.target;
    target.under = seen.section.as_deref().and_then(text::field);
    let mut rivals: Vec<&evidence::Element> = seen.rivals.iter().filter(|rival| is_rival(&seen, rival)).collect();

    // "Delete" beside the label "Delete invoice 5" would match every invoice, so only the label is kept.
    let is_shared =
        |name: &str| rivals.iter().any(|rival| rival.names.iter().any(|(_, other)| words::same(name, other)));
    let mut own_names = seen.names.iter().filter(|(source, name)| {
        !matches!(source, NameSource::OwnText | NameSource::Content | NameSource::Near) && !is_shared(name)
    });
    if let Some((_, name)) = own_names.next().filter(|_| !rivals.is_empty()) {
        for field in
            [&mut target.label, &mut target.aria_label, &mut target.placeholder, &mut target.text, &mut target.title]
        {
            field.take_if(|name| is_shared(name));
        }
        target.name = text::field(name).map(|name| name.as_str().into());
        rivals.clear();
    }
    if rivals.is_empty() {
        let acts_on_record = target.literal_name().map_or(!is_field, |name| {
            vocabulary::acts_on_a_record(name) && words::Words::of(name).as_slice().len() <= 2
        });
        let is_row_button = seen.role == "button"
            && seen.submits.is_none()
            && element.form_of.is_none()
            && seen.row.len() > 1
            && !seen.in_overlay;
        target.row = row(ir, id, &seen, &[])
            .filter(|_| seen.in_record && (acts_on_record || is_row_button) && !ir.actions[id].reads());
        return Ok(());
    }

    let differs = |own: &str, theirs: fn(&evidence::Element) -> &str| {
        !own.is_empty() && !looks_generated(own) && rivals.iter().all(|rival| theirs(rival) != own)
    };
    let by_attribute = differs(&seen.field_name, |rival| &rival.field_name) || differs(&seen.id, |rival| &rival.id);
    let action_family =
        |element: &evidence::Element| element.form_action.as_deref().and_then(web_url).as_ref().and_then(Scope::of);
    let by_form = rivals.iter().all(|rival| rival.form != seen.form)
        && (element.form_of.is_some()
            || rivals
                .iter()
                .all(|rival| action_family(rival).is_some() && action_family(rival) != action_family(&seen)));
    let by_section = seen.section.is_some() && rivals.iter().all(|rival| rival.section != seen.section);
    if seen.in_record
        && !(by_attribute && (is_field || seen.input_type == "radio"))
        && !(by_form && element.form_of.is_some())
    {
        target.row = row(ir, id, &seen, &rivals);
    }
    if target.row.is_some()
        || by_attribute
        || (by_form && action_family(&seen).is_some())
        || (by_form && element.form_of.is_some())
    {
        return Ok(());
    }
    if by_section {
        target.section = target.under.take().or(seen.section.clone()).as_deref().map(Into::into);
        return Ok(());
    }
    target.row = row(ir, id, &seen, &rivals);
    target.after = seen.after.clone().filter(|after| rivals.iter().all(|rival| rival.after.as_ref() != Some(after)));
    let by_field_name = !seen.field_name.is_empty() && rivals.iter().all(|rival| rival.field_name != seen.field_name);
    if target.row.is_some() || target.after.is_some() || by_field_name {
        Ok(())
    } else {
        Err(Cause::Ambiguous(rivals.len() + 1))
    }
}

/// Not if it does the same thing, nor if the target's own address or layer rules it out.
fn is_rival(own: &evidence::Element, other: &evidence::Element) -> bool {
    let family = |element: &evidence::Element| {
        element.href.as_deref().filter(|href| !href.ends_with('#')).and_then(web_url).as_ref().and_then(Scope::of)
    };
    let other_link =
        family(own).is_some() && family(other).is_some() && (own.href == other.href || family(own) != family(other));
    let same_submission = own.submits.is_some()
        && (&own.submits, own.form, &own.row) == (&other.submits, other.form, &other.row)
        && !own.in_record;
    !other_link && !same_submission && (other.in_overlay || !own.in_overlay) && own.role == other.role
}

fn row(ir: &Ir, id: ActionId, own: &evidence::Element, rivals: &[&evidence::Element]) -> Option<Row> {
    let cell = |(index, text): (usize, &'_ String)| {
        (index, rivals.iter().all(|rival| !rival.row.iter().any(|other| words::same(text, other))))
    };
    let unique: Vec<(usize, bool)> = own.row.iter().enumerate().map(cell).collect();
    let is_a_link_of_every_row = |text: &str| vocabulary::is_command(&words::Words::of(text));
    let cells = unique.into_iter().map(|(index, is_unique)| Cell { text: &own.row[index], is_title: false, is_unique });
    let cells: Vec<Cell> =
        cells.filter(|cell| !is_a_link_of_every_row(cell.text) && !cell.text.contains(evidence::REDACTED)).collect();
    anchors::choose(ir, id, &cells).filter(|_| rivals.iter().all(|rival| rival.row != own.row))
}

fn typed_into_its_form(ir: &Ir, id: ActionId, button: &evidence::Element) -> Option<ActionId> {
    let mut on_this_page = ir.acting_before(id).take_while(|&earlier| ir.page_of(earlier) == ir.page_of(id));
    on_this_page.find(|&earlier| {
        let action = &ir.actions[earlier];
        let field = action.elements.first().and_then(|element| element.seen.as_ref());
        action.fate == Fate::Kept
            && action.only_fills()
            && field
                .is_some_and(|field| field.form.is_some() && (field.form, &field.frame) == (button.form, &button.frame))
    })
}
