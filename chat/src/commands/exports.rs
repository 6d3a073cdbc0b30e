//! `/export`, `/import` and `/traces`.

use serde_json::Value;
use wbc_compiler::export::{self, Format};

use super::{Line, SyntaxError, listed};
use crate::agent::trace;
use crate::database::from_json;
use crate::error::Result;
use crate::settings::{Settings, TRACING};
use crate::{Chat, ChatError, files};

impl Chat<'_> {
    /// Gives what to show.
    pub(super) fn export(&self, line: &Line<'_>) -> Result<String> {
        let (kind, ending, content) = match line.first().0 {
            "" => ("chat", ".md", self.conversation.borrow().to_markdown()),
            "config" => ("config", ".json", self.home.settings()?.to_snapshot()),
            _ if !line.has("traces") => return Err(SyntaxError::Needs("--full", "--traces").into()),
            _ => {
                let runs = Some(self.stored_traces()?).filter(|runs| !runs.is_empty());
                let runs = runs.ok_or(ChatError::NotNow(
                    "this conversation has no traces; /traces --on stores those of later turns",
                ))?;
                let json = trace::bundle(self.conversation.borrow().id.unwrap_or_default(), runs);
                let as_markdown = || export::convert(json.as_bytes(), Format::Markdown);
                if line.has("full") { ("traces", ".json", json) } else { ("traces", ".md", as_markdown()?) }
            }
        };
        let path = files::write(&format!("webbrain-{kind}-{}", wbc_engine::unix_ms()), ending, content)?;
        Ok(format!(
            "Wrote {}{}",
            path.display(),
            if kind == "config" { ", which holds your API keys in plain text" } else { "" }
        ))
    }

    pub(super) async fn import_settings(&self, line: &Line<'_>) -> Result<()> {
        let file = if line.text.is_empty() {
            files::read(&self.path(line).await?, Settings::MAX_BYTES)?
        } else {
            line.text.into()
        };
        let (new, now) = (Settings::from_snapshot(&file)?, self.home.settings()?);
        let mut warnings = new.loosened_from(&now);
        let lost = now.memories().iter().filter(|memory| !new.memories().contains(memory)).count();
        warnings
            .extend((lost > 0).then(|| format!("wb_user_memory_v1: records of the memory that would be lost: {lost}")));
        if !warnings.is_empty() {
            self.home.console.note(&format!("This import loosens safety settings:\n  {}", warnings.join("\n  ")));
            match if line.has("yes") { Some(true) } else { self.home.questions.confirm("Import it?").await } {
                Some(true) => {}
                Some(false) => return Err(ChatError::Declined),
                None => {
                    return Err(ChatError::NotDone(
                        "nothing was imported; /import --yes agrees to these".into(),
                        wbc_engine::Status::Denied,
                    ));
                }
            }
        }
        self.home.replace_settings(new).map(|()| self.home.console.show("The settings are replaced."))
    }

    /// Gives what to show.
    pub(super) fn manage_traces(&self, flag: (&str, &str)) -> Result<String> {
        let database = &self.home.database;
        match flag {
            ("on", _) => self
                .home
                .set(TRACING, true)
                .map(|()| "Each turn's trace is stored from now on, with what the agent typed and read.".to_owned()),
            ("off", _) => self
                .home
                .set(TRACING, false)
                .map(|()| "No more traces are stored. /traces --delete all removes the earlier ones.".to_owned()),
            ("delete", which) => {
                let count = database.execute("DELETE FROM traces WHERE lower(?1) = 'all' OR id = ?1", [which])?;
                if count == 0 && !which.eq_ignore_ascii_case("all") {
                    return Err(ChatError::unknown("trace", which));
                }
                crate::database::purge(database).map(|()| format!("Traces deleted: {count}"))
            }
            _ => {
                let select = "SELECT id, json ->> '$.run.status', json ->> '$.run.userMessage' FROM traces WHERE conversation = ? ORDER BY id";
                let traces: Vec<(i64, String, String)> = database.all(select, [self.conversation.borrow().id])?;
                let lines = traces.into_iter().map(|(id, status, request)| {
                    format!("{id}  {status}  {}", wbc_compiler::text::clean(&request, 80))
                });
                Ok(listed(
                    lines,
                    if self.home.settings()?.is_on(TRACING) {
                        "There are no traces yet."
                    } else {
                        "There are no traces, and tracing is off."
                    },
                ))
            }
        }
    }

    /// Of this conversation, oldest first.
    pub(super) fn stored_traces(&self) -> Result<Vec<Value>> {
        let stored: Vec<(String,)> = self
            .home
            .database
            .all("SELECT json FROM traces WHERE conversation = ? ORDER BY id", [self.conversation.borrow().id])?;
        stored.iter().map(|(json,)| from_json(json)).collect()
    }
}
