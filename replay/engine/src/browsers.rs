//! Gets a run its tab.

use std::path::PathBuf;
use std::sync::Arc;

use tokio::sync::Mutex;
use url::Url;
use wbc_browser::{Browser, BrowserError, Driver, Launch, Purpose, SignIn, find_browser};

use crate::Profile;

#[derive(Clone)]
pub enum BrowserChoice {
    /// A new browser with a throwaway profile.
    Launch { headed: bool },
    /// A running browser, which is left open.
    Attach(Url),
}

pub(crate) struct Browsers {
    pub choice: BrowserChoice,
    /// The latest one. It ends with the engine, or when another takes its place.
    current: Mutex<Option<Arc<Browser>>>,
}

pub(crate) struct Tab {
    pub driver: Driver,
    pub browser: Arc<Browser>,
}

impl Browsers {
    pub fn new(choice: BrowserChoice) -> Self {
        Self { choice, current: Mutex::default() }
    }

    /// Starts one if there is none, or if the last one has crashed or was ended.
    pub async fn browser(&self) -> Result<Arc<Browser>, BrowserError> {
        let mut current = self.current.lock().await;
        if let Some(browser) = current.as_ref().filter(|browser| !browser.is_gone()) {
            return Ok(browser.clone());
        }
        let browser = match &self.choice {
            &BrowserChoice::Launch { headed } => {
                Browser::launch(&Launch { executable: find_browser(headed)?, headed }).await
            }
            BrowserChoice::Attach(address) => Browser::attach(address).await,
        };
        Ok(current.insert(Arc::new(browser?)).clone())
    }

    pub async fn tab(
        &self,
        purpose: Purpose,
        isolated: bool,
        profile: Option<&Profile>,
        downloads: PathBuf,
    ) -> Result<Tab, BrowserError> {
        let browser = self.browser().await?;
        let is_attached = matches!(self.choice, BrowserChoice::Attach(_));
        // A profile must not replace the cookies of a person's own browser.
        let mut driver = match isolated || (is_attached && profile.is_some()) {
            true => browser.isolated_tab(purpose, downloads).await?,
            false => browser.first_tab(purpose, downloads).await?,
        };
        match profile {
            Some(profile) => driver.restore(&profile.sign_in).await?,
            None if isolated && is_attached => {
                driver.restore(&SignIn { cookies: browser.cookies().await?, origins: Vec::new() }).await?
            }
            None => {}
        }
        Ok(Tab { driver, browser })
    }
}
