//! Pictures, videos and transcripts, and the names of their files.

mod transcriber;
mod video;

use std::sync::LazyLock;

use regex::Regex;

pub(crate) use self::transcriber::Transcriber;
pub(crate) use self::video::Video;
use crate::commands::{SyntaxError, unquoted};

const LONGEST_STEM: usize = 170;

static SUFFIX: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?is)^(.*\S)\s+/(record|screenshot)(\s+--save-as(\s+.*)?)?$").expect("a valid pattern")
});

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Medium {
    Pictures,
    Video,
}

/// What to capture, and the stem of its files.
type Suffix = (Medium, String);

pub(crate) fn dated(kind: &str) -> String {
    format!("webbrain-{kind}-{}", jiff::Timestamp::now().strftime("%Y-%m-%d_%H-%M-%S"))
}

/// The prompt, and what its ending asks for.
pub(crate) fn split_suffix(message: &str) -> Result<(&str, Option<Suffix>), SyntaxError> {
    let Some(parts) = SUFFIX.captures(message) else { return Ok((message, None)) };
    let (medium, ending) =
        if parts[2].eq_ignore_ascii_case("record") { (Medium::Video, ".webm") } else { (Medium::Pictures, ".png") };
    let named = parts.get(3).map(|_| stem(unquoted(parts.get(4).map_or("", |name| name.as_str().trim())), ending));
    if named.as_ref().is_some_and(String::is_empty) {
        return Err(SyntaxError::NoValue("save-as", "file name"));
    }
    Ok((parts.get(1).map_or("", |prompt| prompt.as_str()), Some((medium, named.unwrap_or_else(|| dated("run"))))))
}

/// It cannot lead out of the current folder.
fn stem(name: &str, ending: &str) -> String {
    let name = name
        .rsplit(['/', '\\'])
        .next()
        .unwrap_or_default()
        .replace(char::is_control, "")
        .replace(['<', '>', ':', '"', '|', '?', '*'], "-");
    let name = name.trim_end_matches(['.', ' ']);
    let kept = if name.to_ascii_lowercase().ends_with(ending) { &name[..name.len() - ending.len()] } else { name };
    kept.trim_end_matches(['.', ' ']).chars().take(LONGEST_STEM).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_suffix_gives_a_harmless_name() {
        let split = |message| split_suffix(message).unwrap();
        assert_eq!(split("Pay /screenshot --save-as bill.PNG"), ("Pay", Some((Medium::Pictures, "bill".into()))));
        assert_eq!(split("Pay /RECORD --save-as \"../a b:c?. \""), ("Pay", Some((Medium::Video, "a b-c-".into()))));
        assert_eq!(split("Open /record and read it"), ("Open /record and read it", None));
        assert!(split("Pay /record").1.unwrap().1.starts_with("webbrain-run-2"));
        assert!(split_suffix("Pay /record --save-as ..").is_err());
    }
}
