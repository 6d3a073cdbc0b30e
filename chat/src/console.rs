//! The person's side of the conversation.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use futures_util::future::LocalBoxFuture;
use secrecy::SecretString;
use tokio::sync::oneshot;
use wbc_compiler::Workflow;
use wbc_engine::{Code, Values};

use crate::ChatError;

pub type Texts = HashMap<String, SecretString>;

/// Whoever implements this must keep every text from steering the terminal.
pub trait Console {
    /// Whether a person can be asked. Piped lines are messages, and never answers.
    fn is_interactive(&self) -> bool;
    /// A part of the model's answer, as it comes. `None` ends its line.
    fn stream(&self, text: Option<&str>);
    /// What a command was asked for.
    fn show(&self, text: &str);
    fn note(&self, text: &str);
    /// Shows a question that the next line answers.
    fn pose(&self, question: &str);
    fn beep(&self, times: usize);
    /// Lets the person call these lines back.
    fn remember(&self, lines: Vec<String>);
    /// `None` when the conversation is to end.
    fn next_message(&self, prompt: String) -> LocalBoxFuture<'_, Option<String>>;
    /// The next line that a person types. Dropping this loses none.
    fn line(&self) -> LocalBoxFuture<'_, String>;
    /// Without showing what is typed.
    fn secret(&self, question: &str) -> LocalBoxFuture<'_, Option<String>>;
    /// Resolves at the first Ctrl-C after this call.
    fn interrupt(&self) -> LocalBoxFuture<'_, ()>;
    /// `typed`, with what the environment gives and what `sources` name in the form of `--param-from`.
    fn values(&self, workflow: &Workflow, typed: &Texts, sources: &[String]) -> Result<(Values, Vec<Code>), ChatError>;
}

/// Questions to the person. During a run one loop reads all lines, since some of them are commands.
pub(crate) struct Questions<'a> {
    console: &'a dyn Console,
    pub is_during_run: Cell<bool>,
    /// With whether it asks for a permission.
    waiting: RefCell<Option<(oneshot::Sender<String>, bool)>>,
}

impl<'a> Questions<'a> {
    pub fn new(console: &'a dyn Console) -> Self {
        Self { console, is_during_run: Cell::new(false), waiting: RefCell::default() }
    }

    /// `None` if nobody answers.
    pub async fn ask(&self, question: &str) -> Option<String> {
        self.ask_for(question, false).await
    }

    pub async fn ask_for(&self, question: &str, is_permission: bool) -> Option<String> {
        if !self.console.is_interactive() {
            return None;
        }
        self.console.pose(question);
        if self.is_during_run.get() {
            let (answer, answered) = oneshot::channel();
            self.waiting.replace(Some((answer, is_permission)));
            return answered.await.ok();
        }
        tokio::select! { line = self.console.line() => Some(line), () = self.console.interrupt() => None }
    }

    pub async fn confirm(&self, question: &str) -> Option<bool> {
        let answer = self.ask_for(&format!("{question} [y/N] "), true).await?;
        Some(wbc_engine::words::is_yes(&answer))
    }

    /// Says whether a question was waiting for it.
    pub fn answer(&self, line: String) -> bool {
        self.waiting.take().is_some_and(|(answer, _)| answer.send(line).is_ok())
    }

    pub fn grant_what_waits(&self) {
        if matches!(*self.waiting.borrow(), Some((_, true))) {
            self.answer("y".to_owned());
        }
    }
}
