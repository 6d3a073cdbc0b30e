//! `wbc record`.

use std::io;
use std::path::Path;
use std::process::ExitCode;

use url::Url;
use wbc_compiler::scope::web_url;
use wbc_engine::words::count;
use wbc_engine::{Engine, TraceSink};

use crate::args::{DOWNLOADS, RecordArgs};
use crate::failure::Failure;
use crate::files::{self, Readers, Staged};
use crate::listing::shell_word;
use crate::runtime;
use crate::terminal::say;

struct TraceFile<'a>(&'a Path);

impl TraceSink for TraceFile<'_> {
    fn ready(&mut self) {
        say("Recording. Do the task in the browser, then press Ctrl-C here or close the window.");
        say("Alt-click marks a text as an output, and Alt-Shift-click as one that must appear.");
    }

    fn save(&mut self, trace: String) -> io::Result<()> {
        Staged::new(self.0, trace, Readers::OwnerOnly)
            .and_then(Staged::commit)
            .map_err(|failure| io::Error::other(failure.message().to_owned()))
    }
}

pub fn address(text: &str) -> Result<Url, Failure> {
    web_url(text).ok_or_else(|| Failure::usage("the address must begin with http:// or https://"))
}

pub fn run(args: RecordArgs) -> Result<ExitCode, Failure> {
    let start = args.url.as_deref().map(address).transpose()?;
    // Found now, a bad path costs nobody their demonstration.
    if files::is_standard_stream(&args.output)
        || !matches!(Staged::new(&args.output, String::new(), Readers::OwnerOnly)?, Staged::File(..))
    {
        return Err(Failure::usage("-o must name a file: the trace is saved again after every action"));
    }
    let profile = runtime::profile(args.profile.as_deref())?;
    let engine = Engine::new(runtime::store()?, args.browser.for_a_person());
    let downloads = runtime::run_folder(DOWNLOADS.as_ref())?;
    let recorded = runtime::until_interrupted(async |interrupts| {
        engine.record(start, profile.as_ref(), downloads, &mut TraceFile(&args.output), interrupts.nth(1)).await
    })?;
    let path = shell_word(&args.output.to_string_lossy());
    say(format_args!(
        "Wrote {path}: {}\nCompile it with: wbc compile {path} --name NAME",
        count(recorded.map_err(Failure::environment)?, "action")
    ));
    profile.iter().for_each(|profile| say(format_args!("Its replays need --profile {} too", profile.name)));
    Ok(ExitCode::SUCCESS)
}
