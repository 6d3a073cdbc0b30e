//! The database in `WBC_HOME`: library, approvals, journal and the rows of batches. It never holds a value.
//!
//! Any number of processes may use it at once. Whatever decides on what it reads does so inside [`Store::write`].

mod approvals;
mod fixes;
mod handovers;
mod journal;
mod key;
mod ledger;
mod library;
mod presence;
mod runs;
mod tasks;

use std::cell::{Cell, OnceCell};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, Params, Row, Transaction, TransactionBehavior};
use sha2::{Digest, Sha256};
use wbc_compiler::Workflow;

pub use self::approvals::Approval;
pub use self::fixes::Fix;
pub use self::handovers::{Ending, Handover};
pub(crate) use self::journal::Journal;
pub use self::journal::{Claim, Held};
pub use self::key::Key;
pub use self::ledger::{Batch, BatchPlan, LedgerError, PlannedRow, comparable};
pub use self::library::{LibraryError, Revision};
pub use self::runs::{SettleError, Settlement, StoredRun};

const MIGRATIONS: &[&str] = &[
    include_str!("migrations/1-journal.sql"),
    include_str!("migrations/2-library-and-batches.sql"),
    include_str!("migrations/3-fixes.sql"),
    include_str!("migrations/4-handovers.sql"),
];
const BUSY_LIMIT: Duration = Duration::from_secs(30);

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("cannot use {}: {source}", .path.display())]
    File { path: PathBuf, source: io::Error },
    #[error("cannot use the journal: {0}")]
    Database(#[from] rusqlite::Error),
    #[error("the journal {} was written by a newer version of wbc", .0.display())]
    TooNew(PathBuf),
    #[error("the journal is damaged: {0}")]
    Damaged(String),
}

impl StoreError {
    pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::File { path: path.to_owned(), source }
    }
}

/// What a write must survive by the time it returns. The first kind reaches the disk with the next of the second.
#[derive(Clone, Copy, PartialEq)]
enum Survives {
    Crash,
    PowerCut,
}

pub struct Store {
    database: Connection,
    home: PathBuf,
    survives: Cell<Option<Survives>>,
    key: OnceCell<key::Key>,
    presence: OnceCell<presence::Presence>,
}

impl Store {
    pub const FORMAT_VERSION: usize = MIGRATIONS.len();

    /// Creates the database, or brings it up to date.
    pub fn open(home: &Path) -> Result<Self, StoreError> {
        let database = open_database(&home.join("wbc.sqlite"), MIGRATIONS)?;
        let (survives, key, presence) = Default::default();
        Ok(Self { database, home: home.to_owned(), survives, key, presence })
    }

    pub fn home(&self) -> &Path {
        &self.home
    }

    /// Reads the whole database, and writes to it.
    pub fn check(&self) -> Result<(), StoreError> {
        match self
            .write(Survives::PowerCut, || self.all("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0)))?
            .concat()
        {
            verdict if verdict == "ok" => self.key().map(drop),
            damage => Err(StoreError::Damaged(damage)),
        }
    }

    /// Does all of `work` or none of it, while no other process writes.
    fn write<T, E: From<StoreError>>(&self, survives: Survives, work: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        if self.survives.get() != Some(survives) {
            let level = if survives == Survives::PowerCut { "FULL" } else { "NORMAL" };
            self.database.pragma_update(None, "synchronous", level).map_err(StoreError::from)?;
            self.survives.set(Some(survives));
        }
        let transaction =
            Transaction::new_unchecked(&self.database, TransactionBehavior::Immediate).map_err(StoreError::from)?;
        let done = work()?;
        transaction.commit().map_err(StoreError::from)?;
        Ok(done)
    }

    /// Gives the number of rows changed.
    fn execute(&self, sql: &str, params: impl Params) -> Result<usize, StoreError> {
        Ok(self.database.prepare_cached(sql)?.execute(params)?)
    }

    /// Gives the new row's id.
    fn insert(&self, sql: &str, params: impl Params) -> Result<i64, StoreError> {
        Ok(self.database.prepare_cached(sql)?.insert(params)?)
    }

    fn all<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>, StoreError> {
        Ok(self.database.prepare_cached(sql)?.query_map(params, read)?.collect::<Result<_, _>>()?)
    }

    /// The first column of the first row.
    fn one<T: rusqlite::types::FromSql>(&self, sql: &str, params: impl Params) -> Result<Option<T>, StoreError> {
        Ok(self.all(sql, params, |row| row.get(0))?.into_iter().next())
    }

    /// Keeps the workflow, and gives its digest.
    fn keep(&self, workflow: &Workflow) -> Result<String, StoreError> {
        let (json, digest) = content(workflow);
        self.execute("INSERT OR IGNORE INTO contents VALUES (?, ?)", (&digest, json))?;
        Ok(digest)
    }

    fn kept(&self, digest: &str) -> Result<Workflow, StoreError> {
        let json: Option<String> = self.one("SELECT json FROM contents WHERE digest = ?", [digest])?;
        serde_json::from_str(&json.unwrap_or_default()).map_err(|error| StoreError::Damaged(error.to_string()))
    }
}

/// A workflow's text, and the SHA-256 of that.
fn content(workflow: &Workflow) -> (String, String) {
    let json = serde_json::to_string(workflow).expect("a workflow has only string keys");
    let digest = format!("{:x}", Sha256::digest(&json));
    (json, digest)
}

/// `name`, or else the first of `name (2)`, `name (3)` and so on that is free.
fn free_name(name: &str, is_taken: impl Fn(&str) -> Result<bool, StoreError>) -> Result<String, StoreError> {
    let (mut candidate, mut number) = (name.to_owned(), 1);
    while is_taken(&candidate)? {
        number += 1;
        candidate = format!("{} ({number})", wbc_compiler::text::clean(name, 70));
    }
    Ok(candidate)
}

/// Creates a database that only its owner can read, or brings it up to date. Each of `migrations` leads from the
/// version that is its index to the next.
pub fn open_database(path: &Path, migrations: &[&str]) -> Result<Connection, StoreError> {
    crate::home::create_private(path).map_err(StoreError::at(path))?;
    let database = Connection::open(path)?;
    database.busy_timeout(BUSY_LIMIT)?;
    switch_to_wal(&database)?;
    // Only with fullfsync does macOS flush the drive's own cache.
    database.execute_batch("PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON")?;
    let version = || database.query_row("PRAGMA user_version", [], |row| row.get::<_, usize>(0));
    if version()? != migrations.len() {
        let transaction = Transaction::new_unchecked(&database, TransactionBehavior::Immediate)?;
        for migration in migrations.get(version()?..).ok_or_else(|| StoreError::TooNew(path.to_owned()))? {
            database.execute_batch(migration)?;
        }
        database.pragma_update(None, "user_version", migrations.len())?;
        transaction.commit()?;
    }
    Ok(database)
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
