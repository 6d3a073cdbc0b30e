//! The agent: a model behind the engine's [`Helper`](wbc_engine::Helper) trait.
//!
//! It sees only masked text and can only propose steps. The machine decides whether each may run and whether it worked,
//! so nothing here is trusted to keep a promise.

mod agent;
mod config;
pub mod model;
pub mod prompt;
pub mod tools;

pub use self::agent::{Agent, Budget};
pub use self::config::{ConfigError, ModelConfig};
