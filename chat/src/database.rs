//! `chat.sqlite`. Unlike the journal, it holds what the person wrote and what the agent read.

use std::path::Path;

use rusqlite::{Connection, Params, Row, Transaction, TransactionBehavior};
use serde::de::DeserializeOwned;
use wbc_engine::StoreError;

use crate::error::Result;

const MIGRATIONS: &[&str] = &[include_str!("migrations/1-chat.sql")];

pub(crate) struct Database(Connection);

impl Database {
    pub fn open(home: &Path) -> Result<Self> {
        let connection = wbc_engine::open_database(&home.join("chat.sqlite"), MIGRATIONS)?;
        connection.execute_batch("PRAGMA secure_delete = ON; PRAGMA synchronous = FULL")?;
        Ok(Self(connection))
    }

    /// Gives the number of rows changed.
    pub fn execute(&self, sql: &str, params: impl Params) -> Result<usize> {
        Ok(self.0.prepare_cached(sql)?.execute(params)?)
    }

    pub fn insert(&self, sql: &str, params: impl Params) -> Result<i64> {
        Ok(self.0.prepare_cached(sql)?.insert(params)?)
    }

    pub fn all<T>(&self, sql: &str, params: impl Params) -> Result<Vec<T>>
    where
        T: for<'r> TryFrom<&'r Row<'r>, Error = rusqlite::Error>,
    {
        Ok(self.0.prepare_cached(sql)?.query_map(params, |row| row.try_into())?.collect::<Result<_, _>>()?)
    }

    /// Does all of `work` or none of it, while no other process writes.
    pub fn together<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let transaction = Transaction::new_unchecked(&self.0, TransactionBehavior::Immediate)?;
        let done = work()?;
        transaction.commit()?;
        Ok(done)
    }

    /// What was deleted also leaves the write-ahead log.
    pub fn purge(&self) -> Result<()> {
        Ok(self.0.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")?)
    }
}

pub(crate) fn from_json<T: DeserializeOwned>(json: &str) -> Result<T> {
    Ok(serde_json::from_str(json).map_err(|error| StoreError::Damaged(error.to_string()))?)
}
