//! Where a step may run: an origin and a family of paths.

use std::fmt;

use percent_encoding::percent_decode_str;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::text;

/// The segment of a path family that stands for any record.
pub const ANY_RECORD: &str = ":id";

/// An http(s) origin as browsers write it: lower-case host, no default port, no trailing slash.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Origin(String);

#[derive(Debug, thiserror::Error)]
#[error(
    "expected an http(s) origin such as https://example.com: lower case, no default port, no path or trailing slash"
)]
pub struct BadOrigin;

impl Origin {
    /// `None` unless the address is http(s).
    pub fn of(url: &Url) -> Option<Self> {
        matches!(url.scheme(), "http" | "https").then(|| Self(url.origin().ascii_serialization()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn url(&self) -> Url {
        Url::parse(&self.0).expect("an origin was parsed when it was made")
    }
}

impl TryFrom<String> for Origin {
    type Error = BadOrigin;

    fn try_from(text: String) -> Result<Self, BadOrigin> {
        web_url(&text).as_ref().and_then(Self::of).filter(|origin| origin.0 == text).ok_or(BadOrigin)
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// An absolute http(s) address.
pub fn web_url(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

pub fn has_trailing_slash(url: &Url) -> bool {
    url.path().len() > 1 && url.path().ends_with('/')
}

/// The domain that the host's owner has registered, such as `shop.co.uk`; or else the whole host.
pub fn site_of(url: &Url) -> &str {
    url.domain().and_then(psl::domain_str).or(url.host_str()).unwrap_or_default()
}

/// The address without credentials, query and fragment.
pub fn safe_url(url: &Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path())
}

/// Percent-decodes; text that does not decode stays as it is.
pub fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8().map_or_else(|_| text.to_owned(), Into::into)
}

/// The decoded, non-empty segments of a path. An encoded slash stays encoded, so that it splits nothing.
pub fn segments(url: &Url) -> Vec<String> {
    url.path().split('/').filter(|part| !part.is_empty()).map(|part| decoded(part).replace('/', "%2F")).collect()
}

/// Whether a segment is a number, a UUID or a token.
pub fn is_id_like(segment: &str) -> bool {
    let bytes = segment.as_bytes();
    let number = bytes.len() >= 2 && bytes.iter().all(u8::is_ascii_digit);
    let uuid = bytes.len() >= 36
        && bytes[..8].iter().all(u8::is_ascii_hexdigit)
        && bytes[8] == b'-'
        && bytes[9..].iter().all(|byte| byte.is_ascii_hexdigit() || *byte == b'-');
    let token = bytes.len() >= 20 && segment.chars().all(text::is_id_char) && bytes.iter().any(u8::is_ascii_digit);
    number || uuid || token
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Scope {
    pub origin: Origin,
    #[serde(default = "root")]
    pub path_family: String,
}

fn root() -> String {
    "/".to_owned()
}

impl Scope {
    /// The family that an address belongs to; `None` unless it is http(s).
    pub fn of(url: &Url) -> Option<Self> {
        Self::with_records(url, |_| false)
    }

    /// The same, where `is_record` picks further segments, by index, that name a record.
    pub(crate) fn with_records(url: &Url, is_record: impl Fn(usize) -> bool) -> Option<Self> {
        let family = |(index, segment): (usize, &String)| {
            if is_id_like(segment) || is_record(index) { ANY_RECORD.to_owned() } else { text::clean(segment, 100) }
        };
        let parts: Vec<String> = segments(url).iter().enumerate().map(family).collect();
        Some(Self { origin: Origin::of(url)?, path_family: format!("/{}", parts.join("/")) })
    }

    pub fn parts(&self) -> impl Iterator<Item = &str> {
        self.path_family.split('/').filter(|part| !part.is_empty())
    }

    pub fn has_record(&self) -> bool {
        self.parts().any(|part| part == ANY_RECORD)
    }

    pub fn matches(&self, url: &Url) -> bool {
        let live = segments(url);
        Origin::of(url).as_ref() == Some(&self.origin)
            && self.parts().count() == live.len()
            && self.parts().zip(&live).all(|(saved, live)| saved == ANY_RECORD || saved == text::clean(live, 100))
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.origin, self.path_family)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scope(url: &str) -> Scope {
        Scope::of(&web_url(url).unwrap()).unwrap()
    }

    #[test]
    fn families_hide_ids_queries_and_credentials() {
        assert_eq!(scope("https://u:p@A.test:443/u/7/orders/1042/?q=1#x").to_string(), "https://a.test/u/7/orders/:id");
        assert_eq!(
            scope("http://a.test/0a1b2c3d-0000-4000-8000-0123456789ab/%E4%BA%88/%zz").path_family,
            "/:id/予/%zz"
        );
    }

    #[test]
    fn a_scope_needs_the_same_origin_length_and_case() {
        let saved = scope("http://a.test/orders/10");
        let matches = |url| saved.matches(&web_url(url).unwrap());
        assert!(matches("http://a.test/orders/any/?x#y"));
        assert!(!matches("http://a.test/Orders/10"));
        assert!(!matches("http://a.test/orders/10/edit"));
        assert!(!matches("http://a.test:81/orders/10"));
    }
}
