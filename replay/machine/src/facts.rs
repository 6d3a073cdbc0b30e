//! What a driver is asked to look for, and what it reports. Reports hold page text and field values, so they have no
//! `Debug` or `Serialize`.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use url::Url;
pub use wbc_compiler::trace::evidence::NameSource;
use wbc_compiler::workflow::DialogKind;

/// An element of one document. It means nothing once that document is gone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Handle {
    pub document: u32,
    pub node: u32,
}

#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Query {
    pub search: Option<Search>,
    /// The fields whose state to read.
    pub fields: Vec<Handle>,
    pub headings: bool,
    /// Status messages and alerts.
    pub messages: bool,
    /// Look in every frame, not only the top one.
    pub frames: bool,
    /// Ask the page whether it would object to being closed.
    pub unload: bool,
}

/// A coarse filter. It may let too much through, but nothing that the resolver could accept may be missed.
#[derive(Clone, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Search {
    pub kind: Kind,
    /// An element passes if one of its names has all the words of one entry, numbers aside. Empty lets all pass.
    pub names: Vec<Vec<String>>,
    /// An element with this id or field name passes whatever its names are.
    pub id: Option<String>,
    pub field_name: Option<String>,
    /// Report each element's row, and prefer those whose row has these words.
    pub row: Option<Vec<String>>,
    pub section: bool,
    /// Also report elements that are no control but whose text has the words.
    pub plain_text: bool,
    pub tag: Option<String>,
    pub focused: bool,
    /// Use the first of these chains of selectors that finds something, and nothing else.
    pub selectors: Vec<Vec<String>>,
    /// Scroll on through the page's list, for rows that exist only while in view.
    pub explore: bool,
    /// Report every visible control and text in order, each with its record's cells, and ignore the rest of this.
    pub outline: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Something to click: a button, link, option, tab or plain element.
    Press,
    /// A text field, editor or select.
    Field,
    /// A checkbox, radio button or switch.
    Toggle,
    File,
    /// Something to read.
    Text,
    Table,
    #[default]
    Any,
}

/// Where the page listens for input that is meant for an element.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Listeners {
    /// On the element, or on a part of the page around it.
    #[default]
    Near,
    /// Only on the whole document.
    Far,
    None,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Layer {
    #[default]
    Page,
    /// Inside something that floats over the page but does not say what it is.
    Floating,
    /// Inside a dialog, menu or listbox.
    Overlay,
}

#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Candidate {
    pub handle: Handle,
    pub kind: Kind,
    pub role: String,
    pub tag: String,
    #[serde(rename = "type")]
    pub input_type: String,
    pub id: String,
    pub field_name: String,
    /// A link's absolute address.
    pub href: Option<String>,
    pub names: Vec<(NameSource, String)>,
    pub visible: bool,
    /// It is a control, or looks like one.
    pub clickable: bool,
    pub state: FieldState,
    pub options: Vec<SelectOption>,
    /// The texts of its row's cells, if the search asked.
    pub row: Vec<String>,
    pub section: Option<String>,
    /// The name of the button or link before it, if it has rivals.
    pub after: Option<String>,
    pub layer: Layer,
    /// The title of the dialog that it is in.
    pub dialog: Option<String>,
    /// The node of the outermost candidate that says no more than this one does, and so is the same thing.
    pub outermost: Option<u32>,
    pub form: Option<Handle>,
    pub form_action: Option<String>,
    pub listeners: Listeners,
    /// The rows of cells of a table that is to be read.
    pub table: Vec<Vec<String>>,
    /// For a submit button: what it adds to the submission. Two that agree in this do the same.
    pub submits: Option<String>,
    /// The address of its frame; `None` in the top frame.
    pub frame: Option<String>,
}

impl Candidate {
    fn first_name(&self) -> Option<&(NameSource, String)> {
        self.names.iter().find(|(source, _)| *source != NameSource::Content)
    }

    /// What it is called, which is never what a field holds.
    pub fn name(&self) -> Option<&str> {
        self.first_name().map(|(_, name)| name.as_str())
    }

