//! One step: what to do, and what must follow.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Marker, Target, Template, is_default};
use crate::scope::Scope;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(expecting = "an object")]
pub struct Step {
    #[serde(default)]
    pub id: String,
    #[serde(flatten)]
    pub action: Action,
    #[serde(default, skip_serializing_if = "is_default")]
    pub target: Option<Target>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub scope: Option<Scope>,
    #[serde(default)]
    pub expected: Expected,
    #[serde(default, skip_serializing_if = "is_default")]
    pub dialog: Option<Dialog>,
    /// The step only clears the way, as closing a banner does. It is skipped when its target is not there.
    #[serde(default, skip_serializing_if = "is_default")]
    pub optional: bool,
}

/// A tool and its arguments. The first ten are WebBrain's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "tool", content = "args", rename_all = "snake_case", deny_unknown_fields)]
pub enum Action {
    Navigate {
        url: Template,
    },
    GoBack {},
    GoForward {},
    Click {
        text: String,
    },
    ClickAx {},
    SetChecked {
        checked: bool,
    },
    TypeAx(Typing),
    SetField {
        text: Marker,
        #[serde(default, skip_serializing_if = "is_default")]
        clear: Option<bool>,
        #[serde(default, skip_serializing_if = "is_default")]
        submit: bool,
    },
    Scroll {
        #[serde(default)]
        direction: Direction,
        #[serde(default, skip_serializing_if = "is_default", serialize_with = "whole_number")]
        amount: Option<f64>,
    },
    WaitForElement {
        text: Template,
        #[serde(default, skip_serializing_if = "is_default", serialize_with = "whole_number")]
        timeout: Option<f64>,
    },
    TypeText(Typing),
    PressKeys {
        key: Key,
    },
    Hover {},
    DoubleClick {},
    /// Later steps can refer to the output as they do to a parameter.
    ReadText {
        output: String,
    },
    ReadTable {
        output: String,
    },
    DragDrop {
        to: Box<Target>,
    },
    NewTab {
        url: Template,
    },
    DownloadFile {
        url: Template,
    },
    UploadFile {
        file: FileSource,
    },
}

fn whole_number<S: serde::Serializer>(number: &Option<f64>, serializer: S) -> Result<S::Ok, S::Error> {
    number.map(|number| number as u32).serialize(serializer)
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Typing {
    pub text: Marker,
    #[serde(default, skip_serializing_if = "is_default")]
    pub clear: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Up,
    #[default]
    Down,
    Left,
    Right,
    Top,
    Bottom,
}

/// Keys that type nothing. What types something is a value, and so a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Key {
    Enter,
    Tab,
    Escape,
    Space,
    Backspace,
    Delete,
    ArrowUp,
    ArrowDown,
    ArrowLeft,
    ArrowRight,
    Home,
    End,
    PageUp,
    PageDown,
    /// WebBrain sends it as a shortcut, never as text.
    #[serde(rename = ";")]
    Semicolon,
}

impl Key {
    pub fn named(name: &str) -> Option<Self> {
        Self::deserialize(serde::de::value::StrDeserializer::<serde::de::value::Error>::new(name)).ok()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = r#"expected a parameter marker or {"$download": "<step id>"}"#)]
pub enum FileSource {
    Parameter(Marker),
    /// The file that an earlier step downloaded.
    Download {
        #[serde(rename = "$download")]
        step: String,
    },
}

/// A native dialog that the step opens. It is answered so only if it says the same again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Dialog {
    #[serde(rename = "type")]
    pub kind: DialogKind,
    #[serde(default)]
    pub message: Template,
    pub accept: bool,
    /// What to type into a `prompt`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub text: Option<Marker>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum DialogKind {
    Alert,
    Confirm,
    Prompt,
    BeforeUnload,
}

/// In an expected text, stands for a number other than zero.
pub const ANY_NUMBER: char = '#';
/// In an expected text, stands for any words or none.
pub const ANY_WORDS: char = '…';

/// What the recording showed after the step. WebBrain reads only `kind` and `value`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default, expecting = "an object")]
pub struct Expected {
    pub kind: ExpectedKind,
    #[serde(skip_serializing_if = "is_default")]
    pub value: Option<bool>,
    /// The page that the step ends on.
    #[serde(skip_serializing_if = "is_default")]
    pub page: Option<Scope>,
    /// The tab is still in the step's scope afterwards. Only the last step needs this: any other has a next one's scope.
    #[serde(skip_serializing_if = "is_default")]
    pub stays: bool,
    /// That page is about another record than the run had reached.
    #[serde(skip_serializing_if = "is_default")]
    pub new_record: bool,
    /// The page is loaded anew, although its address may stay.
    #[serde(skip_serializing_if = "is_default")]
    pub reload: bool,
    /// One of these headings appears.
    #[serde(skip_serializing_if = "is_default")]
    pub headings: Vec<Template>,
    /// One of these status messages appears.
    #[serde(skip_serializing_if = "is_default")]
    pub statuses: Vec<Template>,
    /// The page sends a request.
    #[serde(skip_serializing_if = "is_default")]
    pub request: bool,
    /// The page sends each of these writes.
    #[serde(skip_serializing_if = "is_default")]
    pub writes: Vec<Write>,
    /// The recording watched the network, and saw the step write nothing.
    #[serde(skip_serializing_if = "is_default")]
    pub no_write: bool,
    /// The page starts a download.
    #[serde(skip_serializing_if = "is_default")]
    pub download: bool,
    /// The field changed the typed text in the recording too, so it is not compared.
    #[serde(skip_serializing_if = "is_default")]
    pub reformats: bool,
    /// The recording showed an alert too, so one is no sign of failure.
    #[serde(skip_serializing_if = "is_default")]
    pub alerts: bool,
}

/// A request that changes something on a server.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Write {
    pub method: String,
    pub url: Scope,
    /// The first digit of the status that it is answered with.
    pub status_class: u16,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ExpectedKind {
    #[default]
    ToolSuccess,
    ToolVerified,
    UrlChanged,
    Checked,
}

impl Action {
    pub fn tool(&self) -> &'static str {
        match self {
            Self::Navigate { .. } => "navigate",
            Self::GoBack {} => "go_back",
            Self::GoForward {} => "go_forward",
            Self::Click { .. } => "click",
            Self::ClickAx {} => "click_ax",
            Self::SetChecked { .. } => "set_checked",
            Self::TypeAx(_) => "type_ax",
            Self::SetField { .. } => "set_field",
            Self::Scroll { .. } => "scroll",
            Self::WaitForElement { .. } => "wait_for_element",
            Self::TypeText(_) => "type_text",
            Self::PressKeys { .. } => "press_keys",
            Self::Hover {} => "hover",
            Self::DoubleClick {} => "double_click",
            Self::ReadText { .. } => "read_text",
            Self::ReadTable { .. } => "read_table",
            Self::DragDrop { .. } => "drag_drop",
            Self::NewTab { .. } => "new_tab",
            Self::DownloadFile { .. } => "download_file",
            Self::UploadFile { .. } => "upload_file",
        }
    }

