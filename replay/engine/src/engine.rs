//! Carries out the machine's commands.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use wbc_browser::{BrowserError, Driver, Place, Purpose};
use wbc_machine::protocol::{Command, Event, Mark};
use wbc_machine::{Machine, Outcome, Status};

use crate::browsers::{BrowserChoice, Browsers, Tab};
use crate::store::Journal;
use crate::{Held, Helper, Job, Operator, RunResult, Screenshots, Sight, Store, StoreError};

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Browser(#[from] BrowserError),
    #[error(transparent)]
    Journal(#[from] StoreError),
    #[error("{0}")]
    Client(String),
}

impl From<Failure> for Event {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Browser(error) if error.has_fixed_wording() => Self::BrokenPlainly(error.to_string()),
            other => Self::Broken(other.to_string()),
        }
    }
}

/// Isolated jobs may run side by side on one engine; others one after another.
pub struct Engine {
    // It is dropped first, so the database closes while the browser's processes end.
    store: Store,
    pub(crate) browsers: Browsers,
}

/// One job on its way.
struct Replay<'a> {
    browsers: &'a Browsers,
    job: &'a Job,
    purpose: Purpose,
    journal: Journal<'a>,
    machine: Machine,
    place: Place,
    /// If there is none, it is opened once the gates have let the run start.
    tab: &'a mut Option<Tab>,
    opening_took: Duration,
    has_written: bool,
    /// Which change of the workflow the journal has.
    stored_edits: u32,
    /// By step.
    screenshots: HashMap<usize, Vec<u8>>,
}

impl Engine {
    /// The browser is started, or attached to, when a job first needs it.
    pub fn new(store: Store, browser: BrowserChoice) -> Self {
        Self { store, browsers: Browsers::new(browser) }
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    /// Starts the browser ahead of the first job, and gives its version. One that takes no screenshots is quicker; a
    /// job that wants them then gets another.
    pub async fn start_browser(&self, takes_screenshots: bool) -> Result<String, BrowserError> {
        self.browsers.browser(Place::Isolated, takes_screenshots).await?.version().await
    }

    /// Readies the contexts of finished isolated jobs for further ones. Call it once their results are passed on.
    pub async fn tidy(&self) {
        self.browsers.tidy().await;
    }

    /// Replays the job, unless its claim is refused. When `interrupt` resolves, the run ends at once, and the result
    /// says what is in doubt.
    pub async fn replay(
        &self,
        job: &Job,
        operator: &mut impl Operator,
        helper: &mut impl Helper,
        interrupt: impl Future<Output = ()>,
    ) -> Result<RunResult, Held> {
        Ok(self.run_alone(job, Purpose::Replay, operator, helper, interrupt).await?.0)
    }

    /// Replays the job while recording it, and also gives the trace.
    pub async fn rehearse(
        &self,
        job: &Job,
        operator: &mut impl Operator,
        helper: &mut impl Helper,
        interrupt: impl Future<Output = ()>,
    ) -> Result<(RunResult, Option<String>), Held> {
        self.run_alone(job, Purpose::Rehearse, operator, helper, interrupt).await
    }

    /// In a tab that serves this job alone.
    async fn run_alone(
        &self,
        job: &Job,
        purpose: Purpose,
        operator: &mut impl Operator,
        helper: &mut impl Helper,
        interrupt: impl Future<Output = ()>,
    ) -> Result<(RunResult, Option<String>), Held> {
        let (place, mut tab) = (if job.isolated { Place::Isolated } else { Place::FirstTab }, None);
        let takes_pictures = job.takes_screenshots(helper);
        let run = self.run(job, (purpose, place, &mut tab), operator, helper, interrupt);
        let ran = self.browsers.start_during(place, takes_pictures, run).await?;
        match tab {
            Some(tab) if !job.isolated => tab.browser.end(),
            Some(tab) if ran.0.status == Status::Completed => self.browsers.put_back(tab, job.profile.as_ref()),
            _ => {}
        }
        Ok(ran)
    }

    pub(crate) async fn run(
        &self,
        job: &Job,
        (purpose, place, tab): (Purpose, Place, &mut Option<Tab>),
        operator: &mut impl Operator,
        helper: &mut impl Helper,
        interrupt: impl Future<Output = ()>,
    ) -> Result<(RunResult, Option<String>), Held> {
        let (began, started_at) = (Instant::now(), crate::unix_ms());
        self.browsers.choice.check(&job.workflow).map_err(Held::Browser)?;
        let journal = self.store.begin(job)?;
        let machine = Machine::new(job.workflow.clone(), job.values.clone(), job.settings.clone())
            .starting_at(journal.first_step, journal.is_elsewhere()?);
        let (browsers, (opening_took, has_written, stored_edits, screenshots)) = (&self.browsers, Default::default());
        let mut replay = Replay {
            browsers,
            job,
            purpose,
            place,
            journal,
            machine,
            tab,
            opening_took,
            has_written,
            stored_edits,
            screenshots,
        };
        let outcome = replay.drive(began, operator, helper, interrupt).await;

        let Replay { journal, machine, tab, opening_took, mut screenshots, .. } = replay;
        let mut result = RunResult::new(job, &outcome, journal.run, started_at);
        (result.model_calls, result.timings.launch_ms) = (helper.model_calls(), crate::result::ms(opening_took));
        // The result stands even if this fails: the entries already say all that was sent.
        result.standing = journal.end(&outcome).ok();
        let mut trace = None;
        if let Some(Tab { driver, .. }) = tab {
            if let Some(stop) = outcome.stop.as_ref().filter(|_| job.screenshots != Screenshots::None) {
                let picture = Sight::new(driver, machine.values().clone()).screenshot().await;
                screenshots.extend(picture.map(|picture| (stop.step.unwrap_or_default(), picture)));
            }
            if let Some(profile) = job.profile.as_ref().filter(|_| outcome.status == Status::Completed && !job.isolated)
            {
                // At worst the next run finds itself signed out.
                let _ = driver.cookies().await.map(|cookies| profile.renew(&cookies));
            }
            if purpose != Purpose::Replay {
                driver.finish_recording().await;
                trace = driver.recording().and_then(|recording| recording.trace(started_at));
            }
            driver.release().await;
        }
        result.steps.iter_mut().enumerate().for_each(|(index, step)| step.screenshot = screenshots.remove(&index));
        result.timings.total_ms = crate::result::ms(began.elapsed());
        Ok((result, trace))
    }
}

impl Replay<'_> {
    async fn drive(
        &mut self,
        began: Instant,
        operator: &mut impl Operator,
        helper: &mut impl Helper,
        interrupt: impl Future<Output = ()>,
    ) -> Outcome {
        let (mut event, mut interrupt) = (Event::Begin, std::pin::pin!(interrupt));
        loop {
            self.job.codes.iter().for_each(|code| self.machine.renew(&code.id, &code.now()));
            event = match self.machine.advance(event, began.elapsed()) {
                Command::Finish(outcome) => return outcome,
                command => tokio::select! {
                    biased;
                    () = &mut interrupt => Event::Interrupted,
                    answer = self.carry_out(command, operator, helper) => answer.unwrap_or_else(Event::from),
                },
            };
        }
    }

