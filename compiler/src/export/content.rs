//! Recorded values as text.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

pub(super) const MISSING_RESULT: &str = "(missing tool result)";

/// A string as it is, anything else as JSON, and `None` for null. Some tools return a screenshot in their result,
/// so inline images are left out.
pub(super) fn text_of(value: &Value) -> Option<String> {
    static IMAGE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("data:image/[a-z0-9.+-]+;base64,[A-Za-z0-9+/=]*").expect("a valid pattern"));
    let without_images = |text: &str| IMAGE.replace_all(text, "(image omitted)").into_owned();
    match value {
        Value::Null => None,
        Value::String(text) => Some(without_images(text)),
        other => Some(without_images(&other.to_string())),
    }
}

/// Splits after at most `limit` UTF-16 units, which is how WebBrain counts, and never inside a character.
pub(super) fn cut(text: &str, limit: usize) -> (&str, &str) {
    let mut units = 0;
    let end = text.find(|c: char| {
        units += c.len_utf16();
        units > limit
    });
    text.split_at(end.unwrap_or(text.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_keeps_characters_whole() {
        assert_eq!(cut("é😀b", 2), ("é", "😀b"));
        assert_eq!(cut("é😀b", 4), ("é😀b", ""));
    }
}
