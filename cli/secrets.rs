//! Values that are kept elsewhere: in the environment or the system's keyring.

use std::io;
use std::process::ExitCode;

use clap::Subcommand;
use keyring::Entry;
use secrecy::SecretString;

use crate::failure::Failure;
use crate::listing::shell_word;
use crate::terminal::{self, say};

const SERVICE: &str = "wbc";

#[derive(Subcommand)]
pub enum SecretCommand {
    /// Store a value that you type, or that comes on standard input
    Set { name: String },
    /// Remove it
    Delete { name: String },
}

pub fn run(command: &SecretCommand) -> Result<ExitCode, Failure> {
    match command {
        SecretCommand::Set { name } => {
            let entry = entry(name)?;
            let value = match terminal::can_ask() {
                true => terminal::read_line(&format!("{name}: "), true),
                false => {
                    io::read_to_string(io::stdin()).ok().map(|text| text.trim_end_matches(['\r', '\n']).to_owned())
                }
            };
            let value = value.filter(|value| !value.is_empty()).ok_or_else(|| Failure::usage("no value was given"))?;
            entry.set_password(&value).map_err(|error| failure(name, &error))?;
            say(format_args!("Stored. Use it with --param-from ID=keyring:{}", shell_word(name)));
        }
        SecretCommand::Delete { name } => entry(name)?.delete_credential().map_err(|error| failure(name, &error))?,
    }
    Ok(ExitCode::SUCCESS)
}

pub enum Source<'a> {
    Variable(&'a str),
    Keyring(&'a str),
}

impl<'a> Source<'a> {
    /// Also says whether it holds the key of a one-time code. A text of another form may be the secret itself, so it
    /// is not repeated.
    pub fn parse(id: &str, text: &'a str) -> Result<(Self, bool), Failure> {
        let of_code = text.strip_prefix("totp:");
        match of_code.unwrap_or(text).split_once(':') {
            Some(("env", name)) => Ok((Self::Variable(name), of_code.is_some())),
            Some(("keyring", name)) => Ok((Self::Keyring(name), of_code.is_some())),
            _ => {
                let forms = "env:VARIABLE, keyring:NAME, totp:env:VARIABLE or totp:keyring:NAME";
                Err(Failure::usage(format_args!("--param-from: the source of {id} must be {forms}")))
            }
        }
    }

    pub fn read(&self, id: &str) -> Result<SecretString, Failure> {
        let value = match *self {
            Self::Variable(name) => std::env::var(name).map_err(|_| {
                Failure::usage(format_args!("the environment variable that --param-from names for {id} is not set"))
            })?,
            Self::Keyring(name) => entry(name)?.get_password().map_err(|error| failure(name, &error))?,
        };
        Ok(value.into())
    }
}

pub fn check_keyring() -> Result<(), Failure> {
    let status = Entry::store_status().as_ref();
    status
        .copied()
        .map_err(|error| Failure::environment(format_args!("the system's keyring cannot be reached: {error}")))
}

fn entry(name: &str) -> Result<Entry, Failure> {
    check_keyring()?;
    Entry::new(SERVICE, name).map_err(|error| failure(name, &error))
}

fn failure(name: &str, error: &keyring::Error) -> Failure {
    match error {
        keyring::Error::NoEntry => Failure::usage(format_args!("the keyring has no secret \"{name}\""))
            .hint(format!("store one with `wbc secret set {}`", shell_word(name))),
        _ => Failure::environment(format_args!("the system's keyring failed: {error}")),
    }
}
