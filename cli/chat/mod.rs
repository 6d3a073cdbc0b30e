//! `wbc chat` and `wbc daemon`.

mod console;
mod editor;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use serde_json::json;
use wbc_chat::{Chat, ChatError, Home, Listed, Opening, Options, Until};
use wbc_engine::words::local_time;
use wbc_engine::{BrowserChoice, Engine};

use self::console::Terminal;
use crate::args::{BrowserArgs, DOWNLOADS};
use crate::failure::{Failure, exit_code};
use crate::listing::Listing;
use crate::terminal::{self, say};
use crate::{record, runtime};

#[derive(Args)]
pub struct ChatArgs {
    /// The page to open [default: an empty tab, or the open one with --cdp]
    url: Option<String>,
    /// Go on with the latest conversation
    #[arg(short, long = "continue", group = "earlier")]
    continues: bool,
    /// Go on with this conversation
    #[arg(long, value_name = "ID", group = "earlier")]
    conversation: Option<i64>,
    /// List the conversations
    #[arg(long, group = "earlier", conflicts_with = "url")]
    list: bool,
    /// Delete a conversation, with its traces
    #[arg(long, value_name = "ID", group = "earlier", conflicts_with = "url")]
    delete: Option<i64>,
    /// Show no window [default: unless there are a terminal and a display]
    #[arg(long, conflicts_with_all = ["headed", "cdp"], help_heading = "Browser")]
    headless: bool,
    #[command(flatten)]
    shared: SharedArgs,
}

#[derive(Args)]
pub struct DaemonArgs {
    /// Run the jobs that are due, and end
    #[arg(long)]
    once: bool,
    #[command(flatten)]
    shared: SharedArgs,
}

#[derive(Args)]
struct SharedArgs {
    /// Where downloads go; each start of wbc gets a folder of its own inside
    #[arg(long, value_name = "FOLDER", default_value = DOWNLOADS)]
    downloads: PathBuf,
    #[command(flatten, next_help_heading = "Browser")]
    browser: BrowserArgs,
}

pub fn run(args: &ChatArgs) -> Result<ExitCode, Failure> {
    let start = args.url.as_deref().map(record::address).transpose()?;
    let browser = &args.shared.browser;
    let headed = browser.headed || (!args.headless && terminal::can_ask() && wbc_engine::has_display());
    at_home(&args.shared, browser.which.choice(headed, browser.reuse_connections), terminal::can_ask(), async |home| {
        if args.list {
            let row = |each: &Listed| [each.id.to_string(), local_time(each.updated_at), each.first_message.clone()];
            let listing = Listing {
                header: ["ID", "LAST USED", "FIRST MESSAGE"],
                row: &row,
                json: &|_| json!(null),
                if_empty: "There are no conversations.",
            };
            return listing.print(&home.conversations()?, false).map(drop);
        } else if let Some(id) = args.delete {
            return Ok(home.delete_conversation(id)?);
        }
        let opening =
            args.conversation.map_or(if args.continues { Opening::Latest } else { Opening::New }, Opening::Earlier);
        Ok(Chat::open(home, &opening)?.run(start).await?)
    })
}

pub fn daemon(args: &DaemonArgs) -> Result<ExitCode, Failure> {
    if args.shared.browser.profile.is_some() {
        return Err(Failure::usage(
            "each job has the profile of the chat that added it, so the daemon takes no --profile",
        ));
    }
    at_home(&args.shared, args.shared.browser.choice(), false, async |home| {
        (!args.once).then(|| say("Running jobs as they fall due. Ctrl-C ends this."));
        Ok(home.run_jobs(if args.once { Until::Idle } else { Until::Stopped }, false, home.interrupt()).await?)
    })
}

fn at_home(
    args: &SharedArgs,
    browser: BrowserChoice,
    is_interactive: bool,
    work: impl for<'a> AsyncFnOnce(&'a Home<'a>) -> Result<(), Failure>,
) -> Result<ExitCode, Failure> {
    let profile = runtime::profile(args.browser.profile.as_deref())?;
    let options = Options { profile, timeout: args.browser.timeout, downloads: runtime::run_folder(&args.downloads)? };
    let engine = Engine::new(runtime::store()?, browser);
    runtime::until_interrupted(async |interrupts| {
        let terminal = Terminal::new(interrupts, is_interactive)?;
        work(&Home::open(&engine, &terminal, options)?).await
    })??;
    Ok(ExitCode::SUCCESS)
}

impl From<ChatError> for Failure {
    fn from(error: ChatError) -> Self {
        use ChatError::{Browser, Export, Held, Library, Model, NotDone, Page, Profile, Store, Transcription, Video};
        match error {
            NotDone(_, status) => Self::of_run(&error, exit_code(status)),
            Library(error) => error.into(),
            Held(error) => error.into(),
            Profile(error) => error.into(),
            Browser(_) | Page(_) | Store(_) | Export(_) | Model(_) | Video(_) | Transcription(_) => {
                Self::environment(error)
            }
            _ => Self::usage(error),
        }
    }
}
