//! Finds each row of a batch among the rows that its task has seen before, by an HMAC of its key columns.

use std::collections::{HashMap, HashSet, VecDeque};
use std::path::PathBuf;

use unicode_normalization::UnicodeNormalization;
use url::Url;
use wbc_compiler::Workflow;
use wbc_machine::{Problem, Standing};

use super::handovers::oldest_alive;
use super::key::Tag;
use super::tasks::Task;
use super::{Store, StoreError, Survives, runs};

pub struct Batch<'a> {
    /// As it is stored, before any origin is replaced.
    pub workflow: &'a Workflow,
    /// The path of the workflow's file, or its id in the library.
    pub place: &'a str,
    /// The server, or the record, that the rows are for. A row that went to a test server is new to the real one.
    pub site: &'a str,
    /// The page that every row starts on, if there is one.
    pub start: Option<&'a Url>,
    /// Names the task, instead of letting the workflow decide.
    pub task: Option<&'a str>,
    pub columns: &'a [String],
    /// The columns that tell rows apart.
    pub key: &'a [String],
    /// Cells in the order of `columns`.
    pub rows: Vec<&'a [String]>,
}

pub struct BatchPlan {
    pub task: String,
    /// One for each row of the batch.
    pub rows: Vec<PlannedRow>,
    /// How many rows the task has sent that are not in this batch. An edited row is one of these, and a new one too.
    pub absent: usize,
}

#[derive(Clone, Copy)]
pub struct PlannedRow {
    pub id: i64,
    pub run: Option<i64>,
    pub standing: Standing,
    /// It has been run, and not only in a dry run.
    pub was_tried: bool,
    /// It has gone to another machine, whose result was not heard.
    pub is_away: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum LedgerError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("{} is not the key that the rows of \"{task}\" were noted with, so none would be recognised", .file.display())]
    OtherKey { task: String, file: PathBuf },
    #[error("earlier rows of \"{task}\" were told apart by the column \"{column}\", which this file lacks")]
    ColumnGone { task: String, column: String },
    #[error("some of these rows were sent as \"{task}\" and it is unclear whether this batch continues that")]
    UnclearTask { task: String },
    #[error("some of these rows were sent as \"{task}\" from another start page, which may have been another record")]
    OtherStart { task: String },
    #[error(
        "this key is new to \"{task}\", and {absent} of its earlier rows are edited or missing here, so they could be sent again"
    )]
    NewKey { task: String, absent: usize },
    /// `row` is its index in the batch.
    #[error("it looks like an edit of the row that run {run} left {standing}, and would send that again")]
    EditOfOpenRow { row: usize, run: i64, standing: Standing },
}

/// Systems differ in how they save an accent.
pub fn comparable(cell: &str) -> String {
    cell.nfc().collect()
}

/// A task's rows for one site, as one set of key columns identifies them.
struct Index {
    id: i64,
    columns: Vec<String>,
    rows: Vec<(Tag, i64)>,
    /// The rows of which anything was or may have been sent.
    sent: HashSet<i64>,
}

