//! The folder that holds the journal.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use etcetera::BaseStrategy;

/// `WBC_HOME`, or else `wbc` in the system's folder for application data.
pub fn default_home() -> Option<PathBuf> {
    let chosen = env::var_os("WBC_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
    chosen.or_else(|| Some(etcetera::choose_base_strategy().ok()?.data_dir().join("wbc")))
}

/// Makes the file and its folders, for their owner alone, unless they are there.
pub(crate) fn create_private(file: &Path) -> io::Result<()> {
    let (mut folder, mut options) = (fs::DirBuilder::new(), fs::OpenOptions::new());
    #[cfg(unix)]
    {
        use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
        folder.mode(0o700);
        options.mode(0o600);
    }
    file.parent().map_or(Ok(()), |parent| folder.recursive(true).create(parent))?;
    // Closing a second handle to an open database would drop this process's locks on it.
    match options.write(true).create_new(true).open(file) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
        _ => Ok(()),
    }
}
