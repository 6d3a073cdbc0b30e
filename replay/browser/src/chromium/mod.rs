//! Chromium, Chrome and Edge over the DevTools protocol: chromiumoxide's typed commands on a thin transport.

mod driver;
mod events;
mod fetch;
mod input;
mod keys;
mod look;
mod network;
mod observe;
mod process;
mod transport;

use std::path::PathBuf;
use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::browser::GetVersionParams;

pub use self::driver::Driver;
use self::process::Process;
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
        Driver::on_first_tab(self.connection.clone(), self.process.is_some(), purpose, downloads).await
    }
}
