//! Finds the header, and which column is for which parameter.

use super::{Row, RowsError};

/// How far down a header is looked for.
pub(super) const DEPTH: usize = 30;

/// What a column can be for.
pub struct Field<'a> {
    pub id: &'a str,
    pub label: &'a str,
    /// Spaces around it count, as they may in a password.
    pub is_verbatim: bool,
}

#[derive(Debug, PartialEq)]
pub struct Header {
    /// A field's id, or else the column's own name in lower case.
    pub columns: Vec<String>,
}

impl Header {
    pub(super) fn new(cells: &[String], fields: &[Field<'_>]) -> Result<Self, RowsError> {
        let columns: Vec<String> = cells.iter().map(|cell| Self::name(cell, fields)).collect();
        match fields.iter().find(|field| columns.iter().filter(|column| *column == field.id).count() > 1) {
            Some(field) => Err(RowsError::ColumnTwice(field.id.to_owned())),
            None => Ok(Self { columns }),
        }
    }

    /// What a column with this heading is called.
    pub fn name(heading: &str, fields: &[Field<'_>]) -> String {
        field_for(heading, fields).map_or_else(|| heading.trim().to_lowercase(), str::to_owned)
    }
}

pub(super) struct Found {
    pub index: usize,
    /// How many of its cells name a field.
    pub named: usize,
}

/// The first of the rows that name the most fields.
pub(super) fn find(rows: &[Row], fields: &[Field<'_>]) -> Option<Found> {
    let named = |row: &Row| {
        let ids: Vec<&str> = row.cells.iter().filter_map(|cell| field_for(cell, fields)).collect();
        fields.iter().filter(|field| ids.contains(&field.id)).count()
    };
    let found = rows.iter().take(DEPTH).enumerate().map(|(index, row)| Found { index, named: named(row) });
    found.filter(|found| found.named > 0).min_by_key(|found| std::cmp::Reverse(found.named))
}

pub(super) fn missing(fields: &[Field<'_>]) -> RowsError {
    RowsError::NoHeader(fields.iter().map(|field| field.id.to_owned()).collect())
}

/// A lone word that is spelt otherwise than the header may well be a value.
pub(super) fn is_same(cells: &[String], header: &[String]) -> bool {
    let is_alike = |(cell, heading): (&String, &String)| {
        if header.len() == 1 { cell == heading } else { letters(cell).eq(letters(heading)) }
    };
    cells.len() == header.len() && cells.iter().zip(header).all(is_alike)
}

fn letters(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase)
}

/// By id, then by the id's letters and digits, then by those of the label; each only if it leaves no choice.
fn field_for<'a>(heading: &str, fields: &[Field<'a>]) -> Option<&'a str> {
    letters(heading).next()?;
    let tests: [&dyn Fn(&Field<'_>) -> bool; 3] = [
        &|field| heading.trim().eq_ignore_ascii_case(field.id),
        &|field| letters(heading).eq(letters(field.id)),
        &|field| letters(heading).eq(letters(field.label)),
    ];
    let passing = tests
        .iter()
        .map(|test| fields.iter().filter(|field| test(field)).collect::<Vec<_>>())
        .find(|found| !found.is_empty());
    if let [only] = passing?.as_slice() { Some(only.id) } else { None }
}
