//! Reading users' JSON files, with errors that give a position.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

/// Why a file cannot be read.
#[derive(Debug, thiserror::Error, PartialEq, Eq)]
pub enum ReadError {
    #[error("the file is {size} bytes long; the limit is {limit}")]
    TooLarge { size: u64, limit: u64 },
    #[error("the file is not UTF-8 text")]
    NotText,
    #[error("the file is empty")]
    Empty,
    #[error("not valid JSON: {0}")]
    Syntax(String),
    #[error("{path}: {problem}")]
    Invalid { path: String, problem: String },
}

impl ReadError {
    pub(crate) fn at(path: impl Into<String>, problem: impl Into<String>) -> Self {
        Self::Invalid { path: path.into(), problem: problem.into() }
    }
}

/// The text of a file that may start with a byte-order mark.
pub fn decode(bytes: &[u8], limit: u64) -> Result<Cow<'_, str>, ReadError> {
    let size = bytes.len() as u64;
    if size > limit {
        return Err(ReadError::TooLarge { size, limit });
    }
    match encoding_rs::UTF_8.decode(bytes) {
        (_, _, true) => Err(ReadError::NotText),
        (text, ..) if text.trim_start().is_empty() => Err(ReadError::Empty),
        (text, ..) => Ok(text),
    }
}

/// Parses a whole document. A wrong shape is reported with its JSON path.
pub fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, ReadError> {
    let mut reader = serde_json::Deserializer::from_str(text);
    let parsed = serde_path_to_error::deserialize(&mut reader).map_err(|error| located("$", error))?;
    reader.end().map_err(|error| ReadError::Syntax(error.to_string()))?;
    Ok(parsed)
}

/// Gives a type to the part of a document that stands at `path`.
pub(crate) fn typed<'a, T: Deserialize<'a>>(value: &'a Value, path: &str) -> Result<T, ReadError> {
    serde_path_to_error::deserialize(value).map_err(|error| located(path, error))
}

fn located(base: &str, error: serde_path_to_error::Error<serde_json::Error>) -> ReadError {
    if !error.inner().is_data() {
        return ReadError::Syntax(error.inner().to_string());
    }
    let path = match error.path().to_string() {
        path if path == "." => base.to_owned(),
        path if path.starts_with('[') => format!("{base}{path}"),
        path => format!("{base}.{path}"),
    };
    ReadError::at(path, error.inner().to_string())
}

/// Parses a part that was skipped at first.
pub(crate) fn expand(raw: &RawValue) -> serde_json::Result<Value> {
    serde_json::from_str(&without_lone_surrogates(raw.get()))
}

/// JavaScript cuts text by UTF-16 unit, so its JSON can hold half an emoji, which is not valid in a Rust string.
pub fn without_lone_surrogates(json: &str) -> Cow<'_, str> {
    static ESCAPES: LazyLock<Regex> = LazyLock::new(|| {
        let hex = "[0-9a-fA-F]{2}";
        Regex::new(&format!(r"\\\\|\\u[dD][89abAB]{hex}\\u[dD][c-fC-F]{hex}|(\\u[dD][89a-fA-F]{hex})"))
            .expect("a valid pattern")
    });
    if !json.contains("\\ud") && !json.contains("\\uD") {
        return Cow::Borrowed(json);
    }
    ESCAPES
        .replace_all(json, |found: &Captures| if found.get(1).is_some() { String::new() } else { found[0].to_owned() })
}

/// Tolerant access to the parts of a file whose shape WebBrain does not promise.
pub trait Loose {
    /// The non-empty string under `key`.
    fn text(&self, key: &str) -> Option<&str>;
    /// Whether the value under `key` is truthy in JavaScript.
    fn flag(&self, key: &str) -> bool;
    /// The items of the array under `key`.
    fn items(&self, key: &str) -> &[Value];
}

impl Loose for Value {
    fn text(&self, key: &str) -> Option<&str> {
        self[key].as_str().filter(|text| !text.is_empty())
    }

    fn flag(&self, key: &str) -> bool {
        match &self[key] {
            Value::Null => false,
            Value::Bool(flag) => *flag,
            Value::Number(number) => number.as_f64() != Some(0.0),
            Value::String(text) => !text.is_empty(),
            Value::Array(_) | Value::Object(_) => true,
        }
    }

    fn items(&self, key: &str) -> &[Value] {
        self[key].as_array().map_or(&[], Vec::as_slice)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_an_emoji_is_removed_and_a_whole_one_kept() {
        let text = without_lone_surrogates(r#""a\ud83d b\ud83d\ude00 \\ud83d""#);
        assert_eq!(serde_json::from_str::<String>(&text).unwrap(), "a b😀 \\ud83d");
    }
}
