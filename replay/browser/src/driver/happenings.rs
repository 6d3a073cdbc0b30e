//! Keeps the driver's picture of tabs, frames, requests, dialogs and downloads up to date.

use std::fs;
use std::path::PathBuf;

use tokio::time::Instant;
use wbc_machine::facts::{Download, RequestKind};

use super::{Driver, Leaving, Tab};
use crate::protocol::{Happening, SentRequest, World};
use crate::record::Observed;
use crate::transport::Event;
use crate::{Purpose, downloads};

impl Driver {
    pub(super) fn take(&mut self, event: &Event) {
        self.protocol.decode(event).into_iter().for_each(|happening| self.apply(happening));
    }

    pub(super) fn apply(&mut self, happening: Happening) {
        if self.recorder.is_some() {
            self.take_for_recorder(&happening);
        }
        let mut may_show = true;
        match happening {
            Happening::TabSeen { target, url, opener, context } => {
                self.note_tab(Tab { target, opener, context, url, session: None, closed: false })
            }
            Happening::TabGone { target, on_purpose } => self.lose_tab(&target, on_purpose),
            Happening::FrameAttached { frame, parent } => drop(self.parents.insert(frame, parent)),
            Happening::FrameSession { session, has_document } => {
                self.protocol.prepare_frame(&session, self.setup(has_document))
            }
            Happening::FrameDetached(frame) => {
                self.leaving.remove(&frame);
                self.network.frame_left(&frame, None);
            }
            Happening::WorldCreated(world) => {
                self.last_document += 1;
                self.worlds.retain(|earlier| earlier.frame != world.frame);
                self.worlds.push(World { document: self.last_document, ..world });
            }
            Happening::WorldGone { unique } => self.worlds.retain(|world| world.unique != unique),
            Happening::SessionEmptied(session) => self.worlds.retain(|world| world.session != session),
            Happening::AskedToLeave { frame, url, in_place, reloads } => {
                let here = self.tabs.iter().find(|tab| tab.target == frame).map(|tab| tab.url.split('#').next());
                let only_scrolls = !reloads && url.contains('#') && here == Some(url.split('#').next());
                if in_place && url.starts_with("http") && !only_scrolls {
                    self.leaving.entry(frame).or_insert(Leaving::Requested(Instant::now()));
                }
            }
            Happening::Arrived { frame, loader, origin } => {
                self.leaving.remove(&frame);
                self.origins.extend(origin.filter(|origin| origin.starts_with("http")));
                self.network.frame_left(&frame, loader.as_deref());
            }
            // In a tab that was attached to on its way, this may be the only word of its arrival.
            Happening::StoppedLoading(frame) => self.leaving.retain(|id, leaving| {
                *id != frame || !matches!(leaving, Leaving::Fetching(request) if !self.network.is_pending(request))
            }),
            Happening::MovedWithin(frame) => {
                self.leaving.retain(|id, leaving| *id != frame || matches!(leaving, Leaving::Fetching(_)))
            }
            Happening::Loaded => {}
            Happening::DialogOpened { session, dialog } => self.dialog = Some((session, dialog)),
            Happening::DialogClosed { .. } => self.dialog = None,
            Happening::DownloadBegan { frame, id, name } => {
                self.leaving.remove(&frame);
                if self.is_in_current_tab(&frame) || self.tabs.iter().any(|tab| tab.target == frame) {
                    self.downloads.push((id, name, Download::Running));
                }
            }
            Happening::DownloadEnded { id, file } => self.keep_download(&id, file),
            Happening::DragIntercepted(data) => self.dragged = Some(data),
            other => {
                may_show = false;
                self.apply_quietly(other);
            }
        }
        self.changes += u64::from(may_show);
        for (frame, request) in self.network.take_log() {
            self.log_request(&request);
            if !self.network.is_forgotten(&request) {
                self.note(&frame, Observed::Request(request));
            }
        }
    }

