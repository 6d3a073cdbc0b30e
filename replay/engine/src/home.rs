//! The folder that holds the library, the journal and the profiles. All of it is for its owner alone.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use etcetera::BaseStrategy;

/// `WBC_HOME`, or else `wbc` in the system's folder for application data.
pub fn default_home() -> Option<PathBuf> {
    let chosen = env::var_os("WBC_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
    chosen.or_else(|| Some(etcetera::choose_base_strategy().ok()?.data_dir().join("wbc")))
}

fn create_folder_of(file: &Path) -> io::Result<&Path> {
    let (mut builder, folder) = (fs::DirBuilder::new(), file.parent().unwrap_or(Path::new(".")));
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder).map(|()| folder)
}

/// Options under which only its owner can read a new file.
pub fn private_file() -> fs::OpenOptions {
    let mut options = fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

/// Makes an empty file and its folders, unless they are there.
pub(crate) fn create_private(file: &Path) -> io::Result<()> {
    create_folder_of(file)?;
    // Closing a second handle to an open database would drop this process's locks on it.
    match private_file().write(true).create_new(true).open(file) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
        _ => Ok(()),
    }
}

pub(crate) enum IfThere {
    Keep,
    Replace,
}

/// No reader ever sees a part of the content.
pub(crate) fn write_private(file: &Path, content: &[u8], if_there: IfThere) -> io::Result<()> {
    let mut staged = tempfile::NamedTempFile::new_in(create_folder_of(file)?)?;
    staged.write_all(content)?;
    staged.as_file().sync_all()?;
    let placed = match if_there {
        IfThere::Keep => staged.persist_noclobber(file),
        IfThere::Replace => staged.persist(file),
    };
    match placed {
        Err(failed) if failed.error.kind() != io::ErrorKind::AlreadyExists => Err(failed.error),
        _ => Ok(()),
    }
}
