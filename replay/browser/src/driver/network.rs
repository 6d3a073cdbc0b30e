//! Follows the requests of a run's tabs.

use std::collections::{BTreeMap, HashMap};

use wbc_machine::facts::{Request, RequestKind, RequestState};

use crate::protocol::SentRequest;

struct Open {
    request: Request,
    frame: String,
    loader: Option<String>,
}

#[derive(Default)]
pub(super) struct Network {
    open: HashMap<String, Open>,
    changed: BTreeMap<u64, Request>,
    /// The same changes with their frames, for the recorder; `None` if there is none.
    pub log: Option<Vec<(String, Request)>>,
    last_id: u64,
    /// The requests up to this one belong to earlier work.
    last_forgotten: u64,
}

impl Network {
    pub fn started(&mut self, sent: SentRequest) {
        let SentRequest { id, frame, loader, kind, method, url, redirected_with } = sent;
        if let Some(status) = redirected_with {
            self.close(&id, |_| RequestState::Finished(status));
        }
        // A worker that serves two tabs tells each of them.
        let Some(kind) = kind.filter(|_| url.starts_with("http") && !self.open.contains_key(&id)) else { return };
        self.last_id += 1;
        let request = Request { id: self.last_id, method, url, kind, state: RequestState::Pending };
        self.note(frame.clone(), request.clone());
        self.open.insert(id, Open { request, frame, loader });
    }

    pub fn answered(&mut self, id: &str, status: u16) {
        if let Some(open) = self.open.get_mut(id) {
            open.request.state = RequestState::Answered(status);
            let (frame, request) = (open.frame.clone(), open.request.clone());
            self.note(frame, request);
        }
    }

    /// `error` is `None` if the page gave the request up.
    pub fn ended(&mut self, id: &str, error: Option<String>) {
        self.close(id, |state| match state {
            // Once the status is in, the server has done its work, whatever becomes of the body.
            RequestState::Answered(status) => RequestState::Finished(*status),
            _ => error.map_or(RequestState::Abandoned, RequestState::Failed),
        });
    }

    /// Later reports are about later requests alone.
    pub fn forget(&mut self) {
        self.last_forgotten = self.last_id;
        self.changed.clear();
        self.take_log();
    }

    pub fn is_forgotten(&self, request: &Request) -> bool {
        request.id <= self.last_forgotten
    }

    /// A document that is gone reports nothing more about its requests.
    pub fn frame_left(&mut self, frame: &str, new_loader: Option<&str>) {
        let is_orphan = |open: &Open| {
            let is_document = matches!(open.request.kind, RequestKind::Page | RequestKind::Frame);
            open.frame == frame && open.loader.as_deref() != new_loader && !(is_document && new_loader.is_some())
        };
        let orphans: Vec<String> =
            self.open.iter().filter(|(_, open)| is_orphan(open)).map(|(id, _)| id.clone()).collect();
        orphans.iter().for_each(|id| self.ended(id, None));
    }

    fn close(&mut self, id: &str, state: impl FnOnce(&RequestState) -> RequestState) {
        if let Some(Open { mut request, frame, .. }) = self.open.remove(id) {
            request.state = state(&request.state);
            self.note(frame, request);
        }
    }

    fn note(&mut self, frame: String, request: Request) {
        self.log.iter_mut().for_each(|log| log.push((frame.clone(), request.clone())));
        if !self.is_forgotten(&request) {
            self.changed.insert(request.id, request);
        }
    }

    pub fn is_pending(&self, id: &str) -> bool {
        self.open.get(id).is_some_and(|open| open.request.state == RequestState::Pending)
    }

    pub fn take_log(&mut self) -> Vec<(String, Request)> {
        self.log.as_mut().map(std::mem::take).unwrap_or_default()
    }

    /// Whether a request has ended. Its start and its status alone settle nothing, so they wait for the next report.
    pub fn has_news(&self) -> bool {
        self.changed.values().any(|request| !matches!(request.state, RequestState::Pending | RequestState::Answered(_)))
    }

    pub fn take_changes(&mut self) -> Vec<Request> {
        std::mem::take(&mut self.changed).into_values().collect()
    }
}
