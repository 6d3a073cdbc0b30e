//! Builds each target from all the evidence: the call's own result, and the trees that showed its element.

use secrecy::ExposeSecret;

use crate::error::{Cause, Refusal};
use crate::ir::{ActionId, Element, Intent, Ir};
use crate::scope::web_url;
use crate::text;
use crate::trace::tree::Tree;
use crate::words::{self, Words};
use crate::workflow::Target;

pub(super) fn build(ir: &mut Ir) -> Vec<Refusal> {
    let mut refusals = Vec::new();
    for id in ir.kept() {
        let mut elements = std::mem::take(&mut ir.actions[id].elements);
        for element in &mut elements {
            add_tree_evidence(ir, id, element);
            settle_kind(&mut element.target);
        }
        let action = &mut ir.actions[id];
        let known = |element: &Element| {
            let target = &element.target;
            target.has_identity()
                || target.focused
                || target.role.is_some()
                || target.tag.as_deref().is_some_and(|tag| !["div", "span"].contains(&tag))
                || element.seen.is_some()
                || !target.selectors.is_empty()
                || target.row.is_some()
                || target.input_type.is_some()
        };
        if action.only_looks() && !action.reads() {
            // What is scrolled into view does not matter to a replay that finds targets wherever they are.
            elements.retain(|element| element.target.has_identity());
        } else if !elements.iter().all(known) {
            refusals.push(action.refusal(Cause::NoEvidence));
        }
        action.elements = elements;
        spell_out_choice(ir, id);
        drop_content_as_name(ir, id);
    }
    refusals
}

fn add_tree_evidence(ir: &Ir, id: ActionId, element: &mut Element) {
    let Some(reference) = &element.reference else { return };
    let showing = |view: usize| Some((view, ir.views[view].tree.position(reference)?));
    let Some((view, index)) = (0..ir.views_before(id).len()).rev().find_map(showing) else { return };
    let (tree, target) = (&ir.views[view].tree, &mut element.target);
    let node = &tree.nodes[index];
    // The latest read has the name. A fuller one, since the last action, shows more of what stands around it.
    let as_recent = (0..view)
        .rev()
        .take_while(|&earlier| ir.views[earlier].position == ir.views[view].position)
        .filter_map(showing);
    element.place = as_recent.chain([(view, index)]).max_by_key(|&(view, _)| ir.views[view].tree.nodes.len());

    if element.seen.is_some() {
        return;
    }
    target.role = text::field(&node.role);
    // A tree cuts a name at 100 characters; a result's name may be whole.
    if target.name.is_none()
        || (!node.name.is_empty() && node.name.len() < 100 && target.has_role(&["textbox", "combobox"]))
    {
        target.name = text::field(&node.name).map(|name| name.as_str().into());
    }
    // WebBrain names an unlabelled box after the text before it, which in a list is the previous item's.
    let item =
        node.parent.filter(|&parent| tree.nodes[parent].role == "listitem" && target.has_role(&["checkbox", "radio"]));
    let names_earlier_item =
        |item: usize| tree.nodes[..item].iter().any(|earlier| earlier.role == "listitem" && earlier.name == node.name);
    target.name.take_if(|_| item.is_some_and(names_earlier_item));
    let from_node = [
        (&mut target.input_type, &node.input_type),
        (&mut target.placeholder, &node.placeholder),
        (&mut target.id, &node.id),
        (&mut target.field_name, &node.field_name),
    ];
    for (field, shown) in from_node {
        *field = field.take().or_else(|| shown.as_deref().and_then(text::field));
    }
    if element.address.is_none() {
        element.address = node.href.as_ref().and_then(|href| web_url(ir.url_of(id)?.join(href).ok()?.as_str()));
    }
    if tree.options(index).next().is_some() && node.role == "combobox" && target.input_type.is_none() {
        target.input_type = Some("select".into());
    }
    target.label = target.label.as_deref().and_then(|label| without_options(label, tree, index));
    if target.label.is_none() && target.name.is_none() {
        let wrapper = node.parent.map(|parent| &tree.nodes[parent]).filter(|parent| parent.role == "label");
        target.label = wrapper.and_then(|label| text::field(&label.name));
    }
}

/// A label that wraps a select repeats all its options.
fn without_options(label: &str, tree: &Tree, index: usize) -> Option<String> {
    let options: Vec<&str> = tree.options(index).map(|option| option.name.as_str()).take(2).collect();
    let start = Some(options.join(" ")).filter(|options| !options.is_empty()).and_then(|options| label.find(&options));
    text::field(&label[..start.unwrap_or(label.len())])
}

/// A role says all that a tag would, so the tag stays only where no role follows from it.
fn settle_kind(target: &mut Target) {
    let role = match (target.tag.as_deref(), target.input_type.as_deref()) {
        (Some("button"), _) | (_, Some("submit" | "button" | "file")) => "button",
        (Some("a"), _) => "link",
        (Some("select"), _) => "combobox",
        (_, Some(toggle @ ("checkbox" | "radio"))) => toggle,
        (Some("textarea"), _) | (Some("input"), Some(_)) => "textbox",
        _ => "",
    };
    target.role = target.role.take().or_else(|| text::field(role));
    if target.role.as_deref().is_some_and(|role| role != "generic")
        && let Some(tag) = target.tag.take()
        && ["select", "textarea"].contains(&tag.as_str())
    {
        target.input_type.get_or_insert(tag);
    }
}

/// WebBrain chooses an option by its value or by a part of its text. The parameter takes the whole text.
fn spell_out_choice(ir: &mut Ir, id: ActionId) {
    let action = &ir.actions[id];
    let option = action.elements.first().and_then(|element| {
        let (tree, index) = ir.tree_of(element)?;
        let value = action.outcome.option_value.as_ref()?.expose_secret();
        let option = tree.options(index).find(|option| option.value.as_deref().unwrap_or(&option.name) == value)?;
        Some(option.name.clone()).filter(|name| !name.is_empty() && name.len() < 100)
    });
    if let (Intent::Type { text, .. }, Some(option)) = (&mut ir.actions[id].intent, option) {
        *text = Some(option.into());
    }
}

/// WebBrain names a select after its option, and an editor after its text. Where that is a value, it is no name.
fn drop_content_as_name(ir: &mut Ir, id: ActionId) {
    let Some(element) = ir.actions[id].elements.first() else { return };
    let Some(name) = element.target.literal_name() else { return };
    let proper = [&element.target.label, &element.target.aria_label, &element.target.placeholder];
    if proper.into_iter().flatten().any(|proper| words::same(proper, name)) {
        return;
    }
    let shown = Words::of(name);
    let typed_here = ir.actions[..=id].iter().any(|action| match &action.intent {
        Intent::Type { text: Some(text), .. } => {
            let typed = Words::of(text.expose_secret());
            let same_field = action.elements.iter().any(|other| other.reference == element.reference);
            same_field
                && (shown.contains(&typed)
                    || (name.len() >= 90 && typed.as_slice().first() == shown.as_slice().first()))
        }
        _ => false,
    });
    if typed_here && element.reference.is_some() {
        ir.actions[id].elements[0].target.name = None;
    }
}
