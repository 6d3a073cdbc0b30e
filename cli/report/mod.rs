//! Every report, each rendered from the same accounts. None holds a value, so none shows an output's text.

mod account;
mod html;
mod junit;
mod terminal;
mod trace;

use std::path::Path;

use wbc_compiler::Workflow;

pub use self::account::Account;
pub use self::terminal::tell;
use crate::args::{ReportArgs, RunArgs};
use crate::failure::Failure;
use crate::files::{self, Readers, Staged};

type Render = fn(&Workflow, &[Account]) -> String;

fn wanted(args: &ReportArgs) -> impl Iterator<Item = (&Path, Render)> {
    let all = [(&args.report, html::render as Render), (&args.junit, junit::render), (&args.trace, trace::render)];
    all.into_iter().filter_map(|(path, render)| Some((path.as_deref()?, render)))
}

pub fn is_wanted(args: &ReportArgs) -> bool {
    wanted(args).next().is_some()
}

/// Before a run, while a bad path costs nothing. `others` are the command's other files.
pub fn check_paths(args: &RunArgs, others: &[&Path]) -> Result<(), Failure> {
    let mut taken: Vec<&Path> = others.iter().copied().chain(args.values.params.as_deref()).collect();
    for (path, _) in wanted(&args.reports) {
        if files::is_standard_stream(path) {
            return Err(Failure::usage("a report needs a file; standard output is for the result"));
        }
        taken.iter().try_for_each(|other| files::keep_apart(path, other))?;
        Staged::new(path, String::new(), Readers::OwnerOnly)?;
        taken.push(path);
    }
    Ok(())
}

/// A failure is only told: the exit code must say what became of the run.
pub fn write(args: &ReportArgs, workflow: &Workflow, accounts: &[Account]) {
    for (path, render) in wanted(args) {
        if let Err(failure) = Staged::new(path, render(workflow, accounts), Readers::OwnerOnly).and_then(Staged::commit)
        {
            failure.tell();
        }
    }
}
