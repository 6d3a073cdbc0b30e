//! Random values that no page has by chance, and the spellings in which a site gives them back.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use proptest::prelude::*;
use proptest::sample::select;

const ALPHABETS: [&str; 7] = [
    "bcdfghjklmnpqvwxzaeou",
    "bdfgkmpqvxz0123456789",
    "éèüöñçåøbdfgkmpvzß",
    "ığşçöübdkmpvz",
    "бвгджзклмнпфцчшщюя",
    "αβγδζθλξπσφψωάέ",
    "鑫垚淼焱犇羴猋麤龘靐さくらカタナ",
];

#[derive(Clone, Debug)]
pub struct Typed(pub String);

#[derive(Clone, Copy, Debug)]
pub enum InText {
    AsTyped,
    Lower,
    Upper,
    /// "Quill, Marta".
    LastWordFirst,
}

#[derive(Clone, Copy, Debug)]
pub enum InAddress {
    Encoded,
    FormEncoded,
    Slug,
    UpperSnake,
    RunTogether,
}

pub fn typed() -> impl Strategy<Value = Typed> {
    let word = |alphabet: &str| {
        prop::collection::vec(select(alphabet.chars().collect::<Vec<_>>()), 7..10).prop_map(|letters| {
            // Through upper case and back, so that a Greek word ends as Greek words do.
            let rest: String = letters[1..].iter().collect();
            let rest = if rest.contains('σ') { rest.to_uppercase().to_lowercase() } else { rest };
            letters[0].to_uppercase().collect::<String>() + &rest
        })
    };
    // A few are longer than the 100 characters that a tree shows of a name.
    let words = select(&ALPHABETS[..]).prop_flat_map(move |alphabet| {
        prop_oneof![9 => prop::collection::vec(word(alphabet), 1..=3), 1 => prop::collection::vec(word(alphabet), 16)]
    });
    // Shrinking would make two values alike, and then neither is distinctive.
    (words, select(&[" ", " ", "-", " & ", ". "][..])).prop_map(|(words, gap)| Typed(words.join(gap))).no_shrink()
}

pub fn text_spellings() -> impl Strategy<Value = InText> {
    select(&[InText::AsTyped, InText::Lower, InText::Upper, InText::LastWordFirst][..])
}

pub fn address_spellings() -> impl Strategy<Value = InAddress> {
    use InAddress::*;
    select(&[Encoded, FormEncoded, Slug, UpperSnake, RunTogether][..])
}

impl Typed {
    fn words(&self) -> Vec<&str> {
        self.0.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect()
    }

    pub fn slug(&self) -> String {
        self.words().join("-").to_lowercase()
    }

    pub fn in_text(&self, spelling: InText) -> String {
        match (spelling, self.words().split_last()) {
            (InText::Lower, _) => self.0.to_lowercase(),
            (InText::Upper, _) => self.0.to_uppercase(),
            (InText::LastWordFirst, Some((last, rest @ [_, ..]))) => format!("{last}, {}", rest.join(" ")),
            _ => self.0.clone(),
        }
    }

    pub fn in_address(&self, spelling: InAddress) -> String {
        const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');
        let encoded = |text: &str| utf8_percent_encode(text, RESERVED).collect();
        match spelling {
            InAddress::Encoded => encoded(&self.0),
            InAddress::FormEncoded => url::form_urlencoded::byte_serialize(self.0.as_bytes()).collect(),
            InAddress::Slug => encoded(&self.slug()),
            InAddress::UpperSnake => encoded(&self.words().join("_").to_uppercase()),
            InAddress::RunTogether => encoded(&self.words().concat().to_lowercase()),
        }
    }

    /// A word of the value that `output` has in any case, encoding or transliteration.
    ///
    /// It shares no code with the compiler's own matching, so that one mistake cannot hide in both.
    pub fn word_in(&self, output: &str) -> Option<&str> {
        let output = percent_decode_str(output).decode_utf8_lossy().to_uppercase();
        self.words().into_iter().find(|word| {
            let latin = deunicode::deunicode(word).replace(' ', "_");
            output.contains(&word.to_uppercase()) || output.contains(&latin.to_uppercase())
        })
    }
}
