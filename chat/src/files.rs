//! The files that commands read and write. None replaces another, and only its owner can read a new one.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use crate::ChatError;
use crate::error::Result;

fn failed(path: &Path) -> impl FnOnce(io::Error) -> ChatError {
    move |source| ChatError::File { path: path.to_owned(), source }
}

/// In the current folder: `<stem><ending>`, or else with `-2`, `-3` and so on after the stem.
pub(crate) fn create(stem: &str, ending: &str) -> Result<(PathBuf, File)> {
    let numbers = std::iter::once(String::new()).chain((2..).map(|number| format!("-{number}")));
    for path in numbers.map(|number| PathBuf::from(format!("{stem}{number}{ending}"))) {
        match wbc_engine::private_file().write(true).create_new(true).open(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            opened => return Ok((path.clone(), opened.map_err(failed(&path))?)),
        }
    }
    unreachable!("the numbers are endless")
}

pub(crate) fn write(stem: &str, ending: &str, content: impl AsRef<[u8]>) -> Result<PathBuf> {
    let (path, mut file) = create(stem, ending)?;
    file.write_all(content.as_ref()).inspect_err(|_| drop(std::fs::remove_file(&path))).map_err(failed(&path))?;
    Ok(path)
}

/// No more than it takes to see that the file is over `limit`.
pub(crate) fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes)).map_err(failed(path))?;
    Ok(bytes)
}

/// A path as a person types it, where no shell has been.
pub(crate) fn typed_path(text: &str) -> PathBuf {
    let in_home = text.strip_prefix("~/").zip(std::env::home_dir());
    in_home.map_or_else(|| text.into(), |(rest, home)| home.join(rest))
}
