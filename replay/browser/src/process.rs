//! A browser's processes and profile. Dropping this leaves neither behind.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use tempfile::TempDir;

use crate::{BrowserError, Launch};

/// Holds the profile, the browser's own temporary files and its error output.
pub(crate) struct Folder {
    executable: PathBuf,
    folder: TempDir,
}

impl Folder {
    pub fn new(launch: &Launch) -> Result<Self, BrowserError> {
        let executable = launch.executable.clone();
        let mut builder = tempfile::Builder::new();
        // It will hold cookies and cached pages.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        match builder.prefix("wbc-").tempdir() {
            Ok(folder) => Ok(Self { executable, folder }),
            Err(source) => Err(BrowserError::Start { executable, source }),
        }
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub fn profile(&self) -> PathBuf {
        self.path().join("profile")
    }

    pub fn failed(&self, source: io::Error) -> BrowserError {
        BrowserError::Start { executable: self.executable.clone(), source }
    }
}

pub(crate) struct Process {
    child: Child,
    /// See [`Self::tie_to_us`].
    watchdog: Option<Child>,
    folder: Folder,
    /// Where the browser says it only once.
    pub version: Option<String>,
}

impl Process {
    /// Takes the command, so that our copies of its pipes close and the browser's death shows.
    pub fn start(mut command: Command, folder: Folder) -> Result<Self, BrowserError> {
        // The browser has no use for values and keys, and its helpers' environment can be read by others.
        std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("WBC_")).for_each(|(name, _)| {
            command.env_remove(name);
        });
        let mut spawn = || {
            command.env("TMPDIR", folder.path()).stdin(Stdio::null()).stdout(Stdio::null());
            platform::spawn(command.stderr(File::create(folder.path().join("errors"))?))
        };
        Ok(Self { child: spawn().map_err(|error| folder.failed(error))?, watchdog: None, folder, version: None })
    }

    /// Ends a browser that has no pipe to us even if this process is killed.
    pub fn tie_to_us(&mut self) -> Result<(), BrowserError> {
        self.watchdog =
            platform::watchdog(&self.child, self.folder.path()).map_err(|error| self.folder.failed(error))?;
        Ok(())
    }

    /// What `read` finds in a file of the profile, once the browser has written it.
    pub async fn announcement(
        &mut self,
        file: &str,
        read: impl Fn(&str) -> Option<String>,
    ) -> Result<String, BrowserError> {
        loop {
            if let Some(found) = fs::read_to_string(self.folder.profile().join(file)).ok().and_then(|text| read(&text))
            {
                return Ok(found);
            } else if !matches!(self.child.try_wait(), Ok(None)) {
                return Err(self.quit_at_start());
            }
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    }

    /// The page has nothing left to save by now and the profile is thrown away, so there is nothing to shut down.
    pub fn kill(&self) {
        platform::kill(&self.child);
    }

    pub fn quit_at_start(&self) -> BrowserError {
        let output = fs::read_to_string(self.folder.path().join("errors")).unwrap_or_default();
        let lines: Vec<&str> = output.lines().filter(|line| !line.trim().is_empty()).collect();
        let last_words = lines[lines.len().saturating_sub(3)..].iter().map(|line| format!("\n  {line}")).collect();
        BrowserError::QuitAtStart { executable: self.folder.executable.clone(), last_words }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
        let _ = self.watchdog.as_mut().map(|watchdog| watchdog.kill().and_then(|()| watchdog.wait()));
        platform::wait(&mut self.child);
    }
}

#[cfg(unix)]
mod platform {
    use std::os::unix::process::CommandExt;

    use rustix::process::{self, Pid, Signal, WaitOptions};

    use super::*;

    pub fn spawn(command: &mut Command) -> io::Result<Child> {
        // Adopting the browser's orphans lets `wait` wait for all of them.
        #[cfg(target_os = "linux")]
        process::set_child_subreaper(Some(process::getpid()))?;
        command.process_group(0).spawn()
    }

    /// Its input ends when we do.
    pub fn watchdog(browser: &Child, folder: &Path) -> io::Result<Option<Child>> {
        let mut shell = Command::new("/bin/sh");
        shell
            .args(["-c", r#"read -r _; kill -s KILL -- "-$0"; rm -rf -- "$1""#])
            .arg(browser.id().to_string())
            .arg(folder);
        shell.env_clear().env("PATH", "/usr/bin:/bin").process_group(0);
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(Some)
    }

    pub fn kill(child: &Child) {
        let _ = process::kill_process_group(Pid::from_child(child), Signal::KILL);
    }

    pub fn wait(child: &mut Child) {
        let group = Pid::from_child(child);
        while matches!(process::waitpgid(group, WaitOptions::empty()), Ok(_) | Err(rustix::io::Errno::INTR)) {}
    }
}

#[cfg(not(unix))]
mod platform {
    use super::*;

    pub fn spawn(command: &mut Command) -> io::Result<Child> {
        command.spawn()
    }

    pub fn watchdog(_: &Child, _: &Path) -> io::Result<Option<Child>> {
        Ok(None)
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
