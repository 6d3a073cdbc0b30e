//! A running browser, and the tabs that it gives to runs.

use std::path::PathBuf;
use std::rc::Rc;

use tokio::sync::mpsc::UnboundedReceiver;
use wbc_compiler::Workflow;

use crate::chromium::Chromium;
use crate::firefox::Firefox;
use crate::process::Process;
use crate::protocol::Protocol;
use crate::transport::{Connection, Event};
use crate::{BrowserError, Cookie, Driver, chromium, firefox, in_time};

/// Firefox needs seconds of processor time to start, which is over half a minute on a busy machine.
const START_LIMIT: std::time::Duration = std::time::Duration::from_secs(120);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Brand {
    /// Also Chrome and Edge.
    #[default]
    Chromium,
    Firefox,
}

impl Brand {
    /// Fails if the workflow has a step that this browser cannot do.
    pub fn check(self, workflow: &Workflow) -> Result<(), BrowserError> {
        if self == Self::Firefox { firefox::check(workflow) } else { Ok(()) }
    }
}

pub struct Launch {
    pub brand: Brand,
    pub executable: PathBuf,
    pub headed: bool,
    /// Quicker on a distant server, but Chromium may then send a write twice.
    pub reuses_connections: bool,
    /// Without this, a picture of a tab may be blank.
    pub takes_pictures: bool,
}

impl Launch {
    /// Only a headless Chromium can be spared that work.
    pub(crate) fn draws(&self) -> bool {
        self.takes_pictures || self.headed || self.brand == Brand::Firefox
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Replay,
    /// Also keep a [`Recording`](crate::Recording) of what the driver does.
    Rehearse,
    /// Keep one of what a person does.
    Record,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    FirstTab,
    /// A tab behind the first one, with the same sign-ins. It closes with the driver.
    Background,
    /// A tab that shares no cookies, storage or connections with any other. All of it goes with the driver.
    Isolated,
}

/// A browser that we launched, which ends when this is dropped, or one that we attached to, which goes on.
pub struct Browser {
    brand: Brand,
    connection: Connection,
    process: Option<Process>,
    reuses_connections: bool,
    draws: bool,
}

impl Browser {
    /// Starts a browser with a throwaway profile.
    pub async fn launch(launch: &Launch) -> Result<Self, BrowserError> {
        let start = async {
            match launch.brand {
                Brand::Chromium => chromium::launch(launch).await,
                Brand::Firefox => firefox::launch(launch).await,
            }
        };
        let started = tokio::time::timeout(START_LIMIT, start).await.map_err(|_| BrowserError::Silent)?;
        let (process, connection) = started.map_err(|error| match error {
            BrowserError::QuitAtStart { .. } if launch.headed && !crate::has_display() => BrowserError::NoDisplay,
            other => other,
        })?;
        Ok(Self {
            brand: launch.brand,
            connection,
            process: Some(process),
            reuses_connections: launch.reuses_connections,
            draws: launch.draws(),
        })
    }

    /// Attaches to a running Chromium at an `http://` or `ws://` address.
    pub async fn attach(address: &url::Url) -> Result<Self, BrowserError> {
        Ok(Self {
            brand: Brand::Chromium,
            connection: in_time(chromium::attach(address)).await?,
            process: None,
            reuses_connections: false,
            draws: true,
        })
    }

    /// Its downloads go into `downloads`, which is made when the first one comes.
    pub async fn tab(&self, place: Place, purpose: Purpose, downloads: PathBuf) -> Result<Driver, BrowserError> {
        let is_ours = self.process.is_some() || place == Place::Isolated;
        let reuses_connections = self.reuses_connections || purpose == Purpose::Record;
        Driver::new(self.protocol(), (is_ours, reuses_connections), purpose, downloads).take_place(place).await
    }

    fn protocol(&self) -> (Rc<dyn Protocol>, UnboundedReceiver<Event>) {
        let (connection, (inbox, events)) = (self.connection.clone(), self.connection.listen());
        match self.brand {
            Brand::Chromium => (Rc::new(Chromium { connection, inbox }), events),
            Brand::Firefox => (Rc::new(Firefox::new(connection)), events),
        }
    }

    /// Tells a browser that we launched to end. Dropping it then waits for that.
    pub fn end(&self) {
        if let Some(process) = &self.process {
            process.kill();
            self.connection.close();
        }
    }

    /// Whether pictures of its tabs show their pages.
    pub fn draws(&self) -> bool {
        self.draws
    }

    pub fn is_gone(&self) -> bool {
        self.connection.is_closed()
    }

    /// Its product and version, such as `Chrome/156.0.8078.73`.
    pub async fn version(&self) -> Result<String, BrowserError> {
        match &self.process {
            Some(Process { version: Some(version), .. }) => Ok(version.clone()),
            _ => in_time(chromium::version(&self.connection)).await,
        }
    }

    /// The cookies of the browser's own profile.
    pub async fn cookies(&self) -> Result<Vec<Cookie>, BrowserError> {
        in_time(self.protocol().0.cookies(None, None)).await
    }
}
