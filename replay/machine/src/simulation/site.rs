//! A tab and its server. It keeps its own account of what reached it, which the machine never sees.

use std::collections::BTreeSet;
use std::time::Duration;

use secrecy::ExposeSecret;
use wbc_compiler::workflow::DialogKind;

use super::elements::{self, Element, OLD_TEXT, Purpose, WANTED_OPTION};
use super::task::{self, Move, Task};
use crate::facts::{Handle, Kind, Load, OpenDialog, Page, Query, Report, Request, RequestKind, RequestState, Timing};
use crate::protocol::{Gesture, Input, Obstacle, Receipt};

const SAVE_DELAY: Duration = Duration::from_millis(150);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Act {
    Replace,
    Append,
    Choose,
    Click,
    Submit,
    Open,
}

/// A step's index, and one of its inputs.
pub type Effect = (usize, Act);

/// An input that reached the page.
#[derive(Clone, Copy, Debug)]
pub struct Received {
    /// `None` if it went to an element or address that no step means.
    pub step: Option<usize>,
    pub act: Act,
    /// The last report showed the target together with its twin.
    pub was_ambiguous: bool,
}

/// What becomes of a write request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Fate {
    #[default]
    Stored,
    ServerError,
    NetworkError,
    /// The page gives the request up, and the server never has it.
    Abandoned,
    Unanswered,
}

/// What is wrong with the site. Faults set these.
#[derive(Default)]
pub struct Troubles {
    pub next_write: Fate,
    pub ignores_next_input: bool,
    pub silent_until: Duration,
    pub is_covered: bool,
    /// The step whose target is gone.
    pub vanished: Option<usize>,
    /// The step whose target has a twin.
    pub twinned: Option<usize>,
}

enum Happening {
    SaveIsDue(Effect),
    Answer(Effect, Request, Fate),
}

pub struct Site<'a> {
    task: &'a Task,
    pub now: Duration,
    pub troubles: Troubles,
    /// The effects that are real: the field holds the value, the server has the write, the page was reached.
    pub done: BTreeSet<Effect>,
    /// The effects that the page shows, rightly or not.
    pub shown: BTreeSet<Effect>,
    /// Those that it showed at the last report.
    pub reported: BTreeSet<Effect>,
    /// The write requests that were reported as open or failed, and not since as stored.
    pub open_writes: BTreeSet<u64>,
    /// The step after the last one that had input.
    pub next_step: usize,
    page: Page,
    elements: Vec<Element>,
    changed_at: Duration,
    dialog: Option<(DialogKind, Effect)>,
    unsaved: BTreeSet<Effect>,
    agenda: Vec<(Duration, Happening)>,
    unreported: Vec<Request>,
    requests: u64,
    reported_twin: Option<usize>,
}

impl<'a> Site<'a> {
    pub fn new(task: &'a Task) -> Self {
        Self {
            task,
            now: Duration::ZERO,
            troubles: Troubles::default(),
            done: BTreeSet::new(),
            shown: BTreeSet::new(),
            reported: BTreeSet::new(),
            open_writes: BTreeSet::new(),
            next_step: 0,
            page: Page { url: "about:blank".into(), load: Load::Complete, ..Default::default() },
            elements: Vec::new(),
            changed_at: Duration::ZERO,
            dialog: None,
            unsaved: BTreeSet::new(),
            agenda: Vec::new(),
            unreported: Vec::new(),
            requests: 0,
            reported_twin: None,
        }
    }

    /// A new document. What the old one had yet to do is lost with it.
    pub fn load(&mut self, page: usize, url: String) {
        let document = self.page.document + 1;
        let headings = vec![task::heading(page)];
        self.page = Page { url, document, load: Load::Complete, status: Some(200), headings, ..Default::default() };
        self.elements = elements::of_page(self.task, page, document);
        (self.changed_at, self.dialog) = (self.now, None);
        self.unsaved.clear();
        for (_, happening) in std::mem::take(&mut self.agenda) {
            if let Happening::Answer(_, request, _) = happening {
                self.unreported.push(Request { state: RequestState::Abandoned, ..request });
            }
        }
    }

    /// The tab goes to a page that has the same controls as the one that the run needs next. A page with unsaved
    /// changes objects, as it does to a link, and stays.
    pub fn divert(&mut self) {
        if let Some(&effect) = self.unsaved.first() {
            self.dialog = Some((DialogKind::BeforeUnload, effect));
            return;
        }
        let step = &self.task.steps[self.next_step.min(self.task.steps.len() - 1)];
        self.load(step.page, format!("https://{}/sign-in/{}", task::HOST, step.value));
        self.page.headings = vec!["Sign in".into()];
        self.elements.retain(|element| !matches!(element.purpose, Purpose::Twin(_)));
        self.elements.iter_mut().for_each(|element| element.purpose = Purpose::Decoy);
    }

