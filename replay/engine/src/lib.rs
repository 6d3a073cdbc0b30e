//! Runs the replay machine against a browser, with a journal and a library. Every client acts on a page through here,
//! so none can skip a gate, the journal or verification.
//!
//! An [`Engine`] is a [`Store`] and a browser. It takes a [`Job`], asks an [`Operator`] at the gates and a [`Helper`] when
//! a step does not fit, and gives a [`RunResult`]. A [`Session`] runs several jobs in one tab. Its futures stay on one
//! thread, inside Tokio's `LocalSet`.
//!
//! ```
//! use std::time::Duration;
//!
//! use wbc_corpus::{Site, traces};
//! use wbc_engine::{Brand, BrowserChoice, Consent, Engine, Job, Nobody, Settings, Start, Status, Store, Values};
//!
//! let (site, home) = (Site::start()?, tempfile::tempdir()?);
//! let trace = traces::SEARCH.replace(traces::ORIGIN, site.origin());
//! let workflow = wbc_compiler::compile(trace.as_bytes(), &Default::default())?.workflow;
//!
//! let values = Values::new(&workflow, [("query".to_owned(), "kettle".into())].into())?;
//! let start = workflow.start.url().map_or(Start::OpenTab, Start::At);
//! let settings = Settings::new(start, Duration::from_secs(10), Consent::Workflow);
//! let job = Job::new(workflow, values, settings, home.path().join("downloads"));
//!
//! let engine = Engine::new(Store::open(home.path())?, BrowserChoice::headless(Brand::Chromium));
//! let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
//! let replay = async { engine.replay(&job, &mut Nobody, &mut Nobody, std::future::pending()).await };
//! let result = tokio::task::LocalSet::new().block_on(&runtime, replay)?;
//!
//! assert_eq!(result.status, Status::Completed);
//! assert_eq!(site.writes()[0].to_string(), "POST /search query=kettle");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod browsers;
mod code;
mod database;
mod engine;
mod home;
mod job;
mod login;
mod masking;
mod profile;
mod record;
mod result;
mod session;
mod sight;
mod store;
pub mod words;

pub use wbc_browser::{Brand, BrowserError, Camera, Cookie, Place, Shot, find_browser, has_display};
pub use wbc_machine::protocol::Entry;
pub use wbc_machine::{
    Capability, Consent, Output, Pace, Question, Settings, Standing, Start, Status, StepState, StepStatus, ValueError,
    Values, help, task_workflow,
};

pub use self::browsers::BrowserChoice;
pub use self::code::{BadSecret, Code};
pub use self::database::Database;
pub use self::engine::Engine;
pub use self::home::{default_home, private_file};
pub use self::job::{Helper, Job, Nobody, Operator, Screenshots};
pub use self::profile::{Profile, ProfileError};
pub use self::record::{RecordError, TraceSink};
pub use self::result::{RunResult, StepResult, Timings};
pub use self::session::Session;
pub use self::sight::Sight;
pub use self::store::{
    Approval, Batch, BatchPlan, Claim, Ending, Fix, Handover, Held, Key, LedgerError, LibraryError, PlannedRow,
    Revision, SettleError, Settlement, Store, StoreError, StoredRun, comparable,
};

pub fn unix_ms() -> u64 {
    std::time::SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as u64)
}

fn random<const N: usize>() -> std::io::Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map(|()| bytes).map_err(|error| std::io::Error::other(error.to_string()))
}
