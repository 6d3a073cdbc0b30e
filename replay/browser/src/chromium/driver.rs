//! One run's hold on a browser: its tabs, their frames, and calls into the in-page script.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use chromiumoxide_cdp::cdp::browser_protocol::{emulation, network, page, target};
use chromiumoxide_cdp::cdp::js_protocol::runtime;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::mpsc;
use tokio::time::Instant;
use wbc_machine::facts::{Download, OpenDialog, Page};

use wbc_machine::help::Fence;

use super::input::Aimed;
use super::network::Network;
use super::transport::{Connection, Event};
use super::{ANSWER_LIMIT, Purpose, observe};
use crate::{BrowserError, Recording, script};

pub(super) const WORLD_NAME: &str = "wbc";

pub(super) struct Tab {
    /// Also the id of its top frame.
    pub target: String,
    pub opener: Option<String>,
    pub context: Option<String>,
    pub url: String,
    pub session: Option<String>,
    pub closed: bool,
}

/// The in-page script's context in one document.
#[derive(Clone)]
pub(super) struct World {
    pub document: u32,
    pub frame: String,
    pub session: String,
    pub context: i64,
    /// Unlike `context`, never used again by another process.
    pub unique: String,
}

/// How far a frame is on its way to another document.
#[derive(PartialEq)]
pub(super) enum Leaving {
    Requested(Instant),
    /// With the id of the request for the new document.
    Fetching(String),
}

/// How a wait for an answer ended.
pub(super) enum Waited<T> {
    Got(T),
    /// A dialog has opened, and the page will answer nothing until it is closed.
    Dialog,
    TimedOut,
}

