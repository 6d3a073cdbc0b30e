//! Putting a sign-in into a tab, and taking one out.

use std::time::Duration;

use serde_json::json;
use tokio::time::Instant;
use url::Url;

use super::{Driver, Waited};
use crate::{ANSWER_LIMIT, BrowserError, Cookie, SignIn, SiteStorage, in_time};

const STORAGE_LIMIT: Duration = Duration::from_secs(1);

impl Driver {
    pub async fn cookies(&self) -> Result<Vec<Cookie>, BrowserError> {
        let open = self.tabs.iter().find(|tab| !tab.closed && tab.session.is_some()).ok_or(BrowserError::TabGone)?;
        in_time(self.protocol.cookies(open.session.as_deref(), open.context.as_deref())).await
    }

    /// What the sites that are open in the run's tabs have stored.
    pub async fn storage(&mut self) -> Result<Vec<SiteStorage>, BrowserError> {
        let (mut sites, mut tops) = (Vec::new(), self.worlds.clone());
        tops.retain(|world| self.tabs.iter().any(|tab| tab.target == world.frame));
        for world in tops {
            match self
                .ask::<Option<SiteStorage>>(&world, "readStorage", Vec::new(), Instant::now() + STORAGE_LIMIT)
                .await
            {
                // An error page or a sandboxed one has no storage to read.
                Err(BrowserError::Garbled(_)) => {}
                answer => sites.extend(answer?.flatten()),
            }
        }
        Ok(sites)
    }

    /// Signs in a tab that has not been anywhere yet, or that had this sign-in and was wiped. No site gets a request.
    pub async fn restore(&mut self, sign_in: &SignIn) -> Result<(), BrowserError> {
        let session = self.session()?;
        if !sign_in.cookies.is_empty() {
            self.answer(self.protocol.set_cookies(&session, self.tab()?.context.as_deref(), &sign_in.cookies)).await?;
        }
        let sites = sign_in.origins.iter().filter(|site| !site.is_empty());
        if self.wipes > 0 {
            // Only the origin that the empty page has kept was touched.
            let wiped = sites.into_iter().find(|site| self.origins.contains(&site.origin));
            return if let Some(site) = wiped { self.write_storage(site).await } else { Ok(()) };
        } else if sites.clone().next().is_none() {
            return Ok(());
        }
        // Storage can be written only from a page of its origin, so each gets an empty one (see `judge_request`).
        self.answer(self.protocol.pause_requests(&session, true)).await?;
        let recorder = self.recorder.take();
        for site in sites {
            let url = Url::parse(&site.origin).map_err(|_| BrowserError::Storage(site.origin.clone()))?;
            self.open(&url, Instant::now() + ANSWER_LIMIT).await?;
            self.write_storage(site).await?;
        }
        let deadline = Instant::now() + ANSWER_LIMIT;
        self.open(&Url::parse("about:blank").expect("a valid address"), deadline).await?;
        if !matches!(self.until(deadline, |driver| driver.leaving.is_empty()).await?, Waited::Got(())) {
            return Err(BrowserError::Silent);
        }
        self.protocol.forget_history(&session);
        self.answer(self.protocol.pause_requests(&session, false)).await?;
        self.network.forget();
        self.origins.clear();
        self.recorder = recorder;
        Ok(())
    }

    async fn write_storage(&mut self, site: &SiteStorage) -> Result<(), BrowserError> {
        let failed = || BrowserError::Storage(site.origin.clone());
        let world = self.top_world().cloned().ok_or_else(failed)?;
        let written = self.ask(&world, "writeStorage", vec![json!(site)], Instant::now() + ANSWER_LIMIT).await?;
        if written == Some(true) { Ok(()) } else { Err(failed()) }
    }
}
