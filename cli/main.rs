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

use crate::args::{Cli, Command};

fn main() -> ExitCode {
    let result = match Cli::parse().command {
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
