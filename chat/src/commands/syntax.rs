//! Reads a command, explains it and completes it, by the table.

use super::table::{COMMANDS, Command, Flag, Takes, Verb};

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum SyntaxError {
    #[error("there is no command /{0}; /help lists them")]
    UnknownCommand(String),
    #[error("/{0} has no flag --{1}; see /{0} --help")]
    UnknownFlag(&'static str, String),
    #[error("--{0} is given twice")]
    Repeated(&'static str),
    #[error("--{0} and --{1} cannot be combined")]
    Conflict(&'static str, &'static str),
    #[error("--{0} needs a value: {1}")]
    NoValue(&'static str, &'static str),
    #[error("/{0} takes no text there; see /{0} --help")]
    StrayText(&'static str),
    #[error("{0} needs {1}")]
    Needs(&'static str, &'static str),
}

#[derive(Debug)]
pub(crate) struct Line<'a> {
    pub verb: Verb,
    pub works_during_run: bool,
    flags: Vec<(&'static str, &'a str)>,
    pub text: &'a str,
}

impl<'a> Line<'a> {
    pub fn has(&self, flag: &str) -> bool {
        self.value(flag).is_some()
    }

    pub fn value(&self, flag: &str) -> Option<&'a str> {
        self.values(flag).next()
    }

    pub fn values(&self, flag: &str) -> impl Iterator<Item = &'a str> {
        self.flags.iter().filter(move |(name, _)| *name == flag).map(|(_, value)| *value)
    }

    /// The first flag with its value, or two empty texts.
    pub fn first(&self) -> (&'static str, &'a str) {
        self.flags.first().copied().unwrap_or_default()
    }

    /// For flags of one form that still exclude each other.
    pub fn at_most_one(&self, of: &[&str]) -> Result<(), SyntaxError> {
        let mut given = self.flags.iter().map(|(name, _)| *name).filter(|name| of.contains(name));
        given.next().zip(given.next()).map_or(Ok(()), |(one, other)| Err(SyntaxError::Conflict(one, other)))
    }
}

/// A path, such as `/home/me/a.pdf`, is none.
pub(crate) fn is_command(message: &str) -> bool {
    word(message).0.strip_prefix('/').is_some_and(|name| !name.contains(['/', '.']))
}

/// The first word, and what follows it.
fn word(text: &str) -> (&str, &str) {
    let (word, rest) = text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
    (word, rest.trim_start())
}

fn quoted(text: &str) -> Option<(&str, &str)> {
    let quote = text.chars().next().filter(|first| "\"'".contains(*first))?;
    text[1..].split_once(quote).map(|(inside, rest)| (inside, rest.trim_start()))
}

pub(crate) fn unquoted(text: &str) -> &str {
    quoted(text).filter(|(_, rest)| rest.is_empty()).map_or(text, |(inside, _)| inside)
}

fn find(name: &str) -> Result<&'static Command, SyntaxError> {
    let name = name.trim_start_matches('/').to_lowercase();
    COMMANDS.iter().find(|command| command.name == name).ok_or(SyntaxError::UnknownCommand(name))
}

/// Splits before the first of the command's own flags, so that one which is typed last is not taken for text.
fn up_to_flag<'a>(command: &Command, text: &'a str) -> (&'a str, &'a str) {
    let is_flag = |word: &str| {
        word.strip_prefix("--")
            .is_some_and(|name| command.flags.iter().any(|flag| flag.name.eq_ignore_ascii_case(name)))
    };
    let mut rest = text;
    while !rest.is_empty() && !is_flag(word(rest).0) {
        rest = word(rest).1;
    }
    (text[..text.len() - rest.len()].trim_end(), rest)
}

pub(crate) fn parse(message: &str) -> Result<Line<'_>, SyntaxError> {
    let (name, mut rest) = word(message);
    let command = find(name)?;
    let (mut given, mut text): (Vec<(&Flag, &str)>, &str) = (Vec::new(), "");
    while !rest.is_empty() {
        let (first, after) = word(rest);
        let Some(name) = first.strip_prefix("--").filter(|name| !name.is_empty()).map(str::to_lowercase) else {
            if !text.is_empty() {
                return Err(SyntaxError::StrayText(command.name));
            }
            (text, rest) = if first == "--" { (after, "") } else { up_to_flag(command, rest) };
            continue;
        };
        rest = after;
        if name == "help" {
            return Ok(Line { verb: Verb::Help, works_during_run: true, flags: Vec::new(), text: command.name });
        }
        let flag =
            command.flags.iter().find(|flag| flag.name == name).ok_or(SyntaxError::UnknownFlag(command.name, name))?;
        if let Some((other, _)) = given.iter().find(|(other, _)| other.form != flag.form) {
            return Err(SyntaxError::Conflict(other.name, flag.name));
        } else if given.iter().any(|(other, _)| other.name == flag.name) && !matches!(flag.takes, Takes::Words(_)) {
            return Err(SyntaxError::Repeated(flag.name));
        }
        let value;
        (value, rest) = match flag.takes {
            Takes::Nothing => ("", rest),
            Takes::Rest(_) if unquoted(rest) != rest => (unquoted(rest), ""),
            Takes::Rest(_) => {
                let (value, rest) = up_to_flag(command, rest);
                (unquoted(value), rest)
            }
            Takes::Word(_) | Takes::Words(_) => quoted(rest).unwrap_or(word(rest)),
        };
        // A missing path is asked for, where WebBrain would open a file picker.
        if let Takes::Word(what) | Takes::Words(what) | Takes::Rest(what) = flag.takes
            && (value.is_empty() && what != "path" || value.starts_with("--") && what != "text")
        {
            return Err(SyntaxError::NoValue(flag.name, what));
        }
        given.push((flag, value));
    }
    if !text.is_empty() && (command.text.is_empty() || given.iter().any(|(flag, _)| flag.form != 0)) {
        return Err(SyntaxError::StrayText(command.name));
    }
    let flags = given.into_iter().map(|(flag, value)| (flag.name, value)).collect();
    Ok(Line { verb: command.verb, works_during_run: command.works_during_run, flags, text })
}

