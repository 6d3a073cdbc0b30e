//! The model that a conversation asks: the environment's, or else the active provider's. Never any other.

use serde_json::Value;
use wbc_agent::ModelConfig;
use wbc_compiler::json::Loose;

use super::Settings;
use crate::error::Result;
use crate::{ChatError, Home};

const USUAL_WINDOW: usize = 128_000;
/// For the environment's model, which has no entry among the providers.
const OWN_VISION: &str = "wbc.vision";

pub(crate) struct Provider {
    pub config: ModelConfig,
    /// In tokens.
    pub window: usize,
    pub sees_pictures: bool,
}

fn from_environment() -> Result<Option<ModelConfig>> {
    Ok(ModelConfig::read(|name| std::env::var(name).ok())?)
}

impl Settings {
    pub fn provider(&self) -> Result<Provider> {
        let Some(config) = from_environment()? else { return self.active_provider() };
        let window = std::env::var("WBC_CONTEXT_WINDOW").ok().map(|tokens| tokens.trim().parse()).transpose();
        let window = window.map_err(|_| ChatError::invalid("WBC_CONTEXT_WINDOW", "a whole number of tokens"))?;
        Ok(Provider { config, window: window.unwrap_or(USUAL_WINDOW), sees_pictures: self.is_on(OWN_VISION) })
    }

    pub(super) fn active_provider(&self) -> Result<Provider> {
        let id = self["activeProvider"].as_str().unwrap_or_default();
        let unusable = |problem| ChatError::Provider { id: id.to_owned(), problem };
        let entry: &Value = match self["providers"].get(id) {
            _ if id == "webbrain_cloud" => return Err(ChatError::NoModel),
            Some(entry) if entry["configured"] != false => entry,
            _ => return Err(unusable("is not configured")),
        };
        let address = entry.text("baseUrl").map(|address| address.trim_end_matches('/'));
        // WebBrain writes the version into the address of one kind only.
        let (protocol, address) = match (entry.text("type").unwrap_or(id), address) {
            ("openai", Some(address)) => ("openai", Some(address.to_owned())),
            ("llamacpp", Some(address)) => ("openai", Some(format!("{address}/v1"))),
            ("anthropic", Some(address)) => ("anthropic", Some(format!("{address}/v1"))),
            (kind @ ("openai" | "anthropic"), None) if kind == id => (kind, None),
            ("openai" | "anthropic" | "llamacpp", None) => return Err(unusable("has no baseUrl")),
            _ => return Err(unusable("is of a type that wbc cannot ask")),
        };
        let variable = |name: &str| match name {
            "WBC_MODEL" => {
                entry.text("model").or(entry.text("type").filter(|kind| *kind == "llamacpp")).map(str::to_owned)
            }
            "WBC_PROVIDER" => Some(protocol.to_owned()),
            "WBC_BASE_URL" => address.clone(),
            _ => entry.text("apiKey").map(str::to_owned),
        };
        let config = ModelConfig::read(variable)
            .map_err(|_| unusable("lacks a key or a web address"))?
            .ok_or_else(|| unusable("names no model"))?;
        let window =
            entry["contextWindow"].as_u64().filter(|tokens| *tokens > 0).map_or(USUAL_WINDOW, |tokens| tokens as usize);
        Ok(Provider { config, window, sees_pictures: entry["supportsVision"] == true })
    }
}

impl Home<'_> {
    /// Gives the new state.
    pub(crate) fn toggle_vision(&self) -> Result<bool> {
        if from_environment()?.is_some() {
            return self.toggle(OWN_VISION);
        }
        let settings = self.settings()?;
        let (sees, id) =
            (!settings.active_provider()?.sees_pictures, settings["activeProvider"].as_str().unwrap_or_default());
        self.change_setting("providers", |providers| {
            providers[id]["supportsVision"] = sees.into();
            Ok(sees)
        })
    }
}
