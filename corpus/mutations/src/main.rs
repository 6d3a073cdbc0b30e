//! Counts wrong resolutions on seeded mutations of recorded pages. `corpus/README.md` describes the method.

mod bases;
mod case;
mod html;
mod mutation;
mod page;
mod random;
mod record;
mod replay;
mod report;
mod survey;
mod trial;

use std::num::NonZeroUsize;
use std::process::ExitCode;

use clap::Parser;

type Failure = Box<dyn std::error::Error + Send + Sync>;

/// Counts wrong resolutions on mutated pages. Exits with 1 if there is any, and with 2 if it cannot measure.
#[derive(Parser)]
struct Args {
    /// How many pages to try
    #[arg(long, default_value_t = 10_000, value_parser = clap::value_parser!(u32).range(1..))]
    count: u32,
    /// The first page's seed; each further page has the next
    #[arg(long, default_value_t = 0)]
    seed: u32,
    /// How many browsers to run at once
    #[arg(long, default_value = "2")]
    jobs: NonZeroUsize,
    /// Also print each page and its workflow
    #[arg(long)]
    show: bool,
}

fn main() -> ExitCode {
    let args = Args::parse();
    let first = u64::from(args.seed);
    match survey::survey(first..first + u64::from(args.count), args.jobs.get()) {
        Ok(report) => {
            if args.show {
                report.print_cases();
            }
            println!("{report}");
            ExitCode::from(u8::from(report.wrong().next().is_some()))
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}
