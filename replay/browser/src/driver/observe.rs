//! Feeds the recorder while a person works in the browser.

use std::time::Duration;

use tokio::time::Instant;
use wbc_compiler::trace::evidence::Dialog;
use wbc_compiler::workflow::DialogKind;

use super::Driver;
use crate::protocol::Happening;
use crate::record::{Observation, Observed, Recording};
use crate::{BrowserError, Purpose};

const LAST_VIEW_LIMIT: Duration = Duration::from_secs(1);

impl Driver {
    pub fn recording(&self) -> Option<&Recording> {
        self.recorder.as_ref().map(|(_, recording)| recording)
    }

    /// Begins another piece of work in tabs that stay open. Nothing that has happened so far belongs to it.
    pub fn start_afresh(&mut self, purpose: Purpose) {
        self.take_events();
        self.network.forget();
        self.downloads.retain(|(.., download)| *download == wbc_machine::facts::Download::Running);
        self.recorder.iter_mut().for_each(|recorder| *recorder = (Instant::now(), Recording::default()));
        (self.purpose, self.read_ahead) = (purpose, None);
        // A person may have closed the tab that was in use.
        if self.tab().is_err() {
            self.current =
                self.tabs.iter().rposition(|tab| !tab.closed && tab.session.is_some()).unwrap_or(self.current);
        }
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
            let objects = self.ask(&world, "finish", Vec::new(), deadline).await.ok().flatten().unwrap_or(false);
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
    pub(super) fn take_for_recorder(&mut self, happening: &Happening) {
        match happening {
            Happening::Reported { session, context, payload } => {
                let Some(world) =
                    self.worlds.iter().find(|world| (&world.session, &world.context) == (session, context))
                else {
                    return;
                };
                let top = self.worlds.iter().find(|top| top.frame == self.top_frame_of(&world.frame));
                let message = serde_json::from_str(&wbc_compiler::json::without_lone_surrogates(payload));
                if let Some((top, message)) = top.zip(message.ok()) {
                    self.note(
                        &world.frame.clone(),
                        Observed::Page { document: world.document, top: top.document, message },
                    );
                }
            }
            Happening::SetOff { frame, url, through_history } => {
                let has_a_page = self
                    .tabs
                    .iter()
                    .any(|tab| tab.target == *frame && (tab.opener.is_none() || tab.url.starts_with("http")));
                if has_a_page && url.starts_with("http") {
                    self.note(frame, Observed::Navigation { url: url.clone(), through_history: *through_history });
                }
            }
            Happening::AskedToLeave { frame, url, .. } => self.note(frame, Observed::AskedToLeave(url.clone())),
            &Happening::DialogClosed { ref frame, accepted, ref text } => {
                let Some((_, open)) = self.dialog.clone().or(self.answered_dialog.take()) else { return };
                let text = (accepted && open.kind == DialogKind::Prompt).then(|| text.clone());
                self.note(frame, Observed::Dialog(Dialog { kind: open.kind, message: open.message, accepted, text }));
            }
            Happening::DownloadBegan { frame, .. } => self.note(frame, Observed::Download),
            Happening::TabGone { target, on_purpose: true } => self.note(target, Observed::TabClosed),
            _ => {}
        }
    }
}
