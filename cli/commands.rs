//! Every command. Help, completions and the man page all come from here.

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::args::{CompileArgs, DemoArgs, DiffArgs, RecordArgs, ReplayArgs, WorkflowArg};
use crate::failure::Failure;
use crate::{
    approvals, batch, chat, compile, convert, demo, doctor, heal, inspect, library, login, manual, mcp, record, replay,
    resume, runs, secrets, task,
};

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
  WBC_HOME        the folder of the library, the journal and the profiles
  WBC_MODEL       the model that repairs a step; with WBC_API_KEY, WBC_BASE_URL or WBC_PROVIDER";

const RECORDING: &str = "\
While recording:
  Alt-click a text          makes it an output
  Alt-click a table's head  makes the table an output
  Alt-Shift-click a text    makes replay wait for that text
  Ctrl-C, or closing the window, ends the recording";

/// Compile a browser run into a value-free workflow, and replay it with new values and no model.
#[derive(Parser)]
#[command(name = "wbc", version, after_long_help = EXIT_CODES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Record a task that you do by hand, as a trace
    #[command(after_help = RECORDING)]
    Record(RecordArgs),
    /// Turn a recorded run into a workflow file
    Compile(CompileArgs),
    /// Repeat a workflow in a browser, with new values
    #[command(after_help = EXIT_CODES)]
    Replay(ReplayArgs),
    /// Repeat a workflow for each row of a spreadsheet, and for no row twice
    #[command(after_help = EXIT_CODES)]
    Batch(Box<batch::BatchArgs>),

    /// Run the rows that `wbc batch --temporal` has queued
    #[cfg(feature = "temporal")]
    Worker(crate::temporal::worker::WorkerArgs),
    /// Offer the approved workflows as tools to an MCP client, on standard input and output
    Mcp(mcp::McpArgs),

    /// Let a model do a new task, and save that as a workflow
    #[command(after_help = EXIT_CODES)]
    Run(task::TaskArgs),
    /// Talk to an agent that works in a browser; /help lists its commands
    Chat(chat::ChatArgs),
    /// Run the schedules and watches that were added in a chat
    Daemon(chat::DaemonArgs),
    /// Show the repair that a run has verified, and keep it
    Heal(heal::HealArgs),

    /// List runs, or show what is known of each step of one
    Runs(runs::RunsArgs),
    /// Go on with a run that did not complete, without repeating a write
    #[command(after_help = EXIT_CODES)]
    Resume(resume::ResumeArgs),
    /// Say what really became of a doubtful or partly done run
    Settle(runs::SettleArgs),

    /// Sign in once by hand, and keep that as a profile
    Login(login::LoginArgs),
    /// List the profiles, or delete one
    Profiles(login::ProfilesArgs),
    /// Keep a value in the system's keyring, for --param-from
    #[command(subcommand)]
    Secret(secrets::SecretCommand),
    /// Let a workflow, exactly as it is now, run without --yes
    Approve(approvals::ApproveArgs),
    /// List the approvals
    Approvals(approvals::ApprovalsArgs),
    /// Take approvals back
    Revoke(approvals::RevokeArgs),

    /// List the library's workflows, or the revisions of one
    List(library::ListArgs),
    /// Add workflow files to the library
    Import(library::ImportArgs),
    /// Write a workflow of the library to a file
    Export(library::ExportArgs),
    /// Give a workflow of the library another name
    Rename(library::RenameArgs),
    /// Remove a workflow from the library, with its revisions
    Delete(library::DeleteArgs),

    /// Print a workflow as a person reads it
    Show(WorkflowArg),
    /// Validate a workflow, and warn of its weak points
    Check(WorkflowArg),
    /// Show how two workflows differ; exits 1 if they do
    Diff(DiffArgs),
    /// Turn a trace into ATIF, OTLP or Markdown
    Convert(convert::ConvertArgs),
    /// Print the JSON Schema of workflow files
    Schema,

    /// Serve a small shop, compile a run on it and replay that with a new value
    Demo(DemoArgs),
    /// Check that the browser, the journal and the keyring work
    Doctor,
    /// Print a shell's completion script
    Completions(manual::CompletionsArgs),
    /// Print the man page, or write one for each command
    Man(manual::ManArgs),
}

impl Command {
    pub fn run(self) -> Result<ExitCode, Failure> {
        match self {
            Self::Record(args) => record::run(args),
            Self::Compile(args) => compile::run(args),
            Self::Replay(args) => replay::run(&args).inspect_err(|failure| failure.print_result(args.run.json)),
            Self::Batch(args) => batch::run(&args),
            #[cfg(feature = "temporal")]
            Self::Worker(args) => crate::temporal::worker::run(&args),
            Self::Mcp(args) => mcp::run(args),
            Self::Run(args) => task::run(&args).inspect_err(|failure| failure.print_result(args.run.json)),
            Self::Chat(args) => chat::run(&args),
            Self::Daemon(args) => chat::daemon(&args),
            Self::Heal(args) => heal::run(&args),
            Self::Runs(args) => runs::list(&args),
            Self::Resume(args) => resume::run(&args).inspect_err(|failure| failure.print_result(args.run.json)),
            Self::Settle(args) => runs::settle(&args),
            Self::Login(args) => login::run(args),
            Self::Profiles(args) => login::profiles(&args),
            Self::Secret(command) => secrets::run(&command),
            Self::Approve(args) => approvals::approve(&args),
            Self::Approvals(args) => approvals::list(&args),
            Self::Revoke(args) => approvals::revoke(&args),
            Self::List(args) => library::list(&args),
            Self::Import(args) => library::import(&args),
            Self::Export(args) => library::export(args),
            Self::Rename(args) => library::rename(&args),
            Self::Delete(args) => library::delete(&args),
            Self::Show(args) => inspect::show(&args),
            Self::Check(args) => inspect::check(&args),
            Self::Diff(args) => inspect::diff(&args),
            Self::Convert(args) => convert::run(args),
            Self::Schema => inspect::schema(),
            Self::Demo(args) => demo::run(&args),
            Self::Doctor => doctor::run(),
            Self::Completions(args) => manual::completions(&args),
            Self::Man(args) => manual::man(&args),
        }
    }
}
