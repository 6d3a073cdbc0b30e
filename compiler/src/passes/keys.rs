//! Gives key presses a meaning that does not depend on where the focus or an option happens to be.

use crate::ir::{self, ActionId, Element, Fate, Intent, Ir};
use crate::trace::tree::{Node, Tree};
use crate::workflow::{Action, Key, Target};

/// Arrow keys that changed a select become the choice of that option, so that a reordered list cannot mislead.
pub(super) fn turn_keys_into_choices(ir: &mut Ir) {
    let is_arrow = |ir: &Ir, id: ActionId| {
        matches!(ir.actions[id].key(), Some(Key::ArrowUp | Key::ArrowDown | Key::ArrowLeft | Key::ArrowRight))
    };
    let kept = ir.kept();
    let runs: Vec<&[ActionId]> = kept.chunk_by(|&one, &next| is_arrow(ir, one) && is_arrow(ir, next)).collect();
    for arrows in runs {
        let (first, last) = (arrows[0], arrows[arrows.len() - 1]);
        let Some((select, option)) = is_arrow(ir, first).then(|| changed_select(ir, first, last)).flatten() else {
            continue;
        };
        let reaches_it = |id: &ActionId| {
            let action = &ir.actions[*id];
            let clicks_it = action.tool == "click_ax" && is_on(action, &select);
            action.fate == Fate::Kept && (action.key() == Some(Key::Tab) || clicks_it)
        };
        let lead_in: Vec<ActionId> = ir.acting_before(first).take_while(reaches_it).collect();
        // Straight after typing, the arrows went to that field, whose suggestions may set a select too.
        if ir
            .acting_before(first)
            .find(|&id| !ir.actions[id].only_looks())
            .is_some_and(|id| ir.actions[id].only_fills() && !is_on(&ir.actions[id], &select))
        {
            continue;
        }
        for &id in lead_in.iter().chain(&arrows[1..]) {
            ir.actions[id].fate = Fate::Void;
        }
        let target = Target { input_type: Some("select".into()), ..Target::default() };
        let action = &mut ir.actions[first];
        action.tool = "type_ax".into();
        action.intent = Intent::Type { text: Some(option.into()), clear: false, submit: false };
        action.elements = vec![Element { reference: Some(select), target, ..Element::default() }];
    }
}

fn is_on(action: &ir::Action, select: &str) -> bool {
    action.elements.iter().any(|element| element.reference.as_deref() == Some(select))
}

/// The ref of the one select that the keys changed, and the text of its new option.
fn changed_select(ir: &Ir, first: ActionId, last: ActionId) -> Option<(String, String)> {
    let before = ir.views_before(first).last()?;
    let after = ir.views[ir.views_before(last).len()..].first()?;
    let chosen_by_others = |select: &Node| {
        let between = &ir.actions[before.position..after.position];
        between.iter().any(|action| matches!(action.intent, Intent::Type { .. }) && is_on(action, &select.reference))
    };
    let chosen =
        |tree: &Tree, index| tree.options(index).find(|option| option.selected).map(|option| option.name.clone());
    let selects = after.tree.nodes.iter().enumerate().filter(|(_, node)| node.role == "combobox");
    let mut changed = selects.filter_map(|(index, select)| {
        let (was, is) = (chosen(&before.tree, before.tree.position(&select.reference)?)?, chosen(&after.tree, index)?);
        (was != is && !chosen_by_others(select)).then(|| (select.reference.clone(), is))
    });
    changed.next().filter(|_| changed.next().is_none())
}

/// A key or text that follows typing into a field, or a click on it, goes to that field.
pub(super) fn aim_at_the_focused_field(ir: &mut Ir) {
    for id in ir.kept() {
        let action = &ir.actions[id];
        let unaimed = match action.target() {
            Some(target) => target.focused && !target.has_identity(),
            None => action.key().is_some(),
        };
        let Some(previous) = ir.acting_before(id).find(|&earlier| !ir.actions[earlier].only_looks()) else { continue };
        let earlier = &ir.actions[previous];
        let stays_in_field = match earlier.intent {
            Intent::Type { submit, .. } => !submit,
            Intent::Ready(Action::PressKeys { key }) => !matches!(key, Key::Tab | Key::Enter | Key::Escape),
            Intent::Ready(Action::ClickAx {}) => {
                earlier.target().is_some_and(|target| target.has_role(&["textbox", "searchbox"]))
            }
            _ => false,
        };
        if unaimed
            && stays_in_field
            && !earlier.elements.is_empty()
            && earlier.fate == Fate::Kept
            && !earlier.outcome.url_changed
        {
            ir.actions[id].elements = earlier.elements.clone();
        }
    }
}
