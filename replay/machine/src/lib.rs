//! The replay state machine: target resolution, gates and postconditions. No I/O, clock or async.
//!
//! [`Machine::advance`] takes what happened and returns what to do next, so a test can cut a run at any transition.

pub mod facts;
mod finish;
mod gate;
pub mod help;
mod machine;
mod names;
mod outcome;
mod outline;
mod pattern;
mod plan;
mod problem;
mod progress;
mod proposal;
pub mod protocol;
mod readback;
mod records;
mod resolve;
mod run;
mod seek;
mod settings;
#[cfg(test)]
mod simulation;
mod sought;
mod traffic;
mod values;
mod verify;

pub use self::gate::{Capability, Consent, Question};
pub use self::machine::{Machine, TASK_ID, task_workflow};
pub use self::outcome::{Outcome, Output, Status, StepReport, StepStatus, Stop};
pub use self::problem::Problem;
pub use self::progress::{LostState, Progress, Standing, StepState};
pub use self::records::Landmark;
pub use self::resolve::Resolved;
pub use self::settings::{Pace, Settings, Start};
pub use self::values::{ValueError, Values};
