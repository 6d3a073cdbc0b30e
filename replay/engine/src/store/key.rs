//! The secret behind every HMAC. It is a file of its own, so that the database alone lets nobody test a guess.

use std::{fs, io};

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use super::{Store, StoreError};
use crate::home::{self, IfThere};

pub type Tag = [u8; 32];

#[derive(Clone)]
pub struct Key(Hmac<Sha256>);

impl Key {
    pub fn new(secret: &[u8]) -> Self {
        Self(Hmac::new_from_slice(secret).expect("HMAC takes a key of any length"))
    }

    /// Lengths go in too, so that no two lists give the same bytes.
    pub fn tag<'a>(&self, parts: impl IntoIterator<Item = &'a str>) -> Tag {
        let mut mac = self.0.clone();
        for part in parts {
            mac.update(&(part.len() as u64).to_le_bytes());
            mac.update(part.as_bytes());
        }
        mac.finalize().into_bytes().into()
    }

    pub(super) fn tag_value(&self, id: &str, value: &str) -> Tag {
        self.tag(["value", id, value])
    }
}

/// Tags that were stored one after another.
pub(super) fn split(stored: Option<Vec<u8>>) -> Vec<Tag> {
    stored.unwrap_or_default().as_chunks().0.to_vec()
}

impl Store {
    pub(super) fn key(&self) -> Result<&Key, StoreError> {
        if let Some(key) = self.key.get() {
            return Ok(key);
        }
        let path = self.home.join("key");
        let read = || {
            if !path.try_exists()? {
                home::write_private(&path, &crate::random::<32>()?, IfThere::Keep)?;
            }
            let secret: [u8; 32] =
                fs::read(&path)?.try_into().map_err(|_| io::Error::other("it is not 32 bytes long"))?;
            Ok(Key::new(&secret))
        };
        let key = read().map_err(StoreError::at(&path))?;
        Ok(self.key.get_or_init(|| key))
    }
}
