//! One conversation, as it is stored.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use wbc_engine::unix_ms;

use crate::database::from_json;
use crate::error::Result;
use crate::ledger::Ledger;
use crate::{ChatError, Home};

const SCRATCHPAD_CHARACTERS: usize = 8000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Mode {
    #[default]
    Ask,
    Act,
    Dev,
}

impl std::fmt::Display for Mode {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Call {
    pub id: String,
    pub name: String,
    pub args: Value,
    /// Gemini wants these back with the call.
    pub signatures: Option<Vec<String>>,
}

/// What the model is sent.
#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "from", rename_all = "lowercase")]
pub(crate) enum Message {
    User { text: String },
    Model { text: String, calls: Vec<Call> },
    Tool { call: String, name: String, text: String },
}

impl Message {
    pub fn size(&self) -> usize {
        match self {
            Self::User { text } | Self::Tool { text, .. } => text.len(),
            Self::Model { text, calls } => {
                text.len() + calls.iter().map(|call| call.args.to_string().len()).sum::<usize>()
            }
        }
    }
}

/// What the person has seen. Compaction leaves it alone.
#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "from", content = "text", rename_all = "lowercase")]
pub(crate) enum Said {
    User(String),
    Agent(String),
    System(String),
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Conversation {
    /// `None` until it is stored.
    #[serde(skip)]
    pub id: Option<i64>,
    pub mode: Mode,
    pub allows_api: bool,
    pub transcript: Vec<Said>,
    pub context: Vec<Message>,
    /// Of the messages that compaction has taken out of the context.
    pub summary: Option<String>,
    pub scratchpad: String,
    pub ledger: Ledger,
}

impl Conversation {
    pub fn user_texts(&self) -> impl DoubleEndedIterator<Item = &String> {
        self.transcript.iter().filter_map(|said| if let Said::User(text) = said { Some(text) } else { None })
    }

    /// Providers refuse a conversation in which a call has no result.
    pub fn close_open_calls(&mut self, result: &str) {
        let answered = self.context.iter().rev().take_while(|message| matches!(message, Message::Tool { .. })).count();
        if let Some(Message::Model { calls, .. }) = self.context.iter().rev().nth(answered).cloned() {
            let close = |call: Call| Message::Tool { call: call.id, name: call.name, text: result.to_owned() };
            self.context.extend(calls.into_iter().skip(answered).map(close));
        }
    }

    /// Past the limit, the oldest text goes.
    pub fn add_to_scratchpad(&mut self, line: &str) {
        let whole = format!("{}\n{line}", self.scratchpad);
        self.scratchpad =
            whole.trim().chars().skip(whole.trim().chars().count().saturating_sub(SCRATCHPAD_CHARACTERS)).collect();
    }

    /// As WebBrain writes it, except that no text can become a tag, load an image or steer a terminal.
    pub fn to_markdown(&self) -> String {
        let plain = |text: &str| {
            text.trim()
                .replace(|c: char| c.is_control() && !"\n\t".contains(c), "")
                .replace('\\', r"\\")
                .replace('<', r"\<")
                .replace("![", r"!\[")
        };
        let block = |said: &Said| match said {
            Said::User(text) => format!("**You:** {}\n\n", plain(text)),
            Said::Agent(text) => format!("**WebBrain:** {}\n\n", plain(text)),
            Said::System(text) => format!("*{}*\n\n", plain(text)),
        };
        format!(
            "# WebBrain Conversation\n\n_Exported with WebBrain v{}_\n\n{}",
            crate::VERSION,
            self.transcript.iter().map(block).collect::<String>()
        )
    }
}

pub struct Listed {
    pub id: i64,
    pub updated_at: u64,
    pub first_message: String,
}

impl Home<'_> {
    /// Newest first.
    pub fn conversations(&self) -> Result<Vec<Listed>> {
        let all = self
            .database
            .all("SELECT id, updated_at, first_message FROM conversations ORDER BY updated_at DESC", [])?;
        Ok(all.into_iter().map(|(id, updated_at, first_message)| Listed { id, updated_at, first_message }).collect())
    }

    /// With its traces.
    pub fn delete_conversation(&self, id: i64) -> Result<()> {
        self.take_conversation(id)?;
        self.database.execute("DELETE FROM traces WHERE conversation = ?", [id])?;
        self.database.execute("DELETE FROM conversations WHERE id = ?", [id])?;
        crate::database::purge(&self.database)
    }

    /// Two processes in one conversation would overwrite each other's messages.
    pub(crate) fn take_conversation(&self, id: i64) -> Result<Conversation> {
        self.database.together(|| {
            let found: Option<(String, String)> =
                self.database.all("SELECT json, owner FROM conversations WHERE id = ?", [id])?.pop();
            let (json, owner) = found.ok_or_else(|| ChatError::unknown("conversation", &id.to_string()))?;
            if self.is_anothers(&owner)? {
                return Err(ChatError::NotNow("that conversation is open in another wbc"));
            }
            self.database.execute("UPDATE conversations SET owner = ? WHERE id = ?", (self.own_name()?, id))?;
            let mut conversation = Conversation { id: Some(id), ..from_json(&json)? };
            conversation
                .close_open_calls("wbc ended during this call. It may have taken effect, so do not repeat it unasked.");
            Ok(conversation)
        })
    }

    /// One in which nothing has been said is not kept.
    pub(crate) fn save(&self, conversation: &mut Conversation) -> Result<()> {
        if conversation.id.is_some() || !conversation.transcript.is_empty() || !conversation.scratchpad.is_empty() {
            let first = wbc_compiler::text::clean(conversation.user_texts().next().map_or("", String::as_str), 80);
            let row = (conversation.id, json!(conversation).to_string(), first, unix_ms(), self.own_name()?);
            conversation.id =
                Some(self.database.insert("INSERT OR REPLACE INTO conversations VALUES (?, ?, ?, ?, ?)", row)?);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scratchpad_drops_its_oldest_text() {
        let mut conversation = Conversation::default();
        ["first", &"é".repeat(SCRATCHPAD_CHARACTERS - 5), "last"]
            .iter()
            .for_each(|line| conversation.add_to_scratchpad(line));
        assert!(conversation.scratchpad.starts_with('é') && conversation.scratchpad.ends_with("é\nlast"));
        assert_eq!(conversation.scratchpad.chars().count(), SCRATCHPAD_CHARACTERS);
    }
}
