//! WebBrain's rules for normalising text and ids. Lengths count UTF-16 units, as in JavaScript.

/// The length of a text field that has no limit of its own.
pub const FIELD_LENGTH: usize = 240;

fn is_space(c: char) -> bool {
    c == '\u{feff}' || (c.is_whitespace() && c != '\u{85}')
}

/// Collapses white space, trims, and cuts to `limit`.
pub fn clean(text: &str, limit: usize) -> String {
    let mut cleaned = String::new();
    let mut units = 0;
    let words = text.split(is_space).filter(|word| !word.is_empty());
    for c in words.flat_map(|word| std::iter::once(' ').chain(word.chars())).skip(1) {
        units += c.len_utf16();
        if units > limit {
            break;
        }
        cleaned.push(c);
    }
    cleaned.truncate(cleaned.trim_end_matches(' ').len());
    cleaned
}

pub fn workflow_name(text: &str) -> String {
    clean(text, 80)
}

/// A field's `autocomplete` tokens, unless they say nothing of its purpose.
pub(crate) fn autocomplete(text: &str) -> Option<String> {
    field(text).filter(|tokens| tokens != "off" && tokens != "on")
}

/// A target's field: `None` if it is empty or looks like a ref.
pub fn field(text: &str) -> Option<String> {
    Some(clean(text, FIELD_LENGTH)).filter(|text| !text.is_empty() && !is_ref(text))
}

pub(crate) fn is_id_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '-'
}

/// Keeps only the characters that an id may have.
pub fn id(text: &str) -> String {
    clean(text, 100).chars().filter(|&c| is_id_char(c)).take(80).collect()
}

/// A parameter's id, which is also lower case.
pub fn parameter_id(text: &str) -> String {
    id(text).to_ascii_lowercase()
}

fn is_ref(text: &str) -> bool {
    text.split_at_checked(4).is_some_and(|(head, rest)| {
        head.eq_ignore_ascii_case("ref_") && !rest.is_empty() && rest.chars().all(is_id_char)
    })
}

/// `<stem>.webbrain-workflow.json`, with a stem that is safe on every file system.
pub fn file_name(workflow_name: &str) -> String {
    let ascii = deunicode::deunicode_with_tofu(workflow_name, "-");
    let runs: Vec<&str> = ascii.split(|c| !is_id_char(c) && c != '.').filter(|run| !run.is_empty()).collect();
    let stem: String = runs.join("-").trim_matches(['.', '-']).chars().take(120).collect();
    format!("{}{}", if stem.is_empty() { "workflow" } else { &stem }, crate::workflow::FILE_SUFFIX)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cleaning_follows_javascript() {
        assert_eq!(clean(" a\u{a0}\n b\u{feff}c\u{85}d ", 240), "a b c\u{85}d");
        assert_eq!(clean("ab cd", 3), "ab");
        assert_eq!(clean("a😀b", 2), "a");
        assert_eq!(field("REF_12"), None);
        assert_eq!(parameter_id("User[E-mail] 2"), "usere-mail2");
    }

    #[test]
    fn file_names_cannot_leave_the_folder() {
        assert_eq!(file_name("../Réservation: 2/3"), "Reservation-2-3.webbrain-workflow.json");
        assert_eq!(file_name("..."), "workflow.webbrain-workflow.json");
    }
}
