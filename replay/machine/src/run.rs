//! What a run knows, as opposed to what it is waiting for.

use std::collections::HashMap;
use std::time::Duration;

use url::Url;
use wbc_compiler::Workflow;
use wbc_compiler::scope::{ANY_RECORD, Origin, Scope};
use wbc_compiler::workflow::{Marker, Step};

use crate::facts::{Candidate, Download, FieldState, Handle, Load, Page, Report, RequestState, Tab};
use crate::readback::Wish;
use crate::records::Records;
use crate::traffic::{Tracked, Traffic, without_query};
use crate::{Output, Problem, Values};

/// How long images and other parts may hold up a document whose own markup and scripts are there.
const LOAD_PATIENCE: Duration = Duration::from_millis(1500);

/// How the id of a step that a helper added begins.
pub(crate) const ADDED_STEP: &str = "agent_";

/// A field that a step filled, chose in or toggled, and whose form is yet to be sent.
#[derive(Clone)]
pub(crate) struct Entered {
    pub step: usize,
    pub field: Handle,
    pub form: Option<Handle>,
    pub wish: Wish,
    /// What it held before the step.
    pub before: FieldState,
    /// The page was listening to the field at the time.
    pub was_heard: bool,
    /// The number of the input that entered it.
    pub input: u32,
    /// The top document at the time, and its address.
    pub page: (u32, String),
    /// A step that only clears the way has run since.
    pub was_interrupted: bool,
}

impl Entered {
    /// Whether its page was loaded anew with nothing having sent it.
    pub fn is_lost(&self, run: &Run, page: &Page) -> bool {
        let (document, address) = &self.page;
        *document != page.document
            && match self.was_interrupted {
                true => without_query(address) == without_query(&page.url),
                false => *address == page.url && !run.traffic.wrote_since(self.input),
            }
    }
}

pub(crate) struct Run {
    pub workflow: Workflow,
    pub values: Values,
    /// The ids of the values that a conversation itself has said, and so may hear again.
    pub spoken: Vec<String>,
    /// Where a conversation's steps go, by step id. The steps themselves have only the page's family.
    pub addresses: HashMap<String, Url>,
    pub now: Duration,
    pub timeout: Duration,
    /// When a sign of failure was first seen.
    pub doubted_since: Option<Duration>,
    pub traffic: Traffic,
    pub records: Records,
    pub entered: Vec<Entered>,
    /// The form that each typing step typed into, by step id.
    pub forms: HashMap<String, Handle>,
    pub downloads: Vec<Download>,
    /// The index in `downloads` of each step's file, by step id.
    pub downloaded_by: HashMap<String, usize>,
    pub tabs: Vec<Tab>,
    /// The fields that did not take their text in one piece.
    pub typing_by_keys: Vec<Handle>,
    pub outputs: Vec<(String, Output)>,
    /// The number of the last input that gave the current document something to save.
    pub last_write_input: Option<u32>,
    /// Of the last page that was seen.
    pub address: String,
    /// The top document, and when it was first seen parsed.
    parsed: Option<(u32, Duration)>,
}

impl Run {
    pub fn new(workflow: Workflow, values: Values, timeout: Duration) -> Self {
        Self {
            workflow,
            values,
            spoken: Vec::new(),
            addresses: HashMap::new(),
            now: Duration::ZERO,
            timeout,
            doubted_since: None,
            traffic: Traffic::default(),
            records: Records::default(),
            entered: Vec::new(),
            forms: HashMap::new(),
            downloads: Vec::new(),
            downloaded_by: HashMap::new(),
            tabs: Vec::new(),
            typing_by_keys: Vec::new(),
            outputs: Vec::new(),
            last_write_input: None,
            address: String::new(),
            parsed: None,
        }
    }

    pub fn step(&self, index: usize) -> &Step {
        &self.workflow.steps[index]
    }

    /// Such a step, like closing a banner, was never meant to take what earlier steps entered.
    pub fn only_clears_the_way(&self, index: usize) -> bool {
        let step = self.step(index);
        self.workflow.id != crate::TASK_ID && (step.optional || step.id.starts_with(ADDED_STEP))
    }

    /// Takes in all of a report but its page.
    pub fn absorb(&mut self, report: &mut Report) {
        self.traffic.absorb(std::mem::take(&mut report.requests), self.now);
        self.downloads = std::mem::take(&mut report.downloads);
        self.tabs = std::mem::take(&mut report.tabs);
        report.page.iter().for_each(|page| self.address.clone_from(&page.url));
        if let Some(page) = report.page.as_ref().filter(|page| page.load > Load::Loading)
            && self.parsed.is_none_or(|(document, _)| document != page.document)
        {
            self.parsed = Some((page.document, self.now));
            self.last_write_input = None;
        }
    }

