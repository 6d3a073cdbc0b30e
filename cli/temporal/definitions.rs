//! The two Temporal workflows and the activity.

use std::sync::Arc;
use std::time::Duration;

use temporalio_client::errors::{WorkflowInteractionError, WorkflowStartError};
use temporalio_client::{Client, RetryPolicy, WorkflowIdReusePolicy, WorkflowStartOptions};
use temporalio_common::error::ApplicationFailure;
use temporalio_macros::{activities, workflow, workflow_methods};
use temporalio_sdk::activities::{ActivityContext, ActivityError};
use temporalio_sdk::{ActivityOptions, WorkflowContext, WorkflowResult};
use tokio::sync::{mpsc, oneshot};
use wbc_engine::Handover;

/// Much longer than its row can live, whatever the namespace retains.
const MARKER_LIFE: Duration = Duration::from_hours(30 * 24);
/// No worker polls it.
const MARKER_QUEUE: &str = "wbc-markers";
const LOST_AFTER: Duration = Duration::from_secs(10);
const MOST_ATTEMPTS: u32 = 8;

#[workflow]
#[derive(Default)]
pub struct WbcRow;

#[workflow_methods]
impl WbcRow {
    /// From a sealed order to a sealed receipt.
    #[run]
    pub async fn run(context: &mut WorkflowContext<Self>, order: String) -> WorkflowResult<String> {
        let options = ActivityOptions::with_schedule_to_close_timeout(Handover::LIFE)
            .heartbeat_timeout(LOST_AFTER)
            .do_not_eagerly_execute(true)
            .retry_policy(RetryPolicy::builder().maximum_attempts(MOST_ATTEMPTS).build());
        Ok(context.execute_activity(Desk::replay, order, options.build()).await?)
    }
}

#[workflow]
#[derive(Default)]
pub struct WbcWriteMarker;

#[workflow_methods]
impl WbcWriteMarker {
    #[run]
    pub async fn run(_context: &mut WorkflowContext<Self>) -> WorkflowResult<()> {
        Ok(())
    }
}

/// Whether any attempt at a row has been allowed to write.
pub struct Marker<'a> {
    pub client: &'a Client,
    pub row: &'a str,
}

impl Marker<'_> {
    fn id(&self) -> String {
        format!("{}-write", self.row)
    }

    /// `true` for one caller at most.
    pub async fn take(&self) -> Result<bool, WorkflowStartError> {
        let options = WorkflowStartOptions::new(MARKER_QUEUE, self.id())
            .id_reuse_policy(WorkflowIdReusePolicy::RejectDuplicate)
            .execution_timeout(MARKER_LIFE);
        match self.client.start_workflow(WbcWriteMarker::run, (), options.build()).await {
            Err(WorkflowStartError::AlreadyStarted { .. }) => Ok(false),
            started => started.map(|_| true),
        }
    }

    pub async fn is_taken(&self) -> Result<bool, WorkflowInteractionError> {
        match self.client.get_workflow_handle::<WbcWriteMarker>(self.id()).describe(Default::default()).await {
            Err(WorkflowInteractionError::NotFound(_)) => Ok(false),
            described => described.map(|_| true),
        }
    }
}

/// Why an attempt has no receipt. The server can read this, so it says no more.
#[derive(Debug, thiserror::Error)]
pub enum Declined {
    #[error("it was sealed with another WBC_TEMPORAL_KEY, or by another version")]
    Unreadable,
    /// Another attempt follows, perhaps by another worker.
    #[error("see the worker's log")]
    Failed,
}

/// One attempt at a row.
pub struct Attempt {
    pub id: String,
    pub order: String,
    pub answer: oneshot::Sender<Result<String, Declined>>,
}

/// Passes attempts to the engine, which stays on one thread.
pub struct Desk(pub mpsc::UnboundedSender<Attempt>);

#[activities]
impl Desk {
    #[activity]
    pub async fn replay(self: Arc<Self>, context: ActivityContext, order: String) -> Result<String, ActivityError> {
        let (answer, mut answered) = oneshot::channel();
        let _ = self.0.send(Attempt { id: context.info().workflow_id.clone().unwrap_or_default(), order, answer });
        loop {
            if let Ok(answer) = tokio::time::timeout(LOST_AFTER / 5, &mut answered).await {
                return answer?.map_err(|declined| match declined {
                    Declined::Unreadable => ActivityError::application(ApplicationFailure::non_retryable(declined)),
                    Declined::Failed => declined.into(),
                });
            }
            context.record_heartbeat(()).await?;
        }
    }
}
