//! The real binary against a real browser. A replay is judged by what the server received.

mod agent;
mod batch;
mod browser;
mod compile;
mod devtools;
mod gates;
mod golden;
mod hostile;
mod inspect;
mod library;
mod profiles;
mod record;
mod reports;
mod resolution;
mod resume;
mod steps;
mod support;
mod usage;
mod verification;