    /// What is no reason in itself to look at the page again.
    fn apply_quietly(&mut self, happening: Happening) {
        match happening {
            Happening::RequestSent(sent) => self.note_request(sent),
            Happening::RequestAnswered { id, status } => self.network.answered(&id, status),
            Happening::RequestEnded { id, error, cancelled } => {
                // A download or an answer with no content ends a navigation with no new document. An error brings one.
                self.leaving.retain(|_, leaving| {
                    !(cancelled && matches!(leaving, Leaving::Fetching(request) if *request == id))
                });
                self.network.ended(&id, error.filter(|_| !cancelled));
            }
            Happening::RequestPaused { session, id, method, url, document_of } => {
                self.protocol.let_pass(&session, &id, self.judge_request(&method, &url, document_of.as_deref()))
            }
            Happening::SharedWorkerSeen { target, url, context, session } if self.may_have_started(&url, &context) => {
                match session {
                    Some(session) => self.protocol.prepare_frame(&session, self.setup(false)),
                    None => drop(self.protocol.attach(&target)),
                }
            }
            Happening::Logged(message) if self.recorder.is_some() => self.log_message(&message),
            _ => {}
        }
    }

    fn may_have_started(&self, worker: &str, context: &Option<String>) -> bool {
        let is_on_its_origin = |url: url::Url| self.origins.contains(&url.origin().ascii_serialization());
        self.tab().is_ok_and(|tab| tab.context == *context) && worker.parse().is_ok_and(is_on_its_origin)
    }

    fn note_request(&mut self, mut sent: SentRequest) {
        match sent.kind {
            Some(RequestKind::Frame) if self.tab().is_ok_and(|tab| tab.target == sent.frame) => {
                sent.kind = Some(RequestKind::Page);
                self.leaving.insert(sent.frame.clone(), Leaving::Fetching(sent.id.clone()));
            }
            Some(RequestKind::Frame) => drop(self.leaving.remove(&sent.frame)),
            _ => {}
        }
        self.network.started(sent);
    }

    fn keep_download(&mut self, id: &str, file: Option<PathBuf>) {
        let Some((_, name, download)) = self.downloads.iter_mut().find(|(known, ..)| known == id) else { return };
        let saved = |file: PathBuf| {
            let (from, to) = (self.download_folder.join(file), downloads::free_path(&self.download_folder, name).ok()?);
            // The browser's own folder may be on another disk.
            fs::rename(&from, &to).or_else(|_| fs::copy(&from, &to).and_then(|_| fs::remove_file(&from))).ok()?;
            Some(Download::Saved(to.display().to_string()))
        };
        *download = file.and_then(saved).unwrap_or(Download::Failed);
    }

    fn note_tab(&mut self, seen: Tab) {
        if let Some(tab) = self.tabs.iter_mut().chain(&mut self.other_tabs).find(|tab| tab.target == seen.target) {
            tab.url = seen.url;
        } else {
            // A person may open a tab by hand.
            let by_hand = self.purpose == Purpose::Record && !self.tabs.is_empty();
            let is_ours = by_hand || self.tabs.iter().any(|tab| Some(&tab.target) == seen.opener.as_ref());
            if is_ours { &mut self.tabs } else { &mut self.other_tabs }.push(seen);
        }
    }

    /// When a popup closes itself, the run is back on the tab that opened it.
    fn lose_tab(&mut self, target: &str, on_purpose: bool) {
        self.other_tabs.retain(|tab| tab.target != target);
        let Some(index) = self.tabs.iter().position(|tab| tab.target == target) else { return };
        self.tabs[index].closed = true;
        self.leaving.remove(target);
        self.worlds.retain(|world| world.frame != target);
        self.network.frame_left(target, None);
        let opener = self
            .tabs
            .iter()
            .position(|tab| Some(&tab.target) == self.tabs[index].opener.as_ref() && tab.session.is_some());
        self.current = opener.filter(|_| index == self.current && on_purpose).unwrap_or(self.current);
    }
}
