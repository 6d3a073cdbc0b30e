//! The rows of a list-like task, so that none is forgotten or done again.

use serde::{Deserialize, Serialize};

const MOST_ROWS: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum RowStatus {
    Pending,
    Acted,
    Processed,
    Skipped,
    Failed,
}

impl RowStatus {
    const ALL: [Self; 5] = [Self::Pending, Self::Acted, Self::Processed, Self::Skipped, Self::Failed];

    fn is_open(self) -> bool {
        matches!(self, Self::Pending | Self::Acted)
    }

    fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Row {
    id: String,
    status: RowStatus,
    label: Option<String>,
    reason: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Ledger(Vec<Row>);

impl Ledger {
    /// A closed row stays as it is, unless `reopens`. Gives the ids of the rows that were not taken.
    pub fn update(&mut self, rows: Vec<Row>, reopens: bool) -> Vec<String> {
        let mut refused = Vec::new();
        for row in rows {
            let is_full = self.0.len() >= MOST_ROWS;
            match self.0.iter_mut().find(|known| known.id == row.id) {
                Some(known) if known.status.is_open() || reopens => {
                    *known = Row { label: row.label.or(known.label.take()), ..row }
                }
                None if !is_full => self.0.push(row),
                _ => refused.push(row.id),
            }
        }
        refused
    }

    /// Why the task cannot end like this.
    pub fn objection(&self, as_success: bool) -> Option<&'static str> {
        if self.0.iter().any(|row| row.status.is_open()) {
            return Some("the ledger has open rows; finish them, or mark them skipped or failed");
        }
        (as_success && self.0.iter().any(|row| row.status != RowStatus::Processed))
            .then_some("rows were skipped or failed, so the outcome is not success")
    }

    /// A new task must not be judged by the rows of one that has ended.
    pub fn clear_if_closed(&mut self) {
        if self.objection(false).is_none() {
            self.0.clear();
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn counts(&self) -> String {
        let count = |status: &RowStatus| {
            format!("{} {}", self.0.iter().filter(|row| row.status == *status).count(), status.name())
        };
        RowStatus::ALL.iter().map(count).collect::<Vec<_>>().join(", ")
    }

    pub fn lines(&self, only: Option<RowStatus>) -> impl Iterator<Item = String> {
        self.0.iter().filter(move |row| only.is_none_or(|status| row.status == status)).map(|row| {
            let reason = row.reason.as_ref().map(|reason| format!(" ({reason})")).unwrap_or_default();
            format!("{:9}  {}  {}{reason}", row.status.name(), row.id, row.label.as_deref().unwrap_or_default())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_closed_row_stays_closed() {
        let row = |status| vec![Row { id: "a".into(), status, label: None, reason: None }];
        let mut ledger = Ledger::default();
        ledger.update(row(RowStatus::Pending), false);
        assert!(ledger.objection(false).is_some());
        ledger.update(row(RowStatus::Failed), false);
        assert_eq!(ledger.update(row(RowStatus::Processed), false), ["a"]);
        assert!(ledger.objection(false).is_none() && ledger.objection(true).is_some());
        ledger.update(row(RowStatus::Processed), true);
        assert_eq!(ledger.objection(true), None);
    }
}