    pub fn needs_target(&self) -> bool {
        self.typed().is_some()
            || self.output().is_some()
            || matches!(
                self,
                Self::ClickAx {}
                    | Self::DoubleClick {}
                    | Self::SetChecked { .. }
                    | Self::Hover {}
                    | Self::DragDrop { .. }
                    | Self::UploadFile { .. }
            )
    }

    /// The parameter that the action types.
    pub fn typed(&self) -> Option<&Marker> {
        match self {
            Self::TypeAx(Typing { text, .. }) | Self::TypeText(Typing { text, .. }) | Self::SetField { text, .. } => {
                Some(text)
            }
            _ => None,
        }
    }

    /// Whether it fills a field and does no more.
    pub fn only_fills(&self) -> bool {
        self.typed().is_some() && !matches!(self, Self::SetField { submit: true, .. })
    }

    /// The id of the output that the action reads.
    pub fn output(&self) -> Option<&str> {
        if let Self::ReadText { output } | Self::ReadTable { output } = self { Some(output) } else { None }
    }

    /// The address that the action opens.
    pub fn url(&self) -> Option<&Template> {
        match self {
            Self::Navigate { url } | Self::NewTab { url } | Self::DownloadFile { url } => Some(url),
            _ => None,
        }
    }
}

impl Step {
    /// One with no target, scope or expected effect.
    pub fn new(id: &str, action: Action) -> Self {
        let (target, scope, expected, dialog, optional) = Default::default();
        Self { id: id.to_owned(), action, target, scope, expected, dialog, optional }
    }

    /// Each reference to a parameter or an output, with the part of the step that holds it.
    pub fn markers(&self) -> impl Iterator<Item = (&'static str, &Marker)> {
        let (file, awaited) = match &self.action {
            Action::UploadFile { file: FileSource::Parameter(file) } => (Some(("args.file", file)), None),
            Action::WaitForElement { text, .. } => (None, Some(("args.text", text))),
            _ => (None, None),
        };
        let texts = (awaited.into_iter().chain(self.action.url().map(|url| ("args.url", url))))
            .chain(self.targets().flat_map(Target::templates).map(|text| ("target", text)))
            .chain(self.expected.headings.iter().chain(&self.expected.statuses).map(|text| ("expected", text)))
            .chain(self.dialog.iter().map(|dialog| ("dialog", &dialog.message)));
        (self.action.typed().map(|marker| ("args.text", marker)).into_iter().chain(file))
            .chain(texts.flat_map(|(place, text)| text.markers().map(move |marker| (place, marker))))
            .chain(self.dialog.iter().flat_map(|dialog| &dialog.text).map(|marker| ("dialog", marker)))
    }

    /// The step's target, and where a drag ends.
    pub fn targets(&self) -> impl Iterator<Item = &Target> {
        self.target.iter().chain(if let Action::DragDrop { to } = &self.action { Some(&**to) } else { None })
    }

    pub(crate) fn targets_mut(&mut self) -> impl Iterator<Item = &mut Target> {
        let drop_target = if let Action::DragDrop { to } = &mut self.action { Some(&mut **to) } else { None };
        self.target.iter_mut().chain(drop_target)
    }

    /// Whether the journal counts the step as a write: by its kind, unless the recording showed otherwise.
    pub fn is_consequential(&self) -> bool {
        (self.writes() && !self.expected.no_write) || !self.expected.writes.is_empty()
    }

    /// Whether the step may change something that sending it again would change twice.
    ///
    /// Only replacing a field's text, hovering, scrolling, waiting and opening an address do not.
    pub fn writes(&self) -> bool {
        let chooses = self.target.as_ref().is_some_and(Target::is_select);
        match &self.action {
            Action::TypeAx(typing) | Action::TypeText(typing) => chooses || !typing.clear,
            Action::SetField { clear, submit, .. } => chooses || *submit || *clear == Some(false),
            Action::Click { .. } | Action::ClickAx {} | Action::SetChecked { .. } | Action::PressKeys { .. } => true,
            Action::DoubleClick {} | Action::DragDrop { .. } | Action::UploadFile { .. } => true,
            Action::Navigate { .. } | Action::GoBack {} | Action::GoForward {} | Action::NewTab { .. } => false,
            Action::Scroll { .. } | Action::WaitForElement { .. } | Action::Hover {} => false,
            Action::DownloadFile { .. } | Action::ReadText { .. } | Action::ReadTable { .. } => false,
        }
    }
}
