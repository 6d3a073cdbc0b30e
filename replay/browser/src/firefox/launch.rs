//! Starting Firefox, and its one session.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use super::send;
use crate::process::{Folder, Process};
use crate::protocol::text;
use crate::transport::Connection;
use crate::{BrowserError, Launch};

const EVENTS: [&str; 5] = ["browsingContext", "network", "script.message", "script.realmDestroyed", "log"];

/// Beyond those that Firefox sets by itself when it is driven.
fn preferences(folder: &Folder) -> Value {
    json!({
        // Firefox sends a request again when a connection that was used before drops, even a POST that the server has
        // acted on. So there is no second attempt, and little that would need one.
        "network.http.request.max-attempts": 1,
        "network.http.keep-alive.timeout": 1,
        "network.http.http3.enable": false,
        "security.tls.enable_0rtt_data": false,
        "browser.sessionhistory.max_total_viewers": 0,
        "browser.download.folderList": 2,
        "browser.download.dir": folder.path().join("downloads"),
        "browser.download.alwaysOpenPanel": false,
        "pdfjs.disabled": true,
        "signon.rememberSignons": false,
        "browser.formfill.enable": false,
        // It would otherwise call its maker's services as it starts.
        "app.normandy.enabled": false,
        "browser.newtabpage.enabled": false,
        "browser.preonboarding.enabled": false,
        "browser.region.network.url": "",
        "browser.shell.checkDefaultBrowser": false,
        "browser.startup.homepage_override.mstone": "ignore",
        "datareporting.policy.dataSubmissionEnabled": false,
        "network.captive-portal-service.enabled": false,
        "network.connectivity-service.enabled": false,
        // Processes that are started ahead only compete with the run.
        "dom.ipc.processPrelaunch.enabled": false,
    })
}

pub(crate) async fn launch(launch: &Launch) -> Result<(Process, Connection), BrowserError> {
    let folder = Folder::new(launch)?;
    let preferences = preferences(&folder);
    let lines: String = preferences
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, value)| format!("user_pref(\"{name}\", {value});\n"))
        .collect();
    let prepare = || {
        [folder.profile(), folder.path().join("downloads")].iter().try_for_each(fs::create_dir)?;
        fs::write(folder.profile().join("user.js"), lines)
    };
    prepare().map_err(|error| folder.failed(error))?;
    let mut command = Command::new(&launch.executable);
    command.args((!launch.headed).then_some("--headless")).args([
        "--no-remote",
        "--remote-debugging-port",
        "0",
        "--profile",
    ]);
    command.arg(folder.profile()).arg("about:blank").env("MOZ_CRASHREPORTER_DISABLE", "1");
    command.env("MOZ_HEADLESS_WIDTH", "1280").env("MOZ_HEADLESS_HEIGHT", "805");
    let mut process = Process::start(command, folder)?;
    process.tie_to_us()?;
    let read = |text: &str| {
        let server: Value = serde_json::from_str(text).ok()?;
        Some(format!("ws://{}:{}/session", server["ws_host"].as_str()?, server["ws_port"].as_u64()?))
    };
    // Firefox allows one session, so nobody else can use the port once this has begun.
    let connection = Connection::over_websocket(&process.announcement("WebDriverBiDiServer.json", read).await?).await?;
    let wishes = json!({"unhandledPromptBehavior": {"default": "ignore", "beforeUnload": "ignore"}});
    let session = send(&connection, "session.new", json!({"capabilities": {"alwaysMatch": wishes}})).await?;
    process.version = Some(format!("Firefox/{}", text(&session["capabilities"]["browserVersion"])));
    // With no second attempt, a request on a connection that was used before can fail without a word.
    let one_use = json!({"name": "Connection", "value": {"type": "string", "value": "close"}});
    drop(send(&connection, "network.setExtraHeaders", json!({"headers": [one_use]})));
    send(&connection, "session.subscribe", json!({"events": EVENTS})).await?;
    Ok((process, connection))
}
