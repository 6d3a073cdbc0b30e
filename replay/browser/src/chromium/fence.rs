//! Holding back the requests that the machine forbids, whatever in the page makes them.

use chromiumoxide_cdp::cdp::browser_protocol::fetch;
use chromiumoxide_cdp::cdp::browser_protocol::network::{ErrorReason, ResourceType};
use serde_json::Value;
use wbc_machine::help::Fence;

use super::driver::Driver;
use crate::BrowserError;

impl Driver {
    /// It holds in the current tab from now on.
    pub async fn set_fence(&mut self, fence: Fence) -> Result<(), BrowserError> {
        self.fence = Some(fence);
        let kinds = [ResourceType::Document, ResourceType::Xhr, ResourceType::Fetch, ResourceType::Ping];
        let patterns = kinds.map(|kind| fetch::RequestPattern { resource_type: Some(kind), ..Default::default() });
        let enable = fetch::EnableParams { patterns: Some(patterns.into()), ..Default::default() };
        self.answer(self.connection.send(Some(&self.session()?), &enable)).await.map(drop)
    }

    pub(super) fn judge_request(&self, session: &str, paused: &Value) {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let (id, request) = (text(&paused["requestId"]), &paused["request"]);
        let is_top_document =
            paused["resourceType"] == "Document" && self.tabs.iter().any(|tab| paused["frameId"] == tab.target);
        if self
            .fence
            .as_ref()
            .is_some_and(|fence| fence.allows(&text(&request["method"]), &text(&request["url"]), is_top_document))
        {
            self.connection.post(Some(session), &fetch::ContinueRequestParams::new(id));
        } else {
            // An aborted navigation leaves the tab on its page.
            self.connection.post(Some(session), &fetch::FailRequestParams::new(id, ErrorReason::Aborted));
        }
    }
}
