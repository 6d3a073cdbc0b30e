//! Emptying a context for another run. A new context needs a new renderer process, which costs more than most runs.

use std::path::PathBuf;
use std::time::Duration;

use tokio::time::Instant;

use super::{Driver, Waited};
use crate::BrowserError;

const LIMIT: Duration = Duration::from_secs(2);
/// A renderer collects its old documents late, so it is replaced after this many runs.
const MOST_WIPES: u32 = 20;

impl Driver {
    /// Ends the page and removes all that it kept: cookies, storage of every kind, workers, cache and history. That
    /// is certain only for one tab that stayed on one origin; otherwise this says no, and the driver must be dropped.
    pub async fn wipe(&mut self) -> Result<bool, BrowserError> {
        self.take_events();
        let is_simple = |driver: &Self| {
            driver.tabs.len() == 1 && driver.origins.len() == 1 && driver.downloads.is_empty() && driver.fence.is_none()
        };
        let top = self.top_world().filter(|_| self.own_context.is_some() && is_simple(self) && self.wipes < MOST_WIPES);
        let Some((old, origin)) = top.cloned().zip(self.origins.iter().next().cloned()) else { return Ok(false) };
        let (deadline, protocol) = (Instant::now() + LIMIT, self.protocol.clone());
        let Some(wiper) = protocol.wiper() else { return Ok(false) };

        // What a page sends as it goes could bring a cookie back after the rest has been removed.
        wiper.block_requests(&old.session, true);
        self.tell(&old, "leave");
        let has_left = |driver: &Self| driver.top_world().is_some_and(|world| world.document != old.document);
        let left = matches!(self.until(deadline, has_left).await?, Waited::Got(()));
        let Some(blank) = self.top_world().filter(|_| left).cloned() else { return Ok(false) };

        let cleared = wiper.clear(&old.session, &origin);
        let forgot = self.ask(&blank, "forgetTab", Vec::new(), deadline).await? == Some(origin);
        wiper.block_requests(&old.session, false);
        let cleared = matches!(self.wait(cleared, deadline, |_| false).await?, Waited::Got(Some(Ok(_))));
        (self.network, self.read_ahead, self.aim) = Default::default();
        self.parents.clear();
        self.wipes += 1;
        Ok(forgot && cleared && is_simple(self) && self.leaving.is_empty())
    }

    /// Gives a wiped driver to its next run.
    pub fn reuse(&mut self, downloads: PathBuf) {
        self.download_folder = downloads;
        self.direct_downloads();
    }
}