impl Store {
    /// Says where each row stands, and notes the new ones. Nothing is claimed yet.
    pub fn plan(&self, batch: &Batch<'_>) -> Result<BatchPlan, LedgerError> {
        let site = self.key()?.tag([batch.site]);
        self.write(Survives::Crash, || {
            let (task, unsure) = self.task_of(batch)?;
            let mut key = batch.key.to_vec();
            key.sort();
            let columns = serde_json::json!(key).to_string();
            self.database
                .execute("INSERT OR IGNORE INTO task_keys (task, columns) VALUES (?, ?)", (task.id, columns))?;
            let mut indexes = self.indexes(&task, site)?;
            // The narrowest match first: of two rows with one key, only the whole row says which is which.
            indexes.sort_by_key(|index| std::cmp::Reverse(index.columns.len()));
            check_columns(batch, &task, &indexes)?;

            let own = indexes.iter().find(|index| index.columns == key).expect("it was just inserted");
            let identities = self.identities(batch, &key)?.expect("the key is among the batch's columns");
            let mut rows = Vec::new();
            for (found, identity) in self.recognise(batch, &indexes)?.into_iter().zip(identities) {
                let id = found.map_or_else(|| self.database.insert("INSERT INTO rows DEFAULT VALUES", []), Ok)?;
                self.database.execute(
                    "INSERT OR IGNORE INTO row_identities VALUES (?, ?, ?, ?)",
                    (own.id, site, id, identity),
                )?;
                rows.push(self.planned(id)?);
            }
            self.check_start(batch, &task, &rows)?;
            let is_to_send = |row: &PlannedRow| row.standing == Standing::Untouched;
            for other in unsure {
                let others = self.indexes(&other, site)?;
                let (sent, mut found) = (sent_rows(&others), self.recognise(batch, &others)?.into_iter().zip(&rows));
                if found.any(|(found, row)| is_to_send(row) && found.is_some_and(|id| sent.contains(&id))) {
                    return Err(LedgerError::UnclearTask { task: other.name });
                }
            }
            let mut absent = sent_rows(&indexes);
            for row in &rows {
                absent.remove(&row.id);
            }
            self.check_edits(batch, &rows, &absent)?;
            let absent = absent.len();
            // Only an unedited row can be given its identity under a key that leaves columns out.
            let is_narrowed =
                |index: &Index| !index.rows.is_empty() && index.columns.iter().any(|column| !key.contains(column));
            if absent > 0 && own.rows.is_empty() && indexes.iter().any(is_narrowed) && rows.iter().any(is_to_send) {
                return Err(LedgerError::NewKey { task: task.name, absent });
            }
            Ok(BatchPlan { task: task.name, rows, absent })
        })
    }

    fn indexes(&self, task: &Task, site: Tag) -> Result<Vec<Index>, StoreError> {
        let keys: Vec<(i64, String)> =
            self.database.all("SELECT id, columns FROM task_keys WHERE task = ?", [task.id])?;
        let select = "SELECT identity, row, run, status, is_open FROM row_identities JOIN rows ON rows.id = row
                      LEFT JOIN runs ON runs.id = run WHERE key = ? AND site = ? ORDER BY row";
        let index = |(id, columns): (i64, String)| {
            let columns = serde_json::from_str(&columns).map_err(|error| StoreError::Damaged(error.to_string()))?;
            let mut index = Index { id, columns, rows: Vec::new(), sent: HashSet::new() };
            for (identity, row, run, status, is_open) in self.database.all(select, (id, site))? {
                index.rows.push((identity, row));
                index.sent.extend((self.standing_of(run, status, is_open)? != Standing::Untouched).then_some(row));
            }
            Ok(index)
        };
        keys.into_iter().map(index).collect()
    }

    /// The known row for each of the batch's. Two equal rows never get the same one.
    fn recognise(&self, batch: &Batch<'_>, indexes: &[Index]) -> Result<Vec<Option<i64>>, StoreError> {
        let (mut found, mut taken) = (vec![None; batch.rows.len()], HashSet::new());
        let sent = sent_rows(indexes);
        // Sent rows first: a row that was only planned, under this key or another, must not hide one of them.
        for (was_sent, index) in
            [true, false].into_iter().flat_map(|was_sent| indexes.iter().map(move |index| (was_sent, index)))
        {
            let mut known: HashMap<Tag, VecDeque<i64>> = HashMap::new();
            for &(identity, id) in
                index.rows.iter().filter(|(_, id)| sent.contains(id) == was_sent && !taken.contains(id))
            {
                known.entry(identity).or_default().push_back(id);
            }
            let identities = if known.is_empty() { None } else { self.identities(batch, &index.columns)? };
            for (row, identity) in found.iter_mut().zip(identities.unwrap_or_default()).filter(|(row, _)| row.is_none())
            {
                *row = known.get_mut(&identity).and_then(VecDeque::pop_front);
                taken.extend(*row);
            }
        }
        Ok(found)
    }

    /// `None` if the batch lacks one of the columns.
    fn identities(&self, batch: &Batch<'_>, columns: &[String]) -> Result<Option<Vec<Tag>>, StoreError> {
        let places: Option<Vec<usize>> =
            columns.iter().map(|column| batch.columns.iter().position(|has| has == column)).collect();
        let key = self.key()?;
        let tag = |cells: Vec<String>| key.tag(cells.iter().map(String::as_str));
        let tags = |places: Vec<usize>| {
            batch.rows.iter().map(|row| tag(places.iter().map(|&place| comparable(&row[place])).collect())).collect()
        };
        Ok(places.map(tags))
    }

