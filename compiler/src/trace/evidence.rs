//! What `wbc record` adds to a tool event's result, under the key `wbc`. Other readers of traces ignore it.

use serde::{Deserialize, Serialize};

use crate::workflow::{DialogKind, Target};

pub const KEY: &str = "wbc";
/// A key of the run: the page objected to being closed when the recording ended.
pub const WARNS_ON_CLOSE: &str = "wbcWarnsOnClose";
/// Stands for a sensitive value, and for its echo.
pub const REDACTED: &str = "[redacted]";

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Evidence {
    /// What was acted on; a drag has two.
    pub elements: Vec<Element>,
    pub writes: Vec<Request>,
    /// The page sent something to a worker or down a socket, which may be a write too.
    pub sent_message: bool,
    pub dialog: Option<Dialog>,
    pub downloaded: bool,
    /// The element came up unasked or under the pointer, and the action only cleared the way to the next.
    pub clears_the_way: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum NameSource {
    Label,
    Aria,
    Placeholder,
    Title,
    /// All the text inside, or a button's value.
    Text,
    /// Only the text that is not inside a child element. WebBrain names buttons and links so.
    OwnText,
    /// Text just before a field that has no label.
    Near,
    /// Text just after a checkbox or radio button that has no label.
    Beside,
    /// An editor's text or a select's option, which WebBrain also uses as a name.
    Content,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Element {
    pub role: String,
    pub tag: String,
    #[serde(rename = "type")]
    pub input_type: String,
    pub id: String,
    pub field_name: String,
    pub autocomplete: String,
    pub href: Option<String>,
    pub names: Vec<(NameSource, String)>,
    /// A number that the elements of one form share.
    pub form: Option<u32>,
    pub form_action: Option<String>,
    /// For a submit button: what it adds to the submission.
    pub submits: Option<String>,
    /// The texts of its row's cells.
    pub row: Vec<String>,
    /// It is in a table row, a list item, an article or one of several cards.
    pub in_record: bool,
    /// The heading over it, unless that is the page's title.
    pub section: Option<String>,
    /// The name of the button or link before it.
    pub after: Option<String>,
    pub in_overlay: bool,
    /// The title of the dialog that it is in.
    pub dialog: Option<String>,
    pub frame: Option<String>,
    /// The tags of the components whose shadow roots it is in, outermost first.
    pub shadow_hosts: Vec<String>,
    /// Something was scrolled since the last action.
    pub scrolled_to: bool,
    /// The visible elements of its kind that share a name with it.
    pub rivals: Vec<Element>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    pub method: String,
    /// Without its query.
    pub url: String,
    pub status: Option<u16>,
    /// How long after the action it was sent.
    pub after_ms: u64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Dialog {
    #[serde(rename = "type")]
    pub kind: DialogKind,
    pub message: String,
    pub accepted: bool,
    /// What was typed into a `prompt`.
    pub text: Option<String>,
}

impl Element {
    pub fn name(&self, source: NameSource) -> Option<&str> {
        self.names.iter().find(|(own, _)| *own == source).map(|(_, name)| name.as_str())
    }

    /// The name that WebBrain's tree would show, where that does not depend on a value.
    pub fn main_name(&self) -> Option<&str> {
        use NameSource::*;
        let order = [Aria, Placeholder, Title, Label, OwnText, Text, Beside, Near];
        let own_text_counts = ["a", "button", "summary"].contains(&self.tag.as_str());
        order.into_iter().filter(|&source| source != OwnText || own_text_counts).find_map(|source| self.name(source))
    }

    /// What the element says about itself.
    pub fn target(&self) -> Target {
        let field = |text: Option<&str>| text.and_then(crate::text::field);
        let is_select = self.tag == "select";
        Target {
            role: field(Some(&self.role))
                .map(|role| if role == "searchbox" || role == "spinbutton" { "textbox".into() } else { role }),
            name: field(self.main_name()).filter(|_| !is_select).map(|name| name.as_str().into()),
            label: field(self.name(NameSource::Label).or(self.main_name().filter(|_| is_select))),
            id: field(Some(&self.id)),
            field_name: field(Some(&self.field_name)),
            input_type: field(Some(if is_select { "select" } else { &self.input_type })),
            aria_label: field(self.name(NameSource::Aria)),
            placeholder: field(self.name(NameSource::Placeholder)),
            text: field(self.name(NameSource::Text)),
            title: field(self.name(NameSource::Title)),
            tag: field(Some(&self.tag)),
            autocomplete: crate::text::autocomplete(&self.autocomplete),
            in_overlay: self.in_overlay,
            dialog: field(self.dialog.as_deref())
                .filter(|title| !title.contains(REDACTED))
                .map(|title| title.as_str().into()),
            beside: self.name(NameSource::Beside).is_some(),
            scrolls: self.scrolled_to,
            ..Target::default()
        }
    }
}
