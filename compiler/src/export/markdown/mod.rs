//! The chain of tool calls as Markdown, with a section for each run.

mod escape;
mod excerpt;
mod turn;

use super::{ExportError, run};
use crate::trace::Trace;

const TITLE: &str = "# WebBrain Conversation — tool chain";
const FOOTER: &str = "_Screenshots, notes and vision calls are not shown._";
const MAX_TURNS: usize = 500;

pub(super) fn document(trace: &Trace) -> Result<String, ExportError> {
    let mut blocks = vec![TITLE.to_owned()];
    let exporter = run::exporter_version(trace).map(escape::inline);
    blocks.extend(exporter.map(|version| format!("_Exported with WebBrain v{version}_")));
    let left_out = trace.runs.len().saturating_sub(MAX_TURNS);
    for (number, run) in (1..).zip(&trace.runs[left_out..]) {
        blocks.push(turn::section(number, run)?);
    }
    if left_out > 0 {
        blocks.push(format!("_Note: only the newest {MAX_TURNS} of {} turns are shown._", trace.runs.len()));
    }
    blocks.push(FOOTER.to_owned());
    Ok(blocks.join("\n\n") + "\n")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use pulldown_cmark::{Event, Options, Parser, Tag};
    use serde_json::json;

    use crate::export::Format;
    use crate::export::fixtures::{bundle, converted, eventful, metadata_only, one_run, session_sample};

    #[test]
    fn the_sample_session() {
        insta::assert_snapshot!(converted(&session_sample(), Format::Markdown));
    }

    #[test]
    fn an_eventful_run_and_one_without_content() {
        insta::assert_snapshot!(converted(&bundle([eventful(), metadata_only()]), Format::Markdown));
    }

    #[test]
    fn only_the_newest_turns_are_shown() {
        let runs = (0..502)
            .map(|n| one_run(json!({"runId": format!("r{n}"), "startedAt": n, "userMessage": format!("m{n}")}), []));
        let markdown = converted(&bundle(runs), Format::Markdown);
        assert!(markdown.contains("## Turn 1 — m2\n") && markdown.contains("## Turn 500 — m501\n"));
        assert!(markdown.contains("_Note: only the newest 500 of 502 turns are shown._"));
    }

    /// What a Markdown parser finds, text and emphasis aside, when `text` is in every place that a trace can fill.
    fn structure(text: &str) -> Vec<String> {
        let info = json!({
            "userMessage": text, "model": text, "status": text, "webbrainVersion": text,
            "finalContent": format!("{text}."), "runtimeConfig": text, "attachments": [text],
        });
        let cut_off = json!({"_truncated": true, "head": "x".repeat(595) + text});
        let mut trace = one_run(
            info,
            [
                ("llm_response", json!({"content": text, "phase": "planner"})),
                ("llm_response", json!({"content": text})),
                ("tool", json!({"name": text, "args": text, "result": text})),
                ("tool", json!({"name": text, "args": {text: [text]}, "result": cut_off})),
                ("tool", json!({"name": text, "resultStatus": text, "resultErrorCode": text})),
                ("llm_response", json!({"content": text, "phase": "planner"})),
                ("error", json!({"phase": text, "message": text})),
            ],
        );
        trace["exportedByWebBrainVersion"] = text.into();
        let markdown = converted(&trace, Format::Markdown);
        let parts = Parser::new_ext(&markdown, Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES);
        let named = parts.filter_map(|part| match part {
            Event::Text(_) | Event::End(_) | Event::Start(Tag::Emphasis | Tag::Strong) => None,
            Event::Code(_) => Some("code span".to_owned()),
            Event::Start(Tag::CodeBlock(_)) => Some("code block".to_owned()),
            other => Some(format!("{other:?}")),
        });
        named.collect()
    }

    const PIECES: &[&str] = &[
        "\n",
        "\n\n",
        "\r",
        " ",
        "\\",
        "`",
        "```",
        "```\n",
        "\n```",
        "~~~",
        "<",
        ">",
        "<img src=x>",
        "<!--",
        "<a@b.c>",
        "[",
        "]",
        "(",
        ")",
        "!",
        "[a](b)",
        "[a]: b",
        "[a]",
        "[^a]",
        "# ",
        "---",
        "===",
        "- ",
        "|",
        "*",
        "_",
        "a",
    ];

    proptest! {
        #[test]
        fn recorded_text_adds_no_markup(pieces in prop::collection::vec(prop::sample::select(PIECES), 1..10)) {
            let text = pieces.concat();
            prop_assume!(!text.trim().is_empty());
            prop_assert_eq!(structure(&text), structure("plain"));
        }
    }
}
