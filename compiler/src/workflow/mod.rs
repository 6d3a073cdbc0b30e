//! The `webbrain-workflow/1` format and its `+wbc` extension.

mod advice;
mod describe;
mod portable;
mod read;
mod sensitive;
mod step;
mod target;
mod template;

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

pub use self::portable::Extension;
pub use self::step::*;
pub use self::target::{Match, Row, Target};
pub use self::template::{Marker, Part, Spelling, Template};
use crate::scope::{self, Origin, Scope};

pub const FILE_SUFFIX: &str = ".webbrain-workflow.json";
pub const MAX_BYTES: u64 = 1_048_576;
pub const MAX_PARAMETERS: usize = 50;
pub const MAX_STEPS: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", expecting = "a workflow object")]
pub struct Workflow {
    pub schema: Schema,
    #[serde(default)]
    pub id: String,
    pub name: String,
    #[serde(default)]
    pub created_at: u64,
    #[serde(default)]
    pub updated_at: u64,
    #[serde(default)]
    pub source: Source,
    pub start: Start,
    #[schemars(length(max = MAX_PARAMETERS))]
    pub parameters: Vec<Parameter>,
    #[schemars(length(min = 1, max = MAX_STEPS))]
    pub steps: Vec<Step>,
    /// The page objects to being closed even when all is saved, so replay does not wait for that to end.
    #[serde(default, skip_serializing_if = "is_default")]
    pub always_warns_on_close: bool,
    #[serde(default)]
    pub stats: Stats,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Schema {
    /// WebBrain can import the file, and it means the same there.
    #[serde(rename = "webbrain-workflow/1")]
    Portable,
    /// WebBrain refuses the file instead of misplaying it.
    #[serde(rename = "webbrain-workflow/1+wbc")]
    Extended,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default, expecting = "an object")]
pub struct Source {
    pub run_id: String,
    pub webbrain_version: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", expecting = "an object")]
pub struct Start {
    #[serde(flatten)]
    pub scope: Scope,
    /// A path family drops the last slash, and many servers need it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub trailing_slash: bool,
}

impl Start {
    /// The page to open; `None` if the family leaves the record open.
    pub fn url(&self) -> Option<Url> {
        if self.scope.has_record() {
            return None;
        }
        let mut url = self.scope.origin.url();
        let parts = self.scope.parts().map(|part| part.replace("%2F", "/"));
        url.path_segments_mut().ok()?.extend(parts.chain(self.trailing_slash.then(String::new)));
        Some(url)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(expecting = "an object")]
pub struct Parameter {
    pub id: String,
    #[serde(default)]
    pub label: String,
    #[serde(default = "required_by_default")]
    pub required: bool,
    #[serde(default)]
    pub sensitive: bool,
    #[serde(rename = "type", default)]
    pub kind: ParameterKind,
}

impl Parameter {
    /// A required text that is known only by its id.
    pub fn text(id: &str) -> Self {
        Self { id: id.to_owned(), label: id.to_owned(), required: true, sensitive: false, kind: ParameterKind::Text }
    }
}

fn required_by_default() -> bool {
    true
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ParameterKind {
    /// The path of a file to upload.
    File,
    #[default]
    #[serde(other)]
    Text,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default, expecting = "an object")]
pub struct Stats {
    pub source_tool_count: usize,
    pub compiled_step_count: usize,
    pub skipped_tool_count: usize,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// The origin that an address template starts with.
fn origin_of(url: &Template) -> Option<Origin> {
    match url.parts() {
        [Part::Literal(whole)] => Origin::of(&scope::web_url(whole)?),
        // Only a start that reaches into the path keeps a value from changing the host.
        [Part::Literal(head), ..] if head.matches('/').count() >= 3 => Origin::of(&scope::web_url(head)?),
        _ => None,
    }
}

impl Step {
    /// The origin of the address that the step opens.
    pub fn destination(&self) -> Option<Origin> {
        origin_of(self.action.url()?)
    }
}

impl Workflow {
    /// The file's text. The same workflow always gives the same bytes.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a workflow has only string keys") + "\n"
    }

    /// What it does. Its id, name, times, source and counts say only where it came from.
    pub fn essence(&self) -> Self {
        let (id, name, source, stats) = Default::default();
        Self { id, name, created_at: 0, updated_at: 0, source, stats, ..self.clone() }
    }

    /// `None` if the new id is taken or is no id.
    pub fn with_parameter_renamed(&self, old: &str, new: &str) -> Option<Self> {
        // A quote inside a text is escaped, so only a marker reads like this.
        let marker = |id: &str| format!("\"$workflowParam\":{}", serde_json::json!(id));
        let mut renamed: Self =
            serde_json::from_str(&serde_json::to_string(self).ok()?.replace(&marker(old), &marker(new))).ok()?;
        renamed.parameters.iter_mut().find(|parameter| parameter.id == old)?.id = new.to_owned();
        renamed.normalized().ok()
    }

    /// The format as a JSON Schema. References between steps and to parameters are beyond it.
    pub fn json_schema() -> String {
        let mut schema = schemars::schema_for!(Self).to_value();
        // Only `args` is closed; a step may have further fields.
        for tool in schema["$defs"]["Step"]["oneOf"]
            .as_array_mut()
            .into_iter()
            .flatten()
            .filter_map(|tool| tool.as_object_mut())
        {
            tool.remove("additionalProperties");
        }
        schema["$defs"]["Step"].as_object_mut().map(|step| step.remove("unevaluatedProperties"));
        format!("{schema:#}\n")
    }

    /// Every origin that the workflow acts on or opens.
    pub fn origins(&self) -> BTreeSet<Origin> {
        let mut origins = BTreeSet::from([self.start.scope.origin.clone()]);
        for step in &self.steps {
            let frames = step.targets().filter_map(|target| target.frame.as_ref());
            origins.extend(step.scope.iter().chain(frames).map(|scope| scope.origin.clone()));
            origins.extend(step.destination());
        }
        origins
    }

    /// Points the workflow at other servers, all at once, so that two origins can trade places.
    pub fn replace_origins(&mut self, replacements: &[(Origin, Origin)]) {
        let new_for = |origin: &Origin| replacements.iter().find(|(old, _)| old == origin).map(|(_, new)| new);
        let move_scope = |scope: &mut Scope| scope.origin = new_for(&scope.origin).unwrap_or(&scope.origin).clone();
        let moved = |address: &str| {
            let url = scope::web_url(address)?;
            Some(format!("{}{}", new_for(&Origin::of(&url)?)?, &url[url::Position::BeforePath..]))
        };
        move_scope(&mut self.start.scope);
        for step in &mut self.steps {
            let writes = step.expected.writes.iter_mut().map(|write| &mut write.url);
            step.scope.iter_mut().chain(&mut step.expected.page).chain(writes).for_each(move_scope);
            for target in step.targets_mut() {
                target.frame.iter_mut().chain(&mut target.form_action).for_each(move_scope);
                target.href = target.href.take().map(|href| moved(&href).unwrap_or(href));
            }
            if let Action::Navigate { url } | Action::NewTab { url } | Action::DownloadFile { url } = &mut step.action {
                url.rewrite_start(moved);
            }
        }
    }
}
