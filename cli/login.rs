//! `wbc login` and `wbc profiles`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use serde_json::json;
use wbc_engine::words::count;
use wbc_engine::{Engine, Profile, ProfileError};

use crate::args::{DOWNLOADS, WhichBrowser};
use crate::failure::Failure;
use crate::listing::Listing;
use crate::terminal::say;
use crate::{files, record, runtime};

#[derive(Args)]
pub struct LoginArgs {
    /// The site's sign-in page
    #[arg(required_unless_present = "import", conflicts_with = "import")]
    url: Option<String>,
    /// The profile to make, or to add this site to
    #[arg(long, value_name = "NAME")]
    profile: String,
    /// Make the profile from a Playwright storage-state file, or - for standard input
    #[arg(long, value_name = "FILE", alias = "storage-state", conflicts_with_all = ["cdp", "browser"])]
    import: Option<PathBuf>,
    #[command(flatten)]
    browser: WhichBrowser,
}

#[derive(Args)]
pub struct ProfilesArgs {
    /// Delete this profile
    #[arg(long, value_name = "NAME", conflicts_with = "json")]
    delete: Option<String>,
    /// Print a JSON array
    #[arg(long)]
    json: bool,
}

pub fn run(args: LoginArgs) -> Result<ExitCode, Failure> {
    let home = runtime::home()?;
    let empty = Profile::empty(&home, &args.profile)?;
    let profile = match (&args.import, &args.url) {
        (Some(path), _) => {
            empty.holding(&files::read(path, Profile::MAX_BYTES)?).map_err(|error| Failure::in_file(path, error))?
        }
        (None, url) => {
            let start = record::address(url.as_deref().unwrap_or_default())?;
            let earlier = match Profile::open(&home, &args.profile) {
                Err(ProfileError::Unknown(_)) => empty,
                opened => opened?,
            };
            let engine = Engine::new(runtime::store()?, args.browser.for_a_person());
            let downloads = runtime::run_folder(DOWNLOADS.as_ref())?;
            let ready = || say("Sign in in the browser. Then press Ctrl-C here, or close the window.");
            runtime::until_interrupted(async |interrupts| {
                engine.login(start, earlier, downloads, ready, interrupts.nth(1)).await
            })?
            .map_err(Failure::environment)?
        }
    };
    if profile.sign_in.hosts().is_empty() {
        let message = "there is no cookie and no stored item to keep, so no profile was saved";
        return Err(if args.import.is_some() { Failure::usage(message) } else { Failure::environment(message) });
    }
    for site in profile.sign_in.origins.iter().filter(|site| !site.databases.is_empty()) {
        say(format_args!(
            "note: the IndexedDB data of {} is left out; a sign-in that is kept there will not work",
            site.origin
        ));
    }
    profile.save()?;
    say(format_args!(
        "Saved the profile \"{}\": {} for {}",
        profile.name,
        count(profile.sign_in.cookies.len(), "cookie"),
        hosts(&profile)
    ));
    say(format_args!("Use it with --profile {} in record, replay and batch", profile.name));
    Ok(ExitCode::SUCCESS)
}

pub fn profiles(args: &ProfilesArgs) -> Result<ExitCode, Failure> {
    let home = runtime::home()?;
    if let Some(name) = &args.delete {
        Profile::empty(&home, name)?.delete().map_err(|error| Failure::from(error).hint(None))?;
        say(format_args!("Deleted the profile \"{name}\""));
        return Ok(ExitCode::SUCCESS);
    }
    let listing = Listing {
        header: ["PROFILE", "SITES"],
        row: &|profile: &Profile| [profile.name.clone(), hosts(profile)],
        json: &|profile| json!({"name": profile.name, "sites": profile.sign_in.hosts()}),
        if_empty: "There are no profiles. Make one with `wbc login URL --profile NAME`.",
    };
    listing.print(&Profile::all(&home)?, args.json)
}

fn hosts(profile: &Profile) -> String {
    Vec::from_iter(profile.sign_in.hosts()).join(", ")
}
