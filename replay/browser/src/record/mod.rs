//! The recorder: what a driver observes while a person works, turned into a `webbrain-trace/1` file.

mod intent;
mod secrets;
mod trace;

use std::time::Duration;

use serde::Deserialize;
use wbc_compiler::trace::evidence;
use wbc_machine::facts::Request;

/// Everything that was observed, oldest first. It holds raw values, so only [`Recording::trace`] may leave it.
#[derive(Default)]
pub struct Recording {
    pub(crate) observations: Vec<Observation>,
    pub(crate) warns_on_close: bool,
}

pub(crate) struct Observation {
    /// Since the recording began.
    pub at: Duration,
    pub tab: usize,
    pub what: Observed,
}

pub(crate) enum Observed {
    /// From the in-page script of a document; `top` is the tab's top document.
    Page {
        document: u32,
        top: u32,
        message: Box<Message>,
    },
    Request(Request),
    Dialog(evidence::Dialog),
    Download,
    /// The page asked for a navigation. This comes from another process, so before or after the navigation itself.
    AskedToLeave(String),
    /// The tab set off for this address.
    Navigation {
        url: String,
        through_history: bool,
    },
    TabClosed,
}

#[derive(Deserialize)]
pub(crate) struct Message {
    pub url: String,
    pub title: String,
    #[serde(flatten)]
    pub body: Body,
}

#[derive(Deserialize)]
#[serde(tag = "t", rename_all = "lowercase")]
pub(crate) enum Body {
    /// `full` has the controls too, and comes just before an action.
    View {
        full: bool,
        nodes: Vec<Node>,
    },
    Act(Box<Act>),
    /// The last action changed the document.
    Changed,
    /// The page sent something to a worker or down a socket.
    Sent,
    State {
        node: u32,
        checked: Option<bool>,
    },
    /// The last action removed the banner that it was in.
    Cleared,
    /// The last press was no click after all.
    Cancel,
    Double,
}

#[derive(Deserialize)]
pub(crate) struct Node {
    pub node: u32,
    pub role: String,
    pub name: String,
    pub href: Option<String>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Act {
    pub kind: ActKind,
    pub node: Option<u32>,
    pub element: Option<evidence::Element>,
    pub value: Option<String>,
    /// What the field held before.
    pub prior: String,
    pub key: Option<String>,
    /// What to call it if it has no step.
    pub gesture: Option<String>,
    pub checked: Option<bool>,
    pub scrolled: bool,
    /// It counts only if the page reacted.
    pub passive: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ActKind {
    Click,
    DoubleClick,
    Toggle,
    Fill,
    Choose,
    Upload,
    Key,
    Hover,
    Drag,
    Output,
    Table,
    Assert,
    Navigate,
    Back,
    Forward,
    /// Something that has no step, such as a shortcut or a right click.
    #[default]
    Other,
}

impl Recording {
    /// How much has been observed; it grows with every change.
    pub fn len(&self) -> usize {
        self.observations.len()
    }

    pub fn is_empty(&self) -> bool {
        self.observations.is_empty()
    }

    /// How many actions the trace has.
    pub fn actions(&self) -> usize {
        intent::steps(&self.observations).len()
    }

    /// The trace as it stands; `None` before the first http(s) page. No sensitive value is in it, nor its echo.
    pub fn trace(&self, started_at_ms: u64) -> Option<String> {
        let steps = intent::steps(&self.observations);
        let mut trace = trace::write(self, &steps, started_at_ms)?;
        secrets::remove(&mut trace, &self.observations, &steps);
        Some(format!("{trace:#}\n"))
    }
}
