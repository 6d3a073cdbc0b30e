//! Reads the protocol's events. Each driver gets those of the whole browser, and keeps those of its own frames.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::Value;
use wbc_compiler::workflow::DialogKind;
use wbc_machine::facts::{OpenDialog, RequestKind};

use crate::protocol::{Happening, SentRequest, World, maybe_text, text};

#[derive(Default)]
pub(super) struct Known {
    /// Every frame of the browser, with its parent.
    parents: HashMap<String, String>,
    /// The latest request for a document of each of the driver's frames.
    documents: HashMap<String, String>,
    /// The tabs that the driver has attached to, with their intercepts.
    pub attached: HashMap<String, Option<String>>,
}

impl Known {
    fn is_ours(&self, frame: &str) -> bool {
        std::iter::successors(Some(frame), |frame| self.parents.get(*frame).map(String::as_str))
            .any(|frame| self.attached.contains_key(frame))
    }

    /// A tab or a frame, and the frames in it.
    pub fn take_tree(&mut self, info: &Value, parent: Option<String>) -> Vec<Happening> {
        let frame = text(&info["context"]);
        let own = match parent.or(maybe_text(&info["parent"])) {
            Some(parent) => {
                self.parents.insert(frame.clone(), parent.clone());
                Happening::FrameAttached { frame: frame.clone(), parent }
            }
            None => {
                let (opener, context) = (maybe_text(&info["originalOpener"]), maybe_text(&info["userContext"]));
                Happening::TabSeen { target: frame.clone(), url: text(&info["url"]), opener, context }
            }
        };
        let children = info["children"].as_array().into_iter().flatten();
        std::iter::once(own).chain(children.flat_map(|child| self.take_tree(child, Some(frame.clone())))).collect()
    }

    pub fn decode(&mut self, method: &str, params: &Value) -> Vec<Happening> {
        let frame = maybe_text(&params["context"]).unwrap_or_else(|| text(&params["source"]["context"]));
        let mut happenings = match method {
            "browsingContext.contextCreated" => return self.take_tree(params, None),
            "browsingContext.contextDestroyed" if self.parents.remove(&frame).is_some() => {
                self.documents.remove(&frame);
                return vec![Happening::SessionEmptied(frame.clone()), Happening::FrameDetached(frame)];
            }
            "browsingContext.contextDestroyed" => return vec![Happening::TabGone { target: frame, on_purpose: true }],
            "script.realmDestroyed" => return vec![Happening::WorldGone { unique: text(&params["realm"]) }],
            "browsingContext.navigationCommitted"
            | "browsingContext.fragmentNavigated"
            | "browsingContext.historyUpdated" => self
                .moved_tab(&frame, &params["url"])
                .into_iter()
                .chain(self.failed_request(&frame, &params["url"]))
                .collect(),
            _ => Vec::new(),
        };
        match method.split_once('.') {
            Some(("browsingContext", event)) if event.starts_with("download") || self.is_ours(&frame) => {
                happenings.extend(of_frame(event, frame, params))
            }
            // A request may outlive its frame, and the driver knows its own by their ids.
            Some(("network", event)) if event != "beforeRequestSent" => {
                happenings.extend(of_network(event, frame, params))
            }
            _ if !self.is_ours(&frame) => {}
            Some(("network", event)) => happenings.extend(of_network(event, frame, params)),
            Some(("script", "message")) => happenings.extend(self.of_script(frame, params).unwrap_or_default()),
            Some(("log", _)) => {
                happenings.push(Happening::Logged(format!("{}: {}", text(&params["level"]), text(&params["text"]))))
            }
            _ => {}
        }
        for happening in &happenings {
            if let Happening::RequestSent(SentRequest { id, frame, kind: Some(RequestKind::Frame), .. }) = happening {
                self.documents.insert(frame.clone(), id.clone());
            }
        }
        happenings
    }

    /// When a server hangs up without a word, the error page is all that Firefox says of it.
    fn failed_request(&mut self, frame: &str, url: &Value) -> Option<Happening> {
        let error = url.as_str()?.strip_prefix("about:")?.split_once("?e=")?.1.split('&').next().map(str::to_owned);
        Some(Happening::RequestEnded { id: self.documents.remove(frame)?, error, cancelled: false })
    }

    fn moved_tab(&self, frame: &str, url: &Value) -> Option<Happening> {
        (!self.parents.contains_key(frame)).then(|| Happening::TabSeen {
            target: frame.to_owned(),
            url: text(url),
            opener: None,
            context: None,
        })
    }

