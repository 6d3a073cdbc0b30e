//! Chromium, Chrome and Edge over the DevTools protocol: chromiumoxide's typed commands on a thin transport.

mod driver;
mod events;
mod fence;
mod fetch;
mod input;
mod keys;
mod look;
mod network;
mod observe;
mod process;
mod screenshot;
mod state;
mod tabs;
mod transport;
mod wipe;

use std::path::PathBuf;
use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::browser::GetVersionParams;

pub use self::driver::Driver;
use self::process::Process;
pub use self::screenshot::{Region, Screenshot};
use self::transport::Connection;
use crate::BrowserError;

/// How long a browser may take over something that does not depend on a page.
const ANSWER_LIMIT: Duration = Duration::from_secs(30);

pub struct Launch {
    pub executable: PathBuf,
    pub headed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Replay,
    /// Also keep a [`Recording`](crate::Recording) of what is done in the tab, by a person or by the driver.
    Record,
}

/// A browser that we launched, which ends when this is dropped, or one that we attached to, which goes on.
pub struct Browser {
    connection: Connection,
    process: Option<Process>,
}

impl Browser {
    /// Starts a browser with a throwaway profile.
    pub async fn launch(launch: &Launch) -> Result<Self, BrowserError> {
        let (process, connection) = Process::start(launch).await?;
        match tokio::time::timeout(ANSWER_LIMIT, connection.send(None, &GetVersionParams {})).await {
            Ok(Err(BrowserError::Closed)) => Err(process.quit_at_start()),
            Ok(_) => Ok(Self { connection, process: Some(process) }),
            Err(_) => Err(BrowserError::Silent),
        }
    }

    /// Attaches to a running browser at an `http://` or `ws://` address.
    pub async fn attach(address: &url::Url) -> Result<Self, BrowserError> {
        let connection = tokio::time::timeout(ANSWER_LIMIT, Connection::over_websocket(address)).await;
        Ok(Self { connection: connection.map_err(|_| BrowserError::Silent)??, process: None })
    }

    /// Takes the browser's first tab. Its downloads go into `downloads`, which is made when the first one comes.
    pub async fn first_tab(&self, purpose: Purpose, downloads: PathBuf) -> Result<Driver, BrowserError> {
        Driver::new(self.connection.clone(), self.process.is_some(), purpose, downloads).on_first_tab().await
    }

    /// Opens a tab that shares no cookies, storage or connections with any other. All of it goes with the driver.
    pub async fn isolated_tab(&self, purpose: Purpose, downloads: PathBuf) -> Result<Driver, BrowserError> {
        Driver::new(self.connection.clone(), true, purpose, downloads).in_new_context().await
    }

    /// Tells a browser that we launched to end. Dropping it then waits for that.
    pub fn end(&self) {
        if let Some(process) = &self.process {
            process.kill();
            self.connection.close();
        }
    }

    pub fn is_gone(&self) -> bool {
        self.connection.is_closed()
    }

    /// Its product and version, such as `Chrome/156.0.8078.73`.
    pub async fn version(&self) -> Result<String, BrowserError> {
        let answer = tokio::time::timeout(ANSWER_LIMIT, self.connection.send(None, &GetVersionParams {})).await;
        Ok(answer.map_err(|_| BrowserError::Silent)??.product)
    }
}
