//! The tools that the model is offered, and what a call to each means.

use genai::chat::{Tool, ToolCall};
use serde::Deserialize;
use serde_json::{Value, json};
use wbc_compiler::workflow::{Direction, Key};
use wbc_engine::help::{Advice, Deed, Text};

#[derive(Deserialize)]
#[serde(tag = "tool", content = "args", rename_all = "snake_case")]
enum Call {
    Pick {
        r#ref: Ref,
    },
    Decline {},
    Click {
        r#ref: Ref,
    },
    Hover {
        r#ref: Ref,
    },
    SetChecked {
        r#ref: Ref,
        checked: bool,
    },
    SetField {
        r#ref: Ref,
        parameter: Option<String>,
        text: Option<String>,
        #[serde(default)]
        submit: bool,
    },
    Navigate {
        url: String,
    },
    PressEscape {},
    Scroll {
        #[serde(default)]
        direction: Direction,
    },
    Wait {},
    ReadPage {
        page: Option<usize>,
        find: Option<String>,
    },
    GiveUp {
        #[serde(default)]
        reason: String,
    },
    Done {
        #[serde(default)]
        summary: String,
    },
}

/// Small models write it with or without its prefix.
#[derive(Deserialize)]
#[serde(try_from = "Value")]
pub struct Ref(pub usize);

impl TryFrom<Value> for Ref {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        text.trim_matches(['[', ']', ' '])
            .trim_start_matches("ref_")
            .parse()
            .map(Self)
            .map_err(|_| "ref must be like ref_12")
    }
}

pub(crate) enum Wish {
    Advise(Advice),
    Decline,
    Read {
        page: usize,
        find: Option<String>,
    },
    /// With the answer to the task.
    Done(String),
}

/// Into an enum that is tagged by `tool`, with its content in `args`. An error is for the model to read.
pub fn parse<C: serde::de::DeserializeOwned>(name: &str, args: &Value) -> Result<C, String> {
    let args = if args.is_null() || args == "" { json!({}) } else { args.clone() };
    C::deserialize(json!({"tool": name, "args": args})).map_err(|error| format!("The call is malformed: {error}."))
}

pub(crate) fn understand(call: &ToolCall) -> Result<Wish, String> {
    let deed = match parse(&call.fn_name, &call.fn_arguments)? {
        Call::Pick { r#ref } => return Ok(Wish::Advise(Advice::Replace(r#ref.0))),
        Call::Decline {} => return Ok(Wish::Decline),
        Call::Wait {} => return Ok(Wish::Advise(Advice::LookAgain)),
        Call::ReadPage { page, find } => return Ok(Wish::Read { page: page.unwrap_or(1), find }),
        Call::GiveUp { reason } => return Ok(Wish::Advise(Advice::GiveUp(format!("the model says \"{reason}\"")))),
        Call::Done { summary } => return Ok(Wish::Done(summary)),
        Call::Click { r#ref } => Deed::Click(r#ref.0),
        Call::Hover { r#ref } => Deed::Hover(r#ref.0),
        Call::SetChecked { r#ref, checked } => Deed::Check(r#ref.0, checked),
        Call::SetField { r#ref, parameter, text, submit } => {
            let in_braces = || Some(text.as_deref()?.strip_prefix('{')?.strip_suffix('}')?.to_owned());
            let parameter = parameter
                .filter(|id| !id.is_empty())
                .or_else(in_braces)
                .map(|id| Text::Parameter(id.trim_matches(['{', '}']).to_owned()));
            let text = parameter
                .or(text.map(Text::Literal))
                .ok_or("The call is malformed: it needs a parameter or a text.")?;
            Deed::Type { element: r#ref.0, text, submit }
        }
        Call::Navigate { url } => Deed::Open(url),
        Call::PressEscape {} => Deed::Press(Key::Escape, None),
        Call::Scroll { direction } => Deed::Scroll(direction),
    };
    Ok(Wish::Advise(Advice::Do(deed)))
}

/// `arguments` are `name:type`, with `?` after the name of an optional one. An `array` is of strings.
pub fn tool(name: &str, description: &str, arguments: &[&str]) -> Tool {
    let arguments = || arguments.iter().filter_map(|argument| argument.split_once(':'));
    let schema =
        |kind| if kind == "array" { json!({"type": kind, "items": {"type": "string"}}) } else { json!({"type": kind}) };
    let properties: serde_json::Map<_, _> =
        arguments().map(|(name, kind)| (name.trim_end_matches('?').to_owned(), schema(kind))).collect();
    let required: Vec<&str> = arguments().map(|(name, _)| name).filter(|name| !name.ends_with('?')).collect();
    Tool::new(name)
        .with_description(description)
        .with_schema(json!({"type": "object", "properties": properties, "required": required}))
}

fn pick() -> Tool {
    tool("pick", "This candidate is the failed step's target, renamed or moved.", &["ref:string"])
}

/// Gemini refuses an object with no properties, so every tool has one.
pub(crate) fn for_picking() -> Vec<Tool> {
    vec![pick(), tool("decline", "No candidate is clearly the target.", &["reason?:string"])]
}

pub(crate) fn for_acting(is_task: bool) -> Vec<Tool> {
    let typing: &[&str] = if is_task {
        &["ref:string", "parameter?:string", "text?:string", "submit?:boolean"]
    } else {
        &["ref:string", "parameter:string", "submit?:boolean"]
    };
    vec![
        if is_task {
            tool("done", "The task is done. The summary has its answer, if it asks for one.", &["summary:string"])
        } else {
            pick()
        },
        tool("click", "Click an element.", &["ref:string"]),
        tool(
            "set_field",
            "Fill a field or choose in a select. Name a parameter to use its value. submit presses Enter.",
            typing,
        ),
        tool("set_checked", "Check or uncheck a box.", &["ref:string", "checked:boolean"]),
        tool("hover", "Move the pointer onto an element.", &["ref:string"]),
        tool("navigate", "Open an address that has no query.", &["url:string"]),
        tool("press_escape", "Press Escape.", &["reason?:string"]),
        tool("scroll", "Scroll up or down, for a list that loads as it is scrolled.", &["direction:string"]),
        tool(
            "read_page",
            "Read another page of the outline, or only its lines with some words.",
            &["page?:integer", "find?:string"],
        ),
        tool("wait", "Wait a moment, and read the page again.", &["reason?:string"]),
        tool("give_up", "Stop, because it cannot be done safely.", &["reason:string"]),
    ]
}
