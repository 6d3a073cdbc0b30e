//! Reads the protocol's events. Only the fields that matter are read, so that a value which a newer browser adds
//! elsewhere cannot make a write go unseen.

use chromiumoxide_cdp::cdp::browser_protocol::{browser, fetch, input, inspector, network, page, target};
use chromiumoxide_cdp::cdp::js_protocol::runtime;
use serde::Deserialize;
use serde_json::Value;
use wbc_compiler::workflow::DialogKind;
use wbc_machine::facts::{OpenDialog, RequestKind};

use super::calls::ATTACHED_PARTS;
use crate::protocol::{Happening, SentRequest, World, maybe_text, text};
use crate::script;
use crate::transport::Event;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct NetworkEvent {
    request_id: String,
    loader_id: Option<String>,
    frame_id: Option<String>,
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

pub(super) fn decode(event: &Event) -> Vec<Happening> {
    if event.method.starts_with("Network.") {
        return Vec::from_iter(of_network(event));
    }
    let params: Value = serde_json::from_str(event.params.get()).unwrap_or_default();
    let (method, session) = (event.method.as_str(), event.session.clone().unwrap_or_default());
    let own = match method.split_once('.') {
        Some(("Page", _)) => of_page(method, session, &params),
        Some(("Runtime", _)) => of_runtime(method, session, &params),
        _ => of_browser(method, session, &params),
    };
    let (frame, parent) = match method {
        page::EventFrameAttached::IDENTIFIER => (&params["frameId"], &params["parentFrameId"]),
        page::EventFrameNavigated::IDENTIFIER => (&params["frame"]["id"], &params["frame"]["parentId"]),
        // A worker's requests name no frame, so its session stands for one.
        target::EventAttachedToTarget::IDENTIFIER if own.is_some() => {
            let info = &params["targetInfo"];
            (if info["type"] == "iframe" { &info["targetId"] } else { &params["sessionId"] }, &info["parentFrameId"])
        }
        target::EventDetachedFromTarget::IDENTIFIER => {
            return own.into_iter().chain([Happening::FrameDetached(text(&params["sessionId"]))]).collect();
        }
        _ => (&Value::Null, &Value::Null),
    };
    maybe_text(parent)
        .map(|parent| Happening::FrameAttached { frame: text(frame), parent })
        .into_iter()
        .chain(own)
        .collect()
}

fn of_network(event: &Event) -> Option<Happening> {
    let (session, parsed) = (&event.session, || serde_json::from_str::<NetworkEvent>(event.params.get()).ok());
    Some(match event.method.as_str() {
        network::EventRequestWillBeSent::IDENTIFIER => {
            let event = parsed()?;
            let Sent { url, method } = event.request?;
            let kind = match event.r#type.as_deref() {
                Some("Document") => Some(RequestKind::Frame),
                Some("XHR" | "Fetch") => Some(RequestKind::Data),
                Some("Ping") => Some(RequestKind::Beacon),
                Some("Script") => Some(RequestKind::Script),
                _ => None,
            };
            let (frame, redirected_with) = (
                event.frame_id.or(session.clone()).unwrap_or_default(),
                event.redirect_response.map(|redirect| redirect.status),
            );
            Happening::RequestSent(SentRequest {
                id: event.request_id,
                frame,
                loader: event.loader_id,
                kind,
                method,
                url,
                redirected_with,
            })
        }
        network::EventResponseReceived::IDENTIFIER => {
            let event = parsed()?;
            Happening::RequestAnswered { id: event.request_id, status: event.response?.status }
        }
        network::EventLoadingFinished::IDENTIFIER | network::EventLoadingFailed::IDENTIFIER => {
            let event = parsed()?;
            Happening::RequestEnded {
                id: event.request_id,
                error: event.error_text,
                cancelled: event.canceled == Some(true),
            }
        }
        _ => return None,
    })
}

fn of_page(method: &str, session: String, params: &Value) -> Option<Happening> {
    let (frame, url) = (text(&params["frameId"]), text(&params["url"]));
    Some(match method {
        page::EventFrameDetached::IDENTIFIER if params["reason"] != "swap" => Happening::FrameDetached(frame),
        page::EventFrameRequestedNavigation::IDENTIFIER => Happening::AskedToLeave {
            frame,
            url,
            in_place: params["disposition"] == "currentTab",
            reloads: params["reason"] == "reload",
        },
        page::EventFrameStartedNavigating::IDENTIFIER => {
            Happening::SetOff { frame, url, through_history: text(&params["navigationType"]).starts_with("history") }
        }
        page::EventFrameNavigated::IDENTIFIER => {
            let frame = &params["frame"];
            Happening::Arrived {
                frame: text(&frame["id"]),
                loader: maybe_text(&frame["loaderId"]),
                origin: maybe_text(&frame["securityOrigin"]),
            }
        }
        page::EventFrameStoppedLoading::IDENTIFIER => Happening::StoppedLoading(frame),
        page::EventNavigatedWithinDocument::IDENTIFIER => Happening::MovedWithin(frame),
        page::EventLoadEventFired::IDENTIFIER => Happening::Loaded,
        page::EventJavascriptDialogOpening::IDENTIFIER => {
            let kind = DialogKind::deserialize(&params["type"]).unwrap_or(DialogKind::Confirm);
            Happening::DialogOpened { session, dialog: OpenDialog { kind, message: text(&params["message"]) } }
        }
        page::EventJavascriptDialogClosed::IDENTIFIER => {
            Happening::DialogClosed { frame, accepted: params["result"] == true, text: text(&params["userInput"]) }
        }
        _ => return None,
    })
}

