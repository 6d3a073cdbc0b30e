//! Recording a person.

use std::path::PathBuf;
use std::time::Duration;

use url::Url;
use wbc_browser::{BrowserError, Driver, Place, Purpose};
use wbc_machine::facts::{Query, Timing};
use wbc_machine::protocol::{Delivery, Input, Receipt};

use crate::{Engine, Profile};

/// How often the trace is saved while it changes, and so the most that killing `wbc` can lose.
const SAVE_EVERY: Duration = Duration::from_millis(500);
const OPEN_LIMIT: Duration = Duration::from_secs(60);

/// Where a recording goes.
pub trait TraceSink {
    /// The page is ready for the person.
    fn ready(&mut self);
    /// Replaces what was saved before.
    fn save(&mut self, trace: String) -> std::io::Result<()>;
}

#[derive(Debug, thiserror::Error)]
pub enum RecordError {
    #[error(transparent)]
    Browser(#[from] BrowserError),
    #[error("the page could not be opened: {0}")]
    Unreachable(String),
    #[error("cannot write the trace: {0}")]
    Save(#[from] std::io::Error),
    #[error("no web page was opened, so nothing was recorded")]
    Nothing,
}

/// Opens `start` because a person has asked for it, and waits for the tab's page.
pub(crate) async fn show(driver: &mut Driver, start: Option<Url>) -> Result<(), RecordError> {
    if let Some(url) = start
        && let Delivery::Sent(Receipt { network_error: Some(error), .. }) =
            driver.dispatch(&Input::Open(url), &Query::default(), OPEN_LIMIT).await?
    {
        return Err(RecordError::Unreachable(error));
    }
    driver.look(&Query::default(), Timing { wait: Duration::ZERO, limit: OPEN_LIMIT }).await?;
    Ok(())
}

impl Engine {
    /// A tab that takes a person's input, with `start` loaded.
    pub(crate) async fn open_for_person(
        &self,
        start: Option<Url>,
        profile: Option<&Profile>,
        downloads: PathBuf,
    ) -> Result<Driver, RecordError> {
        let mut driver = self.browsers.tab(Purpose::Record, Place::FirstTab, true, profile, downloads).await?.driver;
        show(&mut driver, start).await?;
        Ok(driver)
    }

    /// Records until `interrupt` resolves or the browser is gone, and gives the number of actions.
    pub async fn record(
        &self,
        start: Option<Url>,
        profile: Option<&Profile>,
        downloads: PathBuf,
        sink: &mut impl TraceSink,
        interrupt: impl Future<Output = ()>,
    ) -> Result<usize, RecordError> {
        let mut interrupt = std::pin::pin!(interrupt);
        let started_at = crate::unix_ms();
        let mut driver = tokio::select! {
            opened = self.open_for_person(start, profile, downloads) => opened?,
            () = &mut interrupt => return Err(RecordError::Nothing),
        };
        sink.ready();
        let mut saved = 0;
        loop {
            let goes_on = tokio::select! {
                observed = driver.observe(SAVE_EVERY) => observed.is_ok(),
                () = &mut interrupt => false,
            };
            if !goes_on {
                driver.finish_recording().await;
            }
            let recording = driver.recording().expect("the driver was made to record");
            let trace = (!goes_on || recording.len() != saved).then(|| recording.trace(started_at)).flatten();
            saved = recording.len();
            let written = trace.map(|trace| sink.save(trace)).transpose()?;
            if !goes_on {
                return written.map(|()| recording.actions()).ok_or(RecordError::Nothing);
            }
        }
    }
}
