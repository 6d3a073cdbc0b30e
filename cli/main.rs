//! The `wbc` command. It reads arguments and files, prints results and maps them to exit codes.

mod args;
mod compile;
mod convert;
mod demo;
mod failure;
mod files;
mod inspect;
mod live;
mod params;
mod record;
mod replay;
mod runtime;
mod terminal;

use std::process::ExitCode;

use clap::Parser;
use clap::error::{ContextKind, ErrorKind};

use crate::args::{Cli, Command};
use crate::failure::Failure;

fn main() -> ExitCode {
    let cli = match Cli::try_parse() {
        // The stray word may be half of a value, so it is not repeated.
        Err(error) if is_stray_word(&error) => {
            let hint = "write a parameter as --param ID=VALUE, in quotes if it has spaces".to_owned();
            return Failure::usage("there is one argument too many").hint(hint).report();
        }
        parsed => parsed.unwrap_or_else(|error| error.exit()),
    };
    let result = match cli.command {
        Command::Compile(args) => compile::run(args),
        Command::Replay(args) => replay::run(args),
        Command::Convert(args) => convert::run(args),
        Command::Record(args) => record::run(args),
        Command::Show(args) => inspect::show(&args),
        Command::Check(args) => inspect::check(&args),
        Command::Diff(args) => inspect::diff(&args),
        Command::Schema => inspect::schema(),
        Command::Demo(args) => demo::run(&args),
    };
    result.unwrap_or_else(|failure| failure.report())
}

fn is_stray_word(error: &clap::Error) -> bool {
    let is_word = error.get(ContextKind::InvalidArg).is_some_and(|argument| !argument.to_string().starts_with('-'));
    error.kind() == ErrorKind::UnknownArgument && is_word
}
