//! What every command that keeps state or drives a browser needs.

use std::path::{Path, PathBuf};

use tokio::sync::watch;
use wbc_engine::{Profile, Store};

use crate::failure::Failure;

/// Counts Ctrl-C, and requests that the process end.
pub struct Interrupts(watch::Receiver<Seen>);

#[derive(Default)]
struct Seen {
    count: u32,
    /// One of them was no Ctrl-C.
    is_ending: bool,
}

impl Interrupts {
    /// Resolves once there have been this many.
    pub async fn nth(&self, count: u32) {
        let _ = self.0.clone().wait_for(|seen| seen.count >= count).await;
    }

    pub fn any(&self) -> bool {
        self.0.borrow().count > 0
    }

    /// Resolves at the first one after this call.
    pub fn next(&self) -> impl Future<Output = ()> {
        self.nth(self.0.borrow().count + 1)
    }

    pub fn is_ending(&self) -> bool {
        self.0.borrow().is_ending
    }

    /// Resolves once the process is asked to end.
    pub async fn ending(&self) {
        let _ = self.0.clone().wait_for(|seen| seen.is_ending).await;
    }
}

pub fn home() -> Result<PathBuf, Failure> {
    wbc_engine::default_home().ok_or_else(|| Failure::environment("no home folder was found; set WBC_HOME"))
}

pub fn store() -> Result<Store, Failure> {
    Ok(Store::open(&home()?)?)
}

pub fn profile(name: Option<&str>) -> Result<Option<Profile>, Failure> {
    name.map(|name| Ok(Profile::open(&home()?, name)?)).transpose()
}

/// A folder inside `parent` that no other run has.
pub fn run_folder(parent: &Path) -> Result<PathBuf, Failure> {
    let now = wbc_engine::unix_ms() / 1000;
    std::path::absolute(parent.join(format!("{now}-{}", std::process::id()))).map_err(Failure::environment)
}

/// Runs `work`, which must end by itself once it is interrupted.
pub fn until_interrupted<T>(work: impl AsyncFnOnce(&Interrupts) -> T) -> Result<T, Failure> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(Failure::environment)?;
    let result = runtime.block_on(async {
        let (counter, interrupts) = watch::channel(Seen::default());
        tokio::spawn(count_interrupts(counter).map_err(Failure::environment)?);
        Ok(tokio::task::LocalSet::new().run_until(work(&Interrupts(interrupts))).await)
    });
    // A question may still be waiting for its answer.
    runtime.shutdown_background();
    result
}

#[cfg(unix)]
fn count_interrupts(counter: watch::Sender<Seen>) -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    let (mut ctrl_c, mut terminate, mut hang_up) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?, signal(SignalKind::hangup())?);
    Ok(async move {
        loop {
            let ends =
                tokio::select! { _ = ctrl_c.recv() => false, _ = terminate.recv() => true, _ = hang_up.recv() => true };
            counter.send_modify(|seen| *seen = Seen { count: seen.count + 1, is_ending: seen.is_ending || ends });
        }
    })
}

#[cfg(not(unix))]
fn count_interrupts(counter: watch::Sender<Seen>) -> std::io::Result<impl Future<Output = ()>> {
    let mut ctrl_c = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        while ctrl_c.recv().await.is_some() {
            counter.send_modify(|seen| seen.count += 1);
        }
    })
}
