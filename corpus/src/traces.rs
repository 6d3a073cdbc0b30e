//! Sample `webbrain-trace/1` files for the built-in pages. See `README.md` for where they come from.

/// The origin in every sample. Replace it in the text, or map it at replay, to use another port.
pub const ORIGIN: &str = "http://127.0.0.1:8640";

/// Searches the catalog for "teapot", in one step.
pub const SEARCH: &str = include_str!("../traces/search.json");

/// Searches for "teapot", opens the result and adds it to the basket.
pub const SEARCH_AND_ADD: &str = include_str!("../traces/search-and-add.json");

/// Signs in with an account and a password.
pub const SIGN_IN: &str = include_str!("../traces/sign-in.json");

/// Presses the second of three Edit buttons and changes that supplier's depot.
pub const EDIT_RECORD: &str = include_str!("../traces/edit-record.json");

/// A bundle: a search for "samovar" whose outcome is `failed`, then one for "kettle" that succeeds.
pub const SESSION: &str = include_str!("../traces/session.json");

/// Every sample, by the stem of its file name.
pub const ALL: &[(&str, &str)] = &[
    ("search", SEARCH),
    ("search-and-add", SEARCH_AND_ADD),
    ("sign-in", SIGN_IN),
    ("edit-record", EDIT_RECORD),
    ("session", SESSION),
];

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    /// The runs of a bundle, or a single export as its own one run.
    fn runs(text: &str) -> Vec<Value> {
        let trace: Value = serde_json::from_str(text).unwrap();
        assert_eq!(trace["schema"], "webbrain-trace/1");
        trace["runs"].as_array().cloned().unwrap_or_else(|| vec![trace])
    }

    #[test]
    fn every_ref_comes_from_the_latest_tree() {
        for (name, text) in ALL {
            for run in runs(text) {
                assert!(run["run"]["tabUrl"].as_str().unwrap().starts_with(ORIGIN), "{name}");
                let mut tree = "";
                for event in run["events"].as_array().unwrap() {
                    if let Some(ref_id) = event["data"]["args"]["ref_id"].as_str() {
                        assert!(tree.contains(&format!("[{ref_id}]")), "{name}: {ref_id}");
                    }
                    tree = event["data"]["result"]["pageContent"].as_str().unwrap_or(tree);
                }
            }
        }
    }
}
