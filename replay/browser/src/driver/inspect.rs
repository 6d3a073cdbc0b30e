//! What a conversation may find out about a tab, beyond its outline.

use std::collections::VecDeque;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::Instant;
use wbc_machine::facts::{Request, RequestState};

use super::{Driver, Waited};
use crate::BrowserError;

const LIMIT: Duration = Duration::from_secs(10);
const MOST_LINES: usize = 200;
const LONGEST_LINE: usize = 500;

fn log(lines: &mut VecDeque<String>, line: &str) {
    lines.push_back(wbc_compiler::text::clean(line, LONGEST_LINE));
    lines.drain(..lines.len().saturating_sub(MOST_LINES));
}

impl Driver {
    /// Calls a reader of `page/inspect.js` in the top document and, with `in_frames`, in each frame after it.
    pub async fn inspect(
        &mut self,
        reader: &str,
        argument: &Value,
        in_frames: bool,
    ) -> Result<Vec<String>, BrowserError> {
        let (deadline, mut worlds) = (Instant::now() + LIMIT, Vec::from_iter(self.top_world().cloned()));
        if in_frames {
            worlds.extend(self.frame_worlds().await?);
        }
        let mut texts = Vec::new();
        for world in worlds {
            texts.extend(self.ask::<String>(&world, "inspect", vec![json!(reader), argument.clone()], deadline).await?);
        }
        Ok(texts)
    }

    /// Runs code as the page's own. `None` if it has not ended in time, or waits for a dialog.
    pub async fn evaluate(&mut self, code: &str) -> Result<Option<String>, BrowserError> {
        let result = self.protocol.evaluate(&self.session()?, code);
        match self.wait(result, Instant::now() + LIMIT, |driver| driver.tab().is_err()).await? {
            Waited::Got(Some(result)) => crate::protocol::unless_refused(result),
            _ => Ok(None),
        }
    }

    /// Oldest first.
    pub fn console(&self) -> impl Iterator<Item = &String> {
        self.console.iter()
    }

    /// The documents, scripts and data that were fetched, oldest first.
    pub fn requests(&self) -> impl Iterator<Item = &String> {
        self.request_log.iter()
    }

    pub(super) fn log_message(&mut self, message: &str) {
        log(&mut self.console, message);
    }

    pub(super) fn log_request(&mut self, request: &Request) {
        let result = match &request.state {
            RequestState::Answered(status) | RequestState::Finished(status) => status.to_string(),
            RequestState::Failed(error) => error.clone(),
            _ => return,
        };
        let number = format!("#{} ", request.id);
        self.request_log.retain(|line| !line.starts_with(&number));
        log(&mut self.request_log, &format!("{number}{result} {} {}", request.method, request.url));
    }
}
