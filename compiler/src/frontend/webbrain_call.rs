//! One WebBrain tool call as IR actions.

use serde::Deserialize;
use serde_json::Value;
use url::Url;

use super::selector;
use crate::error::Cause;
use crate::ir::{Action, Context, Element, Intent, Opening, Outcome, Reported};
use crate::json::Loose;
use crate::scope::web_url;
use crate::text;
use crate::trace::{self, evidence};
use crate::workflow::{self, DialogKind, Direction, Key, Target};

/// Tools that leave the page as it is. Any tool that is not listed here must become a step or fail the compile.
const READS: &[&str] = &[
    "get_accessibility_tree",
    "read_page",
    "read_pdf",
    "read_page_source",
    "read_console",
    "read_downloaded_file",
    "get_window_info",
    "get_selection",
    "get_interactive_elements",
    "get_shadow_dom",
    "get_frames",
    "shadow_dom_query",
    "extract_data",
    "find_text",
    "iframe_read",
    "list_downloads",
    "verify_form",
    "wait_for_stable",
    "screenshot",
    "full_page_screenshot",
    "inspect_viewport",
    "inspect_network_requests",
    "inspect_element_styles",
    "inspect_event_listeners",
    "highlight_element",
    "resize_window",
    "calculate",
    "clarify",
    "done",
    "beep",
    "scratchpad_write",
    "progress_update",
    "progress_read",
    // Each action of a batch also has an event of its own.
    "browser_batch",
];

pub(super) fn only_reads(tool: &str, args: &Value) -> bool {
    match tool {
        "fetch_url" | "research_url" => {
            args.is_object()
                && args.text("method").is_none_or(|method| ["GET", "HEAD"].contains(&&*method.to_uppercase()))
        }
        // Replay waits for every target anyway.
        "wait_for_element" => args.text("text").is_none(),
        _ => READS.contains(&tool),
    }
}

pub(super) struct Call<'a> {
    pub seq: u64,
    pub tool: &'a str,
    pub args: &'a Value,
    pub result: &'a Value,
    /// What relative addresses are resolved against.
    pub base: Option<&'a Url>,
}

