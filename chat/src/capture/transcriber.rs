//! Speech to text, on a server with OpenAI's `audio/transcriptions` endpoint.

use std::time::Duration;

use reqwest::multipart::{Form, Part};
use serde_json::Value;
use wbc_compiler::json::Loose;

use crate::ChatError;
use crate::error::Result;
use crate::settings::Settings;

const LIMIT: Duration = Duration::from_secs(900);

pub(crate) struct Transcriber {
    address: String,
    key: Option<String>,
    model: String,
}

impl Transcriber {
    /// Sound goes only to a server that was named for it.
    pub fn of(settings: &Settings) -> Result<Self> {
        let entry = &settings["transcriptionModel"];
        let missing = r#"no transcription server is configured; give /settings transcriptionModel {"baseUrl": "…/v1", "apiKey": "…", "model": "…"}"#;
        let address = format!(
            "{}/audio/transcriptions",
            entry.text("baseUrl").ok_or(ChatError::NotNow(missing))?.trim_end_matches('/')
        );
        Ok(Self {
            address,
            key: entry.text("apiKey").map(str::to_owned),
            model: entry.text("model").unwrap_or("whisper-1").to_owned(),
        })
    }

    pub async fn transcribe(self, webm: Vec<u8>) -> Result<String> {
        let failed = |error: reqwest::Error| ChatError::Transcription(error.to_string());
        let file = Part::bytes(webm).file_name("sound.webm").mime_str("audio/webm").map_err(failed)?;
        let form = Form::new().text("model", self.model).text("response_format", "json").part("file", file);
        let request =
            reqwest::Client::builder().timeout(LIMIT).build().map_err(failed)?.post(self.address).multipart(form);
        let request = self.key.into_iter().fold(request, reqwest::RequestBuilder::bearer_auth);
        let answer: Value = request
            .send()
            .await
            .and_then(reqwest::Response::error_for_status)
            .map_err(failed)?
            .json()
            .await
            .map_err(failed)?;
        let text = answer["text"].as_str().ok_or_else(|| ChatError::Transcription("the answer has no text".into()))?;
        Ok(text.trim().replace(|c: char| c.is_control() && c != '\n', " ") + "\n")
    }
}
