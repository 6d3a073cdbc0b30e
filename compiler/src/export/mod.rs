//! A trace in formats that other tools read. The same bytes always give the same text.

mod atif;
mod content;
mod entry;
mod error;
#[cfg(test)]
mod fixtures;
mod identity;
mod markdown;
mod object;
mod otlp;
mod run;
mod time;

pub use self::error::ExportError;
use crate::json;
use crate::trace::{self, Trace};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// An ATIF v1.7 trajectory.
    Atif,
    /// The JSON body of an OTLP/HTTP trace export.
    Otlp { include_content: bool },
    /// The chain of tool calls, for a person to read.
    Markdown,
}

impl Format {
    /// Whether the output can hold prompts, typed values or page text.
    pub fn holds_content(self) -> bool {
        self != Self::Otlp { include_content: false }
    }
}

/// Converts the bytes of a trace: one run, or a session bundle.
pub fn convert(recording: &[u8], format: Format) -> Result<String, ExportError> {
    let text = json::decode(recording, trace::MAX_BYTES)?;
    let trace = Trace::read(&text)?;
    identity::check(&trace)?;
    Ok(match format {
        Format::Atif => format!("{:#}\n", atif::trajectory(&trace)?),
        Format::Otlp { include_content } => format!("{:#}\n", otlp::request(&trace, include_content)?),
        Format::Markdown => markdown::document(&trace)?,
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{Value, json};

    use super::fixtures::{self, converted, one_run};
    use super::*;

    const FORMATS: [Format; 4] = [
        Format::Atif,
        Format::Otlp { include_content: false },
        Format::Otlp { include_content: true },
        Format::Markdown,
    ];

    #[test]
    fn no_format_holds_a_screenshot() {
        for format in FORMATS {
            assert!(!converted(&fixtures::eventful(), format).contains(fixtures::PIXELS), "{format:?}");
        }
    }

    #[test]
    fn a_screenshot_is_never_parsed() {
        let too_deep = (0..200).fold(Value::Null, |inner, _| json!([inner]));
        let bytes = |kind| one_run(json!({}), [(kind, too_deep.clone())]).to_string().into_bytes();
        for format in FORMATS {
            assert!(convert(&bytes("screenshot"), format).is_ok());
            let error = convert(&bytes("tool"), format).unwrap_err().to_string();
            assert!(error.starts_with("run \"r1\", the event with seq 1: recursion limit"), "{error}");
        }
    }

    /// The JSON pointer of every part of `value`.
    fn pointers(value: &Value, at: &str) -> Vec<String> {
        let below: Vec<String> = match value {
            Value::Object(map) => map.iter().flat_map(|(key, part)| pointers(part, &format!("{at}/{key}"))).collect(),
            Value::Array(items) => {
                (0..).zip(items).flat_map(|(n, part)| pointers(part, &format!("{at}/{n}"))).collect()
            }
            _ => Vec::new(),
        };
        [vec![at.to_owned()], below].concat()
    }

    proptest! {
        #[test]
        fn a_value_of_the_wrong_kind_never_panics(
            place in any::<prop::sample::Index>(),
            odd in prop::sample::select(vec![
                json!(null), json!(true), json!(-1), json!(u64::MAX), json!(1e300), json!(""), json!([[]]), json!({}),
            ]),
        ) {
            let mut trace = fixtures::bundle([fixtures::eventful(), fixtures::metadata_only()]);
            let pointer = place.get(&pointers(&trace, "")).clone();
            *trace.pointer_mut(&pointer).unwrap() = odd;
            for format in FORMATS {
                let _ = convert(trace.to_string().as_bytes(), format);
            }
        }
    }
}