    pub fn pass(&mut self, time: Duration) {
        self.now += time;
        while let Some(index) = self.agenda.iter().position(|(due, _)| *due <= self.now) {
            match self.agenda.remove(index).1 {
                Happening::SaveIsDue(effect) => self.send(effect, "POST", RequestKind::Data),
                Happening::Answer(effect, request, fate) => self.answer(effect, request, fate),
            }
        }
    }

    pub fn look(&mut self, query: &Query, timing: Timing) -> Report {
        let next_change = self.agenda.iter().map(|(due, _)| due.saturating_sub(self.now)).min();
        self.pass(next_change.map_or(timing.wait, |change| change.min(timing.wait)));
        self.pass(self.troubles.silent_until.saturating_sub(self.now).min(timing.limit / 2));
        let answers = self.now >= self.troubles.silent_until && self.dialog.is_none();
        for request in self.unreported.iter().filter(|request| request.method == "POST") {
            match request.state {
                RequestState::Finished(..400) => self.open_writes.remove(&request.id),
                _ => self.open_writes.insert(request.id),
            };
        }
        if answers {
            self.reported.clone_from(&self.shown);
            self.reported_twin = self.troubles.twinned;
        }
        Report {
            page: answers.then(|| self.describe(query)),
            requests: std::mem::take(&mut self.unreported),
            dialog: self.dialog.map(|(kind, _)| OpenDialog { kind, message: "Sure?".into() }),
            ..Default::default()
        }
    }

    /// Only what was asked for, so that a query that asks too little fails here as it would in a browser.
    fn describe(&self, query: &Query) -> Page {
        let facts = || self.elements.iter().filter(|element| self.is_there(element)).map(|element| &element.facts);
        let is_sought = |kind| query.search.as_ref().is_some_and(|search| [Kind::Any, kind].contains(&search.kind));
        let fields = facts().filter(|facts| query.fields.contains(&facts.handle));
        let if_asked = |asked: bool, texts: &[String]| if asked { texts.to_vec() } else { Vec::new() };
        Page {
            candidates: facts().filter(|facts| is_sought(facts.kind)).cloned().collect(),
            fields: fields.map(|facts| (facts.handle, facts.state.clone())).collect(),
            headings: if_asked(query.headings, &self.page.headings),
            statuses: if_asked(query.messages, &self.page.statuses),
            alerts: if_asked(query.messages, &self.page.alerts),
            quiet_ms: (self.now - self.changed_at).as_millis() as u64,
            timers_from_input: self.agenda.iter().any(|(_, happening)| matches!(happening, Happening::SaveIsDue(_))),
            objects_to_closing: query.unload && !self.unsaved.is_empty(),
            ..self.page.clone()
        }
    }

    fn is_there(&self, element: &Element) -> bool {
        match element.purpose {
            Purpose::Target(step) => self.troubles.vanished != Some(step),
            Purpose::Twin(step) => self.troubles.twinned == Some(step),
            Purpose::Decoy => true,
        }
    }

    fn position(&self, handle: Handle) -> Option<usize> {
        self.elements.iter().position(|element| element.facts.handle == handle && self.is_there(element))
    }

    pub fn obstacle_to(&self, input: &Input) -> Option<Obstacle> {
        match input {
            Input::On(element, _) if self.position(element.handle()).is_none() => Some(Obstacle::Gone),
            Input::On(..) if self.troubles.is_covered => Some(Obstacle::Covered),
            _ => None,
        }
    }

    /// Takes an input that has no obstacle.
    pub fn receive(&mut self, input: &Input) -> (Received, Receipt) {
        let at = if let Input::On(element, _) = input { self.position(element.handle()) } else { None };
        let (step, act) = self.recognise(input, at);
        if let Some(step) = step {
            self.next_step = step + 1;
            if !std::mem::take(&mut self.troubles.ignores_next_input) {
                if let Some(at) = at {
                    self.edit(at, input, (step, act));
                }
                self.react((step, act));
            }
        }
        // Enter goes to the field that was just filled, whatever has appeared beside it.
        let was_ambiguous = at.is_some() && step.is_some() && step == self.reported_twin && act != Act::Submit;
        let state = at.and_then(|at| self.elements.get(at)).map(|element| element.facts.state.clone());
        (Received { step, act, was_ambiguous }, Receipt { state, ..Default::default() })
    }

    fn recognise(&self, input: &Input, at: Option<usize>) -> (Option<usize>, Act) {
        let owner =
            at.and_then(|at| if let Purpose::Target(step) = self.elements[at].purpose { Some(step) } else { None });
        match input {
            Input::On(_, Gesture::Fill { replace: true, .. }) => (owner, Act::Replace),
            Input::On(_, Gesture::Fill { .. }) => (owner, Act::Append),
            Input::On(_, Gesture::Choose(_)) => (owner, Act::Choose),
            Input::On(_, Gesture::Click) => (owner, Act::Click),
            Input::On(_, Gesture::Submit) => (owner, Act::Submit),
            Input::Open(url) => {
                let opens_it = |step: &task::Step| {
                    step.what == Move::Navigate
                        && url.as_str().starts_with(&task::address(step.page + 1))
                        && url.query_pairs().eq([("for".into(), step.value.into())])
                };
                (self.task.steps.iter().position(opens_it), Act::Open)
            }
            _ => panic!("no task needs this input"),
        }
    }

