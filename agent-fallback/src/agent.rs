//! The conversation: one cheap pick first, then a loop of one tool call a turn, within a budget.

use std::time::{Duration, Instant};

use genai::chat::{ChatMessage, ChatRequest, ContentPart, MessageContent, Tool, ToolCall, ToolResponse};
use wbc_engine::help::{Advice, Situation};
use wbc_engine::{Helper, Sight};

use crate::ModelConfig;
use crate::model::{Model, ModelError};
use crate::prompt;
use crate::tools::{self, Wish};

/// For one run, over all of its hand-offs.
#[derive(Clone, Copy)]
pub struct Budget {
    /// Answers of the model.
    pub steps: u32,
    pub tokens: u64,
    /// Spent waiting for the model.
    pub time: Duration,
}

#[derive(Debug, thiserror::Error)]
enum Ended {
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error("its budget of {0} is used up")]
    Spent(&'static str),
}

/// A part of the conversation. Only the latest page is sent, since each one replaces those before it.
enum Turn {
    Model(MessageContent),
    /// In answer to these calls, or to none.
    Ours {
        text: String,
        calls: Vec<ToolCall>,
    },
}

pub struct Agent {
    model: Model,
    left: Budget,
    sees_screenshots: bool,
    task: Option<String>,
    turns: Vec<Turn>,
    /// The calls of the model's last answer.
    unanswered: Vec<ToolCall>,
    summary: Option<String>,
}

impl Agent {
    /// For hand-offs. With `sees_screenshots`, the loop also gets masked pictures.
    pub fn new(config: ModelConfig, budget: Budget, sees_screenshots: bool) -> Self {
        let (task, turns, unanswered, summary) = Default::default();
        Self { model: Model::new(config), left: budget, sees_screenshots, task, turns, unanswered, summary }
    }

    /// `task` must hold no value.
    pub fn with_task(self, task: String) -> Self {
        Self { task: Some(task), ..self }
    }

    /// What the model said when it finished its task.
    pub fn summary(&self) -> Option<&str> {
        self.summary.as_deref()
    }

    async fn think(&mut self, situation: &Situation, screenshot: Option<&[u8]>) -> Result<Advice, Ended> {
        if situation.feedback.is_none() {
            (self.turns, self.unanswered) = Default::default();
            if let Some(failure) = situation.failure.as_ref().filter(|failure| !failure.near.is_empty()) {
                let question = vec![ChatMessage::user(prompt::choice(situation, failure))];
                let answer = self.ask(prompt::rules_for_picking(), question, tools::for_picking()).await?;
                if let Some(Ok(Wish::Advise(pick @ Advice::Replace(_)))) =
                    answer.tool_calls().first().map(|call| tools::understand(call))
                {
                    return Ok(pick);
                }
            }
        }
        let mut news = situation.feedback.as_deref().map(prompt::untrusted).unwrap_or_default();
        let mut page = prompt::outline(situation, 1, None);
        loop {
            if self.turns.is_empty() {
                news = format!("{}\n{news}", prompt::briefing(situation, self.task.as_deref()));
            }
            self.turns.push(Turn::Ours { text: news, calls: std::mem::take(&mut self.unanswered) });
            let is_task = situation.failure.is_none();
            let rules = if is_task { prompt::rules_for_a_task() } else { prompt::rules_for_repairing() };
            let answer = self.ask(rules, self.messages(&page, screenshot), tools::for_acting(is_task)).await?;
            self.unanswered = answer.tool_calls().into_iter().cloned().collect();
            let wish = self.unanswered.first().map(tools::understand);
            self.keep(answer);
            news = match wish {
                Some(Ok(Wish::Advise(advice))) => return Ok(advice),
                Some(Ok(Wish::Done(summary))) => {
                    self.summary = Some(summary);
                    return Ok(Advice::Finish);
                }
                Some(Ok(Wish::Read { page: number, find })) => {
                    page = prompt::outline(situation, number, find.as_deref());
                    "Here it is.".to_owned()
                }
                Some(Ok(Wish::Decline)) | None => "Answer with a call of one of the tools.".to_owned(),
                Some(Err(problem)) => problem,
            };
        }
    }

    /// Providers refuse a conversation with an empty turn, or with arguments that are no object.
    fn keep(&mut self, mut answer: MessageContent) {
        for part in answer.iter_mut() {
            if let ContentPart::ToolCall(call) = part
                && !call.fn_arguments.is_object()
            {
                call.fn_arguments = serde_json::json!({});
            }
        }
        let is_empty = self.unanswered.is_empty() && answer.texts().concat().trim().is_empty();
        self.turns.push(Turn::Model(if is_empty { "(nothing)".into() } else { answer }));
    }

    fn messages(&self, page: &str, screenshot: Option<&[u8]>) -> Vec<ChatMessage> {
        let mut messages = Vec::new();
        for (index, turn) in self.turns.iter().enumerate() {
            let (text, calls) = match turn {
                Turn::Model(answer) => {
                    messages.push(ChatMessage::assistant(answer.clone()));
                    continue;
                }
                Turn::Ours { text, calls } if index + 1 == self.turns.len() => (format!("{text}\n{page}"), calls),
                Turn::Ours { text, calls } => (text.clone(), calls),
            };
            let texts = std::iter::once(text.as_str()).chain(std::iter::repeat("Not done: one call a turn."));
            let results: Vec<ContentPart> =
                calls.iter().zip(texts).map(|(call, text)| ToolResponse::from_tool_call(call, text).into()).collect();
            messages.push(if calls.is_empty() { ChatMessage::user(text) } else { ChatMessage::tool(results) });
        }
        messages.extend(screenshot.map(prompt::picture));
        messages
    }

    async fn ask(
        &mut self,
        rules: String,
        messages: Vec<ChatMessage>,
        tools: Vec<Tool>,
    ) -> Result<MessageContent, Ended> {
        // Three characters a token is on the safe side. A server that gives no count is charged this.
        let is_text = |part: &&ContentPart| !part.is_binary();
        let characters =
            messages.iter().flat_map(|message| message.content.iter().filter(is_text)).map(ContentPart::size);
        let estimate = (rules.len() + characters.chain(tools.iter().map(Tool::size)).sum::<usize>()) as u64 / 3;
        self.left.steps = self.left.steps.checked_sub(1).ok_or(Ended::Spent("steps (--agent-steps)"))?;
        if estimate > self.left.tokens {
            return Err(Ended::Spent("tokens (--agent-tokens)"));
        }
        let (request, began) = (ChatRequest::new(messages).with_system(rules).with_tools(tools), Instant::now());
        let answer = tokio::time::timeout(self.left.time, self.model.ask(&request, self.left.time, &|_| {})).await;
        self.left.time = self.left.time.saturating_sub(began.elapsed());
        let answer = answer.map_err(|_| Ended::Spent("time (--agent-time)"))??;
        self.left.tokens =
            self.left.tokens.saturating_sub(answer.tokens.unwrap_or(estimate + answer.content.size() as u64 / 3));
        Ok(answer.content)
    }
}

impl Helper for Agent {
    async fn advise(&mut self, situation: &Situation, sight: &mut Sight<'_>) -> Advice {
        let screenshot =
            if self.sees_screenshots && !situation.outline.is_empty() { sight.screenshot().await } else { None };
        self.think(situation, screenshot.as_deref()).await.unwrap_or_else(|ended| Advice::GiveUp(ended.to_string()))
    }

    fn model_calls(&self) -> u32 {
        self.model.calls
    }

    fn takes_screenshots(&self) -> bool {
        self.sees_screenshots
    }
}
