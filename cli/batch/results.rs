//! Where each row's account goes: the terminal, standard output, the results file and the reports.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::time::Instant;

use indicatif::{ProgressBar, ProgressStyle};
use wbc_compiler::Workflow;
use wbc_engine::words::count;
use wbc_engine::{Output, RunResult, Standing, Status, Store};

use super::BatchArgs;
use super::runner::Halt;
use crate::failure::{Failure, exit_code};
use crate::files::{self, cannot_write};
use crate::heal;
use crate::report::{self, Account};
use crate::terminal::{print_data, say};
use crate::workflows::Located;

const COLUMNS: [&str; 8] = ["row", "status", "state", "reason", "step", "message", "run", "ms"];

pub struct Results<'a> {
    located: &'a Located,
    workflow: &'a Workflow,
    args: &'a BatchArgs,
    file: Option<ResultsFile<'a>>,
    bar: ProgressBar,
    began: Instant,
    /// How many rows had each verdict.
    tally: BTreeMap<&'static str, usize>,
    exit: u8,
    needs_person: bool,
    /// Kept only for reports.
    accounts: Vec<Account>,
}

impl<'a> Results<'a> {
    pub fn open(
        located: &'a Located,
        workflow: &'a Workflow,
        args: &'a BatchArgs,
        to_send: usize,
    ) -> Result<Self, Failure> {
        let file = args.out.as_deref().map(|path| ResultsFile::open(path, workflow)).transpose()?;
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len} rows, {eta} left").expect("a valid template");
        let bar = ProgressBar::new(to_send as u64).with_style(style);
        let (tally, accounts) = Default::default();
        Ok(Self {
            located,
            workflow,
            args,
            file,
            bar,
            began: Instant::now(),
            tally,
            exit: 0,
            needs_person: false,
            accounts,
        })
    }

    pub fn say(&self, line: impl std::fmt::Display) {
        self.bar.suspend(|| say(line));
    }

    pub fn keep_fix(&self, store: &Store, result: &RunResult) {
        self.bar.suspend(|| heal::keep_fix(store, self.located, &self.args.workflow.origin, result));
    }

    pub fn add(&mut self, account: Account, was_to_send: bool) -> Result<(), Failure> {
        self.bar.inc(u64::from(was_to_send));
        *self.tally.entry(account.verdict()).or_default() += 1;
        self.needs_person |= account.standing().is_some_and(Standing::needs_person);
        self.exit = graver(self.exit, account.exit_code());
        if let Some(trouble) = account.trouble() {
            self.say(format_args!("row {}: {trouble}", account.row.unwrap_or_default()));
        }
        // Outputs are kept nowhere else.
        let has_outputs = account.result().is_some_and(|result| !result.outputs.is_empty());
        let written = self.file.as_mut().map(|file| file.add(&account));
        let printed = match self.args.run.json || (has_outputs && !matches!(written, Some(Ok(())))) {
            true => self.bar.suspend(|| print_data(&account.to_json_line())),
            false => Ok(()),
        };
        self.accounts.extend(report::is_wanted(&self.args.run.reports).then_some(account));
        written.unwrap_or(Ok(())).and(printed)
    }

    /// Gives the exit code.
    pub fn finish(mut self, halt: Option<&Halt>) -> u8 {
        self.bar.finish_and_clear();
        self.accounts.sort_by_key(|account| account.row);
        report::write(&self.args.run.reports, self.workflow, &self.accounts);
        match halt {
            Some(Halt::Failures(failures)) => {
                say(format_args!("Halted, because {} failed one after another", count(*failures, "row")))
            }
            Some(Halt::Interrupted) => say("Interrupted"),
            Some(Halt::Broken(failure)) => {
                failure.tell();
                self.exit = graver(self.exit, exit_code(Status::Error));
            }
            None => {}
        }
        let tally: Vec<String> = self.tally.iter().map(|(verdict, rows)| format!("{rows} {verdict}")).collect();
        let rows = count(self.tally.values().sum(), "row");
        say(format_args!("{rows} in {:.1} s: {}", self.began.elapsed().as_secs_f64(), tally.join(", ")));
        if self.needs_person {
            say("hint: doubtful and partly done rows are held back until you settle them; see `wbc runs --open`");
        }
        if self.exit != 0 && !self.args.run.dry_run {
            say("hint: the same command sends what is left, and no row twice");
        }
        self.exit
    }
}

/// Doubt counts most, since a person must look.
fn graver(one: u8, other: u8) -> u8 {
    let order = [Status::Completed, Status::Stopped, Status::Denied, Status::Error, Status::Unconfirmed].map(exit_code);
    std::cmp::max_by_key(one, other, |code| order.iter().position(|each| each == code))
}

