//! xlsx, with each cell as it was typed.

use std::collections::HashSet;
use std::io::Cursor;
use std::sync::LazyLock;

use calamine::{DataRef, Dimensions, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use regex::Regex;

use super::{Field, Grid, MAX_COLUMNS, Row, RowsError, UNCALCULATED, header};

/// A spreadsheet keeps 15 digits of a number, and puts zeros for the rest.
const LEAST_ROUNDED: f64 = 1e15;
/// Text in a number's format.
static LITERAL: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#""[^"]*"|\\."#).expect("a valid pattern"));

impl From<XlsxError> for RowsError {
    fn from(error: XlsxError) -> Self {
        Self::Workbook(error.to_string())
    }
}

/// The rows of the chosen sheet, or else of the one whose header names the most fields.
pub(super) fn read(bytes: &[u8], fields: &[Field<'_>], chosen: Option<&str>) -> Result<Vec<Row>, RowsError> {
    let mut workbook = Xlsx::new(Cursor::new(bytes))?;
    let sheets = workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let sheets: Vec<(String, SheetVisible)> = sheets.map(|sheet| (sheet.name.clone(), sheet.visible)).collect();
    if let Some(chosen) = chosen {
        let sheet = sheets.iter().find(|(name, _)| name.to_lowercase() == chosen.to_lowercase());
        let (name, _) =
            sheet.ok_or_else(|| RowsError::NoSuchSheet(sheets.iter().map(|(name, _)| name.clone()).collect()))?;
        return rows_of(&mut workbook, name, usize::MAX);
    }
    let mut fitting = Vec::new();
    for (name, _) in sheets.into_iter().filter(|(_, visible)| *visible == SheetVisible::Visible) {
        let top = rows_of(&mut workbook, &name, header::DEPTH)?;
        fitting.extend(header::find(&top, fields).map(|found| (found.named, name)));
    }
    let most = fitting.iter().map(|(named, _)| *named).max().ok_or_else(|| header::missing(fields))?;
    let best: Vec<String> = fitting.into_iter().filter_map(|(named, name)| (named == most).then_some(name)).collect();
    if let [only] = best.as_slice() {
        rows_of(&mut workbook, only, usize::MAX)
    } else {
        Err(RowsError::SeveralSheets(best))
    }
}

fn rows_of(workbook: &mut Xlsx<Cursor<&[u8]>>, sheet: &str, most: usize) -> Result<Vec<Row>, RowsError> {
    let (mut formulas, mut reader) = (HashSet::new(), workbook.worksheet_cells_reader(sheet)?);
    while let Some(cell) = if most == usize::MAX { reader.next_formula()? } else { None } {
        formulas.extend((!cell.get_value().is_empty()).then(|| cell.get_position()));
    }
    drop(reader);
    let merged = if most == usize::MAX { workbook.merge_cells_by_sheet_name(sheet)? } else { Vec::new() };
    let mut reader = workbook.worksheet_cells_reader(sheet)?;
    let (mut grid, mut number, mut cells) = (Grid::default(), 0, Vec::new());
    while let Some((cell, style)) = reader.next_cell_with_style_id()?.filter(|_| grid.rows.len() < most) {
        let format = reader.styles().get(style).and_then(|style| style.number_format.as_ref());
        let text = match cell.get_value() {
            DataRef::Empty if formulas.contains(&cell.get_position()) => UNCALCULATED.to_owned(),
            value => text_of(value, format.map_or("", |format| &format.format_code)),
        };
        let (row, column) = (u64::from(cell.get_position().0) + 1, cell.get_position().1 as usize);
        if row != number {
            grid.push(std::mem::replace(&mut number, row), std::mem::take(&mut cells))?;
        }
        match text {
            _ if text.is_empty() => {}
            _ if column >= MAX_COLUMNS => return Err(RowsError::TooLarge),
            _ => {
                cells.resize(cells.len().max(column + 1), String::new());
                cells[column] = text;
            }
        }
    }
    grid.push(number, cells)?;
    merged.iter().for_each(|area| fill_down(&mut grid.rows, area));
    Ok(grid.rows)
}

/// A cell that is merged with those below it stands in each of their rows.
fn fill_down(rows: &mut [Row], area: &Dimensions) {
    let (top, bottom, column) = (u64::from(area.start.0) + 1, u64::from(area.end.0) + 1, area.start.1 as usize);
    let first = rows.partition_point(|row| row.number < top);
    let Some(text) = rows.get(first).filter(|row| row.number == top).and_then(|row| row.cells.get(column).cloned())
    else {
        return;
    };
    for row in rows[first + 1..].iter_mut().take_while(|row| row.number <= bottom) {
        row.cells.resize(row.cells.len().max(column + 1), String::new());
        row.cells[column].clone_from(&text);
    }
}

fn text_of(value: &DataRef<'_>, format: &str) -> String {
    match value {
        DataRef::Int(whole) => number(*whole as f64, format),
        DataRef::Float(value) => number(*value, format),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.replace("\r\n", "\n"),
        DataRef::SharedString(text) => text.replace("\r\n", "\n"),
        DataRef::Bool(truth) => truth.to_string().to_uppercase(),
        DataRef::DateTime(moment) => iso(moment),
        DataRef::Error(error) => error.to_string(),
        DataRef::Empty => String::new(),
    }
}

/// With the leading zeros, decimals or percent sign that its format shows, but never rounded, grouped or in a currency.
pub(super) fn number(value: f64, format: &str) -> String {
    if value.abs() >= LEAST_ROUNDED {
        return format!("{value:.5E}").replace('E', "E+");
    }
    let digits = |value: f64| format!("{value:.14e}").parse::<f64>().unwrap_or(value).to_string();
    let (typed, sign) = if format.ends_with('%') { (digits(value * 100.0), "%") } else { (digits(value), "") };
    let bare = LITERAL.replace_all(format, "");
    let (whole, decimals) = bare.split_once('.').unwrap_or((&bare, ""));
    let is_plain = whole.contains('0') && !bare.contains([',', ';', '[', '$', '€', '£', '¥', 'E', 'e', '?', '_', '*']);
    let rounds = typed.split_once('.').is_some_and(|(_, typed)| typed.len() > decimals.matches(['0', '#']).count());
    // Text belongs to a code. Beside an amount it is a unit.
    let is_code = decimals.is_empty() && (whole.contains("00") || !format.contains([' ', '$', '€', '£', '¥']));
    let shown = (is_plain && !rounds)
        .then(|| ssfmt::format_default(value, if is_code { format } else { bare.trim() }).ok())
        .flatten();
    shown.unwrap_or(typed + sign)
}

/// As a date or time field takes it. How the cell shows it depends on the reader's locale.
fn iso(moment: &ExcelDateTime) -> String {
    let seconds = (moment.as_f64() * 86_400.0).round() as i64;
    let clock = |seconds: i64| match seconds % 60 {
        0 => format!("{:02}:{:02}", seconds / 3600, seconds / 60 % 60),
        rest => format!("{:02}:{:02}:{rest:02}", seconds / 3600, seconds / 60 % 60),
    };
    let (year, month, day, ..) = moment.to_ymd_hms_milli();
    match seconds % 86_400 {
        _ if moment.is_duration() || seconds < 86_400 => clock(seconds),
        0 => format!("{year:04}-{month:02}-{day:02}"),
        time => format!("{year:04}-{month:02}-{day:02}T{}", clock(time)),
    }
}
