//! `wbc heal`, and keeping a run's repair for it.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use wbc_compiler::Workflow;
use wbc_compiler::scope::Origin;
use wbc_compiler::workflow::{MAX_BYTES, Schema};
use wbc_engine::{Fix, RunResult, Status, Store};

use crate::failure::Failure;
use crate::files::{self, Readers, Staged};
use crate::listing::shell_word;
use crate::terminal::{self, say};
use crate::workflows::{self, Located};
use crate::{inspect, runtime};

#[derive(Args)]
pub struct HealArgs {
    /// A workflow file, or a name or id in the library [default: the one that was repaired last]
    workflow: Option<PathBuf>,
    /// Only print the diff
    #[arg(long, group = "instead")]
    show: bool,
    /// Throw the waiting fix away
    #[arg(long, group = "instead")]
    discard: bool,
    /// Put back what the last accepted fix replaced
    #[arg(long, group = "instead")]
    rollback: bool,
    /// Do not ask at a terminal
    #[arg(short, long)]
    yes: bool,
}

/// If the run completed with a repair, keeps that as a fix for the workflow as it is stored.
pub fn keep_fix(store: &Store, located: &Located, moved: &[(Origin, Origin)], result: &RunResult) {
    let Some(mut fixed) = result.changed.clone().filter(|_| result.status == Status::Completed) else { return };
    fixed.replace_origins(&moved.iter().map(|(old, new)| (new.clone(), old.clone())).collect::<Vec<_>>());
    if fixed.steps.iter().any(|step| step.extension().is_some()) {
        fixed.schema = Schema::Extended;
    }
    let propose = || match fixed.normalized().map_err(Failure::environment)? {
        fixed if fixed == located.workflow => Ok(false),
        fixed => {
            Ok::<_, Failure>(store.propose_fix(&located.place, &located.workflow, &fixed, result.run).map(|()| true)?)
        }
    };
    match propose() {
        Ok(true) => say(format_args!(
            "The repair worked. To see it and keep it: wbc heal {}",
            shell_word(&located.label.to_string_lossy())
        )),
        Ok(false) => {}
        Err(failure) => say(format_args!("note: the repair cannot be kept: {}", failure.message())),
    }
}

pub fn run(args: &HealArgs) -> Result<ExitCode, Failure> {
    let store = runtime::store()?;
    let named = args.workflow.as_deref().map(|named| workflows::locate(Some(named))).transpose()?;
    let fix = store.latest_fix(named.as_ref().map(|named| named.place.as_str()), args.rollback)?;
    let none = if args.rollback {
        "no fix has been accepted"
    } else {
        "no fix is waiting; one is kept when a run completes with a repair"
    };
    let fix = fix.ok_or_else(|| Failure::usage(none))?;
    if args.discard {
        store.forget_fix(fix.id)?;
        say("Discarded the fix");
        return Ok(ExitCode::SUCCESS);
    }
    let current = named.map_or_else(|| workflows::locate(Some(Path::new(&fix.place))), Ok)?;
    let (from, to) = if args.rollback { (&fix.fixed, &fix.base) } else { (&fix.base, &fix.fixed) };
    if current.workflow.essence() != from.essence() {
        let changed =
            Failure::in_file(&current.label, format_args!("it has changed since run {} repaired it", fix.run));
        return Err(changed.hint((!args.rollback).then(|| "`wbc heal --discard` throws the fix away".to_owned())));
    }
    let after = if args.rollback { "before the fix".to_owned() } else { format!("as run {} repaired it", fix.run) };
    // That they differ is no failure here.
    let _ = inspect::compare((&current.label, from), (Path::new(&after), to))?;
    if args.show {
        return Ok(ExitCode::SUCCESS);
    } else if !args.yes && terminal::can_ask() && !terminal::confirm("Make this change?") {
        return Err(Failure::denied("nothing was changed"));
    }
    apply(&store, &fix, &current, to)?;
    let name = &current.workflow.name;
    say(if args.rollback {
        format!("Rolled \"{name}\" back")
    } else {
        format!("Changed \"{name}\"; `wbc heal --rollback` undoes that")
    });
    if !args.rollback && !store.approvals_at(Some(&current.place))?.is_empty() {
        say("note: its approval does not cover the change; renew it with `wbc approve`");
    }
    Ok(ExitCode::SUCCESS)
}

/// A fix is noted as accepted first, so that the text which it replaces is never lost.
fn apply(store: &Store, fix: &Fix, current: &Located, to: &Workflow) -> Result<(), Failure> {
    let Workflow { schema, start, steps, .. } = to.clone();
    let changed =
        Workflow { schema, start, steps, ..current.workflow.clone() }.normalized().map_err(Failure::environment)?;
    let path = Path::new(&current.place);
    let in_library = current.place == current.workflow.id && !path.is_absolute();
    let staged = match &fix.replaced {
        _ if in_library => None,
        Some(text) => Some(Staged::new(path, text.clone(), Readers::AsBefore)?),
        None => Some(Staged::new(path, changed.to_json(), Readers::AsBefore)?),
    };
    if fix.replaced.is_none() {
        store.accept_fix(fix.id, &if in_library { Vec::new() } else { files::read(path, MAX_BYTES)?.to_vec() })?;
    }
    match staged {
        Some(staged) => staged.commit()?,
        None => store.revise(&current.place, changed).map(drop)?,
    }
    Ok(if fix.replaced.is_some() { store.forget_fix(fix.id) } else { Ok(()) }?)
}
