//! The tools that the model is offered in each mode, and their arguments.

use genai::chat::Tool;
use serde::Deserialize;
use serde_json::json;
use wbc_agent::tools::{Ref, tool};
use wbc_compiler::workflow::{Direction, Key};

use crate::conversation::Mode::{self, Act, Ask, Dev};
use crate::ledger::{Row, RowStatus};

/// It has the name of a WebBrain tool whose result the compiler leaves alone.
pub(super) const OUTLINE: &str = "get_interactive_elements";

/// The least mode that has it, its name, what it does, and its arguments.
#[rustfmt::skip]
const TOOLS: &[(Mode, &str, &str, &[&str])] = &[
    (Ask, OUTLINE, "Read another page of the outline, or only its lines with some words.", &["page?:integer", "find?:string"]),
    (Ask, "read_page", "Read the text of the page and its frames, from a character offset.", &["offset?:integer"]),
    (Ask, "find_text", "Find the lines of the page that have a text.", &["text:string"]),
    (Ask, "extract_data", "Extract tables, links or headings; or the text of what a CSS selector matches.", &["type?:string", "selector?:string", "offset?:integer"]),
    (Ask, "get_selection", "Read the text that the user has selected.", &["reason?:string"]),
    (Ask, "get_frames", "List the page's frames. Their elements are in the outline, and are acted on like any other.", &["reason?:string"]),
    (Ask, "scroll", "Scroll up, down, to the top or to the bottom.", &["direction:string"]),
    (Ask, "wait_for_stable", "Wait a moment, and read the page again.", &["reason?:string"]),
    (Ask, "switch_tab", "Work in another of the listed tabs.", &["tab:integer"]),
    (Ask, "list_downloads", "List the downloaded files.", &["reason?:string"]),
    (Ask, "read_downloaded_file", "Read a downloaded text file.", &["name:string", "offset?:integer"]),
    (Ask, "fetch_url", "Request an address without opening it. A method that writes needs the user's /allow-api; prefer the page's own controls.", &["url:string", "method?:string", "body?:string", "content_type?:string", "offset?:integer"]),
    (Ask, "done", "End the turn. The summary is your answer. The outcome is success, partial or failed.", &["summary:string", "outcome:string"]),
    (Act, "click_ax", "Click an element.", &["ref_id:string", "double?:boolean"]),
    (Act, "set_field", "Fill a field, or choose in a select. submit presses Enter.", &["ref_id:string", "text:string", "submit?:boolean"]),
    (Act, "set_checked", "Check or uncheck a box.", &["ref_id:string", "checked:boolean"]),
    (Act, "hover", "Move the pointer onto an element.", &["ref_id:string"]),
    (Act, "press_keys", "Press Enter, Escape, Tab, Space, Backspace, Delete, Home, End or a key such as ArrowDown or PageUp.", &["key:string", "ref_id?:string"]),
    (Act, "drag_drop", "Drag one element onto another.", &["from:string", "to:string"]),
    (Act, "navigate", "Open an address in this tab.", &["url:string"]),
    (Act, "new_tab", "Open an address in a new tab, and stay in this one.", &["url:string"]),
    (Act, "go_back", "Go back one page.", &["reason?:string"]),
    (Act, "go_forward", "Go forward one page.", &["reason?:string"]),
    (Act, "download_file", "Download an address with the tab's sign-in.", &["url:string"]),
    (Act, "upload_file", "Attach a file that the user has named, or a downloaded one, to a file input.", &["ref_id:string", "path:string"]),
    (Act, "clarify", "Ask the user, with up to 4 options.", &["question:string", "options?:array"]),
    (Act, "run_workflow", "Offer the user a saved workflow that fits the request. values are id=text, only for what the user has said.", &["name:string", "values?:array"]),
    (Act, "scratchpad_write", "Add a line to your notes, or replace them.", &["text:string", "replace?:boolean"]),
    (Act, "progress_read", "Read the ledger's rows, 50 at a time.", &["status?:string", "offset?:integer"]),
    (Dev, "execute_js", "Evaluate a JavaScript expression in the page. A promise is awaited.", &["code:string"]),
    (Dev, "read_page_source", "Read the document's markup.", &["offset?:integer"]),
    (Dev, "read_console", "Read the latest console messages and errors.", &["reason?:string"]),
    (Dev, "inspect_network_requests", "List the latest requests with their statuses.", &["reason?:string"]),
    (Dev, "inspect_element_styles", "Read the box and the computed styles of the first match of a CSS selector.", &["selector:string", "properties?:array"]),
    (Dev, "inject_css", "Add a style sheet to the page.", &["css:string"]),
    (Dev, "remove_injected_css", "Remove the style sheets that were added.", &["reason?:string"]),
];

