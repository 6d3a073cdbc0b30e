//! Text as a list of words, so that a value is recognised in another case, as a slug or without its accents.

use std::ops::Range;

use unicode_normalization::char::{decompose_compatible, is_combining_mark};

/// The words of a text: lower case, without accents or punctuation.
#[derive(Clone, Default)]
pub struct Words {
    words: Vec<String>,
    /// The words as they compare; empty if that is as they are.
    folded: Vec<String>,
    /// Where each word stands in the original text, in bytes.
    spans: Vec<Range<usize>>,
}

/// So many letters in a row are not shared by chance, and fit in the shortest text that WebBrain cuts.
const TELLING_LETTERS: usize = 40;

/// Lower-case letters that do not come back from upper case: "Straße" is "STRASSE", and "Νίκος" is "ΝΙΚΟΣ".
const LOST_IN_UPPER_CASE: [char; 3] = ['ß', 'ς', 'ı'];

/// Scripts that put no spaces between words; each of their letters counts as one.
fn stands_alone(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}')
}

fn folded(word: &str) -> String {
    word.replace('ß', "ss").replace('ς', "σ").replace('ı', "i")
}

pub fn has_digit(text: &str) -> bool {
    text.chars().any(char::is_numeric)
}

impl Words {
    pub fn of(text: &str) -> Self {
        let mut all = Self::default();
        let mut inside_word = false;
        for (at, c) in text.char_indices() {
            let mark = is_combining_mark(c);
            if !(c.is_alphanumeric() || (mark && inside_word)) {
                inside_word = false;
                continue;
            }
            let follows_lone_letter = all.words.last().is_some_and(|word| word.starts_with(stands_alone));
            if !inside_word || (!mark && (stands_alone(c) || follows_lone_letter)) {
                all.words.push(String::new());
                all.spans.push(at..at);
            }
            inside_word = true;
            let last = all.words.len() - 1;
            all.spans[last].end = at + c.len_utf8();
            decompose_compatible(c, |part| {
                if !('\u{300}'..='\u{36f}').contains(&part) {
                    all.words[last].extend(part.to_lowercase());
                }
            });
        }
        if all.words.iter().any(|word| word.contains(LOST_IN_UPPER_CASE)) {
            all.folded = all.words.iter().map(|word| folded(word)).collect();
        }
        all
    }

    fn compared(&self) -> &[String] {
        if self.folded.is_empty() { &self.words } else { &self.folded }
    }

