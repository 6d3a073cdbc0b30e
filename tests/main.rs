//! The real binary against a real browser. A replay is judged by what the server received.

mod agent;
mod batch;
mod browser;
#[cfg(unix)]
mod chat;
mod compile;
mod devtools;
mod firefox;
mod gates;
mod golden;
mod hostile;
mod inspect;
mod library;
mod mcp;
mod profiles;
mod record;
mod reports;
mod resolution;
mod resume;
mod steps;
mod support;
mod usage;
mod verification;
