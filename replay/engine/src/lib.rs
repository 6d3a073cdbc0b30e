//! Runs the replay machine against a browser, with a journal. Every client acts on a page through here, so none can
//! skip a gate, the journal or verification.

mod engine;
mod home;
mod journal;
mod result;

pub use wbc_browser::find_browser;
pub use wbc_machine::{Consent, Question, Status, StepStatus, ValueError, Values};

pub use self::engine::{BrowserChoice, Engine, Job, Operator, Unattended};
pub use self::home::default_home;
pub use self::result::{RunResult, StepResult, Timings};
