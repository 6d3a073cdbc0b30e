//! The approved workflows, as tools.

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;

use rmcp::model::{JsonObject, Tool, ToolAnnotations, object};
use serde_json::{Value, json};
use wbc_compiler::Workflow;
use wbc_compiler::workflow::{Action, Parameter, ParameterKind};
use wbc_engine::{Approval, Store};

use super::library;
use crate::failure::Failure;
use crate::workflows::{self, origins_of};

/// The argument that names the record, for a workflow that starts on one.
pub const START_URL: &str = "start_url";
const MOST_STEPS_SHOWN: usize = 12;

pub struct Offer {
    pub name: String,
    pub approval: Approval,
}

/// The offers as they were last read. An approval never changes, and its id is never used again.
#[derive(Default)]
pub struct Known(RefCell<Rc<[Offer]>>);

impl Known {
    pub fn now(&self, store: &Store) -> Result<Rc<[Offer]>, Failure> {
        let mut known = self.0.borrow_mut();
        if !known.iter().map(|offer| offer.approval.id).eq(store.approval_ids()?) {
            *known = named(store)?.into();
        }
        Ok(known.clone())
    }
}

/// Whether or not they still stand.
fn named(store: &Store) -> Result<Vec<Offer>, Failure> {
    let own = library::tools();
    let offer = |approval: Approval| {
        // No approval's own name ends with an underscore.
        let is_taken = own.iter().any(|tool| tool.name == approval.tool);
        Offer { name: format!("{}{}", approval.tool, if is_taken { "_" } else { "" }), approval }
    };
    Ok(store.approvals_at(None)?.into_iter().map(offer).collect())
}

/// Differs from the last one whenever a tool may have come or gone.
pub fn stamp(offers: &[Offer], store: &Store) -> impl PartialEq + use<> {
    let edited = |offer: &Offer| Path::new(&offer.approval.place).metadata().and_then(|file| file.modified()).ok();
    (Vec::from_iter(offers.iter().map(|offer| (offer.approval.id, edited(offer)))), store.library_size().ok())
}

pub fn standing<'a>(offers: &'a [Offer], store: &Store) -> impl Iterator<Item = &'a Offer> {
    offers.iter().filter(|offer| offer.stands(store))
}

/// An object with these properties and no others.
pub fn schema<'a>(properties: impl IntoIterator<Item = (&'a str, Value, bool)>) -> JsonObject {
    let properties: Vec<_> = properties.into_iter().collect();
    let required: Vec<&str> =
        properties.iter().filter(|(.., is_required)| *is_required).map(|(name, ..)| *name).collect();
    let properties: JsonObject = properties.into_iter().map(|(name, schema, _)| (name.to_owned(), schema)).collect();
    object(json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false}))
}

pub fn text(description: &str) -> Value {
    json!({"type": "string", "description": description})
}

impl Offer {
    pub fn workflow(&self) -> &Workflow {
        &self.approval.workflow
    }

    /// Whether the file or the library still has what was approved. An approval may be for other origins.
    pub fn stands(&self, store: &Store) -> bool {
        let place = &self.approval.place;
        let current = match Path::new(place).is_absolute() {
            true => workflows::read_file(Path::new(place)).ok().map(|file| file.workflow),
            false => store.revision(place, None).ok().map(|revision| revision.workflow),
        };
        current.is_some_and(|current| self.approval.is_of(&current))
    }

    /// Unless the recording has shown that a click or a key sends nothing, it counts as a write.
    pub fn only_reads(&self) -> bool {
        self.workflow().steps.iter().all(|step| !step.is_consequential())
    }

    pub fn asks_for_start(&self) -> bool {
        self.workflow().start.url().is_none()
    }

    pub fn tool(&self) -> Tool {
        let workflow = self.workflow();
        let input = |parameter: &'_ Parameter| {
            text(&if parameter.kind == ParameterKind::File {
                format!("{}: the path of a file", parameter.label)
            } else {
                parameter.label.clone()
            })
        };
        let open = workflow.parameters.iter().filter(|parameter| !parameter.sensitive);
        let start = self
            .asks_for_start()
            .then(|| (START_URL, text(&format!("The record's page, of the form {}", workflow.start.scope)), true));
        let inputs =
            schema(open.map(|parameter| (parameter.id.as_str(), input(parameter), parameter.required)).chain(start));

        let table = json!({"type": "array", "items": {"type": "array", "items": {"type": "string"}}, "description": "Rows of cells, the header first"});
        let outputs = workflow.steps.iter().filter_map(|step| {
            Some((
                step.action.output()?,
                if matches!(step.action, Action::ReadTable { .. }) { table.clone() } else { json!({"type": "string"}) },
                false,
            ))
        });
        let results = schema([
            (
                "status",
                json!({"type": "string", "enum": ["completed", "stopped", "unconfirmed", "denied", "error"]}),
                true,
            ),
            ("outputs", schema(outputs).into(), true),
            ("message", text("Why it did not complete, and whether to call again"), false),
            ("downloads", text("The folder of the files that it downloaded"), false),
            ("run", json!({"type": "integer", "description": "Its number for `wbc runs`"}), true),
        ]);

        let steps: Vec<String> = workflow.steps.iter().take(MOST_STEPS_SHOWN).map(ToString::to_string).collect();
        let more = if workflow.steps.len() > MOST_STEPS_SHOWN { "; and more" } else { "" };
        let description =
            format!("{}, in a browser on {}: {}{more}.", workflow.name, origins_of(workflow), steps.join("; "));
        let reads = self.only_reads();
        let hints = ToolAnnotations::new().read_only(reads).destructive(!reads).idempotent(reads).open_world(true);
        Tool::new(self.name.clone(), description, inputs)
            .with_title(&workflow.name)
            .with_raw_output_schema(results.into())
            .with_annotations(hints)
    }
}
