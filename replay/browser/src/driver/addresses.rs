//! Inputs that go to the tab as a whole: opening an address, moving in history, downloading.

use std::io::Write;

use tokio::time::Instant;
use url::Url;
use wbc_compiler::scope;
use wbc_machine::facts::Download;
use wbc_machine::protocol::{Delivery, Obstacle, Receipt};

use super::{Driver, Waited};
use crate::protocol::Fetched;
use crate::{BrowserError, downloads};

fn sent(network_error: Option<String>) -> Delivery {
    Delivery::Sent(Receipt { network_error, ..Receipt::default() })
}

impl Driver {
    pub(super) async fn open(&mut self, url: &Url, deadline: Instant) -> Result<Delivery, BrowserError> {
        let before = self.top_world().map(|world| world.document);
        let navigation = self.protocol.navigate(&self.session()?, url);
        let navigated = match self.wait(navigation, deadline, |driver| driver.tab().is_err()).await? {
            Waited::Got(Some(answer)) => answer?,
            Waited::TimedOut => return Ok(sent(Some("no answer in time".into()))),
            Waited::Got(None) | Waited::Dialog => return Ok(sent(None)),
        };
        if navigated.error.is_none() && navigated.brings_document {
            self.until(deadline, |driver| driver.top_world().is_some_and(|world| Some(world.document) != before))
                .await?;
        }
        Ok(sent(navigated.error))
    }

    /// The run stays on its own tab, and moves to the new one only when a step belongs there.
    pub(super) async fn open_in_new_tab(&mut self, url: &Url, deadline: Instant) -> Result<Delivery, BrowserError> {
        let home = self.current;
        let created = self.answer(self.protocol.create_tab(self.tab()?.context.as_deref(), true)).await?;
        self.take_tab_where(|tab| tab.target == created).await?;
        self.until(deadline, |driver| driver.top_world().is_some()).await?;
        let delivery = self.open(url, deadline).await;
        self.switch_tab(home as u32).await?;
        delivery
    }

    pub(super) async fn travel(&mut self, distance: i32) -> Result<Delivery, BrowserError> {
        let went = self.answer(self.protocol.travel(&self.session()?, distance)).await?;
        Ok(if went { sent(None) } else { Delivery::NotSent(Obstacle::NoHistory) })
    }

    pub(super) async fn download(&mut self, url: &Url) -> Result<Delivery, BrowserError> {
        let Some(top) = self.top_world() else { return Ok(Delivery::NotSent(Obstacle::Gone)) };
        let Fetched { content_type, disposition, mut next_part } =
            match self.answer(self.protocol.fetch_file(top, url)).await? {
                Ok(fetched) => fetched,
                Err(why) => return Ok(sent(Some(why))),
            };
        let name =
            disposition.as_deref().and_then(attachment_name).or_else(|| scope::segments(url).pop()).unwrap_or_default();
        // A session that has expired answers with its sign-in page, and status 200.
        let is_web_page = content_type.is_some_and(|kind| kind.starts_with("text/html"));
        if is_web_page && disposition.is_none() && !name.contains(".htm") {
            return Ok(sent(Some("a web page came instead of a file".into())));
        }
        let path = downloads::free_path(&self.download_folder, &name).map_err(BrowserError::Download)?;
        let mut file = std::fs::File::create_new(&path).map_err(BrowserError::Download)?;
        while let Some(part) = Some(self.answer(next_part()).await?).filter(|part| !part.is_empty()) {
            file.write_all(&part).map_err(BrowserError::Download)?;
        }
        self.downloads.push((String::new(), name, Download::Saved(path.display().to_string())));
        Ok(sent(None))
    }
}

fn attachment_name(disposition: &str) -> Option<String> {
    let parameter = |name: &str| disposition.split(';').find_map(|part| part.trim().strip_prefix(name));
    let encoded = parameter("filename*=").and_then(|value| value.rsplit('\'').next()).map(scope::decoded);
    encoded.or_else(|| parameter("filename=").map(|value| value.trim_matches('"').to_owned()))
}
