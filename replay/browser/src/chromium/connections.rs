//! When a connection that was open before a request drops, Chromium sends the request again by itself, even a POST that
//! the server has acted on. No setting stops that, so each request gets a connection that is opened for it alone.

use std::path::Path;
use std::{fs, io};

use chromiumoxide_cdp::cdp::browser_protocol::{network, target};
use chromiumoxide_cdp::cdp::js_protocol::runtime;
use serde_json::{Value, json};

use super::calls;
use crate::protocol::text;
use crate::transport::Connection;

/// The newer protocols have one connection for all requests.
pub(super) const FLAGS: [&str; 2] = ["--disable-http2", "--disable-quic"];

/// No header can be added to the request for a service worker's script, so a harmless one uses that connection up. A
/// worker that fetches before it is installing crashes its process.
const USE_UP: &str = "addEventListener('install', (event) =>
    event.waitUntil(fetch(location.href, {method: 'HEAD', cache: 'no-store'}).catch(() => {})))";

/// A whole browser would open connections ahead of need.
pub(super) fn prepare_profile(profile: &Path) -> io::Result<()> {
    const NEVER: u8 = 2;
    fs::create_dir_all(profile.join("Default"))?;
    fs::write(profile.join("Default/Preferences"), json!({"net": {"network_prediction_options": NEVER}}).to_string())
}

/// The session must be watching requests.
pub(super) fn use_once(connection: &Connection, session: &str) {
    let closing = network::Headers::new(json!({"Connection": "close"}));
    connection.post(Some(session), &network::SetExtraHttpHeadersParams::new(closing));
}

/// A popup or a shared worker would leave a connection open before a driver has heard of it.
pub(super) fn use_once_from_the_start(connection: Connection) {
    let (_, mut events) = connection.listen();
    connection.post(None, &calls::auto_attach(&["page", "shared_worker", "service_worker"]));
    tokio::spawn(async move {
        while let Some(event) = events.recv().await {
            if event.method != target::EventAttachedToTarget::IDENTIFIER {
                continue;
            }
            let attached: Value = serde_json::from_str(event.params.get()).unwrap_or_default();
            let (session, info) = (text(&attached["sessionId"]), &attached["targetInfo"]);
            if attached["waitingForDebugger"] == true {
                // A driver sets up the tabs that it opens itself.
                if info["type"] != "page" || info["openerId"].is_string() {
                    calls::watch_requests(&connection, &session);
                    use_once(&connection, &session);
                }
                if info["type"] == "service_worker" {
                    connection.post(Some(&session), &runtime::EvaluateParams::new(USE_UP));
                }
                connection.post(Some(&session), &runtime::RunIfWaitingForDebuggerParams {});
            }
        }
    });
}
