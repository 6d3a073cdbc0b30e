//! Holding back the requests that the machine forbids, whatever in the page makes them.

use wbc_machine::help::Fence;

use super::Driver;
use crate::BrowserError;
use crate::protocol::Passage;

impl Driver {
    /// It holds in the current tab from now on. `None` lifts it.
    pub async fn set_fence(&mut self, fence: Option<Fence>) -> Result<(), BrowserError> {
        if fence.is_some() || self.fence.is_some() {
            self.fence = fence.clone().or(self.fence.take());
            self.answer(self.protocol.pause_requests(&self.session()?, fence.is_some())).await?;
            self.fence = fence;
        }
        Ok(())
    }

    /// With no fence, requests are paused only while a sign-in is restored.
    pub(super) fn judge_request(&self, method: &str, url: &str, document_of: Option<&str>) -> Passage {
        let is_top_document = self.tabs.iter().any(|tab| Some(tab.target.as_str()) == document_of);
        match &self.fence {
            None => Passage::AnswerWithEmptyPage,
            Some(fence) if fence.allows(method, url, is_top_document) => Passage::Allow,
            Some(_) => Passage::Abort,
        }
    }
}
