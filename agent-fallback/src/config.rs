//! Which model to ask. Nothing is guessed that could send a page to a service that the user did not name.

use genai::adapter::AdapterKind;
use genai::resolver::{AuthData, Endpoint};
use genai::{ModelIden, ServiceTarget};
use wbc_compiler::scope::web_url;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum ConfigError {
    #[error("WBC_PROVIDER must be openai, anthropic or gemini")]
    UnknownProvider,
    #[error("it is unclear who serves WBC_MODEL; set WBC_BASE_URL for an OpenAI-compatible server, or WBC_PROVIDER")]
    NoProvider,
    #[error("WBC_BASE_URL must begin with http:// or https://")]
    BadAddress,
    #[error("WBC_API_KEY is not set, and this provider needs it")]
    NoKey,
}

#[derive(Clone)]
pub struct ModelConfig(pub(crate) ServiceTarget);

impl ModelConfig {
    /// `None` if no model is configured. `variable` reads the environment.
    pub fn read(variable: impl Fn(&str) -> Option<String>) -> Result<Option<Self>, ConfigError> {
        let variable = |name| variable(name).map(|text| text.trim().to_owned()).filter(|text| !text.is_empty());
        let Some(model) = variable("WBC_MODEL") else { return Ok(None) };
        let (base, key) = (variable("WBC_BASE_URL"), variable("WBC_API_KEY"));
        let by_name = [("claude-", "anthropic"), ("gemini-", "gemini"), ("gpt-", "openai")]
            .into_iter()
            .find(|(start, _)| model.starts_with(start));
        let implied = if base.is_some() { Some("openai") } else { by_name.map(|(_, provider)| provider) };
        let provider = variable("WBC_PROVIDER").or(implied.map(str::to_owned)).ok_or(ConfigError::NoProvider)?;
        let (kind, own_address) = match &*provider.to_lowercase() {
            "openai" => (AdapterKind::OpenAI, "https://api.openai.com/v1"),
            "anthropic" => (AdapterKind::Anthropic, "https://api.anthropic.com/v1"),
            "gemini" => (AdapterKind::Gemini, "https://generativelanguage.googleapis.com/v1beta"),
            _ => return Err(ConfigError::UnknownProvider),
        };
        if base.is_none() && key.is_none() {
            return Err(ConfigError::NoKey);
        }
        let mut address = web_url(base.as_deref().unwrap_or(own_address)).ok_or(ConfigError::BadAddress)?;
        // Servers print their address without the version, and the client joins its paths onto a last slash.
        let version = own_address.rsplit('/').next().unwrap_or_default();
        let path = Some(address.path().trim_matches('/')).filter(|path| !path.is_empty()).unwrap_or(version).to_owned();
        address.set_path(&format!("{path}/"));
        Ok(Some(Self(ServiceTarget {
            endpoint: Endpoint::from_owned(address.as_str()),
            auth: AuthData::from_single(key.unwrap_or_else(|| "none".to_owned())),
            model: ModelIden::new(kind, model),
        })))
    }

    pub fn name(&self) -> &str {
        &self.0.model.model_name
    }

    /// The model and its server, for a person.
    pub fn describe(&self) -> String {
        let server = web_url(self.0.endpoint.base_url()).map(|url| url.origin().ascii_serialization());
        format!("{} at {}", self.0.model.model_name, server.unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn address(settings: &[(&str, &str)]) -> Result<Option<String>, ConfigError> {
        let variable = |name: &str| {
            settings.iter().find(|(key, _)| name == format!("WBC_{key}")).map(|(_, value)| (*value).to_owned())
        };
        Ok(ModelConfig::read(variable)?.map(|config| config.0.endpoint.base_url().to_owned()))
    }

    #[test]
    fn only_a_named_server_is_used() {
        assert_eq!(address(&[("API_KEY", "k"), ("BASE_URL", "http://a.test")]), Ok(None));
        assert_eq!(address(&[("MODEL", "llama3"), ("API_KEY", "k")]), Err(ConfigError::NoProvider));
        assert_eq!(address(&[("MODEL", "claude-x")]), Err(ConfigError::NoKey));
        let served = |settings: &[(&str, &str)]| address(settings).unwrap().unwrap();
        assert_eq!(served(&[("MODEL", "claude-x"), ("API_KEY", "k")]), "https://api.anthropic.com/v1/");
        assert_eq!(served(&[("MODEL", "claude-x"), ("BASE_URL", "http://a.test:1")]), "http://a.test:1/v1/");
        assert_eq!(served(&[("MODEL", "m"), ("BASE_URL", "http://a.test/api/v1")]), "http://a.test/api/v1/");
    }
}