/// It is only ever added to, since an earlier batch's outputs cannot be had again.
struct ResultsFile<'a> {
    path: &'a Path,
    file: File,
    /// `None` for JSON Lines.
    separator: Option<u8>,
    outputs: Vec<&'a str>,
    had_content: bool,
}

impl<'a> ResultsFile<'a> {
    fn open(path: &'a Path, workflow: &'a Workflow) -> Result<Self, Failure> {
        let separator = match &*path.extension().unwrap_or_default().to_string_lossy().to_lowercase() {
            "csv" => Some(b','),
            "tsv" => Some(b'\t'),
            "jsonl" | "ndjson" => None,
            _ => return Err(Failure::in_file(path, "--out takes a .csv, .tsv or .jsonl file")),
        };
        let file = files::append_private(path)
            .map_err(|error| Failure::in_file(path, format_args!("cannot be written: {error}")))?;
        let mut first_line = Vec::new();
        BufReader::new(&file).read_until(b'\n', &mut first_line).map_err(|error| cannot_write(path, &error))?;
        let outputs: Vec<&str> = workflow.steps.iter().filter_map(|step| step.action.output()).collect();
        let name =
            |output: &&str| if COLUMNS.contains(output) { format!("output_{output}") } else { (*output).to_owned() };
        let header = separator
            .map(|separator| line(COLUMNS.map(str::to_owned).into_iter().chain(outputs.iter().map(name)), separator));
        let mut results = Self { path, file, separator, outputs, had_content: !first_line.is_empty() };
        match header {
            header if !results.had_content => results.write(&header.unwrap_or_default())?,
            Some(header) if header == first_line => {}
            None if first_line.starts_with(b"{\"row\":") => {}
            _ => {
                return Err(Failure::in_file(
                    path,
                    "is there already, and does not hold results with the same columns",
                ));
            }
        }
        Ok(results)
    }

    fn add(&mut self, account: &Account) -> Result<(), Failure> {
        let result = account.result();
        if self.had_content && result.is_none() && account.standing() == Some(Standing::Done) {
            return Ok(());
        }
        let Some(separator) = self.separator else { return self.write(account.to_json_line().as_bytes()) };
        let json = account.to_json();
        let fixed =
            COLUMNS.map(|column| match if column == "ms" { &json["timings"]["totalMs"] } else { &json[column] } {
                serde_json::Value::Null => String::new(),
                serde_json::Value::String(text) => text.clone(),
                number => number.to_string(),
            });
        let output = |id: &&str| match result.and_then(|result| result.outputs.get(*id)) {
            Some(Output::Text(text)) => text.clone(),
            Some(table) => serde_json::json!(table).to_string(),
            None => String::new(),
        };
        self.write(&line(fixed.into_iter().chain(self.outputs.iter().map(output)), separator))
    }

    fn write(&mut self, bytes: &[u8]) -> Result<(), Failure> {
        self.file.write_all(bytes).map_err(|error| cannot_write(self.path, &error))
    }
}

fn line(cells: impl Iterator<Item = String>, separator: u8) -> Vec<u8> {
    let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
    let written = writer.write_record(cells.map(|cell| defused(&cell))).map_err(io::Error::from);
    written
        .and_then(|()| writer.into_inner().map_err(csv::IntoInnerError::into_error))
        .expect("memory takes any record")
}

/// Puts an apostrophe wherever a spreadsheet could see a formula begin, whichever separator it splits at.
fn defused(cell: &str) -> String {
    if cell
        .strip_prefix('-')
        .is_some_and(|rest| !rest.is_empty() && rest.chars().all(|c| c.is_ascii_digit() || c == '.'))
    {
        return cell.to_owned();
    }
    let is_formula = |part: &str| {
        part.trim_start_matches(|c: char| c.is_whitespace() || c == '"')
            .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
    };
    cell.split_inclusive([';', '\t', '\n', '\r'])
        .flat_map(|part| [if is_formula(part) { "'" } else { "" }, part])
        .collect()
}

#[cfg(test)]
mod tests {
    use super::defused;

    #[test]
    fn no_cell_becomes_a_formula() {
        let cases = [
            ("=1+1", "'=1+1"),
            (" @SUM(A1)", "' @SUM(A1)"),
            ("-2+3", "'-2+3"),
            ("a;=1", "a;'=1"),
            ("-2.5", "-2.5"),
            ("a=b", "a=b"),
        ];
        cases.iter().for_each(|(cell, expected)| assert_eq!(defused(cell), *expected));
    }
}
