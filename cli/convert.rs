//! `wbc convert`.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, ValueEnum};
use wbc_compiler::export::{self, Format};
use wbc_compiler::trace;

use crate::failure::Failure;
use crate::files::{self, Readers, Staged};
use crate::terminal::{printable, say};

#[derive(Args)]
pub struct ConvertArgs {
    /// A WebBrain trace (one run or a session), or - for standard input
    trace: PathBuf,
    /// The format to write
    #[arg(long, value_name = "FORMAT")]
    to: FormatName,
    /// Where to write, or - for standard output [default: <trace>.atif.json for atif, else standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Put prompts, arguments, results and error text into OTLP; the other formats always hold them
    #[arg(long)]
    include_content: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum FormatName {
    /// An ATIF v1.7 trajectory, for evaluation and training tools
    Atif,
    /// OTLP/HTTP JSON, to post to an OpenTelemetry collector
    Otlp,
    /// The chain of tool calls, to read
    Markdown,
}

pub fn run(args: ConvertArgs) -> Result<ExitCode, Failure> {
    let format = match args.to {
        FormatName::Atif => Format::Atif,
        FormatName::Otlp => Format::Otlp { include_content: args.include_content },
        FormatName::Markdown => Format::Markdown,
    };
    let recording = files::read(&args.trace, trace::MAX_BYTES)?;
    let text = export::convert(&recording, format).map_err(|error| Failure::in_file(&args.trace, error))?;

    let path = args.output.map_or_else(|| default_path(&args.trace, format, &text), Ok)?;
    files::keep_apart(&path, &args.trace)?;
    let to_stdout = files::is_standard_stream(&path);
    let text = if to_stdout && io::stdout().is_terminal() { printable(text) } else { text };
    Staged::new(&path, text, if format.holds_content() { Readers::OwnerOnly } else { Readers::Anyone })?.commit()?;
    if !to_stdout {
        say(format_args!("Wrote {}", path.display()));
    }
    Ok(ExitCode::SUCCESS)
}

fn default_path(trace: &Path, format: Format, text: &str) -> Result<PathBuf, Failure> {
    // A stream has no folder to put a file in.
    if format != Format::Atif || files::is_standard_stream(trace) || !trace.is_file() {
        return Ok("-".into());
    }
    files::default_path(trace.with_extension("atif.json"), text)
}
