//! The pages that `bench/workloads.mjs` describes.

use std::time::Duration;

use super::layout::{page, render};
use crate::reply::Reply;

const API_LATENCY: Duration = Duration::from_millis(30);
const ELEMENTS_IN_LEDGER_ROW: usize = 10;

/// One page of the `pages` workload. Its field is named after its slug.
struct Stage {
    slug: &'static str,
    title: &'static str,
    label: &'static str,
    button: &'static str,
}

const STAGES: [Stage; 5] = [
    Stage { slug: "sender", title: "Who is sending", label: "Sender", button: "Choose the cargo" },
    Stage { slug: "cargo", title: "What is inside", label: "Cargo", button: "Choose the route" },
    Stage { slug: "destination", title: "Where it goes", label: "Destination", button: "Choose the carrier" },
    Stage { slug: "carrier", title: "Who takes it", label: "Carrier", button: "Add a reference" },
    Stage { slug: "reference", title: "How to trace it", label: "Reference", button: "Book the shipment" },
];

pub(super) fn read(segments: &[&str]) -> Option<Reply> {
    match segments {
        ["form"] => Some(page("Open a trade account", include_str!("../../site/bench/form.html"))),
        ["form", "done"] => Some(page("Application received", "")),
        ["pages", "done"] => Some(page("Shipment booked", "")),
        ["pages", slug] => STAGES.iter().find(|stage| stage.slug == *slug).map(|stage| {
            let pieces = [("slug", stage.slug), ("label", stage.label), ("button", stage.button)];
            page(stage.title, &render(include_str!("../../site/bench/stage.html"), &pieces))
        }),
        ["large"] => Some(ledger("large", 5_000)),
        ["huge"] => Some(ledger("huge", 50_000)),
        ["large" | "huge", "done"] => Some(page("Entry booked", "")),
        ["spa"] => Some(page("Stocktake", include_str!("../../site/bench/spa.html"))),
        _ => None,
    }
}

pub(super) fn write(segments: &[&str]) -> Option<Reply> {
    match segments {
        ["form"] => Some(Reply::redirect("/bench/form/done")),
        ["pages", slug] => {
            let current = STAGES.iter().position(|stage| stage.slug == *slug)?;
            let next = STAGES.get(current + 1).map_or("done", |stage| stage.slug);
            Some(Reply::redirect(format!("/bench/pages/{next}")))
        }
        [size @ ("large" | "huge")] => Some(Reply::redirect(format!("/bench/{size}/done"))),
        ["spa", _] => Some(Reply::text("application/json", r#"{"saved":true}"#).delay(API_LATENCY)),
        _ => None,
    }
}

/// A table of that many elements, then a form. It comes last so that no tool gains by stopping at its first match.
fn ledger(slug: &str, elements: usize) -> Reply {
    let row =
        |number: usize| render(include_str!("../../site/bench/ledger-row.html"), &[("number", &number.to_string())]);
    let rows: String = (1..=elements / ELEMENTS_IN_LEDGER_ROW).map(row).collect();
    page("Stock ledger", &render(include_str!("../../site/bench/ledger.html"), &[("slug", slug), ("rows", &rows)]))
}
