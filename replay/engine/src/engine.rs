//! Carries out the machine's commands.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use url::Url;
use wbc_browser::{Browser, BrowserError, Driver, Launch, Purpose, find_browser};
use wbc_compiler::Workflow;
use wbc_machine::protocol::{Command, Event};
use wbc_machine::{Consent, Machine, Question, Settings, Start, Values};

use crate::RunResult;
use crate::journal::{Journal, JournalError};

pub enum BrowserChoice {
    /// A new browser with a throwaway profile.
    Launch { headed: bool },
    /// The first tab of a running browser, which is left open.
    Attach(Url),
}

pub struct Job {
    pub workflow: Workflow,
    pub values: Values,
    /// The page to open first; `None` works in the tab as it is.
    pub start_url: Option<Url>,
    pub timeout: Duration,
    pub consent: Consent,
    /// The folder for this run's downloads. It is made when the first one comes.
    pub downloads: PathBuf,
}

/// Whoever can answer the gates' questions.
pub trait Operator {
    /// `None` if nobody can answer.
    fn ask(&mut self, question: &Question) -> impl Future<Output = Option<bool>>;
}

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Browser(#[from] BrowserError),
    #[error(transparent)]
    Journal(#[from] JournalError),
}

pub struct Engine {
    home: PathBuf,
    browser: BrowserChoice,
}

/// What a run holds once the gates have let it start. The browser is dropped last.
struct Session {
    journal: Journal,
    driver: Driver,
    _browser: Browser,
    took: Duration,
}

impl Engine {
    pub fn new(home: PathBuf, browser: BrowserChoice) -> Self {
        Self { home, browser }
    }

    /// Replays the job. When `interrupt` resolves, the run ends at once, and the result says what is in doubt.
    pub async fn replay(
        &self,
        job: Job,
        operator: &mut impl Operator,
        interrupt: impl Future<Output = ()>,
    ) -> RunResult {
        self.run(job, Purpose::Replay, operator, interrupt).await.0
    }

    /// Replays the job while recording it, and also gives the trace.
    pub async fn rehearse(
        &self,
        job: Job,
        operator: &mut impl Operator,
        interrupt: impl Future<Output = ()>,
    ) -> (RunResult, Option<String>) {
        self.run(job, Purpose::Record, operator, interrupt).await
    }

    async fn run(
        &self,
        job: Job,
        purpose: Purpose,
        operator: &mut impl Operator,
        interrupt: impl Future<Output = ()>,
    ) -> (RunResult, Option<String>) {
        let began = Instant::now();
        let settings = Settings {
            start: job.start_url.clone().map_or(Start::OpenTab, Start::At),
            timeout: job.timeout,
            consent: job.consent,
        };
        let mut machine = Machine::new(job.workflow.clone(), job.values.clone(), settings);
        let (mut session, mut event, mut interrupt) = (None, Event::Begin, std::pin::pin!(interrupt));
        let outcome = loop {
            event = match machine.advance(event, began.elapsed()) {
                Command::Finish(outcome) => break outcome,
                command => tokio::select! {
                    biased;
                    () = &mut interrupt => Event::Interrupted,
                    answer = self.carry_out(command, &job, purpose, &mut session, operator) => {
                        answer.unwrap_or_else(|failure| Event::Broken(failure.to_string()))
                    }
                },
            };
        };
        let launch = session.as_ref().map_or(Duration::ZERO, |session: &Session| session.took);
        let mut trace = None;
        if let Some(Session { journal, mut driver, _browser, .. }) = session {
            if purpose == Purpose::Record {
                driver.finish_recording().await;
                trace = driver.recording().and_then(|recording| recording.trace(crate::unix_ms()));
            }
            driver.release().await;
            let ended = outcome.clone();
            let closing = tokio::task::spawn_blocking(move || journal.end(&ended));
            drop(_browser);
            // The result stands even if this fails: the entries already say all that was sent.
            let _ = closing.await;
        }
        (RunResult::new(&job.workflow, outcome, job.downloads, launch, began.elapsed()), trace)
    }

    async fn carry_out(
        &self,
        command: Command,
        job: &Job,
        purpose: Purpose,
        session: &mut Option<Session>,
        operator: &mut impl Operator,
    ) -> Result<Event, Failure> {
        if let Command::Ask(question) = &command {
            return Ok(Event::Answered(operator.ask(question).await));
        }
        let Session { journal, driver, .. } = match session {
            Some(session) => session,
            None => session.insert(self.start(job, purpose).await?),
        };
        Ok(match command {
            Command::Look(query, timing) => Event::Looked(Box::new(driver.look(&query, timing).await?)),
            Command::Aim(input, limit) => Event::Aimed(driver.aim(&input, limit).await?),
            Command::Dispatch(input, then, limit) => Event::Dispatched(driver.dispatch(&input, &then, limit).await?),
            Command::Journal(entry) => journal.record(&job.workflow, entry).map(|()| Event::Done)?,
            Command::AnswerDialog { accept, text } => {
                driver.answer_dialog(accept, text.as_ref()).await.map(|()| Event::Done)?
            }
            Command::SwitchTab(tab) => driver.switch_tab(tab).await.map(|()| Event::Done)?,
            Command::Ask(_) | Command::Finish(_) => unreachable!("handled by the callers"),
        })
    }

    pub(crate) async fn browser(&self) -> Result<Browser, BrowserError> {
        match &self.browser {
            &BrowserChoice::Launch { headed } => {
                Browser::launch(&Launch { executable: find_browser(headed)?, headed }).await
            }
            BrowserChoice::Attach(address) => Browser::attach(address).await,
        }
    }

    /// The journal is opened while the browser starts.
    async fn start(&self, job: &Job, purpose: Purpose) -> Result<Session, Failure> {
        let began = Instant::now();
        let (home, workflow_id) = (self.home.clone(), job.workflow.id.clone());
        let journal = tokio::task::spawn_blocking(move || Journal::begin(&home, &workflow_id));
        let browser = self.browser().await?;
        let driver = browser.first_tab(purpose, job.downloads.clone()).await?;
        let journal = journal.await.expect("opening the journal does not panic")?;
        Ok(Session { journal, driver, _browser: browser, took: began.elapsed() })
    }
}
