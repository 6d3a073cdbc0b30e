//! The `webbrain-trace/1` envelope. An event's data is parsed only when asked for, so screenshots cost no memory.

pub mod evidence;
pub mod tree;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::json::{self, Loose, ReadError};

pub const SCHEMA: &str = "webbrain-trace/1";
pub const MAX_BYTES: u64 = 4 << 30;
const NEWEST_FORMAT_VERSION: u64 = 1;

/// One run, or the runs of a session.
pub struct Trace<'a> {
    pub exported_at: Option<u64>,
    pub exported_by: Option<String>,
    pub is_bundle: bool,
    pub session_id: Option<String>,
    /// Oldest first.
    pub runs: Vec<Run<'a>>,
}

pub struct Run<'a> {
    /// The file's `run` object.
    pub info: Value,
    /// In the order of `seq`.
    pub events: Vec<Event<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an event object")]
pub struct Event<'a> {
    pub run_id: Option<String>,
    pub seq: u64,
    pub ts: Option<f64>,
    pub kind: Option<String>,
    #[serde(borrow)]
    data: Option<&'a RawValue>,
}

/// The top of a file, or one entry of a bundle's `runs`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object")]
pub(crate) struct Envelope<'a> {
    pub(crate) schema: Option<String>,
    exported_at: Option<Value>,
    exported_by_web_brain_version: Option<String>,
    session: Option<Value>,
    #[serde(borrow)]
    run: Option<&'a RawValue>,
    #[serde(borrow)]
    events: Option<Vec<Event<'a>>>,
    #[serde(borrow)]
    runs: Option<Vec<Envelope<'a>>>,
    /// A Chrome DevTools Recorder file has this, and no schema.
    pub(crate) steps: Option<serde::de::IgnoredAny>,
}

impl<'a> Trace<'a> {
    /// Reads the text that [`json::decode`] gave.
    pub fn read(text: &'a str) -> Result<Self, ReadError> {
        Self::open(json::parse(text)?)
    }

    pub(crate) fn open(mut file: Envelope<'a>) -> Result<Self, ReadError> {
        match file.schema.as_deref() {
            Some(SCHEMA) => {}
            Some(other) if other.starts_with("webbrain-workflow/") => {
                return Err(ReadError::at("$.schema", "this is a workflow already, not a trace"));
            }
            _ => return Err(ReadError::at("$.schema", format!("expected \"{SCHEMA}\""))),
        }
        let bundle = file.runs.take();
        let is_bundle = bundle.is_some();
        let mut runs: Vec<Run> = match bundle {
            Some(runs) => runs
                .into_iter()
                .enumerate()
                .map(|(index, mut entry)| Run::open(&mut entry, &format!("$.runs[{index}]")))
                .collect::<Result<_, _>>()?,
            None => vec![Run::open(&mut file, "$")?],
        };
        if runs.is_empty() {
            return Err(ReadError::at("$.runs", "the bundle holds no run"));
        }
        runs.sort_by(|one, other| (one.started_at(), one.id()).cmp(&(other.started_at(), other.id())));
        Ok(Self {
            exported_at: file.exported_at.as_ref().and_then(Value::as_u64),
            exported_by: file.exported_by_web_brain_version,
            is_bundle,
            session_id: file.session.as_ref().and_then(|session| session.text("sessionId")).map(str::to_owned),
            runs,
        })
    }
}

impl<'a> Run<'a> {
    fn open(entry: &mut Envelope<'a>, path: &str) -> Result<Self, ReadError> {
        let at = |field: &str, problem: &str| ReadError::at(format!("{path}.{field}"), problem);
        let info = entry.run.map(json::expand).transpose().map_err(|error| at("run", &error.to_string()))?;
        let info = info.filter(Value::is_object).ok_or_else(|| at("run", "expected an object"))?;
        if info["traceFormatVersion"].as_u64().is_some_and(|version| version > NEWEST_FORMAT_VERSION) {
            return Err(at("run.traceFormatVersion", "the trace's format is newer than this version of wbc reads"));
        }
        let mut events = entry.events.take().ok_or_else(|| at("events", "expected an array"))?;
        events.sort_by_key(|event| event.seq);
        Ok(Self { info, events })
    }

    pub fn id(&self) -> &str {
        self.info.text("runId").unwrap_or_default()
    }

    pub fn started_at(&self) -> u64 {
        self.info["startedAt"].as_u64().unwrap_or_default()
    }
}

/// Whether a tool's result reports a failure, even from behind the marker of a result that was cut off.
pub(crate) fn reports_failure(result: &Value) -> bool {
    let cut_off_failure = result.text("head").is_some_and(|head| head.starts_with("{\"success\":false"));
    result.is_null() || result["success"] == false || result.flag("error") || cut_off_failure
}

impl Event<'_> {
    pub fn is(&self, kind: &str) -> bool {
        self.kind.as_deref() == Some(kind)
    }

    /// Parses the event's data; `null` if it has none. It may nest 128 levels deep.
    pub fn data(&self) -> Result<Value, ReadError> {
        self.data
            .map_or(Ok(Value::Null), json::expand)
            .map_err(|error| ReadError::at(format!("the event with seq {}", self.seq), format!("{error} of its data")))
    }
}
