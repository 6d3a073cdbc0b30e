//! `{{name}}` placeholders, and the escaping of what goes into them.

use url::form_urlencoded;

/// Replaces each placeholder in one pass, so that a value is never read as a template.
pub(crate) fn fill(template: &str, value_of: impl Fn(&str) -> String) -> String {
    let mut filled = String::with_capacity(template.len());
    let mut rest = template;
    while let Some(start) = rest.find("{{") {
        filled.push_str(&rest[..start]);
        match rest[start + 2..].split_once("}}") {
            Some((name, after)) if is_name(name) => {
                filled.push_str(&value_of(name));
                rest = after;
            }
            // Scripts and styles have double braces of their own.
            _ => {
                filled.push('{');
                rest = &rest[start + 1..];
            }
        }
    }
    filled + rest
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "_-.[]".contains(c))
}

pub(crate) fn escape_html(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;").replace('\'', "&#39;")
}

/// Writes a space as `%20`, which means the same in a path as in a query.
pub(crate) fn encode_url(text: &str) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>().replace('+', "%20")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_not_filled_again() {
        assert_eq!(fill("{{a}} {{b}}", |name| format!("{{{{{name}{name}}}}}")), "{{aa}} {{bb}}");
    }

    #[test]
    fn the_braces_of_a_script_survive() {
        assert_eq!(fill("if (x) {{ go({{{n}}}) }} {{", |_| "7".into()), "if (x) {{ go({7}) }} {{");
    }
}
