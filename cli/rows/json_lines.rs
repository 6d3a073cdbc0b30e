//! One JSON object a line. Its texts are taken exactly as they are.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use super::{Field, Grid, Header, MAX_COLUMNS, RowsError, Table, header};

pub(super) fn read(text: &str, fields: &[Field<'_>]) -> Result<Table, RowsError> {
    let (mut grid, mut columns, mut places) = (Grid::default(), Vec::<String>::new(), BTreeMap::new());
    for (row, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
        let object: BTreeMap<String, &RawValue> = serde_json::from_str(line).map_err(|error| {
            let problem = if error.is_data() {
                "it is a value of another type".to_owned()
            } else {
                format!("column {} is not valid JSON", error.column())
            };
            RowsError::NotAnObject { row, problem }
        })?;
        let mut cells: Vec<Option<String>> = Vec::new();
        for (name, raw) in object {
            let place = *places.entry(name).or_insert_with_key(|name| {
                let column = Header::name(name, fields);
                columns.iter().position(|known| *known == column).unwrap_or_else(|| {
                    columns.push(column);
                    columns.len() - 1
                })
            });
            let is_field = || fields.iter().any(|field| field.id == columns[place]);
            let text = match raw.get() {
                _ if place >= MAX_COLUMNS => return Err(RowsError::TooLarge),
                "null" => String::new(),
                nested if nested.starts_with(['{', '[']) && is_field() => {
                    return Err(RowsError::Nested { row, column: columns[place].clone() });
                }
                text if text.starts_with('"') => serde_json::from_str(text).map_err(|_| RowsError::NotAnObject {
                    row,
                    problem: "a text in it is not valid Unicode".to_owned(),
                })?,
                // A number is taken as it was written, so that no digit is rounded away.
                other => other.to_owned(),
            };
            cells.resize(cells.len().max(place + 1), None);
            if cells[place].replace(text).is_some() && is_field() {
                return Err(RowsError::ColumnTwice(columns[place].clone()));
            }
        }
        grid.push(row, cells.into_iter().map(Option::unwrap_or_default).collect())?;
    }
    if !fields.iter().any(|field| columns.iter().any(|column| column == field.id)) {
        return Err(header::missing(fields));
    }
    grid.rows.iter_mut().for_each(|row| row.cells.resize(columns.len(), String::new()));
    Ok(Table { header: Header { columns }, rows: grid.rows, titles: 0 })
}
