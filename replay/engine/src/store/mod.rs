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
use crate::Database;

const MIGRATIONS: &[&str] = &[
    include_str!("migrations/1-journal.sql"),
    include_str!("migrations/2-library-and-batches.sql"),
    include_str!("migrations/3-fixes.sql"),
    include_str!("migrations/4-handovers.sql"),
    include_str!("migrations/5-tool-names.sql"),
    include_str!("migrations/6-landmarks.sql"),
];

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("cannot use {}: {source}", .path.display())]
    File { path: PathBuf, source: io::Error },
    #[error("cannot use a database in the home folder: {0}")]
    Database(#[from] rusqlite::Error),
    #[error("{} was written by a newer version of wbc", .0.display())]
    TooNew(PathBuf),
    #[error("a database in the home folder is damaged: {0}")]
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
    database: Database,
    home: PathBuf,
    survives: Cell<Option<Survives>>,
    key: OnceCell<key::Key>,
    presence: OnceCell<presence::Presence>,
}

impl Store {
    pub const FORMAT_VERSION: usize = MIGRATIONS.len();

    /// Creates the database, or brings it up to date.
    pub fn open(home: &Path) -> Result<Self, StoreError> {
        let database = Database::open(&home.join("wbc.sqlite"), MIGRATIONS)?;
        let (survives, key, presence) = Default::default();
        Ok(Self { database, home: home.to_owned(), survives, key, presence })
    }

    pub fn home(&self) -> &Path {
        &self.home
    }

    /// Reads the whole database, and writes to it.
    pub fn check(&self) -> Result<(), StoreError> {
        match self.database.one::<String>("PRAGMA quick_check(1)", [])?.unwrap_or_default() {
            verdict if verdict == "ok" => self.write(Survives::PowerCut, || self.key().map(drop)),
            damage => Err(StoreError::Damaged(damage)),
        }
    }

    fn write<T, E: From<StoreError>>(&self, survives: Survives, work: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        if self.survives.get() != Some(survives) {
            let level = if survives == Survives::PowerCut { "FULL" } else { "NORMAL" };
            self.database.run_script(&format!("PRAGMA synchronous = {level}"))?;
            self.survives.set(Some(survives));
        }
        self.database.together(work)
    }

    /// Keeps the workflow, and gives its digest.
    fn keep(&self, workflow: &Workflow) -> Result<String, StoreError> {
        let (json, digest) = content(workflow);
        self.database.execute("INSERT OR IGNORE INTO contents VALUES (?, ?)", (&digest, json))?;
        Ok(digest)
    }

    fn kept(&self, digest: &str) -> Result<Workflow, StoreError> {
        let json: Option<String> = self.database.one("SELECT json FROM contents WHERE digest = ?", [digest])?;
        serde_json::from_str(&json.unwrap_or_default()).map_err(|error| StoreError::Damaged(error.to_string()))
    }
}

/// A workflow's text, and the SHA-256 of that.
fn content(workflow: &Workflow) -> (String, String) {
    let json = serde_json::to_string(workflow).expect("a workflow has only string keys");
    let digest = hex::encode(Sha256::digest(&json));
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
