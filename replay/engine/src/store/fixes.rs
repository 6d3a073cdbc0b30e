//! Repairs that a run has verified, until the user accepts or discards them.

use wbc_compiler::Workflow;

use super::{Store, StoreError, Survives};

pub struct Fix {
    pub id: i64,
    /// The path of the workflow's file, or its id in the library.
    pub place: String,
    pub base: Workflow,
    pub fixed: Workflow,
    pub run: i64,
    /// The text that it replaced, once it is accepted.
    pub replaced: Option<Vec<u8>>,
}

impl Store {
    /// It takes the place of an earlier fix that is still waiting there.
    pub fn propose_fix(&self, place: &str, base: &Workflow, fixed: &Workflow, run: i64) -> Result<(), StoreError> {
        self.write(Survives::Crash, || {
            self.database.execute("DELETE FROM fixes WHERE place = ? AND replaced IS NULL", [place])?;
            let insert = "INSERT INTO fixes (place, base, fixed, run) VALUES (?, ?, ?, ?)";
            self.database.execute(insert, (place, self.keep(base)?, self.keep(fixed)?, run)).map(drop)
        })
    }

    /// The newest fix for this place, or else for any, that is accepted or that is waiting.
    pub fn latest_fix(&self, place: Option<&str>, accepted: bool) -> Result<Option<Fix>, StoreError> {
        let select = "SELECT id, place, base, fixed, run, replaced FROM fixes
                      WHERE place = coalesce(?, place) AND (replaced IS NOT NULL) = ? ORDER BY id DESC LIMIT 1";
        let found = self.database.first(select, (place, accepted))?;
        let fix = |(id, place, base, fixed, run, replaced): (_, _, String, String, _, _)| {
            Ok(Fix { id, place, base: self.kept(&base)?, fixed: self.kept(&fixed)?, run, replaced })
        };
        found.map(fix).transpose()
    }

    pub fn accept_fix(&self, id: i64, replaced: &[u8]) -> Result<(), StoreError> {
        self.write(Survives::PowerCut, || {
            self.database.execute("UPDATE fixes SET replaced = ? WHERE id = ?", (replaced, id)).map(drop)
        })
    }

    pub fn forget_fix(&self, id: i64) -> Result<(), StoreError> {
        self.write(Survives::PowerCut, || self.database.execute("DELETE FROM fixes WHERE id = ?", [id]).map(drop))
    }
}
