//! `/screenshot` and `/record`, as commands and at the end of a prompt.

use wbc_engine::{Session, Shot};

use super::Line;
use crate::capture::{self, Medium, Transcriber, Video};
use crate::error::Result;
use crate::{Chat, ChatError, files};

impl Chat<'_> {
    /// If what was to be captured cannot begin, the prompt is not sent.
    pub(super) async fn send(&self, session: &mut Session<'_>, message: &str, preface: &str) -> Result<()> {
        let (prompt, suffix) = capture::split_suffix(message)?;
        if prompt.is_empty() {
            return Ok(());
        }
        self.check_no_lesson()?;
        self.home.settings()?.provider()?;
        let camera = session.camera().await?;
        self.camera.replace(Some(camera.clone()));
        let wrote = |path: std::path::PathBuf| self.home.console.note(&format!("Wrote {}", path.display()));
        match suffix {
            None => self.take_turn(session, prompt, preface).await,
            Some((Medium::Pictures, stem)) => {
                wrote(files::write(&stem, "-before.png", camera.picture(Shot::Viewport).await?)?);
                let turn = self.take_turn(session, prompt, preface).await;
                let after =
                    async { files::write(&stem, "-after.png", session.camera().await?.picture(Shot::Viewport).await?) }
                        .await;
                turn.and(after.map(wrote))
            }
            Some((Medium::Video, stem)) => {
                let video = Video::start(&stem, Some(camera), None).await?;
                let turn = self.take_turn(session, prompt, preface).await;
                turn.and(video.stop(wrote).await)
            }
        }
    }

    /// Gives what to show.
    pub(super) async fn screenshot(&self, full_page: bool) -> Result<String> {
        let camera = self.camera.borrow().clone().ok_or(ChatError::NotNow("no tab is open yet"))?;
        let png = camera.picture(if full_page { Shot::FullPage } else { Shot::Viewport }).await?;
        Ok(format!("Wrote {}", files::write(&capture::dated("screenshot"), ".png", png)?.display()))
    }

    pub(super) async fn record(&self, session: &mut Session<'_>, line: &Line<'_>) -> Result<()> {
        let is_recording = self.video.borrow().is_some();
        match (is_recording, line.first().0) {
            (true, "" | "stop") => return self.stop_video().await,
            (true, _) => return Err(ChatError::NotNow("a recording is under way; /record --stop ends it")),
            (false, "stop") => return Err(ChatError::NotNow("nothing is being recorded")),
            (false, _) => {}
        }
        let transcriber = line.has("transcribe").then(|| Transcriber::of(&self.home.settings()?)).transpose()?;
        let camera = if line.has("full-screen") { None } else { Some(session.camera().await?) };
        let mut video = Video::start(&capture::dated("recording"), camera, transcriber).await?;
        video.is_shown = !line.has("hide-recording-indicator");
        self.video.replace(Some(video));
        self.home.console.note("Recording. /record --stop ends it.");
        Ok(())
    }

    pub(crate) async fn stop_video(&self) -> Result<()> {
        let Some(video) = self.video.take() else { return Ok(()) };
        video.stop(|path| self.home.console.show(&format!("Wrote {}", path.display()))).await
    }
}
