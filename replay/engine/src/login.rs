//! Letting a person sign in once.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use url::Url;
use wbc_browser::{BrowserError, Cookie, Driver, SignIn, SiteStorage};

use crate::{BrowserChoice, Engine, Profile, RecordError};

/// A closed window can no longer be asked, so its state is read this often.
const READ_EVERY: Duration = Duration::from_millis(150);

#[derive(Default)]
struct Seen {
    cookies: Option<Vec<Cookie>>,
    /// Of every origin that was open.
    storage: BTreeMap<String, SiteStorage>,
}

impl Seen {
    async fn read(&mut self, driver: &mut Driver) -> Result<(), BrowserError> {
        self.storage.extend(driver.storage().await?.into_iter().map(|site| (site.origin.clone(), site)));
        self.cookies = Some(driver.cookies().await?);
        Ok(())
    }
}

impl Engine {
    /// Opens `start`, and gives the profile with what the browser holds when `interrupt` resolves or it is closed.
    pub async fn login(
        &self,
        start: Url,
        mut profile: Profile,
        downloads: PathBuf,
        ready: impl FnOnce(),
        interrupt: impl Future<Output = ()>,
    ) -> Result<Profile, RecordError> {
        let mut interrupt = std::pin::pin!(interrupt);
        // In a person's own browser, they may be signed in already.
        let is_own = matches!(self.browsers.choice, BrowserChoice::Attach(_));
        let mut driver = tokio::select! {
            driver = self.open_for_person(Some(start), (!is_own).then_some(&profile), downloads) => driver?,
            () = &mut interrupt => return Ok(profile),
        };
        let mut seen = Seen::default();
        seen.read(&mut driver).await?;
        ready();
        loop {
            let goes_on = tokio::select! {
                observed = driver.observe(READ_EVERY) => observed.is_ok(),
                () = &mut interrupt => false,
            };
            // This fails when a tab has just closed; what was read before then stands.
            let _ = seen.read(&mut driver).await;
            if !goes_on {
                break;
            }
        }
        let hosts: Vec<String> =
            seen.storage.keys().filter_map(|origin| Some(Url::parse(origin).ok()?.host()?.to_string())).collect();
        // A person's own browser also has the cookies of every other site that they use.
        let is_taken = |cookie: &Cookie| !is_own || hosts.iter().any(|host| cookie.goes_to(host));
        let SignIn { cookies, origins } = Arc::make_mut(&mut profile.sign_in);
        cookies.retain(|cookie| !is_taken(cookie));
        cookies.extend(seen.cookies.into_iter().flatten().filter(is_taken));
        origins.retain(|site| !seen.storage.contains_key(&site.origin));
        origins.extend(seen.storage.into_values().filter(|site| !site.is_empty()));
        Ok(profile)
    }
}
