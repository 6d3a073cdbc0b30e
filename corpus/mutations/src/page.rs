//! A page as data, so that a mutation knows what it did to the target.

/// Says which control is which, whatever it looks like. It is written to an attribute that the product never reads.
pub type Key = usize;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    Forms,
    Table,
    Cards,
    Toolbars,
    Lists,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Field,
    Checkbox,
    Button,
    Link,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Labelling {
    Beside,
    Around,
    Placeholder,
}

#[derive(Clone)]
pub struct Control {
    pub key: Key,
    pub role: Role,
    pub label: String,
    /// What it does: a field's name, or the last segment of the address that it opens or posts to.
    pub purpose: String,
    pub id: Option<String>,
    pub labelling: Labelling,
    /// A link drawn as a button, or the reverse. It does the same as before.
    pub is_recast: bool,
    /// The attribute that hides it.
    pub hidden_by: Option<&'static str>,
    pub wrappers: usize,
}

/// A form, a row, a card, a toolbar or a list.
#[derive(Clone)]
pub struct Group {
    pub title: String,
    pub detail: String,
    /// Its own segment in the addresses of its controls.
    pub slug: String,
    pub controls: Vec<Control>,
}

#[derive(Clone)]
pub struct Page {
    pub name: &'static str,
    pub heading: &'static str,
    pub layout: Layout,
    pub groups: Vec<Group>,
    pub last_key: Key,
}

impl Control {
    pub fn takes_value(&self) -> bool {
        matches!(self.role, Role::Field | Role::Checkbox)
    }
}

impl Page {
    pub fn path(&self) -> String {
        format!("/{}", self.name)
    }

    pub fn controls_mut(&mut self) -> impl Iterator<Item = &mut Control> {
        self.groups.iter_mut().flat_map(|group| &mut group.controls)
    }

    /// The index of the control's group, and its own within that.
    pub fn place_of(&self, key: Key) -> Option<(usize, usize)> {
        let within = |group: &Group| group.controls.iter().position(|control| control.key == key);
        self.groups.iter().enumerate().find_map(|(index, group)| Some((index, within(group)?)))
    }

    pub fn new_key(&mut self) -> Key {
        self.last_key += 1;
        self.last_key
    }

    /// Another control that looks the same.
    pub fn copy_of(&mut self, control: &Control) -> Control {
        let key = self.new_key();
        Control { key, id: control.id.as_ref().map(|_| format!("control-{key}")), ..control.clone() }
    }
}

pub fn slug(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_lowercase()
}
