//! Finds each row of a batch among the rows that its task has seen before, by an HMAC of its key columns.

use std::collections::{HashMap, HashSet, VecDeque};
use std::path::PathBuf;

use unicode_normalization::UnicodeNormalization;
use wbc_compiler::Workflow;
use wbc_machine::{Problem, Standing};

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
    #[error(
        "this key is new to \"{task}\", and {absent} of its earlier rows are edited or missing here, so they could be sent again"
    )]
    NewKey { task: String, absent: usize },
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
            self.execute("INSERT OR IGNORE INTO task_keys (task, columns) VALUES (?, ?)", (task.id, columns))?;
            let mut indexes = self.indexes(&task, site)?;
            // The narrowest match first: of two rows with one key, only the whole row says which is which.
            indexes.sort_by_key(|index| std::cmp::Reverse(index.columns.len()));
            self.check_columns(batch, &task, &indexes)?;

            let own = indexes.iter().find(|index| index.columns == key).expect("it was just inserted");
            let identities = self.identities(batch, &key)?.expect("the key is among the batch's columns");
            let mut rows = Vec::new();
            for (found, identity) in self.recognise(batch, &indexes)?.into_iter().zip(identities) {
                let id = found.map_or_else(|| self.insert("INSERT INTO rows DEFAULT VALUES", []), Ok)?;
                self.execute("INSERT OR IGNORE INTO row_identities VALUES (?, ?, ?, ?)", (own.id, site, id, identity))?;
                rows.push(self.planned(id)?);
            }
            let is_to_send = |row: &PlannedRow| row.standing == Standing::Untouched;
            for other in unsure {
                let found = self.recognise(batch, &self.indexes(&other, site)?)?.into_iter().zip(&rows);
                if self.count_sent(found.filter_map(|(found, row)| found.filter(|_| is_to_send(row))))? > 0 {
                    return Err(LedgerError::UnclearTask { task: other.name });
                }
            }
            let mut absent = row_ids(&indexes);
            for row in &rows {
                absent.remove(&row.id);
            }
            let absent = self.count_sent(absent)?;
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
            self.all("SELECT id, columns FROM task_keys WHERE task = ?", [task.id], |row| row.try_into())?;
        let select = "SELECT identity, row FROM row_identities WHERE key = ? AND site = ? ORDER BY row";
        let index = |(id, columns): (i64, String)| {
            let columns = serde_json::from_str(&columns).map_err(|error| StoreError::Damaged(error.to_string()))?;
            Ok(Index { id, columns, rows: self.all(select, (id, site), |row| row.try_into())? })
        };
        keys.into_iter().map(index).collect()
    }

    /// Every row that was sent must be recognisable from the batch's columns.
    fn check_columns(&self, batch: &Batch<'_>, task: &Task, indexes: &[Index]) -> Result<(), LedgerError> {
        let lacking = |index: &Index| index.columns.iter().find(|column| !batch.columns.contains(column)).cloned();
        let recognisable = row_ids(indexes.iter().filter(|index| lacking(index).is_none()));
        for (index, column) in indexes.iter().filter_map(|index| Some((index, lacking(index)?))) {
            if self.count_sent(row_ids([index]).difference(&recognisable).copied())? > 0 {
                return Err(LedgerError::ColumnGone { task: task.name.clone(), column });
            }
        }
        Ok(())
    }

    /// The known row for each of the batch's. Two equal rows never get the same one.
    fn recognise(&self, batch: &Batch<'_>, indexes: &[Index]) -> Result<Vec<Option<i64>>, StoreError> {
        let (mut found, mut taken) = (vec![None; batch.rows.len()], HashSet::new());
        let sent: HashSet<i64> = self.sent_among(row_ids(indexes))?.into_iter().collect();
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
        let select = "SELECT run, status, reason IS NOT ?, away_as IS NOT NULL FROM rows JOIN runs ON runs.id = run WHERE rows.id = ?";
        let found: Option<(i64, Option<String>, bool, bool)> =
            self.all(select, (Problem::DryRun.code(), id), |row| row.try_into())?.pop();
        let standing = match &found {
            None => Standing::Untouched,
            Some((_, status, ..)) if runs::is_done(status.as_deref()) => Standing::Done,
            Some((run, ..)) => self.run(*run)?.map_or(Standing::Untouched, |run| run.standing),
        };
        let (run, was_tried, is_away) =
            found.map_or((None, false, false), |(run, _, was_tried, is_away)| (Some(run), was_tried, is_away));
        Ok(PlannedRow { id, run, standing, was_tried, is_away })
    }

    /// Those of which anything was or may have been sent.
    fn sent_among(&self, rows: impl IntoIterator<Item = i64>) -> Result<Vec<i64>, StoreError> {
        let planned: Vec<PlannedRow> = rows.into_iter().map(|id| self.planned(id)).collect::<Result<_, _>>()?;
        Ok(planned.iter().filter(|row| row.standing != Standing::Untouched).map(|row| row.id).collect())
    }

    fn count_sent(&self, rows: impl IntoIterator<Item = i64>) -> Result<usize, StoreError> {
        self.sent_among(rows).map(|sent| sent.len())
    }
}

fn row_ids<'a>(indexes: impl IntoIterator<Item = &'a Index>) -> HashSet<i64> {
    indexes.into_iter().flat_map(|index| &index.rows).map(|&(_, id)| id).collect()
}
