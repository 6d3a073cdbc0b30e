//! `webbrain-config/1` files.

use serde_json::{Map, Value, json};
use wbc_compiler::json::{self, Loose};

use super::{
    ALWAYS_API, ASKS_FIRST, DEFAULTS, JOBS_ASK_FIRST, LOCAL_NETWORK, OWN_PREFIX, Settings, TRACING, check_type,
};
use crate::error::Result;
use crate::{ChatError, Home};

const SCHEMA: &str = "webbrain-config/1";

/// Each switch with the state in which it is less safe, and what that means.
const SAFETY_SWITCHES: [(&str, bool, &str); 8] = [
    (ASKS_FIRST, false, "the agent acts and submits without asking"),
    (JOBS_ASK_FIRST, false, "jobs act and submit without asking"),
    (LOCAL_NETWORK, true, "fetch_url reaches this machine and private networks"),
    (ALWAYS_API, true, "fetch_url may write without /allow-api"),
    (TRACING, true, "traces with typed values and page text are stored"),
    ("profileEnabled", true, "the profile's text goes to the model"),
    ("strictSecretMode", false, "WebBrain's stricter handling of secrets is off"),
    ("screenshotRedaction", false, "WebBrain no longer redacts screenshots"),
];

impl Settings {
    pub const MAX_BYTES: u64 = 10_000_000;

    /// A setting that the file leaves out has its default.
    pub fn from_snapshot(file: &[u8]) -> Result<Self> {
        let mut snapshot: Value = json::parse(&json::decode(file, Self::MAX_BYTES)?)?;
        if snapshot.text("schema") != Some(SCHEMA) {
            return Err(ChatError::invalid("the file's schema", SCHEMA));
        }
        let Value::Object(mut given) = snapshot["settings"].take() else {
            return Err(ChatError::invalid("the file's settings", "an object"));
        };
        given.retain(|key, _| !key.starts_with(OWN_PREFIX));
        given.iter().try_for_each(|(key, value)| check_type(key, value))?;
        let providers = given.get_mut("providers").and_then(Value::as_object_mut).into_iter().flat_map(Map::values_mut);
        providers.filter_map(Value::as_object_mut).for_each(|provider| drop(provider.shift_remove("deviceGuid")));
        Ok(Self(DEFAULTS.clone().into_iter().chain(given).collect()))
    }

    pub fn to_snapshot(&self) -> String {
        let settings: Map<String, Value> =
            self.0.clone().into_iter().filter(|(key, _)| !key.starts_with(OWN_PREFIX)).collect();
        let snapshot = json!({
            "schema": SCHEMA, "exportedAt": format!("{:.3}", jiff::Timestamp::now()), "webbrainVersion": crate::VERSION,
            "warning": "This file holds API keys, the profile and the memory as plain text. Keep it private.", "settings": settings,
        });
        format!("{snapshot:#}\n")
    }

    /// What would be less safe than it is with `now`.
    pub fn loosened_from(&self, now: &Self) -> Vec<String> {
        let is_loosened = |(key, loose, _): &(&str, bool, &str)| self.is_on(key) == *loose && now.is_on(key) != *loose;
        let mut found: Vec<String> = SAFETY_SWITCHES
            .into_iter()
            .filter(is_loosened)
            .map(|(key, _, effect)| format!("{key}: {effect}"))
            .collect();
        for (with, without, allows, effect) in
            [(self, now, true, "is always allowed"), (now, self, false, "is no longer denied")]
        {
            let changed =
                with.grants().filter(|grant| grant.allows == allows && without.grants().all(|other| other != *grant));
            found.extend(
                changed.map(|grant| format!("wb_permissions: {} on {} {effect}", grant.capability, grant.host)),
            );
        }
        let model = |settings: &Self| Some(settings.active_provider().ok()?.config.describe());
        found.extend(
            model(self)
                .filter(|new| Some(new) != model(now).as_ref())
                .map(|new| format!("activeProvider: pages go to {new}")),
        );
        let listener = |settings: &Self| settings["transcriptionModel"].text("baseUrl").map(str::to_owned);
        found.extend(
            listener(self)
                .filter(|new| Some(new) != listener(now).as_ref())
                .map(|new| format!("transcriptionModel: sound goes to {new}")),
        );
        found
    }
}

impl Home<'_> {
    pub(crate) fn replace_settings(&self, new: Settings) -> Result<()> {
        self.database.together(|| {
            self.database.execute("DELETE FROM settings WHERE key NOT GLOB ?", [format!("{OWN_PREFIX}*")])?;
            new.0.into_iter().try_for_each(|(key, value)| self.set(&key, value))
        })?;
        crate::database::purge(&self.database)
    }
}
