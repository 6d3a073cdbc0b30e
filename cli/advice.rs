//! What a person can do next about a run.

use url::Url;
use wbc_compiler::Workflow;
use wbc_compiler::scope::ANY_RECORD;
use wbc_compiler::workflow::Start;
use wbc_engine::{SettleError, Standing, StoredRun};

use crate::listing::shell_word;

/// The address of a step's page, where its scope gives one.
pub fn page_of(workflow: &Workflow, index: usize) -> Option<Url> {
    let scope = workflow.steps.get(index)?.scope.clone()?;
    Start { scope, ..workflow.start }.url()
}

/// The next command for a run, from its standing alone.
pub fn what_next(run: i64, standing: Standing) -> Option<String> {
    match standing {
        Standing::Doubtful(step) => Some(format!(
            "see on the site whether step {} took effect, then say `wbc settle {run} done` or `wbc settle {run} not-done`",
            step + 1
        )),
        Standing::PartlyDone(_) => {
            Some(format!("`wbc runs {run}` shows what is done, and how to go on without repeating it"))
        }
        _ => None,
    }
}

pub fn by_hand(run: i64) -> String {
    format!(
        "finish it by hand and say `wbc settle {run} finished`; or, if none of its work is on the site, say `wbc settle {run} undone`"
    )
}

pub fn advice(run: &StoredRun) -> Vec<String> {
    let id = run.id;
    match (run.standing, &run.workflow) {
        _ if run.is_away => vec![SettleError::Away(id).to_string()],
        (Standing::PartlyDone(_), _) if run.is_task() => vec![by_hand(id)],
        (Standing::Untouched, _) if run.is_task() => Vec::new(),
        (Standing::Untouched, _) if run.line.is_some() => vec!["the same `wbc batch` command sends it".to_owned()],
        (Standing::Untouched, Some(_)) => vec![format!(
            "`wbc resume {id}`, with the same values, starts it again; for other values, use `wbc replay`"
        )],
        (Standing::PartlyDone(next), Some(workflow)) => {
            let family = || workflow.steps.get(next)?.scope.as_ref().map(ToString::to_string);
            let page = page_of(workflow, next).map(String::from).or_else(family);
            let record = page
                .as_ref()
                .is_some_and(|page| page.contains(ANY_RECORD))
                .then_some(", with the run's own record for :id,");
            let (page, record) = (page.map_or("URL".to_owned(), |page| shell_word(&page)), record.unwrap_or_default());
            let go_on = match run.progress().check_continuing(next) {
                Ok(()) => format!(
                    "if step {} can start on a page loaded anew, go on with `wbc resume {id} --start-url {page}`{record} and its values",
                    next + 1
                ),
                Err(lost) => format!("it cannot be resumed: {lost}"),
            };
            vec![go_on, by_hand(id)]
        }
        (standing, _) => what_next(id, standing).into_iter().collect(),
    }
}
