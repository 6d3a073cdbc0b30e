//! What goes through Temporal. All of it is sealed with a key that batches and workers share, so the server can
//! neither read a row nor make one up.

use std::collections::HashMap;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use chacha20poly1305::aead::{Aead, Generate, KeyInit, Payload};
use chacha20poly1305::{XChaCha20Poly1305, XNonce};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wbc_compiler::Workflow;
use wbc_engine::{Entry, Key, RunResult};

use crate::failure::Failure;

const SHORTEST_KEY: usize = 32;
const NONCE_BYTES: usize = 24;

#[derive(Serialize, Deserialize)]
pub struct Order {
    pub workflow: Workflow,
    pub values: HashMap<String, String>,
    pub start: String,
    pub timeout: Duration,
    pub dry_run: bool,
    /// Each worker has its own sign-in of this name.
    pub profile: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub enum Receipt {
    Ended {
        result: Box<RunResult>,
        entries: Vec<Entry>,
        started_at: u64,
    },
    /// An earlier attempt had got as far as a write, and was not heard of again.
    Lost,
}

pub struct SharedKey {
    cipher: XChaCha20Poly1305,
    ids: Key,
}

impl SharedKey {
    pub fn from_environment() -> Result<Self, Failure> {
        let text = std::env::var("WBC_TEMPORAL_KEY").unwrap_or_default();
        if text.trim().len() < SHORTEST_KEY {
            let hint = "make one with `openssl rand -hex 32`, and give the same to every batch and worker".to_owned();
            return Err(Failure::usage(format_args!(
                "WBC_TEMPORAL_KEY must hold a random key of {SHORTEST_KEY} characters or more"
            ))
            .hint(hint));
        }
        let root = Key::new(text.trim().as_bytes());
        Ok(Self { cipher: XChaCha20Poly1305::new(&root.tag(["cipher"]).into()), ids: Key::new(&root.tag(["ids"])) })
    }

    pub fn id<'a>(&self, parts: impl IntoIterator<Item = &'a str>) -> String {
        format!("wbc-{}", hex::encode(&self.ids.tag(parts)[..16]))
    }

    /// It opens only under the same id, so that it cannot be run again under another.
    pub fn seal(&self, id: &str, content: &impl Serialize) -> String {
        let (nonce, plain) = (XNonce::generate(), serde_json::to_vec(content).expect("it has only string keys"));
        let sealed =
            self.cipher.encrypt(&nonce, Payload { msg: &plain, aad: id.as_bytes() }).expect("memory takes any message");
        BASE64_STANDARD.encode([&nonce[..], &sealed].concat())
    }

    pub fn open<T: DeserializeOwned>(&self, id: &str, sealed: &str) -> Option<T> {
        let bytes = BASE64_STANDARD.decode(sealed).ok()?;
        let (nonce, msg) = bytes.split_first_chunk::<NONCE_BYTES>()?;
        serde_json::from_slice(&self.cipher.decrypt(&XNonce::from(*nonce), Payload { msg, aad: id.as_bytes() }).ok()?)
            .ok()
    }
}
