//! One run as a section.

use serde_json::Value;

use super::escape::{code_block, code_span, inline};
use super::excerpt;
use crate::export::entry::{Entry, Kind, count};
use crate::export::{ExportError, run};
use crate::json::Loose;
use crate::trace::Run;

pub(super) fn section(number: usize, run: &Run) -> Result<String, ExportError> {
    let mut lines = vec![heading(number, run), byline(run), String::new()];
    lines.extend(detail("⚙️ runtime", &run.info["runtimeConfig"]));
    lines.extend(run.info.items("attachments").iter().filter_map(|attachment| detail("📎 attachment", attachment)));
    // WebBrain's own export lists requests only in the builds that write a format version.
    let lists_requests = run.info["traceFormatVersion"].is_u64();
    let mut last_model_text = String::new();
    let mut unknown_events = 0;
    for entry in run::entries(run) {
        let entry = entry?;
        match entry.kind {
            Kind::Response => {
                let Some(text) = entry.model_text() else { continue };
                lines.push(match entry.phase() {
                    Some("planner") => format!("**Planner:**\n{}", code_block(text)),
                    _ => format!("**WebBrain:** {}", inline(text)),
                });
                text.clone_into(&mut last_model_text);
            }
            Kind::Tool => lines.push(tool(&entry)),
            Kind::Error => lines.push(error(&entry)),
            Kind::Request if lists_requests => lines.push(request(&entry)),
            Kind::Streaming => lines.extend(detail("🌊 streaming", &entry.data)),
            Kind::Unknown => unknown_events += 1,
            Kind::Request | Kind::Note | Kind::Screenshot | Kind::Internal => {}
        }
    }
    lines.extend(run::new_final_content(run, &last_model_text).map(|answer| format!("**Final:** {}", inline(answer))));
    if unknown_events > 0 {
        lines.push(format!("\n_Note: events of an unknown kind, not shown: {unknown_events}._"));
    }
    Ok(lines.join("\n").trim_end().to_owned())
}

fn heading(number: usize, run: &Run) -> String {
    match inline(run.info.text("userMessage").unwrap_or_default()).as_str() {
        "" => format!("## Turn {number}"),
        message => format!("## Turn {number} — {message}"),
    }
}

fn byline(run: &Run) -> String {
    let recorder = match run.info.text("webbrainVersion") {
        Some(version) => format!("recorded with WebBrain v{version}"),
        None => "recorded with WebBrain (version unavailable)".to_owned(),
    };
    let parts = [Some(recorder.as_str()), run.info.text("model"), run.info.text("status")];
    format!("_{}_", inline(&Vec::from_iter(parts.into_iter().flatten()).join(" · ")))
}

fn tool(tool: &Entry) -> String {
    let (name, arguments) = (code_span(tool.tool_name()), excerpt::arguments(&tool.data["args"]));
    format!("- 🔧 {name}({arguments}) → {}{}", if tool.tool_failed() { "✗ " } else { "" }, excerpt::result(tool))
}

fn error(error: &Entry) -> String {
    let phase = error.phase().map(|phase| format!(" ({})", inline(phase))).unwrap_or_default();
    let message = error.data.text("message").map(|message| format!(": {}", inline(message))).unwrap_or_default();
    format!("- ⚠️ error{phase}{message}")
}

fn request(request: &Entry) -> String {
    let counted = |label: &str, key: &str| Some(format!(" · {label}: {}", count(&request.data[key])?));
    let counts = [counted("messages", "messageCount"), counted("tools", "toolsCount")];
    format!("- 🧠 request{}", String::from_iter(counts.into_iter().flatten()))
}

/// Metadata whose shape WebBrain does not promise.
fn detail(label: &str, value: &Value) -> Option<String> {
    (!value.is_null()).then(|| format!("- {label}: {}", excerpt::arguments(value)))
}
