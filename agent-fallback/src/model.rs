//! One streamed answer from the model, asked for again where its provider says that may help.

use std::time::{Duration, SystemTime};

use futures_util::StreamExt;
use genai::adapter::AdapterKind;
use genai::chat::{ChatOptions, ChatRequest, ChatStreamEvent, MessageContent};
use genai::{Client, Error};
use serde_json::Value;

use crate::ModelConfig;

const TRIES: u32 = 4;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
/// A local server says nothing while it loads the model and reads the prompt.
const LONGEST_SILENCE: Duration = Duration::from_secs(120);
/// Reasoning counts against it.
const MOST_OUTPUT_TOKENS: u32 = 4096;

#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    #[error("the model's server answered {status}: {message}")]
    Refused { status: u16, message: String, retry_after: Option<Duration> },
    #[error("the model's server cannot be reached, or broke off: {0}")]
    Connection(String),
    #[error("the model's answer was cut off")]
    Cut,
    #[error("the model's server said nothing for {} s", LONGEST_SILENCE.as_secs())]
    Silent,
    #[error("the model cannot be asked: {0}")]
    Unusable(String),
}

pub struct Answer {
    pub content: MessageContent,
    /// Of the request and the answer, as the provider counts them.
    pub tokens: Option<u64>,
}

pub struct Model {
    config: ModelConfig,
    /// Made for the first call, since it reads the system's certificates.
    client: Option<Client>,
    /// The requests sent, failed ones too.
    pub calls: u32,
}

impl Model {
    pub fn new(config: ModelConfig) -> Self {
        Self { config, client: None, calls: 0 }
    }

    /// Asking changes nothing anywhere, so it is safe to repeat. No pause goes beyond `time_left`. `hear` gets
    /// the answer's text as it comes, and `None` where that is broken off.
    pub async fn ask(
        &mut self,
        request: &ChatRequest,
        time_left: Duration,
        hear: &dyn Fn(Option<&str>),
    ) -> Result<Answer, ModelError> {
        let deadline = tokio::time::Instant::now() + time_left;
        for tried in 1.. {
            let error = match self.ask_once(request.clone(), hear).await.inspect_err(|_| hear(None)) {
                Err(error) if tried < TRIES => error,
                done => return done,
            };
            let pause = match error {
                ModelError::Refused { status: 408 | 409 | 429 | 500.., retry_after, .. } => retry_after,
                ModelError::Connection(_) | ModelError::Cut => None,
                _ => return Err(error),
            };
            let next = tokio::time::Instant::now().checked_add(pause.unwrap_or(FIRST_PAUSE * 2u32.pow(tried - 1)));
            tokio::time::sleep_until(next.filter(|next| *next < deadline).ok_or(error)?).await;
        }
        unreachable!("the last try returns")
    }

    async fn ask_once(&mut self, request: ChatRequest, hear: &dyn Fn(Option<&str>)) -> Result<Answer, ModelError> {
        let client = match &self.client {
            Some(client) => client,
            None => self.client.insert(Client::builder().build()?),
        };
        let options = ChatOptions::default()
            .with_max_tokens(MOST_OUTPUT_TOKENS)
            .with_capture_usage(true)
            .with_capture_content(true)
            .with_capture_reasoning_content(true)
            .with_capture_tool_calls(true);
        self.calls += 1;
        let mut stream = client.exec_chat_stream(self.config.0.clone(), request, Some(&options)).await?.stream;
        while let Some(event) =
            tokio::time::timeout(LONGEST_SILENCE, stream.next()).await.map_err(|_| ModelError::Silent)?
        {
            let event = event?;
            if let ChatStreamEvent::Chunk(chunk) = &event {
                hear(Some(&chunk.content));
            } else if let ChatStreamEvent::End(end) = event {
                // Gemini's stream has no closing event; only its last part says why it ends.
                if end.captured_stop_reason.is_none() && self.config.0.model.adapter_kind == AdapterKind::Gemini {
                    break;
                }
                let tokens = end
                    .captured_usage
                    .and_then(|usage| usage.total_tokens?.try_into().ok())
                    .filter(|tokens| *tokens > 0);
                return Ok(Answer { content: end.captured_content.unwrap_or_default(), tokens });
            }
        }
        Err(ModelError::Cut)
    }
}

impl From<Error> for ModelError {
    fn from(error: Error) -> Self {
        match error {
            Error::WebStream { error, .. } => match error.downcast::<Error>() {
                Ok(inner) => (*inner).into(),
                Err(other) => Self::Connection(root_cause(&*other)),
            },
            Error::HttpError { status, body, headers, .. } => {
                let header = |name| headers.get(name)?.to_str().ok();
                let json: Value = serde_json::from_str(&body).unwrap_or_default();
                let retry_after = retry_after(header("retry-after-ms"), header("retry-after"), &json);
                Self::Refused {
                    status: status.as_u16(),
                    message: message(&json).unwrap_or(&body).to_owned(),
                    retry_after,
                }
            }
            // An error that comes after the stream has begun, such as Anthropic's `overloaded_error`.
            Error::ChatResponse { body, .. } => {
                Self::Connection(message(&body).unwrap_or("an error in its stream").to_owned())
            }
            Error::StreamParse { .. } | Error::SerdeJson(_) | Error::JsonValueExt(_) => Self::Cut,
            other => Self::Unusable(other.to_string().lines().next().unwrap_or_default().to_owned()),
        }
    }
}

pub fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| error.source()).last().map(ToString::to_string).unwrap_or_default()
}

/// All three providers say `{"error": {"message": …}}`, and Ollama's own errors are `{"error": …}`.
fn message(body: &Value) -> Option<&str> {
    [&body["error"]["message"], &body["error"], &body["message"]].into_iter().find_map(Value::as_str)
}

/// `Retry-After` is seconds or a date (RFC 9110). Gemini gives a `google.rpc.RetryInfo` in the body instead.
fn retry_after(milliseconds: Option<&str>, header: Option<&str>, body: &Value) -> Option<Duration> {
    let seconds = |text: &str| Duration::try_from_secs_f64(text.trim().parse().ok()?).ok();
    let until =
        |date| Some(httpdate::parse_http_date(date).ok()?.duration_since(SystemTime::now()).unwrap_or_default());
    let in_body = || {
        body["error"]["details"]
            .as_array()?
            .iter()
            .find_map(|detail| seconds(detail["retryDelay"].as_str()?.strip_suffix('s')?))
    };
    let of_header = || header.and_then(|text| seconds(text).or_else(|| until(text)));
    milliseconds.and_then(seconds).map(|thousandfold| thousandfold / 1000).or_else(of_header).or_else(in_body)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pause_is_read_in_each_providers_form() {
        let ms = |milliseconds, header, body: &str| {
            retry_after(milliseconds, header, &serde_json::from_str(body).unwrap()).map(|pause| pause.as_millis())
        };
        assert_eq!(ms(None, Some("2"), "{}"), Some(2000));
        assert_eq!(ms(Some("250"), Some("1"), "{}"), Some(250));
        assert_eq!(ms(None, Some("Sun, 06 Nov 1994 08:49:37 GMT"), "{}"), Some(0));
        assert_eq!(ms(None, None, r#"{"error": {"details": [{}, {"retryDelay": "1.5s"}]}}"#), Some(1500));
        assert_eq!(ms(None, Some("-1"), "{}"), None);
    }
}
