//! Gets a run its tab.

use std::cell::RefCell;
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
    /// Contexts that were wiped after a run, each with the sign-in that it had.
    idle: RefCell<Vec<(Tab, Option<Arc<SignIn>>)>>,
    /// The latest one. It ends with the engine, or when another takes its place.
    current: Mutex<Option<Arc<Browser>>>,
}

pub(crate) struct Tab {
    pub driver: Driver,
    pub browser: Arc<Browser>,
}

impl Browsers {
    pub fn new(choice: BrowserChoice) -> Self {
        Self { choice, idle: RefCell::default(), current: Mutex::default() }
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
            true if let Some(mut driver) = self.take_idle(profile) => {
                driver.reuse(downloads);
                driver
            }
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

    /// Keeps the context of an isolated run for the next one, if nothing of this run can be left in it.
    pub async fn recycle(&self, mut tab: Tab, profile: Option<&Profile>) {
        if tab.driver.wipe().await.unwrap_or(false) {
            self.idle.borrow_mut().push((tab, profile.map(|profile| profile.sign_in.clone())));
        }
    }

    fn take_idle(&self, profile: Option<&Profile>) -> Option<Driver> {
        let mut idle = self.idle.borrow_mut();
        idle.retain(|(tab, had)| !tab.browser.is_gone() && had.as_ref() == profile.map(|profile| &profile.sign_in));
        idle.pop().map(|(tab, _)| tab.driver)
    }
}
