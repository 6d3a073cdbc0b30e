//! A picture of the tab, with what is where in it.

use std::rc::Rc;
use std::time::Duration;

use serde::Deserialize;
use tokio::time::Instant;

use super::{Driver, Waited};
use crate::protocol::{Protocol, unless_refused};
use crate::{BrowserError, Shot, in_time};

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

/// Takes pictures of one tab as it is, with nothing painted over, while its driver is busy.
#[derive(Clone)]
pub struct Camera {
    protocol: Rc<dyn Protocol>,
    session: String,
}

impl Camera {
    pub async fn picture(&self, shot: Shot) -> Result<Vec<u8>, BrowserError> {
        in_time(self.protocol.picture(&self.session, shot)).await
    }
}

impl Driver {
    /// For the current tab.
    pub fn camera(&self) -> Result<Camera, BrowserError> {
        Ok(Camera { protocol: self.protocol.clone(), session: self.session()? })
    }

    /// `None` if the page is blocked, or does not hold still for long enough that the regions fit the picture.
    pub async fn screenshot(&mut self) -> Result<Option<Screenshot>, BrowserError> {
        let deadline = Instant::now() + LIMIT;
        let Some(world) = self.top_world().cloned() else { return Ok(None) };
        let mut before: Option<Vec<Region>> = self.ask(&world, "regions", Vec::new(), deadline).await?;
        for _ in 0..TRIES {
            let capture = self.protocol.picture(&self.session()?, Shot::Viewport);
            let Waited::Got(Some(answer)) = self.wait(capture, deadline, |driver| driver.tab().is_err()).await? else {
                break;
            };
            let png = unless_refused(answer)?;
            let after = self.ask(&world, "regions", Vec::new(), deadline).await?;
            if before == after {
                return Ok(png.zip(after).map(|(png, regions)| Screenshot { png, regions }));
            }
            before = after;
        }
        Ok(None)
    }
}
