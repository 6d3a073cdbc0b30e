//! Running the in-page script, and calling it.

use serde_json::{Value, json};

use super::send;
use crate::protocol::{Setup, World, text};
use crate::transport::Connection;
use crate::{BrowserError, script};

/// Sets up the documents to come in a tab, and those that are in `frames` now.
pub(super) async fn prepare(
    connection: &Connection,
    tab: &str,
    frames: &[String],
    setup: Setup,
) -> Result<(), BrowserError> {
    let glue = include_str!("../../page/firefox.js").replace("export ", "");
    let isolated = format!("(send) => {{ {glue}\nstart(send, () => {}) }}", script::isolated(setup.purpose));
    let channel = json!([{"type": "channel", "value": {"channel": script::WORLD}}]);
    let scripts =
        [(isolated, channel, Some(script::WORLD)), (format!("() => {{ {} }}", script::MAIN_WORLD), json!([]), None)];
    let with = |mut object: Value, sandbox: Option<&str>| {
        sandbox.into_iter().for_each(|name| object["sandbox"] = json!(name));
        object
    };
    let (mut added, mut run) = (Vec::new(), Vec::new());
    for (source, arguments, sandbox) in scripts {
        let add = json!({"functionDeclaration": source, "arguments": arguments, "contexts": [tab]});
        added.push(send(connection, "script.addPreloadScript", with(add, sandbox)));
        for frame in frames {
            let target = with(json!({"context": frame}), sandbox);
            run.push(
                json!({"functionDeclaration": source, "arguments": arguments, "target": target, "awaitPromise": false}),
            );
        }
    }
    futures_util::future::try_join_all(added).await?;
    // A frame may be gone by now, and then its successor has the script.
    futures_util::future::join_all(run.into_iter().map(|call| send(connection, "script.callFunction", call))).await;
    Ok(())
}

/// Gives a remote value. `element` comes before the other arguments.
pub(super) fn call(
    connection: &Connection,
    world: &World,
    (name, by_value): (&str, bool),
    element: Option<Value>,
    arguments: Vec<Value>,
) -> impl Future<Output = Result<Value, BrowserError>> + use<> {
    let result = script::call_of(name, by_value);
    let source = format!(
        "async (values, ...elements) => globalThis.wbcDocument?.number === {} ? {result} : undefined",
        world.context
    );
    let values = json!({"type": "string", "value": json!(arguments).to_string()});
    let call = json!({
        "functionDeclaration": source, "arguments": std::iter::once(values).chain(element).collect::<Vec<_>>(),
        "target": {"context": world.frame, "sandbox": script::WORLD}, "awaitPromise": true,
    });
    let answer = send(connection, "script.callFunction", call);
    async move {
        let mut answer = answer.await?;
        if answer["type"] == "exception" {
            Err(BrowserError::Garbled(text(&answer["exceptionDetails"]["text"])))
        } else if answer["result"]["type"] == "undefined" {
            Err(BrowserError::Refused { method: "script.callFunction".into(), message: "the document is gone".into() })
        } else {
            Ok(answer["result"].take())
        }
    }
}
