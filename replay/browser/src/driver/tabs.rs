//! How a driver gets its tabs, and how it leaves them.

use std::time::Duration;

use serde_json::Value;
use tokio::time::Instant;

use super::{Driver, Tab};
use crate::protocol::{Setup, unless_refused};
use crate::{ANSWER_LIMIT, BrowserError, Place};

impl Driver {
    pub(crate) async fn take_place(mut self, place: Place) -> Result<Self, BrowserError> {
        self.place = place;
        if place == Place::Isolated {
            self.own_context = Some(self.answer(self.protocol.create_context()).await?);
        }
        // A background tab shares the first tab's folder, which is set for a whole context.
        if place != Place::Background {
            self.direct_downloads();
        }
        self.answer(self.protocol.watch_tabs()).await?.into_iter().for_each(|tab| self.apply(tab));
        // Firefox's own first tab keeps the focus in its address bar, so a new one takes its place.
        let replaced = self
            .other_tabs
            .first()
            .filter(|_| place == Place::FirstTab && !self.protocol.emulates_focus())
            .map(|tab| tab.target.clone());
        if place == Place::FirstTab && replaced.is_none() && (self.is_ours || !self.other_tabs.is_empty()) {
            self.take_tab_where(|_| true).await?;
        } else {
            let create = self.protocol.create_tab(self.own_context.as_deref(), place == Place::Background);
            let created = self.answer(create).await?;
            replaced.iter().for_each(|first| self.protocol.close_tab(first));
            self.take_tab_where(|tab| tab.target == created).await?;
        }
        Ok(self)
    }

    pub(super) fn direct_downloads(&self) {
        self.protocol.direct_downloads(self.own_context.as_deref(), &self.download_folder);
    }

    /// Makes it the current one.
    pub(super) async fn take_tab_where(&mut self, fits: impl Fn(&Tab) -> bool) -> Result<(), BrowserError> {
        self.until(Instant::now() + ANSWER_LIMIT, |driver| driver.tabs.iter().chain(&driver.other_tabs).any(&fits))
            .await?;
        self.tabs.extend(self.other_tabs.iter().position(&fits).map(|index| self.other_tabs.remove(index)));
        self.switch_tab(self.tabs.iter().position(&fits).ok_or(BrowserError::Silent)? as u32).await
    }

    /// Makes the tab with this id, from a report, the one that is looked at and acted on.
    pub async fn switch_tab(&mut self, id: u32) -> Result<(), BrowserError> {
        self.attach(id as usize).await?;
        if std::mem::replace(&mut self.current, id as usize) != self.current && !self.protocol.emulates_focus() {
            self.bring_to_front().await?;
        }
        Ok(())
    }

    pub(super) async fn attach(&mut self, index: usize) -> Result<(), BrowserError> {
        let tab = self.tabs.get(index).ok_or(BrowserError::TabGone)?;
        if tab.session.is_none() {
            let session = self.answer(self.protocol.attach(&tab.target)).await?;
            let prepared = self.protocol.prepare_tab(&session, self.setup(true));
            self.tabs[index].session = Some(session);
            // A navigation that overtakes the set-up brings a document with no script, and can crash its process.
            self.wait(prepared, Instant::now() + ANSWER_LIMIT, |driver| driver.tabs[index].closed).await?;
        }
        Ok(())
    }

    pub(super) fn setup(&self, has_document: bool) -> Setup {
        Setup { purpose: self.purpose, reuses_connections: self.reuses_connections, has_document }
    }

    pub async fn bring_to_front(&mut self) -> Result<(), BrowserError> {
        unless_refused(self.answer(self.protocol.bring_to_front(&self.tab()?.target)).await).map(drop)
    }

    /// Of the current tab; `None` once that is closed.
    pub fn address(&self) -> Option<&str> {
        self.tab().ok().map(|tab| tab.url.as_str())
    }

    /// Leaves a tab that stays open as it was found: able to take a person's input.
    pub async fn release(&mut self) {
        let deadline = Instant::now() + Duration::from_millis(200);
        for world in std::mem::take(&mut self.aim).guarded_worlds() {
            let _ = self.ask::<Value>(&world, "release", Vec::new(), deadline).await;
        }
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        if let Some(context) = &self.own_context {
            self.protocol.dispose_context(context);
        } else if self.place == Place::Background {
            self.tabs.iter().filter(|tab| !tab.closed).for_each(|tab| self.protocol.close_tab(&tab.target));
        }
    }
}
