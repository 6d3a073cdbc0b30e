//! A tab that stays open from one job to the next, and that a person may use in between.

use std::path::PathBuf;
use std::time::Duration;

use url::Url;
use wbc_browser::{BrowserError, Camera, Driver, Place, Purpose};

use crate::browsers::Tab;
use crate::{Engine, Held, Helper, Job, Operator, Profile, RecordError, RunResult};

/// While idle, what was observed is forgotten this often.
const IDLE_ROUND: Duration = Duration::from_secs(5);

pub struct Session<'a> {
    engine: &'a Engine,
    place: Place,
    profile: Option<Profile>,
    downloads: PathBuf,
    /// Opened when it is needed, and again if a person has closed it.
    tab: Option<Tab>,
    /// When the demonstration that is being recorded began.
    lesson: Option<u64>,
}

impl Engine {
    pub fn session(&self, place: Place, profile: Option<Profile>, downloads: PathBuf) -> Session<'_> {
        Session { engine: self, place, profile, downloads, tab: None, lesson: None }
    }
}

impl Session<'_> {
    /// Of the tab that is in use.
    pub fn address(&self) -> Option<Url> {
        wbc_compiler::scope::web_url(self.tab.as_ref()?.driver.address()?)
    }

    /// Opens the tab, and in it an address that the person has given.
    pub async fn show(&mut self, url: Option<Url>) -> Result<(), RecordError> {
        crate::record::show(self.driver().await?, url).await
    }

    pub async fn camera(&mut self) -> Result<Camera, BrowserError> {
        self.driver().await?.camera()
    }

    pub async fn bring_to_front(&mut self) -> Result<(), BrowserError> {
        self.driver().await?.bring_to_front().await
    }

    /// Gives the trace too, unless no page was seen. The job's profile and folder for downloads are not used.
    pub async fn run(
        &mut self,
        job: Job,
        operator: &mut impl Operator,
        helper: &mut impl Helper,
        interrupt: impl Future<Output = ()>,
    ) -> Result<(RunResult, Option<String>), Held> {
        self.lesson = None;
        self.start_afresh();
        let job = Job { profile: self.profile.clone(), downloads: self.downloads.clone(), ..job };
        let ran =
            self.engine.run(&job, (Purpose::Rehearse, self.place, &mut self.tab), operator, helper, interrupt).await;
        if let Some(tab) = &mut self.tab {
            // This fails only if the tab is gone, and its fence with it.
            let _ = tab.driver.set_fence(None).await;
        }
        ran
    }

    /// Keeps up with the browser, whose new frames wait for the driver. It never ends, and may be dropped at any time.
    pub async fn idle(&mut self) -> ! {
        loop {
            if self.lesson.is_none() {
                self.start_afresh();
            }
            let Some(tab) = &mut self.tab else { std::future::pending::<!>().await };
            if tab.driver.observe(IDLE_ROUND).await.is_err() && self.lesson.is_some() {
                // What was shown so far can still be saved.
                std::future::pending::<!>().await;
            }
        }
    }

    /// Records what a person does from now on, while [`idle`](Self::idle) is awaited.
    pub async fn begin_lesson(&mut self) -> Result<(), BrowserError> {
        self.driver().await?.start_afresh(Purpose::Record);
        self.lesson = Some(crate::unix_ms());
        Ok(())
    }

    /// How many actions the lesson has so far.
    pub fn lesson_actions(&self) -> Option<usize> {
        self.lesson.and(self.tab.as_ref()?.driver.recording()).map(|recording| recording.actions())
    }

    /// Gives its trace.
    pub async fn end_lesson(&mut self) -> Option<String> {
        let (began, driver) = (self.lesson.take()?, &mut self.tab.as_mut()?.driver);
        driver.finish_recording().await;
        driver.recording()?.trace(began)
    }

    fn start_afresh(&mut self) {
        self.tab.iter_mut().for_each(|tab| tab.driver.start_afresh(Purpose::Rehearse));
        self.tab.take_if(|tab| tab.browser.is_gone() || tab.driver.address().is_none());
    }

    async fn driver(&mut self) -> Result<&mut Driver, BrowserError> {
        if self.lesson.is_none() {
            self.start_afresh();
        }
        let tab = match self.tab.take() {
            Some(tab) => tab,
            None => {
                self.engine
                    .browsers
                    .tab(Purpose::Rehearse, self.place, true, self.profile.as_ref(), self.downloads.clone())
                    .await?
            }
        };
        Ok(&mut self.tab.insert(tab).driver)
    }
}
