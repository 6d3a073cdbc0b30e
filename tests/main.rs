//! The real binary against a real browser. A replay is judged by what the server received.

mod browser;
mod compile;
mod devtools;
mod gates;
mod golden;
mod inspect;
mod record;
mod resolution;
mod steps;
mod support;
mod usage;
mod verification;
