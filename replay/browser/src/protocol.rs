//! What the driver needs of a browser, in words that belong to neither protocol.
//!
//! A *target* is a tab, and also the id of its top frame. A *session* is where commands for a tab or a frame go.
//! A *context* is a set of tabs that share cookies and storage.

use std::path::{Path, PathBuf};

use futures_util::future::LocalBoxFuture;
use serde_json::Value;
use url::Url;
use wbc_compiler::workflow::Key;
use wbc_machine::facts::{OpenDialog, RequestKind};

use crate::transport::Event;
use crate::{BrowserError, Cookie, Purpose};

/// Unless a method says otherwise, its command is queued at once, whether or not this is awaited.
pub(crate) type Answer<T> = LocalBoxFuture<'static, Result<T, BrowserError>>;

/// The in-page script's context in one document.
#[derive(Clone)]
pub(crate) struct World {
    /// The driver's number for the document.
    pub document: u32,
    pub frame: String,
    pub session: String,
    pub context: i64,
    /// Unlike `context`, never used again by another process.
    pub unique: String,
}

#[derive(Clone, Copy)]
pub(crate) struct Setup {
    pub purpose: Purpose,
    pub reuses_connections: bool,
    pub has_document: bool,
}

pub(crate) type Point = (f64, f64);

#[derive(Clone, Copy)]
pub(crate) enum Pointer {
    Move(Point),
    /// With the button held.
    Drag(Point),
    /// With the number of the click that this is a part of.
    Press(Point, i64),
    Release(Point, i64),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shot {
    /// A PNG of what is in view.
    Viewport,
    FullPage,
    /// A JPEG of what is in view.
    VideoFrame,
}

#[derive(Default)]
pub(crate) struct Navigated {
    pub error: Option<String>,
    pub brings_document: bool,
}

/// What becomes of a paused request.
pub(crate) enum Passage {
    Allow,
    /// An aborted navigation leaves the tab on its page.
    Abort,
    AnswerWithEmptyPage,
}

/// A file on its way. An empty part is the last.
pub(crate) struct Fetched {
    pub content_type: Option<String>,
    pub disposition: Option<String>,
    pub next_part: Box<dyn FnMut() -> Answer<Vec<u8>>>,
}

pub(crate) struct SentRequest {
    pub id: String,
    pub frame: String,
    /// The same for all requests of one document.
    pub loader: Option<String>,
    /// `Frame` for any document, and `None` for what does not matter, such as an image.
    pub kind: Option<RequestKind>,
    pub method: String,
    pub url: String,
    /// The status of the redirect that led to it.
    pub redirected_with: Option<u16>,
}

pub(crate) enum Happening {
    TabSeen {
        target: String,
        url: String,
        opener: Option<String>,
        context: Option<String>,
    },
    TabGone {
        target: String,
        on_purpose: bool,
    },
    FrameAttached {
        frame: String,
        parent: String,
    },
    /// A frame in a process of its own, or a worker, which waits to be set up.
    FrameSession {
        session: String,
        has_document: bool,
    },
    /// It belongs to no one tab. `session` is there once it has been attached to.
    SharedWorkerSeen {
        target: String,
        url: String,
        context: Option<String>,
        session: Option<String>,
    },
    FrameDetached(String),
    WorldCreated(World),
    WorldGone {
        unique: String,
    },
    SessionEmptied(String),
    AskedToLeave {
        frame: String,
        url: String,
        in_place: bool,
        reloads: bool,
    },
    SetOff {
        frame: String,
        url: String,
        through_history: bool,
    },
    Arrived {
        frame: String,
        loader: Option<String>,
        origin: Option<String>,
    },
    MovedWithin(String),
    StoppedLoading(String),
    Loaded,
    DialogOpened {
        session: String,
        dialog: OpenDialog,
    },
    DialogClosed {
        frame: String,
        accepted: bool,
        text: String,
    },
    RequestSent(SentRequest),
    RequestAnswered {
        id: String,
        status: u16,
    },
    RequestEnded {
        id: String,
        error: Option<String>,
        cancelled: bool,
    },
    RequestPaused {
        session: String,
        id: String,
        method: String,
        url: String,
        document_of: Option<String>,
    },
    DownloadBegan {
        frame: String,
        id: String,
        name: String,
    },
    /// With where the file is; a relative path is inside the folder for downloads.
    DownloadEnded {
        id: String,
        file: Option<PathBuf>,
    },
    DragIntercepted(Value),
    /// From the recorder's script.
    Reported {
        session: String,
        context: i64,
        payload: String,
    },
    Logged(String),
}

pub(crate) trait Protocol {
    fn decode(&self, event: &Event) -> Vec<Happening>;

