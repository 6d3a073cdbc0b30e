//! Lists, as columns for a person or as JSON for a script.

use std::process::ExitCode;

use serde_json::Value;

use crate::failure::Failure;
use crate::terminal::{print_data, printable, say};

/// The first of `rows` is the header.
pub fn print_columns<const N: usize>(rows: &[[String; N]]) -> Result<(), Failure> {
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let line = |row: &[String; N]| {
        let cells: Vec<String> = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}")).collect();
        cells.join("  ").trim_end().to_owned() + "\n"
    };
    print_data(&printable(rows.iter().map(line).collect::<String>()))
}

/// One list in both of its forms.
pub struct Listing<'a, T, const N: usize> {
    pub header: [&'a str; N],
    pub row: &'a dyn Fn(&T) -> [String; N],
    pub json: &'a dyn Fn(&T) -> Value,
    pub if_empty: &'a str,
}

impl<T, const N: usize> Listing<'_, T, N> {
    pub fn print(&self, items: &[T], as_json: bool) -> Result<ExitCode, Failure> {
        match items {
            _ if as_json => print_data(&format!("{}\n", items.iter().map(self.json).collect::<Value>()))?,
            [] => say(self.if_empty),
            _ => print_columns(
                &std::iter::once(self.header.map(str::to_owned)).chain(items.iter().map(self.row)).collect::<Vec<_>>(),
            )?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// A word for a command line that we suggest.
pub fn shell_word(text: &str) -> String {
    let is_plain = !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "-_./:@".contains(c));
    if is_plain { text.to_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
