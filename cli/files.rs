//! Reading and writing the user's files.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::ops::Deref;
use std::path::{Path, PathBuf};

use memmap2::Mmap;
use tempfile::NamedTempFile;

use crate::failure::Failure;
use crate::terminal::print_data;

pub fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// A file's bytes. A regular file is mapped, so that a trace full of screenshots is never copied. Of a stream, no
/// more is read than it takes to see that it is over `limit`.
pub fn read(path: &Path, limit: u64) -> Result<Box<dyn Deref<Target = [u8]>>, Failure> {
    let all_of = |stream: &mut dyn Read| {
        let mut bytes = Vec::new();
        stream.take(limit + 1).read_to_end(&mut bytes).map(|_| Box::new(bytes) as _)
    };
    let open = || {
        if is_standard_stream(path) {
            return all_of(&mut io::stdin());
        }
        let mut file = File::open(path)?;
        if !file.metadata()?.is_file() {
            return all_of(&mut file);
        }
        // SAFETY: the map is only read. If another program rewrites the file meanwhile, the result is as wrong as a
        // plain read's would be, or the process is ended before it has written anything.
        #[allow(unsafe_code)]
        unsafe { Mmap::map(&file) }.map(|map| Box::new(map) as _)
    };
    open().map_err(|error| Failure::usage(format_args!("cannot read {}: {error}", path.display())))
}

/// Refuses to write a result over a file that it was made from, or over another result.
pub fn keep_apart(output: &Path, other: &Path) -> Result<(), Failure> {
    let real = |path: &Path| fs::canonicalize(path).or_else(|_| std::path::absolute(path)).ok();
    match !is_standard_stream(output) && real(output) == real(other) {
        true => Err(Failure::usage(format_args!(
            "{} is named twice, and one use would overwrite the other",
            output.display()
        ))),
        false => Ok(()),
    }
}

/// A path that the user did not name may only get the content that it has already.
pub fn default_path(path: PathBuf, content: &str) -> Result<PathBuf, Failure> {
    if path.symlink_metadata().is_ok() && !fs::read(&path).is_ok_and(|bytes| bytes == content.as_bytes()) {
        let hint = format!("name another file with -o, or replace this one with -o {}", path.display());
        return Err(Failure::in_file(&path, "a different file of this name is there already").hint(hint));
    }
    Ok(path)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Readers {
    Anyone,
    OwnerOnly,
    /// Whoever could read the file that is replaced.
    AsBefore,
}

/// Output that is written in full but not yet in its place, so that a failure leaves no partial file.
pub enum Staged {
    File(NamedTempFile, PathBuf),
    /// For standard output, a pipe or a device, which cannot be replaced.
    Stream(Vec<u8>, PathBuf),
}

impl Staged {
    pub fn new(path: &Path, content: impl Into<Vec<u8>>, readers: Readers) -> Result<Self, Failure> {
        let content = content.into();
        if is_standard_stream(path) || fs::metadata(path).is_ok_and(|file| !file.is_file() && !file.is_dir()) {
            return Ok(Self::Stream(content, path.to_owned()));
        }
        let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(if readers == Readers::Anyone {
            0o666
        } else {
            0o600
        }));
        if let Some(before) = fs::metadata(&path).ok().filter(|_| readers == Readers::AsBefore) {
            builder.permissions(before.permissions());
        }
        let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        if path.is_dir() || !folder.is_dir() {
            return Err(Failure::in_file(
                &path,
                if path.is_dir() { "is a folder" } else { "its folder does not exist" },
            ));
        }
        let file = builder.tempfile_in(folder).and_then(|mut file| file.write_all(&content).map(|()| file));
        Ok(Self::File(file.map_err(|error| cannot_write(&path, &error))?, path))
    }

    pub fn commit(self) -> Result<(), Failure> {
        match self {
            Self::File(file, path) => file.persist(&path).map(drop).map_err(|error| cannot_write(&path, &error.error)),
            Self::Stream(content, path) if is_standard_stream(&path) => print_data(&String::from_utf8_lossy(&content)),
            Self::Stream(content, path) => fs::write(&path, content).map_err(|error| cannot_write(&path, &error)),
        }
    }
}

pub fn cannot_write(path: &Path, error: &io::Error) -> Failure {
    Failure::environment(format_args!("cannot write {}: {error}", path.display()))
}

/// Opens a file to read and to add to. If it is new, only its owner can read it.
pub fn append_private(path: &Path) -> io::Result<File> {
    wbc_engine::private_file().read(true).append(true).create(true).open(path)
}
