//! Arguments and results, cut to a length that can be read.

use serde_json::Value;

use super::escape::{inline, one_line};
use crate::export::content::{MISSING_RESULT, cut, text_of};
use crate::export::entry::Entry;

const ARGUMENTS_LIMIT: usize = 300;
const RESULT_LIMIT: usize = 600;

pub(super) fn arguments(value: &Value) -> String {
    excerpt(value, ARGUMENTS_LIMIT)
}

pub(super) fn result(tool: &Entry) -> String {
    let result = &tool.data["result"];
    if let Some(head) = tool.truncated_head() {
        let total = size(result["length"].as_u64().unwrap_or_default());
        return format!("{}  [recorder-truncated, {total} total]", excerpt(head, RESULT_LIMIT));
    }
    match (result, tool.result_status(), tool.result_error_code()) {
        (Value::Null, Some(status), Some(code)) => inline(&format!("{status} ({code})")),
        (Value::Null, Some(status), None) => inline(status),
        (Value::Null, None, _) => MISSING_RESULT.to_owned(),
        _ => excerpt(result, RESULT_LIMIT),
    }
}

/// Escaping comes last, so that a cut cannot split an escape.
fn excerpt(value: &Value, limit: usize) -> String {
    match cut(&one_line(&text_of(value).unwrap_or_default()), limit) {
        (whole, "") => inline(whole),
        (head, rest) => inline(&format!("{head}… +{} truncated", size(rest.encode_utf16().count() as u64))),
    }
}

fn size(length: u64) -> String {
    match length {
        ..1024 => format!("{length}b"),
        _ => format!("{:.1}kb", (length as f64 / 1024.0 * 10.0).round() / 10.0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_says_how_much_is_missing() {
        let after_limit = |extra: usize| arguments(&"x".repeat(300 + extra).into())[300..].to_owned();
        assert_eq!([0, 1023, 1280].map(after_limit), ["", "… +1023b truncated", "… +1.3kb truncated"]);
    }
}
