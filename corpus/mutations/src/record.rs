//! Makes a task's workflow with the real recorder and compiler.

use std::path::Path;
use std::time::Duration;

use serde_json::json;
use wbc_compiler::{Compiled, Options, Workflow};
use wbc_corpus::{Reply, Site};
use wbc_engine::{BrowserChoice, Consent, Engine, Job, Nobody, Settings, Start, Status, Store, Values};

use crate::bases::Task;
use crate::page::Role;
use crate::{Failure, html};

/// A workflow, with the values that were typed.
#[derive(Clone)]
pub struct Recorded {
    pub workflow: Workflow,
    pub values: Values,
}

pub async fn record(task: &Task, site: &Site, scratch: &Path) -> Result<Recorded, Failure> {
    let address = site.url(&task.page.path());
    site.get(&task.page.path(), Reply::html(html::render(&task.page, "")));
    let selectors = [[format!("[data-key=\"{}\"]:not(label)", task.target)]];
    let action = match task.group_and_control().1.role {
        Role::Field => json!({"type": "change", "selectors": selectors, "value": "quince"}),
        _ => json!({"type": "click", "selectors": selectors}),
    };
    let file = json!({"title": task.page.name, "steps": [{"type": "navigate", "url": address}, action]});

    let Recorded { workflow, values } =
        with_values(wbc_compiler::rehearsal(file.to_string().as_bytes(), &Options::default())?)?;
    let settings = Settings::new(Start::At(address.parse()?), Duration::from_secs(30), Consent::Workflow);
    let job = Job::new(workflow, values, settings, scratch.join("downloads"));
    let engine = Engine::new(Store::open(&scratch.join("home"))?, BrowserChoice::headless(wbc_engine::Brand::Chromium));
    let (result, trace) = engine.rehearse(&job, &mut Nobody, &mut Nobody, std::future::pending()).await?;
    let trace = trace.filter(|_| result.status == Status::Completed);
    let trace = trace.ok_or_else(|| format!("cannot record {task}: {}", result.message.unwrap_or_default()))?;
    with_values(wbc_compiler::compile(trace.as_bytes(), &Options::default())?)
}

fn with_values(Compiled { workflow, values, .. }: Compiled) -> Result<Recorded, Failure> {
    let typed = values.into_iter().filter_map(|(id, value)| Some((id, value?))).collect();
    Ok(Recorded { values: Values::new(&workflow, typed)?, workflow })
}
