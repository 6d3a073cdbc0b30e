//! Picks the text that a row is known by.

use super::vocabulary;
use crate::ir::{ActionId, Ir, Value};
use crate::text;
use crate::words::Words;
use crate::workflow::{Match, Row};

const MOST_EXTRA_CELLS: usize = 3;

pub(super) struct Cell<'a> {
    pub text: &'a str,
    /// A heading or a link.
    pub is_title: bool,
    /// No other row has this text.
    pub is_unique: bool,
}

pub(super) fn choose(ir: &Ir, action: ActionId, cells: &[Cell]) -> Option<Row> {
    let rank =
        |cell: &&Cell| (interest(ir, action, cell.text), cell.is_title, cell.text.chars().any(char::is_alphabetic));
    let Some(key) = cells.iter().rev().filter(|cell| cell.is_unique).max_by_key(rank) else {
        let whole = cells.iter().map(|cell| cell.text).collect::<Vec<_>>().join(" ");
        return (cells.len() > 1).then(|| Row { text: whole.as_str().into(), ..Row::default() });
    };
    // A cell that nobody named may be unique by chance, like the one "Overdue", so others must back it up.
    let backing = if interest(ir, action, key.text) > 0 { 0 } else { MOST_EXTRA_CELLS };
    let others = cells.iter().map(|cell| cell.text).filter(|other| *other != key.text && other.len() < 100);
    Some(Row { also: others.take(backing).map(str::to_owned).collect(), ..cut_text_row(key.text) })
}

pub(super) fn is_requested(ir: &Ir, text: &str) -> bool {
    let words = Words::of(text);
    words.is_distinctive() && ir.run.request.contains(&words)
}

/// How surely a text is what the user knows the record by.
pub(super) fn interest(ir: &Ir, action: ActionId, text: &str) -> u8 {
    let words = Words::of(text);
    // A value that was searched for, read or just entered names the record. One that was saved into it earlier does not.
    let asked_for = |value: &Value| {
        let searched = |at: ActionId| ir.actions[at].target().is_some_and(vocabulary::is_search_field);
        value.shows_in(&words)
            && (value.is_output || value.entered_by.is_some_and(|at| searched(at) || ir.next_acting(at) == action))
    };
    let earlier = || ir.values_before(action).into_iter().map(|value| &ir.values[value]);
    match () {
        () if earlier().any(|value| value.entered_by.is_none() && words.contains(&value.words)) => 4,
        () if earlier().any(|value| asked_for(value) && words.same(&value.words)) => 3,
        () if earlier().any(asked_for) => 2,
        () => u8::from(is_requested(ir, text) && !ir.shows_a_value(text, action)),
    }
}

/// A tree cuts text at 100 characters, so the start of a long one is all that is known.
pub(super) fn cut_text_row(text: &str) -> Row {
    if text.chars().count() < 99 {
        return Row { text: text.into(), ..Row::default() };
    }
    let start = text::clean(text, 99);
    let whole_words = start.rsplit_once(' ').map_or(&*start, |(whole_words, _)| whole_words);
    Row { text: whole_words.into(), matching: Match::Contains, also: Vec::new() }
}
