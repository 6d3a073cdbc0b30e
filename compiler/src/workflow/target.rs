//! The evidence by which a step finds its element.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Template, is_default};
use crate::scope::{self, Scope};
use crate::text;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default, expecting = "an object")]
pub struct Target {
    #[serde(skip_serializing_if = "is_default")]
    pub role: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub name: Option<Template>,
    #[serde(skip_serializing_if = "is_default")]
    pub label: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub id: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub field_name: Option<String>,
    #[serde(rename = "type", skip_serializing_if = "is_default")]
    pub input_type: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub aria_label: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub placeholder: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub href: Option<String>,

    // WebBrain ignores the rest.
    #[serde(skip_serializing_if = "is_default")]
    pub name_match: Match,
    /// Words that a link's address must hold.
    #[serde(skip_serializing_if = "is_default")]
    pub href_contains: Option<Template>,
    /// All that a button or link says; its `name` may be only a part of that.
    #[serde(skip_serializing_if = "is_default")]
    pub text: Option<String>,
    /// The name is the text that follows the element, which has no label.
    #[serde(skip_serializing_if = "is_default")]
    pub beside: bool,
    /// Its tooltip.
    #[serde(skip_serializing_if = "is_default")]
    pub title: Option<String>,
    /// The kind of element, where the recording gave no role.
    #[serde(skip_serializing_if = "is_default")]
    pub tag: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub autocomplete: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub row: Option<Row>,
    /// The heading that the element stands under.
    #[serde(skip_serializing_if = "is_default")]
    pub section: Option<Template>,
    /// The same, where that was not needed to tell it apart. It counts only while the page still has this heading.
    #[serde(skip_serializing_if = "is_default")]
    pub under: Option<String>,
    /// Where the element's form is sent.
    #[serde(skip_serializing_if = "is_default")]
    pub form_action: Option<Scope>,
    /// The element may exist only once its list is scrolled to it.
    #[serde(skip_serializing_if = "is_default")]
    pub scrolls: bool,
    /// The element is in an open dialog, menu or list of options.
    #[serde(skip_serializing_if = "is_default")]
    pub in_overlay: bool,
    /// The title of the dialog that the element is in.
    #[serde(skip_serializing_if = "is_default")]
    pub dialog: Option<Template>,
    /// The id of the step that typed into this element's form.
    #[serde(skip_serializing_if = "is_default")]
    pub form_of: Option<String>,
    /// The name of the button or link just before the element. It only tells namesakes apart.
    #[serde(skip_serializing_if = "is_default")]
    pub after: Option<String>,
    /// The address of the frame that holds the element.
    #[serde(skip_serializing_if = "is_default")]
    pub frame: Option<Scope>,
    /// The element must already have the keyboard's focus.
    #[serde(skip_serializing_if = "is_default")]
    pub focused: bool,
    /// Selectors by which a live compile finds the element, once. No file can hold them.
    #[serde(skip)]
    pub selectors: Vec<Vec<String>>,
}

/// How text on the page is compared with a parameter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Match {
    #[default]
    Exact,
    /// An exact match wins; failing that, a single text that contains the words.
    Contains,
}

/// The row or card that a repeated control belongs to.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Row {
    pub text: Template,
    #[serde(rename = "match", default, skip_serializing_if = "is_default")]
    pub matching: Match,
    /// More of the row's cells. Half of all the cells, `text` among them, must still be there.
    #[serde(default, skip_serializing_if = "is_default")]
    pub also: Vec<String>,
}

impl Target {
    pub fn literal_name(&self) -> Option<&str> {
        self.name.as_ref()?.as_literal()
    }

    pub fn has_role(&self, roles: &[&str]) -> bool {
        self.role.as_deref().is_some_and(|role| roles.contains(&role))
    }

    pub fn is_select(&self) -> bool {
        self.input_type.as_deref().is_some_and(|kind| kind.starts_with("select"))
            || self.tag.as_deref() == Some("select")
    }

    /// Whether anything says which element is meant, beyond its kind.
    pub fn has_identity(&self) -> bool {
        self.name.is_some()
            || self.row.is_some()
            || [&self.label, &self.id, &self.field_name, &self.aria_label, &self.placeholder, &self.href]
                .iter()
                .any(|field| field.is_some())
    }

    /// Whether WebBrain would store this target: it must score 7 against itself.
    pub fn is_storable(&self) -> bool {
        let strong = [&self.id, &self.field_name, &self.label, &self.aria_label, &self.href];
        self.name.is_some()
            || strong.iter().any(|field| field.is_some())
            || (self.placeholder.is_some() && (self.role.is_some() || self.input_type.is_some()))
    }

    pub fn templates(&self) -> impl Iterator<Item = &Template> {
        self.name
            .iter()
            .chain(self.row.iter().map(|row| &row.text))
            .chain(&self.section)
            .chain(&self.dialog)
            .chain(&self.href_contains)
    }

    /// The plain-text fields that can repeat what a page shows or a person typed.
    pub(crate) fn plain_texts(&mut self) -> [&mut Option<String>; 9] {
        let Self { label, id, field_name, aria_label, placeholder, text, title, after, under, .. } = self;
        [label, id, field_name, aria_label, placeholder, text, title, after, under]
    }

    pub(crate) fn normalize(&mut self) {
        let clean = |field: &mut Option<String>| *field = field.as_deref().and_then(text::field);
        // An address may parse only once it is clean, and be too long again once it is parsed.
        clean(&mut self.href);
        if let Some(url) = self.href.as_deref().and_then(scope::web_url) {
            self.href = Some(scope::safe_url(&url));
        }
        self.plain_texts().into_iter().for_each(clean);
        [&mut self.role, &mut self.input_type, &mut self.href, &mut self.tag].into_iter().for_each(clean);
        self.name = self.name.take().and_then(Template::normalized);
    }
}
