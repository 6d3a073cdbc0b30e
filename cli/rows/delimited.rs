//! CSV and TSV.

use super::{Field, Grid, Row, RowsError, header, is_blank};

const SEPARATORS: [u8; 4] = *b",;\t|";

/// `text` has `\n` for line ends. The separator is the one under which the header names the most fields.
pub(super) fn read(text: &str, fields: &[Field<'_>], separator: Option<u8>) -> Result<Vec<Row>, RowsError> {
    let fit = |separator: &u8| {
        let rows = records(text, *separator).map(|(row, _)| row);
        let top: Vec<Row> =
            rows.filter(|row| !row.cells.iter().all(|cell| is_blank(cell))).take(header::DEPTH).collect();
        let found = header::find(&top, fields)?;
        // A header of one name fits every separator, unless the line ends in one.
        let line = text.lines().nth(top[found.index].number as usize - 1).unwrap_or_default();
        Some((found.named, line.as_bytes().contains(separator)))
    };
    let separator = separator.or_else(|| SEPARATORS.into_iter().rev().max_by_key(fit)).unwrap_or(b',');
    let (mut grid, mut misquoted) = (Grid::default(), Vec::new());
    for (row, is_well_quoted) in records(text, separator) {
        misquoted.extend((!is_well_quoted).then_some(row.number));
        grid.push(row.number, row.cells)?;
    }
    // A title may be punctuated in any way.
    let top = header::find(&grid.rows, fields).map_or(0, |found| grid.rows[found.index].number);
    misquoted
        .into_iter()
        .find(|number| *number >= top)
        .map_or(Ok(grid.rows), |number| Err(RowsError::Misquoted(number)))
}

/// Each row, and whether its quotes are in order.
fn records(text: &str, separator: u8) -> impl Iterator<Item = (Row, bool)> {
    let mut reader =
        csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let (mut record, mut number, mut start) = (csv::StringRecord::new(), 0, 0);
    std::iter::from_fn(move || {
        reader.read_record(&mut record).expect("text in memory with rows of any length always reads").then_some(())?;
        let end = reader.position().byte() as usize;
        let raw = text[start..end].trim_start_matches('\n');
        // The reader skips empty lines, which a spreadsheet counts.
        number += 1 + (end - start - raw.len()) as u64;
        start = end;
        let cells = record.iter().map(unwrapped).collect();
        Some((Row { number, cells }, !raw.contains('"') || is_well_quoted(raw, &record)))
    })
}

/// The reader takes any quoting, so a quote that is left open would swallow the rows after it.
fn is_well_quoted(mut raw: &str, record: &csv::StringRecord) -> bool {
    record.iter().all(|cell| {
        let written = if raw.starts_with('"') { format!("\"{}\"", cell.replace('"', "\"\"")) } else { cell.to_owned() };
        raw.strip_prefix(&written).map(|rest| raw = rest.get(1..).unwrap_or_default()).is_some()
    })
}

/// `="007"` is how exports keep leading zeros, and in `a, "b"` the reader takes the quotes for text.
fn unwrapped(cell: &str) -> String {
    let opened = cell.strip_prefix('=').or_else(|| cell.strip_prefix(' ').map(str::trim));
    let inner = opened.and_then(|rest| rest.strip_prefix('"')?.strip_suffix('"')).filter(|inner| !inner.contains('"'));
    inner.unwrap_or(cell).to_owned()
}
