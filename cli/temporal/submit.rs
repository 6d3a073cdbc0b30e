//! The batch's side: a row is noted in the journal, started under its stable id, and waited for.

use std::collections::HashMap;

use secrecy::ExposeSecret;
use temporalio_client::errors::{WorkflowGetResultError, WorkflowStartError};
use temporalio_client::{Client, WorkflowIdReusePolicy, WorkflowStartOptions};
use wbc_compiler::Workflow;
use wbc_compiler::workflow::ParameterKind;
use wbc_engine::{Ending, Handover, Held, Job, RunResult, Standing, Start, Store};

use super::TemporalArgs;
use super::definitions::{Marker, WbcRow};
use super::envelope::{Order, Receipt, SharedKey};
use crate::batch::Input;
use crate::failure::Failure;
use crate::params::Texts;

pub struct Workers<'a> {
    args: &'a TemporalArgs,
    client: Client,
    key: SharedKey,
    /// By each row's number in the file.
    ids: HashMap<u64, String>,
}

/// Before anything is asked or sent.
pub fn check(workflow: &Workflow, input: &Input<'_>, args: &crate::args::RunArgs) -> Result<(), Failure> {
    SharedKey::from_environment()?;
    if args.browser.which.is_given() || args.browser.headed || args.reports.screenshots {
        return Err(Failure::usage(
            "with --temporal the workers have the browsers, so --browser, --cdp, --headed and --screenshots do not apply",
        ));
    }
    if let Some(file) = workflow.parameters.iter().find(|parameter| parameter.kind == ParameterKind::File) {
        return Err(Failure::usage(format_args!("{} is a file on this machine, which workers cannot read", file.id)));
    }
    input.codes().first().map_or(Ok(()), |code| {
        Err(Failure::usage(format_args!("the one-time code {} would expire in the queue", code.id)))
    })
}

impl<'a> Workers<'a> {
    /// The same task, site and key columns give the same ids on any machine.
    pub async fn connect(args: &'a TemporalArgs, task: &str, input: &Input<'_>) -> Result<Self, Failure> {
        let (key, site, mut seen) = (SharedKey::from_environment()?, input.site(), HashMap::new());
        let id = |row: &crate::rows::Row| {
            let identity = input.identity(row);
            let id = key.id([task, &site].into_iter().chain(identity.iter().map(String::as_str)));
            // Two identical rows are two rows.
            let occurrence: &mut u32 = seen.entry(id.clone()).or_default();
            *occurrence += 1;
            (row.number, format!("{id}-{occurrence}"))
        };
        let ids = input.rows().iter().map(id).collect();
        Ok(Self { args, client: args.connect().await?, key, ids })
    }

    /// A row that is not heard back from stays in doubt, and the next batch asks for its result.
    pub async fn replay(
        &self,
        store: &Store,
        job: &Job,
        (line, texts): (u64, Texts),
        profile: Option<String>,
        interrupt: impl Future<Output = ()>,
    ) -> Result<Result<RunResult, Held>, Failure> {
        let service = format!("{} {}", self.args.address()?, self.args.namespace);
        let handover = match store.hand_over(job, &service, &self.ids[&line]) {
            Ok(handover) => handover,
            Err(held) => return Ok(Err(held)),
        };
        let Start::At(start) = &job.settings.start else { unreachable!("each row has a start page") };
        let values = texts.iter().map(|(id, text)| (id.clone(), text.expose_secret().to_owned())).collect();
        let order = Order {
            workflow: job.workflow.clone(),
            values,
            start: start.to_string(),
            timeout: job.settings.timeout,
            dry_run: job.settings.dry_run,
            profile,
        };
        let Handover { run, id } = &handover;
        let receipt = tokio::select! {
            receipt = self.receipt(id, &order) => receipt?,
            () = interrupt => return Ok(Err(Held::Standing { run: *run, standing: Standing::Running })),
        };
        match receipt {
            Some(Receipt::Ended { result, entries, started_at }) => {
                let standing = store.take_back(&handover, job, Ending::Ran(&result, &entries))?;
                Ok(Ok(RunResult { run: *run, standing: Some(standing), started_at, ..*result }))
            }
            Some(Receipt::Lost) => {
                Ok(Err(Held::Standing { run: *run, standing: store.take_back(&handover, job, Ending::Lost)? }))
            }
            None => {
                store.take_back(&handover, job, Ending::NotRun)?;
                Err(Failure::environment(format_args!(
                    "no worker could run row {line}, and nothing of it was sent; see the workers' logs for {id}"
                ))
                .hint("a batch and its workers need the same WBC_TEMPORAL_KEY".to_owned()))
            }
        }
    }

    /// `None` if it has ended without a write, and can no longer make one.
    async fn receipt(&self, id: &str, order: &Order) -> Result<Option<Receipt>, Failure> {
        let options =
            WorkflowStartOptions::new(&self.args.queue, id).id_reuse_policy(WorkflowIdReusePolicy::RejectDuplicate);
        match self.client.start_workflow(WbcRow::run, self.key.seal(id, order), options.build()).await {
            Ok(_) | Err(WorkflowStartError::AlreadyStarted { .. }) => {}
            Err(error) => return Err(Failure::environment(error)),
        }
        match self.client.get_workflow_handle::<WbcRow>(id).get_result(Default::default()).await {
            Ok(sealed) => Ok(Some(self.key.open(id, &sealed).unwrap_or(Receipt::Lost))),
            Err(error @ WorkflowGetResultError::Rpc(_)) => Err(Failure::environment(error)),
            Err(_) => Ok((!Marker { client: &self.client, row: id }.take().await.map_err(Failure::environment)?)
                .then_some(Receipt::Lost)),
        }
    }
}
