//! Runs the replay machine against a browser, with a journal. Every client acts on a page through here, so none can
//! skip a gate, the journal or verification.

mod engine;
mod home;
mod journal;
mod record;
mod result;

pub use wbc_browser::find_browser;
pub use wbc_machine::{Consent, Output, Question, Status, StepStatus, ValueError, Values};

pub use self::engine::{BrowserChoice, Engine, Job, Operator};
pub use self::home::default_home;
pub use self::record::{RecordError, TraceSink};
pub use self::result::{RunResult, StepResult, Timings};

fn unix_ms() -> u64 {
    std::time::SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as u64)
}
