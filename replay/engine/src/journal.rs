//! What each run sent and saw confirmed. It holds ids, tools and times, and never a value or page text.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, TransactionBehavior, params};
use wbc_compiler::Workflow;
use wbc_machine::Outcome;
use wbc_machine::protocol::{Entry, Mark};

use crate::unix_ms;

/// Each brings the database from the version that is its index to the next.
const MIGRATIONS: &[&str] = &["
    CREATE TABLE runs (
        id INTEGER PRIMARY KEY,
        workflow_id TEXT NOT NULL,
        started_at INTEGER NOT NULL,
        ended_at INTEGER,
        status TEXT,
        reason TEXT
    );
    CREATE TABLE entries (
        run INTEGER NOT NULL REFERENCES runs,
        seq INTEGER NOT NULL,
        step INTEGER NOT NULL,
        tool TEXT NOT NULL,
        mark TEXT NOT NULL,
        is_write INTEGER NOT NULL,
        at INTEGER NOT NULL,
        PRIMARY KEY (run, seq)
    ) WITHOUT ROWID;
"];

#[derive(Debug, thiserror::Error)]
pub(crate) enum JournalError {
    #[error("cannot create the journal {}: {source}", .path.display())]
    Create { path: PathBuf, source: std::io::Error },
    #[error("cannot write the journal: {0}")]
    Database(#[from] rusqlite::Error),
    #[error("the journal {} was written by a newer version of wbc", .0.display())]
    TooNew(PathBuf),
}

/// One run's part of the journal.
pub(crate) struct Journal {
    database: Connection,
    run: i64,
    entries: i64,
}

impl Journal {
    pub fn begin(home: &Path, workflow_id: &str) -> Result<Self, JournalError> {
        let path = home.join("wbc.sqlite");
        crate::home::create_private(&path).map_err(|source| JournalError::Create { path: path.clone(), source })?;
        let mut database = Connection::open(&path)?;
        database.busy_timeout(Duration::from_secs(10))?;
        switch_to_wal(&database)?;
        // Only with fullfsync does macOS flush the drive's own cache.
        database.execute_batch("PRAGMA fullfsync = ON; PRAGMA synchronous = FULL")?;
        let transaction = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let version: usize = transaction.query_row("PRAGMA user_version", [], |row| row.get(0))?;
        for (done, migration) in MIGRATIONS.get(version..).ok_or(JournalError::TooNew(path))?.iter().enumerate() {
            transaction.execute_batch(migration)?;
            transaction.pragma_update(None, "user_version", version + done + 1)?;
        }
        transaction
            .execute("INSERT INTO runs (workflow_id, started_at) VALUES (?, ?)", params![workflow_id, unix_ms()])?;
        let run = transaction.last_insert_rowid();
        transaction.commit()?;
        Ok(Self { database, run, entries: 0 })
    }

    /// A write's intent is on disk when this returns. Other entries survive the process, and reach the disk with the
    /// next such intent; a power cut before that only leaves a confirmed step in doubt.
    pub fn record(&mut self, workflow: &Workflow, entry: Entry) -> Result<(), JournalError> {
        let (mark, durable) = match entry.mark {
            Mark::Intent => ("intent", entry.write),
            Mark::NotSent => ("not_sent", false),
            Mark::Confirmed => ("confirmed", false),
        };
        self.entries += 1;
        self.database.pragma_update(None, "synchronous", if durable { "FULL" } else { "NORMAL" })?;
        let tool = workflow.steps[entry.step].action.tool();
        let mut insert = self.database.prepare_cached("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?)")?;
        insert.execute(params![self.run, self.entries, entry.step + 1, tool, mark, entry.write, unix_ms()])?;
        Ok(())
    }

    pub fn end(self, outcome: &Outcome) -> Result<(), JournalError> {
        let reason = outcome.stop.as_ref().map(|stop| stop.problem.code());
        let update = "UPDATE runs SET ended_at = ?, status = ?, reason = ? WHERE id = ?";
        self.database.execute(update, params![unix_ms(), outcome.status.to_string(), reason, self.run])?;
        Ok(())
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
