//! Starting Chromium, or finding a running one.

use std::process::Command;

use chromiumoxide_cdp::cdp::browser_protocol::browser::GetVersionParams;
use url::Url;

use super::connections;
use crate::process::{Folder, Process};
use crate::transport::Connection;
use crate::{BrowserError, Launch};

const FLAGS: &[&str] = &[
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-extensions",
    "--disable-default-apps",
    "--disable-component-update",
    "--disable-component-extensions-with-background-pages",
    "--disable-sync",
    "--disable-background-networking",
    "--disable-field-trial-config",
    "--disable-breakpad",
    "--disable-search-engine-choice-screen",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    // A tab that is used again stalls after 200 loads without this.
    "--disable-ipc-flooding-protection",
    "--disable-back-forward-cache",
    "--password-store=basic",
    "--use-mock-keychain",
    "--window-size=1280,720",
    "--disable-features=Translate,MediaRouter,OptimizationHints,PaintHolding,RenderDocument,AutofillServerCommunication,\
     WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI,WebUIReloadButton,PreloadTopChromeWebUI,\
     DeferRendererTasksAfterInput",
];

const HEADLESS_FLAGS: &[&str] = &[
    "--headless",
    "--mute-audio",
    "--hide-scrollbars",
    "--disable-gpu",
    // The first saves a process, and a hop on every request. The others paint nothing ahead for a person's scrolling.
    "--enable-features=NetworkServiceInProcess2,SmallerInterestArea:size_in_pixels/0,ExpandCompositedCullRect:pixels/0",
    // That process would only start the GPU process, which sandboxes itself either way.
    "--no-unsandboxed-zygote",
    // Collecting garbage in slices keeps a window smooth, and costs more in all. So does collecting it while a large
    // page is being built, before there is any. The sizes are in MB.
    "--js-flags=--no-incremental-marking --min-semi-space-size=16 --initial-old-space-size=128",
];

/// With no memory for tiles, a page is laid out and gets its frames as ever, but no pixel is worked out. Each frame
/// would log that as an error.
const UNDRAWN_FLAGS: [&str; 2] = ["--force-gpu-mem-available-mb=0", "--log-level=3"];

pub(crate) async fn launch(launch: &Launch) -> Result<(Process, Connection), BrowserError> {
    let folder = Folder::new(launch)?;
    let mut command = Command::new(&launch.executable);
    command.args(FLAGS).args(if launch.headed { &[] } else { HEADLESS_FLAGS });
    if !launch.draws() {
        command.args(UNDRAWN_FLAGS);
    }
    // This keeps the profile in memory. In a whole browser it would put the tab beyond the protocol's download settings.
    let is_shell = launch.executable.file_name().is_some_and(|name| name.to_string_lossy().contains("headless"));
    command.args(is_shell.then_some("--incognito")).arg(format!("--user-data-dir={}", folder.profile().display()));
    if !launch.reuses_connections {
        command.args(connections::FLAGS);
        connections::prepare_profile(&folder.profile()).map_err(|error| folder.failed(error))?;
    }
    let (process, connection) = start(command, folder).await?;
    if !launch.reuses_connections {
        connections::use_once_from_the_start(connection.clone());
    }
    match version(&connection).await {
        Err(BrowserError::Closed) => Err(process.quit_at_start()),
        _ => Ok((process, connection)),
    }
}

/// A pipe opens no port, and the browser quits when it closes, even if `wbc` is killed.
#[cfg(unix)]
async fn start(mut command: Command, folder: Folder) -> Result<(Process, Connection), BrowserError> {
    use std::io;
    use std::os::fd::OwnedFd;

    use command_fds::{CommandFdExt, FdMapping};
    use tokio::net::unix::pipe;

    let mut connect = || {
        let ((browser_reads, we_write), (we_read, browser_writes)) = (io::pipe()?, io::pipe()?);
        let ends = [(OwnedFd::from(browser_reads), 3), (browser_writes.into(), 4)];
        let ends = ends.map(|(parent_fd, child_fd)| FdMapping { parent_fd, child_fd });
        command.fd_mappings(ends.into()).map_err(io::Error::other)?;
        Ok(Connection::over_pipes(
            pipe::Receiver::from_owned_fd(we_read.into())?,
            pipe::Sender::from_owned_fd(we_write.into())?,
        ))
    };
    let connection = connect().map_err(|error| folder.failed(error))?;
    // Chromium will not start its sandbox as root. A process for drawing then protects nothing, and only takes time.
    if rustix::process::geteuid().is_root() {
        command.arg("--no-sandbox");
        if command.get_args().any(|flag| flag == "--disable-gpu") {
            // The drawing thread sets this variable for a moment. Adding one can crash a thread that is reading another.
            command.arg("--in-process-gpu").env("VK_ICD_FILENAMES", "none");
        }
    }
    command.args(["--remote-debugging-pipe", "about:blank"]);
    Ok((Process::start(command, folder)?, connection))
}

/// Without inheritable pipes, the browser listens on a free loopback port.
#[cfg(not(unix))]
async fn start(mut command: Command, folder: Folder) -> Result<(Process, Connection), BrowserError> {
    command.args(["--remote-debugging-port=0", "about:blank"]);
    let mut process = Process::start(command, folder)?;
    let read = |text: &str| text.split_once('\n').map(|(port, path)| format!("ws://127.0.0.1:{port}{path}"));
    let connection = Connection::over_websocket(&process.announcement("DevToolsActivePort", read).await?).await?;
    Ok((process, connection))
}

pub(crate) async fn attach(address: &Url) -> Result<Connection, BrowserError> {
    let address = if address.scheme() == "http" { websocket_address(address).await? } else { address.to_string() };
    Connection::over_websocket(&address).await
}

pub(crate) async fn version(connection: &Connection) -> Result<String, BrowserError> {
    Ok(connection.send(None, &GetVersionParams {}).await?.product)
}

async fn websocket_address(address: &Url) -> Result<String, BrowserError> {
    let version = format!("{}/json/version", address.as_str().trim_end_matches('/'));
    let ask = move || {
        let agent =
            ureq::Agent::config_builder().proxy(None).timeout_global(Some(crate::ANSWER_LIMIT)).build().new_agent();
        agent.get(version).call()?.body_mut().read_to_string()
    };
    let answer = tokio::task::spawn_blocking(ask).await.map_err(|_| BrowserError::Closed)?;
    let answer = answer.map_err(|error| BrowserError::Attach(error.to_string()))?;
    let address = serde_json::from_str::<serde_json::Value>(&answer)
        .ok()
        .and_then(|version| Some(version["webSocketDebuggerUrl"].as_str()?.to_owned()));
    address.ok_or_else(|| BrowserError::Attach("the address does not answer as a browser".into()))
}
