//! Reports what a tab shows.

use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::page::GetFrameTreeParams;
use serde_json::{Value, json};
use tokio::time::Instant;
use wbc_machine::facts::{self, Page, Query, Report, Timing};

use super::driver::{Driver, Leaving, Waited, World, argument};
use crate::BrowserError;

/// A navigation that a page asks for starts within this time, or was cancelled without a word.
const NAVIGATION_START: Duration = Duration::from_secs(1);
/// A frame that is busy or on its way elsewhere holds up a look no longer than this.
const FRAME_LIMIT: Duration = Duration::from_millis(500);

impl Driver {
    pub async fn look(&mut self, query: &Query, timing: Timing) -> Result<Report, BrowserError> {
        let deadline = Instant::now() + timing.limit;
        self.take_events();
        if !timing.wait.is_zero() {
            self.wait_for_change(timing.wait).await?;
        }
        let page = self.read_tab(query, deadline).await?;
        self.changes_reported = self.changes;
        let others = self.tabs.iter().enumerate().filter(|(index, tab)| *index != self.current && !tab.closed);
        Ok(Report {
            page,
            tabs: others.map(|(index, tab)| facts::Tab { id: index as u32, url: tab.url.clone() }).collect(),
            requests: self.network.take_changes(),
            dialog: self.dialog.as_ref().map(|(_, dialog)| dialog.clone()),
            downloads: self.downloads.iter().map(|(.., download)| download.clone()).collect(),
        })
    }

    async fn wait_for_change(&mut self, limit: Duration) -> Result<(), BrowserError> {
        let has_news = |driver: &Self| driver.changes != driver.changes_reported || driver.network.has_changes();
        let deadline = Instant::now() + limit;
        match self.top_world() {
            Some(world) if !has_news(self) => {
                let changed = self.call(world, "changed", vec![argument(&json!(limit.as_millis()))], true);
                self.wait(changed, deadline, has_news).await.map(drop)
            }
            _ => self.until(deadline, has_news).await.map(drop),
        }
    }

    /// Whether the top document is about to be replaced, or a frame's request is about to show.
    fn is_leaving(&self) -> bool {
        self.leaving.iter().any(|(frame, leaving)| {
            self.is_in_current_tab(frame)
                && !matches!(leaving, Leaving::Requested(at) if at.elapsed() >= NAVIGATION_START)
        })
    }

    /// Never reports a document that is known to be on its way out.
    async fn read_tab(&mut self, query: &Query, deadline: Instant) -> Result<Option<Page>, BrowserError> {
        while Instant::now() < deadline {
            let is_ready =
                |driver: &Self| driver.tab().is_err() || (!driver.is_leaving() && driver.top_world().is_some());
            match self.until(deadline.min(Instant::now() + NAVIGATION_START), is_ready).await? {
                Waited::Dialog => return Ok(None),
                Waited::TimedOut => continue,
                Waited::Got(()) => self.tab().map(drop)?,
            }
            let Some(top) = self.top_world().cloned() else { continue };
            let Some(mut page) = self.read_document(&top, query, deadline).await? else { continue };
            if query.frames {
                self.add_frames(&mut page, query, deadline).await?;
            }
            if !self.is_leaving() && self.top_world().is_some_and(|world| world.document == top.document) {
                return Ok(Some(page));
            }
        }
        Ok(None)
    }

    async fn read_document(
        &mut self,
        world: &World,
        query: &Query,
        deadline: Instant,
    ) -> Result<Option<Page>, BrowserError> {
        let mut own = query.clone();
        own.fields.retain(|field| field.document == world.document);
        let page: Option<Page> = self.ask(world, "look", &[json!(own)], deadline).await?;
        Ok(page.map(|mut page| {
            page.document = world.document;
            for candidate in &mut page.candidates {
                std::iter::once(&mut candidate.handle)
                    .chain(&mut candidate.form)
                    .for_each(|handle| handle.document = world.document);
            }
            page
        }))
    }

    async fn add_frames(&mut self, page: &mut Page, query: &Query, deadline: Instant) -> Result<(), BrowserError> {
        let top = page.document;
        if self.worlds.iter().any(|world| {
            !self.parents.contains_key(&world.frame) && self.tabs.iter().all(|tab| tab.target != world.frame)
        }) {
            self.learn_frames().await?;
        }
        let frames: Vec<World> = self
            .worlds
            .iter()
            .filter(|world| world.document != top && self.is_in_current_tab(&world.frame))
            .cloned()
            .collect();
        for world in frames {
            let Some(frame) = self.read_document(&world, query, deadline.min(Instant::now() + FRAME_LIMIT)).await?
            else {
                continue;
            };
            page.candidates.extend(frame.candidates);
            page.fields.extend(frame.fields);
            page.headings.extend(frame.headings);
            page.statuses.extend(frame.statuses);
            page.alerts.extend(frame.alerts);
            page.invalid.extend(frame.invalid);
            page.overflow |= frame.overflow;
            page.timers_from_input |= frame.timers_from_input;
            page.objects_to_closing |= frame.objects_to_closing;
        }
        Ok(())
    }

    /// The frames that were there before we attached sent no event.
    async fn learn_frames(&mut self) -> Result<(), BrowserError> {
        let tree: Value =
            self.answer(self.connection.send_reading(Some(&self.session()?), &GetFrameTreeParams {})).await?;
        let mut open = vec![&tree["frameTree"]];
        while let Some(node) = open.pop() {
            let ids = node["frame"]["id"].as_str().zip(node["frame"]["parentId"].as_str());
            self.parents.extend(ids.map(|(frame, parent)| (frame.to_owned(), parent.to_owned())));
            open.extend(node["childFrames"].as_array().into_iter().flatten());
        }
        Ok(())
    }
}
