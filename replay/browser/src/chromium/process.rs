//! A browser's processes and profile. Dropping this leaves neither behind.

use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

use super::Launch;
use super::transport::Connection;
use crate::BrowserError;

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
    // Saves a process, and a hop on every request.
    "--enable-features=NetworkServiceInProcess2",
];

pub(super) struct Process {
    child: Child,
    executable: PathBuf,
    /// Holds the profile, the browser's own temporary files and its error output.
    folder: TempDir,
}

impl Process {
    pub async fn start(launch: &Launch) -> Result<(Self, Connection), BrowserError> {
        let failed = |source| BrowserError::Start { executable: launch.executable.clone(), source };
        let folder = tempfile::Builder::new().prefix("wbc-").tempdir().map_err(failed)?;
        let mut command = Command::new(&launch.executable);
        command.args(FLAGS).args(if launch.headed { &[] } else { HEADLESS_FLAGS });
        // This keeps the profile in memory. In a whole browser it would put the tab beyond the protocol's download settings.
        let is_shell = launch.executable.file_name().is_some_and(|name| name.to_string_lossy().contains("headless"));
        command.args(is_shell.then_some("--incognito"));
        command
            .arg(format!("--user-data-dir={}", folder.path().join("profile").display()))
            .env("TMPDIR", folder.path());
        // The browser has no use for values and keys, and its helpers' environment can be read by others.
        std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("WBC_")).for_each(|(name, _)| {
            command.env_remove(name);
        });
        let errors = File::create(folder.path().join("errors")).map_err(failed)?;
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(errors);
        let connect = platform::prepare(&mut command).map_err(failed)?;
        let child = command.arg("about:blank").spawn().map_err(failed)?;
        // This closes our copies of the browser's ends, so that its death shows.
        drop(command);
        let mut process = Self { child, executable: launch.executable.clone(), folder };
        let connection = connect.finish(&mut process).await?;
        Ok((process, connection))
    }

    /// The page has nothing left to save by now and the profile is thrown away, so there is nothing to shut down.
    pub fn kill(&self) {
        platform::kill(&self.child);
    }

    pub fn quit_at_start(&self) -> BrowserError {
        let output = std::fs::read_to_string(self.folder.path().join("errors")).unwrap_or_default();
        let lines: Vec<&str> = output.lines().filter(|line| !line.trim().is_empty()).collect();
        let last_words = lines[lines.len().saturating_sub(3)..].iter().map(|line| format!("\n  {line}")).collect();
        BrowserError::QuitAtStart { executable: self.executable.clone(), last_words }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
        platform::wait(&mut self.child);
    }
}

/// A pipe opens no port, and the browser quits when it closes, even if `wbc` is killed.
#[cfg(unix)]
mod platform {
    use std::os::fd::OwnedFd;
    use std::os::unix::process::CommandExt;

    use command_fds::{CommandFdExt, FdMapping};
    use rustix::process::{self, Pid, Signal, WaitOptions};
    use tokio::net::unix::pipe;

    use super::*;

    pub struct Connect(pipe::Receiver, pipe::Sender);

    pub fn prepare(command: &mut Command) -> io::Result<Connect> {
        let ((browser_reads, we_write), (we_read, browser_writes)) = (io::pipe()?, io::pipe()?);
        let ends = [(OwnedFd::from(browser_reads), 3), (browser_writes.into(), 4)];
        let ends = ends.map(|(parent_fd, child_fd)| FdMapping { parent_fd, child_fd });
        command.arg("--remote-debugging-pipe").process_group(0).fd_mappings(ends.into()).map_err(io::Error::other)?;
        // Chromium will not start its sandbox as root.
        command.args(process::geteuid().is_root().then_some("--no-sandbox"));
        // Adopting the browser's orphans lets `kill` wait for all of them.
        #[cfg(target_os = "linux")]
        process::set_child_subreaper(Some(process::getpid()))?;
        Ok(Connect(pipe::Receiver::from_owned_fd(we_read.into())?, pipe::Sender::from_owned_fd(we_write.into())?))
    }

    impl Connect {
        pub async fn finish(self, _: &mut Process) -> Result<Connection, BrowserError> {
            Ok(Connection::over_pipes(self.0, self.1))
        }
    }

    pub fn kill(child: &Child) {
        let _ = process::kill_process_group(Pid::from_child(child), Signal::KILL);
    }

    pub fn wait(child: &mut Child) {
        let group = Pid::from_child(child);
        while matches!(process::waitpgid(group, WaitOptions::empty()), Ok(_) | Err(rustix::io::Errno::INTR)) {}
    }
}

/// Without inheritable pipes, the browser listens on a free loopback port and writes its number into the profile.
#[cfg(not(unix))]
mod platform {
    use std::time::{Duration, Instant};

    use super::*;

    pub struct Connect;

    pub fn prepare(command: &mut Command) -> io::Result<Connect> {
        command.arg("--remote-debugging-port=0");
        Ok(Connect)
    }

    impl Connect {
        pub async fn finish(self, process: &mut Process) -> Result<Connection, BrowserError> {
            let started = Instant::now();
            while started.elapsed() < crate::chromium::ANSWER_LIMIT {
                let announced = std::fs::read_to_string(process.folder.path().join("profile/DevToolsActivePort"))
                    .unwrap_or_default();
                let address = announced
                    .split_once('\n')
                    .and_then(|(port, path)| url::Url::parse(&format!("ws://127.0.0.1:{port}{path}")).ok());
                if let Some(address) = address {
                    return Connection::over_websocket(&address).await;
                }
                if !matches!(process.child.try_wait(), Ok(None)) {
                    return Err(process.quit_at_start());
                }
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
            Err(BrowserError::Silent)
        }
    }

    pub fn kill(child: &Child) {
        let mut whole_tree = Command::new("taskkill");
        whole_tree.args(["/F", "/T", "/PID", &child.id().to_string()]).stdout(Stdio::null()).stderr(Stdio::null());
        let _ = whole_tree.status();
    }

    pub fn wait(child: &mut Child) {
        let _ = child.kill().and_then(|()| child.wait());
    }
}
