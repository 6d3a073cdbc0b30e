//! Collects a run's values. No message here repeats one.

use std::collections::HashMap;
use std::path::Path;

use secrecy::{ExposeSecret, SecretString};
use serde_json::value::RawValue;
use wbc_compiler::workflow::{MAX_BYTES, Parameter, ParameterKind};
use wbc_compiler::{Workflow, json};
use wbc_engine::{Code, ValueError, Values};

use crate::args::ValueArgs;
use crate::failure::Failure;
use crate::secrets::Source;
use crate::{files, terminal};

pub use wbc_chat::Texts;

/// Splits `ID=VALUE`. Ids are lower case.
pub fn pair(flag: &str, text: &str) -> Result<(String, SecretString), Failure> {
    let (id, value) =
        text.split_once('=').ok_or_else(|| Failure::usage(format_args!("{flag} needs a name, \"=\" and a text")))?;
    Ok((id.trim().to_lowercase(), value.into()))
}

fn variable(parameter: &Parameter) -> String {
    format!("WBC_PARAM_{}", parameter.id.to_uppercase().replace('-', "_"))
}

/// Every `WBC_PARAM_<ID>`, for a task, whose ids are not known beforehand.
pub fn all_from_environment() -> impl Iterator<Item = (String, SecretString)> {
    std::env::vars_os().filter_map(|(name, value)| {
        Some((name.to_str()?.strip_prefix("WBC_PARAM_")?.to_lowercase(), value.to_str()?.into()))
    })
}

/// With a space for "=", a value would be taken for the workflow's path, and shown in an error. So this comes first.
pub fn check_form(args: &ValueArgs) -> Result<(), Failure> {
    args.param.iter().try_for_each(|flag| pair("--param", flag).map(drop))?;
    check_sources(&args.param_from)
}

/// Only their form: a keyring may be unlocked later.
pub fn check_sources(param_from: &[String]) -> Result<(), Failure> {
    param_from.iter().try_for_each(|flag| {
        let (id, source) = pair("--param-from", flag)?;
        Source::parse(&id, source.expose_secret()).map(drop)
    })
}

/// The values that flags, a file and the environment give.
pub struct Given {
    pub texts: Texts,
    pub codes: Vec<Code>,
    /// The ids that were given on purpose for this run, and not just by the environment.
    pub named: Vec<String>,
}

impl Given {
    /// Flags come first, then `--params`, then the environment.
    pub fn read(workflow: &Workflow, args: &ValueArgs) -> Result<Self, Failure> {
        let mut codes = Vec::new();
        let from_source = |flag: &String| {
            let (id, source) = pair("--param-from", flag)?;
            let (source, is_for_code) = Source::parse(&id, source.expose_secret())?;
            let secret = source.read(&id)?;
            if !is_for_code {
                return Ok((id, secret));
            }
            let code = Code::new(&id, &secret).map_err(Failure::usage)?;
            let first = code.now().into();
            codes.push(code);
            Ok((id, first))
        };
        let mut texts = args.params.as_deref().map(read_file).transpose()?.unwrap_or_default();
        texts.extend(once_each(
            args.param.iter().map(|flag| pair("--param", flag)).chain(args.param_from.iter().map(from_source)),
        )?);
        let named = texts.keys().cloned().collect();
        for parameter in &workflow.parameters {
            if let Ok(text) = std::env::var(variable(parameter)) {
                texts.entry(parameter.id.clone()).or_insert(text.into());
            }
        }
        let mut given = Self { texts, codes, named };
        find_files(workflow, &mut given.texts, Path::new(""))?;
        Ok(given)
    }

    /// Asks a terminal for those of these that are required and have no value.
    pub fn ask_for<'a>(&mut self, parameters: impl IntoIterator<Item = &'a Parameter>) {
        for parameter in parameters.into_iter().filter(|parameter| parameter.required && terminal::can_ask()) {
            if !self.texts.contains_key(&parameter.id) {
                let prompt = wbc_engine::words::prompt_for(parameter);
                let answer = terminal::read_line(&prompt, parameter.sensitive);
                self.texts.extend(answer.map(|answer| (parameter.id.clone(), answer.into())));
            }
        }
    }

    /// A value for every parameter. A terminal is asked for what is missing.
    pub fn complete(&mut self, workflow: &Workflow) -> Result<Values, Failure> {
        if let Err(ValueError::Missing(_)) = Values::new(workflow, self.texts.clone()) {
            self.ask_for(&workflow.parameters);
            find_files(workflow, &mut self.texts, Path::new(""))?;
        }
        Values::new(workflow, self.texts.clone()).map_err(|error| {
            let is_first_missing =
                |parameter: &&Parameter| matches!(&error, ValueError::Missing(ids) if ids[0] == parameter.id);
            let hint = workflow.parameters.iter().find(is_first_missing);
            let hint = hint.map(|parameter| {
                format!("use --param {}=VALUE, --params FILE or {}", parameter.id, variable(parameter))
            });
            Failure::usage(error).hint(hint)
        })
    }
}

/// Makes the path of each file to upload absolute, taking a relative one from `folder`.
pub fn find_files(workflow: &Workflow, texts: &mut Texts, folder: &Path) -> Result<(), Failure> {
    for parameter in workflow.parameters.iter().filter(|parameter| parameter.kind == ParameterKind::File) {
        if let Some(path) = texts.get_mut(&parameter.id).filter(|path| !path.expose_secret().is_empty()) {
            let file = std::path::absolute(folder.join(path.expose_secret()))
                .ok()
                .filter(|file| file.is_file() && std::fs::File::open(file).is_ok());
            let unreadable =
                || Failure::usage(format_args!("the value of {} is not the path of a readable file", parameter.id));
            *path = file.ok_or_else(unreadable)?.to_string_lossy().as_ref().into();
        }
    }
    Ok(())
}

fn once_each(pairs: impl Iterator<Item = Result<(String, SecretString), Failure>>) -> Result<Texts, Failure> {
    let mut given = Texts::new();
    for pair in pairs {
        let (id, value) = pair?;
        if given.insert(id.clone(), value).is_some() {
            return Err(Failure::usage(format_args!("the parameter {id} is given twice")));
        }
    }
    Ok(given)
}

fn read_file(path: &Path) -> Result<Texts, Failure> {
    let bytes = files::read(path, 4 * MAX_BYTES)?;
    let text = json::decode(&bytes, 4 * MAX_BYTES).map_err(|error| Failure::in_file(path, error))?;
    let fields: HashMap<String, &RawValue> = serde_json::from_str(&text).map_err(|error| match error.is_data() {
        true => Failure::in_file(path, "expected a JSON object of parameter id to text"),
        false => Failure::in_file(path, format_args!("not valid JSON: {error}")),
    })?;
    once_each(fields.into_iter().filter(|(_, raw)| raw.get() != "null").map(|(id, raw)| {
        // A number is taken as it was written, so that no digit is rounded away.
        let number = raw.get().starts_with(|c: char| c.is_ascii_digit() || c == '-').then(|| raw.get().to_owned());
        let text = number.or_else(|| serde_json::from_str::<String>(raw.get()).ok());
        let text = text.ok_or_else(|| Failure::in_file(path, format_args!("the value of {id} must be text")))?;
        Ok((id.trim().to_lowercase(), text.into()))
    }))
}
