//! Matches a heading or message on the page against an expected text with wildcards.

use wbc_compiler::words::{Words, has_digit};
use wbc_compiler::workflow::{ANY_NUMBER, ANY_WORDS, Part, Template};

use crate::Values;

enum Token {
    Word(String),
    Value(Words),
    Number,
    Anything,
}

pub(crate) struct Pattern(Vec<Token>);

impl Pattern {
    pub fn new(template: &Template, values: &Values) -> Self {
        let mut tokens = Vec::new();
        for part in template.parts() {
            match part {
                Part::Parameter(marker) => tokens.push(Token::Value(Words::of(values.get(marker)))),
                Part::Literal(text) => {
                    for piece in text.split_inclusive([ANY_NUMBER, ANY_WORDS]) {
                        tokens.extend(Words::of(piece).as_slice().iter().cloned().map(Token::Word));
                        tokens.extend(piece.ends_with(ANY_NUMBER).then_some(Token::Number));
                        tokens.extend(piece.ends_with(ANY_WORDS).then_some(Token::Anything));
                    }
                }
            }
        }
        Self(tokens)
    }

    pub fn matches(&self, text: &str) -> bool {
        let live = Words::of(text);
        let words = live.as_slice();
        // The places in the text that the tokens so far can have reached.
        let mut reached = vec![0];
        for token in &self.0 {
            let ends = |at: usize| match token {
                Token::Word(word) => {
                    words.get(at).filter(|live| same_but_for_plural(live, word)).map_or(0..0, |_| at + 1..at + 2)
                }
                Token::Value(value) if value.is_empty() => at..at + 1,
                Token::Value(value) => live.match_at(at, value).map_or(0..0, |end| end..end + 1),
                // "Deleted 0 rows" is not the success that "Deleted 3 rows" was.
                Token::Number => {
                    let digits = words[at..].iter().take_while(|word| has_digit(word)).count();
                    if digits == 1 && words[at] == "0" { 0..0 } else { at + 1..at + digits + 1 }
                }
                Token::Anything => at..words.len() + 1,
            };
            let mut next = vec![false; words.len() + 1];
            reached.iter().flat_map(|&at| ends(at)).for_each(|end| next[end] = true);
            reached = (0..next.len()).filter(|&end| next[end]).collect();
        }
        reached.contains(&words.len())
    }
}

fn same_but_for_plural(one: &str, other: &str) -> bool {
    let (short, long) = if one.len() < other.len() { (one, other) } else { (other, one) };
    long.strip_prefix(short).is_some_and(|ending| ["", "s", "es"].contains(&ending))
}
