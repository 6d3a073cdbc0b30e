//! An SQLite file that only its owner can read, and that any number of processes may use at once.

use std::path::Path;
use std::time::Duration;

use rusqlite::types::FromSql;
use rusqlite::{Connection, OptionalExtension, Params, Row, Transaction, TransactionBehavior};

use crate::StoreError;

const BUSY_LIMIT: Duration = Duration::from_secs(30);

pub struct Database(Connection);

impl Database {
    /// Creates it, or brings it up to date. Each of `migrations` leads from the version that is its index to the next.
    pub fn open(path: &Path, migrations: &[&str]) -> Result<Self, StoreError> {
        crate::home::create_private(path).map_err(StoreError::at(path))?;
        let database = Self(Connection::open(path)?);
        database.0.busy_timeout(BUSY_LIMIT)?;
        switch_to_wal(&database.0)?;
        // Only with fullfsync does macOS flush the drive's own cache.
        database.run_script("PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON")?;
        let version = || database.one("PRAGMA user_version", []).map(Option::<usize>::unwrap_or_default);
        if version()? != migrations.len() {
            database.together(|| {
                let missing = migrations.get(version()?..).ok_or_else(|| StoreError::TooNew(path.to_owned()))?;
                database.run_script(&format!("{} PRAGMA user_version = {}", missing.concat(), migrations.len()))
            })?;
        }
        Ok(database)
    }

    pub fn run_script(&self, sql: &str) -> Result<(), StoreError> {
        Ok(self.0.execute_batch(sql)?)
    }

    /// Does all of `work` or none of it, while no other process writes.
    pub fn together<T, E: From<StoreError>>(&self, work: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        let transaction =
            Transaction::new_unchecked(&self.0, TransactionBehavior::Immediate).map_err(StoreError::from)?;
        let done = work()?;
        transaction.commit().map_err(StoreError::from)?;
        Ok(done)
    }

    /// Gives the number of rows changed.
    pub fn execute(&self, sql: &str, params: impl Params) -> Result<usize, StoreError> {
        Ok(self.0.prepare_cached(sql)?.execute(params)?)
    }

    /// Gives the new row's id.
    pub fn insert(&self, sql: &str, params: impl Params) -> Result<i64, StoreError> {
        Ok(self.0.prepare_cached(sql)?.insert(params)?)
    }

    /// Each row as a tuple.
    pub fn all<T>(&self, sql: &str, params: impl Params) -> Result<Vec<T>, StoreError>
    where
        T: for<'r> TryFrom<&'r Row<'r>, Error = rusqlite::Error>,
    {
        Ok(self.0.prepare_cached(sql)?.query_map(params, |row| row.try_into())?.collect::<Result<_, _>>()?)
    }

    pub fn first<T>(&self, sql: &str, params: impl Params) -> Result<Option<T>, StoreError>
    where
        T: for<'r> TryFrom<&'r Row<'r>, Error = rusqlite::Error>,
    {
        Ok(self.0.prepare_cached(sql)?.query_row(params, |row| row.try_into()).optional()?)
    }

    /// The only column of the first row.
    pub fn one<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<Option<T>, StoreError> {
        Ok(self.first(sql, params)?.map(|(cell,)| cell))
    }
}

/// SQLite does not wait its turn for this switch, so two processes that both find a new database must.
fn switch_to_wal(database: &Connection) -> rusqlite::Result<()> {
    let switch = || database.pragma_update(None, "journal_mode", "WAL");
    for _ in 0..200 {
        match switch() {
            Err(error) if error.sqlite_error_code() == Some(rusqlite::ErrorCode::DatabaseBusy) => {
                std::thread::sleep(Duration::from_millis(10))
            }
            done => return done,
        }
    }
    switch()
}
