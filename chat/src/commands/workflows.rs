//! `/workflow` and `/teach`.

use wbc_compiler::workflow::{self, FILE_SUFFIX};
use wbc_compiler::{Options, Workflow, text};
use wbc_engine::Session;

use super::{Line, SyntaxError, listed};
use crate::agent::trace;
use crate::error::Result;
use crate::{Chat, ChatError, files};

fn in_a_line(workflow: &Workflow) -> String {
    let ids: Vec<&str> = workflow.parameters.iter().map(|parameter| parameter.id.as_str()).collect();
    let takes = if ids.is_empty() { String::new() } else { format!(", takes {}", ids.join(", ")) };
    format!(
        "\"{}\" ({}): {} on {}{takes}",
        workflow.name,
        workflow.id,
        wbc_engine::words::count(workflow.steps.len(), "step"),
        workflow.start.scope.origin
    )
}

impl Chat<'_> {
    /// Gives what to show.
    pub(super) fn manage_workflows(&self, flag: (&str, &str)) -> Result<String> {
        let store = self.home.engine.store();
        match flag {
            ("save", name) => {
                let run = self.latest_task.borrow().clone().map(Vec::from_iter);
                let runs = run.map_or_else(|| self.stored_traces(), Ok)?;
                if runs.is_empty() {
                    return Err(ChatError::NotNow("the last turn that acted did not end in success, or there is none"));
                }
                self.save_workflow(name, &trace::bundle(0, runs))
            }
            ("delete", name) => Ok(store.delete(name).map(|()| format!("Deleted \"{name}\"."))?),
            ("export", name) => {
                let workflow = store.revision(name, None)?.workflow;
                let path = files::write(
                    text::file_name(&workflow.name).trim_end_matches(FILE_SUFFIX),
                    FILE_SUFFIX,
                    workflow.to_json(),
                )?;
                Ok(format!("Wrote {}", path.display()))
            }
            _ => Ok(listed(store.library()?.iter().map(|saved| in_a_line(&saved.workflow)), "The library is empty.")),
        }
    }

    pub(super) async fn import_workflow(&self, line: &Line<'_>) -> Result<()> {
        if !line.has("import") {
            return Err(SyntaxError::Needs("--file", "--import before it").into());
        }
        let workflow = Workflow::read(&files::read(&self.path(line).await?, workflow::MAX_BYTES)?)?;
        self.home
            .console
            .show(&format!("Imported {}", in_a_line(&self.home.engine.store().import(workflow)?.workflow)));
        Ok(())
    }

    pub(super) async fn teach(&self, session: &mut Session<'_>, flag: (&str, &str)) -> Result<()> {
        let note = match (flag, session.lesson_actions()) {
            (("start", name), None) => {
                session.begin_lesson().await?;
                self.lesson.replace(Some(name.to_owned()));
                "Recording. Do the task in the browser, then give /teach --end.".to_owned()
            }
            (("start", _), Some(_)) => return self.check_no_lesson(),
            (_, None) => "Nothing is being taught. Begin with /teach --start NAME.".to_owned(),
            (("end", _), _) => return self.end_lesson(session).await,
            (("cancel", _), _) => {
                self.lesson.take();
                session.end_lesson().await;
                "The demonstration is dropped.".to_owned()
            }
            (_, Some(actions)) => format!("Actions so far: {actions}"),
        };
        self.home.console.note(&note);
        Ok(())
    }

    /// A demonstration that does not compile is written to a file, so that it is not lost.
    pub(crate) async fn end_lesson(&self, session: &mut Session<'_>) -> Result<()> {
        let (name, has_actions) = (self.lesson.take().unwrap_or_default(), session.lesson_actions() > Some(0));
        let trace = session
            .end_lesson()
            .await
            .filter(|_| has_actions)
            .ok_or(ChatError::NotNow("nothing was done in the browser, so nothing is saved"))?;
        let saved = self.save_workflow(&name, &trace);
        if saved.is_err() {
            let path = files::write("wbc-demonstration", ".json", trace)?;
            self.home.console.note(&format!("The demonstration is in {}, for `wbc compile`.", path.display()));
        }
        saved.map(|saved| self.home.console.show(&saved))
    }

    pub(super) fn check_no_lesson(&self) -> Result<()> {
        self.lesson.borrow().as_ref().map_or(Ok(()), |_| {
            Err(ChatError::NotNow("a demonstration is being recorded; give /teach --end or /teach --cancel first"))
        })
    }

    fn save_workflow(&self, name: &str, trace: &str) -> Result<String> {
        let compiled =
            wbc_compiler::compile(trace.as_bytes(), &Options { name: Some(name.to_owned()), ..Options::default() })?;
        let workflow = self.home.engine.store().import(compiled.workflow)?.workflow;
        Ok(format!("Saved {}\nRun it with: /workflow --run {}", in_a_line(&workflow), workflow.name))
    }
}