/// Of one command, or of all if `name` is empty.
pub(super) fn help(name: &str) -> Result<String, SyntaxError> {
    let entry = |command: &Command| {
        let flags = command.flags.iter().map(|flag| {
            let value = if let Takes::Word(what) | Takes::Words(what) | Takes::Rest(what) = flag.takes {
                format!(" <{what}>")
            } else {
                String::new()
            };
            format!("\n{:40}  {}", format!("    --{}{value}", flag.name), flag.help)
        });
        let mark = if command.works_during_run { '●' } else { ' ' };
        format!(
            "{:38} {mark}  {}{}",
            format!("/{} {}", command.name, command.text),
            command.help,
            flags.collect::<String>()
        )
    };
    if !name.is_empty() {
        return Ok(entry(find(name)?));
    }
    Ok(COMMANDS.iter().map(entry).chain(["● works during a run".to_owned()]).collect::<Vec<_>>().join("\n"))
}

/// For the text before the cursor: where its last word begins, and what that could become.
pub fn completions(typed: &str) -> (usize, Vec<String>) {
    let begun = typed.rsplit(char::is_whitespace).next().unwrap_or_default();
    let before = &typed[..typed.len() - begun.len()];
    let words: Vec<String> = match parse(before) {
        _ if before.is_empty() => COMMANDS.iter().map(|command| format!("/{} ", command.name)).collect(),
        Ok(line) if line.text.is_empty() && is_command(before) => {
            let flags = COMMANDS.iter().filter(|command| command.verb == line.verb).flat_map(|command| command.flags);
            // A flag fits if it would be read as one here, with or without a value.
            let fits = |flag: &&Flag| {
                ["", " x"].iter().any(|value| {
                    parse(&format!("{before}--{}{value}", flag.name))
                        .is_ok_and(|longer| longer.flags.len() > line.flags.len())
                })
            };
            flags.filter(fits).map(|flag| format!("--{} ", flag.name)).collect()
        }
        _ => Vec::new(),
    };
    (before.len(), words.into_iter().filter(|word| word.starts_with(&begun.to_lowercase())).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flags_stand_anywhere_and_ignore_case() {
        let line =
            parse("/SCHEDULE --Cron \"0 9 * * 1\" --param-from a=env:A --param-from b=env:B -- --keep this").unwrap();
        assert_eq!(
            (line.value("cron"), line.values("param-from").count(), line.text),
            (Some("0 9 * * 1"), 2, "--keep this")
        );
        assert_eq!(parse("/workflow --save Pay the --bill").unwrap().first(), ("save", "Pay the --bill"));
        let line = parse("/schedule --in 0 check  it --read-only").unwrap();
        assert_eq!((line.text, line.has("read-only")), ("check  it", true));
        let line = parse("/import --file my settings.json --yes").unwrap();
        assert_eq!((line.value("file"), line.has("yes")), (Some("my settings.json"), true));
        assert_eq!(parse("/memory --add 'use --forget'").unwrap().first(), ("add", "use --forget"));
        assert_eq!(parse("/memory --help").unwrap().text, "memory");
        assert!(!is_command("/home/me/a.pdf is the file") && is_command(" /nope"));
    }

    #[test]
    fn what_is_unclear_is_refused() {
        let error = |line| parse(line).unwrap_err();
        assert_eq!(error("/watch --keep --keep x"), SyntaxError::Repeated("keep"));
        assert_eq!(error("/export --traces --config"), SyntaxError::Conflict("traces", "config"));
        assert_eq!(error("/workflow --save --run x"), SyntaxError::NoValue("save", "name"));
        assert_eq!(error("/schedule --list now"), SyntaxError::StrayText("schedule"));
        assert_eq!(error("/schedule explain --read-only please"), SyntaxError::StrayText("schedule"));
        assert_eq!(error("/act --now go"), SyntaxError::UnknownFlag("act", "now".into()));
    }

    #[test]
    fn only_what_would_parse_is_completed() {
        assert_eq!(completions("/Sc"), (0, vec!["/schedule ".into(), "/scratchpad ".into(), "/screenshot ".into()]));
        assert_eq!(completions("/export --traces "), (17, vec!["--full ".into()]));
        for typed in ["/workflow --save x ", "/act do --", "hello /sc", "/nope -"] {
            assert_eq!(completions(typed).1, [""; 0], "{typed}");
        }
    }

    #[test]
    fn the_manual_has_every_command_and_flag() {
        let manual = include_str!("../../../docs/chat.md");
        for command in COMMANDS {
            let row =
                manual.lines().find(|line| line.starts_with(&format!("| `/{}", command.name))).unwrap_or_default();
            let flags = command.flags.iter().map(|flag| format!("`--{}", flag.name));
            flags
                .chain([command.name.to_owned()])
                .for_each(|name| assert!(row.contains(&name), "/{} {name}", command.name));
        }
    }
}
