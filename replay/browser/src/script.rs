//! The in-page scripts. They are written as modules, so that each can be checked alone, and joined here, so that
//! building needs no JavaScript tools.

use std::sync::LazyLock;

/// Each comes after those whose values it uses while it loads.
const MODULES: &[&str] = &[
    include_str!("../page/dom.js"),
    include_str!("../page/roles.js"),
    include_str!("../page/accname.js"),
    include_str!("../page/describe.js"),
    include_str!("../page/surroundings.js"),
    include_str!("../page/search.js"),
    include_str!("../page/changes.js"),
    include_str!("../page/look.js"),
    include_str!("../page/guard.js"),
    include_str!("../page/aim.js"),
    include_str!("../page/api.js"),
];

/// Defines `wbc` in an isolated world.
pub(crate) static ISOLATED: LazyLock<String> = LazyLock::new(|| {
    let code = MODULES.iter().flat_map(|module| module.lines()).filter(|line| !line.starts_with("import "));
    let code: Vec<&str> = code.map(|line| line.strip_prefix("export ").unwrap_or(line).trim_start()).collect();
    format!("(() => {{\n'use strict';\n{}\n}})()", code.join("\n"))
});

/// Runs beside the page's own scripts.
pub(crate) const TIMERS: &str = include_str!("../page/timers.js");
