//! Finds the workflow that an argument means: a file, or one in the library.

use std::fs;
use std::path::{Path, PathBuf};

use wbc_compiler::Workflow;
use wbc_compiler::scope::Origin;
use wbc_compiler::workflow::{self, FILE_SUFFIX};
use wbc_engine::{LibraryError, Revision, Store};

use crate::failure::Failure;
use crate::{files, runtime};

pub struct Located {
    pub workflow: Workflow,
    /// What to call it in a message.
    pub label: PathBuf,
    /// What stays the same from one revision to the next: a file's whole path, or the id in the library.
    pub place: String,
}

impl Located {
    /// The workflow, pointed at other servers.
    pub fn moved(&self, replacements: &[(Origin, Origin)]) -> Result<Workflow, Failure> {
        let origins = self.workflow.origins();
        if let Some((unused, _)) = replacements.iter().find(|(old, _)| !origins.contains(old)) {
            let known = origins_of(&self.workflow);
            return Err(Failure::usage(format_args!("--origin: the workflow does not use {unused}; it uses {known}")));
        }
        let mut workflow = self.workflow.clone();
        workflow.replace_origins(replacements);
        Ok(workflow)
    }
}

pub fn origins_of(workflow: &Workflow) -> String {
    workflow.origins().iter().map(Origin::as_str).collect::<Vec<_>>().join(", ")
}

/// A file comes before the library. With no argument, it is the one workflow file in the current folder.
pub fn locate(argument: Option<&Path>) -> Result<Located, Failure> {
    let label = argument.map_or_else(only_workflow_here, |path| Ok(path.to_owned()))?;
    if files::is_standard_stream(&label) || (label.exists() && !label.is_dir()) {
        return read_file(&label);
    }
    match in_library(&runtime::store()?, &label.to_string_lossy()) {
        Err(LibraryError::Unknown(_)) => {
            let unknown = Failure::in_file(&label, "no such file, and no such workflow in the library");
            Err(unknown.hint("`wbc list` shows the library".to_owned()))
        }
        found => found
            .map(|found| Located { place: found.workflow.id.clone(), workflow: found.workflow, label })
            .map_err(Into::into),
    }
}

/// By name or id, with `@N` for an earlier revision.
pub fn in_library(store: &Store, name: &str) -> Result<Revision, LibraryError> {
    let numbered = name.rsplit_once('@').and_then(|(name, number)| Some((name, number.parse().ok()?)));
    match (store.revision(name, None), numbered) {
        (Err(LibraryError::Unknown(_)), Some((name, number))) => store.revision(name, Some(number)),
        (found, _) => found,
    }
}

pub fn read_file(path: &Path) -> Result<Located, Failure> {
    let workflow =
        Workflow::read(&files::read(path, workflow::MAX_BYTES)?).map_err(|error| Failure::in_file(path, error))?;
    let place = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned()).display().to_string();
    Ok(Located { workflow, label: path.to_owned(), place })
}

fn only_workflow_here() -> Result<PathBuf, Failure> {
    let entries = fs::read_dir(".")
        .map_err(|error| Failure::environment(format_args!("cannot list the current folder: {error}")))?;
    let names = entries.flatten().map(|entry| entry.file_name().to_string_lossy().into_owned());
    let mut names: Vec<String> =
        names.filter(|name| format!(".{name}").ends_with(FILE_SUFFIX) && !name.starts_with('.')).collect();
    names.sort();
    match names.as_slice() {
        [only] => Ok(only.into()),
        [] => Err(Failure::usage(format_args!("no *{FILE_SUFFIX} file is in the current folder"))
            .hint("name a workflow file, or make one with `wbc compile TRACE`".to_owned())),
        _ => {
            Err(Failure::usage(format_args!("several workflows are in the current folder:\n  {}", names.join("\n  ")))
                .hint("name the one you mean".to_owned()))
        }
    }
}
