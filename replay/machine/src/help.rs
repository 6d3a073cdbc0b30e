//! What a helper is told when replay cannot go on, and what it may answer. A helper never acts: it proposes steps,
//! which the machine checks and runs like any other. All text in a [`Situation`] has been masked.

use std::collections::BTreeSet;

use url::Url;
use wbc_compiler::scope::Origin;
use wbc_compiler::workflow::{Direction, Key};

use crate::gate::host_of;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Help {
    None,
    /// A step that does not fit is handed off.
    Repair,
    /// There are no steps yet, and the helper gives them all. See [`task_workflow`](crate::task_workflow).
    Task,
    /// A task in a conversation. It begins wherever the tab is, and a step that fails harmlessly does not end it.
    Chat(Liberty),
}

impl Help {
    pub(crate) fn gives_all_steps(self) -> bool {
        matches!(self, Self::Task | Self::Chat(_))
    }

    pub(crate) fn is_chat(self) -> bool {
        matches!(self, Self::Chat(_))
    }
}

/// What a conversation may do at all, before any gate is asked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Liberty {
    pub acts: bool,
    pub runs_scripts: bool,
    /// Requests of its own that write.
    pub calls_apis: bool,
}

/// Something that the helper does itself, because it is no step. It passes the gates and the journal first.
pub enum Errand {
    Request {
        method: String,
        url: Url,
        body: String,
    },
    Script(String),
    /// A style sheet is added or removed.
    Restyling,
}

/// Only the machine makes one, for the errand that was last asked for.
pub struct Permit(pub(crate) ());

#[derive(Debug)]
pub struct Situation {
    /// `None` in a task.
    pub failure: Option<Failure>,
    /// What became of the last advice; `None` at the start of a hand-off.
    pub feedback: Option<String>,
    /// If the last advice was a step that was sent: whether it worked.
    pub step_worked: Option<bool>,
    /// The run's other tabs, with their addresses.
    pub tabs: Vec<(u32, String)>,
    /// The ids that can be typed.
    pub parameters: Vec<String>,
    /// Outside a conversation, without query, fragment or record.
    pub address: String,
    /// What floats over the page comes first.
    pub outline: Vec<Item>,
    /// The page has more than the outline.
    pub is_cut: bool,
}

#[derive(Debug)]
pub struct Failure {
    pub reason: String,
    /// The step that does not fit, and those after it.
    pub remaining: Vec<String>,
    /// The page that the step belongs on.
    pub scope: Option<String>,
    /// The elements that may take the place of its target, likeliest first.
    pub near: Vec<Item>,
}

#[derive(Clone, Debug)]
pub struct Item {
    /// Stays the same while the element does. Plain text has none.
    pub number: Option<usize>,
    pub text: String,
    /// The dialog, row or form that it is in.
    pub group: Option<String>,
}

pub enum Advice {
    /// The failed step's target is now this one of the near elements.
    Replace(usize),
    /// Do this first.
    Do(Deed),
    LookAgain,
    /// These two are only for a conversation.
    SwitchTab(u32),
    Errand(Errand),
    /// Only a task can be finished by its helper.
    Finish,
    /// With why.
    GiveUp(String),
}

pub enum Deed {
    Click(usize),
    Hover(usize),
    Check(usize, bool),
    /// Also chooses in a select.
    Type {
        element: usize,
        text: Text,
        submit: bool,
    },
    Open(String),
    /// In this element, or wherever the focus is.
    Press(Key, Option<usize>),
    Scroll(Direction),
    DoubleClick(usize),
    Drag {
        from: usize,
        to: usize,
    },
    /// The text is the file's path.
    Upload(usize, Text),
    OpenTab(String),
    Download(String),
    Back,
    Forward,
}

pub enum Text {
    Parameter(String),
    /// Only in a task, where it becomes a parameter.
    Literal(String),
}

/// The requests that the browser must not send once a helper has had a hand in the run.
#[derive(Clone)]
pub struct Fence {
    /// While a chosen step runs: the origins and the hosts that the tab may go to.
    pub(crate) within: Option<(BTreeSet<Origin>, BTreeSet<String>)>,
    /// Writes that would be a second one, by method and address without its query.
    pub(crate) spent: Vec<(String, String)>,
}

impl Fence {
    pub fn allows(&self, method: &str, url: &str, is_top_document: bool) -> bool {
        let origin = Url::parse(url).ok().as_ref().and_then(Origin::of);
        let is_inside = |(origins, hosts): &(BTreeSet<Origin>, BTreeSet<String>)| {
            origin.as_ref().is_some_and(|origin| origins.contains(origin) || hosts.contains(&host_of(origin)))
        };
        (!is_top_document || self.within.as_ref().is_none_or(is_inside))
            && !self.spent.contains(&crate::traffic::endpoint(method, url))
    }
}

impl Advice {
    pub(crate) fn literal(&self) -> Option<(usize, &str)> {
        match self {
            Self::Do(
                Deed::Type { element, text: Text::Literal(text), .. } | Deed::Upload(element, Text::Literal(text)),
            ) => Some((*element, text)),
            _ => None,
        }
    }
}
