//! Follows the requests of a run's tabs.

use std::collections::{BTreeMap, HashMap};

use serde::Deserialize;
use wbc_machine::facts::{Request, RequestKind, RequestState};

/// The part of the four network events that matters. Only these fields are read, so that a value which a newer
/// browser adds elsewhere cannot make a write go unseen.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct NetworkEvent {
    request_id: String,
    loader_id: Option<String>,
    pub frame_id: Option<String>,
    r#type: Option<String>,
    request: Option<Sent>,
    response: Option<Received>,
    redirect_response: Option<Received>,
    error_text: Option<String>,
    canceled: Option<bool>,
}

#[derive(Deserialize)]
struct Sent {
    url: String,
    method: String,
}

#[derive(Deserialize)]
struct Received {
    status: u16,
}

struct Open {
    request: Request,
    frame: Option<String>,
    loader: Option<String>,
}

#[derive(Default)]
pub(super) struct Network {
    open: HashMap<String, Open>,
    changed: BTreeMap<u64, Request>,
    /// The same changes with their frames, for the recorder; `None` if there is none.
    pub log: Option<Vec<(String, Request)>>,
    last_id: u64,
}

impl NetworkEvent {
    pub fn is_document(&self) -> bool {
        self.r#type.as_deref() == Some("Document")
    }

    pub fn was_cancelled(&self) -> bool {
        self.canceled == Some(true)
    }

    pub fn request_id(&self) -> &str {
        &self.request_id
    }
}

impl Network {
    pub fn started(&mut self, event: NetworkEvent, in_top_frame: bool) {
        if let Some(redirect) = &event.redirect_response {
            self.close(&event.request_id, |_| RequestState::Finished(redirect.status));
        }
        let kind = match event.r#type.as_deref() {
            Some("Document") if in_top_frame => RequestKind::Page,
            Some("Document") => RequestKind::Frame,
            Some("XHR" | "Fetch") => RequestKind::Data,
            Some("Ping") => RequestKind::Beacon,
            Some("Script") => RequestKind::Script,
            _ => return,
        };
        let Some(Sent { url, method }) = event.request.filter(|sent| sent.url.starts_with("http")) else { return };
        self.last_id += 1;
        let request = Request { id: self.last_id, method, url, kind, state: RequestState::Pending };
        self.note(event.frame_id.clone(), request.clone());
        self.open.insert(event.request_id, Open { request, frame: event.frame_id, loader: event.loader_id });
    }

    pub fn answered(&mut self, event: &NetworkEvent) {
        if let Some((open, response)) = self.open.get_mut(&event.request_id).zip(event.response.as_ref()) {
            open.request.state = RequestState::Answered(response.status);
            let (frame, request) = (open.frame.clone(), open.request.clone());
            self.note(frame, request);
        }
    }

    pub fn ended(&mut self, event: &NetworkEvent) {
        self.close(&event.request_id, |state| match (state, &event.error_text) {
            // Once the status is in, the server has done its work, whatever becomes of the body.
            (RequestState::Answered(status), _) => RequestState::Finished(*status),
            (_, Some(error)) if !event.was_cancelled() => RequestState::Failed(error.clone()),
            _ => RequestState::Abandoned,
        });
    }

    /// A document that is gone reports nothing more about its requests.
    pub fn frame_left(&mut self, frame: &str, new_loader: Option<&str>) {
        let is_orphan = |open: &Open| {
            let is_document = matches!(open.request.kind, RequestKind::Page | RequestKind::Frame);
            open.frame.as_deref() == Some(frame)
                && open.loader.as_deref() != new_loader
                && !(is_document && new_loader.is_some())
        };
        let orphans: Vec<String> =
            self.open.iter().filter(|(_, open)| is_orphan(open)).map(|(id, _)| id.clone()).collect();
        for id in orphans {
            self.close(&id, |state| {
                if let RequestState::Answered(status) = state {
                    RequestState::Finished(*status)
                } else {
                    RequestState::Abandoned
                }
            });
        }
    }

    fn close(&mut self, id: &str, state: impl FnOnce(&RequestState) -> RequestState) {
        if let Some(Open { mut request, frame, .. }) = self.open.remove(id) {
            request.state = state(&request.state);
            self.note(frame, request);
        }
    }

    fn note(&mut self, frame: Option<String>, request: Request) {
        self.log.iter_mut().for_each(|log| log.push((frame.clone().unwrap_or_default(), request.clone())));
        self.changed.insert(request.id, request);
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
