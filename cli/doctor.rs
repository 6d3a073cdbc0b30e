//! `wbc doctor`: tries each thing that a run depends on.

use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use wbc_engine::words::count;
use wbc_engine::{Brand, BrowserChoice, Engine, Nobody, Status, Store, find_browser};

use crate::demo::Sample;
use crate::failure::Failure;
use crate::listing::print_columns;
use crate::{helpers, runtime, secrets};

const TIMEOUT: Duration = Duration::from_secs(10);

type Finding = Result<String, Failure>;

pub fn run() -> Result<ExitCode, Failure> {
    let needed = [("Journal", journal()), ("Privacy", privacy()), ("Replay", replay())];
    let optional = [
        ("Window", window()),
        ("Model", model()),
        ("Keyring", secrets::check_keyring().map(|()| "it answers".to_owned())),
        ("Runs", runs()),
    ];
    let line = |failed: &'static str| {
        move |(name, finding): &(&str, Finding)| match finding {
            Ok(text) => ["ok", name, text].map(str::to_owned),
            Err(failure) => [failed, name, failure.message()].map(str::to_owned),
        }
    };
    print_columns(&needed.iter().map(line("FAIL")).chain(optional.iter().map(line("note"))).collect::<Vec<_>>())?;
    Ok(if needed.iter().all(|(_, finding)| finding.is_ok()) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn journal() -> Finding {
    let store = runtime::store()?;
    store.check()?;
    let workflows = count(store.library_size()?.0, "workflow");
    Ok(format!("{}, format {}, {workflows}", store.home().display(), Store::FORMAT_VERSION))
}

fn privacy() -> Finding {
    let home = runtime::home()?;
    let files = [home.join("profiles"), home].into_iter().flat_map(std::fs::read_dir).flatten().flatten();
    match files.map(|file| file.path()).find(|path| others_can_read(path)) {
        Some(path) => {
            Err(Failure::environment(format_args!("other users may read {}; use chmod go= on it", path.display())))
        }
        None => Ok("the files there are for you alone".to_owned()),
    }
}

#[cfg(unix)]
fn others_can_read(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| std::os::unix::fs::MetadataExt::mode(&file) & 0o077 != 0)
}

/// A user's application data is private by inheritance there.
#[cfg(not(unix))]
fn others_can_read(_: &Path) -> bool {
    false
}

fn replay() -> Finding {
    let executable = find_browser(Brand::usual(), false).map_err(Failure::environment)?;
    let sample = Sample::new(TIMEOUT)?;
    let engine = Engine::new(sample.store()?, BrowserChoice::headless(Brand::usual()));
    runtime::until_interrupted(async |interrupts| {
        let version = engine.start_browser(true).await.map_err(Failure::environment)?;
        let result = engine.replay(&sample.job, &mut Nobody, &mut Nobody, interrupts.nth(1)).await?;
        match result.status {
            Status::Completed => {
                Ok(format!("a sample ran in {:.0} ms on {}, {version}", result.timings.steps_ms, executable.display()))
            }
            status => Err(Failure::environment(format_args!(
                "a sample ended as {status}: {}",
                result.message.unwrap_or_default()
            ))),
        }
    })?
}

fn window() -> Finding {
    let executable = find_browser(Brand::usual(), true).map_err(Failure::environment)?;
    match wbc_engine::has_display() {
        true => Ok(format!("record, login and --headed use {}", executable.display())),
        false => Err(Failure::environment(wbc_engine::BrowserError::NoDisplay)),
    }
}

/// It is not contacted.
fn model() -> Finding {
    Ok(helpers::model()?.map_or("none is configured, so none is ever asked".to_owned(), |config| config.describe()))
}

fn runs() -> Finding {
    match runtime::store()?.runs_for_a_person()?.len() {
        0 => Ok("none is doubtful or partly done".to_owned()),
        open => Err(Failure::environment(format_args!("{open} doubtful or partly done; see `wbc runs --open`"))),
    }
}
