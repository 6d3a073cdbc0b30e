//! Tells a run that is under way from one whose process died. The system lets go of a lock however its holder ends.

use std::fs::{self, File};
use std::io;
use std::path::PathBuf;

use super::{Store, StoreError};

pub(super) struct Presence {
    name: String,
    path: PathBuf,
    _lock: File,
}

impl Drop for Presence {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

impl Store {
    fn lock_file(&self, name: &str) -> PathBuf {
        self.home.join("running").join(name)
    }

    /// The name under which this process is known to be alive.
    pub fn own_name(&self) -> Result<&str, StoreError> {
        if let Some(presence) = self.presence.get() {
            return Ok(&presence.name);
        }
        let announce = || {
            let name = format!("{:x}", u128::from_le_bytes(crate::random()?));
            let path = self.lock_file(&name);
            crate::home::create_private(&path)?;
            let lock = File::options().write(true).open(&path)?;
            lock.lock()?;
            Ok(Presence { name, path, _lock: lock })
        };
        let presence = announce().map_err(StoreError::at(&self.lock_file("")))?;
        Ok(&self.presence.get_or_init(|| presence).name)
    }

    /// Where that cannot be told, it counts as alive, so that nothing of its run is sent again.
    pub fn is_alive(&self, name: &str) -> bool {
        let path = self.lock_file(name);
        let is_dead = match File::open(&path) {
            Ok(file) => file.try_lock_shared().is_ok(),
            Err(error) => error.kind() == io::ErrorKind::NotFound,
        };
        if is_dead {
            let _ = fs::remove_file(path);
        }
        !is_dead
    }
}
