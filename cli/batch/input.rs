//! A batch's rows as the values of runs, all checked before the first one starts.

use std::collections::HashMap;
use std::path::Path;

use wbc_compiler::Workflow;
use wbc_compiler::scope::web_url;
use wbc_engine::words::count;
use wbc_engine::{Code, Start, ValueError, Values};

use super::BatchArgs;
use crate::failure::Failure;
use crate::params::{self, Given, Texts};
use crate::rows::{self, Field, Format, Header, Row, Table};
use crate::terminal::say;
use crate::{files, jobs};

/// The column that gives each row its own start page.
const START_URL: &str = "start_url";
const MOST_PROBLEMS_SHOWN: usize = 10;

pub struct Input<'a> {
    workflow: &'a Workflow,
    table: Table,
    /// The values that all rows share.
    given: Given,
    /// `None` if each row has its own.
    start: Option<Start>,
    /// Where the rows' relative paths begin.
    folder: &'a Path,
    /// The columns that are for a field, and those that tell rows apart.
    used: Vec<String>,
    pub key: Vec<String>,
}

impl<'a> Input<'a> {
    pub fn read(workflow: &'a Workflow, args: &'a BatchArgs) -> Result<Self, Failure> {
        let path = args.rows.as_path();
        let is_parameter = |id: &str| workflow.parameters.iter().any(|parameter| parameter.id == id);
        let parameters = workflow.parameters.iter();
        let mut fields: Vec<Field<'_>> =
            parameters.map(|each| Field { id: &each.id, label: &each.label, is_verbatim: each.sensitive }).collect();
        fields.extend((!is_parameter(START_URL)).then_some(Field {
            id: START_URL,
            label: START_URL,
            is_verbatim: false,
        }));
        let mut given = Given::read(workflow, &args.run.values)?;
        let format = Format { separator: args.separator, sheet: args.sheet.as_deref() };
        let table = rows::read(&files::read(path, rows::MAX_BYTES)?, &fields, &format)
            .map_err(|error| Failure::in_file(path, error))?;

        let columns = &table.header.columns;
        let (used, unused): (Vec<String>, Vec<String>) =
            columns.iter().cloned().partition(|column| fields.iter().any(|field| field.id == column));
        if let Some(id) =
            used.iter().find(|id| given.named.contains(id) || (*id == START_URL && args.run.start_url.is_some()))
        {
            return Err(Failure::in_file(path, format_args!("{id} is both a column and given by a flag")));
        }
        given.ask_for(
            workflow.parameters.iter().filter(|parameter| parameter.sensitive && !used.contains(&parameter.id)),
        );
        let mut shared = given.texts.clone();
        shared.extend(used.iter().filter(|id| is_parameter(id)).map(|id| (id.clone(), "any".into())));
        Values::new(workflow, shared).map_err(|error| match error {
            ValueError::Missing(ids) => Failure::in_file(
                path,
                format_args!("no column is for {}; the header has {}", ids.join(", "), columns.join(", ")),
            )
            .hint(format!("add it to the header, or give all rows one value with --param {}=VALUE", ids[0])),
            other => Failure::usage(other),
        })?;
        let start =
            match jobs::chosen_start(&args.run)? {
                _ if !is_parameter(START_URL) && used.iter().any(|column| column == START_URL) => None,
                Some(Start::At(url)) => Some(Start::At(url)),
                _ => Some(jobs::own_start(workflow).map_err(|failure| {
                    failure.hint(format!("say which with --start-url, or in a column {START_URL}"))
                })?),
            };
        let mut key: Vec<String> = args.key.iter().map(|heading| Header::name(heading, &fields)).collect();
        if let Some(name) =
            key.iter().find(|name| columns.iter().filter(|column| column == name && !column.is_empty()).count() != 1)
        {
            return Err(Failure::in_file(path, format_args!("--key: the header must have one column \"{name}\"")));
        }
        key.sort();
        key.dedup();
        if key.is_empty() {
            key.clone_from(&used);
        }

        if table.titles > 0 {
            say(format_args!("note: leaving out {} above the header", count(table.titles, "row")));
        }
        let unused: Vec<&str> =
            unused.iter().filter(|name| !name.is_empty() && !key.contains(name)).map(String::as_str).collect();
        if !unused.is_empty() {
            say(format_args!("note: the workflow has no parameter for these columns: {}", unused.join(", ")));
        }
        let folder = path.parent().filter(|_| path.is_file()).unwrap_or(Path::new(""));
        let input = Self { workflow, table, given, start, folder, used, key };
        input.check().map_err(|problems| Failure::in_file(path, problems))?;
        Ok(input)
    }

