//! Every flag, defined once.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand};
use url::Url;
use wbc_compiler::scope::{Origin, web_url};
use wbc_engine::BrowserChoice;

pub const DOWNLOADS: &str = "wbc-downloads";

const EXIT_CODES: &str = "\
Exit codes:
  0  completed    every step ran and was verified
  1  error        the environment failed before anything was in doubt
  2               bad usage or input; the page was not touched
  3  stopped      stopped before a step; nothing is in doubt
  4  unconfirmed  an action was sent and its effect was not seen; a person must look
  5  denied       a gate refused, or needed an answer that nobody could give

Environment:
  WBC_PARAM_<ID>  a value, kept off the command line
  WBC_BROWSER     the browser's executable
  WBC_HOME        the folder of the journal";

const RECORDING: &str = "\
While recording:
  Alt-click a text          makes it an output
  Alt-click a table's head  makes the table an output
  Alt-Shift-click a text    makes replay wait for that text
  Ctrl-C, or closing the window, ends the recording";

/// Compile a browser run into a value-free workflow, and replay it with new values and no model.
#[derive(Parser)]
#[command(name = "wbc", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Turn a recorded run into a workflow file
    Compile(CompileArgs),
    /// Repeat a workflow in a browser, with new values
    #[command(after_help = EXIT_CODES)]
    Replay(ReplayArgs),
    /// Turn a trace into ATIF, OTLP or Markdown
    Convert(crate::convert::ConvertArgs),
    /// Record a task that you do by hand, as a trace
    #[command(after_help = RECORDING)]
    Record(RecordArgs),
    /// Print a workflow as a person reads it
    Show(WorkflowArg),
    /// Validate a workflow, and warn of its weak points
    Check(WorkflowArg),
    /// Show how two workflows differ; exits 1 if they do
    Diff(DiffArgs),
    /// Print the JSON Schema of workflow files
    Schema,
    /// Serve a small shop, compile a run on it and replay that with a new value
    Demo(DemoArgs),
}

#[derive(Args)]
pub struct CompileArgs {
    /// A trace from WebBrain or `wbc record`, a Chrome DevTools Recorder file, or - for standard input
    pub trace: PathBuf,
    /// Where to write the workflow, or - for standard output [default: <name>.webbrain-workflow.json]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// The workflow's name [default: the start page's title]
    #[arg(long)]
    pub name: Option<String>,
    /// Also write the recorded values, as a file for --params that only you can read
    #[arg(long, value_name = "FILE")]
    pub values_out: Option<PathBuf>,
    /// Make a text of the page, such as the name in a row, a parameter
    #[arg(long, value_name = "NAME=TEXT")]
    pub lift: Vec<String>,
    /// Leave out the action with this seq
    #[arg(long, value_name = "SEQ", value_delimiter = ',')]
    pub drop: Vec<u64>,
    /// Which run of a session [default: the latest that succeeded]
    #[arg(long, value_name = "ID")]
    pub run: Option<String>,
    /// Fail unless WebBrain can play the workflow too
    #[arg(long)]
    pub portable: bool,
    /// Write nothing; exit 1 with a diff if the result differs from this workflow file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["output", "values_out", "live"])]
    pub check: Option<PathBuf>,
    /// Run a Recorder file once in a browser, and take the evidence from the page
    #[arg(long, help_heading = "Live compile")]
    pub live: bool,
    /// Run it without asking
    #[arg(short, long, requires = "live", help_heading = "Live compile")]
    pub yes: bool,
    #[command(flatten, next_help_heading = "Live compile")]
    pub browser: BrowserArgs,
}

#[derive(Args)]
pub struct RecordArgs {
    /// The page to start on [default: an empty tab, or the open one with --cdp]
    pub url: Option<String>,
    /// Where to write the trace; only you can read it
    #[arg(short, long, value_name = "TRACE")]
    pub output: PathBuf,
    /// Record in the first tab of a running browser (http:// or ws://), and leave it open
    #[arg(long, value_name = "URL", value_parser = debugging_address)]
    pub cdp: Option<Url>,
}

#[derive(Args)]
pub struct WorkflowArg {
    /// A workflow file [default: the one in the current folder]
    pub workflow: Option<PathBuf>,
}

#[derive(Args)]
pub struct DiffArgs {
    pub old: PathBuf,
    pub new: PathBuf,
}

#[derive(Args)]
pub struct ReplayArgs {
    /// A workflow file [default: the one in the current folder]
    pub workflow: Option<PathBuf>,
    /// A parameter's value
    #[arg(long, value_name = "ID=VALUE")]
    pub param: Vec<String>,
    /// A JSON object of parameter id to text, or - for standard input
    #[arg(long, value_name = "FILE")]
    pub params: Option<PathBuf>,
    /// The page to start on [default: the workflow's start page]
    #[arg(long, value_name = "URL")]
    pub start_url: Option<String>,
    /// Run against another server than the recorded one
    #[arg(long, value_name = "OLD=NEW", value_parser = origins)]
    pub origin: Vec<(Origin, Origin)>,
    /// Allow the workflow's own steps on its own origins without asking
    #[arg(short, long)]
    pub yes: bool,
    /// Print the result as one JSON object
    #[arg(long)]
    pub json: bool,
    /// Never hand a step to an agent
    #[arg(long)]
    pub no_agent: bool,
    /// Where downloads go; each run gets a folder of its own inside
    #[arg(long, value_name = "FOLDER", default_value = DOWNLOADS)]
    pub downloads: PathBuf,
    #[command(flatten)]
    pub browser: BrowserArgs,
}

#[derive(Args)]
pub struct BrowserArgs {
    /// The longest wait for a page, a target or an effect
    #[arg(long, value_name = "SECS", default_value = "10", value_parser = seconds)]
    pub timeout: Duration,
    /// Show the browser's window
    #[arg(long, conflicts_with = "cdp")]
    pub headed: bool,
    /// Use the first tab of a running browser (http:// or ws://), and leave it open
    #[arg(long, value_name = "URL", value_parser = debugging_address)]
    pub cdp: Option<Url>,
}

impl BrowserArgs {
    pub fn choice(&self) -> BrowserChoice {
        self.cdp.clone().map_or(BrowserChoice::Launch { headed: self.headed }, BrowserChoice::Attach)
    }
}

#[derive(Args)]
pub struct DemoArgs {
    #[command(flatten)]
    pub browser: BrowserArgs,
}

fn origins(text: &str) -> Result<(Origin, Origin), &'static str> {
    let origin = |text: &str| {
        web_url(text).filter(|url| url.path() == "/" && url.query().is_none()).as_ref().and_then(Origin::of)
    };
    let pair = text.split_once('=').and_then(|(old, new)| origin(old).zip(origin(new)));
    pair.ok_or("expected two origins with no path, such as https://example.com=http://localhost:8000")
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.001..=86_400.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected a number of seconds above 0, up to 86400")
}

fn debugging_address(text: &str) -> Result<Url, &'static str> {
    let address = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "ws"));
    address.ok_or("expected an address such as http://127.0.0.1:9222")
}
