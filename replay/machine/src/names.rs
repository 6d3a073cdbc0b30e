//! How closely a name on the page agrees with a recorded one.

use wbc_compiler::words::{Words, has_digit};

/// Worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Likeness {
    /// The wanted words are there, among others.
    Contains,
    /// The same but for small numbers, which may be counts or may name another record.
    OtherNumbers,
    /// The same but for punctuation, accents and counts in brackets.
    SameWords,
    OtherCase,
    Identical,
}

/// A recorded name, or a parameter's value that stands for one.
pub(crate) struct Wanted {
    text: String,
    pub words: Words,
    /// A value is data: nothing in it is a count, and none of it was cut off.
    pub is_value: bool,
}

impl Wanted {
    pub fn new(text: &str, is_value: bool) -> Self {
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        Self { words: Words::of(&text), text, is_value }
    }

    /// The words that a page's coarse filter should look for.
    pub fn needles(&self) -> Vec<String> {
        let words = self.words.as_slice();
        match words.len() {
            0 => vec![self.text.to_lowercase()],
            count => words[..count - usize::from(self.is_cut() && count > 1)].to_vec(),
        }
    }

    /// WebBrain cuts names at 100 or 160 characters, and the format at 240.
    fn is_cut(&self) -> bool {
        let length = self.text.encode_utf16().count();
        !self.is_value && [100, 160, 240].iter().any(|limit| (limit - 1..=*limit).contains(&length))
    }

    pub fn likeness(&self, live: &str) -> Option<Likeness> {
        if self.text.is_empty() {
            return None;
        }
        if live == self.text || (self.is_cut() && live.starts_with(&self.text)) {
            return Some(Likeness::Identical);
        }
        if live.to_lowercase() == self.text.to_lowercase() {
            return Some(Likeness::OtherCase);
        }
        let words = Words::of(live);
        let plain = |text: &str| Words::of(&without_counts(text));
        let same_words = words.same(&self.words) || (!self.is_value && plain(live).same(&plain(&self.text)));
        let same_signs = signs(live) == signs(&self.text)
            && (!self.is_value || (self.is_in(live) && symbols(live).eq(symbols(&self.text))));
        if same_words && same_signs {
            return Some(Likeness::SameWords);
        }
        let is_small_number = |word: &&String| word.len() <= 3 && word.bytes().all(|byte| byte.is_ascii_digit());
        let without_numbers =
            |words: &Words| words.as_slice().iter().filter(|word| !is_small_number(word)).cloned().collect::<Vec<_>>();
        let rest = without_numbers(&self.words);
        if !self.is_value
            && same_signs
            && !rest.is_empty()
            && rest == without_numbers(&words)
            && !live.contains(['$', '€', '£', '¥', '%'])
        {
            return Some(Likeness::OtherNumbers);
        }
        (self.is_in(live) && !same_words).then_some(Likeness::Contains)
    }

    /// Whether `live` holds the text. In a value, punctuation may turn into a space or back, as in a slug, but not into
    /// other punctuation: "a.b@x" is not "a-b@x".
    pub fn is_in(&self, live: &str) -> bool {
        let words = Words::of(live);
        let agree = |(ours, theirs): (&str, &str)| ours == theirs || ours.is_empty() || theirs.is_empty();
        let (own_joints, mut spans) = (joints(&self.text), words.find(&self.words).peekable());
        let reordered = spans.peek().is_none() && words.contains(&self.words);
        let as_written = spans.any(|span| {
            let live_joints = joints(&live[span]);
            !self.is_value
                || live_joints.len() != own_joints.len()
                || own_joints.iter().copied().zip(live_joints).all(agree)
        });
        (reordered || as_written) && (!self.is_value || symbols(&self.text).all(|symbol| live.contains(symbol)))
    }
}

/// "Inbox (3)" and "Inbox [99+]" without the count.
fn without_counts(text: &str) -> String {
    let mut rest = text;
    let mut kept = String::new();
    while let Some((before, inside)) = rest.split_once(['(', '[']) {
        kept.push_str(before);
        kept.push(' ');
        let count = inside.split_once([')', ']']).filter(|(count, _)| {
            let digits = count.split(' ').next().unwrap_or_default().trim_end_matches('+');
            (1..=3).contains(&digits.len())
                && digits.bytes().all(|byte| byte.is_ascii_digit())
                && count.split(' ').count() <= 2
        });
        rest = count.map_or(inside, |(_, after)| after);
    }
    kept + rest
}

/// The punctuation that changes a meaning: "C++" is not "C#", nor "-1" "+1".
fn signs(text: &str) -> String {
    let text = without_counts(text);
    let tokens = text.split_whitespace().filter(|token| token.chars().any(char::is_alphanumeric));
    let of_token = |token: &str| {
        let leading = token.chars().next().filter(|sign| "+-−$€£¥".contains(*sign) && has_digit(token));
        leading.into_iter().chain(token.chars().rev().take_while(|sign| "+#%$€£¥".contains(*sign))).collect::<String>()
    };
    tokens.map(of_token).collect()
}

/// What stands between the words, spaces aside.
fn joints(text: &str) -> Vec<&str> {
    let spans: Vec<_> = Words::of(text).located().map(|(_, span)| span).collect();
    spans.windows(2).map(|pair| text[pair[0].end..pair[1].start].trim()).collect()
}

/// Emoji and the like, but no punctuation, in any script.
fn symbols(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|c| matches!(c, '\u{2190}'..='\u{2bff}' | '\u{1f000}'..))
}

#[cfg(test)]
mod tests {
    use super::Likeness::*;
    use super::*;

    #[test]
    fn drift_is_told_from_another_meaning() {
        for (recorded, live, likeness) in [
            ("Save", "SAVE", Some(OtherCase)),
            ("E-mail:", "Email *", Some(SameWords)),
            ("Inbox (3)", "Inbox", Some(SameWords)),
            ("Add item", "+ Add item", Some(SameWords)),
            ("Page 2", "Page 3", Some(OtherNumbers)),
            ("Archive", "Archive all", Some(Contains)),
            ("Invoice 1041", "Invoice 1042", None),
            ("Pay $40", "Pay $400", None),
            ("C++", "C#", None),
            ("+1", "-1", None),
            ("×", "+", None),
            ("Save", "Saved", None),
        ] {
            assert_eq!(Wanted::new(recorded, false).likeness(live), likeness, "{recorded} / {live}");
        }
    }

    #[test]
    fn in_a_value_punctuation_and_emoji_count() {
        for (value, live, likeness) in [
            ("Report", "Report (2)", Some(Contains)),
            ("Dune Freight", "dune-freight", Some(SameWords)),
            ("Room 1-5", "Room 1.5", None),
            ("a.b@x.test", "a-b@x.test", None),
            ("a.b@x.test", "a-b@x.test (admin)", None),
            ("Team 🔴", "Team 🔵", None),
            ("Team 🔴", "Team 🔵 west", None),
        ] {
            assert_eq!(Wanted::new(value, true).likeness(live), likeness, "{value} / {live}");
        }
    }
}
