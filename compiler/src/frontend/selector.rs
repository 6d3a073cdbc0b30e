//! What a CSS selector says about its element. A selector is evidence, never a locator.

use crate::workflow::Target;

/// A lone `#id` or `[name=...]`, with or without a tag, names the element. Any other selector gives only its kind.
pub(super) fn evidence(selector: &str) -> Target {
    let selector = selector.trim();
    let last = last_compound(selector);
    let tag_end = last.find(|c: char| !c.is_ascii_alphanumeric() && c != '-').unwrap_or(last.len());
    let (tag, rest) = last.split_at(tag_end);
    let mut target = Target {
        tag: Some(tag.to_ascii_lowercase()).filter(|tag| !tag.is_empty()),
        input_type: rest.find("[type=").and_then(|at| attribute(&rest[at..=at + rest[at..].find(']')?], "type")),
        ..Target::default()
    };
    if last.len() == selector.len() {
        let plain = |id: &&str| !id.is_empty() && id.chars().all(|c| c.is_alphanumeric() || c == '-' || c == '_');
        target.id = rest.strip_prefix('#').filter(plain).map(str::to_owned).or_else(|| attribute(rest, "id"));
        target.field_name = attribute(rest, "name");
    }
    target
}

/// The part after the last combinator that is not inside brackets or parentheses.
fn last_compound(selector: &str) -> &str {
    let (mut depth, mut start) = (0, 0);
    for (at, c) in selector.char_indices() {
        match c {
            '[' | '(' => depth += 1,
            ']' | ')' => depth -= 1,
            ' ' | '>' | '+' | '~' | ',' if depth == 0 => start = at + 1,
            _ => {}
        }
    }
    &selector[start..]
}

/// The value, if `text` is exactly one test of the attribute `name`.
fn attribute(text: &str, name: &str) -> Option<String> {
    let value = text.strip_prefix('[')?.strip_prefix(name)?.strip_prefix('=')?.strip_suffix(']')?;
    let quoted = ['"', '\'']
        .into_iter()
        .find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote).filter(|inner| !inner.contains(quote)));
    quoted.or(Some(value).filter(|value| !value.contains([']', '"', '\'']))).map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_lone_id_or_name_identifies() {
        assert_eq!(evidence("input#tag").id.as_deref(), Some("tag"));
        assert_eq!(evidence("[name='user[first name]']").field_name.as_deref(), Some("user[first name]"));
        for selector in ["#list > button", "button#a.b", "form [name=q]", "input[name=q][value=x]", "#a, #b"] {
            assert!(!evidence(selector).has_identity(), "{selector}");
        }
        assert_eq!(evidence("#list li:nth-child(2n + 1) > BUTTON.x").tag.as_deref(), Some("button"));
        assert_eq!(evidence("form input[type=\"file\"]").input_type.as_deref(), Some("file"));
    }
}
