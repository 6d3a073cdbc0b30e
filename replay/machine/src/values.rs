//! A run's parameter values. They can be typed and compared, but not printed or serialised.

use std::collections::HashMap;

use base64::Engine;
use base64::engine::general_purpose::{GeneralPurpose, NO_PAD};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use secrecy::{ExposeSecret, SecretString};
use url::Url;
use wbc_compiler::Workflow;
use wbc_compiler::scope::decoded;
use wbc_compiler::words::Words;
use wbc_compiler::workflow::{Marker, Template};

const MAX_CHARACTERS: usize = 10_000;
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ValueError {
    #[error("the workflow has no parameter \"{id}\"; {}", listing(.known))]
    Unknown { id: String, known: Vec<String> },
    #[error("no value for {}", .0.join(", "))]
    Missing(Vec<String>),
    #[error("the value of {0} is empty; to allow that, give the parameter \"required\": false in the workflow")]
    Empty(String),
    #[error("the value of {0} is longer than {MAX_CHARACTERS} characters")]
    TooLong(String),
    #[error("the value of {0} is \".\" or \"..\", which would change the path of an address")]
    DotSegment(String),
}

fn listing(known: &[String]) -> String {
    if known.is_empty() { "it takes none".into() } else { format!("it takes {}", known.join(", ")) }
}

/// What a value of four bytes takes in Base64.
const SHORTEST_ENCODED: usize = 6;
const LENIENT_BASE64: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::STANDARD, NO_PAD.with_decode_allow_trailing_bits(true));

/// A value for every parameter of one workflow.
#[derive(Clone, Default)]
pub struct Values(HashMap<String, SecretString>);

impl Values {
    /// Checks `given` against the workflow's parameters. An optional one that is left out is empty.
    pub fn new(workflow: &Workflow, mut given: HashMap<String, SecretString>) -> Result<Self, ValueError> {
        let known: Vec<String> = workflow.parameters.iter().map(|parameter| parameter.id.clone()).collect();
        if let Some(id) = given.keys().filter(|id| !known.contains(id)).min() {
            return Err(ValueError::Unknown { id: id.clone(), known });
        }
        let mut missing = Vec::new();
        for parameter in &workflow.parameters {
            let is_given = given.contains_key(&parameter.id);
            let value = given.entry(parameter.id.clone()).or_default().expose_secret();
            let in_address = || workflow.steps.iter().filter_map(|step| step.action.url()).flat_map(Template::markers);
            if value.is_empty() && parameter.required && is_given {
                return Err(ValueError::Empty(parameter.id.clone()));
            } else if value.is_empty() && parameter.required {
                missing.push(parameter.id.clone());
            } else if value.chars().count() > MAX_CHARACTERS {
                return Err(ValueError::TooLong(parameter.id.clone()));
            } else if [".", ".."].contains(&value) && in_address().any(|marker| marker.id == parameter.id) {
                return Err(ValueError::DotSegment(parameter.id.clone()));
            }
        }
        if missing.is_empty() { Ok(Self(given)) } else { Err(ValueError::Missing(missing)) }
    }

    /// From now on, steps use this text for the id, which is a parameter's or an output's.
    pub(crate) fn set(&mut self, id: &str, text: &str) {
        self.0.insert(id.to_owned(), text.into());
    }

    /// Takes in another run's values, only so that they are masked too.
    pub fn keep_hidden(&mut self, other: &Self) {
        for (id, value) in &other.0 {
            let is_free =
                |key: &String| self.0.get(key).is_none_or(|known| known.expose_secret() == value.expose_secret());
            let key = (1..).map(|number| format!("hidden_{id}_{number}")).find(is_free).unwrap_or_default();
            self.0.insert(key, value.clone());
        }
    }

    pub(crate) fn without(&self, ids: &[String]) -> Self {
        Self(self.0.iter().filter(|(id, _)| !ids.contains(id)).map(|(id, value)| (id.clone(), value.clone())).collect())
    }

