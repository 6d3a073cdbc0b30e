//! Gets a run its tab.

use std::cell::RefCell;
use std::path::PathBuf;
use std::sync::Arc;

use tokio::sync::Mutex;
use url::Url;
use wbc_browser::{Brand, Browser, BrowserError, Driver, Launch, Place, Purpose, SignIn, find_browser};

use crate::Profile;

#[derive(Clone)]
pub enum BrowserChoice {
    /// A new browser with a throwaway profile. If it reuses connections, Chromium may send a write twice.
    Launch { brand: Brand, headed: bool, reuses_connections: bool },
    /// A running Chromium, which is left open.
    Attach(Url),
}

impl BrowserChoice {
    pub fn headless(brand: Brand) -> Self {
        Self::Launch { brand, headed: false, reuses_connections: false }
    }

    /// Fails if the workflow has a step that this browser cannot do.
    pub fn check(&self, workflow: &wbc_compiler::Workflow) -> Result<(), BrowserError> {
        if let Self::Launch { brand, .. } = self { brand.check(workflow) } else { Ok(()) }
    }
}

pub(crate) struct Browsers {
    pub choice: BrowserChoice,
    /// Contexts after a run, and those that have been wiped since, each with the sign-in that it had.
    used: RefCell<Vec<(Tab, Option<Arc<SignIn>>)>>,
    idle: RefCell<Vec<(Tab, Option<Arc<SignIn>>)>>,
    /// They end with the engine.
    running: Mutex<Vec<Arc<Browser>>>,
}

pub(crate) struct Tab {
    pub driver: Driver,
    pub browser: Arc<Browser>,
}

impl Browsers {
    pub fn new(choice: BrowserChoice) -> Self {
        Self { choice, used: RefCell::default(), idle: RefCell::default(), running: Mutex::default() }
    }

    /// Starts one if there is none, or if the last one has crashed or was ended. Firefox gives only one page the
    /// focus, so each tab that is in use there has a browser of its own.
    pub async fn browser(&self, place: Place, takes_pictures: bool) -> Result<Arc<Browser>, BrowserError> {
        let mut running = self.running.lock().await;
        running.retain(|browser| !browser.is_gone());
        let is_free = |browser| !self.is_firefox() || Arc::strong_count(browser) == 1;
        if let Some(browser) = running.iter().find(|browser| is_free(browser) && (browser.draws() || !takes_pictures)) {
            return Ok(browser.clone());
        }
        let browser = match &self.choice {
            &BrowserChoice::Launch { brand, headed, reuses_connections } => {
                let headed = headed && (place != Place::Background || running.is_empty());
                let executable = find_browser(brand, headed)?;
                Browser::launch(&Launch { brand, executable, headed, reuses_connections, takes_pictures }).await
            }
            BrowserChoice::Attach(address) => Browser::attach(address).await,
        };
        Ok(running.push_mut(Arc::new(browser?)).clone())
    }

    /// Has a browser that nobody sees start while `work` goes on. If it cannot, `work` learns why when it needs a tab.
    pub async fn start_during<T>(&self, place: Place, takes_pictures: bool, work: impl Future<Output = T>) -> T {
        let start = async {
            if matches!(self.choice, BrowserChoice::Launch { headed: false, .. }) {
                let _ = self.browser(place, takes_pictures).await;
            }
            std::future::pending().await
        };
        tokio::select! { biased; never = start => never, done = work => done }
    }

    fn is_firefox(&self) -> bool {
        matches!(self.choice, BrowserChoice::Launch { brand: Brand::Firefox, .. })
    }

    pub async fn tab(
        &self,
        purpose: Purpose,
        place: Place,
        takes_pictures: bool,
        profile: Option<&Profile>,
        downloads: PathBuf,
    ) -> Result<Tab, BrowserError> {
        let browser = self.browser(place, takes_pictures).await?;
        let is_attached = matches!(self.choice, BrowserChoice::Attach(_));
        // A profile must not replace the cookies of a person's own browser.
        let is_apart = (is_attached && profile.is_some()) || (self.is_firefox() && place == Place::Background);
        let own_place = if is_apart { Place::Isolated } else { place };
        let mut driver = match own_place {
            Place::Isolated
                if purpose == Purpose::Replay
                    && let Some(mut driver) = self.take_idle(&browser, profile) =>
            {
                driver.reuse(downloads);
                driver
            }
            _ => browser.tab(own_place, purpose, downloads).await?,
        };
        match profile {
            // It has the sign-ins of the tab before it, which may be newer.
            Some(_) if own_place == Place::Background => {}
            Some(profile) => driver.restore(&profile.sign_in).await?,
            None if own_place == Place::Isolated && (is_attached || place == Place::Background) => {
                let first = self.running.lock().await.first().unwrap_or(&browser).clone();
                driver.restore(&SignIn { cookies: first.cookies().await?, origins: Vec::new() }).await?
            }
            None => {}
        }
        Ok(Tab { driver, browser })
    }

    /// Keeps the context of an isolated run for the next one.
    pub fn put_back(&self, tab: Tab, profile: Option<&Profile>) {
        self.used.borrow_mut().push((tab, profile.map(|profile| profile.sign_in.clone())));
    }

    /// Wipes the contexts that were put back, and drops those in which something of a run could be left.
    pub async fn tidy(&self) {
        while let Some((mut tab, sign_in)) = { self.used.borrow_mut().pop() } {
            if tab.driver.wipe().await.unwrap_or(false) {
                self.idle.borrow_mut().push((tab, sign_in));
            }
        }
    }

    fn take_idle(&self, browser: &Arc<Browser>, profile: Option<&Profile>) -> Option<Driver> {
        let mut idle = self.idle.borrow_mut();
        let sign_in = profile.map(|profile| &profile.sign_in);
        idle.retain(|(tab, had)| Arc::ptr_eq(&tab.browser, browser) && had.as_ref() == sign_in);
        idle.pop().map(|(tab, _)| tab.driver)
    }
}
