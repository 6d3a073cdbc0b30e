//! Workflows by name, each with all its revisions.

use wbc_compiler::json::ReadError;
use wbc_compiler::{Workflow, text};

use super::{Store, StoreError, Survives, free_name};
use crate::unix_ms;

#[derive(Debug, thiserror::Error)]
pub enum LibraryError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Invalid(#[from] ReadError),
    #[error("the library has no workflow with the name or id \"{0}\"")]
    Unknown(String),
    #[error("the workflow has no revision {0}")]
    NoRevision(u32),
    #[error("another workflow in the library is named \"{0}\"")]
    NameTaken(String),
}

pub struct Revision {
    /// From 1.
    pub number: u32,
    pub workflow: Workflow,
}

impl Store {
    /// The latest revision of each workflow, by name.
    pub fn library(&self) -> Result<Vec<Revision>, StoreError> {
        let latest = "SELECT max(number), content FROM workflows JOIN revisions ON workflow = id GROUP BY id ORDER BY lower_name";
        self.revisions_from(latest, [])
    }

    /// The numbers of workflows and of revisions, without reading any.
    pub fn library_size(&self) -> Result<(usize, usize), StoreError> {
        Ok(self.database.first("SELECT count(DISTINCT workflow), count(*) FROM revisions", [])?.unwrap_or_default())
    }

    /// Oldest first.
    pub fn revisions(&self, name_or_id: &str) -> Result<Vec<Revision>, LibraryError> {
        let all = "SELECT number, content FROM revisions WHERE workflow = ? ORDER BY number";
        Ok(self.revisions_from(all, [self.id_of(name_or_id)?])?)
    }

    /// The revision with this number, or else the latest.
    pub fn revision(&self, name_or_id: &str, number: Option<u32>) -> Result<Revision, LibraryError> {
        let one = "SELECT number, content FROM revisions WHERE workflow = ?1 AND number = coalesce(?2, number)
                   ORDER BY number DESC LIMIT 1";
        let found = self.revisions_from(one, (self.id_of(name_or_id)?, number))?.pop();
        let Revision { number, workflow } = found.ok_or(LibraryError::NoRevision(number.unwrap_or(1)))?;
        Ok(Revision { number, workflow: workflow.normalized()? })
    }

    /// Adds the workflow under a new id. If its name is taken, it gets a number.
    pub fn import(&self, workflow: Workflow) -> Result<Revision, LibraryError> {
        let (workflow, now) = (workflow.normalized()?, unix_ms());
        let random = crate::random::<8>().map_err(StoreError::at(&self.home))?;
        let suffix: String = random.iter().filter_map(|&byte| char::from_digit(u32::from(byte) % 36, 36)).collect();
        self.write(Survives::PowerCut, || {
            let name = free_name(&workflow.name, |name| Ok(self.find(name)?.is_some()))?;
            let workflow = Workflow { id: format!("workflow_{now}_{suffix}"), name, created_at: now, ..workflow };
            self.database
                .execute("INSERT INTO workflows VALUES (?, ?)", (&workflow.id, workflow.name.to_lowercase()))?;
            self.add_revision(workflow, 1, now)
        })
    }

    /// Makes `workflow` the next revision. The name and the id stay.
    pub fn revise(&self, name_or_id: &str, workflow: Workflow) -> Result<Revision, LibraryError> {
        self.write(Survives::PowerCut, || {
            let Revision { number, workflow: Workflow { id, name, created_at, .. } } =
                self.revision(name_or_id, None)?;
            self.add_revision(Workflow { id, name, created_at, ..workflow }, number + 1, unix_ms())
        })
    }

    pub fn rename(&self, name_or_id: &str, new_name: &str) -> Result<Revision, LibraryError> {
        self.write(Survives::PowerCut, || {
            let Revision { number, workflow } = self.revision(name_or_id, None)?;
            let workflow = Workflow { name: new_name.to_owned(), ..workflow }.normalized()?;
            if self.find(&workflow.name)?.is_some_and(|other| other != workflow.id) {
                return Err(LibraryError::NameTaken(workflow.name));
            }
            self.database.execute(
                "UPDATE workflows SET lower_name = ? WHERE id = ?",
                (workflow.name.to_lowercase(), &workflow.id),
            )?;
            self.add_revision(workflow, number + 1, unix_ms())
        })
    }

    /// Removes it with its revisions and approvals. Its runs stay, and with them what its batches have sent.
    pub fn delete(&self, name_or_id: &str) -> Result<(), LibraryError> {
        self.write(Survives::PowerCut, || {
            let id = self.id_of(name_or_id)?;
            self.database.execute("DELETE FROM approvals WHERE place = ?", [&id])?;
            self.database.execute("DELETE FROM fixes WHERE place = ?", [&id])?;
            self.database.execute("DELETE FROM workflows WHERE id = ?", [&id])?;
            let unused = "DELETE FROM contents WHERE digest NOT IN (SELECT content FROM revisions
                          UNION SELECT base FROM fixes UNION SELECT fixed FROM fixes
                          UNION SELECT content FROM approvals UNION SELECT content FROM runs WHERE content IS NOT NULL)";
            Ok(self.database.execute(unused, []).map(drop)?)
        })
    }

    fn add_revision(&self, workflow: Workflow, number: u32, now: u64) -> Result<Revision, LibraryError> {
        let workflow = Workflow { updated_at: now, ..workflow }.normalized()?;
        self.database
            .execute("INSERT INTO revisions VALUES (?, ?, ?)", (&workflow.id, number, self.keep(&workflow)?))?;
        Ok(Revision { number, workflow })
    }

    fn find(&self, name_or_id: &str) -> Result<Option<String>, StoreError> {
        let name = text::clean(name_or_id, usize::MAX).to_lowercase();
        self.database.one("SELECT id FROM workflows WHERE id = ? OR lower_name = ?", (name_or_id, name))
    }

    fn id_of(&self, name_or_id: &str) -> Result<String, LibraryError> {
        self.find(name_or_id)?.ok_or_else(|| LibraryError::Unknown(name_or_id.to_owned()))
    }

    fn revisions_from(&self, sql: &str, params: impl rusqlite::Params) -> Result<Vec<Revision>, StoreError> {
        let found: Vec<(u32, String)> = self.database.all(sql, params)?;
        found.into_iter().map(|(number, digest)| Ok(Revision { number, workflow: self.kept(&digest)? })).collect()
    }
}
