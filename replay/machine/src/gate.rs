//! Permissions. A decision depends on capability and host, never on page text.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use wbc_compiler::Workflow;
use wbc_compiler::scope::Origin;
use wbc_compiler::workflow::{Action, Key, Step};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Capability {
    Navigate,
    Click,
    Type,
    Download,
    Upload,
    /// Any request of the agent's own, even one that only reads.
    NetworkWrite,
    ExecuteJs,
    DevPatch,
}

impl fmt::Display for Capability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&wbc_compiler::words::of_identifier(&format!("{self:?}")).join("_"))
    }
}

/// What the user has agreed to beforehand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Consent {
    None,
    /// The workflow's own steps on its own origins, and nothing else.
    Workflow,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Question {
    Grant {
        host: String,
        capabilities: Vec<Capability>,
    },
    /// `fields` describes what was typed, by parameter. Only a value that a conversation itself has said is spelt out.
    Submit {
        host: String,
        step: String,
        fields: Vec<String>,
    },
    /// The workflow starts on one record's page, and the open tab shows one.
    UseOpenTab {
        page: String,
    },
    /// A helper chose this step, or the element that it acts on. No consent to the workflow covers that.
    Chosen {
        host: String,
        step: String,
        instead_of: Option<String>,
    },
    /// A script may do anything that the page can, so each is asked about.
    Script {
        host: String,
        code: String,
    },
    /// In a conversation, the page has opened a dialog with OK and Cancel.
    Dialog {
        message: String,
    },
    /// The run goes step by step, and this one is next.
    Step {
        step: String,
    },
}

impl fmt::Display for Question {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Grant { host, capabilities } => {
                let names: Vec<String> = capabilities.iter().map(ToString::to_string).collect();
                write!(f, "{} on {host}", names.join(" and "))
            }
            Self::Submit { host, .. } => write!(f, "submit a form to {host}"),
            Self::UseOpenTab { page } => write!(f, "run on the record in the open tab, {page}"),
            Self::Chosen { step, .. } => write!(f, "{step}, which the agent chose,"),
            Self::Script { host, .. } => write!(f, "run a script on {host}"),
            Self::Dialog { message } => write!(f, "accept the page's dialog \"{message}\""),
            Self::Step { step } => f.write_str(step),
        }
    }
}

/// Lower case, without `www.`, scheme or port.
pub(crate) fn host_of(origin: &Origin) -> String {
    let url = origin.url();
    let host = url.host_str().unwrap_or_default();
    host.strip_prefix("www.").unwrap_or(host).to_owned()
}

fn capabilities(action: &Action) -> &'static [Capability] {
    match action {
        Action::Navigate { .. } | Action::NewTab { .. } | Action::GoBack {} | Action::GoForward {} => {
            &[Capability::Navigate]
        }
        Action::PressKeys { key: Key::Tab | Key::Escape } => &[],
        Action::Click { .. } | Action::ClickAx {} | Action::SetChecked { .. } => &[Capability::Click],
        Action::DoubleClick {} | Action::DragDrop { .. } | Action::PressKeys { .. } => &[Capability::Click],
        Action::SetField { submit: true, .. } => &[Capability::Click, Capability::Type],
        Action::SetField { .. } | Action::TypeAx(_) | Action::TypeText(_) => &[Capability::Type],
        Action::DownloadFile { .. } => &[Capability::Download],
        Action::UploadFile { .. } => &[Capability::Upload],
        Action::Scroll { .. } | Action::WaitForElement { .. } | Action::Hover {} => &[],
        Action::ReadText { .. } | Action::ReadTable { .. } => &[],
    }
}

pub(crate) struct Gate {
    /// Empty without consent.
    covered: BTreeSet<Origin>,
    granted: BTreeSet<(String, Capability)>,
}

impl Gate {
    pub fn new(workflow: &Workflow, consent: Consent) -> Self {
        let covered = if consent == Consent::Workflow { workflow.origins() } else { BTreeSet::new() };
        Self { covered, granted: BTreeSet::new() }
    }

    /// The first grant that the workflow is known to need and lacks. Asking before the run keeps a refusal from
    /// leaving the task half done.
    pub fn before_run(&self, workflow: &Workflow) -> Option<Question> {
        let mut lacking: BTreeMap<String, BTreeSet<Capability>> = BTreeMap::new();
        for step in &workflow.steps {
            let frame = step.target.as_ref().and_then(|target| target.frame.as_ref());
            let page = &frame.or(step.scope.as_ref()).unwrap_or(&workflow.start.scope).origin;
            if let Some(Question::Grant { host, capabilities }) = self.before_step(step, page) {
                lacking.entry(host).or_default().extend(capabilities);
            }
        }
        lacking
            .pop_first()
            .map(|(host, capabilities)| Question::Grant { host, capabilities: capabilities.into_iter().collect() })
    }

    /// The grant that the step lacks to act on `page`.
    pub fn before_step(&self, step: &Step, page: &Origin) -> Option<Question> {
        self.lacking(capabilities(&step.action), &step.destination().unwrap_or_else(|| page.clone()))
    }

    pub fn lacking(&self, needed: &[Capability], origin: &Origin) -> Option<Question> {
        let host = host_of(origin);
        let lacks = |capability: &Capability| !self.granted.contains(&(host.clone(), *capability));
        let capabilities: Vec<Capability> = needed.iter().copied().filter(lacks).collect();
        (!capabilities.is_empty() && !self.covers(origin)).then_some(Question::Grant { host, capabilities })
    }

    /// Whether consent stands in for every question on this origin, the one before a submit too.
    pub fn covers(&self, origin: &Origin) -> bool {
        self.covered.contains(origin)
    }

    /// The origins and the hosts on which something is allowed.
    pub fn reach(&self) -> (BTreeSet<Origin>, BTreeSet<String>) {
        (self.covered.clone(), self.granted.iter().map(|(host, _)| host.clone()).collect())
    }

    pub fn reaches(&self, origin: &Origin) -> bool {
        self.covers(origin) || self.granted.iter().any(|(host, _)| *host == host_of(origin))
    }

    pub fn grant(&mut self, host: &str, capabilities: &[Capability]) {
        self.granted.extend(capabilities.iter().map(|&capability| (host.to_owned(), capability)));
    }
}