    pub fn is_named_beside(&self) -> bool {
        self.first_name().is_some_and(|(source, _)| *source == NameSource::Beside)
    }
}

#[derive(Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct FieldState {
    /// A field's text, a select's option value, or the name of an attached file.
    pub value: Option<String>,
    pub checked: Option<bool>,
}

#[derive(Clone, Deserialize)]
pub struct SelectOption {
    pub text: String,
    pub value: String,
    pub enabled: bool,
}

/// What the documents of a tab say about themselves.
#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Page {
    pub url: String,
    /// Changes whenever the top document does.
    pub document: u32,
    pub load: Load,
    /// The HTTP status that the top document came with.
    pub status: Option<u16>,
    /// Milliseconds since the documents last changed.
    pub quiet_ms: u64,
    /// Short timers that the page set in answer to input have yet to fire.
    pub timers_from_input: bool,
    /// So have some that it set while loading.
    pub timers_from_load: bool,
    /// It has sent something to a worker or down a socket, where a write cannot be told from a read.
    pub sends_messages: bool,
    pub candidates: Vec<Candidate>,
    /// More elements passed the search than are reported.
    pub overflow: bool,
    /// The search asked to explore, and there was more to scroll to.
    pub explored: bool,
    /// The queried fields that are still there.
    pub fields: Vec<(Handle, FieldState)>,
    /// Those of them that the page listens to.
    pub listened: Vec<Handle>,
    pub headings: Vec<String>,
    pub statuses: Vec<String>,
    pub alerts: Vec<String>,
    /// The labels of the fields that are marked invalid.
    pub invalid: Vec<String>,
    pub objects_to_closing: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Load {
    #[default]
    Loading,
    Interactive,
    Complete,
}

impl Page {
    pub fn address(&self) -> Option<Url> {
        Url::parse(&self.url).ok()
    }

    pub fn field(&self, handle: Handle) -> Option<&FieldState> {
        self.fields.iter().find(|(known, _)| *known == handle).map(|(_, state)| state)
    }
}

#[derive(Clone, Default)]
pub struct Report {
    /// `None` while the tab is between documents, is blocked by a dialog or does not answer.
    pub page: Option<Page>,
    /// The requests that started or changed since the last report.
    pub requests: Vec<Request>,
    pub dialog: Option<OpenDialog>,
    /// The other tabs that this run's pages opened, or that opened this one.
    pub tabs: Vec<Tab>,
    /// All of this run's downloads, oldest first.
    pub downloads: Vec<Download>,
}

#[derive(Clone)]
pub struct Request {
    /// Each hop of a redirect has its own.
    pub id: u64,
    pub method: String,
    pub url: String,
    pub kind: RequestKind,
    pub state: RequestState,
}

impl Request {
    pub fn is_write(&self) -> bool {
        !["GET", "HEAD", "OPTIONS"].contains(&self.method.as_str())
    }

    pub fn status(&self) -> Option<u16> {
        if let RequestState::Answered(status) | RequestState::Finished(status) = self.state {
            Some(status)
        } else {
            None
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RequestKind {
    /// For the top frame's document.
    Page,
    Frame,
    /// From `fetch` or `XMLHttpRequest`.
    Data,
    Beacon,
    Script,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RequestState {
    Pending,
    /// The status has come, and the body is on its way.
    Answered(u16),
    Finished(u16),
    /// The page gave it up, by cancelling it or leaving.
    Abandoned,
    /// With the browser's name for the network error.
    Failed(String),
}

#[derive(Clone)]
pub struct OpenDialog {
    pub kind: DialogKind,
    pub message: String,
}

#[derive(Clone)]
pub struct Tab {
    pub id: u32,
    pub url: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Download {
    Running,
    /// With the file's path.
    Saved(String),
    Failed,
}

/// When a look happens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timing {
    /// Wait this long at most for the tab to differ from the last report; zero looks at once.
    pub wait: Duration,
    /// Give up on a page that does not answer after this long in all.
    pub limit: Duration,
}