pub(super) fn offered(mode: Mode, is_job: bool, beeps: bool) -> Vec<Tool> {
    let is_offered = |(least, name, ..): &&(Mode, &str, &str, &[&str])| {
        *least <= mode && !(is_job && ["clarify", "run_workflow"].contains(name))
    };
    let mut tools: Vec<Tool> =
        TOOLS.iter().filter(is_offered).map(|(_, name, what, arguments)| tool(name, what, arguments)).collect();
    if mode >= Act {
        let text = json!({"type": "string"});
        let status = json!({"type": "string", "enum": ["pending", "acted", "processed", "skipped", "failed"]});
        let row = json!({"type": "object", "properties": {"id": text, "status": status, "label": text, "reason": text}, "required": ["id", "status"]});
        let schema = json!({"type": "object", "properties": {"items": {"type": "array", "items": row}, "reopen": {"type": "boolean"}}, "required": ["items"]});
        tools.push(
            Tool::new("progress_update")
                .with_description("Add or update the ledger's rows, one for each item of a list-like task.")
                .with_schema(schema),
        );
    }
    tools.extend(beeps.then(|| {
        tool(
            "beep",
            "Arm the alert for a match. The key names this one event.",
            &["event_key:string", "message?:string"],
        )
    }));
    tools
}

/// For a tool that the engine does not see, and so cannot refuse itself.
pub(super) fn is_beyond(mode: Mode, name: &str) -> bool {
    TOOLS.iter().any(|(least, known, ..)| *known == name && *least > mode)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Outcome {
    Success,
    Partial,
    Failed,
}

#[derive(Deserialize)]
#[serde(tag = "tool", content = "args", rename_all = "snake_case")]
pub(super) enum Wish {
    #[serde(alias = "get_accessibility_tree")]
    GetInteractiveElements {
        page: Option<usize>,
        find: Option<String>,
    },
    ReadPage {},
    FindText {
        text: String,
    },
    ExtractData {
        r#type: Option<String>,
        selector: Option<String>,
    },
    GetSelection {},
    GetFrames {},
    Scroll {
        #[serde(default)]
        direction: Direction,
    },
    WaitForStable {},
    SwitchTab {
        tab: u32,
    },
    ListDownloads {},
    ReadDownloadedFile {
        name: String,
    },
    FetchUrl {
        url: String,
        method: Option<String>,
        body: Option<String>,
        content_type: Option<String>,
    },
    Done {
        #[serde(default)]
        summary: String,
        outcome: Outcome,
    },
    ClickAx {
        ref_id: Ref,
        #[serde(default)]
        double: bool,
    },
    SetField {
        ref_id: Ref,
        text: String,
        #[serde(default)]
        submit: bool,
    },
    SetChecked {
        ref_id: Ref,
        checked: bool,
    },
    Hover {
        ref_id: Ref,
    },
    PressKeys {
        key: Key,
        ref_id: Option<Ref>,
    },
    DragDrop {
        from: Ref,
        to: Ref,
    },
    Navigate {
        url: String,
    },
    NewTab {
        url: String,
    },
    GoBack {},
    GoForward {},
    DownloadFile {
        url: String,
    },
    UploadFile {
        ref_id: Ref,
        path: String,
    },
    Clarify {
        question: String,
        #[serde(default)]
        options: Vec<String>,
    },
    RunWorkflow {
        name: String,
        #[serde(default)]
        values: Vec<String>,
    },
    ScratchpadWrite {
        text: String,
        #[serde(default)]
        replace: bool,
    },
    ProgressUpdate {
        items: Vec<Row>,
        #[serde(default)]
        reopen: bool,
    },
    ProgressRead {
        status: Option<RowStatus>,
    },
    Beep {
        event_key: String,
        message: Option<String>,
    },
    ExecuteJs {
        code: String,
    },
    ReadPageSource {},
    ReadConsole {},
    InspectNetworkRequests {},
    InspectElementStyles {
        selector: String,
        properties: Option<Vec<String>>,
    },
    InjectCss {
        css: String,
    },
    RemoveInjectedCss {},
}
