//! WebBrain's settings, under its keys. Those that wbc has no use for are kept as they came.

mod provider;
mod snapshot;

use std::sync::LazyLock;

use serde_json::{Map, Value};

pub(crate) use self::provider::Provider;
use crate::database::from_json;
use crate::error::Result;
use crate::{ChatError, Home};

static DEFAULTS: LazyLock<Map<String, Value>> =
    LazyLock::new(|| serde_json::from_str(include_str!("defaults.json")).expect("valid JSON"));

pub(crate) const ASKS_FIRST: &str = "askBeforeConsequentialActions";
pub(crate) const JOBS_ASK_FIRST: &str = "scheduledRequireConsequentialConfirmation";
pub(crate) const LOCAL_NETWORK: &str = "agentAllowLocalNetwork";
pub(crate) const TRACING: &str = "tracingEnabled";
pub(crate) const GRANTS: &str = "wb_permissions";
/// Later versions of WebBrain have it, so it has no default here and is exported only if it was imported.
pub(crate) const ALWAYS_API: &str = "alwaysAllowApiMutations";
const OWN_PREFIX: &str = "wbc.";
/// The switches and numbers that have an effect here.
const USED: [&str; 13] = [
    ASKS_FIRST,
    JOBS_ASK_FIRST,
    LOCAL_NETWORK,
    TRACING,
    ALWAYS_API,
    "clarifyTimeoutSec",
    "maxAgentSteps",
    "notifySound",
    "profileEnabled",
    "scheduledTasksEnabled",
    "userMemoryEnabled",
    "userMemoryMaxPromptChars",
    "verboseMode",
];

pub(crate) struct Settings(Map<String, Value>);

impl std::ops::Index<&str> for Settings {
    type Output = Value;

    fn index(&self, key: &str) -> &Value {
        self.0.get(key).unwrap_or(&Value::Null)
    }
}

impl Settings {
    pub fn is_on(&self, key: &str) -> bool {
        self[key] == true
    }

    pub fn number(&self, key: &str) -> f64 {
        self[key].as_f64().unwrap_or_default()
    }

    /// Those that have an effect and are a switch or a number, and so can hold no secret.
    pub fn plain(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.0.iter().filter(|(key, _)| USED.contains(&key.as_str()))
    }

    pub fn most_steps(&self) -> u32 {
        match self.number("maxAgentSteps") as u32 {
            0 | 200.. => u32::MAX,
            steps => steps,
        }
    }
}

/// Only types and signs are checked.
fn check_type(key: &str, value: &Value) -> Result<()> {
    let wanted = match (DEFAULTS.get(key).or((key == ALWAYS_API).then_some(&Value::Bool(false))), value) {
        (Some(Value::Object(_)), Value::Object(providers))
            if key == "providers" && !providers.values().all(Value::is_object) =>
        {
            "an object of objects"
        }
        (Some(Value::Number(_)), _) if value.as_f64() < Some(0.0) => "a number, 0 or more",
        (None, _) | (Some(Value::Null), Value::Object(_)) => return Ok(()),
        (Some(default), _) if std::mem::discriminant(default) == std::mem::discriminant(value) => return Ok(()),
        (Some(Value::Null), _) => "an object or null",
        (Some(Value::Bool(_)), _) => "true or false",
        (Some(Value::Number(_)), _) => "a number",
        (Some(Value::String(_)), _) => "a text",
        (Some(Value::Array(_)), _) => "an array",
        (Some(Value::Object(_)), _) => "an object",
    };
    Err(ChatError::invalid(&format!("the setting {key}"), wanted))
}

impl Home<'_> {
    /// Read anew each time, since another process may have changed them.
    pub(crate) fn settings(&self) -> Result<Settings> {
        let mut settings = DEFAULTS.clone();
        for (key, value) in
            self.database.all::<(String, String)>("SELECT key, value FROM settings ORDER BY rowid", [])?
        {
            settings.insert(key, from_json(&value)?);
        }
        Ok(Settings(settings))
    }

    pub(crate) fn set(&self, key: &str, value: impl Into<Value>) -> Result<()> {
        let value = value.into();
        check_type(key, &value)?;
        Ok(self
            .database
            .execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", (key, value.to_string()))
            .map(drop)?)
    }

    /// For a key and a value that a person has typed.
    pub(crate) fn set_from_text(&self, key: &str, text: &str) -> Result<()> {
        let known = self.settings()?.0.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(key));
        let (key, old) = known.ok_or_else(|| ChatError::unknown("setting", key))?;
        self.set(
            &key,
            serde_json::from_str(text)
                .ok()
                .filter(|new: &Value| !old.is_string() || new.is_string())
                .unwrap_or(text.into()),
        )
    }

    pub(crate) fn change_setting<T>(&self, key: &str, change: impl FnOnce(&mut Value) -> Result<T>) -> Result<T> {
        self.database.together(|| {
            let mut value = self.settings()?[key].clone();
            let result = change(&mut value)?;
            self.set(key, value).map(|()| result)
        })
    }

    /// Gives the new state.
    pub(crate) fn toggle(&self, key: &str) -> Result<bool> {
        self.change_setting(key, |switch| {
            *switch = (*switch != true).into();
            Ok(*switch == true)
        })
    }
}
