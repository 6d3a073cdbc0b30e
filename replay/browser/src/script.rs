//! The in-page scripts. They are written as modules, so that each can be checked alone, and joined here, so that
//! building needs no JavaScript tools.

use std::sync::LazyLock;

use serde_json::Value;

use crate::BrowserError;

/// Each comes after those whose values it uses while it loads.
const MODULES: &[&str] = &[
    include_str!("../page/dom.js"),
    include_str!("../page/roles.js"),
    include_str!("../page/accname.js"),
    include_str!("../page/describe.js"),
    include_str!("../page/surroundings.js"),
    include_str!("../page/selectors.js"),
    include_str!("../page/reading.js"),
    include_str!("../page/scrolling.js"),
    include_str!("../page/outline.js"),
    include_str!("../page/search.js"),
    include_str!("../page/messages.js"),
    include_str!("../page/changes.js"),
    include_str!("../page/look.js"),
    include_str!("../page/guard.js"),
    include_str!("../page/aim.js"),
    include_str!("../page/regions.js"),
    include_str!("../page/storage.js"),
    include_str!("../page/api.js"),
];

const RECORDER_MODULES: &[&str] = &[
    include_str!("../page/record/evidence.js"),
    include_str!("../page/record/views.js"),
    include_str!("../page/record/hovers.js"),
    include_str!("../page/record/listen.js"),
    include_str!("../page/inspect.js"),
];

fn joined<'a>(modules: impl IntoIterator<Item = &'a &'a str>) -> String {
    let code = modules.into_iter().flat_map(|module| module.lines()).filter(|line| !line.starts_with("import "));
    let code: Vec<&str> = code.map(|line| line.strip_prefix("export ").unwrap_or(line).trim_start()).collect();
    format!("(() => {{\n'use strict';\n{}\n}})()", code.join("\n"))
}

/// The name of the isolated world, and of the function through which the recorder reports.
pub(crate) const WORLD: &str = "wbc";
pub(crate) const BINDING: &str = "wbcRecord";

pub(crate) fn isolated(purpose: crate::Purpose) -> &'static str {
    if purpose == crate::Purpose::Replay { &REPLAY } else { &RECORD }
}

/// Defines `wbc` in an isolated world.
static REPLAY: LazyLock<String> = LazyLock::new(|| joined(MODULES));

/// The same, and reports what is done, and reads the page for a conversation.
static RECORD: LazyLock<String> = LazyLock::new(|| joined(MODULES.iter().chain(RECORDER_MODULES)));

/// Runs beside the page's own scripts.
pub(crate) const MAIN_WORLD: &str = concat!(include_str!("../page/timers.js"), include_str!("../page/listeners.js"));

/// An expression that calls `wbc.name` with `elements` and `values`, which must be in its scope. Values go both ways as
/// JSON text, which both browsers pass on far more quickly than objects.
pub(crate) fn call_of(name: &str, by_value: bool) -> String {
    let called = format!("await wbc.{name}(...elements, ...JSON.parse(values))");
    if by_value { format!("JSON.stringify(({called}) ?? null)") } else { called }
}

/// Reads what such a call gave by value.
pub(crate) fn report_in(remote: &Value) -> Result<Value, BrowserError> {
    let json = wbc_compiler::json::without_lone_surrogates(remote["value"].as_str().unwrap_or_default());
    serde_json::from_str(&json).map_err(|_| BrowserError::Garbled("a report that is not JSON".into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Joined, the modules share one scope, where a second function of a name silently replaces the first.
    #[test]
    fn the_modules_can_be_joined() {
        let mut names = std::collections::HashSet::new();
        for line in MODULES.iter().chain(RECORDER_MODULES).flat_map(|module| module.lines()) {
            assert!(!line.starts_with("import ") || line.ends_with(';'), "an import must fit on one line: {line}");
            let declaration = line.trim_start_matches("export ").trim_start_matches("async ");
            let name = ["function ", "const ", "let "]
                .iter()
                .find_map(|keyword| declaration.strip_prefix(keyword)?.split([' ', '(']).next());
            assert!(name.is_none_or(|name| names.insert(name)), "declared twice: {line}");
        }
        assert!(names.contains("look"));
    }
}