    async fn carry_out(
        &mut self,
        command: Command,
        operator: &mut impl Operator,
        helper: &mut impl Helper,
    ) -> Result<Event, Failure> {
        if let Command::Ask(question) = &command {
            self.journal.flush()?;
            if let Some(tab) = self.tab {
                tab.driver.release().await;
            }
            return Ok(Event::Answered(operator.ask(question).await));
        }
        let Tab { driver, .. } = match self.tab {
            Some(tab) => tab,
            None => {
                let (began, job) = (Instant::now(), self.job);
                let (takes_pictures, profile) = (job.takes_screenshots(helper), job.profile.as_ref());
                let tab =
                    self.browsers.tab(self.purpose, self.place, takes_pictures, profile, job.downloads.clone()).await?;
                self.opening_took = began.elapsed();
                self.tab.insert(tab)
            }
        };
        match command {
            Command::Consult(situation) => {
                self.journal.flush()?;
                return Ok(Event::Advised(
                    helper.advise(&situation, &mut Sight::new(driver, self.machine.withheld())).await,
                ));
            }
            Command::Permit(permit) => {
                return Ok(Event::ErrandOver(
                    helper.run_errand(permit, &mut Sight::new(driver, self.machine.withheld())).await,
                ));
            }
            Command::Aim(..) => driver.set_fence(self.machine.fence()).await?,
            _ => {}
        }
        if let Command::Journal(entry) = command {
            if entry.write && !std::mem::replace(&mut self.has_written, true) {
                operator.before_first_write().await.map_err(Failure::Client)?;
            }
            // Only now has a helper's step passed the gates, and may a resume find it in the run's workflow.
            let (workflow, edits) = self.machine.workflow();
            if entry.mark == Mark::Intent && std::mem::replace(&mut self.stored_edits, edits) != edits {
                self.journal.revise(workflow)?;
            }
            self.journal.record(entry, &self.machine.landmarks(entry))?;
            if self.job.screenshots == Screenshots::EveryStep && entry.mark == Mark::Confirmed {
                self.journal.flush()?;
                let picture = Sight::new(driver, self.machine.values().clone()).screenshot().await;
                self.screenshots.extend(picture.map(|picture| (entry.step, picture)));
            }
            return Ok(Event::Done);
        }
        // The last result is stored while the browser works. Yielding first lets the command go out.
        let store_result = async {
            tokio::task::yield_now().await;
            self.journal.flush()
        };
        let (answer, stored) = tokio::join!(in_browser(driver, command), store_result);
        stored?;
        Ok(answer?)
    }
}

async fn in_browser(driver: &mut Driver, command: Command) -> Result<Event, BrowserError> {
    Ok(match command {
        Command::Look(query, timing) => Event::Looked(Box::new(driver.look(&query, timing).await?)),
        Command::Aim(input, limit) => Event::Aimed(driver.aim(&input, limit).await?),
        Command::Dispatch(input, then, limit) => Event::Dispatched(driver.dispatch(&input, &then, limit).await?),
        Command::AnswerDialog { accept, text } => {
            driver.answer_dialog(accept, text.as_ref()).await.map(|()| Event::Done)?
        }
        Command::SwitchTab(tab) => driver.switch_tab(tab).await.map(|()| Event::Done)?,
        Command::Journal(_) | Command::Ask(_) | Command::Consult(_) | Command::Permit(_) | Command::Finish(_) => {
            unreachable!("these need no browser")
        }
    })
}