    /// Where the row with this id stands now.
    pub fn planned(&self, id: i64) -> Result<PlannedRow, StoreError> {
        let select = "SELECT run, status, is_open, reason IS NOT ?, away_on NOTNULL AND away_since > ?
                      FROM rows JOIN runs ON runs.id = run WHERE rows.id = ?";
        let (run, status, is_open, was_tried, is_away) =
            self.database.first(select, (Problem::DryRun.code(), oldest_alive(), id))?.unwrap_or_default();
        Ok(PlannedRow { id, run, standing: self.standing_of(run, status, is_open)?, was_tried, is_away })
    }

    /// Only an open run's entries have to be read.
    fn standing_of(
        &self,
        run: Option<i64>,
        status: Option<String>,
        is_open: Option<bool>,
    ) -> Result<Standing, StoreError> {
        Ok(match run.filter(|_| is_open == Some(true)) {
            _ if runs::is_done(status.as_deref()) => Standing::Done,
            Some(run) => self.run(run)?.map_or(Standing::Untouched, |run| run.standing),
            None => Standing::Untouched,
        })
    }

    /// A row that the site refused halfway is the one that people correct. It is then new by its identity, but still
    /// has a value of the run that is open, and no other row of the batch has that value.
    fn check_edits(&self, batch: &Batch<'_>, rows: &[PlannedRow], absent: &HashSet<i64>) -> Result<(), LedgerError> {
        let select = "SELECT rows.id, run FROM rows JOIN runs ON runs.id = run WHERE is_open ORDER BY run";
        let mut open: Vec<(i64, i64)> = if absent.is_empty() { Vec::new() } else { self.database.all(select, [])? };
        open.retain(|(row, _)| absent.contains(row));
        if open.is_empty() {
            return Ok(());
        }
        let (key, mut only_row_with) = (self.key()?, HashMap::new());
        for (row, cells) in batch.rows.iter().enumerate() {
            for (column, cell) in batch.columns.iter().zip(*cells).filter(|(_, cell)| !cell.is_empty()) {
                only_row_with.entry(key.tag_value(column, cell)).and_modify(|only| *only = None).or_insert(Some(row));
            }
        }
        for (id, run) in open {
            let mut alike = self.value_tags(run)?.into_iter().filter_map(|tag| *only_row_with.get(&tag)?);
            if let Some(row) = alike.find(|&row| rows[row].standing == Standing::Untouched && !rows[row].was_tried) {
                return Err(LedgerError::EditOfOpenRow { row, run, standing: self.planned(id)?.standing });
            }
        }
        Ok(())
    }

    /// A query may name the record that the rows are for, or only how the page was reached.
    fn check_start(&self, batch: &Batch<'_>, task: &Task, rows: &[PlannedRow]) -> Result<(), LedgerError> {
        let is_open_to_doubt = |start: &&Url| batch.task.is_none() && start.query().or(start.fragment()).is_some();
        let Some(start) = batch.start.filter(is_open_to_doubt) else { return Ok(()) };
        let start = self.key()?.tag([start.as_str()]);
        for row in rows.iter().filter(|row| row.standing != Standing::Untouched) {
            if self.database.one("SELECT start_mac IS ? FROM runs WHERE id = ?", (start, row.run))? == Some(false) {
                return Err(LedgerError::OtherStart { task: task.name.clone() });
            }
        }
        Ok(())
    }
}

/// Every row that was sent must be recognisable from the batch's columns.
fn check_columns(batch: &Batch<'_>, task: &Task, indexes: &[Index]) -> Result<(), LedgerError> {
    let lacking = |index: &Index| index.columns.iter().find(|column| !batch.columns.contains(column)).cloned();
    let recognisable = sent_rows(indexes.iter().filter(|index| lacking(index).is_none()));
    for (index, column) in indexes.iter().filter_map(|index| Some((index, lacking(index)?))) {
        if !index.sent.is_subset(&recognisable) {
            return Err(LedgerError::ColumnGone { task: task.name.clone(), column });
        }
    }
    Ok(())
}

fn sent_rows<'a>(indexes: impl IntoIterator<Item = &'a Index>) -> HashSet<i64> {
    indexes.into_iter().flat_map(|index| &index.sent).copied().collect()
}
