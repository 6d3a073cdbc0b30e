//! The flags that several commands share, and those of the first few. Each is defined once.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use url::Url;
use wbc_compiler::scope::{Origin, web_url};
use wbc_engine::{Brand, BrowserChoice};

pub const DOWNLOADS: &str = "wbc-downloads";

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
    #[command(flatten)]
    pub browser: WhichBrowser,
    /// Start signed in, as `wbc login` left this profile
    #[arg(long, value_name = "NAME")]
    pub profile: Option<String>,
}

#[derive(Args)]
pub struct WorkflowArg {
    /// A workflow file, or a name or id in the library [default: the one file in the current folder]
    pub workflow: Option<PathBuf>,
}

#[derive(Args)]
pub struct DiffArgs {
    pub old: PathBuf,
    pub new: PathBuf,
}

#[derive(Args)]
pub struct ReplayArgs {
    #[command(flatten)]
    pub workflow: PlacedWorkflowArgs,
    #[command(flatten)]
    pub run: RunArgs,
    #[command(flatten)]
    pub watch: WatchArgs,
}

#[derive(Args)]
pub struct PlacedWorkflowArgs {
    /// A workflow file, or a name or id in the library [default: the one file in the current folder]
    pub workflow: Option<PathBuf>,
    /// Use another server than the recorded one
    #[arg(long, value_name = "OLD=NEW", value_parser = origins)]
    pub origin: Vec<(Origin, Origin)>,
}

/// What replay, resume and batch share.
#[derive(Args)]
pub struct RunArgs {
    /// The page to start on [default: the workflow's start page]
    #[arg(long, value_name = "URL")]
    pub start_url: Option<String>,
    /// Allow the workflow's own steps on its own origins without asking
    #[arg(short, long)]
    pub yes: bool,
    /// Print each result as one line of JSON
    #[arg(long)]
    pub json: bool,
    /// Never hand a step to a model, or to you
    #[arg(long)]
    pub no_agent: bool,
    /// Go as far as the first write, and stop before it
    #[arg(long)]
    pub dry_run: bool,
    /// Where downloads go; each run gets a folder of its own inside
    #[arg(long, value_name = "FOLDER", default_value = DOWNLOADS)]
    pub downloads: PathBuf,
    #[command(flatten, next_help_heading = "Values")]
    pub values: ValueArgs,
    #[command(flatten, next_help_heading = "Reports")]
    pub reports: ReportArgs,
    #[command(flatten)]
    pub agent: crate::helpers::AgentArgs,
    #[command(flatten, next_help_heading = "Browser")]
    pub browser: BrowserArgs,
}

#[derive(Args, Default)]
pub struct ValueArgs {
    /// A parameter's value
    #[arg(long, value_name = "ID=VALUE")]
    pub param: Vec<String>,
    /// A JSON object of parameter id to text, or - for standard input
    #[arg(long, value_name = "FILE")]
    pub params: Option<PathBuf>,
    /// A value from env:VARIABLE or keyring:NAME; with totp: before either, a one-time code from that secret
    #[arg(long, value_name = "ID=SOURCE")]
    pub param_from: Vec<String>,
}

#[derive(Args)]
pub struct ReportArgs {
    /// Write a self-contained HTML page
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
    /// Put screenshots into that page, with fields and values painted over
    #[arg(long, requires = "report")]
    pub screenshots: bool,
    /// Write JUnit XML
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// Write a webbrain-trace/1 file with no values
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "Watching")]
pub struct WatchArgs {
    /// Ask before each step
    #[arg(long, conflicts_with = "slow")]
    pub step: bool,
    /// Pause before each step, to watch it with --headed
    #[arg(long, value_name = "MS", num_args = 0..=1, default_missing_value = "500", value_parser = milliseconds)]
    pub slow: Option<Duration>,
}

#[derive(Args)]
pub struct BrowserArgs {
    /// The longest wait for a page, a target or an effect
    #[arg(long, value_name = "SECS", default_value = "10", value_parser = seconds)]
    pub timeout: Duration,
    /// Show the browser's window
    #[arg(long, conflicts_with = "cdp")]
    pub headed: bool,
    #[command(flatten)]
    pub which: WhichBrowser,
    /// Load distant sites sooner; if a connection drops, Chromium may then send a write twice
    #[arg(long, conflicts_with = "cdp")]
    pub reuse_connections: bool,
    /// Start signed in, as `wbc login` left this profile
    #[arg(long, value_name = "NAME")]
    pub profile: Option<String>,
}

impl BrowserArgs {
    pub fn choice(&self) -> BrowserChoice {
        self.which.choice(self.headed, self.reuse_connections)
    }
}

#[derive(Args)]
pub struct WhichBrowser {
    /// The browser to start; chromium is also Chrome and Edge [default: that of WBC_BROWSER, or else chromium]
    #[arg(long, value_name = "NAME", conflicts_with = "cdp", ignore_case = true)]
    browser: Option<BrandName>,
    /// Use a running Chromium (http:// or ws://) and leave it open; a single run works in its first tab
    #[arg(long, value_name = "URL", value_parser = debugging_address)]
    pub cdp: Option<Url>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum BrandName {
    #[value(aliases = ["chrome", "edge"])]
    Chromium,
    Firefox,
}

impl WhichBrowser {
    #[cfg(feature = "temporal")]
    pub fn is_given(&self) -> bool {
        self.browser.is_some() || self.cdp.is_some()
    }

    /// A person's browser should be like any other.
    pub fn for_a_person(&self) -> BrowserChoice {
        self.choice(true, true)
    }

    pub fn choice(&self, headed: bool, reuses_connections: bool) -> BrowserChoice {
        let brand = match self.browser {
            Some(BrandName::Chromium) => Brand::Chromium,
            Some(BrandName::Firefox) => Brand::Firefox,
            None => Brand::usual(),
        };
        self.cdp.clone().map_or(BrowserChoice::Launch { brand, headed, reuses_connections }, BrowserChoice::Attach)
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

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.001..=86_400.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected a number of seconds above 0, up to 86400")
}

fn milliseconds(text: &str) -> Result<Duration, &'static str> {
    let ms = text.parse().ok().filter(|ms| *ms <= 60_000);
    ms.map(Duration::from_millis).ok_or("expected a whole number of milliseconds, up to 60000")
}

fn debugging_address(text: &str) -> Result<Url, &'static str> {
    let address = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "ws"));
    address.ok_or("expected an address such as http://127.0.0.1:9222")
}
