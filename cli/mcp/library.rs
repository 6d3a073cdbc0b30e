//! The tools that list, show and compile. None of them approves anything.

use std::path::Path;

use rmcp::model::{CallToolResult, ContentBlock, JsonObject, Tool, ToolAnnotations};
use serde_json::json;
use wbc_compiler::{Options, trace};
use wbc_engine::Store;

use super::offers::{self, Known, Offer, schema, text};
use crate::failure::Failure;
use crate::listing::shell_word;
use crate::workflows::origins_of;
use crate::{compile, files, inspect};

const LIST: &str = "list_workflows";
const SHOW: &str = "show_workflow";
const COMPILE: &str = "compile_workflow";

pub fn tools() -> [Tool; 3] {
    let reads = ToolAnnotations::new().read_only(true).open_world(false);
    let adds = ToolAnnotations::new().read_only(false).destructive(false).open_world(false);
    let compiling = [
        ("trace", text("The path of a WebBrain or wbc trace, or of a DevTools Recorder file"), true),
        ("name", text("The workflow's name"), false),
    ];
    [
        Tool::new(LIST, "List the saved workflows. Only one that a person has approved has a tool.", schema([]))
            .with_annotations(reads.clone()),
        Tool::new(
            SHOW,
            "Show a workflow's parameters and steps.",
            schema([("workflow", text("Its tool, name or id"), true)]),
        )
        .with_annotations(reads),
        Tool::new(
            COMPILE,
            "Compile a recorded run and add it to the library. A person must approve it before it can be called.",
            schema(compiling),
        )
        .with_annotations(adds),
    ]
}

/// `None` for a tool that is not one of these.
pub fn call(
    store: &Store,
    known: &Known,
    name: &str,
    arguments: &JsonObject,
) -> Option<Result<CallToolResult, Failure>> {
    let argument = |name: &str| {
        arguments
            .get(name)
            .and_then(|value| value.as_str())
            .ok_or_else(|| Failure::usage(format_args!("{name} must be a string")))
    };
    let words = match name {
        LIST => known.now(store).and_then(|offers| list(store, &offers)),
        SHOW => argument("workflow").and_then(|name| show(store, &known.now(store)?, name)),
        COMPILE => argument("trace").and_then(|path| add(store, Path::new(path), argument("name").ok())),
        _ => return None,
    };
    Some(words.map(|words| CallToolResult::success(vec![ContentBlock::text(words)])))
}

fn list(store: &Store, offers: &[Offer]) -> Result<String, Failure> {
    let (offers, library) = (Vec::from_iter(offers::standing(offers, store)), store.library()?);
    let approved = offers.iter().map(|offer| (offer.workflow(), Some(&offer.name)));
    let places: std::collections::HashSet<&str> = offers.iter().map(|offer| offer.approval.place.as_str()).collect();
    let others = library
        .iter()
        .filter(|saved| !places.contains(saved.workflow.id.as_str()))
        .map(|saved| (&saved.workflow, None));
    let entry = |(workflow, tool): (&wbc_compiler::Workflow, Option<&String>)| json!({"name": workflow.name, "id": workflow.id, "origins": origins_of(workflow), "approved": tool.is_some(), "tool": tool});
    Ok(approved.chain(others).map(entry).collect::<serde_json::Value>().to_string())
}

fn show(store: &Store, offers: &[Offer], name: &str) -> Result<String, Failure> {
    let offered = offers.iter().find(|offer| {
        [&offer.name, &offer.workflow().name, &offer.workflow().id].iter().any(|known| *known == name)
            && offer.stands(store)
    });
    Ok(inspect::describe(&offered.map_or_else(
        || store.revision(name, None).map(|saved| saved.workflow),
        |offer| Ok(offer.workflow().clone()),
    )?))
}

fn add(store: &Store, path: &Path, name: Option<&str>) -> Result<String, Failure> {
    // Standard input is the client's.
    if !path.is_file() {
        return Err(Failure::in_file(path, "is not a file"));
    }
    let options = Options { name: name.map(str::to_owned), ..Options::default() };
    let compiled = wbc_compiler::compile(&files::read(&Path::new(".").join(path), trace::MAX_BYTES)?, &options)
        .map_err(|error| compile::refusal(path, &error))?;
    let workflow = store.import(compiled.workflow)?.workflow;
    Ok(format!(
        "{}\nIt becomes a tool once a person has run: wbc approve {}",
        inspect::describe(&workflow),
        shell_word(&workflow.name)
    ))
}