fn of_runtime(method: &str, session: String, params: &Value) -> Option<Happening> {
    let context = &params["context"];
    Some(match method {
        runtime::EventExecutionContextCreated::IDENTIFIER if context["name"] == script::WORLD => {
            Happening::WorldCreated(World {
                document: 0,
                frame: text(&context["auxData"]["frameId"]),
                session,
                context: context["id"].as_i64()?,
                unique: text(&context["uniqueId"]),
            })
        }
        runtime::EventExecutionContextDestroyed::IDENTIFIER => {
            Happening::WorldGone { unique: text(&params["executionContextUniqueId"]) }
        }
        runtime::EventExecutionContextsCleared::IDENTIFIER => Happening::SessionEmptied(session),
        runtime::EventBindingCalled::IDENTIFIER => Happening::Reported {
            session,
            context: params["executionContextId"].as_i64()?,
            payload: text(&params["payload"]),
        },
        runtime::EventConsoleApiCalled::IDENTIFIER => {
            let parts: Vec<String> = params["args"].as_array()?.iter().map(in_words).collect();
            Happening::Logged(format!("{}: {}", text(&params["type"]), parts.join(" ")))
        }
        runtime::EventExceptionThrown::IDENTIFIER => {
            Happening::Logged(format!("error: {}", in_words(&params["exceptionDetails"]["exception"])))
        }
        _ => return None,
    })
}

/// A remote object.
pub(super) fn in_words(object: &Value) -> String {
    match object.get("value") {
        Some(value) => maybe_text(value).unwrap_or_else(|| value.to_string()),
        None => maybe_text(&object["description"]).unwrap_or_else(|| text(&object["type"])),
    }
}

fn of_browser(method: &str, session: String, params: &Value) -> Option<Happening> {
    let info = &params["targetInfo"];
    Some(match method {
        target::EventTargetCreated::IDENTIFIER | target::EventAttachedToTarget::IDENTIFIER
            if info["type"] == "shared_worker" && params["waitingForDebugger"] != true =>
        {
            Happening::SharedWorkerSeen {
                target: text(&info["targetId"]),
                url: text(&info["url"]),
                context: maybe_text(&info["browserContextId"]),
                session: maybe_text(&params["sessionId"]),
            }
        }
        target::EventTargetCreated::IDENTIFIER | target::EventTargetInfoChanged::IDENTIFIER => tab(info)?,
        target::EventTargetDestroyed::IDENTIFIER | target::EventTargetCrashed::IDENTIFIER => Happening::TabGone {
            target: text(&params["targetId"]),
            on_purpose: method == target::EventTargetDestroyed::IDENTIFIER,
        },
        inspector::EventTargetCrashed::IDENTIFIER => Happening::SessionEmptied(session),
        target::EventAttachedToTarget::IDENTIFIER
            if ATTACHED_PARTS.iter().any(|kind| info["type"] == *kind) && !session.is_empty() =>
        {
            Happening::FrameSession {
                session: text(&params["sessionId"]),
                has_document: params["waitingForDebugger"] != true,
            }
        }
        target::EventDetachedFromTarget::IDENTIFIER => Happening::SessionEmptied(text(&params["sessionId"])),
        browser::EventDownloadWillBegin::IDENTIFIER => Happening::DownloadBegan {
            frame: text(&params["frameId"]),
            id: text(&params["guid"]),
            name: text(&params["suggestedFilename"]),
        },
        browser::EventDownloadProgress::IDENTIFIER if params["state"] != "inProgress" => {
            let id = text(&params["guid"]);
            let file = maybe_text(&params["filePath"]).unwrap_or_else(|| id.clone());
            Happening::DownloadEnded { file: (params["state"] == "completed").then(|| file.into()), id }
        }
        fetch::EventRequestPaused::IDENTIFIER => Happening::RequestPaused {
            session,
            id: text(&params["requestId"]),
            method: text(&params["request"]["method"]),
            url: text(&params["request"]["url"]),
            document_of: maybe_text(&params["frameId"]).filter(|_| params["resourceType"] == "Document"),
        },
        input::EventDragIntercepted::IDENTIFIER => Happening::DragIntercepted(params["data"].clone()),
        _ => return None,
    })
}

pub(super) fn tab(info: &Value) -> Option<Happening> {
    let url = text(&info["url"]);
    let is_browsers_own =
        url.starts_with("devtools:") || url.starts_with("chrome-extension:") || !info["subtype"].is_null();
    let (opener, context) = (maybe_text(&info["openerId"]), maybe_text(&info["browserContextId"]));
    (info["type"] == "page" && !is_browsers_own).then(|| Happening::TabSeen {
        target: text(&info["targetId"]),
        url,
        opener,
        context,
    })
}
