//! The frame that every built-in page shares.

use crate::reply::{HTML, Reply};
use crate::template::fill;

/// A page whose title and main heading are `title`.
pub(super) fn page(title: &str, content: &str) -> Reply {
    Reply::text(HTML, render(include_str!("../../site/layout.html"), &[("title", title), ("content", content)]))
}

/// Fills a template with pieces of HTML. The caller escapes whatever came from a request.
pub(super) fn render(template: &str, pieces: &[(&str, &str)]) -> String {
    fill(template, |name| {
        let (_, html) = pieces.iter().find(|(key, _)| *key == name).expect("a piece for every placeholder");
        (*html).to_owned()
    })
}
