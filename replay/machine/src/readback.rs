//! Whether a field holds what was put into it.

use crate::facts::FieldState;

/// What a field should hold after a step.
#[derive(Clone)]
pub(crate) enum Wish {
    Text(String),
    /// Text that was added to what the field had.
    EndsWith(String),
    /// An option's value or a file's name.
    Exactly(String),
    Checked(bool),
}

impl Wish {
    pub fn is_met_by(&self, state: &FieldState) -> bool {
        let held = state.value.as_deref().unwrap_or_default();
        match self {
            Self::Text(typed) => says_the_same(typed, held),
            Self::EndsWith(typed) => spaced(held).ends_with(&spaced(typed)) || says_the_same(typed, held),
            Self::Exactly(value) => held == value,
            Self::Checked(checked) => state.checked == Some(*checked),
        }
    }
}

/// Fields and editors trim text and turn line breaks into spaces or paragraphs.
fn spaced(text: &str) -> String {
    text.split(|c: char| c.is_whitespace() || c == '\u{200b}')
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

/// An input mask may change case and grouping. It may not move a decimal point or drop a sign.
fn says_the_same(typed: &str, held: &str) -> bool {
    let ungrouped = |text: &str| {
        let text = text.trim().to_lowercase();
        let sign = if text.starts_with('-') { "-" } else { "" };
        format!("{sign}{}", text.replace(|c: char| c.is_whitespace() || "-()/".contains(c), ""))
    };
    spaced(typed) == spaced(held)
        || (ungrouped(typed) == ungrouped(held) && !ungrouped(typed).is_empty())
        || amount(typed).is_some_and(|typed| Some(typed) == amount(held))
}

/// The digits of a plain or comma-grouped amount, without a currency sign or trailing zeros.
fn amount(text: &str) -> Option<String> {
    let text = text.trim_matches(|c: char| c.is_whitespace() || "$€£¥".contains(c));
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let grouped_in_threes = whole.split(',').skip(1).all(|group| group.len() == 3);
    let whole = whole.replace(',', "");
    let is_number =
        !whole.is_empty() && whole.trim_start_matches('-').chars().chain(fraction.chars()).all(|c| c.is_ascii_digit());
    (is_number && grouped_in_threes).then(|| format!("{whole}.{}", fraction.trim_end_matches('0')))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mask_may_regroup_but_not_change_a_value() {
        for (typed, held) in
            [("5550199000", "(555) 019-9000"), ("ab1 2cd", "AB1 2CD"), ("1250", "$1,250.00"), ("a\r\nb", "a\nb")]
        {
            assert!(says_the_same(typed, held), "{typed} / {held}");
        }
        for (typed, held) in
            [("1250", "12.50"), ("12.50", "1250"), ("-5", "5"), ("007", "7"), ("longer", "long"), ("12,50", "1250")]
        {
            assert!(!says_the_same(typed, held), "{typed} / {held}");
        }
    }
}
