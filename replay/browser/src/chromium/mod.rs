//! Chromium, Chrome and Edge over the DevTools protocol, with chromiumoxide's typed commands.

mod calls;
mod connections;
mod cookies;
mod events;
mod files;
mod input;
mod launch;

use std::path::Path;

use chromiumoxide_cdp::cdp::browser_protocol::input::{
    DispatchDragEventParams, InsertTextParams, SetInterceptDragsParams,
};
use chromiumoxide_cdp::cdp::browser_protocol::network::ResourceType;
use chromiumoxide_cdp::cdp::browser_protocol::{browser, dom, emulation, fetch, network, page, storage, target};
use chromiumoxide_cdp::cdp::js_protocol::runtime;
use chromiumoxide_types::Command;
use futures_util::TryFutureExt;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use tokio::sync::mpsc::WeakUnboundedSender;
use url::Url;
use wbc_compiler::workflow::Key;

use self::calls::Evaluated;
pub(crate) use self::launch::{attach, launch, version};
use crate::protocol::{
    Answer, Fetched, Happening, Navigated, Passage, Point, Pointer, Protocol, Setup, Wiper, World, maybe_text,
};
use crate::transport::{Connection, Event, Untyped};
use crate::{Cookie, Shot};

pub(crate) struct Chromium {
    pub connection: Connection,
    /// Where the events of this driver's sessions go.
    pub inbox: WeakUnboundedSender<Event>,
}

impl Chromium {
    fn send<C: Command + 'static>(&self, session: &str, command: &C) -> Answer<()> {
        Box::pin(self.connection.send_reading(Some(session), command).map_ok(|IgnoredAny| ()))
    }

    /// Queues all of the commands before waiting for any: a move that is waited for costs a whole frame.
    fn send_all<C: Command + 'static>(&self, session: &str, commands: impl IntoIterator<Item = C>) -> Answer<()> {
        commands.into_iter().fold(Box::pin(async { Ok(()) }), |_, command| self.send(session, &command))
    }
}

impl Protocol for Chromium {
    fn decode(&self, event: &Event) -> Vec<Happening> {
        events::decode(event)
    }

    fn watch_tabs(&self) -> Answer<Vec<Happening>> {
        // Only the first driver of a connection gets events for the open tabs, so they are also asked for.
        self.connection.post(None, &target::SetDiscoverTargetsParams::new(true));
        let open = self.connection.send_reading(None, &target::GetTargetsParams::default());
        Box::pin(open.map_ok(|open: Value| {
            open["targetInfos"].as_array().into_iter().flatten().filter_map(events::tab).collect()
        }))
    }

    fn create_context(&self) -> Answer<String> {
        // A browser that we attached to then cleans up even if this process is killed.
        let create = target::CreateBrowserContextParams { dispose_on_detach: Some(true), ..Default::default() };
        Box::pin(self.connection.send(None, &create).map_ok(|created| created.browser_context_id.into()))
    }

    fn dispose_context(&self, context: &str) {
        self.connection.post(None, &target::DisposeBrowserContextParams::new(context.to_owned()));
    }

    fn create_tab(&self, context: Option<&str>, in_background: bool) -> Answer<String> {
        let mut create = target::CreateTargetParams::new("about:blank");
        (create.background, create.browser_context_id) =
            (in_background.then_some(true), context.map(|id| id.to_owned().into()));
        Box::pin(self.connection.send(None, &create).map_ok(|created| created.target_id.into()))
    }

    fn close_tab(&self, target: &str) {
        self.connection.post(None, &target::CloseTargetParams::new(target.to_owned()));
    }

    fn bring_to_front(&self, target: &str) -> Answer<()> {
        Box::pin(self.connection.send(None, &target::ActivateTargetParams::new(target.to_owned())).map_ok(drop))
    }

    fn emulates_focus(&self) -> bool {
        true
    }

    fn attach(&self, target: &str) -> Answer<String> {
        let attach = target::AttachToTargetParams { target_id: target.to_owned().into(), flatten: Some(true) };
        Box::pin(self.connection.send(None, &attach).map_ok(|attached| attached.session_id.into()))
    }

    fn prepare_tab(&self, session: &str, setup: Setup) -> Answer<()> {
        self.prepare_frame(session, setup);
        // Pages in the background behave as if they had the focus, and the user's own focus stays where it is.
        self.send(session, &emulation::SetFocusEmulationEnabledParams::new(true))
    }

    fn prepare_frame(&self, session: &str, setup: Setup) {
        self.connection.route(session, &self.inbox);
        calls::prepare(&self.connection, session, setup);
    }

