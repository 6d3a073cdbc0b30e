//! Running the in-page script, and calling it.

use chromiumoxide_cdp::cdp::browser_protocol::{dom, network, page, target};
use chromiumoxide_cdp::cdp::js_protocol::runtime::{self, CallArgument};
use serde::Deserialize;
use serde_json::Value;

use crate::protocol::{Setup, World};
use crate::transport::Connection;
use crate::{BrowserError, Purpose, script};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Evaluated {
    pub result: Value,
    pub exception_details: Option<Value>,
}

impl Evaluated {
    pub fn report(self) -> Result<Value, BrowserError> {
        let Some(details) = self.exception_details else { return script::report_in(&self.result) };
        let description = details["exception"]["description"].as_str().unwrap_or_default();
        Err(BrowserError::Garbled(description.lines().take(2).collect::<Vec<_>>().join(" ")))
    }
}

/// `element` comes before the other arguments.
pub(super) fn call(
    connection: &Connection,
    world: &World,
    (name, by_value): (&str, bool),
    element: Option<CallArgument>,
    arguments: Vec<Value>,
) -> impl Future<Output = Result<Evaluated, BrowserError>> + use<> {
    let source = format!("async (values, ...elements) => {}", script::call_of(name, by_value));
    let values = CallArgument { value: Some(Value::from(arguments).to_string().into()), ..Default::default() };
    let mut call = runtime::CallFunctionOnParams::new(source);
    call.unique_context_id = Some(world.unique.clone());
    call.arguments = Some(std::iter::once(values).chain(element).collect());
    (call.return_by_value, call.await_promise) = (Some(by_value), Some(true));
    connection.send_reading(Some(&world.session), &call)
}

/// The element that holds `frame`.
pub(super) async fn frame_element(
    connection: &Connection,
    frame: String,
    outer: &World,
) -> Result<CallArgument, BrowserError> {
    let session = Some(outer.session.as_str());
    let resolve = dom::ResolveNodeParams {
        backend_node_id: Some(connection.send(session, &dom::GetFrameOwnerParams::new(frame)).await?.backend_node_id),
        execution_context_id: Some(runtime::ExecutionContextId::new(outer.context)),
        ..Default::default()
    };
    Ok(CallArgument { object_id: connection.send(session, &resolve).await?.object.object_id, ..Default::default() })
}

/// The parts of a page whose requests show only in a session of their own.
pub(super) const ATTACHED_PARTS: [&str; 3] = ["iframe", "worker", "service_worker"];

pub(super) fn watch_requests(connection: &Connection, session: &str) {
    // Bodies are never read, so none is kept.
    let no_bodies = network::EnableParams {
        max_total_buffer_size: Some(0),
        max_resource_buffer_size: Some(0),
        max_post_data_size: Some(1),
        ..Default::default()
    };
    connection.post(Some(session), &no_bodies);
}

/// Each new target of these kinds then waits until it is told to run.
pub(super) fn auto_attach(kinds: &[&str]) -> target::SetAutoAttachParams {
    let kinds = kinds.iter().map(|&kind| target::FilterEntry { exclude: None, r#type: Some(kind.into()) });
    target::SetAutoAttachParams {
        auto_attach: true,
        wait_for_debugger_on_start: true,
        flatten: Some(true),
        filter: Some(target::TargetFilter::new(Vec::from_iter(kinds))),
    }
}

/// Sets up a tab or such a part, without waiting: later commands queue behind these. A worker refuses those for pages.
pub(super) fn prepare(connection: &Connection, id: &str, setup: Setup) {
    let session = Some(id);
    connection.post(session, &page::EnableParams::default());
    connection.post(session, &runtime::EnableParams::default());
    watch_requests(connection, id);
    if !setup.reuses_connections {
        super::connections::use_once(connection, id);
    }
    if setup.purpose != Purpose::Replay {
        let binding = runtime::AddBindingParams {
            execution_context_name: Some(script::WORLD.into()),
            ..runtime::AddBindingParams::new(script::BINDING)
        };
        connection.post(session, &binding);
    }
    for (source, world) in [(script::isolated(setup.purpose), Some(script::WORLD)), (script::MAIN_WORLD, None)] {
        let mut script = page::AddScriptToEvaluateOnNewDocumentParams::new(source);
        (script.world_name, script.run_immediately) = (world.map(str::to_owned), Some(setup.has_document));
        connection.post(session, &script);
    }
    connection.post(session, &auto_attach(&ATTACHED_PARTS));
    connection.post(session, &runtime::RunIfWaitingForDebuggerParams {});
}
