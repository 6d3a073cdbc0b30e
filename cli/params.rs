//! Collects a run's values. No message here repeats one.

use std::collections::HashMap;
use std::path::Path;

use secrecy::{ExposeSecret, SecretString};
use serde_json::value::RawValue;
use wbc_compiler::workflow::{MAX_BYTES, Parameter, ParameterKind};
use wbc_compiler::{Workflow, json};
use wbc_engine::{ValueError, Values};

use crate::failure::Failure;
use crate::{files, terminal};

type Given = HashMap<String, SecretString>;

/// Splits `ID=VALUE`. Ids are lower case.
pub fn pair(flag: &str, text: &str) -> Result<(String, SecretString), Failure> {
    let (id, value) =
        text.split_once('=').ok_or_else(|| Failure::usage(format_args!("{flag} needs a name, \"=\" and a text")))?;
    Ok((id.trim().to_lowercase(), value.into()))
}

fn variable(parameter: &Parameter) -> String {
    format!("WBC_PARAM_{}", parameter.id.to_uppercase().replace('-', "_"))
}

/// `--param` comes first, then `--params`, then the environment. A terminal is asked for what is still missing.
pub fn collect(workflow: &Workflow, flags: &[String], file: Option<&Path>) -> Result<Values, Failure> {
    let from_environment =
        |parameter: &Parameter| Some((parameter.id.clone(), std::env::var(variable(parameter)).ok()?.into()));
    let mut given: Given = workflow.parameters.iter().filter_map(from_environment).collect();
    given.extend(file.map(read_file).transpose()?.unwrap_or_default());
    given.extend(once_each(flags.iter().map(|flag| pair("--param", flag)))?);
    if let Err(ValueError::Missing(missing)) = Values::new(workflow, given.clone())
        && terminal::can_ask()
    {
        for parameter in workflow.parameters.iter().filter(|parameter| missing.contains(&parameter.id)) {
            let prompt = format!("{} ({}): ", parameter.label.trim_end_matches(':'), parameter.id);
            given.extend(
                terminal::read_line(&prompt, parameter.sensitive).map(|answer| (parameter.id.clone(), answer.into())),
            );
        }
    }
    for parameter in workflow.parameters.iter().filter(|parameter| parameter.kind == ParameterKind::File) {
        if let Some(path) = given.get_mut(&parameter.id).filter(|path| !path.expose_secret().is_empty()) {
            let file = std::path::absolute(path.expose_secret())
                .ok()
                .filter(|file| file.is_file() && std::fs::File::open(file).is_ok());
            let unreadable =
                || Failure::usage(format_args!("the value of {} is not the path of a readable file", parameter.id));
            *path = file.ok_or_else(unreadable)?.to_string_lossy().as_ref().into();
        }
    }
    Values::new(workflow, given).map_err(|error| {
        let first_missing = workflow
            .parameters
            .iter()
            .find(|parameter| matches!(&error, ValueError::Missing(ids) if ids[0] == parameter.id));
        let hint = first_missing
            .map(|parameter| format!("use --param {}=VALUE, --params FILE or {}", parameter.id, variable(parameter)));
        Failure::usage(error).hint(hint)
    })
}

fn once_each(pairs: impl Iterator<Item = Result<(String, SecretString), Failure>>) -> Result<Given, Failure> {
    let mut given = Given::new();
    for pair in pairs {
        let (id, value) = pair?;
        if given.insert(id.clone(), value).is_some() {
            return Err(Failure::usage(format_args!("the parameter {id} is given twice")));
        }
    }
    Ok(given)
}

fn read_file(path: &Path) -> Result<Given, Failure> {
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
