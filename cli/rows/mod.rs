//! A batch's rows, from CSV, TSV, xlsx or JSON Lines. No message here repeats a cell.

mod delimited;
mod header;
mod json_lines;
#[cfg(test)]
mod tests;
mod workbook;

use wbc_compiler::json::{self, ReadError};

pub use self::header::{Field, Header};

pub const MAX_BYTES: u64 = 128 << 20;
const MAX_ROWS: usize = 1_000_000;
const MAX_COLUMNS: usize = 1000;
const MAX_CELLS: usize = 20_000_000;
/// Stands for a formula that was saved without its result. No file's text holds it.
const UNCALCULATED: &str = "\0";
const SPREADSHEET_ERRORS: &[&str] =
    &["#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"];

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum RowsError {
    #[error("the file is not UTF-8 text; save it as \"CSV UTF-8\" or as xlsx")]
    NotText,
    #[error(transparent)]
    Unreadable(ReadError),
    #[error("the file is an old or password-protected workbook; save it as xlsx or CSV")]
    OldWorkbook,
    #[error("the file cannot be read as xlsx: {0}")]
    Workbook(String),
    #[error("the file is a JSON array; write one object a line instead")]
    JsonArray,
    #[error("there is no sheet of that name; the sheets are {}", .0.join(", "))]
    NoSuchSheet(Vec<String>),
    #[error("several sheets have such a header: {}; choose one with --sheet", .0.join(", "))]
    SeveralSheets(Vec<String>),
    #[error("no header was found: no row near the top names any of the columns {}", .0.join(", "))]
    NoHeader(Vec<String>),
    #[error("two columns are for {0}")]
    ColumnTwice(String),
    #[error("row {row} looks like data, but is above the header in row {header}")]
    AboveHeader { row: u64, header: u64 },
    #[error(
        "row {0} has more cells than the header; put a cell that holds the separator in quotes, or give --separator"
    )]
    TooManyCells(u64),
    #[error("row {0} has a quote that is not closed at the end of its cell")]
    Misquoted(u64),
    #[error("row {row} is not a JSON object: {problem}")]
    NotAnObject { row: u64, problem: String },
    #[error("row {row}: {column} must be text or a number")]
    Nested { row: u64, column: String },
    #[error(
        "row {row}: {column} is a long number whose digits a spreadsheet has rounded; format the column as text and enter it again"
    )]
    Rounded { row: u64, column: String },
    #[error("row {row}: {column} holds a spreadsheet's error code")]
    ErrorCell { row: u64, column: String },
    #[error(
        "row {row}: {column} is a formula that was never calculated; open the file in a spreadsheet program and save it"
    )]
    Uncalculated { row: u64, column: String },
    #[error(
        "the file is over the limit of {MAX_ROWS} rows, {MAX_COLUMNS} columns, {MAX_CELLS} cells or {MAX_BYTES} bytes of text"
    )]
    TooLarge,
}

#[derive(Default)]
pub struct Format<'a> {
    pub separator: Option<u8>,
    pub sheet: Option<&'a str>,
}

#[cfg_attr(test, derive(Debug, PartialEq))]
pub struct Row {
    /// As a spreadsheet program numbers it.
    pub number: u64,
    pub cells: Vec<String>,
}

pub struct Table {
    pub header: Header,
    /// Each with as many cells as the header.
    pub rows: Vec<Row>,
    /// How many rows stood above the header.
    pub titles: usize,
}

pub fn read(bytes: &[u8], fields: &[Field<'_>], format: &Format<'_>) -> Result<Table, RowsError> {
    match bytes {
        _ if bytes.len() as u64 > MAX_BYTES => return Err(RowsError::TooLarge),
        [b'P', b'K', 3, 4, ..] => return table(workbook::read(bytes, fields, format.sheet)?, fields),
        [0xd0, 0xcf, 0x11, 0xe0, ..] => return Err(RowsError::OldWorkbook),
        _ => {}
    }
    let text = match json::decode(bytes, MAX_BYTES) {
        Err(ReadError::NotText) => return Err(RowsError::NotText),
        Ok(text) if text.contains('\0') => return Err(RowsError::NotText),
        text => text.map_err(RowsError::Unreadable)?.replace("\r\n", "\n").replace('\r', "\n"),
    };
    match text.trim_start() {
        start
            if start.starts_with('{')
                || (!start.starts_with('[') && start.lines().take(3).any(|line| line.starts_with("{\""))) =>
        {
            json_lines::read(&text, fields)
        }
        start if start.strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with('{')) => {
            Err(RowsError::JsonArray)
        }
        _ => table(delimited::read(&text, fields, format.separator)?, fields),
    }
}

