//! Feeds the recorder while a person works in the browser.

use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::{browser, page, target};
use chromiumoxide_cdp::cdp::js_protocol::runtime;
use serde_json::Value;
use tokio::time::Instant;
use wbc_compiler::trace::evidence::Dialog;

use super::driver::Driver;
use crate::BrowserError;
use crate::record::{Observation, Observed, Recording};

pub(super) const BINDING: &str = "wbcRecord";
const LAST_VIEW_LIMIT: Duration = Duration::from_secs(1);

impl Driver {
    pub fn recording(&self) -> Option<&Recording> {
        self.recorder.as_ref().map(|(_, recording)| recording)
    }

    /// Takes in what happens for this long. An error means that the browser or its last tab is gone.
    pub async fn observe(&mut self, duration: Duration) -> Result<(), BrowserError> {
        let deadline = Instant::now() + duration;
        while let Ok(event) = tokio::time::timeout_at(deadline, self.events.recv()).await {
            self.take(&event.ok_or(BrowserError::Closed)?);
            if self.tabs.iter().all(|tab| tab.closed) {
                return Err(BrowserError::TabGone);
            }
            let unattached = self.tabs.iter().position(|tab| tab.session.is_none() && !tab.closed);
            if let Some(index) = unattached {
                // A popup may close again before it can be attached to.
                self.tabs[index].closed |= self.attach(index).await.is_err();
            }
        }
        Ok(())
    }

    /// Takes a last view of every tab that still answers.
    pub async fn finish_recording(&mut self) {
        let deadline = Instant::now() + LAST_VIEW_LIMIT;
        let tops: Vec<_> =
            self.worlds.iter().filter(|world| self.tabs.iter().any(|tab| tab.target == world.frame)).cloned().collect();
        for world in tops {
            let objects = self.ask(&world, "finish", &[], deadline).await.ok().flatten().unwrap_or(false);
            self.recorder.iter_mut().for_each(|(_, recording)| recording.warns_on_close |= objects);
        }
    }

    pub(super) fn note(&mut self, frame: &str, what: Observed) {
        let top = self.top_frame_of(frame);
        let tab = self.tabs.iter().position(|tab| tab.target == top);
        if let Some(((began, recording), tab)) = self.recorder.as_mut().zip(tab) {
            recording.observations.push(Observation { at: began.elapsed(), tab, what });
        }
    }

    /// Sees each event before the driver's own picture changes.
    pub(super) fn take_for_recorder(&mut self, method: &str, session: &str, params: &Value) {
        let text = |key: &str| params[key].as_str().unwrap_or_default();
        match method {
            runtime::EventBindingCalled::IDENTIFIER => {
                let Some(world) = self
                    .worlds
                    .iter()
                    .find(|world| world.session == session && params["executionContextId"] == world.context)
                else {
                    return;
                };
                let top = self.worlds.iter().find(|top| top.frame == self.top_frame_of(&world.frame));
                let message = serde_json::from_str(&wbc_compiler::json::without_lone_surrogates(text("payload")));
                if let Some((top, message)) = top.zip(message.ok()) {
                    self.note(
                        &world.frame.clone(),
                        Observed::Page { document: world.document, top: top.document, message },
                    );
                }
            }
            page::EventFrameStartedNavigating::IDENTIFIER => {
                let frame = text("frameId");
                let has_a_page = self
                    .tabs
                    .iter()
                    .any(|tab| tab.target == frame && (tab.opener.is_none() || tab.url.starts_with("http")));
                if has_a_page && text("url").starts_with("http") {
                    self.note(
                        frame,
                        Observed::Navigation {
                            url: text("url").to_owned(),
                            through_history: text("navigationType").starts_with("history"),
                        },
                    );
                }
            }
            page::EventFrameRequestedNavigation::IDENTIFIER => {
                self.note(text("frameId"), Observed::AskedToLeave(text("url").to_owned()))
            }
            page::EventJavascriptDialogClosed::IDENTIFIER => {
                let Some((_, open)) = self.dialog.clone().or(self.answered_dialog.take()) else { return };
                let (accepted, is_prompt) =
                    (params["result"] == true, open.kind == wbc_compiler::workflow::DialogKind::Prompt);
                let answer = (accepted && is_prompt).then(|| text("userInput").to_owned());
                self.note(
                    text("frameId"),
                    Observed::Dialog(Dialog { kind: open.kind, message: open.message, accepted, text: answer }),
                );
            }
            browser::EventDownloadWillBegin::IDENTIFIER => self.note(text("frameId"), Observed::Download),
            target::EventTargetDestroyed::IDENTIFIER => self.note(text("targetId"), Observed::TabClosed),
            _ => {}
        }
    }
}
