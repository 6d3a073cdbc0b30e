//! Reports what a tab shows.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::Instant;
use wbc_machine::facts::{self, Page, Query, Report, Timing};

use super::{Driver, Leaving, Waited, understood};
use crate::BrowserError;
use crate::protocol::World;

/// A navigation that a page asks for starts within this time, or was cancelled without a word.
const NAVIGATION_START: Duration = Duration::from_secs(1);
/// A frame that is busy or on its way elsewhere holds up a look no longer than this.
const FRAME_LIMIT: Duration = Duration::from_millis(500);

impl World {
    /// The query without the fields of other documents.
    pub fn own_part(&self, query: &Query) -> Value {
        let mut own = query.clone();
        own.fields.retain(|field| field.document == self.document);
        json!(own)
    }

    /// Marks a report and its handles as this document's.
    pub fn claim(&self, mut page: Page) -> Page {
        page.document = self.document;
        let handles = page
            .candidates
            .iter_mut()
            .flat_map(|candidate| std::iter::once(&mut candidate.handle).chain(&mut candidate.form));
        handles.for_each(|handle| handle.document = self.document);
        page
    }
}

impl Driver {
    pub async fn look(&mut self, query: &Query, timing: Timing) -> Result<Report, BrowserError> {
        let deadline = Instant::now() + timing.limit;
        self.take_events();
        if !timing.wait.is_zero() {
            self.aim.forget_ahead();
            self.wait_for_change(query, timing.wait).await?;
        }
        let page = self.read_tab(query, deadline).await?;
        (self.changes_reported, self.read_ahead) = (self.changes, None);
        let others = self.tabs.iter().enumerate().filter(|(index, tab)| *index != self.current && !tab.closed);
        Ok(Report {
            page,
            tabs: others.map(|(index, tab)| facts::Tab { id: index as u32, url: tab.url.clone() }).collect(),
            requests: self.network.take_changes(),
            dialog: self.dialog.as_ref().map(|(_, dialog)| dialog.clone()),
            downloads: self.downloads.iter().map(|(.., download)| download.clone()).collect(),
        })
    }

    async fn wait_for_change(&mut self, query: &Query, limit: Duration) -> Result<(), BrowserError> {
        let has_news = |driver: &Self| driver.changes != driver.changes_reported || driver.network.has_news();
        let deadline = Instant::now() + limit;
        let Some(world) = self.top_world().filter(|_| !has_news(self)).cloned() else {
            return self.until(deadline, has_news).await.map(drop);
        };
        let mut look = self.protocol.call(&world, "lookOnChange", vec![world.own_part(query)]);
        let mut waited = self.wait(&mut look, deadline, has_news).await?;
        let is_going =
            |driver: &Self| driver.is_leaving() || driver.top_world().is_none_or(|top| top.document != world.document);
        if matches!(waited, Waited::Got(None) | Waited::TimedOut) && !is_going(self) {
            // The same news has often woken the page already, and a second look would only queue behind that one.
            self.tell(&world, "wake");
            waited = self.wait(look, Instant::now() + FRAME_LIMIT, is_going).await?;
        }
        if let Waited::Got(Some(Ok(answer))) = waited {
            self.read_ahead = understood::<Option<Page>>(answer)?.map(|page| world.claim(page));
        }
        Ok(())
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
            if !is_ready(self) {
                self.read_ahead = None;
            }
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
        if let Some(page) = self.read_ahead.take().filter(|page| page.document == world.document) {
            return Ok(Some(page));
        }
        self.aim.forget_ahead();
        Ok(self.ask(world, "look", vec![world.own_part(query)], deadline).await?.map(|page| world.claim(page)))
    }

    async fn add_frames(&mut self, page: &mut Page, query: &Query, deadline: Instant) -> Result<(), BrowserError> {
        for world in self.frame_worlds().await? {
            let Some(frame) = self.read_document(&world, query, deadline.min(Instant::now() + FRAME_LIMIT)).await?
            else {
                continue;
            };
            page.candidates.extend(frame.candidates);
            page.fields.extend(frame.fields);
            page.listened.extend(frame.listened);
            page.headings.extend(frame.headings);
            page.statuses.extend(frame.statuses);
            page.alerts.extend(frame.alerts);
            page.invalid.extend(frame.invalid);
            page.overflow |= frame.overflow;
            page.timers_from_input |= frame.timers_from_input;
            page.sends_messages |= frame.sends_messages;
            page.objects_to_closing |= frame.objects_to_closing;
        }
        Ok(())
    }

    /// Those of the current tab's frames, without the top one.
    pub(super) async fn frame_worlds(&mut self) -> Result<Vec<World>, BrowserError> {
        let is_tab = |driver: &Self, world: &World| driver.tabs.iter().any(|tab| tab.target == world.frame);
        // The frames that were there before we attached sent no event.
        if self.worlds.iter().any(|world| !self.parents.contains_key(&world.frame) && !is_tab(self, world)) {
            let frames = self.answer(self.protocol.frames(&self.session()?)).await?;
            self.parents.extend(frames);
        }
        Ok(self
            .worlds
            .iter()
            .filter(|world| !is_tab(self, world) && self.is_in_current_tab(&world.frame))
            .cloned()
            .collect())
    }
}
