use std::io;
use std::path::PathBuf;

use wbc_agent::ConfigError;
use wbc_agent::model::ModelError;
use wbc_compiler::CompileError;
use wbc_compiler::json::ReadError;
use wbc_engine::{BrowserError, Held, LibraryError, ProfileError, RecordError, StoreError, ValueError};

use crate::commands::SyntaxError;

#[derive(Debug, thiserror::Error)]
pub enum ChatError {
    #[error(transparent)]
    Syntax(#[from] SyntaxError),
    #[error("no model is configured; set WBC_MODEL with WBC_API_KEY or WBC_BASE_URL, or /import a configuration")]
    NoModel,
    #[error(
        "the provider \"{id}\" {problem}, and no other is used in its place; set WBC_MODEL, or /import another configuration"
    )]
    Provider { id: String, problem: &'static str },
    #[error(transparent)]
    Config(#[from] ConfigError),
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error("there is no {kind} {name}")]
    Unknown { kind: &'static str, name: String },
    /// What was asked for does not fit the state that things are in.
    #[error("{0}")]
    NotNow(&'static str),
    #[error("{what} must be {wanted}")]
    Invalid { what: String, wanted: &'static str },
    #[error("nothing was changed")]
    Declined,
    /// A run has said what became of it.
    #[error("{0}")]
    NotDone(String, wbc_engine::Status),
    #[error("cannot use {}: {source}", .path.display())]
    File { path: PathBuf, source: io::Error },
    #[error("ffmpeg {0}")]
    Video(String),
    #[error("no transcript came: {0}")]
    Transcription(String),
    #[error("it cannot be saved as a workflow: {0}")]
    Compile(#[from] CompileError),
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error(transparent)]
    Value(#[from] ValueError),
    /// From the keyring or the environment.
    #[error("{0}")]
    Source(String),
    #[error(transparent)]
    Library(#[from] LibraryError),
    #[error(transparent)]
    Profile(#[from] ProfileError),
    #[error(transparent)]
    Held(#[from] Held),
    #[error(transparent)]
    Browser(#[from] BrowserError),
    #[error(transparent)]
    Page(#[from] RecordError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("the traces cannot be written as Markdown: {0}")]
    Export(#[from] wbc_compiler::export::ExportError),
}

impl ChatError {
    pub(crate) fn invalid(what: &str, wanted: &'static str) -> Self {
        Self::Invalid { what: what.to_owned(), wanted }
    }

    pub(crate) fn unknown(kind: &'static str, name: &str) -> Self {
        Self::Unknown { kind, name: name.to_owned() }
    }
}

pub(crate) type Result<T, E = ChatError> = std::result::Result<T, E>;
