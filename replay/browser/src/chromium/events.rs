//! Keeps the driver's picture of tabs, frames, dialogs and downloads up to date.

use chromiumoxide_cdp::cdp::browser_protocol::{browser, fetch, input, inspector, network, page, target};
use chromiumoxide_cdp::cdp::js_protocol::runtime;
use serde_json::Value;
use tokio::time::Instant;
use wbc_compiler::workflow::DialogKind;
use wbc_machine::facts::{Download, OpenDialog};

use super::driver::{Driver, Leaving, Tab, WORLD_NAME, World};
use super::network::NetworkEvent;
use super::transport::Event;
use crate::downloads;
use crate::record::Observed;

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

impl Driver {
    pub(super) fn take(&mut self, event: &Event) {
        let (method, session) = (event.method.as_str(), event.session.as_deref().unwrap_or_default());
        match method.split_once('.') {
            Some(("Network", _)) => {
                self.take_network(method, event);
                if self.recorder.is_some() {
                    for (frame, request) in self.network.take_log() {
                        self.note(&frame, Observed::Request(request));
                    }
                }
            }
            Some(("Runtime", "consoleAPICalled" | "exceptionThrown")) => {}
            _ => {
                let params: Value = serde_json::from_str(event.params.get()).unwrap_or_default();
                if self.recorder.is_some() {
                    self.take_for_recorder(method, session, &params);
                }
                let known = self.take_frame(method, session, &params) || self.take_tab(method, session, &params);
                self.changes += u64::from(known);
            }
        }
    }

    fn take_network(&mut self, method: &str, event: &Event) {
        let parsed = || serde_json::from_str::<NetworkEvent>(event.params.get()).ok();
        match method {
            network::EventRequestWillBeSent::IDENTIFIER if let Some(event) = parsed() => {
                let frame = event.frame_id.clone().unwrap_or_default();
                let in_top_frame = self.tab().is_ok_and(|tab| tab.target == frame);
                match event.is_document() {
                    true if in_top_frame => {
                        drop(self.leaving.insert(frame, Leaving::Fetching(event.request_id().to_owned())))
                    }
                    true => drop(self.leaving.remove(&frame)),
                    false => {}
                }
                self.network.started(event, in_top_frame);
            }
            network::EventResponseReceived::IDENTIFIER if let Some(event) = parsed() => self.network.answered(&event),
            network::EventLoadingFinished::IDENTIFIER if let Some(event) = parsed() => self.network.ended(&event),
            network::EventLoadingFailed::IDENTIFIER if let Some(event) = parsed() => {
                // A download or an answer with no content ends a navigation with no new document. An error brings one.
                let fetching = Leaving::Fetching(event.request_id().to_owned());
                self.leaving.retain(|_, leaving| *leaving != fetching || !event.was_cancelled());
                self.network.ended(&event);
            }
            _ => {}
        }
    }

    fn take_frame(&mut self, method: &str, session: &str, params: &Value) -> bool {
        let frame = text(&params["frameId"]);
        match method {
            runtime::EventExecutionContextCreated::IDENTIFIER if params["context"]["name"] == WORLD_NAME => {
                let context = &params["context"];
                let frame = text(&context["auxData"]["frameId"]);
                self.last_document += 1;
                self.worlds.retain(|world| world.frame != frame);
                self.worlds.push(World {
                    document: self.last_document,
                    frame,
                    session: session.to_owned(),
                    context: context["id"].as_i64().unwrap_or_default(),
                    unique: text(&context["uniqueId"]),
                });
            }
            runtime::EventExecutionContextDestroyed::IDENTIFIER => {
                self.worlds.retain(|world| params["executionContextUniqueId"] != world.unique)
            }
            runtime::EventExecutionContextsCleared::IDENTIFIER => self.worlds.retain(|world| world.session != session),
            page::EventFrameAttached::IDENTIFIER => drop(self.parents.insert(frame, text(&params["parentFrameId"]))),
            page::EventFrameDetached::IDENTIFIER if params["reason"] != "swap" => {
                self.leaving.remove(&frame);
                self.network.frame_left(&frame, None);
            }
            page::EventFrameRequestedNavigation::IDENTIFIER => {
                let url = text(&params["url"]);
                let here = self.tabs.iter().find(|tab| tab.target == frame).map(|tab| tab.url.split('#').next());
                let only_scrolls =
                    params["reason"] != "reload" && url.contains('#') && here == Some(url.split('#').next());
                if params["disposition"] == "currentTab" && url.starts_with("http") && !only_scrolls {
                    self.leaving.entry(frame).or_insert(Leaving::Requested(Instant::now()));
                }
            }
            page::EventFrameNavigated::IDENTIFIER => {
                let (frame, details) = (text(&params["frame"]["id"]), &params["frame"]);
                self.leaving.remove(&frame);
                self.note_origin(details);
                self.network.frame_left(&frame, details["loaderId"].as_str());
                self.parents.extend(details["parentId"].as_str().map(|parent| (frame, parent.to_owned())));
            }
            // In a tab that was attached to on its way, this may be the only word of its arrival.
            page::EventFrameStoppedLoading::IDENTIFIER => self.leaving.retain(|id, leaving| {
                *id != frame || !matches!(leaving, Leaving::Fetching(request) if !self.network.is_pending(request))
            }),
            page::EventNavigatedWithinDocument::IDENTIFIER => {
                self.leaving.retain(|id, leaving| *id != frame || matches!(leaving, Leaving::Fetching(_)))
            }
            page::EventJavascriptDialogOpening::IDENTIFIER => {
                let kind = serde_json::from_value(params["type"].clone()).unwrap_or(DialogKind::Confirm);
                self.dialog = Some((session.to_owned(), OpenDialog { kind, message: text(&params["message"]) }));
            }
            page::EventJavascriptDialogClosed::IDENTIFIER => self.dialog = None,
            page::EventLoadEventFired::IDENTIFIER => {}
            fetch::EventRequestPaused::IDENTIFIER if self.fence.is_some() => self.judge_request(session, params),
            fetch::EventRequestPaused::IDENTIFIER => self.serve_empty_page(session, text(&params["requestId"])),
            input::EventDragIntercepted::IDENTIFIER => self.dragged = Some(params["data"].clone()),
            _ => return false,
        }
        true
    }

