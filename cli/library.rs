//! `wbc list`, `import`, `export`, `rename` and `delete`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use serde_json::json;
use wbc_compiler::{Workflow, text};
use wbc_engine::words::{count, local_time};
use wbc_engine::{Revision, Store};

use crate::failure::Failure;
use crate::files::{self, Readers, Staged};
use crate::listing::{Listing, shell_word};
use crate::terminal::{self, print_data, say};
use crate::{runtime, workflows};

#[derive(Args)]
pub struct ListArgs {
    /// List this workflow's revisions; NAME@N names one in other commands
    workflow: Option<String>,
    /// Print a JSON array
    #[arg(long)]
    json: bool,
}

#[derive(Args)]
pub struct ImportArgs {
    /// Workflow files, or - for standard input; the id of each is printed
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// The name in the library [default: the file's own, with a number if that is taken]
    #[arg(long, conflicts_with = "revise")]
    name: Option<String>,
    /// Make the file the next revision of this workflow, instead of a new one
    #[arg(long, value_name = "WORKFLOW")]
    revise: Option<String>,
}

#[derive(Args)]
pub struct ExportArgs {
    /// A name or id in the library, with @N for an earlier revision
    workflow: String,
    /// Where to write it, or - for standard output [default: <name>.webbrain-workflow.json]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Args)]
pub struct RenameArgs {
    /// A name or id in the library
    workflow: String,
    new_name: String,
}

#[derive(Args)]
pub struct DeleteArgs {
    /// A name or id in the library
    workflow: String,
    /// Do not ask at a terminal
    #[arg(short, long)]
    yes: bool,
}

pub fn list(args: &ListArgs) -> Result<ExitCode, Failure> {
    let store = runtime::store()?;
    let revisions = match &args.workflow {
        Some(name) => store.revisions(name)?,
        None => store.library()?,
    };
    let with_approval = |revision: Revision| Ok((store.approval_of(&revision.workflow)?.is_some(), revision));
    let revisions = revisions.into_iter().map(with_approval).collect::<Result<Vec<_>, Failure>>()?;
    let parameters =
        |workflow: &Workflow| workflow.parameters.iter().map(|parameter| parameter.id.clone()).collect::<Vec<_>>();
    let listing = Listing {
        header: ["NAME", "REVISION", "SAVED", "STEPS", "APPROVED", "STARTS ON", "PARAMETERS"],
        row: &|(approved, Revision { number, workflow }): &(bool, Revision)| {
            [
                workflow.name.clone(),
                number.to_string(),
                local_time(workflow.updated_at),
                workflow.steps.len().to_string(),
                if *approved { "yes" } else { "no" }.to_owned(),
                workflow.start.scope.to_string(),
                parameters(workflow).join(", "),
            ]
        },
        json: &|(approved, Revision { number, workflow })| {
            json!({
                "id": workflow.id, "name": workflow.name, "revision": number, "createdAt": workflow.created_at,
                "updatedAt": workflow.updated_at, "steps": workflow.steps.len(), "approved": approved,
                "start": workflow.start, "parameters": parameters(workflow),
            })
        },
        if_empty: "The library is empty. Add a workflow with `wbc import FILE`.",
    };
    listing.print(&revisions, args.json)
}

pub fn import(args: &ImportArgs) -> Result<ExitCode, Failure> {
    if args.files.len() > 1 && (args.name.is_some() || args.revise.is_some()) {
        return Err(Failure::usage("--name and --revise take one file"));
    }
    // All are read first, so that a bad one leaves the library as it was.
    let files: Vec<_> = args.files.iter().map(|path| workflows::read_file(path)).collect::<Result<_, _>>()?;
    let store = runtime::store()?;
    for file in files {
        let wanted = args.name.as_deref().map_or(file.workflow.name.clone(), text::workflow_name);
        let Revision { number, workflow } = match &args.revise {
            Some(name) => store.revise(name, file.workflow)?,
            None => store.import(Workflow { name: wanted.clone(), ..file.workflow })?,
        };
        say(format_args!("Imported {} as \"{}\", revision {number}", file.label.display(), workflow.name));
        if args.revise.is_some() {
            note_void_approval(&store, &workflow)?;
        } else if workflow.name != wanted {
            say(format_args!(
                "note: \"{wanted}\" was there already; --revise {} adds a revision to it",
                shell_word(&wanted)
            ));
        }
        print_data(&format!("{}\n", workflow.id))?;
    }
    Ok(ExitCode::SUCCESS)
}

pub fn export(args: ExportArgs) -> Result<ExitCode, Failure> {
    let Revision { number, workflow } = workflows::in_library(&runtime::store()?, &args.workflow)?;
    let json = workflow.to_json();
    let path = args.output.map_or_else(|| files::default_path(text::file_name(&workflow.name).into(), &json), Ok)?;
    Staged::new(&path, json, Readers::Anyone)?.commit()?;
    if !files::is_standard_stream(&path) {
        say(format_args!("Wrote {}: revision {number}", path.display()));
    }
    Ok(ExitCode::SUCCESS)
}

pub fn rename(args: &RenameArgs) -> Result<ExitCode, Failure> {
    let store = runtime::store()?;
    let Revision { workflow, .. } = store.rename(&args.workflow, &args.new_name)?;
    say(format_args!("Renamed to \"{}\"", workflow.name));
    note_void_approval(&store, &workflow).map(|()| ExitCode::SUCCESS)
}

pub fn delete(args: &DeleteArgs) -> Result<ExitCode, Failure> {
    let store = runtime::store()?;
    let Revision { number, workflow } = store.revision(&args.workflow, None)?;
    let what = format!("\"{}\" and its {}", workflow.name, count(number as usize, "revision"));
    if !args.yes && terminal::can_ask() && !terminal::confirm(&format!("Delete {what}?")) {
        return Err(Failure::denied("nothing was deleted"));
    }
    store.delete(&workflow.id)?;
    say(format_args!("Deleted {what}"));
    Ok(ExitCode::SUCCESS)
}

fn note_void_approval(store: &Store, workflow: &Workflow) -> Result<(), Failure> {
    if !store.approvals_at(Some(&workflow.id))?.is_empty() {
        say(format_args!(
            "note: its approval does not cover this revision; renew it with `wbc approve {}`",
            shell_word(&workflow.name)
        ));
    }
    Ok(())
}
