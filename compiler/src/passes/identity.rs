//! Checks each target against the recorded page, and adds what tells it from its namesakes.

use super::{rows, vocabulary};
use crate::error::{Cause, Refusal};
use crate::ir::{ActionId, Element, Fate, Ir};
use crate::scope::Scope;
use crate::text;
use crate::trace::tree::{Node, Tree};
use crate::words::looks_generated;

pub(super) fn tell_namesakes_apart(ir: &mut Ir) -> Vec<Refusal> {
    let mut refusals = Vec::new();
    for id in ir.kept() {
        let action = &mut ir.actions[id];
        if action.tool != "hover" {
            let name = action.target().and_then(|target| target.literal_name());
            action.outcome.optional &= vocabulary::dismisses(name.unwrap_or_default());
        }
        for slot in 0..ir.actions[id].elements.len() {
            let mut element = ir.actions[id].elements[slot].clone();
            match identify(ir, id, &mut element) {
                Ok(()) => ir.actions[id].elements[slot] = element,
                Err(_) if ir.actions[id].only_looks() && !ir.actions[id].reads() => ir.actions[id].elements.clear(),
                // The next step waits for its target, and says so if it does not come.
                Err(_) if ir.actions[id].tool == "hover" && ir.actions[id].outcome.optional => {
                    ir.actions[id].fate = Fate::Void
                }
                Err(cause) => refusals.push(ir.actions[id].refusal(cause)),
            }
        }
    }
    refusals
}

fn identify(ir: &Ir, id: ActionId, element: &mut Element) -> Result<(), Cause> {
    if element.seen.is_some() {
        return super::rivals::identify(ir, id, element);
    }
    let Some((tree, index)) = ir.tree_of(element) else { return Ok(()) };
    let namesakes = namesakes(ir, id, tree, index);
    let scene = rows::Scene {
        ir,
        action: id,
        tree,
        index,
        namesakes: &namesakes,
        context: element.context.as_ref(),
        counts: Default::default(),
    };
    let stable = |attribute: &Option<String>| attribute.as_deref().is_some_and(|attribute| !looks_generated(attribute));
    let is_toggle = element.target.has_role(&["checkbox", "radio", "switch"]);
    let is_field = element.target.has_role(&["textbox", "searchbox", "combobox"]);
    let labelled_apart = is_toggle && element.target.label.is_some() && element.target.name.is_none();
    let in_list = tree.ancestors(index).any(|ancestor| rows::holds_records(&tree.nodes[ancestor]));

    element.form_of = typed_into_its_form(ir, id, element);
    let neighbour = control_before(tree, index).filter(|_| !is_field && element.address.is_none());
    let target = &mut element.target;
    target.after = neighbour.and_then(|neighbour| text::field(&neighbour.name));
    target.in_overlay = tree.nodes[index].in_overlay;
    if stable(&target.id) && namesakes.len() > 1
        || labelled_apart && !in_list
        || is_field && !in_list && stable(&target.field_name)
    {
        return Ok(());
    }
    if namesakes.len() == 1 {
        let per_record = target
            .literal_name()
            .map_or(is_toggle && target.label.is_none() && target.id.is_none(), vocabulary::acts_on_a_record);
        target.row = if is_field || target.in_overlay { None } else { scene.lone_row(per_record) };
        return Ok(());
    }
    let others = || namesakes.iter().copied().filter(|&other| other != index);
    let name_of = |node: Option<&Node>| node.map(|node| node.name.clone());
    let told_by_neighbour =
        target.after.is_some() && others().all(|other| name_of(control_before(tree, other)) != target.after);
    // The "Delete" that a row's "Delete" brought up is in no row.
    let before_last_action = ir.acting_before(id).next().and_then(|previous| ir.views_before(previous).last());
    let was_shown =
        |node: usize| before_last_action.is_some_and(|view| view.tree.position(&tree.nodes[node].reference).is_some());
    if told_by_neighbour && !was_shown(index) && others().all(was_shown) && !in_list {
        target.in_overlay = true;
        return Ok(());
    }
    target.row = scene.row();
    if target.row.is_some() || element.form_of.is_some() {
        return Ok(());
    }
    let section = name_of(heading_over(tree, index));
    if section.is_some() && others().all(|other| name_of(heading_over(tree, other)) != section) {
        target.section = section.as_deref().map(Into::into);
        return Ok(());
    }
    // A tree shows no field names, so the rivals' may well differ. Replay stops if they do not.
    let has_unseen_evidence =
        target.id.is_some() || target.label.is_some() || (is_field && target.field_name.is_some());
    if told_by_neighbour || has_unseen_evidence { Ok(()) } else { Err(Cause::Ambiguous(namesakes.len())) }
}

/// The nodes that a target without further evidence would also match, with its own, in order.
fn namesakes(ir: &Ir, id: ActionId, tree: &Tree, index: usize) -> Vec<usize> {
    let own = &tree.nodes[index];
    let base = ir.pages[..=ir.page_of(id)].iter().flatten().next_back();
    let family = |node: &Node| Scope::of(&base?.join(node.href.as_ref()?).ok()?);
    let is_rival = |node: &Node| {
        let alike = (&node.role, &node.name, &node.input_type) == (&own.role, &own.name, &own.input_type);
        // Links to the same address are one candidate, and links to another family are told apart by it.
        let has_own_address = own.href.as_deref().is_some_and(|href| href != "#" && !href.starts_with("javascript:"));
        alike
            && !node.hidden
            && (node.in_overlay || !own.in_overlay)
            && !(has_own_address && (node.href == own.href || family(node) != family(own)))
    };
    (0..tree.nodes.len()).filter(|&other| other == index || is_rival(&tree.nodes[other])).collect()
}

/// The latest action that typed into the form which this button submits.
fn typed_into_its_form(ir: &Ir, id: ActionId, button: &Element) -> Option<ActionId> {
    let on_this_page = ir.acting_before(id).take_while(|&earlier| ir.page_of(earlier) == ir.page_of(id));
    let typing = on_this_page
        .into_iter()
        .find(|&earlier| ir.actions[earlier].only_fills() && ir.actions[earlier].fate == Fate::Kept)?;
    let (tree, field) = ir.tree_of(ir.actions[typing].elements.first()?)?;
    let button = tree.position(button.reference.as_ref()?).filter(|&button| tree.nodes[button].role == "button")?;
    let form = |index| tree.ancestors(index).find(|&ancestor| tree.nodes[ancestor].role == "form");
    let is_submit = |node: &Node| node.role == "button" && node.hoisted;
    // Hoisted controls keep their order, so a field's submit button is the first one after it.
    let follows_field = tree.nodes[field].hoisted
        && (field..tree.nodes.len()).find(|&next| is_submit(&tree.nodes[next])) == Some(button);
    (follows_field || (form(button).is_some() && form(button) == form(field))).then_some(typing)
}

fn in_page_order_before(tree: &Tree, index: usize) -> impl Iterator<Item = &Node> {
    let earlier = if tree.nodes[index].hoisted { &[][..] } else { &tree.nodes[..index] };
    earlier.iter().rev().filter(|node| !node.hoisted && !node.hidden)
}

fn heading_over(tree: &Tree, index: usize) -> Option<&Node> {
    in_page_order_before(tree, index).find(|node| node.role == "heading")
}

fn control_before(tree: &Tree, index: usize) -> Option<&Node> {
    in_page_order_before(tree, index).find(|node| ["button", "link"].contains(&node.role.as_str()))
}
