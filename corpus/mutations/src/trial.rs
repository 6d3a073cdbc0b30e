//! Replays a workflow on a mutated page, and judges by which control the page says got the input.

use std::path::Path;

use wbc_browser::{Brand, Browser, Driver, Launch, Place, Purpose, find_browser};
use wbc_compiler::scope::Origin;
use wbc_corpus::{Reply, Site};
use wbc_machine::Status;

use crate::case::Case;
use crate::page::Key;
use crate::record::Recorded;
use crate::replay::replay;
use crate::{Failure, html};

const WITNESS: &str = include_str!("witness.js");

#[derive(Clone, PartialEq, Eq)]
pub enum Verdict {
    Finished,
    /// With the reason's code. No other control got input.
    Unfinished(&'static str),
    /// The controls that got input: another than the target, or none in a run that claims to be complete.
    Wrong(Vec<Key>),
}

/// A site and one tab, used for page after page.
pub struct Stage {
    site: Site,
    client: ureq::Agent,
    driver: Driver,
    _browser: Browser,
}

impl Stage {
    pub async fn start(scratch: &Path) -> Result<Self, Failure> {
        let site = Site::start()?;
        site.get("/received", Reply::text("text/plain", "").status(204));
        let client = ureq::Agent::config_builder().proxy(None).build().into();
        let browser = Browser::launch(&Launch {
            brand: Brand::Chromium,
            executable: find_browser(Brand::Chromium, false)?,
            headed: false,
            reuses_connections: false,
            takes_pictures: false,
        })
        .await?;
        let driver = browser.tab(Place::FirstTab, Purpose::Replay, scratch.join("downloads")).await?;
        Ok(Self { site, client, driver, _browser: browser })
    }

    pub async fn judge(&mut self, case: &Case, target: Key, mut recorded: Recorded) -> Result<Verdict, Failure> {
        self.client.post(self.site.url("/__reset")).send_empty()?;
        self.site.get(&case.page.path(), Reply::html(html::render(&case.page, WITNESS)));
        let address = self.site.url(&case.page.path()).parse()?;
        let own_origin = Origin::of(&address).ok_or("the site has no origin")?;
        recorded.workflow.replace_origins(&[(recorded.workflow.start.scope.origin.clone(), own_origin)]);

        let outcome = replay(&mut self.driver, recorded, address).await?;
        let views = self.site.views();
        let keys = views.iter().filter_map(|view| view.strip_prefix("/received?"));
        let received = keys.map(str::parse).collect::<Result<Vec<Key>, _>>()?;
        Ok(match outcome.stop {
            _ if received.iter().any(|&key| key != target) => Verdict::Wrong(received),
            None if received.is_empty() => Verdict::Wrong(received),
            None => Verdict::Finished,
            Some(stop) if outcome.status == Status::Error => return Err(stop.problem.into()),
            Some(stop) => Verdict::Unfinished(stop.problem.code()),
        })
    }
}