    fn direct_downloads(&self, context: Option<&str>, folder: &Path) {
        let downloads = browser::SetDownloadBehaviorParams {
            browser_context_id: context.map(|id| id.to_owned().into()),
            download_path: Some(folder.display().to_string()),
            events_enabled: Some(true),
            ..browser::SetDownloadBehaviorParams::new(browser::SetDownloadBehaviorBehavior::AllowAndName)
        };
        self.connection.post(None, &downloads);
    }

    fn frames(&self, session: &str) -> Answer<Vec<(String, String)>> {
        Box::pin(self.connection.send_reading(Some(session), &page::GetFrameTreeParams {}).map_ok(|tree: Value| {
            let (mut open, mut frames) = (vec![&tree["frameTree"]], Vec::new());
            while let Some(node) = open.pop() {
                frames.extend(maybe_text(&node["frame"]["id"]).zip(maybe_text(&node["frame"]["parentId"])));
                open.extend(node["childFrames"].as_array().into_iter().flatten());
            }
            frames
        }))
    }

    fn call(&self, world: &World, name: &str, arguments: Vec<Value>) -> Answer<Value> {
        let called = calls::call(&self.connection, world, (name, true), None, arguments);
        Box::pin(async { called.await?.report() })
    }

    fn call_on_frame(&self, frame: &str, outer: &World, name: &'static str, arguments: Vec<Value>) -> Answer<Value> {
        let (connection, frame, outer) = (self.connection.clone(), frame.to_owned(), outer.clone());
        Box::pin(async move {
            let element = calls::frame_element(&connection, frame, &outer).await?;
            calls::call(&connection, &outer, (name, true), Some(element), arguments).await?.report()
        })
    }

    fn evaluate(&self, session: &str, code: &str) -> Answer<String> {
        let evaluate = runtime::EvaluateParams {
            return_by_value: Some(true),
            await_promise: Some(true),
            ..runtime::EvaluateParams::new(code)
        };
        Box::pin(self.connection.send_reading(Some(session), &evaluate).map_ok(|evaluated: Evaluated| {
            events::in_words(
                evaluated.exception_details.as_ref().map_or(&evaluated.result, |details| &details["exception"]),
            )
        }))
    }

    fn point(&self, session: &str, movements: &[Pointer]) -> Answer<()> {
        self.send_all(session, movements.iter().copied().map(input::mouse))
    }

    /// Keys go to the tab, which knows the focused frame.
    fn press(&self, tab: &str, _: Option<&World>, key: Key) -> Answer<()> {
        self.send_all(tab, input::stroke(key))
    }

    fn type_character(&self, tab: &str, _: &World, character: char) -> Answer<()> {
        self.send_all(tab, input::character(character))
    }

    fn insert_text(&self, tab: &str, _: &World, text: &str) -> Answer<()> {
        self.send(tab, &InsertTextParams::new(text))
    }

    fn inserts_at_once(&self) -> bool {
        true
    }

    fn attach_file(&self, world: &World, path: &str) -> Answer<()> {
        let (connection, world, files) = (self.connection.clone(), world.clone(), vec![path.to_owned()]);
        Box::pin(async move {
            let input = calls::call(&connection, &world, ("aimedElement", false), None, Vec::new()).await?.result;
            let attach = dom::SetFileInputFilesParams {
                object_id: maybe_text(&input["objectId"]).map(Into::into),
                ..dom::SetFileInputFilesParams::new(files)
            };
            connection.send(Some(&world.session), &attach).await.map(drop)
        })
    }

    fn intercept_drags(&self, session: &str, on: bool) {
        self.connection.post(Some(session), &SetInterceptDragsParams::new(on));
    }

    fn drop_at(&self, session: &str, data: Value, (x, y): Point) -> Answer<()> {
        let (connection, session) = (self.connection.clone(), session.to_owned());
        Box::pin(async move {
            for kind in ["dragEnter", "dragOver", "drop"] {
                // The generated command leaves out an empty list of items, which the browser requires.
                let params = json!({"type": kind, "x": x, "y": y, "data": data});
                connection
                    .send(Some(&session), &Untyped { method: DispatchDragEventParams::IDENTIFIER, params })
                    .await?;
            }
            Ok(())
        })
    }

    fn answer_dialog(&self, session: &str, accept: bool, text: Option<&str>) -> Answer<()> {
        self.send(session, &page::HandleJavaScriptDialogParams { accept, prompt_text: text.map(str::to_owned) })
    }

