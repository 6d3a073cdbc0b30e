//! One call of a workflow's tool.

use std::cell::Cell;
use std::path::Path;
use std::rc::Rc;

use rmcp::model::{CallToolResult, JsonObject};
use serde_json::{Value, json};
use wbc_compiler::scope::web_url;
use wbc_engine::{
    Claim, Code, Consent, Held, Job, Nobody, Operator, Question, RunResult, Settings, Standing, Start, Status,
    ValueError, Values,
};

use super::Server;
use super::offers::{Offer, START_URL};
use crate::args::ValueArgs;
use crate::failure::Failure;
use crate::params::{self, Given};
use crate::runtime;

/// Nobody can be asked, and the caller's word is no approval.
struct Unattended<'a> {
    has_written: &'a Cell<bool>,
}

impl Operator for Unattended<'_> {
    async fn ask(&mut self, _: &Question) -> Option<bool> {
        None
    }

    async fn before_first_write(&mut self) -> Result<(), String> {
        self.has_written.set(true);
        Ok(())
    }
}

fn do_not_call_again(run: i64) -> String {
    format!(
        "DO NOT CALL THIS AGAIN: it may have taken effect, in whole or in part. A person must look at the site, and then at `wbc runs {run}`."
    )
}

impl Server {
    pub async fn call(
        self: Rc<Self>,
        name: &str,
        arguments: JsonObject,
        cancelled: impl Future<Output = ()>,
    ) -> Result<CallToolResult, Failure> {
        let turn = self.turns.acquire().await.map_err(Failure::environment)?;
        let offers = self.offers.now(self.engine.store())?;
        let offer =
            offers.iter().find(|offer| offer.name == name && offer.stands(self.engine.store())).ok_or_else(|| {
                Failure::usage(format_args!("there is no tool {name}"))
                    .hint("a workflow is a tool only while a person's `wbc approve` covers it".to_owned())
            })?;
        let (job, has_written, mut is_cut_off) =
            (self.job(offer, &offers, arguments)?, Cell::new(false), self.is_cut_off.subscribe());
        // After a write, a task that is finished does less harm than one that is left half done.
        let in_time = async {
            cancelled.await;
            if has_written.get() {
                std::future::pending().await
            }
        };
        let interrupt = async {
            tokio::select! { () = in_time => {}, _ = is_cut_off.wait_for(|is| *is) => {} }
        };
        let ran = self.engine.replay(&job, &mut Unattended { has_written: &has_written }, &mut Nobody, interrupt).await;
        drop(turn);
        let server = self.clone();
        tokio::task::spawn_local(async move { server.engine.tidy().await });
        match ran {
            Ok(result) => Ok(answer(&result)),
            Err(Held::Standing { run, standing }) => {
                Err(Failure::usage(format_args!("nothing was sent: run {run}, with the same arguments, is {standing}"))
                    .hint(do_not_call_again(run)))
            }
            Err(held) => Err(held.into()),
        }
    }

    fn job(&self, offer: &Offer, offers: &[Offer], mut arguments: JsonObject) -> Result<Job, Failure> {
        let (workflow, browser) = (offer.workflow(), &self.args.browser);
        let given_start = offer.asks_for_start().then(|| arguments.remove(START_URL)).flatten();
        let start = workflow
            .start
            .url()
            .or(given_start.and_then(|url| web_url(url.as_str()?)).filter(|url| workflow.start.scope.matches(url)));
        let start = start
            .ok_or_else(|| Failure::usage(format_args!("{START_URL} must be of the form {}", workflow.start.scope)))?;
        let (values, codes) = self.values(offer, offers, arguments)?;
        let downloads = runtime::run_folder(&self.args.downloads)?
            .join(format!("call-{}", self.calls.replace(self.calls.get() + 1) + 1));
        Ok(Job {
            codes,
            isolated: true,
            claim: if offer.only_reads() { Claim::New } else { Claim::NewUnlessOpen },
            profile: runtime::profile(browser.profile.as_deref())?,
            ..Job::new(
                workflow.clone(),
                values,
                Settings::new(Start::At(start), browser.timeout, Consent::Workflow),
                downloads,
            )
        })
    }

    /// Sensitive values come from the server's side alone, and the others from the caller alone.
    fn values(&self, offer: &Offer, offers: &[Offer], arguments: JsonObject) -> Result<(Values, Vec<Code>), Failure> {
        let workflow = offer.workflow();
        let is_sensitive = |offer: &Offer, id: &str| {
            offer.workflow().parameters.iter().any(|parameter| parameter.id == id && parameter.sensitive)
        };
        let own_prefix = format!("{}.", offer.name);
        let mut param_from = Vec::new();
        for id in workflow.parameters.iter().filter(|parameter| parameter.sensitive).map(|parameter| &parameter.id) {
            let source = |prefix: &str| {
                self.args
                    .param_from
                    .iter()
                    .find_map(|flag| flag.strip_prefix(prefix).filter(|rest| rest.starts_with(&format!("{id}="))))
            };
            // One site's password must not be typed into another's page.
            let is_shared =
                offers.iter().any(|other| is_sensitive(other, id) && other.workflow().origins() != workflow.origins());
            if is_shared && source(&own_prefix).is_none() {
                let problem =
                    Failure::usage(format_args!("workflows on different sites have a sensitive parameter {id}"));
                return Err(
                    problem.hint(format!("a person must start the server with --param-from {own_prefix}{id}=SOURCE"))
                );
            }
            param_from.extend(source(&own_prefix).or(source("")).map(str::to_owned));
        }
        let secrets_only = wbc_compiler::Workflow {
            parameters: workflow.parameters.iter().filter(|each| each.sensitive).cloned().collect(),
            ..workflow.clone()
        };
        let Given { mut texts, codes, .. } =
            Given::read(&secrets_only, &ValueArgs { param_from, ..ValueArgs::default() })?;
        for (id, value) in arguments {
            match value {
                _ if is_sensitive(offer, &id) => {
                    return Err(Failure::usage(format_args!("{id} is sensitive, so only the server's side gives it")));
                }
                Value::String(text) => drop(texts.insert(id, text.into())),
                Value::Null => {}
                // A number has lost its leading and trailing zeros by now.
                _ => return Err(Failure::usage(format_args!("{id} must be a string"))),
            }
        }
        params::find_files(workflow, &mut texts, Path::new(""))?;
        let values = Values::new(workflow, texts).map_err(|error| {
            let secret = if let ValueError::Missing(ids) = &error {
                ids.iter().find(|id| is_sensitive(offer, id))
            } else {
                None
            };
            Failure::usage(&error)
                .hint(secret.map(|id| format!("a person must start the server with --param-from {id}=keyring:NAME")))
        })?;
        Ok((values, codes))
    }
}

fn answer(result: &RunResult) -> CallToolResult {
    let mut answer = json!({"status": result.status, "outputs": result.outputs, "run": result.run});
    if let Some(folder) = &result.downloads {
        answer["downloads"] = json!(folder);
    }
    let Some(trouble) = result.trouble() else { return CallToolResult::structured(answer) };
    let is_untouched = result.standing == Some(Standing::Untouched) && result.status != Status::Unconfirmed;
    let next = if is_untouched {
        "Nothing was written, so another call is safe.".to_owned()
    } else {
        do_not_call_again(result.run)
    };
    answer["message"] = json!(format!("{trouble}. {next}"));
    CallToolResult::structured_error(answer)
}