pub struct Driver {
    pub(super) connection: Connection,
    pub(super) events: mpsc::UnboundedReceiver<Event>,
    /// Nobody else uses the tab's connections.
    pub(super) is_ours: bool,
    /// The context that was made for this run alone.
    pub(super) own_context: Option<String>,
    /// How often that context was emptied for another run, and the origins that the runs have been on.
    pub(super) wipes: u32,
    pub(super) origins: HashSet<String>,
    inbox: mpsc::WeakUnboundedSender<Event>,
    /// The run's own tab first, then those that its pages opened.
    pub(super) tabs: Vec<Tab>,
    pub(super) current: usize,
    /// Tabs that are not, or not yet known to be, this run's.
    pub(super) other_tabs: Vec<Tab>,
    pub(super) worlds: Vec<World>,
    pub(super) last_document: u32,
    /// Each frame's parent.
    pub(super) parents: HashMap<String, String>,
    pub(super) leaving: HashMap<String, Leaving>,
    pub(super) network: Network,
    pub(super) dialog: Option<(String, OpenDialog)>,
    /// The dialog that the driver has answered, until the browser says that it is closed.
    pub(super) answered_dialog: Option<(String, OpenDialog)>,
    /// With when it began.
    pub(super) recorder: Option<(Instant, Recording)>,
    pub(super) download_folder: PathBuf,
    /// With the browser's id and suggested name for each.
    pub(super) downloads: Vec<(String, String, Download)>,
    pub(super) fence: Option<Fence>,
    pub(super) aimed: Option<Aimed>,
    pub(super) dragged: Option<Value>,
    /// The answer to the coming look, if the last call to the page brought it along.
    pub(super) read_ahead: Option<Page>,
    /// Counts the events after which the tab may look different.
    pub(super) changes: u64,
    pub(super) changes_reported: u64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Evaluated {
    result: Remote,
    exception_details: Option<Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Remote {
    #[serde(default)]
    value: Value,
    pub object_id: Option<String>,
}

impl Evaluated {
    pub fn value<T: DeserializeOwned>(self) -> Result<T, BrowserError> {
        match self.exception_details {
            Some(details) => {
                let description = details["exception"]["description"].as_str().unwrap_or_default();
                Err(BrowserError::Garbled(description.lines().take(2).collect::<Vec<_>>().join(" ")))
            }
            None => {
                T::deserialize(self.result.value).map_err(|_| BrowserError::Garbled("a report of another shape".into()))
            }
        }
    }

    pub fn object(self) -> Option<String> {
        self.result.object_id
    }
}

impl Driver {
    pub(super) fn new(connection: Connection, is_ours: bool, purpose: Purpose, download_folder: PathBuf) -> Self {
        let (inbox, events) = connection.listen();
        let mut driver = Self {
            connection,
            events,
            is_ours,
            own_context: None,
            wipes: 0,
            origins: HashSet::new(),
            inbox,
            tabs: Vec::new(),
            current: 0,
            other_tabs: Vec::new(),
            worlds: Vec::new(),
            last_document: 0,
            parents: HashMap::new(),
            leaving: HashMap::new(),
            network: Network::default(),
            dialog: None,
            answered_dialog: None,
            recorder: (purpose == Purpose::Record).then(|| (Instant::now(), Recording::default())),
            download_folder,
            downloads: Vec::new(),
            fence: None,
            aimed: None,
            dragged: None,
            read_ahead: None,
            changes: 0,
            changes_reported: 0,
        };
        driver.network.log = driver.recorder.is_some().then(Vec::new);
        driver
    }

    /// Makes the tab with this id, from a report, the one that is looked at and acted on.
    pub async fn switch_tab(&mut self, id: u32) -> Result<(), BrowserError> {
        self.attach(id as usize).await?;
        self.current = id as usize;
        Ok(())
    }

    pub(super) async fn attach(&mut self, index: usize) -> Result<(), BrowserError> {
        let tab = self.tabs.get(index).ok_or(BrowserError::TabGone)?;
        if tab.session.is_none() {
            let attach = target::AttachToTargetParams { target_id: tab.target.clone().into(), flatten: Some(true) };
            let session: String = self.answer(self.connection.send(None, &attach)).await?.session_id.into();
            self.prepare_session(&session, true);
            // Pages in the background behave as if they had the focus, and the user's own focus stays where it is.
            let prepared = self.connection.send(Some(&session), &emulation::SetFocusEmulationEnabledParams::new(true));
            self.tabs[index].session = Some(session);
            // A navigation that overtakes the set-up brings a document with no script, and can crash its process.
            self.wait(prepared, Instant::now() + ANSWER_LIMIT, |driver| driver.tabs[index].closed).await?;
        }
        Ok(())
    }

    /// Sets up a tab or an out-of-process frame, without waiting: later commands queue behind these.
    pub(super) fn prepare_session(&self, id: &str, has_document: bool) {
        let (connection, session) = (&self.connection, Some(id));
        connection.route(id, &self.inbox);
        connection.post(session, &page::EnableParams::default());
        connection.post(session, &runtime::EnableParams::default());
        // Bodies are never read, so none is kept.
        let no_bodies = network::EnableParams {
            max_total_buffer_size: Some(0),
            max_resource_buffer_size: Some(0),
            max_post_data_size: Some(1),
            ..Default::default()
        };
        connection.post(session, &no_bodies);
        if self.is_ours && self.recorder.is_none() {
            // When an HTTP/1 connection that was used before drops, Chromium sends the request again by itself, even a
            // POST that the server has acted on. A connection that is never used twice rules that out.
            let one_use = network::Headers::new(serde_json::json!({"Connection": "close"}));
            connection.post(session, &network::SetExtraHttpHeadersParams::new(one_use));
        }
        let isolated = if self.recorder.is_some() { &script::RECORD } else { &script::REPLAY };
        if self.recorder.is_some() {
            let binding = runtime::AddBindingParams {
                execution_context_name: Some(WORLD_NAME.into()),
                ..runtime::AddBindingParams::new(observe::BINDING)
            };
            connection.post(session, &binding);
        }
        for (source, world) in [(isolated.as_str(), Some(WORLD_NAME)), (script::MAIN_WORLD, None)] {
            let mut script = page::AddScriptToEvaluateOnNewDocumentParams::new(source);
            (script.world_name, script.run_immediately) = (world.map(str::to_owned), Some(has_document));
            connection.post(session, &script);
        }
        let frames =
            target::TargetFilter::new(vec![target::FilterEntry { exclude: None, r#type: Some("iframe".into()) }]);
        connection.post(
            session,
            &target::SetAutoAttachParams {
                auto_attach: true,
                wait_for_debugger_on_start: true,
                flatten: Some(true),
                filter: Some(frames),
            },
        );
        connection.post(session, &runtime::RunIfWaitingForDebuggerParams {});
    }

    pub async fn answer_dialog(&mut self, accept: bool, text: Option<&SecretString>) -> Result<(), BrowserError> {
        self.answered_dialog = self.dialog.take();
        let Some((session, _)) = self.answered_dialog.clone() else { return Ok(()) };
        let answer = page::HandleJavaScriptDialogParams {
            accept,
            prompt_text: text.map(|text| text.expose_secret().to_owned()),
        };
        // A refusal means that a person has answered it already.
        unless_refused(self.answer(self.connection.send(Some(&session), &answer)).await).map(drop)
    }

    pub(super) fn tab(&self) -> Result<&Tab, BrowserError> {
        self.tabs.get(self.current).filter(|tab| !tab.closed).ok_or(BrowserError::TabGone)
    }

    pub(super) fn session(&self) -> Result<String, BrowserError> {
        self.tab()?.session.clone().ok_or(BrowserError::TabGone)
    }

    pub(super) fn top_world(&self) -> Option<&World> {
        self.worlds.iter().rfind(|world| self.tab().is_ok_and(|tab| tab.target == world.frame))
    }

    pub(super) fn top_frame_of(&self, frame: &str) -> String {
        std::iter::successors(Some(frame), |frame| self.parents.get(*frame).map(String::as_str))
            .last()
            .unwrap_or(frame)
            .to_owned()
    }

    pub(super) fn is_in_current_tab(&self, frame: &str) -> bool {
        self.tab().is_ok_and(|tab| tab.target == self.top_frame_of(frame))
    }

    /// Calls a function of the in-page script. Arguments travel as data, never as code.
    pub(super) fn call(
        &self,
        world: &World,
        name: &str,
        arguments: Vec<runtime::CallArgument>,
        by_value: bool,
    ) -> impl Future<Output = Result<Evaluated, BrowserError>> + use<> {
        let mut call = runtime::CallFunctionOnParams::new(format!("(...args) => wbc.{name}(...args)"));
        (call.unique_context_id, call.arguments) = (Some(world.unique.clone()), Some(arguments));
        (call.return_by_value, call.await_promise) = (Some(by_value), Some(true));
        self.connection.send_reading(Some(&world.session), &call)
    }

    /// Calls with plain values. `None` if the document is gone, is blocked by a dialog or does not answer by `deadline`.
    pub(super) async fn ask<T: DeserializeOwned>(
        &mut self,
        world: &World,
        name: &str,
        arguments: &[Value],
        deadline: Instant,
    ) -> Result<Option<T>, BrowserError> {
        let call = self.call(world, name, arguments.iter().map(argument).collect(), true);
        let document = world.document;
        // A call that is under way when its process goes is never answered.
        match self.wait(call, deadline, |driver| driver.worlds.iter().all(|world| world.document != document)).await? {
            Waited::Got(Some(answer)) => unless_refused(answer)?.map(Evaluated::value).transpose(),
            _ => Ok(None),
        }
    }

    /// Waits for an answer that does not depend on a page.
    pub(super) async fn answer<T>(
        &mut self,
        answer: impl Future<Output = Result<T, BrowserError>>,
    ) -> Result<T, BrowserError> {
        let answer = tokio::time::timeout(ANSWER_LIMIT, answer).await.map_err(|_| BrowserError::Silent)?;
        self.take_events();
        answer
    }

    pub(super) async fn until(
        &mut self,
        deadline: Instant,
        done: impl Fn(&Self) -> bool,
    ) -> Result<Waited<()>, BrowserError> {
        Ok(match self.wait(std::future::pending::<()>(), deadline, done).await? {
            Waited::Got(_) => Waited::Got(()),
            Waited::Dialog => Waited::Dialog,
            Waited::TimedOut => Waited::TimedOut,
        })
    }

    /// Waits for `answer` while taking in events. It is `Got(None)` if `done` came to hold first.
    pub(super) async fn wait<T>(
        &mut self,
        answer: impl Future<Output = T>,
        deadline: Instant,
        done: impl Fn(&Self) -> bool,
    ) -> Result<Waited<Option<T>>, BrowserError> {
        let (mut answer, mut timeout) = (std::pin::pin!(answer), std::pin::pin!(tokio::time::sleep_until(deadline)));
        loop {
            if self.dialog.is_some() {
                return Ok(Waited::Dialog);
            } else if done(self) {
                return Ok(Waited::Got(None));
            }
            tokio::select! {
                biased;
                answer = &mut answer => {
                    self.take_events();
                    return Ok(Waited::Got(Some(answer)));
                }
                () = &mut timeout => return Ok(Waited::TimedOut),
                event = self.events.recv() => self.take(&event.ok_or(BrowserError::Closed)?),
            }
        }
    }

    pub(super) fn take_events(&mut self) {
        while let Ok(event) = self.events.try_recv() {
            self.take(&event);
        }
    }
}

pub(super) fn argument(value: &Value) -> runtime::CallArgument {
    runtime::CallArgument { value: Some(value.clone()), ..Default::default() }
}

/// A command to a document that has just gone is refused, and that is no failure of the browser.
pub(super) fn unless_refused<T>(answer: Result<T, BrowserError>) -> Result<Option<T>, BrowserError> {
    match answer {
        Err(BrowserError::Refused { .. }) => Ok(None),
        other => other.map(Some),
    }
}