    fn take_tab(&mut self, method: &str, session: &str, params: &Value) -> bool {
        let info = &params["targetInfo"];
        match method {
            target::EventTargetCreated::IDENTIFIER | target::EventTargetInfoChanged::IDENTIFIER
                if info["type"] == "page" =>
            {
                self.note_tab(info)
            }
            target::EventTargetDestroyed::IDENTIFIER | target::EventTargetCrashed::IDENTIFIER => {
                self.lose_tab(&text(&params["targetId"]), method == target::EventTargetDestroyed::IDENTIFIER)
            }
            inspector::EventTargetCrashed::IDENTIFIER => self.worlds.retain(|world| world.session != session),
            target::EventAttachedToTarget::IDENTIFIER if info["type"] == "iframe" && !session.is_empty() => {
                self.parents
                    .extend(info["parentFrameId"].as_str().map(|parent| (text(&info["targetId"]), parent.to_owned())));
                self.prepare_session(&text(&params["sessionId"]), params["waitingForDebugger"] != true);
            }
            target::EventDetachedFromTarget::IDENTIFIER => {
                self.worlds.retain(|world| params["sessionId"] != world.session)
            }
            browser::EventDownloadWillBegin::IDENTIFIER => {
                let frame = text(&params["frameId"]);
                self.leaving.remove(&frame);
                if self.is_in_current_tab(&frame) || self.tabs.iter().any(|tab| tab.target == frame) {
                    self.downloads.push((text(&params["guid"]), text(&params["suggestedFilename"]), Download::Running));
                }
            }
            browser::EventDownloadProgress::IDENTIFIER if params["state"] != "inProgress" => {
                let Some((guid, name, download)) = self.downloads.iter_mut().find(|(guid, ..)| params["guid"] == *guid)
                else {
                    return false;
                };
                let saved = || {
                    let path = downloads::free_path(&self.download_folder, name).ok()?;
                    std::fs::rename(self.download_folder.join(&*guid), &path).ok()?;
                    Some(Download::Saved(path.display().to_string()))
                };
                *download = (params["state"] == "completed").then(saved).flatten().unwrap_or(Download::Failed);
            }
            _ => return false,
        }
        true
    }

    fn note_tab(&mut self, info: &Value) {
        let (target, url, opener) =
            (text(&info["targetId"]), text(&info["url"]), info["openerId"].as_str().map(str::to_owned));
        if let Some(tab) = self.tabs.iter_mut().chain(&mut self.other_tabs).find(|tab| tab.target == target) {
            tab.url = url;
        } else if !url.starts_with("devtools:") && !url.starts_with("chrome-extension:") && info["subtype"].is_null() {
            // A person may open a tab by hand.
            let by_hand = self.recorder.is_some() && !self.tabs.is_empty();
            let is_ours = by_hand || self.tabs.iter().any(|tab| Some(&tab.target) == opener.as_ref());
            let list = if is_ours { &mut self.tabs } else { &mut self.other_tabs };
            list.push(Tab {
                target,
                opener,
                context: info["browserContextId"].as_str().map(str::to_owned),
                url,
                session: None,
                closed: false,
            });
        }
    }

    /// When a popup closes itself, the run is back on the tab that opened it.
    fn lose_tab(&mut self, target: &str, on_purpose: bool) {
        self.other_tabs.retain(|tab| tab.target != target);
        let Some(index) = self.tabs.iter().position(|tab| tab.target == target) else { return };
        self.tabs[index].closed = true;
        self.leaving.remove(target);
        self.worlds.retain(|world| world.frame != target);
        self.network.frame_left(target, None);
        let opener = self
            .tabs
            .iter()
            .position(|tab| Some(&tab.target) == self.tabs[index].opener.as_ref() && tab.session.is_some());
        self.current = opener.filter(|_| index == self.current && on_purpose).unwrap_or(self.current);
    }
}
