//! Tool calls: their ids and arguments, and which result answers which.

use std::collections::{HashMap, VecDeque};

use serde_json::{Value, json};

use crate::export::entry::Entry;
use crate::export::object::object;
use crate::json;

/// Each id in the trajectory, with the latest run that asked for it.
#[derive(Default)]
pub(super) struct CallIds<'a>(HashMap<String, &'a str>);

impl<'a> CallIds<'a> {
    /// The recorded id where it is unique. `position` counts the calls of one event from 1.
    pub fn claim(&mut self, recorded: Option<&str>, run: &'a str, seq: u64, position: usize) -> String {
        match recorded.map(|id| (id, self.0.insert(id.to_owned(), run))) {
            Some((id, None)) => id.to_owned(),
            Some((id, Some(earlier_run))) if earlier_run != run => format!("{id}-{run}"),
            _ => format!("webbrain-{run}-{seq}-{position}"),
        }
    }
}

/// The calls of the latest response that have no result yet. A tool event carries no call id, so it is paired by
/// name, turn and order.
#[derive(Default)]
pub(super) struct OpenCalls {
    turn: Option<i64>,
    ids_by_name: HashMap<String, VecDeque<String>>,
}

impl OpenCalls {
    pub fn of_turn(turn: Option<i64>) -> Self {
        Self { turn, ..Self::default() }
    }

    pub fn add(&mut self, name: &str, id: String) {
        self.ids_by_name.entry(name.to_owned()).or_default().push_back(id);
    }

    /// Takes the id of the call that this tool event answers.
    pub fn answer(&mut self, tool: &Entry) -> Option<String> {
        if self.turn.zip(tool.step()).is_some_and(|(asked, answered)| asked != answered) {
            return None;
        }
        self.ids_by_name.get_mut(tool.tool_name())?.pop_front()
    }
}

/// A response records its arguments as JSON text, which the model may have got wrong; ATIF takes only an object.
pub(super) fn tool_call(id: &str, name: &str, args: &Value) -> Value {
    let parsed = match args {
        Value::String(text) => serde_json::from_str(&json::without_lone_surrogates(text)).unwrap_or_default(),
        other => other.clone(),
    };
    let (arguments, raw) = if parsed.is_object() { (parsed, Value::Null) } else { (json!({}), args.clone()) };
    object! {
        "tool_call_id": id,
        "function_name": name,
        "arguments": arguments,
        "extra": object! { "raw_arguments": raw },
    }
}
