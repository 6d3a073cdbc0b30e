//! Which earlier batches a batch continues. Taken too narrowly, rows are sent twice; too widely, they are skipped.

use super::ledger::{Batch, LedgerError};
use super::{Store, StoreError, content, free_name};

#[derive(Clone, PartialEq)]
pub(super) struct Task {
    pub id: i64,
    pub name: String,
}

impl Store {
    /// The batch's task, and the tasks that it may be a continuation of although that is not certain.
    ///
    /// A workflow continues the first task of one with the same steps, or with two of the same place, id and name.
    pub(super) fn task_of(&self, batch: &Batch<'_>) -> Result<(Task, Vec<Task>), LedgerError> {
        let workflow = batch.workflow;
        let steps = content(&workflow.essence()).1;
        let likeness = "SELECT task, tasks.name, 2 * (content = ?1) + (place = ?2) + (workflow_id = ?3 AND ?3 != '')
                        + (task_workflows.name = ?4) AS signs
                        FROM task_workflows JOIN tasks ON tasks.id = task WHERE signs > 0 ORDER BY task";
        let signs = (&steps, batch.place, &workflow.id, &workflow.name);
        let related: Vec<(Task, u8)> = self
            .database
            .all(likeness, signs)?
            .into_iter()
            .map(|(id, name, signs)| (Task { id, name }, signs))
            .collect();
        let certain = related.iter().find(|(_, signs)| *signs >= 2).map(|(task, _)| task.clone());
        let (task, mut unsure): (_, Vec<Task>) = match (batch.task, certain) {
            (Some(name), _) => (self.task_named(name)?.map_or_else(|| self.new_task(name), Ok)?, Vec::new()),
            (None, Some(task)) => {
                let others = related
                    .into_iter()
                    .filter(|(other, signs)| *signs >= 2 && *other != task)
                    .map(|(other, _)| other)
                    .collect();
                (task, others)
            }
            (None, None) => {
                let name = free_name(&workflow.name, |name| Ok(self.task_named(name)?.is_some()))?;
                (self.new_task(&name)?, related.into_iter().map(|(task, _)| task).collect())
            }
        };
        unsure.dedup();
        for task in unsure.iter().chain([&task]) {
            if self.database.one("SELECT key_check FROM tasks WHERE id = ?", [task.id])? != Some(self.key()?.tag([])) {
                return Err(LedgerError::OtherKey { task: task.name.clone(), file: self.home.join("key") });
            }
        }
        let link = "INSERT OR REPLACE INTO task_workflows VALUES (?, ?, ?, ?, ?)";
        self.database.execute(link, (task.id, &steps, batch.place, &workflow.id, &workflow.name))?;
        Ok((task, unsure))
    }

    fn task_named(&self, name: &str) -> Result<Option<Task>, StoreError> {
        let select = "SELECT id, name FROM tasks WHERE name = ? COLLATE NOCASE";
        Ok(self.database.first(select, [name])?.map(|(id, name)| Task { id, name }))
    }

    fn new_task(&self, name: &str) -> Result<Task, StoreError> {
        let id =
            self.database.insert("INSERT INTO tasks (name, key_check) VALUES (?, ?)", (name, self.key()?.tag([])))?;
        Ok(Task { id, name: name.to_owned() })
    }
}
