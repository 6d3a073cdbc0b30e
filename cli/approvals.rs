//! `wbc approve`, `approvals` and `revoke`.

use std::path::Path;
use std::process::ExitCode;

use clap::Args;
use serde_json::json;
use wbc_engine::Approval;
use wbc_engine::words::{count, local_time};

use crate::args::PlacedWorkflowArgs;
use crate::failure::Failure;
use crate::listing::Listing;
use crate::terminal::{self, say};
use crate::workflows::{self, origins_of};
use crate::{inspect, runtime};

#[derive(Args)]
pub struct ApproveArgs {
    #[command(flatten)]
    workflow: PlacedWorkflowArgs,
    /// Do not ask at a terminal
    #[arg(short, long)]
    yes: bool,
}

#[derive(Args)]
pub struct ApprovalsArgs {
    /// Print a JSON array
    #[arg(long)]
    json: bool,
}

#[derive(Args)]
#[group(required = true, multiple = false)]
pub struct RevokeArgs {
    /// An approval's number, or a workflow's file, name or id
    approval: Option<String>,
    /// Every approval
    #[arg(long)]
    all: bool,
}

pub fn approve(args: &ApproveArgs) -> Result<ExitCode, Failure> {
    let located = workflows::locate(args.workflow.workflow.as_deref())?;
    let workflow = located.moved(&args.workflow.origin)?;
    say(inspect::describe(&workflow));
    if !args.yes && terminal::can_ask() && !terminal::confirm("Let this run without asking, with any values?") {
        return Err(Failure::denied("nothing was approved"));
    }
    let id = runtime::store()?.approve(&workflow, &located.workflow, &located.place)?;
    say(format_args!("Approval {id}: \"{}\" may run on {} until it changes", workflow.name, origins_of(&workflow)));
    Ok(ExitCode::SUCCESS)
}

pub fn list(args: &ApprovalsArgs) -> Result<ExitCode, Failure> {
    let listing = Listing {
        header: ["APPROVAL", "GIVEN", "WORKFLOW", "ORIGINS", "FILE OR ID"],
        row: &|Approval { id, workflow, place, at, .. }: &Approval| {
            [id.to_string(), local_time(*at), workflow.name.clone(), origins_of(workflow), place.clone()]
        },
        json: &|Approval { id, workflow, place, at, .. }| json!({"approval": id, "givenAt": at, "workflow": workflow.name, "origins": workflow.origins(), "place": place}),
        if_empty: "Nothing is approved.",
    };
    listing.print(&runtime::store()?.approvals_at(None)?, args.json)
}

pub fn revoke(args: &RevokeArgs) -> Result<ExitCode, Failure> {
    let store = runtime::store()?;
    let mut approvals = store.approvals_at(None)?;
    if let Some(named) = &args.approval {
        let located = workflows::locate(Some(Path::new(named))).ok();
        approvals.retain(|Approval { id, workflow, place, .. }| {
            let is_located = located.as_ref().is_some_and(|found| found.place == *place || found.workflow == *workflow);
            // By name or path, an approval is found even when its file is gone.
            is_located
                || id.to_string() == *named
                || place == named
                || workflow.name.to_lowercase() == named.to_lowercase()
        });
        if approvals.is_empty() {
            return Err(Failure::usage(format_args!("no approval is for \"{named}\""))
                .hint("`wbc approvals` lists them".to_owned()));
        }
    }
    approvals.iter().try_for_each(|approval| store.revoke(approval.id))?;
    say(format_args!("Revoked {}", count(approvals.len(), "approval")));
    Ok(ExitCode::SUCCESS)
}
