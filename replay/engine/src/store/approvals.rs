//! Saved consent. It is tied to a workflow's whole text, which holds its origins, so any change voids it.

use wbc_compiler::Workflow;

use super::{Store, StoreError, Survives, content};
use crate::unix_ms;

pub struct Approval {
    pub id: i64,
    /// As it was approved.
    pub workflow: Workflow,
    /// The path of its file, or its id in the library.
    pub place: String,
    pub at: u64,
}

impl Store {
    /// Replaces the approvals of what was in the same place before, for the same origins.
    pub fn approve(&self, workflow: &Workflow, place: &str) -> Result<i64, StoreError> {
        self.write(Survives::PowerCut, || {
            for earlier in self.approvals_at(Some(place))? {
                if earlier.workflow.origins() == workflow.origins() {
                    self.execute("DELETE FROM approvals WHERE id = ?", [earlier.id])?;
                }
            }
            let insert = "INSERT OR REPLACE INTO approvals (content, place, at) VALUES (?, ?, ?)";
            self.insert(insert, (self.keep(workflow)?, place, unix_ms()))
        })
    }

    /// The id of the approval that covers exactly this workflow.
    pub fn approval_of(&self, workflow: &Workflow) -> Result<Option<i64>, StoreError> {
        self.one("SELECT id FROM approvals WHERE content = ?", [content(workflow).1])
    }

    /// Those that were given in this place, or else all. Oldest first.
    pub fn approvals_at(&self, place: Option<&str>) -> Result<Vec<Approval>, StoreError> {
        let select = "SELECT id, content, place, at FROM approvals WHERE place = coalesce(?, place) ORDER BY id";
        let found: Vec<(i64, String, String, u64)> = self.all(select, [place], |row| row.try_into())?;
        found
            .into_iter()
            .map(|(id, digest, place, at)| Ok(Approval { id, workflow: self.kept(&digest)?, place, at }))
            .collect()
    }

    /// Quicker than the approvals themselves.
    pub fn approval_ids(&self) -> Result<Vec<i64>, StoreError> {
        self.all("SELECT id FROM approvals ORDER BY id", [], |row| row.get(0))
    }

    pub fn revoke(&self, id: i64) -> Result<(), StoreError> {
        self.write(Survives::PowerCut, || self.execute("DELETE FROM approvals WHERE id = ?", [id]).map(drop))
    }
}
