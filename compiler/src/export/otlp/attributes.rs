//! Every attribute of a span or an event. What a user, a model or a page wrote enters only through `content`.

use serde_json::Value;

use crate::export::content::{cut, text_of};
use crate::export::entry::{Entry, Kind, UNKNOWN, count};
use crate::export::object::object;
use crate::json::Loose;
use crate::text;
use crate::trace::Run;

pub(super) const AGENT_NAME: &str = "WebBrain";
const CONTENT_LIMIT: usize = 20_000;
const CODE_LIMIT: usize = 100;

/// A name or code that is exported even without content. A model can put anything where a tool's name belongs, so
/// whatever is not shaped like an identifier is withheld.
pub(super) fn code(name: &str) -> &str {
    let is_identifier = name.len() <= CODE_LIMIT && name.chars().all(|c| text::is_id_char(c) || c == '.');
    if is_identifier { name } else { UNKNOWN }
}

pub(super) struct Attributes {
    include_content: bool,
    list: Vec<Value>,
}

impl Attributes {
    pub fn new(include_content: bool) -> Self {
        Self { include_content, list: Vec::new() }
    }

    pub fn of_run(self, run: &Run, version: Option<&str>) -> Self {
        let info = &run.info;
        self.text("gen_ai.agent.name", AGENT_NAME)
            .text("gen_ai.agent.version", version)
            .text("gen_ai.conversation.id", info.text("conversationId"))
            .usage(run, info.text("model"), count(&info["totalInputTokens"]), count(&info["totalOutputTokens"]))
            .text("webbrain.run.id", run.id())
            .text("webbrain.run.status", info.text("status").map(code))
            .content("webbrain.user.message", &info["userMessage"])
            .content("webbrain.final.response", &info["finalContent"])
    }

    pub fn of_entry(self, run: &Run, entry: &Entry) -> Self {
        let data = &entry.data;
        let placed =
            self.number("webbrain.event.sequence", entry.seq.try_into().ok()).number("webbrain.step", entry.step());
        match entry.kind {
            Kind::Response => placed
                .usage(run, entry.model(run), entry.tokens("prompt_tokens"), entry.tokens("completion_tokens"))
                .content("webbrain.llm.response.content", &data["content"]),
            Kind::Tool => placed
                .text("gen_ai.tool.name", code(entry.tool_name()))
                .text("gen_ai.agent.name", AGENT_NAME)
                .text("webbrain.tool.result.status", entry.result_status().map(code))
                .text("webbrain.tool.result.error_code", entry.result_error_code().map(code))
                .text("error.type", entry.tool_failed().then_some("tool_error"))
                .content("gen_ai.tool.call.arguments", &data["args"])
                .content("gen_ai.tool.call.result", &data["result"]),
            Kind::Error => placed
                .text("exception.type", &*format!("webbrain.{}", entry.phase().map_or("error", code)))
                .content("exception.message", &data["message"]),
            Kind::Note => {
                placed.content("webbrain.note.name", &data["note"]).content("webbrain.note.extra", &data["extra"])
            }
            Kind::Unknown => placed.text("webbrain.event.kind", code(entry.kind_name)),
            Kind::Request | Kind::Screenshot | Kind::Streaming | Kind::Internal => placed,
        }
    }

    fn usage(self, run: &Run, model: Option<&str>, input_tokens: Option<i64>, output_tokens: Option<i64>) -> Self {
        self.text("gen_ai.provider.name", run.info.text("providerId"))
            .text("gen_ai.request.model", model)
            .number("gen_ai.usage.input_tokens", input_tokens)
            .number("gen_ai.usage.output_tokens", output_tokens)
    }

    pub fn text<'a>(self, key: &str, text: impl Into<Option<&'a str>>) -> Self {
        self.with(key, object! { "stringValue": text.into().filter(|text| !text.is_empty()) })
    }

    /// Protobuf's JSON writes a 64-bit integer as a string.
    fn number(self, key: &str, number: Option<i64>) -> Self {
        self.with(key, object! { "intValue": number.map(|number| number.to_string()) })
    }

    fn content(self, key: &str, value: &Value) -> Self {
        let Some(text) = self.include_content.then(|| text_of(value)).flatten() else { return self };
        match cut(&text, CONTENT_LIMIT) {
            (whole, "") => self.text(key, whole),
            (head, _) => self.text(key, &*format!("{head}…")),
        }
    }

    fn with(mut self, key: &str, value: Value) -> Self {
        if !value.is_null() {
            self.list.push(object! { "key": key, "value": value });
        }
        self
    }
}

impl From<Attributes> for Value {
    fn from(attributes: Attributes) -> Self {
        attributes.list.into()
    }
}
