//! Answers the engine's gates: from saved grants, or by asking the person.

use std::collections::HashMap;

use serde_json::json;
use wbc_compiler::json::Loose;
use wbc_engine::{Capability, Operator, Question};

use crate::Home;
use crate::error::Result;
use crate::settings::{ASKS_FIRST, GRANTS, JOBS_ASK_FIRST, Settings};

#[derive(PartialEq)]
pub(crate) struct Grant<'a> {
    pub capability: &'a str,
    pub host: &'a str,
    pub allows: bool,
}

impl Settings {
    pub fn grants(&self) -> impl Iterator<Item = Grant<'_>> {
        self[GRANTS].as_array().into_iter().flatten().filter_map(|grant| {
            Some(Grant {
                capability: grant.text("capability")?,
                host: grant.text("host")?,
                allows: grant["action"] == "allow",
            })
        })
    }

    /// A denial outweighs a grant.
    fn saved_answer(&self, host: &str, capability: Capability) -> Option<bool> {
        let capability = capability.to_string();
        let is_about = |grant: &Grant| {
            grant.capability == capability && grant.host.to_lowercase().trim_start_matches("www.") == host
        };
        self.grants().filter(is_about).map(|grant| grant.allows).min()
    }
}

/// For one turn, or one run of a job.
pub(crate) struct Gatekeeper<'a> {
    home: &'a Home<'a>,
    /// A job asks nobody.
    job: Option<i64>,
    answers: HashMap<(String, Capability), bool>,
    /// The first question that nobody was there for.
    pub unanswered: Option<String>,
}

impl<'a> Gatekeeper<'a> {
    pub fn new(home: &'a Home<'a>, job: Option<i64>) -> Self {
        Self { home, job, answers: HashMap::new(), unanswered: None }
    }

    async fn decide(&mut self, question: &Question) -> Result<Option<bool>> {
        let settings = self.home.settings()?;
        let skips = !settings.is_on(ASKS_FIRST) || (self.job.is_some() && !settings.is_on(JOBS_ASK_FIRST));
        let text = match question {
            Question::Grant { host, capabilities } => {
                let known = |&capability: &Capability| {
                    settings.saved_answer(host, capability).or(self.answers.get(&(host.clone(), capability)).copied())
                };
                let open: Vec<Capability> =
                    capabilities.iter().filter(|capability| known(capability).is_none()).copied().collect();
                return if capabilities.iter().any(|capability| known(capability) == Some(false)) {
                    Ok(Some(false))
                } else if skips || open.is_empty() {
                    Ok(Some(true))
                } else {
                    self.ask_for_grant(host, &open).await
                };
            }
            // Which record to work on is no matter of permission.
            Question::UseOpenTab { page } => {
                format!("The workflow starts on one record's page. Use the open one, {page}?")
            }
            _ if skips => return Ok(Some(true)),
            Question::Submit { host, step, fields } => wbc_engine::words::before_submit(host, step, fields),
            Question::Script { host, code } => format!("  {}\nRun this script on {host}?", code.replace('\n', "\n  ")),
            Question::Dialog { message } => format!("The page asks \"{message}\". Accept?"),
            Question::Chosen { .. } | Question::Step { .. } => format!("Allow this: {question}?"),
        };
        Ok(if self.job.is_none() { self.home.questions.confirm(&text).await } else { None })
    }

    async fn ask_for_grant(&mut self, host: &str, capabilities: &[Capability]) -> Result<Option<bool>> {
        let deeds: Vec<&str> = capabilities.iter().map(|capability| in_words(*capability)).collect();
        let question = format!("Allow the agent to {} {host}? [o]nce, [a]lways, [N]o ", deeds.join(" and "));
        let answer = if self.job.is_none() { self.home.questions.ask_for(&question, true).await } else { None };
        let Some(answer) = answer.map(|answer| answer.trim().to_lowercase()) else { return Ok(None) };
        let for_good = ["a", "always"].contains(&&*answer);
        let allows = for_good || ["o", "once", "y", "yes"].contains(&&*answer);
        self.answers.extend(capabilities.iter().map(|&capability| ((host.to_owned(), capability), allows)));
        if for_good {
            let grant = |capability: &Capability| json!({"action": "allow", "capability": capability.to_string(), "duration": "always", "host": host, "ts": wbc_engine::unix_ms()});
            self.home.change_setting(GRANTS, |grants| {
                grants.as_array_mut().into_iter().for_each(|grants| grants.extend(capabilities.iter().map(grant)));
                Ok(())
            })?;
        }
        Ok(Some(allows))
    }
}

fn in_words(capability: Capability) -> &'static str {
    match capability {
        Capability::Navigate => "go to",
        Capability::Click => "click on",
        Capability::Type => "type on",
        Capability::Download => "download from",
        Capability::Upload => "upload to",
        Capability::NetworkWrite => "fetch from",
        Capability::ExecuteJs => "run scripts on",
        Capability::DevPatch => "restyle",
    }
}

impl Operator for Gatekeeper<'_> {
    async fn ask(&mut self, question: &Question) -> Option<bool> {
        let answer = self
            .decide(question)
            .await
            .inspect_err(|error| self.home.console.note(&format!("error: {error}")))
            .ok()
            .flatten();
        if answer.is_none() {
            self.unanswered.get_or_insert_with(|| question.to_string());
        }
        answer
    }

    async fn before_first_write(&mut self) -> Result<(), String> {
        self.job.map_or(Ok(()), |job| self.home.note_write(job).map_err(|error| error.to_string()))
    }
}
