//! A picture of the tab, with what is where in it.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use chromiumoxide_cdp::cdp::browser_protocol::page::CaptureScreenshotParams;
use serde::Deserialize;
use tokio::time::Instant;

use super::driver::{Driver, Waited, unless_refused};
use crate::BrowserError;

const LIMIT: Duration = Duration::from_secs(3);
const TRIES: usize = 3;

/// It shows values until its regions are painted over.
pub struct Screenshot {
    pub png: Vec<u8>,
    pub regions: Vec<Region>,
}

#[derive(PartialEq, Deserialize)]
pub struct Region {
    /// Left, top, right and bottom, in the picture's pixels.
    pub boxes: Vec<[f64; 4]>,
    /// `None` for a field, and for content that cannot be read.
    pub text: Option<String>,
}

impl Driver {
    /// `None` if the page is blocked, or does not hold still for long enough that the regions fit the picture.
    pub async fn screenshot(&mut self) -> Result<Option<Screenshot>, BrowserError> {
        let deadline = Instant::now() + LIMIT;
        let Some(world) = self.top_world().cloned() else { return Ok(None) };
        let mut before: Option<Vec<Region>> = self.ask(&world, "regions", &[], deadline).await?;
        for _ in 0..TRIES {
            let capture = self.connection.send(Some(&self.session()?), &CaptureScreenshotParams::default());
            let Waited::Got(Some(answer)) = self.wait(capture, deadline, |driver| driver.tab().is_err()).await? else {
                break;
            };
            let png =
                unless_refused(answer)?.and_then(|picture| BASE64_STANDARD.decode(String::from(picture.data)).ok());
            let after = self.ask(&world, "regions", &[], deadline).await?;
            if before == after {
                return Ok(png.zip(after).map(|(png, regions)| Screenshot { png, regions }));
            }
            before = after;
        }
        Ok(None)
    }
}