    /// The values that say which job a run does, by id. A password or a one-time code does not.
    pub fn identifying<'a>(&'a self, workflow: &'a Workflow) -> impl Iterator<Item = (&'a str, &'a SecretString)> {
        let parameters = workflow.parameters.iter().filter(|parameter| !workflow.is_credential(parameter));
        parameters.map(|parameter| (parameter.id.as_str(), &self.0[&parameter.id]))
    }

    pub(crate) fn get(&self, marker: &Marker) -> &str {
        self.0.get(&marker.id).map_or("", ExposeSecret::expose_secret)
    }

    pub(crate) fn text(&self, template: &Template) -> String {
        template.fill(|marker, _| self.get(marker).to_owned())
    }

    /// A value stays inside its own segment or query field, whatever characters it has.
    pub(crate) fn url(&self, template: &Template) -> Option<Url> {
        let filled = template.fill(|marker, before| {
            let value = self.get(marker);
            let value = marker.spelling.map_or_else(|| value.to_owned(), |spelling| spelling.apply(value));
            if before.ends_with('#') { value } else { utf8_percent_encode(&value, RESERVED).to_string() }
        });
        Url::parse(&filled).ok()
    }

    pub fn show_in(&self, text: &str) -> bool {
        !self.0.is_empty() && self.mask(text) != decoded(text)
    }

    /// Replaces each stretch of Base64 or hex that spells a value.
    fn without_encoded(&self, text: &str) -> String {
        let is_code = |c: char| c.is_ascii_alphanumeric() || "+/_-".contains(c);
        let mut masked = text.to_owned();
        let tokens = text.split(|c| !is_code(c)).flat_map(|token| token.split('/').chain([token]));
        let mut tokens: Vec<&str> = tokens.filter(|token| token.len() >= SHORTEST_ENCODED).collect();
        tokens.sort_by_key(|token| (token.contains('/'), std::cmp::Reverse(token.len())));
        for token in tokens {
            let standard = token.replace('-', "+").replace('_', "/");
            let base64 = (0..4).filter_map(|skip| {
                let rest = &standard[skip..];
                LENIENT_BASE64.decode(&rest[..rest.len() - usize::from(rest.len() % 4 == 1)]).ok()
            });
            let hex = token
                .as_bytes()
                .as_chunks::<2>()
                .0
                .iter()
                .filter_map(|pair| u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok());
            let readings: Vec<String> =
                base64.chain([hex.collect()]).map(|bytes| String::from_utf8_lossy(&bytes).to_lowercase()).collect();
            let is_spelt = |value: &str| {
                value.len() >= 4 && readings.iter().any(|reading| reading.contains(&value.to_lowercase()))
            };
            if let Some(id) = self.0.iter().filter(|(_, value)| is_spelt(value.expose_secret())).map(|(id, _)| id).min()
            {
                masked = masked.replace(token, &format!("{{{id}}}"));
            }
        }
        masked
    }

    /// Page text with `{id}` wherever a value, or a telling word of one, stands in it.
    pub fn mask(&self, text: &str) -> String {
        if self.0.is_empty() {
            return text.to_owned();
        }
        let text = self.without_encoded(&decoded(text));
        let words = Words::of(&text);
        let mut values: Vec<(&String, Words)> = self
            .0
            .iter()
            .flat_map(|(id, value)| {
                [(id, Words::of(value.expose_secret())), (id, Words::of(&decoded(value.expose_secret())))]
            })
            .collect();
        values.sort_by_key(|(id, _)| *id);
        let mut hidden = Vec::new();
        for (id, value) in &values {
            hidden.extend(words.find(value).map(|span| (span, *id)));
            let telling = |word: &str| {
                (word.len() >= 3 && value.has_word(word))
                    || value.as_slice().iter().any(|own| own.len() >= 4 && word.contains(own))
            };
            hidden.extend(words.located().filter(|(word, _)| telling(word)).map(|(_, span)| (span, *id)));
        }
        hidden.sort_by_key(|(span, _)| (span.start, std::cmp::Reverse(span.end)));
        let (mut masked, mut done) = (String::new(), 0);
        for (span, id) in hidden {
            if span.start >= done {
                masked.push_str(&format!("{}{{{id}}}", &text[done..span.start]));
            }
            done = done.max(span.end);
        }
        masked.push_str(&text[done..]);
        // A value of punctuation alone has no words.
        let wordless =
            values.iter().filter(|(_, value)| value.is_empty()).map(|(id, _)| (id, self.0[*id].expose_secret()));
        wordless
            .filter(|(_, raw)| raw.len() >= 3)
            .fold(masked, |masked, (id, raw)| masked.replace(raw, &format!("{{{id}}}")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(pairs: &[(&str, &str)]) -> Values {
        Values(pairs.iter().map(|&(id, value)| (id.to_owned(), value.into())).collect())
    }

    #[test]
    fn masking_finds_slugs_encodings_and_parts() {
        let values = values(&[("who", "Tove Brandt"), ("n", "7")]);
        assert_eq!(values.mask("/people/tove-brandt?from=Tove%20Brandt"), "/people/{who}?from={who}");
        assert_eq!(values.mask("Brandts, 7 of 17"), "{who}, {n} of 17");
    }

    #[test]
    fn masking_finds_a_value_that_looks_encoded() {
        assert_eq!(values(&[("v", "ab%41cd")]).mask("No ab%41cd"), "No {v}");
    }

    #[test]
    fn masking_finds_base64_and_hex() {
        let values = values(&[("v", "quince")]);
        assert_eq!(values.mask("/t/cXVpbmNl 7175696E6365 eyJhIjoicXVpbmNlIn0= password"), "/t/{v} {v} {v}= password");
    }

    #[test]
    fn masking_finds_a_word_whose_letters_change_in_upper_case() {
        assert_eq!(values(&[("street", "Hauptstraße 5")]).mask("No HAUPTSTRASSE here"), "No {street} here");
    }

    #[test]
    fn a_value_cannot_leave_its_place_in_an_address() {
        let template = serde_json::json!(["http://a.test/x/", {"$workflowParam": "v"}, "?q=", {"$workflowParam": "v"}]);
        let url = values(&[("v", "../y?z&admin=1#")]).url(&serde_json::from_value(template).unwrap()).unwrap();
        assert_eq!(url.as_str(), "http://a.test/x/..%2Fy%3Fz%26admin%3D1%23?q=..%2Fy%3Fz%26admin%3D1%23");
    }
}