    pub fn rows(&self) -> &[Row] {
        &self.table.rows
    }

    pub fn columns(&self) -> &[String] {
        &self.table.header.columns
    }

    pub fn codes(&self) -> Vec<Code> {
        self.given.codes.clone()
    }

    pub fn start_url(&self) -> Option<&url::Url> {
        if let Some(Start::At(url)) = &self.start { Some(url) } else { None }
    }

    /// The server that the rows go to, and the record if they all go to one.
    pub fn site(&self) -> String {
        let scope = &self.workflow.start.scope;
        let server =
            scope.origin.as_str().split_once("://").map_or("", |(_, server)| server).trim_start_matches("www.");
        match self.start_url() {
            Some(url) if scope.has_record() => format!("{server}{}", url.path().trim_end_matches('/')),
            _ => server.to_owned(),
        }
    }

    /// The names and the cells of its key columns.
    #[cfg(feature = "temporal")]
    pub fn identity(&self, row: &Row) -> Vec<String> {
        let cells: std::collections::BTreeMap<&str, &str> = self.cells(row, &self.key).collect();
        cells.into_iter().flat_map(|(column, cell)| [column.to_owned(), wbc_engine::comparable(cell)]).collect()
    }

    pub fn prepare(&self, row: &Row) -> Result<(Values, Start), Failure> {
        let (texts, start) = self.texts(row)?;
        Ok((Values::new(self.workflow, texts).map_err(Failure::usage)?, start))
    }

    pub fn texts(&self, row: &Row) -> Result<(Texts, Start), Failure> {
        let (mut texts, mut start) = (self.given.texts.clone(), self.start.clone());
        for (column, cell) in self.cells(row, &self.used) {
            match column {
                START_URL if start.is_none() => {
                    start = web_url(cell)
                        .filter(|url| {
                            self.workflow.origins().iter().any(|origin| origin.url().origin() == url.origin())
                        })
                        .map(Start::At)
                }
                _ => drop(texts.insert(column.to_owned(), cell.into())),
            }
        }
        params::find_files(self.workflow, &mut texts, self.folder)?;
        let elsewhere =
            || Failure::usage(format_args!("{START_URL} must be an address on one of the workflow's origins"));
        Ok((texts, start.ok_or_else(elsewhere)?))
    }

    fn cells<'r>(&'r self, row: &'r Row, wanted: &'r [String]) -> impl Iterator<Item = (&'r str, &'r str)> {
        let cells = self.columns().iter().zip(&row.cells).filter(|(column, _)| wanted.contains(column));
        cells.map(|(column, cell)| (column.as_str(), cell.as_str()))
    }

    fn check(&self) -> Result<(), String> {
        let (mut problems, mut first_with_key) = (Vec::new(), HashMap::new());
        for row in self.rows() {
            let key: Vec<String> = self.cells(row, &self.key).map(|(_, cell)| wbc_engine::comparable(cell)).collect();
            let has_no_key = key.iter().all(|cell| cell.is_empty());
            let twin = *first_with_key.entry(key).or_insert(row);
            let problem = match self.prepare(row) {
                Err(failure) => failure.message().to_owned(),
                Ok(_) if has_no_key && self.key != self.used => "its --key columns are empty".to_owned(),
                // After a sort, nothing would say which of the two had been sent.
                Ok(_) if !self.cells(twin, &self.used).eq(self.cells(row, &self.used)) => {
                    format!("it has the same --key as row {}, but other values", twin.number)
                }
                Ok(_) => continue,
            };
            problems.push(format!("\n  row {}: {problem}", row.number));
        }
        let more = problems.len().saturating_sub(MOST_PROBLEMS_SHOWN);
        let heading = format!("nothing was sent, because {} cannot run:", count(problems.len(), "row"));
        problems.truncate(MOST_PROBLEMS_SHOWN);
        problems.extend((more > 0).then(|| format!("\n  and {more} more")));
        if problems.is_empty() { Ok(()) } else { Err(heading + &problems.concat()) }
    }
}