    /// From now on each tab is seen. Those that are open come here or as events.
    fn watch_tabs(&self) -> Answer<Vec<Happening>>;
    fn create_context(&self) -> Answer<String>;
    fn dispose_context(&self, context: &str);
    /// Gives its target.
    fn create_tab(&self, context: Option<&str>, in_background: bool) -> Answer<String>;
    fn close_tab(&self, target: &str);
    fn bring_to_front(&self, target: &str) -> Answer<()>;
    /// If not, only the page in front gets focus and blur events.
    fn emulates_focus(&self) -> bool;
    /// Gives the tab's session.
    fn attach(&self, target: &str) -> Answer<String>;
    fn prepare_tab(&self, session: &str, setup: Setup) -> Answer<()>;
    /// For a [`Happening::FrameSession`].
    fn prepare_frame(&self, _session: &str, _setup: Setup) {}
    fn direct_downloads(&self, _context: Option<&str>, _folder: &Path) {}
    /// Each frame of a tab, with its parent.
    fn frames(&self, session: &str) -> Answer<Vec<(String, String)>>;

    /// Calls a function of the in-page script. Arguments travel as data, never as code.
    fn call(&self, world: &World, name: &str, arguments: Vec<Value>) -> Answer<Value>;
    /// The same, with the element that holds `frame` as the first argument.
    fn call_on_frame(&self, frame: &str, outer: &World, name: &'static str, arguments: Vec<Value>) -> Answer<Value>;
    /// Runs code beside the page's own, and gives its result as text.
    fn evaluate(&self, session: &str, code: &str) -> Answer<String>;

    fn point(&self, session: &str, movements: &[Pointer]) -> Answer<()>;
    /// `tab` is the session of the tab that `world` is in.
    fn press(&self, tab: &str, world: Option<&World>, key: Key) -> Answer<()>;
    fn type_character(&self, tab: &str, world: &World, character: char) -> Answer<()>;
    fn insert_text(&self, tab: &str, world: &World, text: &str) -> Answer<()>;
    /// Whether the page gets an inserted text in one event.
    fn inserts_at_once(&self) -> bool;
    /// To the element that was last aimed at. Nothing is sent until this is awaited.
    fn attach_file(&self, world: &World, path: &str) -> Answer<()>;
    /// While on, the browser's own drag and drop shows as [`Happening::DragIntercepted`].
    fn intercept_drags(&self, _session: &str, _on: bool) {}
    fn drop_at(&self, _session: &str, _data: Value, _at: Point) -> Answer<()> {
        Box::pin(async { Ok(()) })
    }
    fn answer_dialog(&self, session: &str, accept: bool, text: Option<&str>) -> Answer<()>;

    fn navigate(&self, session: &str, url: &Url) -> Answer<Navigated>;
    /// Says whether the history goes that far.
    fn travel(&self, session: &str, distance: i32) -> Answer<bool>;
    fn forget_history(&self, _session: &str) {}
    /// With the tab's cookies, and without leaving its page. The inner error says why no file came.
    fn fetch_file(&self, top: &World, url: &Url) -> Answer<Result<Fetched, String>>;
    /// While on, documents and the page's own requests show as [`Happening::RequestPaused`].
    fn pause_requests(&self, session: &str, on: bool) -> Answer<()>;
    fn let_pass(&self, session: &str, request: &str, passage: Passage);

    /// Of a tab with its context, or else of the browser's own profile.
    fn cookies(&self, session: Option<&str>, context: Option<&str>) -> Answer<Vec<Cookie>>;
    fn set_cookies(&self, session: &str, context: Option<&str>, cookies: &[Cookie]) -> Answer<()>;
    fn picture(&self, session: &str, shot: Shot) -> Answer<Vec<u8>>;
    /// `None` if the browser cannot empty a context for another run.
    fn wiper(&self) -> Option<&dyn Wiper> {
        None
    }
}

pub(crate) trait Wiper {
    fn block_requests(&self, session: &str, blocks: bool);
    /// Removes cookies, storage of every kind, workers, cache and history.
    fn clear(&self, session: &str, origin: &str) -> Answer<()>;
}

/// A text of an event, or an empty one.
pub(crate) fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

pub(crate) fn maybe_text(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

pub(crate) fn from_base64(data: &str) -> Result<Vec<u8>, BrowserError> {
    base64::Engine::decode(&base64::prelude::BASE64_STANDARD, data)
        .map_err(|error| BrowserError::Garbled(error.to_string()))
}

/// A command to a document that has just gone is refused, and that is no failure of the browser.
pub(crate) fn unless_refused<T>(answer: Result<T, BrowserError>) -> Result<Option<T>, BrowserError> {
    match answer {
        Err(BrowserError::Refused { .. }) => Ok(None),
        other => other.map(Some),
    }
}
