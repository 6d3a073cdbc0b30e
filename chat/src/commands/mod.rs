//! Carries out a message: a command, a prompt, or a command with a prompt after it.

mod capture;
mod exports;
mod jobs;
mod state;
mod syntax;
mod table;
mod workflows;

use std::path::PathBuf;

use wbc_engine::Session;

use self::syntax::Line;
pub use self::syntax::{SyntaxError, completions};
pub(crate) use self::syntax::{is_command, unquoted};
use self::table::Verb;
use crate::conversation::{Conversation, Mode};
use crate::error::Result;
use crate::settings::ASKS_FIRST;
use crate::{Chat, ChatError, compaction, files};

const PLAN: &str = "Do nothing yet. Read what you need, and give a plan in numbered steps for this: ";

impl Chat<'_> {
    pub(crate) async fn take_message(&self, session: &mut Session<'_>, message: &str) -> Result<()> {
        if !is_command(message) {
            return self.send(session, message, "").await;
        }
        let (line, home) = (syntax::parse(message)?, self.home);
        let switch = |mode| self.change(|conversation| conversation.mode = mode);
        match line.verb {
            Verb::Ask | Verb::Plan => switch(Mode::Ask)?,
            Verb::Act => switch(Mode::Act)?,
            Verb::Dev => switch(Mode::Dev)?,
            Verb::AllowApi => {
                self.change(|conversation| conversation.allows_api = true)?;
                home.console.note("In Act and Dev, fetch_url may now send POST, PUT, PATCH and DELETE, until /reset.");
            }
            Verb::SkipPermissions => self.skip_permissions()?,
            Verb::Foreground => session.bring_to_front().await?,
            Verb::Compact => self.compact().await?,
            _ => return self.take_command(session, &line).await,
        }
        self.send(session, line.text, if line.verb == Verb::Plan { PLAN } else { "" }).await
    }

    async fn take_command(&self, session: &mut Session<'_>, line: &Line<'_>) -> Result<()> {
        match (line.verb, line.first()) {
            (Verb::Open, _) => Ok(session.show(Some(web_address(line.text)?)).await?),
            (Verb::Workflow, ("run", name)) => {
                self.check_no_lesson()?;
                self.run_workflow(session, self.home.engine.store().revision(name, None)?.workflow).await
            }
            (Verb::Workflow, ("import" | "file", _)) => self.import_workflow(line).await,
            (Verb::Teach, flag) => self.teach(session, flag).await,
            (Verb::Schedule, (flag, _)) if !jobs::MANAGING.contains(&flag) => self.schedule(session, line).await,
            (Verb::Watch, _) => self.watch(session, line),
            (Verb::Record, _) => self.record(session, line).await,
            (Verb::Import, _) => self.import_settings(line).await,
            (Verb::Reset, _) => {
                let Conversation { id, .. } = self.conversation.take();
                self.latest_task.take();
                id.map_or(Ok(()), |id| self.home.delete_conversation(id))
                    .map(|()| self.home.console.note("This is a new conversation."))
            }
            (Verb::Exit, _) => {
                self.is_over.set(true);
                Ok(())
            }
            (verb, _) => {
                if verb == Verb::Screenshot {
                    self.camera.replace(Some(session.camera().await?));
                }
                self.take_without_tab(line).await
            }
        }
    }

    /// One that needs the tab, or may ask something, waits for the run's end.
    pub(crate) async fn take_during_run(&self, message: &str) -> Result<()> {
        let line = syntax::parse(message)?;
        let waits = match (line.verb, line.first().0) {
            _ if !line.works_during_run => return Err(ChatError::NotNow("a run is under way; Ctrl-C stops it")),
            (Verb::SkipPermissions, _) => self.skip_permissions().map(|()| !line.text.is_empty())?,
            (Verb::Workflow, "run" | "import" | "file" | "save") => true,
            (Verb::Schedule, flag) if !jobs::MANAGING.contains(&flag) => true,
            _ => return self.take_without_tab(&line).await,
        };
        if waits {
            self.deferred.borrow_mut().push_back(message.to_owned());
            self.home.console.note("That follows when this run has ended.");
        }
        Ok(())
    }

    async fn take_without_tab(&self, line: &Line<'_>) -> Result<()> {
        let shown = match line.verb {
            Verb::Help => syntax::help(line.text)?,
            Verb::Screenshot => self.screenshot(line.has("full-page")).await?,
            Verb::Workflow => self.manage_workflows(line.first())?,
            Verb::Schedule => self.manage_jobs(line.first())?,
            Verb::Export => self.export(line)?,
            Verb::Traces => self.manage_traces(line.first())?,
            _ => self.manage_state(line)?,
        };
        self.home.console.show(&shown);
        Ok(())
    }

    fn skip_permissions(&self) -> Result<()> {
        self.home.set(ASKS_FIRST, false)?;
        self.home
            .console
            .note("Nothing is asked before an action from now on, in any chat or job. /permissions --ask undoes this.");
        self.home.questions.grant_what_waits();
        Ok(())
    }

    async fn compact(&self) -> Result<()> {
        let provider = self.home.settings()?.provider()?;
        let mut model = wbc_agent::model::Model::new(provider.config);
        let count = tokio::select! {
            count = compaction::compact(&self.conversation, &mut model, provider.window) => count?,
            () = self.home.console.interrupt() => return Err(ChatError::Declined),
        };
        self.home.console.note(&if count > 0 {
            format!("Compacted {count} earlier messages.")
        } else {
            "There is nothing to compact.".to_owned()
        });
        self.change(|_| {})
    }

    /// The value of `--file`, or else the one that the person gives now.
    async fn path(&self, line: &Line<'_>) -> Result<PathBuf> {
        let typed = match line.value("file").filter(|path| !path.is_empty()) {
            Some(path) => Some(path.to_owned()),
            None => self.home.questions.ask("The file's path: ").await.filter(|path| !path.trim().is_empty()),
        };
        Ok(files::typed_path(unquoted(typed.ok_or(SyntaxError::NoValue("file", "path"))?.trim())))
    }
}

fn web_address(text: &str) -> Result<url::Url> {
    wbc_compiler::scope::web_url(text)
        .ok_or_else(|| ChatError::invalid("an address", "whole, from http:// or https:// on"))
}

fn listed(lines: impl IntoIterator<Item = String>, if_none: &str) -> String {
    Some(lines.into_iter().collect::<Vec<_>>().join("\n"))
        .filter(|text| !text.is_empty())
        .unwrap_or_else(|| if_none.to_owned())
}