impl Call<'_> {
    /// Usually one; a call that repeats a key, goes back twice or downloads several files gives one for each.
    pub fn actions(&self, over_budget: bool) -> Vec<Action> {
        let count = match self.tool {
            "press_keys" => self.args["repeat"].as_u64().unwrap_or(1).clamp(1, 3) as usize,
            "go_back" | "go_forward" => {
                self.result["steps"].as_u64().or(self.args["steps"].as_u64()).unwrap_or(1).clamp(1, 10) as usize
            }
            "download_files" => self.args.items("urls").len().max(1),
            _ => 1,
        };
        let action = |index| {
            let intent = if over_budget { Err(Cause::OverBudget) } else { self.intent(index) };
            let mut outcome = self.outcome();
            outcome.url_changed &= index + 1 == count;
            let mut action = Action {
                elements: self.elements(),
                outcome,
                ..Action::new(self.seq, self.tool, intent.unwrap_or_else(Intent::Unsupported))
            };
            if let Some(evidence) = self.result.get(evidence::KEY) {
                super::recorded::add_evidence(&mut action, evidence);
            }
            action
        };
        (0..count).map(action).collect()
    }

    fn intent(&self, index: usize) -> Result<Intent, Cause> {
        use workflow::Action as Step;
        let (args, result) = (self.args, self.result);
        let open = |url: Option<&str>, how| {
            let url = url.and_then(|url| self.resolve(url)).ok_or(Cause::BadArgument("url"))?;
            Ok(Intent::Open { url, how })
        };
        let words = || args.text("text").and_then(text::field).ok_or(Cause::BadArgument("text"));
        Ok(Intent::Ready(match self.tool {
            "navigate" => return open(args.text("url"), Opening::Here),
            "new_tab" => return open(args.text("url"), Opening::NewTab),
            "download_files" => {
                let id = result["downloads"][index]["downloadId"].as_u64();
                return open(args["urls"][index].as_str().or(args.text("url")), Opening::Download { id });
            }
            "type_ax" | "set_field" | "type_text" | "iframe_type" => {
                let is_set_field = self.tool == "set_field";
                let text = result.text("selectedText").or(args["text"].as_str()).ok_or(Cause::BadArgument("text"))?;
                return Ok(Intent::Type {
                    text: (text != evidence::REDACTED).then(|| text.into()),
                    clear: args["clear"].as_bool().unwrap_or(is_set_field),
                    submit: is_set_field && args.flag("submit"),
                });
            }
            "upload_file" => {
                let path = args.text("filePath").or(result.text("file")).map(Into::into);
                return Ok(Intent::Upload { path, download: args["downloadId"].as_u64() });
            }
            "drag_drop" => return Ok(Intent::Drag),
            "go_back" => Step::GoBack {},
            "go_forward" => Step::GoForward {},
            // The argument may be only the start of the text that was hit.
            "click" if self.clicks_by_text() => Step::Click { text: self.whole_text_hit().map_or_else(words, Ok)? },
            "click" | "click_ax" | "iframe_click" => Step::ClickAx {},
            "set_checked" => {
                Step::SetChecked { checked: args["checked"].as_bool().ok_or(Cause::BadArgument("checked"))? }
            }
            "press_keys" => {
                Step::PressKeys { key: args.text("key").and_then(Key::named).ok_or(Cause::BadArgument("key"))? }
            }
            "hover" => Step::Hover {},
            "double_click" => Step::DoubleClick {},
            "read_text" | "read_table" => {
                return Ok(Intent::Read {
                    text: result.text("text").unwrap_or_default().into(),
                    table: self.tool == "read_table",
                });
            }
            "scroll" => Step::Scroll {
                direction: Direction::deserialize(&args["direction"]).unwrap_or_default(),
                amount: args["amount"].as_f64(),
            },
            "wait_for_element" => {
                Step::WaitForElement { text: words()?.as_str().into(), timeout: args["timeout"].as_f64() }
            }
            _ => return Err(Cause::UnknownTool),
        }))
    }

    fn clicks_by_text(&self) -> bool {
        // Replay's click by text takes only what looks clickable; any other element needs its tag as evidence.
        let is_control = |tag: &str| ["A", "BUTTON", "INPUT", "LABEL", "SUMMARY"].contains(&&*tag.to_ascii_uppercase());
        self.tool == "click" && self.args.text("text").is_some() && self.result.text("tag").is_none_or(is_control)
    }

    fn whole_text_hit(&self) -> Option<String> {
        let inexact = self.result.text("textMatch").is_some_and(|how| how != "exact");
        self.result.text("text").or(self.result.text("matched")).filter(|_| inexact).and_then(text::field)
    }

    fn resolve(&self, address: &str) -> Option<Url> {
        web_url(Url::options().base_url(self.base).parse(address).ok()?.as_str())
    }

    fn outcome(&self) -> Outcome {
        let result = self.result;
        let effects = result.items("observedEffects");
        let url_changed = result.flag("pageUrlChanged");
        let refused = ["denied", "cancelled", "skipped", "noDispatch", "blockedUnsavedChanges", "timedOut"];
        let failed = trace::reports_failure(result);
        let reported = if !url_changed
            && (refused.iter().any(|key| result.flag(key)) || (failed && result["dispatched"] == false))
        {
            Reported::FailedBeforeActing
        } else if !failed {
            Reported::Succeeded
        } else if url_changed || !effects.is_empty() || result.flag("checkedChanged") {
            Reported::FailedAfterActing
        } else if result.is_null() || result.flag("outcomeUnknown") {
            Reported::ReplyLost
        } else if ["dispatched", "rect", "fieldMeta", "actual"].iter().any(|key| result.flag(key)) {
            Reported::FailedAfterActing
        } else {
            Reported::Failed
        };
        Outcome {
            reported,
            verified: result["verified"].as_bool(),
            checked: result["checkedAfter"].as_bool(),
            url_changed,
            sent_request: effects.iter().any(|effect| effect == "network_request"),
            downloaded: effects.iter().any(|effect| effect == "download"),
            rejected: result.flag("formValidationFailed") && !url_changed,
            option_value: result.text("selectedValue").or(result.text("value")).map(Into::into),
            dialog: self.args.flag("force").then(|| evidence::Dialog {
                kind: DialogKind::BeforeUnload,
                message: String::new(),
                accepted: true,
                text: None,
            }),
            answer: None,
            file_name: result["attached"].text("name").map(str::to_owned),
            writes: None,
            sent_message: false,
            optional: false,
        }
    }

    fn elements(&self) -> Vec<Element> {
        let by_ref = |keys: &[&str]| Element {
            reference: keys.iter().find_map(|key| self.args.text(key)).map(str::to_owned),
            ..Element::default()
        };
        let element = by_ref(&["ref_id", "refId"]);
        match self.tool {
            "drag_drop" => vec![by_ref(&["fromRefId"]), by_ref(&["toRefId"])],
            "scroll" => element.reference.is_some().then_some(element).into_iter().collect(),
            "click" if self.clicks_by_text() => Vec::new(),
            "click" | "click_ax" | "iframe_click" | "set_checked" | "hover" | "upload_file" => vec![self.hit(element)],
            "type_ax" | "set_field" | "type_text" | "iframe_type" => vec![self.hit(element)],
            _ => Vec::new(),
        }
    }

    /// What the call itself says about the element that it hit.
    fn hit(&self, mut element: Element) -> Element {
        let field = |source: &Value, key: &str| source.text(key).and_then(text::field);
        let in_frame = self.tool.starts_with("iframe_");
        let result = if in_frame { &self.result["frame"] } else { self.result };
        let meta = result.get("fieldMeta").or(result.get("focusedField")).unwrap_or(&Value::Null);
        let selected = self.args.text("selector").map(selector::evidence).unwrap_or_default();
        let identity = |prefix| {
            result.text("checkboxIdentity")?.strip_prefix(prefix)?.split("|value:").next().and_then(text::field)
        };
        // After typing, `text` is the value; after a click, it is what the element says.
        let name = match self.tool.ends_with("click") {
            true => field(result, "text").or(field(self.args, "text")),
            false => field(result, "name"),
        };
        let tag = field(meta, "tag").or(field(result, "tag")).or(selected.tag).map(|tag| tag.to_ascii_lowercase());
        element.target = Target {
            // A field that is clicked says its content, which is no name.
            name: name.filter(|_| !result.flag("isEditableControl")).map(|name| name.as_str().into()),
            label: field(meta, "labelText"),
            id: field(meta, "id").or(identity("id:")).or(selected.id),
            field_name: field(meta, "name").or(identity("name:")).or(selected.field_name),
            input_type: field(meta, "type").or(field(result, "type")).or(selected.input_type),
            aria_label: field(meta, "ariaLabel"),
            placeholder: field(meta, "placeholder"),
            autocomplete: meta.text("autocomplete").and_then(text::autocomplete),
            tag: if result.flag("selectedText") { Some("select".into()) } else { tag },
            focused: self.tool == "type_text" && self.args.text("selector").is_none(),
            ..Target::default()
        };
        if self.tool == "upload_file" {
            element.target.input_type = Some("file".into());
        }
        element.frame = result.text("url").filter(|_| in_frame).and_then(web_url);
        element.address = result.text("resolvedHref").or(result.text("href")).and_then(|href| self.resolve(href));
        let context = &result["targetContext"];
        element.context = context.text("text").map(|text| Context {
            text: text.to_owned(),
            heading: field(context, "heading"),
            truncated: context.flag("truncated"),
        });
        element
    }
}
