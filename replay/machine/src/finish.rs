//! After the last step: has the page saved everything? Closing it early can lose what every step confirmed.

use std::time::Duration;

use crate::Problem;
use crate::facts::{Download, Page, Query};
use crate::run::Run;

/// How long the page's timers are waited for when a write may still come of them.
const TIMER_PATIENCE: Duration = Duration::from_secs(3);

pub(crate) fn query(run: &Run) -> Query {
    // Asking runs the page's handlers, so it is done only when the answer is all that is left to know.
    let ask = !run.workflow.always_warns_on_close && run.traffic.pending_write().is_none();
    Query { unload: ask, frames: true, ..Query::default() }
}

/// What is still open. `asked` is the query that `page` answers.
pub(crate) fn outstanding(run: &Run, page: &Page, asked: &Query, waited: Duration) -> Option<Problem> {
    if let Some(problem) = run.unanswered_write() {
        return Some(problem);
    }
    if run.downloads.iter().any(|download| !matches!(download, Download::Saved(_))) {
        return Some(Problem::DownloadIncomplete);
    }
    let unasked = !asked.unload && !run.workflow.always_warns_on_close;
    let may_write = run.may_write_soon(page) && waited < TIMER_PATIENCE.min(run.timeout.mul_f32(0.9));
    (page.objects_to_closing || unasked || may_write).then_some(Problem::Unsaved)
}