    pub fn has_loaded(&self, page: &Page) -> bool {
        let waited =
            self.parsed.is_some_and(|(document, since)| document == page.document && self.now - since >= LOAD_PATIENCE);
        page.load == Load::Complete || waited
    }

    /// Why the top document is not a page of the site, if it is not.
    pub fn load_failure(&self, page: &Page) -> Option<Problem> {
        if let Some(RequestState::Failed(error)) = self.traffic.arrival().map(|arrival| &arrival.request.state)
            && !page.url.starts_with("http")
        {
            return Some(Problem::Unreachable(error.clone()));
        }
        page.status.filter(|status| *status >= 400).map(Problem::PageStatus)
    }

    /// Whether the last write step has been followed by no write request, while the page has work scheduled for it.
    pub fn may_write_soon(&self, page: &Page) -> bool {
        page.timers_from_input && self.last_write_input.is_some_and(|input| !self.traffic.wrote_since(input))
    }

    pub fn is_on_own_origin(&self, url: &Url) -> bool {
        Origin::of(url).is_some_and(|origin| self.workflow.origins().contains(&origin))
    }

    /// The one other tab that is on this page.
    pub fn tab_on(&self, scope: &Scope) -> Option<u32> {
        let mut tabs = self.tabs.iter().filter(|tab| Url::parse(&tab.url).is_ok_and(|url| scope.matches(&url)));
        tabs.next().filter(|_| tabs.next().is_none()).map(|tab| tab.id)
    }

    /// The address's family, in which a value counts as a record.
    pub fn scope_of(&self, url: &Url) -> Option<Scope> {
        let scope = Scope::of(url)?;
        let parts: Vec<&str> =
            scope.parts().map(|part| if self.values.show_in(part) { ANY_RECORD } else { part }).collect();
        Some(Scope { path_family: format!("/{}", parts.join("/")), origin: scope.origin.clone() })
    }

    /// How many different parameters the steps before `index` type.
    pub fn typed_so_far(&self, index: usize) -> usize {
        let ids = self.workflow.steps[..index].iter().filter_map(|step| Some(&step.action.typed()?.id));
        ids.collect::<std::collections::HashSet<_>>().len()
    }

    /// An address as it may be shown: no query, fragment, id or value.
    pub fn shown(&self, address: &str) -> String {
        match Url::parse(address).ok().as_ref().and_then(Scope::of) {
            Some(scope) => format!("{}{}", scope.origin, self.values.mask(&scope.path_family)),
            None if address == "about:blank" => "an empty page".into(),
            None => "a page of the browser's own".into(),
        }
    }

    /// A masked text, with the spoken values put back.
    pub fn spelt_out(&self, masked: &str) -> String {
        self.spoken.iter().fold(masked.to_owned(), |text, id| {
            text.replace(
                &format!("{{{id}}}"),
                &format!("\"{}\"", wbc_compiler::text::clean(self.values.get(&Marker::to(id)), 200)),
            )
        })
    }

    /// Page text as it may be shown.
    pub fn quoted(&self, text: &str) -> String {
        wbc_compiler::text::clean(&self.values.mask(text), 120)
    }

    /// An element as it may be shown.
    pub fn described(&self, candidate: &Candidate) -> String {
        let mut text =
            format!("{} \"{}\"", self.quoted(&candidate.role), self.quoted(candidate.name().unwrap_or_default()));
        if !candidate.field_name.is_empty() {
            text += &format!(" with name \"{}\"", self.quoted(&candidate.field_name));
        }
        if let Some(href) = &candidate.href {
            text += &format!(" to {}", self.shown(href));
        }
        if let Some(cell) = candidate.row.first() {
            text += &format!(" in the row \"{}\"", self.quoted(cell));
        }
        text
    }

    pub fn unanswered_write(&self) -> Option<Problem> {
        self.traffic.pending_write().map(|write| self.request_problem(write))
    }

    pub fn request_problem(&self, tracked: &Tracked) -> Problem {
        let request = format!("{} {}", tracked.request.method, self.shown(&tracked.request.url));
        match &tracked.request.state {
            RequestState::Finished(300..400) => {
                Problem::RequestFailed { request, result: "was sent on to a sign-in page".into() }
            }
            RequestState::Answered(status) | RequestState::Finished(status) => {
                Problem::RequestFailed { request, result: format!("was answered with HTTP status {status}") }
            }
            RequestState::Failed(error) => Problem::RequestFailed { request, result: format!("failed with {error}") },
            RequestState::Pending | RequestState::Abandoned => Problem::RequestPending(request),
        }
    }
}
