//! The last stage: the sanitized steps as a workflow file's content.

use crate::passes::Sanitized;
use crate::workflow::{MAX_BYTES, Schema, Workflow};
use crate::{CompileError, json::ReadError};

pub(crate) fn emit(sanitized: Sanitized, must_be_portable: bool) -> Result<Workflow, CompileError> {
    let mut workflow = sanitized.into_workflow();
    let extensions: Vec<_> =
        workflow.steps.iter().filter_map(|step| Some((step.id.clone(), step.extension()?))).collect();
    workflow.schema = match extensions.is_empty() {
        true => Schema::Portable,
        false if must_be_portable => return Err(CompileError::NotPortable(extensions)),
        false => Schema::Extended,
    };
    // The reader's own rules, so that what is written always reads back the same.
    let workflow = workflow.normalized()?;
    match workflow.to_json().len() as u64 {
        size if size > MAX_BYTES => Err(ReadError::TooLarge { size, limit: MAX_BYTES }.into()),
        _ => Ok(workflow),
    }
}