    pub fn as_slice(&self) -> &[String] {
        &self.words
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// Each word with its place in the original text.
    pub fn located(&self) -> impl Iterator<Item = (&str, Range<usize>)> {
        self.words.iter().map(String::as_str).zip(self.spans.iter().cloned())
    }

    /// Whether the text is long enough that finding it somewhere is unlikely to be chance.
    pub fn is_distinctive(&self) -> bool {
        self.words.iter().map(String::len).sum::<usize>() >= 3
    }

    /// Whether both texts say the same thing and nothing more.
    pub fn same(&self, other: &Self) -> bool {
        self.match_at(0, other) == Some(self.words.len())
    }

    /// Whether all of `needle`'s words are here, together or in another order ("Quill, Marta").
    pub fn contains(&self, needle: &Self) -> bool {
        self.find(needle).next().is_some()
            || (needle.words.len() > 1
                && needle.words.iter().all(|word| !has_digit(word) && !word.starts_with(stands_alone))
                && needle.compared().iter().all(|word| self.compared().contains(word)))
    }

    /// Whether the text gives `value` away: it contains it, has all its parts in any order, or has the start of a long
    /// one that was cut off. This errs towards yes, so it must not pick an element.
    pub fn reveals(&self, value: &Self) -> bool {
        let start = || value.compared().iter().flat_map(|word| word.chars()).take(TELLING_LETTERS);
        let is_long = value.compared().iter().map(String::len).sum::<usize>() >= TELLING_LETTERS;
        let is_here = |part: &[String]| self.compared().windows(part.len()).any(|run| run == part);
        // The same numbers in another order are another thing.
        let is_number = |part: &[String]| part[0].chars().all(char::is_numeric);
        self.contains(value)
            || (!value.is_empty() && value.parts().all(|part| !is_number(part) && is_here(part)))
            || (is_long
                && start().count() == TELLING_LETTERS
                && self.compared().concat().contains(&start().collect::<String>()))
    }

    /// The runs of words with nothing between them, as a name in Chinese is.
    fn parts(&self) -> impl Iterator<Item = &[String]> {
        let mut rest = self.compared();
        self.spans.chunk_by(|one, next| one.end == next.start).filter_map(move |run| rest.split_off(..run.len()))
    }

    /// Whether a word of another text is one of these.
    pub fn has_word(&self, word: &str) -> bool {
        self.compared().contains(&folded(word))
    }

    /// The byte ranges of the original text where `needle` stands as whole words.
    pub fn find<'a>(&'a self, needle: &'a Self) -> impl Iterator<Item = Range<usize>> + 'a {
        let mut next = 0;
        std::iter::from_fn(move || {
            let (start, end) = (next..self.words.len()).find_map(|at| Some((at, self.match_at(at, needle)?)))?;
            next = end;
            Some(self.spans[start].start..self.spans[end - 1].end)
        })
    }

    /// The index after the words from `start` on that spell `needle`.
    ///
    /// Breaks between words may differ ("O'Brien", "obrien"), but not inside a short number: 1.5 is not 15.
    pub fn match_at(&self, start: usize, needle: &Self) -> Option<usize> {
        let (mut ours, mut theirs) = (self.compared().get(start..)?.iter(), needle.compared().iter());
        let (mut here, mut there) = (ours.next()?.as_bytes(), theirs.next()?.as_bytes());
        loop {
            let shared = here.len().min(there.len());
            if shared == 0 || here[..shared] != there[..shared] {
                return None;
            }
            let after_digit = here[shared - 1].is_ascii_digit();
            (here, there) = (&here[shared..], &there[shared..]);
            if after_digit && here.first().or(there.first()).is_some_and(u8::is_ascii_digit) && !needle.is_long_number()
            {
                return None;
            }
            if there.is_empty() {
                match theirs.next() {
                    Some(word) => there = word.as_bytes(),
                    None => return here.is_empty().then(|| self.words.len() - ours.len()),
                }
            }
            if here.is_empty() {
                here = ours.next()?.as_bytes();
            }
        }
    }

    /// Phone, card and account numbers are grouped in many ways.
    fn is_long_number(&self) -> bool {
        self.words.iter().flat_map(|word| word.bytes()).filter(u8::is_ascii_digit).count() >= 7
    }
}

/// Whether two texts have the same words.
pub fn same(one: &str, other: &str) -> bool {
    one == other || Words::of(one).same(&Words::of(other))
}

/// The words of an identifier such as `cardNumber` or `billing[cc_csc2]`.
pub fn of_identifier(identifier: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut previous = ' ';
    for c in identifier.chars() {
        if (c.is_uppercase() && previous.is_lowercase()) || (c.is_numeric() && previous.is_alphabetic()) {
            spaced.push(' ');
        }
        spaced.push(c);
        previous = c;
    }
    Words::of(&spaced).words
}

/// Whether an `id` or `name` attribute looks made by a framework or a loop, so that it may mean another element
/// tomorrow.
pub fn looks_generated(identifier: &str) -> bool {
    has_digit(identifier) || identifier.contains([':', '«']) || identifier.starts_with("_r_")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn contains(text: &str, needle: &str) -> bool {
        Words::of(text).contains(&Words::of(needle))
    }

    #[test]
    fn a_value_is_found_in_its_other_spellings() {
        for (text, value) in [
            ("/people/jose-obrien", "José O'Brien"),
            ("Brass LANTERN", "lantern"),
            ("Quill, Marta", "Marta Quill"),
            ("山田花子さん", "山田 花子"),
            ("4111 1111 1111 1111", "4111111111111111"),
            ("istanbul", "İstanbul"),
            ("HAUPTSTRASSE", "Hauptstraße"),
            ("ΠΑΠΑΣ, ΝΙΚΟΣ", "Νίκος Παπάς"),
            ("YILDIZ", "Yıldız"),
        ] {
            assert!(contains(text, value), "{value} in {text}");
        }
    }

    #[test]
    fn the_start_of_a_long_value_reveals_it() {
        let note = "Please leave the parcel with the neighbour at the blue door, and ring twice";
        let reveals = |text: &str| Words::of(text).reveals(&Words::of(note));
        assert!(reveals(&format!("Remove {}", &note[..57])));
        assert!(!reveals("Please leave the parcel"));
    }

    #[test]
    fn parts_in_another_order_reveal_a_value_unless_they_are_numbers() {
        let reveals = |text, value| Words::of(text).reveals(&Words::of(value));
        assert!(reveals("花子, 山田", "山田 花子") && reveals("B12, Room", "Room B12"));
        assert!(!reveals("子花田山", "山田 花子") && !reveals("INV-15-1", "INV-1-15") && !reveals("anything", ""));
    }

    #[test]
    fn parts_of_words_and_other_numbers_do_not_count() {
        for (text, value) in
            [("bobby", "bob"), ("1.5", "15"), ("INV-11-5", "INV-1-15"), ("anything", ""), ("5 1", "1 5")]
        {
            assert!(!contains(text, value), "{value} in {text}");
        }
        assert!(!same("Support EU", "Support"));
    }
}
