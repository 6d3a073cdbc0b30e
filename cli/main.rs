//! The `wbc` command. It reads arguments and files, prints results and maps them to exit codes.

mod advice;
mod approvals;
mod args;
mod batch;
mod chat;
mod commands;
mod compile;
mod convert;
mod demo;
mod doctor;
mod failure;
mod files;
mod heal;
mod helpers;
mod inspect;
mod jobs;
mod library;
mod listing;
mod live;
mod login;
mod manual;
mod mcp;
mod params;
mod record;
mod replay;
mod report;
mod resume;
mod rows;
mod runs;
mod runtime;
mod secrets;
mod task;
#[cfg(feature = "temporal")]
mod temporal;
mod terminal;
mod workflows;

use std::process::ExitCode;

use clap::Parser;
use clap::error::{ContextKind, ErrorKind};

use crate::commands::Cli;
use crate::failure::Failure;

fn main() -> ExitCode {
    let cli = match Cli::try_parse() {
        // The stray word may be half of a value, so it is not repeated.
        Err(error) if is_stray_word(&error) => {
            let hint = "write a parameter as --param ID=VALUE, in quotes if it has spaces".to_owned();
            return Failure::usage("there is one argument too many").hint(hint).report();
        }
        Err(error) if is_for_temporal(&error) => {
            let hint = "install it again with --features temporal added to `cargo install`".to_owned();
            return Failure::usage("this build of wbc has no Temporal").hint(hint).report();
        }
        parsed => parsed.unwrap_or_else(|error| error.exit()),
    };
    cli.command.run().unwrap_or_else(|failure| failure.report())
}

fn is_for_temporal(error: &clap::Error) -> bool {
    let unknown = error.get(ContextKind::InvalidSubcommand).or(error.get(ContextKind::InvalidArg));
    !cfg!(feature = "temporal")
        && unknown.is_some_and(|word| ["worker", "--temporal"].contains(&word.to_string().as_str()))
}

fn is_stray_word(error: &clap::Error) -> bool {
    let is_word = error.get(ContextKind::InvalidArg).is_some_and(|argument| !argument.to_string().starts_with('-'));
    error.kind() == ErrorKind::UnknownArgument && is_word
}
