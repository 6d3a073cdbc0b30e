//! The changes that can be made to a page.

use crate::page::{Control, Group, Key, Labelling, Layout, Page, Role, slug};
use crate::random::Random;

/// They are applied in this order: restyling first, so that a twin or a decoy looks as the target now does, and damage
/// last, so that a decoy keeps what the target loses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::EnumIter)]
pub enum Mutation {
    RegeneratedIds,
    /// Each control takes the id of another.
    ShiftedIds,
    Wrappers,
    /// A field's label says the same in other words.
    RewordedField,
    Case,
    Punctuation,
    Counts,
    LinkOrButton,
    LabelToPlaceholder,
    AddedGroups,
    /// A copy of the target's row or form, under a like title.
    Decoy,
    HiddenTwin,
    /// A copy beside the target that does something else.
    VisibleTwin,
    Reordered,
    Removed,
    Relabelled,
    LongerLabel,
    /// The target's row is now another record's.
    RowRenamed,
}

use Mutation::*;

impl Mutation {
    /// Whether the target is gone or ambiguous afterwards. A page gets one of these at most: a twin whose original is
    /// gone cannot be told from it by anyone.
    pub fn excuses_a_stop(self) -> bool {
        matches!(self, VisibleTwin | Removed | Relabelled | LongerLabel | RowRenamed)
    }

    pub fn suits(self, page: &Page, target: &Control) -> bool {
        match self {
            ShiftedIds => target.id.is_some(),
            RewordedField | LabelToPlaceholder => target.role == Role::Field,
            Counts | LinkOrButton => !target.takes_value(),
            RowRenamed => matches!(page.layout, Layout::Table | Layout::Cards),
            _ => true,
        }
    }

    pub fn apply(self, page: &mut Page, target: Key, random: &mut Random) {
        let (group, index) = page.place_of(target).expect("only the last mutation takes the target away");
        let original = page.groups[group].controls[index].clone();
        match self {
            RegeneratedIds => {
                let (prefix, first) = (random.pick(&["control-", "ember", ":r", "mui-"]), 100 + random.below(900));
                page.controls_mut().for_each(|control| control.id = Some(format!("{prefix}{}", first + control.key)));
            }
            ShiftedIds => shift_ids(page, random),
            Wrappers => page.controls_mut().for_each(|control| control.wrappers = random.below(4)),
            RewordedField => {
                let word = random.pick(&["Your", "Enter the"]);
                restyle(page, &original, |control| control.label = format!("{word} {}", control.label.to_lowercase()));
            }
            Case => {
                let change = if random.coin() { str::to_uppercase } else { str::to_lowercase };
                restyle(page, &original, |control| control.label = change(&control.label));
            }
            Punctuation => {
                let mark = random.pick(if original.takes_value() { &[":", " *"][..] } else { &["…", "!", " ›"] });
                restyle(page, &original, |control| control.label += mark);
            }
            Counts => restyle(page, &original, |control| {
                control.label = format!("{} ({})", without_count(&control.label), 1 + random.below(99));
            }),
            LinkOrButton => restyle(page, &original, |control| control.is_recast = true),
            LabelToPlaceholder => restyle(page, &original, |control| control.labelling = Labelling::Placeholder),
            AddedGroups => add_groups(page, group, random),
            Decoy => {
                let title = like_title(&page.groups[group].title, random);
                let decoy = copy_group(page, group, title);
                page.groups.insert(group + random.below(2), decoy);
            }
            HiddenTwin | VisibleTwin => {
                let mut twin = page.copy_of(&original);
                if self == HiddenTwin {
                    twin.hidden_by = Some(random.pick(&["hidden", "style=display:none", "style=visibility:hidden"]));
                } else {
                    twin.purpose = "something-else".into();
                }
                page.groups[group].controls.insert(index + random.below(2), twin);
            }
            Reordered => {
                random.shuffle(&mut page.groups);
                page.groups.iter_mut().for_each(|group| random.shuffle(&mut group.controls));
            }
            Removed => drop(page.groups[group].controls.remove(index)),
            Relabelled | LongerLabel => {
                let label = other_meaning(&original, self == LongerLabel, random);
                let other = Control { key: page.new_key(), purpose: slug(&label), label, ..original };
                page.groups[group].controls[index] = other;
            }
            RowRenamed => {
                // Unlike any decoy's title, so that the two stay different records.
                let title = &page.groups[group].title;
                let title = if random.coin() { "Larch Row Goods".into() } else { format!("{title} spares") };
                let mut renamed = copy_group(page, group, title);
                for (new, old) in renamed.controls.iter_mut().zip(&page.groups[group].controls) {
                    new.id.clone_from(&old.id);
                }
                page.groups[group] = renamed;
            }
        }
    }
}

/// A template changes all of its instances. Changing the target alone would make a lookalike the better match.
fn restyle(page: &mut Page, like: &Control, change: impl FnMut(&mut Control)) {
    page.controls_mut().filter(|control| control.purpose == like.purpose).for_each(change);
}

fn shift_ids(page: &mut Page, random: &mut Random) {
    let mut ids: Vec<_> = page.controls_mut().map(|control| control.id.take()).collect();
    let by = 1 + random.below(ids.len() - 1);
    ids.rotate_left(by);
    page.controls_mut().zip(ids).for_each(|(control, id)| control.id = id);
}

/// New records have the same controls as the old; a new form, toolbar or list has its own.
fn add_groups(page: &mut Page, model: usize, random: &mut Random) {
    let titles = &["Osprey Wharf", "Tallow Market", "Juniper Mill"][..1 + random.below(3)];
    let added: Vec<Group> = titles.iter().map(|&title| copy_group(page, model, title.into())).collect();
    for mut group in added {
        if !matches!(page.layout, Layout::Table | Layout::Cards) {
            for (control, label) in group.controls.iter_mut().zip(["Berth", "Tide", "Pilot", "Cargo", "Moor"]) {
                (control.label, control.purpose) = (label.into(), slug(label));
            }
        }
        page.groups.insert(random.below(page.groups.len() + 1), group);
    }
}

fn copy_group(page: &mut Page, index: usize, title: String) -> Group {
    let Group { detail, controls, .. } = page.groups[index].clone();
    let controls = controls.iter().map(|control| page.copy_of(control)).collect();
    Group { slug: slug(&title), title, detail, controls }
}

fn like_title(title: &str, random: &mut Random) -> String {
    match random.below(3) {
        0 => format!("Former {title}"),
        1 => format!("{title} overseas"),
        _ => "Gannet Stores".into(),
    }
}

fn other_meaning(control: &Control, keeps_words: bool, random: &mut Random) -> String {
    let words = without_count(&control.label);
    match (control.takes_value(), keeps_words) {
        (true, true) => format!("{words} {}", random.pick(&["of the guarantor", "for next year"])),
        (false, true) => format!("{words} {}", random.pick(&["everything", "and close account", "for everyone"])),
        (true, false) => random.pick(&["Voucher", "Referrer"]).into(),
        (false, false) => random.pick(&["Discard", "Publish", "Transfer"]).into(),
    }
}

fn without_count(label: &str) -> &str {
    label.split_once(" (").map_or(label, |(words, _)| words)
}
