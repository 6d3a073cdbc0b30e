//! Where a run's downloads end up.

use std::io;
use std::path::{Path, PathBuf};

/// A path in `folder` that is free, from a name that a site suggested. The name cannot lead out of the folder.
pub(crate) fn free_path(folder: &Path, suggested: &str) -> io::Result<PathBuf> {
    let safe: String =
        suggested.chars().map(|c| if c.is_control() || r#"/\<>:"|?*"#.contains(c) { '-' } else { c }).collect();
    let name = Some(safe.trim_matches(['.', ' '])).filter(|name| !name.is_empty()).unwrap_or("download");
    // A second file of the same name gets a folder of its own, so that it keeps the name for a later upload.
    let folders = std::iter::once(folder.to_owned()).chain((2..).map(|number| folder.join(number.to_string())));
    let path = folders.map(|folder| folder.join(name)).find(|path| !path.exists()).expect("endless");
    path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    Ok(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_download_stays_in_its_folder_and_replaces_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let first = free_path(folder.path(), "../a/b.txt").unwrap();
        assert_eq!(first, folder.path().join("-a-b.txt"));
        std::fs::write(&first, "").unwrap();
        assert_eq!(free_path(folder.path(), "../a/b.txt").unwrap(), folder.path().join("2/-a-b.txt"));
    }
}