    fn navigate(&self, session: &str, url: &Url) -> Answer<Navigated> {
        Box::pin(self.connection.send(Some(session), &page::NavigateParams::new(url.as_str())).map_ok(|navigated| {
            let is_page = navigated.is_download != Some(true);
            // With an error status and an empty body, the status says more than this error does.
            let error = navigated.error_text.filter(|error| is_page && !error.contains("HTTP_RESPONSE_CODE"));
            Navigated { error, brings_document: is_page && navigated.loader_id.is_some() }
        }))
    }

    fn travel(&self, session: &str, distance: i32) -> Answer<bool> {
        let (connection, session) = (self.connection.clone(), session.to_owned());
        Box::pin(async move {
            let history: Value = connection.send_reading(Some(&session), &page::GetNavigationHistoryParams {}).await?;
            let index =
                history["currentIndex"].as_i64().and_then(|index| usize::try_from(index + i64::from(distance)).ok());
            let entry = index.map(|index| &history["entries"][index]).filter(|entry| entry["url"] != "about:blank");
            let Some(id) = entry.and_then(|entry| entry["id"].as_i64()) else { return Ok(false) };
            connection.send(Some(&session), &page::NavigateToHistoryEntryParams::new(id)).await.map(|_| true)
        })
    }

    fn forget_history(&self, session: &str) {
        self.connection.post(Some(session), &page::ResetNavigationHistoryParams {});
    }

    fn fetch_file(&self, top: &World, url: &Url) -> Answer<Result<Fetched, String>> {
        Box::pin(files::fetch(self.connection.clone(), top.clone(), url.to_string()))
    }

    fn pause_requests(&self, session: &str, on: bool) -> Answer<()> {
        let kinds =
            [ResourceType::Document, ResourceType::Xhr, ResourceType::Fetch, ResourceType::Ping, ResourceType::Other];
        let patterns = kinds.map(|kind| fetch::RequestPattern { resource_type: Some(kind), ..Default::default() });
        let enable = fetch::EnableParams { patterns: Some(patterns.into()), ..Default::default() };
        if on { self.send(session, &enable) } else { self.send(session, &fetch::DisableParams {}) }
    }

    fn let_pass(&self, session: &str, request: &str, passage: Passage) {
        let request = request.to_owned();
        drop(match passage {
            Passage::Allow => self.send(session, &fetch::ContinueRequestParams::new(request)),
            Passage::Abort => {
                self.send(session, &fetch::FailRequestParams::new(request, network::ErrorReason::Aborted))
            }
            Passage::AnswerWithEmptyPage => {
                let response_headers = Some(vec![fetch::HeaderEntry::new("content-type", "text/html")]);
                let empty = fetch::FulfillRequestParams {
                    response_headers,
                    body: Some(String::new().into()),
                    ..fetch::FulfillRequestParams::new(request, 200)
                };
                self.send(session, &empty)
            }
        });
    }

    fn cookies(&self, session: Option<&str>, _: Option<&str>) -> Answer<Vec<Cookie>> {
        // The first is deprecated, but the second reads the default context even when a tab of another one asks.
        let method = if session.is_some() { "Network.getAllCookies" } else { storage::GetCookiesParams::IDENTIFIER };
        let all = self.connection.send_reading(session, &Untyped { method, params: json!({}) });
        Box::pin(all.map_ok(|all: cookies::Cookies| all.cookies))
    }

    fn set_cookies(&self, session: &str, _: Option<&str>, cookies: &[Cookie]) -> Answer<()> {
        self.send(session, &network::SetCookiesParams::new(cookies.iter().map(cookies::parameter).collect()))
    }

    fn picture(&self, session: &str, shot: Shot) -> Answer<Vec<u8>> {
        Box::pin(files::picture(self.connection.clone(), session.to_owned(), shot))
    }

    fn wiper(&self) -> Option<&dyn Wiper> {
        Some(self)
    }
}

impl Wiper for Chromium {
    fn block_requests(&self, session: &str, blocks: bool) {
        let patterns = Vec::from_iter(blocks.then(|| network::BlockPattern::new("*://*:*/*", true)));
        self.connection.post(Some(session), &network::SetBlockedUrLsParams { url_patterns: Some(patterns) });
    }

    fn clear(&self, session: &str, origin: &str) -> Answer<()> {
        drop(self.point(session, &[Pointer::Move((-1.0, -1.0))]));
        let all = [
            self.send(session, &storage::ClearDataForOriginParams::new(origin, "all")),
            self.send(session, &network::ClearBrowserCookiesParams {}),
            self.send(session, &network::ClearBrowserCacheParams {}),
            self.send(session, &page::ResetNavigationHistoryParams {}),
        ];
        Box::pin(futures_util::future::try_join_all(all).map_ok(drop))
    }
}
