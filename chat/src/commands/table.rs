//! Every slash command. Parsing, `/help` and completion all come from here.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verb {
    Help,
    Ask,
    Act,
    Dev,
    Plan,
    Open,
    Workflow,
    Teach,
    Schedule,
    Watch,
    Progress,
    Scratchpad,
    Memory,
    Profile,
    Vision,
    Compact,
    Verbose,
    Reset,
    Foreground,
    AllowApi,
    SkipPermissions,
    Permissions,
    Screenshot,
    Record,
    Export,
    Import,
    Traces,
    Settings,
    Exit,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Takes {
    Nothing,
    /// One word, or several in quotes.
    Word(&'static str),
    /// A word each time that it is given.
    Words(&'static str),
    /// The rest of the line, or as far as another flag.
    Rest(&'static str),
}

pub(super) struct Flag {
    pub name: &'static str,
    pub takes: Takes,
    /// Flags of different forms conflict, and only form 0 has the command's free text.
    pub form: u8,
    pub help: &'static str,
}

pub(super) struct Command {
    pub verb: Verb,
    pub name: &'static str,
    /// What its free text is; empty if it takes none.
    pub text: &'static str,
    pub works_during_run: bool,
    pub help: &'static str,
    pub flags: &'static [Flag],
}

const fn flag(form: u8, name: &'static str, takes: Takes, help: &'static str) -> Flag {
    Flag { name, takes, form, help }
}

const fn command(
    verb: Verb,
    name: &'static str,
    text: &'static str,
    works_during_run: bool,
    help: &'static str,
    flags: &'static [Flag],
) -> Command {
    Command { verb, name, text, works_during_run, help, flags }
}

use Takes::{Nothing, Rest, Word, Words};

#[rustfmt::skip]
pub(super) const COMMANDS: &[Command] = &[
    command(Verb::Help, "help", "[command]", true, "List the commands, or explain one", &[]),
    command(Verb::Ask, "ask", "[prompt]", false, "Let the agent only read", &[]),
    command(Verb::Act, "act", "[prompt]", false, "Let the agent act on the page", &[]),
    command(Verb::Dev, "dev", "[prompt]", false, "Act, with scripts, source, console, network and styles", &[]),
    command(Verb::Plan, "plan", "[prompt]", false, "Switch to Ask, and ask for a plan in steps", &[]),
    command(Verb::Open, "open", "<url>", false, "Open an address in the tab", &[]),
    command(Verb::Workflow, "workflow", "", true, "List the saved workflows", &[
        flag(1, "save", Rest("name"), "Compile the last turn that acted, if it succeeded"),
        flag(2, "run", Rest("name or id"), "Ask for its values, and replay it with no model"),
        flag(3, "delete", Rest("name or id"), "Remove it from the library"),
        flag(4, "export", Rest("name or id"), "Write it to a file"),
        flag(5, "import", Nothing, "Add a file to the library; needs --file"),
        flag(5, "file", Rest("path"), "The file to import"),
    ]),
    command(Verb::Teach, "teach", "", false, "Say how far a demonstration is", &[
        flag(1, "start", Rest("name"), "Record what you do in the browser"),
        flag(2, "end", Nothing, "Save it as a workflow"),
        flag(3, "cancel", Nothing, "Drop it"),
    ]),
    command(Verb::Schedule, "schedule", "[prompt]", true, "Run a prompt or a workflow later; asks when, unless a flag says", &[
        flag(0, "in", Word("duration"), "After this long, such as 0, 90s, 2h or 3d"),
        flag(0, "at", Word("time"), "At a local time, such as 14:30 or 2030-01-31T09:00"),
        flag(0, "every", Word("duration"), "Again and again, at least a minute apart"),
        flag(0, "cron", Word("\"pattern\""), "By a cron pattern of five fields, in local time"),
        flag(0, "url", Word("url"), "The page to start on, instead of the open one"),
        flag(0, "read-only", Nothing, "Run the prompt in Ask, not Act"),
        flag(0, "workflow", Word("name or id"), "Replay this, with no model, instead of a prompt"),
        flag(0, "param-from", Words("id=source"), "A value of that workflow, as for wbc replay"),
        flag(1, "list", Nothing, "Show the jobs, watches too"),
        flag(2, "cancel", Word("id"), "End a job"),
        flag(3, "resume", Word("id"), "Run a job again that is paused or waits for you"),
    ]),
    command(Verb::Watch, "watch", "<condition and action> [/beep]", false, "Check the open page again and again, in a tab of its own", &[
        flag(0, "keep", Nothing, "Go on after a match"),
        flag(0, "secs", Word("30-120"), "The time between checks; 60 if left out"),
        flag(0, "long", Nothing, "Beep three times, not twice"),
        flag(0, "short", Nothing, "Beep once"),
    ]),
    command(Verb::Progress, "progress", "", true, "Show the ledger of a list-like task", &[]),
    command(Verb::Scratchpad, "scratchpad", "", true, "Show the notes that the model gets with every request", &[
        flag(1, "append", Rest("text"), "Add a line"),
        flag(2, "clear", Nothing, "Empty them"),
    ]),
    command(Verb::Memory, "memory", "", true, "List what every conversation knows", &[
        flag(1, "add", Rest("text"), "Remember this"),
        flag(2, "forget", Rest("id"), "Delete a record"),
    ]),
    command(Verb::Profile, "profile", "", false, "Give the model your details for forms, or stop that", &[
        flag(1, "set", Rest("text"), "Replace those details"),
    ]),
    command(Verb::Vision, "vision", "", false, "Show the model masked screenshots, or stop that", &[]),
    command(Verb::Compact, "compact", "[prompt]", false, "Put a summary in the place of the older messages", &[]),
    command(Verb::Verbose, "verbose", "", true, "Show each tool's arguments and result, or stop that", &[]),
    command(Verb::Reset, "reset", "", false, "Delete this conversation with its traces, and begin anew in Ask", &[]),
    command(Verb::Foreground, "foreground", "[prompt]", false, "Bring the tab to the front", &[]),
    command(Verb::AllowApi, "allow-api", "[prompt]", false, "Let fetch_url write, in this conversation", &[]),
    command(Verb::SkipPermissions, "dangerously-skip-permissions", "[prompt]", true, "Never ask before an action, in any chat or job, until /permissions --ask", &[]),
    command(Verb::Permissions, "permissions", "", true, "List what is always allowed or denied", &[
        flag(1, "ask", Nothing, "Ask before actions again"),
        flag(2, "revoke", Rest("host"), "Forget the answers for a host"),
    ]),
    command(Verb::Screenshot, "screenshot", "", true, "Save what the tab shows", &[
        flag(0, "full-page", Nothing, "The whole page"),
    ]),
    command(Verb::Record, "record", "", false, "Record the tab as WebM, until the next /record", &[
        flag(0, "full-screen", Nothing, "The screen instead"),
        flag(0, "hide-recording-indicator", Nothing, "No badge in the prompt"),
        flag(0, "transcribe", Nothing, "With the microphone, and a transcript at the end"),
        flag(1, "stop", Nothing, "End the recording"),
    ]),
    command(Verb::Export, "export", "", true, "Write the conversation as Markdown", &[
        flag(1, "traces", Nothing, "Its tool chain instead"),
        flag(1, "full", Nothing, "With --traces: as trace JSON"),
        flag(2, "config", Nothing, "The settings instead, with their keys in plain text"),
    ]),
    command(Verb::Import, "import", "<json>", false, "Replace the settings by those of a webbrain-config/1 file", &[
        flag(0, "yes", Nothing, "Agree to the safety settings that it loosens"),
        flag(0, "file", Rest("path"), "Read it from a file"),
    ]),
    command(Verb::Traces, "traces", "", true, "List this conversation's stored traces", &[
        flag(1, "on", Nothing, "Store a trace of each turn"),
        flag(2, "off", Nothing, "Store no more"),
        flag(3, "delete", Word("id or all"), "Delete one, or those of all conversations"),
    ]),
    command(Verb::Settings, "settings", "[key value]", true, "List the switches and numbers, or change any setting", &[]),
    command(Verb::Exit, "exit", "", false, "End the chat", &[]),
];