/// Rows as they are read, refused as soon as they are too many.
#[derive(Default)]
struct Grid {
    rows: Vec<Row>,
    bytes: u64,
    widest: usize,
}

impl Grid {
    /// Leaves out a blank row, and the blank cells at a row's end.
    fn push(&mut self, number: u64, mut cells: Vec<String>) -> Result<(), RowsError> {
        cells.truncate(cells.iter().rposition(|cell| !is_blank(cell)).map_or(0, |last| last + 1));
        if cells.is_empty() {
            return Ok(());
        }
        self.widest = self.widest.max(cells.len());
        self.bytes += cells.iter().map(|cell| cell.len() as u64).sum::<u64>();
        self.rows.push(Row { number, cells });
        let fits = self.rows.len() <= MAX_ROWS
            && self.widest <= MAX_COLUMNS
            && self.widest * self.rows.len() <= MAX_CELLS
            && self.bytes <= MAX_BYTES;
        if fits { Ok(()) } else { Err(RowsError::TooLarge) }
    }
}

fn is_blank(cell: &str) -> bool {
    cell.trim().is_empty()
}

/// What a spreadsheet holds below its header.
fn table(mut rows: Vec<Row>, fields: &[Field<'_>]) -> Result<Table, RowsError> {
    let titles = header::find(&rows, fields).ok_or_else(|| header::missing(fields))?.index;
    let mut body = rows.split_off(titles + 1);
    let (above, top) = (&rows[..titles], &rows[titles]);
    let header = Header::new(&top.cells, fields)?;
    // Sorting a whole sheet moves its header down among the rows.
    let filled = |row: &Row| row.cells.iter().filter(|cell| !is_blank(cell)).count();
    let is_title = |(index, row): &(usize, &Row)| filled(row) < filled(top) || (filled(top) == 1 && *index < 2);
    if let Some((_, row)) = above.iter().enumerate().find(|row| !is_title(row)) {
        return Err(RowsError::AboveHeader { row: row.number, header: top.number });
    }
    // Files that were joined have the header more than once.
    body.retain(|row| !header::is_same(&row.cells, &top.cells));
    for row in &mut body {
        if row.cells.len() > top.cells.len() {
            return Err(RowsError::TooManyCells(row.number));
        }
        row.cells.resize(top.cells.len(), String::new());
        for (cell, column) in row.cells.iter_mut().zip(&header.columns) {
            let field = fields.iter().find(|field| field.id == column);
            if field.is_none_or(|field| !field.is_verbatim) && cell.trim().len() != cell.len() {
                *cell = cell.trim().to_owned();
            }
            match field {
                Some(_) if is_rounded(cell) => {
                    return Err(RowsError::Rounded { row: row.number, column: column.clone() });
                }
                Some(_) if cell == UNCALCULATED => {
                    return Err(RowsError::Uncalculated { row: row.number, column: column.clone() });
                }
                Some(_) if SPREADSHEET_ERRORS.contains(&cell.as_str()) => {
                    return Err(RowsError::ErrorCell { row: row.number, column: column.clone() });
                }
                _ => {}
            }
        }
    }
    Ok(Table { header, rows: body, titles })
}

/// A spreadsheet saves a number of 12 digits or more as `1.23457E+11`.
fn is_rounded(cell: &str) -> bool {
    cell.split_once("E+").is_some_and(|(digits, power)| {
        let is_mantissa =
            digits.replace(',', ".").parse::<f64>().is_ok_and(|number| (1.0..10.0).contains(&number.abs()));
        is_mantissa && power.parse::<u16>().is_ok_and(|power| power >= 11)
    })
}
