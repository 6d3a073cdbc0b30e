//! How a driver gets its tab, and how it leaves it.

use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::browser::{SetDownloadBehaviorBehavior, SetDownloadBehaviorParams};
use chromiumoxide_cdp::cdp::browser_protocol::target;
use serde_json::Value;
use tokio::time::Instant;

use super::ANSWER_LIMIT;
use super::driver::{Driver, Tab, Waited};
use crate::BrowserError;

impl Driver {
    pub(super) async fn on_first_tab(mut self) -> Result<Self, BrowserError> {
        self.watch_browser().await?;
        if self.other_tabs.is_empty() && !self.is_ours {
            self.connection.post(None, &target::CreateTargetParams::new("about:blank"));
        }
        self.take_tab_where(|_| true).await
    }

    pub(super) async fn in_new_context(mut self) -> Result<Self, BrowserError> {
        // A browser that we attached to then cleans up even if this process is killed.
        let create = target::CreateBrowserContextParams { dispose_on_detach: Some(true), ..Default::default() };
        let context = self.answer(self.connection.send(None, &create)).await?.browser_context_id;
        let id: String = context.clone().into();
        self.own_context = Some(id.clone());
        self.watch_browser().await?;
        let mut create = target::CreateTargetParams::new("about:blank");
        create.browser_context_id = Some(context);
        self.answer(self.connection.send(None, &create)).await?;
        self.take_tab_where(|tab| tab.context.as_ref() == Some(&id)).await
    }

    pub(super) fn direct_downloads(&self) {
        let downloads = SetDownloadBehaviorParams {
            browser_context_id: self.own_context.clone().map(Into::into),
            download_path: Some(self.download_folder.display().to_string()),
            events_enabled: Some(true),
            ..SetDownloadBehaviorParams::new(SetDownloadBehaviorBehavior::AllowAndName)
        };
        self.connection.post(None, &downloads);
    }

    async fn watch_browser(&mut self) -> Result<(), BrowserError> {
        self.direct_downloads();
        self.answer(self.connection.send(None, &target::SetDiscoverTargetsParams::new(true))).await.map(drop)
    }

    async fn take_tab_where(mut self, fits: impl Fn(&Tab) -> bool) -> Result<Self, BrowserError> {
        let found = |driver: &Self| driver.other_tabs.iter().position(&fits);
        let waited = self.until(Instant::now() + ANSWER_LIMIT, |driver| found(driver).is_some()).await?;
        let index = found(&self).filter(|_| matches!(waited, Waited::Got(()))).ok_or(BrowserError::Silent)?;
        self.tabs.push(self.other_tabs.remove(index));
        self.switch_tab(0).await?;
        Ok(self)
    }

    /// Leaves a tab that stays open as it was found: able to take a person's input.
    pub async fn release(&mut self) {
        let deadline = Instant::now() + Duration::from_millis(200);
        for world in self.aimed.take().map(|aimed| aimed.worlds).unwrap_or_default() {
            let _ = self.ask::<Value>(&world, "release", &[], deadline).await;
        }
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        if let Some(context) = self.own_context.take() {
            self.connection.post(None, &target::DisposeBrowserContextParams::new(context));
        }
    }
}
