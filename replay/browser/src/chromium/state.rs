//! Putting a sign-in into a tab, and taking one out.

use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::{fetch, network, page, storage};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::Instant;
use url::Url;

use super::driver::{Driver, Waited};
use super::transport::Connection;
use super::{ANSWER_LIMIT, Browser};
use crate::{BrowserError, Cookie, SignIn, SiteStorage};

const STORAGE_LIMIT: Duration = Duration::from_secs(1);

#[derive(Deserialize)]
struct Cookies {
    cookies: Vec<Cookie>,
}

async fn cookies(connection: &Connection, session: Option<&str>) -> Result<Vec<Cookie>, BrowserError> {
    let answer = connection.send_reading::<Cookies, _>(session, &storage::GetCookiesParams::default());
    Ok(tokio::time::timeout(ANSWER_LIMIT, answer).await.map_err(|_| BrowserError::Silent)??.cookies)
}

fn parameter(cookie: &Cookie) -> network::CookieParam {
    let partition = cookie.partition_key.clone().map(|key| match key {
        Value::String(site) => json!({"topLevelSite": site, "hasCrossSiteAncestor": true}),
        whole => whole,
    });
    // Firefox says "None" of a cookie that says nothing, and Chromium drops such a cookie unless it is secure.
    let same_site = cookie.same_site.as_ref().filter(|policy| cookie.secure || *policy != "None");
    network::CookieParam {
        domain: Some(cookie.domain.clone()),
        path: Some(cookie.path.clone()),
        secure: Some(cookie.secure),
        http_only: Some(cookie.http_only),
        same_site: same_site.and_then(|policy| policy.parse().ok()),
        expires: (cookie.expires >= 0.0).then(|| network::TimeSinceEpoch::new(cookie.expires)),
        partition_key: partition.and_then(|key| serde_json::from_value(key).ok()),
        ..network::CookieParam::new(&cookie.name, &cookie.value)
    }
}

impl Browser {
    /// The cookies of the browser's own profile.
    pub async fn cookies(&self) -> Result<Vec<Cookie>, BrowserError> {
        cookies(&self.connection, None).await
    }
}

impl Driver {
    pub async fn cookies(&self) -> Result<Vec<Cookie>, BrowserError> {
        let open = self.tabs.iter().filter(|tab| !tab.closed).find_map(|tab| tab.session.as_deref());
        cookies(&self.connection, Some(open.ok_or(BrowserError::TabGone)?)).await
    }

    /// What the sites that are open in the run's tabs have stored.
    pub async fn storage(&mut self) -> Result<Vec<SiteStorage>, BrowserError> {
        let (mut sites, mut tops) = (Vec::new(), self.worlds.clone());
        tops.retain(|world| self.tabs.iter().any(|tab| tab.target == world.frame));
        for world in tops {
            match self.ask::<Option<SiteStorage>>(&world, "readStorage", &[], Instant::now() + STORAGE_LIMIT).await {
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
            let set = network::SetCookiesParams::new(sign_in.cookies.iter().map(parameter).collect());
            self.answer(self.connection.send(Some(&session), &set)).await?;
        }
        let sites = sign_in.origins.iter().filter(|site| !site.is_empty());
        if self.wipes > 0 {
            // Only the origin that the empty page has kept was touched.
            let wiped = sites.into_iter().find(|site| self.origins.contains(&site.origin));
            return if let Some(site) = wiped { self.write_storage(site).await } else { Ok(()) };
        } else if sites.clone().next().is_none() {
            return Ok(());
        }
        // Storage can be written only from a page of its origin, so each gets an empty one (see `serve_empty_page`).
        self.answer(self.connection.send(Some(&session), &fetch::EnableParams::default())).await?;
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
        self.connection.post(Some(&session), &page::ResetNavigationHistoryParams {});
        self.answer(self.connection.send(Some(&session), &fetch::DisableParams {})).await?;
        self.network.take_changes();
        self.network.take_log();
        self.origins.clear();
        self.recorder = recorder;
        Ok(())
    }

    async fn write_storage(&mut self, site: &SiteStorage) -> Result<(), BrowserError> {
        let failed = || BrowserError::Storage(site.origin.clone());
        let world = self.top_world().cloned().ok_or_else(failed)?;
        let written = self.ask(&world, "writeStorage", &[json!(site)], Instant::now() + ANSWER_LIMIT).await?;
        if written == Some(true) { Ok(()) } else { Err(failed()) }
    }

    pub(super) fn serve_empty_page(&self, session: &str, request: String) {
        let answer = fetch::FulfillRequestParams {
            response_headers: Some(vec![fetch::HeaderEntry::new("content-type", "text/html")]),
            body: Some(String::new().into()),
            ..fetch::FulfillRequestParams::new(request, 200)
        };
        self.connection.post(Some(session), &answer);
    }
}
