//! Ids and labels for parameters.

use crate::text;
use crate::words::{self, Words};
use crate::workflow::{Parameter, ParameterKind, Target};

/// An id that a person can read, from a name in any script.
pub(super) fn readable_id(source: &str) -> Option<String> {
    const MEANINGLESS: &[&str] =
        &["input", "field", "mat", "mui", "ember", "ext", "gen", "el", "id", "ctl", "text", "r", "f"];
    let ascii = deunicode::deunicode_with_tofu(source, " ");
    let meaningful = |word: &String| word.len() > 1 && !words::has_digit(word) && !MEANINGLESS.contains(&word.as_str());
    let parts = words::of_identifier(&ascii);
    let machine_made = parts.iter().filter(|part| words::has_digit(part)).count() > 2 || !parts.iter().any(meaningful);
    if words::looks_generated(source) && machine_made {
        return None;
    }
    // WebBrain's rule runs words together, which reads well up to two.
    let id = match source.is_ascii() && source.split_whitespace().count() <= 2 {
        true => text::parameter_id(source),
        false => Words::of(&ascii).as_slice().iter().take(6).cloned().collect::<Vec<_>>().join("_"),
    };
    Some(text::parameter_id(&id)).filter(|id| id.chars().any(|c| c.is_ascii_alphabetic()))
}

/// The id and label that a field suggests. `usable` rules out names that give away a value.
pub(super) fn for_field(field: &Target, usable: impl Fn(&str) -> bool) -> (Option<String>, Option<String>) {
    // A select's name is only the option that it showed.
    let name = field.literal_name().filter(|_| !field.is_select());
    let (label, aria_label, field_name) =
        (field.label.as_deref(), field.aria_label.as_deref(), field.field_name.as_deref());
    let kind = match field.input_type.as_deref() {
        Some("select") => Some("choice"),
        kind => kind.filter(|kind| !["text", "div", "textarea"].contains(kind)),
    };
    let sources = [field_name, field.id.as_deref(), label, aria_label, name, field.placeholder.as_deref()];
    let sources = || sources.into_iter().flatten().filter(|source| usable(source));
    let id = sources().filter(|source| source.is_ascii()).chain(sources()).chain(kind).find_map(readable_id);
    let label = [label, aria_label, name, field_name].into_iter().flatten().find(|source| usable(source));
    (id, label.map(str::to_owned))
}

/// A parameter whose id none of `taken` has.
pub(super) fn unique(stem: &str, label: Option<String>, kind: ParameterKind, taken: &[&str]) -> Parameter {
    let stem: String = stem.chars().take(76).collect();
    let numbered = (2..).map(|number| format!("{stem}_{number}"));
    let id = std::iter::once(stem.clone()).chain(numbered).find(|id| !taken.contains(&id.as_str())).expect("endless");
    Parameter { label: label.unwrap_or_else(|| id.clone()), id, required: true, sensitive: false, kind }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_are_readable_in_any_script() {
        for (source, id) in [
            ("full_name", Some("full_name")),
            ("password1", Some("password1")),
            ("Note body", Some("notebody")),
            ("Draft of 'New'", Some("draft_of_new")),
            ("şehir", Some("sehir")),
            ("Фамилия", Some("familiia")),
            (":r1:", None),
            ("mat-input-3", None),
            ("a91f03bc77de", None),
        ] {
            assert_eq!(readable_id(source).as_deref(), id, "{source}");
        }
    }
}