    /// From `page/firefox.js`.
    fn of_script(&self, frame: String, params: &Value) -> Option<Vec<Happening>> {
        let message: Value = serde_json::from_str(params["data"]["value"].as_str()?).ok()?;
        let (context, session) = (message["number"].as_i64()?, frame.clone());
        Some(if let Some(url) = maybe_text(&message["leaving"]) {
            vec![Happening::AskedToLeave { frame, url, in_place: true, reloads: message["reloads"] == true }]
        } else if let Some(payload) = maybe_text(&message["payload"]) {
            vec![Happening::Reported { session, context, payload }]
        } else {
            let world =
                World { document: 0, frame: frame.clone(), session, context, unique: text(&params["source"]["realm"]) };
            vec![
                Happening::Arrived { frame, loader: None, origin: maybe_text(&message["origin"]) },
                Happening::WorldCreated(world),
            ]
        })
    }
}

fn of_frame(event: &str, frame: String, params: &Value) -> Option<Happening> {
    // A download that no navigation began has only its address.
    let download = || maybe_text(&params["navigation"]).unwrap_or_else(|| text(&params["url"]));
    Some(match event {
        "navigationStarted" => Happening::SetOff { frame, url: text(&params["url"]), through_history: false },
        "navigationFailed" | "navigationAborted" => Happening::StoppedLoading(frame),
        "fragmentNavigated" | "historyUpdated" => Happening::MovedWithin(frame),
        "load" => Happening::Loaded,
        "userPromptOpened" => {
            let kind = DialogKind::deserialize(&params["type"]).unwrap_or(DialogKind::Confirm);
            Happening::DialogOpened { session: frame, dialog: OpenDialog { kind, message: text(&params["message"]) } }
        }
        "userPromptClosed" => {
            Happening::DialogClosed { frame, accepted: params["accepted"] == true, text: text(&params["userText"]) }
        }
        "downloadWillBegin" => {
            Happening::DownloadBegan { frame, id: download(), name: text(&params["suggestedFilename"]) }
        }
        "downloadEnd" => {
            Happening::DownloadEnded { id: download(), file: maybe_text(&params["filepath"]).map(Into::into) }
        }
        _ => return None,
    })
}

fn of_network(event: &str, frame: String, params: &Value) -> Vec<Happening> {
    let request = &params["request"];

    // Each hop of a redirect has its own events, in no certain order.
    let id = format!("{}/{}", text(&request["request"]), params["redirectCount"]);
    let status = params["response"]["status"]
        .as_u64()
        .and_then(|status| u16::try_from(status).ok())
        .filter(|status| *status > 0);
    let answered = status.map(|status| Happening::RequestAnswered { id: id.clone(), status });
    match event {
        "beforeRequestSent" => {
            let kind = match (request["destination"].as_str(), request["initiatorType"].as_str()) {
                _ if !params["navigation"].is_null() => Some(RequestKind::Frame),
                (Some("document" | "iframe" | "frame"), _) => Some(RequestKind::Frame),
                (Some("script"), _) => Some(RequestKind::Script),
                (_, Some("beacon" | "ping")) => Some(RequestKind::Beacon),
                (_, Some("fetch" | "xmlhttprequest")) => Some(RequestKind::Data),
                _ => (request["method"] != "GET").then_some(RequestKind::Data),
            };
            let (method, url) = (text(&request["method"]), text(&request["url"]));
            let paused = (params["isBlocked"] == true).then(|| Happening::RequestPaused {
                session: frame.clone(),
                id: text(&request["request"]),
                method: method.clone(),
                url: url.clone(),
                document_of: (kind == Some(RequestKind::Frame)).then(|| frame.clone()),
            });
            let sent = SentRequest { id, frame, loader: None, kind, method, url, redirected_with: None };
            std::iter::once(Happening::RequestSent(sent)).chain(paused).collect()
        }
        "responseStarted" => Vec::from_iter(answered),
        // An answer with no content ends a navigation, and leaves the page as it is.
        "responseCompleted" => answered
            .into_iter()
            .chain([Happening::RequestEnded { id, error: None, cancelled: matches!(status, Some(204 | 205)) }])
            .collect(),
        "fetchError" => {
            let error = text(&params["errorText"]);

            let cancelled = ["ABORT", "CANCELLED"].iter().any(|word| error.contains(word));
            vec![Happening::RequestEnded { id, error: Some(error), cancelled }]
        }
        _ => Vec::new(),
    }
}
