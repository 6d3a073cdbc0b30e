//! What every command that drives a browser needs.

use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::time::SystemTime;

use crate::failure::Failure;

/// Resolves on Ctrl-C, or when the process is asked to end.
pub type Interrupt = Pin<Box<dyn Future<Output = ()>>>;

pub fn home() -> Result<PathBuf, Failure> {
    wbc_engine::default_home().ok_or_else(|| Failure::environment("no home folder was found; set WBC_HOME"))
}

/// A folder inside `parent` that no other run has.
pub fn run_folder(parent: &Path) -> Result<PathBuf, Failure> {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    std::path::absolute(parent.join(format!("{now}-{}", std::process::id()))).map_err(Failure::environment)
}

/// Runs `work`, which must end by itself once it is interrupted.
pub fn until_interrupted<T>(work: impl AsyncFnOnce(Interrupt) -> T) -> Result<T, Failure> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(Failure::environment)?;
    let result = runtime.block_on(async { Ok(work(Box::pin(interrupt().map_err(Failure::environment)?)).await) });
    // A question may still be waiting for its answer.
    runtime.shutdown_background();
    result
}

#[cfg(unix)]
fn interrupt() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    let (mut ctrl_c, mut terminate, mut hang_up) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?, signal(SignalKind::hangup())?);
    Ok(async move {
        tokio::select! { _ = ctrl_c.recv() => {}, _ = terminate.recv() => {}, _ = hang_up.recv() => {} }
    })
}

#[cfg(not(unix))]
fn interrupt() -> std::io::Result<impl Future<Output = ()>> {
    let mut ctrl_c = tokio::signal::windows::ctrl_c()?;
    Ok(async move { drop(ctrl_c.recv().await) })
}
