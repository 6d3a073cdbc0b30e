//! Text with references to parameters in it.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::Value;

use crate::text;

/// `{"$workflowParam": "email"}`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = r#"a parameter marker such as {"$workflowParam": "email"}"#)]
pub struct Marker {
    #[serde(rename = "$workflowParam")]
    pub id: String,
    /// How the value is respelled in an address.
    #[serde(rename = "as", default, skip_serializing_if = "Option::is_none")]
    pub spelling: Option<Spelling>,
}

impl Marker {
    pub fn to(id: &str) -> Self {
        Self { id: id.to_owned(), spelling: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Spelling {
    Lower,
    Upper,
    Slug,
}

impl Spelling {
    pub fn apply(self, value: &str) -> String {
        match self {
            Self::Lower => value.to_lowercase(),
            Self::Upper => value.to_uppercase(),
            Self::Slug => crate::words::Words::of(value).as_slice().join("-"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Part {
    Literal(String),
    Parameter(Marker),
}

/// In a file: a string, a marker, or an array of both.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Template(Vec<Part>);

impl Template {
    pub fn parts(&self) -> &[Part] {
        &self.0
    }

    pub fn push_text(&mut self, text: &str) {
        match self.0.last_mut() {
            _ if text.is_empty() => {}
            Some(Part::Literal(last)) => last.push_str(text),
            _ => self.0.push(Part::Literal(text.to_owned())),
        }
    }

    pub fn push_marker(&mut self, marker: Marker) {
        self.0.push(Part::Parameter(marker));
    }

    /// The text, if no parameter is in it.
    pub fn as_literal(&self) -> Option<&str> {
        match self.0.as_slice() {
            [] => Some(""),
            [Part::Literal(text)] => Some(text),
            _ => None,
        }
    }

    pub fn literals(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|part| if let Part::Literal(text) = part { Some(text.as_str()) } else { None })
    }

    pub fn markers(&self) -> impl Iterator<Item = &Marker> {
        self.0.iter().filter_map(|part| if let Part::Parameter(marker) = part { Some(marker) } else { None })
    }

    /// Joins the parts. `value` also gets the text so far, which tells it how to encode.
    pub fn fill(&self, value: impl Fn(&Marker, &str) -> String) -> String {
        self.0.iter().fold(String::new(), |filled, part| match part {
            Part::Literal(text) => filled + text,
            Part::Parameter(marker) => {
                let value = value(marker, &filled);
                filled + &value
            }
        })
    }

    /// Replaces the text before the first parameter, if `rewrite` gives any.
    pub(crate) fn rewrite_start(&mut self, rewrite: impl Fn(&str) -> Option<String>) {
        if let Some(Part::Literal(start)) = self.0.first_mut()
            && let Some(rewritten) = rewrite(start)
        {
            *start = rewritten;
        }
    }

    /// Applies WebBrain's rule for a target's field to plain text.
    pub(crate) fn normalized(self) -> Option<Self> {
        match self.as_literal() {
            Some(literal) => text::field(literal).map(|text| text.as_str().into()),
            None => Some(self),
        }
    }
}

impl From<&str> for Template {
    fn from(text: &str) -> Self {
        let mut template = Self::default();
        template.push_text(text);
        template
    }
}

impl From<Marker> for Template {
    fn from(marker: Marker) -> Self {
        Self(vec![Part::Parameter(marker)])
    }
}

/// Parameters show as `{id}`.
impl fmt::Display for Template {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.fill(|marker, _| format!("{{{}}}", marker.id)))
    }
}

impl JsonSchema for Template {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Template".into()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        let part = generator.subschema_for::<Part>();
        schemars::json_schema!({"description": "Text, a parameter, or a sequence of both.", "anyOf": [part, {"type": "array", "items": part}]})
    }
}

impl Serialize for Template {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.as_slice() {
            [] => serializer.serialize_str(""),
            [only] => only.serialize(serializer),
            parts => parts.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Template {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let parts = match Value::deserialize(deserializer)? {
            Value::Array(parts) => parts,
            only => vec![only],
        };
        let mut template = Self::default();
        for part in parts {
            match part {
                Value::String(text) => template.push_text(&text),
                Value::Object(_) => template.push_marker(Marker::deserialize(part).map_err(de::Error::custom)?),
                _ => return Err(de::Error::custom("expected text, a parameter marker, or an array of both")),
            }
        }
        Ok(template)
    }
}
