//! Saved consent. It is tied to a workflow's whole text, which holds its origins, so any change voids it.

use wbc_compiler::Workflow;
use wbc_compiler::words::Words;

use super::{Store, StoreError, Survives, content};
use crate::unix_ms;

pub struct Approval {
    pub id: i64,
    /// As it was approved.
    pub workflow: Workflow,
    /// The path of its file, or its id in the library.
    pub place: String,
    pub at: u64,
    /// A name of letters, digits and underscores. It means no other workflow or origin while the approval lasts.
    pub tool: String,
    source: String,
}

impl Approval {
    /// Whether this is the workflow that was approved, as it was before any origin was replaced.
    pub fn is_of(&self, workflow: &Workflow) -> bool {
        self.source == content(workflow).1
    }
}

/// Clients allow 64 characters, and put the server's name in front.
const LONGEST_TOOL_NAME: usize = 44;

fn tool_name(workflow: &Workflow) -> String {
    let words = Words::of(&workflow.name).as_slice().join("_");
    let plain: String =
        words.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '_').take(LONGEST_TOOL_NAME).collect();
    Some(plain.trim_matches('_')).filter(|name| !name.is_empty()).unwrap_or("workflow").to_owned()
}

impl Store {
    /// Approves `workflow`, which is `source` on the origins that it is to run on. That replaces the approvals of what
    /// was in the same place before, for the same origins.
    pub fn approve(&self, workflow: &Workflow, source: &Workflow, place: &str) -> Result<i64, StoreError> {
        self.write(Survives::PowerCut, || {
            let (digest, mut tool) = (self.keep(workflow)?, tool_name(workflow));
            for earlier in self.approvals_at(Some(place))? {
                if earlier.workflow.origins() == workflow.origins() {
                    self.database.execute("DELETE FROM approvals WHERE id = ?", [earlier.id])?;
                    if earlier.workflow.name == workflow.name {
                        tool = earlier.tool;
                    }
                }
            }
            let insert = "INSERT OR REPLACE INTO approvals (content, source, place, at) VALUES (?, ?, ?, ?)";
            let id = self.database.insert(insert, (digest, content(source).1, place, unix_ms()))?;
            while self.database.execute("UPDATE OR IGNORE approvals SET tool = ? WHERE id = ?", (&tool, id))? == 0 {
                tool = format!("{tool}_{id}");
            }
            Ok(id)
        })
    }

    /// The id of the approval that covers exactly this workflow.
    pub fn approval_of(&self, workflow: &Workflow) -> Result<Option<i64>, StoreError> {
        self.database.one("SELECT id FROM approvals WHERE content = ?", [content(workflow).1])
    }

    /// Those that were given in this place, or else all. Oldest first.
    pub fn approvals_at(&self, place: Option<&str>) -> Result<Vec<Approval>, StoreError> {
        let condition = if place.is_some() { "place = ?" } else { "? IS NULL" };
        let select =
            format!("SELECT id, content, place, at, tool, source FROM approvals WHERE {condition} ORDER BY id");
        let approval = |(id, digest, place, at, tool, source): (_, String, _, _, _, _)| {
            Ok(Approval { id, workflow: self.kept(&digest)?, place, at, tool, source })
        };
        self.database.all(&select, [place])?.into_iter().map(approval).collect()
    }

    /// Quicker than the approvals themselves.
    pub fn approval_ids(&self) -> Result<Vec<i64>, StoreError> {
        Ok(self.database.all("SELECT id FROM approvals ORDER BY id", [])?.into_iter().map(|(id,)| id).collect())
    }

    pub fn revoke(&self, id: i64) -> Result<(), StoreError> {
        self.write(Survives::PowerCut, || self.database.execute("DELETE FROM approvals WHERE id = ?", [id]).map(drop))
    }
}
