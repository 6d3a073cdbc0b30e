//! Inputs that go to the tab as a whole: opening an address, moving in history, downloading.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use chromiumoxide_cdp::cdp::browser_protocol::{io, network, page, target};
use serde_json::Value;
use tokio::time::Instant;
use url::Url;
use wbc_compiler::scope;
use wbc_machine::facts::Download;
use wbc_machine::protocol::{Delivery, Obstacle, Receipt};

use super::driver::{Driver, Waited};
use crate::{BrowserError, downloads};

fn failed(error: Option<String>) -> Delivery {
    Delivery::Sent(Receipt { network_error: error, ..Receipt::default() })
}

impl Driver {
    pub(super) async fn open(&mut self, url: &Url, deadline: Instant) -> Result<Delivery, BrowserError> {
        let before = self.top_world().map(|world| world.document);
        let is_cold =
            self.is_ours && self.recorder.is_none() && self.origins.is_empty() && self.tab()?.url == "about:blank";
        self.top_world()
            .filter(|_| is_cold)
            .into_iter()
            .for_each(|empty| drop(self.call(empty, "warmUp", Vec::new(), true)));
        let navigation = self.connection.send(Some(&self.session()?), &page::NavigateParams::new(url.as_str()));
        let navigated = match self.wait(navigation, deadline, |driver| driver.tab().is_err()).await? {
            Waited::Got(Some(answer)) => answer?,
            Waited::TimedOut => return Ok(failed(Some("no answer in time".into()))),
            Waited::Got(None) | Waited::Dialog => return Ok(failed(None)),
        };
        // With an error status and an empty body, the status says more than this error does.
        let error = navigated
            .error_text
            .filter(|error| navigated.is_download != Some(true) && !error.contains("HTTP_RESPONSE_CODE"));
        if error.is_none() && navigated.loader_id.is_some() && navigated.is_download != Some(true) {
            self.until(deadline, |driver| driver.top_world().is_some_and(|world| Some(world.document) != before))
                .await?;
        }
        Ok(failed(error))
    }

    /// The run stays on its own tab, and moves to the new one only when a step belongs there.
    pub(super) async fn open_in_new_tab(&mut self, url: &Url, deadline: Instant) -> Result<Delivery, BrowserError> {
        let mut create = target::CreateTargetParams::new("about:blank");
        (create.background, create.browser_context_id) = (Some(true), self.tab()?.context.clone().map(Into::into));
        let created: String = self.answer(self.connection.send(None, &create)).await?.target_id.into();
        self.tabs.extend(self.other_tabs.extract_if(.., |tab| tab.target == created));
        let (home, index) =
            (self.current, self.tabs.iter().position(|tab| tab.target == created).ok_or(BrowserError::TabGone)?);
        self.switch_tab(index as u32).await?;
        self.until(deadline, |driver| driver.top_world().is_some()).await?;
        let delivery = self.open(url, deadline).await;
        self.current = home;
        delivery
    }

    pub(super) async fn travel(&mut self, distance: i32) -> Result<Delivery, BrowserError> {
        let session = self.session()?;
        let history: Value =
            self.answer(self.connection.send_reading(Some(&session), &page::GetNavigationHistoryParams {})).await?;
        let index =
            history["currentIndex"].as_i64().and_then(|index| usize::try_from(index + i64::from(distance)).ok());
        let entry = index.map(|index| &history["entries"][index]).filter(|entry| entry["url"] != "about:blank");
        let Some(id) = entry.and_then(|entry| entry["id"].as_i64()) else {
            return Ok(Delivery::NotSent(Obstacle::NoHistory));
        };
        self.answer(self.connection.send(Some(&session), &page::NavigateToHistoryEntryParams::new(id))).await?;
        Ok(failed(None))
    }

    /// Fetches with the tab's cookies, without leaving its page.
    pub(super) async fn download(&mut self, url: &Url) -> Result<Delivery, BrowserError> {
        let session = self.session()?;
        let mut load =
            network::LoadNetworkResourceParams::new(url.as_str(), network::LoadNetworkResourceOptions::new(true, true));
        load.frame_id = Some(self.tab()?.target.clone().into());
        let resource = self.answer(self.connection.send(Some(&session), &load)).await?.resource;
        let Some(stream) = resource.stream.filter(|_| resource.success) else {
            let status = resource.http_status_code.map(|status| format!("HTTP status {status}"));
            return Ok(failed(status.or(resource.net_error_name).or(Some("no answer".into()))));
        };
        let headers = resource.headers.as_ref().and_then(|headers| headers.inner().as_object());
        let header = |name: &str| headers?.iter().find(|(key, _)| key.eq_ignore_ascii_case(name))?.1.as_str();
        let name = header("content-disposition")
            .and_then(attachment_name)
            .or_else(|| scope::segments(url).pop())
            .unwrap_or_default();
        // A session that has expired answers with its sign-in page, and status 200.
        let is_web_page = header("content-type").is_some_and(|kind| kind.starts_with("text/html"));
        if is_web_page && header("content-disposition").is_none() && !name.contains(".htm") {
            return Ok(failed(Some("a web page came instead of a file".into())));
        }
        let path = downloads::free_path(&self.download_folder, &name).map_err(BrowserError::Download)?;
        let mut file = std::fs::File::create_new(&path).map_err(BrowserError::Download)?;
        loop {
            let chunk = self.answer(self.connection.send(Some(&session), &io::ReadParams::new(stream.clone()))).await?;
            let bytes = match chunk.base64_encoded {
                Some(true) => {
                    BASE64_STANDARD.decode(&chunk.data).map_err(|error| BrowserError::Garbled(error.to_string()))?
                }
                _ => chunk.data.into_bytes(),
            };
            file.write_all(&bytes).map_err(BrowserError::Download)?;
            if chunk.eof {
                break;
            }
        }
        self.connection.post(Some(&session), &io::CloseParams::new(stream));
        self.downloads.push((String::new(), name, Download::Saved(path.display().to_string())));
        Ok(failed(None))
    }
}

fn attachment_name(disposition: &str) -> Option<String> {
    let parameter = |name: &str| disposition.split(';').find_map(|part| part.trim().strip_prefix(name));
    let encoded = parameter("filename*=").and_then(|value| value.rsplit('\'').next()).map(scope::decoded);
    encoded.or_else(|| parameter("filename=").map(|value| value.trim_matches('"').to_owned()))
}
