//! One run's hold on a browser: its tabs, their frames, and calls into the in-page script.

mod addresses;
mod aim;
mod fence;
mod happenings;
mod input;
mod inspect;
mod look;
mod network;
mod observe;
mod screenshot;
mod sign_in;
mod tabs;
mod wipe;

use std::collections::{HashMap, HashSet, VecDeque};
use std::path::PathBuf;
use std::rc::Rc;

use secrecy::{ExposeSecret, SecretString};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::Instant;
use wbc_machine::facts::{Download, OpenDialog, Page};
use wbc_machine::help::Fence;

use self::aim::Aim;
use self::network::Network;
pub use self::screenshot::{Camera, Region, Screenshot};
use crate::protocol::{Protocol, World, unless_refused};
use crate::transport::Event;
use crate::{BrowserError, Place, Purpose, Recording, in_time};

struct Tab {
    /// Also the id of its top frame.
    target: String,
    opener: Option<String>,
    context: Option<String>,
    url: String,
    session: Option<String>,
    closed: bool,
}

/// How far a frame is on its way to another document.
#[derive(PartialEq)]
enum Leaving {
    Requested(Instant),
    /// With the id of the request for the new document.
    Fetching(String),
}

/// How a wait for an answer ended.
enum Waited<T> {
    Got(T),
    /// A dialog has opened, and the page will answer nothing until it is closed.
    Dialog,
    TimedOut,
}

pub struct Driver {
    protocol: Rc<dyn Protocol>,
    events: UnboundedReceiver<Event>,
    purpose: Purpose,
    place: Place,
    /// Nobody else uses the tab.
    is_ours: bool,
    reuses_connections: bool,
    /// The context that was made for this run alone.
    own_context: Option<String>,
    /// How often that context was emptied for another run, and the origins that the runs have been on.
    wipes: u32,
    origins: HashSet<String>,
    /// The run's own tab first, then those that its pages opened.
    tabs: Vec<Tab>,
    current: usize,
    /// Tabs that are not, or not yet known to be, this run's.
    other_tabs: Vec<Tab>,
    worlds: Vec<World>,
    last_document: u32,
    /// Each frame's parent.
    parents: HashMap<String, String>,
    leaving: HashMap<String, Leaving>,
    network: Network,
    dialog: Option<(String, OpenDialog)>,
    /// The dialog that the driver has answered, until the browser says that it is closed.
    answered_dialog: Option<(String, OpenDialog)>,
    /// With when it began.
    recorder: Option<(Instant, Recording)>,
    /// The latest console messages and requests, unless the driver only replays.
    console: VecDeque<String>,
    request_log: VecDeque<String>,
    download_folder: PathBuf,
    /// With the browser's id and suggested name for each.
    downloads: Vec<(String, String, Download)>,
    fence: Option<Fence>,
    aim: Aim,
    /// An entry that was not aimed beforehand met an obstacle, so the next one is.
    met_obstacle: bool,
    dragged: Option<Value>,
    /// The answer to the coming look, if the last call to the page brought it along.
    read_ahead: Option<Page>,
    /// Counts the events after which the tab may look different.
    changes: u64,
    changes_reported: u64,
}

impl Driver {
    pub(crate) fn new(
        (protocol, events): (Rc<dyn Protocol>, UnboundedReceiver<Event>),
        (is_ours, reuses_connections): (bool, bool),
        purpose: Purpose,
        download_folder: PathBuf,
    ) -> Self {
        let mut driver = Self {
            protocol,
            events,
            purpose,
            place: Place::FirstTab,
            is_ours,
            reuses_connections,
            own_context: None,
            wipes: 0,
            origins: HashSet::new(),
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
            recorder: (purpose != Purpose::Replay).then(|| (Instant::now(), Recording::default())),
            console: VecDeque::new(),
            request_log: VecDeque::new(),
            download_folder,
            downloads: Vec::new(),
            fence: None,
            aim: Aim::None,
            met_obstacle: false,
            dragged: None,
            read_ahead: None,
            changes: 0,
            changes_reported: 0,
        };
        driver.network.log = driver.recorder.is_some().then(Vec::new);
        driver
    }

    pub async fn answer_dialog(&mut self, accept: bool, text: Option<&SecretString>) -> Result<(), BrowserError> {
        self.answered_dialog = self.dialog.take();
        let Some((session, _)) = &self.answered_dialog else { return Ok(()) };
        let answered = self.protocol.answer_dialog(session, accept, text.map(ExposeSecret::expose_secret));
        // A refusal means that a person has answered it already.
        unless_refused(self.answer(answered).await).map(drop)
    }

    fn tab(&self) -> Result<&Tab, BrowserError> {
        self.tabs.get(self.current).filter(|tab| !tab.closed).ok_or(BrowserError::TabGone)
    }

    fn session(&self) -> Result<String, BrowserError> {
        self.tab()?.session.clone().ok_or(BrowserError::TabGone)
    }

    fn top_world(&self) -> Option<&World> {
        self.worlds.iter().rfind(|world| self.tab().is_ok_and(|tab| tab.target == world.frame))
    }

    fn top_frame_of(&self, frame: &str) -> String {
        std::iter::successors(Some(frame), |frame| self.parents.get(*frame).map(String::as_str))
            .last()
            .unwrap_or(frame)
            .to_owned()
    }

    fn is_in_current_tab(&self, frame: &str) -> bool {
        self.tab().is_ok_and(|tab| tab.target == self.top_frame_of(frame))
    }

    fn has_world(&self, document: u32) -> bool {
        self.worlds.iter().any(|world| world.document == document)
    }

    /// Calls the in-page script without waiting.
    fn tell(&self, world: &World, name: &str) {
        drop(self.protocol.call(world, name, Vec::new()));
    }

    /// `None` if the document is gone, is blocked by a dialog or does not answer by `deadline`.
    async fn ask<T: DeserializeOwned>(
        &mut self,
        world: &World,
        name: &str,
        arguments: Vec<Value>,
        deadline: Instant,
    ) -> Result<Option<T>, BrowserError> {
        let call = self.protocol.call(world, name, arguments);
        // A call that is under way when its process goes is never answered.
        match self.wait(call, deadline, |driver| !driver.has_world(world.document)).await? {
            Waited::Got(Some(answer)) => unless_refused(answer)?.map(understood).transpose(),
            _ => Ok(None),
        }
    }

    /// Waits for an answer that does not depend on a page.
    async fn answer<T>(&mut self, answer: impl Future<Output = Result<T, BrowserError>>) -> Result<T, BrowserError> {
        let answer = in_time(answer).await;
        self.take_events();
        answer
    }

    async fn until(&mut self, deadline: Instant, done: impl Fn(&Self) -> bool) -> Result<Waited<()>, BrowserError> {
        Ok(match self.wait(std::future::pending::<()>(), deadline, done).await? {
            Waited::Got(_) => Waited::Got(()),
            Waited::Dialog => Waited::Dialog,
            Waited::TimedOut => Waited::TimedOut,
        })
    }

    /// Waits for `answer` while taking in events. It is `Got(None)` if `done` came to hold first.
    async fn wait<T>(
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

    fn take_events(&mut self) {
        while let Ok(event) = self.events.try_recv() {
            self.take(&event);
        }
    }
}

fn understood<T: DeserializeOwned>(report: Value) -> Result<T, BrowserError> {
    T::deserialize(report).map_err(|_| BrowserError::Garbled("a report of another shape".into()))
}
