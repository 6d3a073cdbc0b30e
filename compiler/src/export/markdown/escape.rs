//! Recorded text as Markdown that stays text. Pages wrote much of it, so it must not be able to add markup.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::text;

pub(super) fn one_line(text: &str) -> String {
    text::clean(text, usize::MAX)
}

/// For use after the start of a line, where no heading, list or link definition can begin. What is left to disarm is
/// HTML, code spans, images and inline links; everything else is kept, so that JSON still reads as JSON.
pub(super) fn inline(text: &str) -> String {
    static MARKUP: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(\\*)(< ?|`|$)|\]\(|!\[").expect("a valid pattern"));
    let disarm = |found: &Captures| match (&found[0], found.get(2).map(|mark| mark.as_str())) {
        ("](", _) => r"]\(".to_owned(),
        ("![", _) => r"!\[".to_owned(),
        // The text's own backslashes are doubled here, or they would undo the escape that follows.
        (_, Some("<")) => format!("{0}{0}&lt;", &found[1]),
        (_, Some("`")) => format!(r"{0}{0}\`", &found[1]),
        (_, mark) => format!("{0}{0}{1}", &found[1], mark.unwrap_or_default()),
    };
    MARKUP.replace_all(&one_line(text), disarm).into_owned()
}

pub(super) fn code_span(text: &str) -> String {
    let text = one_line(text);
    let ticks = ticks_around(&text, 1);
    let padding = if text.is_empty() || text.contains('`') { " " } else { "" };
    format!("{ticks}{padding}{text}{padding}{ticks}")
}

/// A fenced block. Text that is one fenced block already is unwrapped, and keeps its language.
pub(super) fn code_block(text: &str) -> String {
    static FENCED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?s)^```+([A-Za-z0-9_+-]*)[ \t]*\r?\n(.*?)\r?\n?```+$").expect("a valid pattern")
    });
    let text = text.trim();
    let (_, [language, body]) = FENCED.captures(text).map_or((text, ["", text]), |found| found.extract());
    let fence = ticks_around(body, 3);
    format!("{fence}{language}\n{body}\n{fence}")
}

/// More backticks than `text` has in a row.
fn ticks_around(text: &str, at_least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    "`".repeat(at_least.max(longest + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_markup_is_escaped() {
        let ordinary = r#"{"tree":"link \"A_b\" [ref_1] (selected)\n","rows":[["1 < 2 & 3"]]}"#;
        assert_eq!(inline(ordinary), ordinary);
        assert_eq!(inline("![a](b)\n# \\<i> `c` \\"), r"!\[a]\(b) # \\&lt;i> \`c\` \\");
    }

    #[test]
    fn code_outlasts_the_backticks_inside() {
        assert_eq!(code_span("a`b"), "`` a`b ``");
        assert_eq!(code_block("```json\n{}\n```\n"), "```json\n{}\n```");
        assert_eq!(code_block("a\n````\nb"), "`````\na\n````\nb\n`````");
    }
}
