//! `/schedule` and `/watch`.

use wbc_engine::Session;

use super::{Line, SyntaxError, listed, web_address};
use crate::error::Result;
use crate::jobs::{Job, Repeat, Watch, Work, timing};
use crate::settings::ASKS_FIRST;
use crate::{Chat, ChatError};

/// The flags of `/schedule` that add no job.
pub(super) const MANAGING: [&str; 3] = ["list", "cancel", "resume"];
const WHEN: [&str; 4] = ["in", "at", "every", "cron"];

impl Chat<'_> {
    /// Gives what to show.
    pub(super) fn manage_jobs(&self, (flag, id): (&str, &str)) -> Result<String> {
        match flag {
            "cancel" => self.home.cancel_job(id).map(|()| format!("Job {id} is cancelled.")),
            "resume" => self.home.resume_job(id).map(|()| format!("Job {id} is due now.")),
            _ => Ok(listed(self.home.jobs()?.iter().map(ToString::to_string), "There are no jobs.")),
        }
    }

    pub(super) async fn schedule(&self, session: &Session<'_>, line: &Line<'_>) -> Result<()> {
        [["in", "at"], ["every", "cron"], ["read-only", "workflow"]]
            .iter()
            .try_for_each(|flags| line.at_most_one(flags))?;
        let questions = &self.home.questions;
        let mut url = line.value("url").map(web_address).transpose()?;
        let work = match line.value("workflow") {
            Some(_) if !line.text.is_empty() => return Err(SyntaxError::StrayText("schedule").into()),
            Some(name) => self.workflow_to_schedule(name, line, url.is_some()).await?,
            None if line.has("param-from") => return Err(SyntaxError::Needs("--param-from", "--workflow").into()),
            None => {
                let prompt = if line.text.is_empty() {
                    questions.ask("What is to be done? ").await.unwrap_or_default()
                } else {
                    line.text.to_owned()
                };
                if prompt.trim().is_empty() {
                    return Err(SyntaxError::Needs("/schedule", "a prompt or --workflow").into());
                }
                url = Some(
                    url.or(session.address())
                        .ok_or(ChatError::NotNow("no page is open; say where to start with --url"))?,
                );
                Work::Prompt { prompt, acts: !line.has("read-only") }
            }
        };
        let answer;
        let mut when: Vec<(&str, &str)> = WHEN.into_iter().filter_map(|flag| Some((flag, line.value(flag)?))).collect();
        if when.is_empty() {
            answer = questions
                .ask("When? (in 10m, at 14:30, every 2h or cron 0 9 * * 1-5) ")
                .await
                .unwrap_or_default()
                .to_lowercase();
            let given = answer.trim().split_once(' ').filter(|(word, _)| WHEN.contains(word));
            when.push(given.ok_or(SyntaxError::Needs("/schedule", "a time: --in, --at, --every or --cron"))?);
        }
        let (due, repeat) = timing::read(&when, &jiff::ZonedDateTime::now())?;
        self.add_job(work, url, due, repeat)
    }

    /// Nobody is there to ask when it runs, so its consent and its values are settled now.
    async fn workflow_to_schedule(&self, name: &str, line: &Line<'_>, has_url: bool) -> Result<Work> {
        let store = self.home.engine.store();
        let workflow = store.revision(name, None)?.workflow;
        let sources: Vec<String> = line.values("param-from").map(str::to_owned).collect();
        if workflow.start.url().is_none() && !has_url {
            return Err(ChatError::NotNow("the workflow starts on one record's page; say which with --url"));
        }
        match self.home.console.values(&workflow, &Default::default(), &sources) {
            Err(ChatError::Value(error)) => {
                return Err(ChatError::Source(format!(
                    "{error}; a job stores no value, so give --param-from ID=keyring:NAME or ID=env:VARIABLE"
                )));
            }
            other => drop(other?),
        }
        if store.approval_of(&workflow)?.is_none() && self.home.settings()?.is_on(ASKS_FIRST) {
            let question = format!(
                "Let \"{}\", exactly as it is now, run on {} without asking?",
                workflow.name, workflow.start.scope.origin
            );
            match self.home.questions.confirm(&question).await {
                Some(true) => drop(store.approve(&workflow, &workflow, &workflow.id)?),
                Some(false) => return Err(ChatError::Declined),
                None => return Err(ChatError::NotNow("a scheduled workflow needs `wbc approve` first")),
            }
        }
        Ok(Work::Workflow { id: workflow.id, name: workflow.name, sources })
    }

    pub(super) fn watch(&self, session: &Session<'_>, line: &Line<'_>) -> Result<()> {
        line.at_most_one(&["long", "short"])?;
        let is_beep = |word: &&str| word.eq_ignore_ascii_case("/beep");
        let beeps = line.text.split_whitespace().next_back().filter(is_beep).is_some();
        let condition = line.text[..line.text.len() - if beeps { "/beep".len() } else { 0 }].trim().to_owned();
        let seconds = line.value("secs").unwrap_or("60").parse().ok().filter(|seconds| (30..=120).contains(seconds));
        let seconds = seconds.ok_or_else(|| ChatError::invalid("--secs", "a whole number from 30 to 120"))?;
        if condition.split_whitespace().any(|word| is_beep(&word)) {
            return Err(ChatError::invalid("/beep", "given once, at the end"));
        } else if condition.is_empty() {
            return Err(SyntaxError::Needs("/watch", "a condition").into());
        } else if !beeps && (line.has("long") || line.has("short")) {
            return Err(SyntaxError::Needs("a tone", "/beep at the end").into());
        }
        self.home.settings()?.provider()?;
        let url = session.address().ok_or(ChatError::NotNow("no page is open to watch; see /open"))?;
        let beeps = beeps.then_some(2 + usize::from(line.has("long")) - usize::from(line.has("short")));
        let watch = Watch { condition, keeps_on: line.has("keep"), beeps, baseline: None, alerts: Vec::new() };
        self.add_job(Work::Watch(watch), Some(url), wbc_engine::unix_ms(), Repeat::Every { seconds })
    }

    fn add_job(&self, work: Work, url: Option<url::Url>, due: u64, repeat: Repeat) -> Result<()> {
        if url.as_ref().is_some_and(|url| self.hidden.borrow().show_in(url.as_str())) {
            return Err(ChatError::NotNow(
                "the page's address holds a workflow's value, and a job would store it; open another address",
            ));
        }
        let profile = self.home.options.profile.as_ref().map(|profile| profile.name.clone());
        let added = self.home.add_job(
            Job { work, url: url.map(Into::into), repeat, profile, failures: 0, last_result: String::new() },
            due,
        )?;
        self.home.console.show(&added.to_string());
        self.home.console.note("It runs while a chat is open at a terminal, or under `wbc daemon`.");
        Ok(())
    }
}
