//! `chat.sqlite`. Unlike the journal, it holds what the person wrote and what the agent read.

use std::path::Path;

use serde::de::DeserializeOwned;
use wbc_engine::{Database, StoreError};

use crate::error::Result;

const MIGRATIONS: &[&str] = &[include_str!("migrations/1-chat.sql")];

pub(crate) fn open(home: &Path) -> Result<Database> {
    let database = Database::open(&home.join("chat.sqlite"), MIGRATIONS)?;
    database.run_script("PRAGMA secure_delete = ON; PRAGMA synchronous = FULL")?;
    Ok(database)
}

/// What was deleted also leaves the write-ahead log.
pub(crate) fn purge(database: &Database) -> Result<()> {
    Ok(database.run_script("PRAGMA wal_checkpoint(TRUNCATE)")?)
}

pub(crate) fn from_json<T: DeserializeOwned>(json: &str) -> Result<T> {
    Ok(serde_json::from_str(json).map_err(|error| StoreError::Damaged(error.to_string()))?)
}
