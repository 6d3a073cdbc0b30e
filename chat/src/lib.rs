//! The chat agent: a conversation, its slash commands, and jobs that run without it.
//!
//! Each turn is one run of the engine, whose helper is the model. So nothing here can act on a page by itself.

mod addresses;
mod agent;
mod capture;
mod chat;
mod commands;
mod compaction;
mod console;
mod conversation;
mod database;
mod error;
mod fetch;
mod files;
mod home;
mod jobs;
mod ledger;
mod memory;
mod permissions;
mod settings;
mod turn;

pub use self::chat::{Chat, Opening};
pub use self::commands::completions;
pub use self::console::{Console, Texts};
pub use self::conversation::Listed;
pub use self::error::ChatError;
pub use self::home::{Home, Options};
pub use self::jobs::Until;

/// What exported files give as the exporter's version.
const VERSION: &str = env!("CARGO_PKG_VERSION");