    /// Changes a field, and notes whether it now holds what its step wants.
    fn edit(&mut self, at: usize, input: &Input, effect: Effect) {
        let (facts, value) = (&mut self.elements[at].facts, self.task.steps[effect.0].value);
        let is_right = match (input, &mut facts.state.value, &mut facts.state.checked) {
            (Input::On(_, Gesture::Fill { text, replace, .. }), Some(held), _) => {
                held.truncate(if *replace { 0 } else { held.len() });
                held.push_str(text.expose_secret());
                *held == format!("{}{value}", if *replace { "" } else { OLD_TEXT })
            }
            (Input::On(_, Gesture::Choose(index)), Some(held), _) => {
                held.clone_from(&facts.options[*index].value);
                held == WANTED_OPTION
            }
            (Input::On(_, Gesture::Click), _, Some(checked)) => {
                *checked = !*checked;
                *checked
            }
            _ => false,
        };
        if is_right {
            self.done.insert(effect);
            self.shown.insert(effect);
        }
    }

    fn react(&mut self, effect: Effect) {
        match (self.task.steps[effect.0].what, effect.1) {
            (Move::Save | Move::SaveRow | Move::SaveSilently, _) | (Move::FillAndSubmit, Act::Submit) => {
                self.send(effect, "POST", RequestKind::Data);
            }
            (Move::SaveIfSure, _) => self.dialog = Some((DialogKind::Confirm, effect)),
            (Move::SaveLater, _) => {
                self.announce(effect);
                self.unsaved.insert(effect);
                self.agenda.push((self.now + SAVE_DELAY, Happening::SaveIsDue(effect)));
            }
            (Move::FollowLink | Move::Navigate, _) if !self.unsaved.is_empty() => {
                self.dialog = Some((DialogKind::BeforeUnload, effect));
            }
            (Move::FollowLink | Move::Navigate, _) => self.send(effect, "GET", RequestKind::Page),
            (Move::SubmitForm, _) => {
                self.agenda.retain(|(_, happening)| !matches!(happening, Happening::SaveIsDue(_)));
                self.send(effect, "POST", RequestKind::Page);
            }
            _ => {}
        }
    }

    pub fn answer_dialog(&mut self, accept: bool) {
        match self.dialog.take().filter(|_| accept) {
            Some((DialogKind::BeforeUnload, effect)) => self.send(effect, "GET", RequestKind::Page),
            Some((_, effect)) => self.send(effect, "POST", RequestKind::Data),
            None => {}
        }
    }

    fn send(&mut self, effect: Effect, method: &str, kind: RequestKind) {
        let step = &self.task.steps[effect.0];
        let (url, fate) = match method {
            "GET" => (task::address(step.page + 1), Fate::Stored),
            _ => (
                format!("https://{}/{}/{}", task::HOST, step.key(), step.value),
                std::mem::take(&mut self.troubles.next_write),
            ),
        };
        self.requests += 1;
        let request = Request { id: self.requests, method: method.into(), url, kind, state: RequestState::Pending };
        self.unreported.push(request.clone());
        self.agenda.push((self.now + self.task.latency, Happening::Answer(effect, request, fate)));
    }

    fn answer(&mut self, effect: Effect, request: Request, fate: Fate) {
        let (step, is_page) = (&self.task.steps[effect.0], request.kind == RequestKind::Page);
        let state = match fate {
            Fate::Stored => RequestState::Finished(200),
            Fate::ServerError => RequestState::Finished(500),
            Fate::NetworkError => RequestState::Failed("net::ERR_CONNECTION_RESET".into()),
            Fate::Abandoned => RequestState::Abandoned,
            Fate::Unanswered => return,
        };
        self.unreported.retain(|earlier| earlier.id != request.id);
        self.unreported.push(Request { state, ..request });
        match fate {
            Fate::Stored if is_page => {
                // A form takes along what the page had yet to save.
                self.done.extend(self.unsaved.iter().filter(|_| step.what == Move::SubmitForm).chain([&effect]));
                self.shown.insert(effect);
                self.load(step.page + 1, format!("{}?for={}", task::address(step.page + 1), step.value));
            }
            Fate::Stored => {
                self.done.insert(effect);
                self.unsaved.remove(&effect);
                self.announce(effect);
            }
            Fate::ServerError if step.what != Move::SaveSilently => {
                self.page.alerts.push(format!("Could not save {}", step.value));
            }
            _ => {}
        }
    }

    fn announce(&mut self, effect: Effect) {
        let step = &self.task.steps[effect.0];
        if self.shown.insert(effect) && step.what != Move::SaveSilently {
            self.page.statuses.push(step.message());
            self.changed_at = self.now;
        }
    }
}
