//! The pages as they were recorded, and the targets on them.

use crate::page::Role::{Button, Checkbox, Field, Link};
use crate::page::{Control, Group, Key, Labelling, Layout, Page, Role, slug};

/// One control of one base page. Each has a workflow of one step.
pub struct Task {
    pub page: Page,
    pub target: Key,
}

#[derive(Clone, Copy)]
enum Ids {
    Absent,
    Meaningful,
    Numbered,
}

/// A title, a detail and controls. A `*` before a label marks a target.
type Outline<'a> = (&'a str, &'a str, &'a [(Role, &'a str)]);

const FORM: &[Outline] = &[(
    "Contact details",
    "We reply within a day",
    &[(Field, "*Name"), (Field, "Company name"), (Field, "*Email"), (Checkbox, "*Send reminders"), (Button, "*Save")],
)];
const TWO_FORMS: &[Outline] = &[
    ("Billing", "Where invoices go", &[(Field, "*Street"), (Field, "Town"), (Checkbox, "Default"), (Button, "Save")]),
    ("Delivery", "Where crates go", &[(Field, "Street"), (Field, "*Town"), (Checkbox, "*Default"), (Button, "*Save")]),
];
const TABLE: &[Outline] = &[
    ("Anvil Lane Foundry", "North Quay", &[(Checkbox, "Select"), (Link, "*Edit"), (Button, "Delete")]),
    ("Blue Heron Pottery", "Kiln Yard", &[(Checkbox, "Select"), (Link, "Edit"), (Button, "*Delete")]),
    ("Cinder Hill Woodworks", "North Quay", &[(Checkbox, "*Select"), (Link, "Edit"), (Button, "Delete")]),
];
const CARDS: &[Outline] = &[
    ("Enamel kettle", "In stock", &[(Field, "Quantity"), (Button, "*Add to basket"), (Link, "Details")]),
    ("Stoneware teapot", "In stock", &[(Field, "*Quantity"), (Button, "Add to basket"), (Link, "Details")]),
    ("Wire whisk", "Two left", &[(Field, "Quantity"), (Button, "Add to basket"), (Link, "*Details")]),
];
const TOOLBAR: &[Outline] = &[(
    "Open message",
    "From the harbour office",
    &[(Button, "*Reply"), (Button, "Reply all"), (Button, "*Archive"), (Button, "*Comments (3)"), (Button, "Print")],
)];
const LINK_LIST: &[Outline] = &[
    ("Buying", "For customers", &[(Link, "*Overview"), (Link, "*Returns"), (Link, "Returns abroad")]),
    ("Selling", "For makers", &[(Link, "Overview"), (Link, "*Open orders (12)"), (Link, "Fees")]),
];

pub fn tasks() -> Vec<Task> {
    [
        tasks_on("form", "Your account", Layout::Forms, Ids::Meaningful, FORM),
        tasks_on("two-forms", "Addresses", Layout::Forms, Ids::Numbered, TWO_FORMS),
        tasks_on("table", "Suppliers", Layout::Table, Ids::Numbered, TABLE),
        tasks_on("cards", "Kitchenware", Layout::Cards, Ids::Absent, CARDS),
        tasks_on("toolbar", "Mail", Layout::Toolbars, Ids::Meaningful, TOOLBAR),
        tasks_on("link-list", "Help", Layout::Lists, Ids::Absent, LINK_LIST),
    ]
    .into_iter()
    .flatten()
    .collect()
}

fn tasks_on(name: &'static str, heading: &'static str, layout: Layout, ids: Ids, outlines: &[Outline]) -> Vec<Task> {
    let mut page = Page { name, heading, layout, groups: Vec::new(), last_key: 0 };
    let mut targets = Vec::new();
    for &(title, detail, outline) in outlines {
        let mut controls = Vec::new();
        for &(role, label) in outline {
            let key = page.new_key();
            targets.extend(label.starts_with('*').then_some(key));
            controls.push(control(key, role, label.trim_start_matches('*'), ids));
        }
        page.groups.push(Group { title: title.into(), detail: detail.into(), slug: slug(title), controls });
    }
    targets.into_iter().map(|target| Task { page: page.clone(), target }).collect()
}

fn control(key: Key, role: Role, label: &str, ids: Ids) -> Control {
    let (id, labelling) = match ids {
        Ids::Absent => (None, Labelling::Around),
        Ids::Meaningful => (Some(slug(label)), Labelling::Beside),
        Ids::Numbered => (Some(format!("control-{key}")), Labelling::Beside),
    };
    let (label, purpose) = (label.to_owned(), slug(label));
    Control { key, role, label, purpose, id, labelling, is_recast: false, hidden_by: None, wrappers: 0 }
}

impl Task {
    pub fn group_and_control(&self) -> (&Group, &Control) {
        let (group, index) = self.page.place_of(self.target).expect("a base page has its target");
        (&self.page.groups[group], &self.page.groups[group].controls[index])
    }
}

impl std::fmt::Display for Task {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (group, control) = self.group_and_control();
        write!(f, "{}: \"{}\" in \"{}\"", self.page.name, control.label, group.title)
    }
}
