//! What the person wants every conversation to know. It is the setting `wb_user_memory_v1`.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};
use wbc_compiler::json::Loose;
use wbc_compiler::words::Words;

use crate::error::Result;
use crate::settings::Settings;
use crate::{ChatError, Home};

const KEY: &str = "wb_user_memory_v1";
const MOST_RECORDS: usize = 200;
const LONGEST_RECORD: usize = 500;
const MOST_IN_PROMPT: f64 = 10_000.0;

/// Memory goes to the model with every request.
static SECRET: LazyLock<Regex> = LazyLock::new(|| {
    let words = r"\b(pass(word|code|phrase|wd)s?|tokens?|secrets?|pins?|otp|2fa|cvv|cvc|credentials?|(api|access|private|ssh|license|recovery)[ _-]?(key|code)s?)\b";
    let shapes = r"\b(sk|pk|ghp|xox[a-z])[-_]\w{6}|\bAKIA\w{12}|[A-Za-z0-9+_=]{32}|\b(\d[ -]?){13,19}\b";
    Regex::new(&format!("(?i){words}|{shapes}")).expect("a valid pattern")
});

impl Settings {
    /// Ids and texts, newest first.
    pub fn memories(&self) -> Vec<(&str, &str)> {
        let mut records: Vec<&Value> =
            self[KEY].items("records").iter().filter(|record| record["archivedAt"].is_null()).collect();
        records.sort_by_key(|record| std::cmp::Reverse(record["updatedAt"].as_u64()));
        records.into_iter().filter_map(|record| record.text("id").zip(record.text("text"))).collect()
    }

    pub fn memory_for_prompt(&self) -> String {
        let mut room = if self.is_on("userMemoryEnabled") {
            self.number("userMemoryMaxPromptChars").min(MOST_IN_PROMPT)
        } else {
            0.0
        };
        let fits = |(_, text): &(&str, &str)| {
            room -= text.chars().count() as f64;
            room >= 0.0
        };
        self.memories().into_iter().take_while(fits).map(|(_, text)| format!("- {text}\n")).collect()
    }
}

impl Home<'_> {
    /// Gives the record's id.
    pub(crate) fn memorise(&self, text: &str) -> Result<String> {
        if text.chars().count() > LONGEST_RECORD {
            return Err(ChatError::invalid("a memory", "at most 500 characters long"));
        } else if SECRET.is_match(text) {
            return Err(ChatError::NotNow(
                "that looks like a secret, and memory is sent to the model; see `wbc secret`",
            ));
        }
        let now = wbc_engine::unix_ms();
        self.change_memory(|records| {
            let same = records.iter().position(|record| Words::of(record.text("text").unwrap_or_default()).as_slice() == Words::of(text).as_slice());
            let mut record = match same {
                Some(index) => records.remove(index),
                None if records.len() >= MOST_RECORDS => return Err(ChatError::NotNow("the memory holds 200 records; forget one first")),
                None => json!({
                    "id": format!("mem_{now}_{:06x}", getrandom::u32().unwrap_or_default() >> 8), "kind": "preference", "scope": "global",
                    "confidence": 1, "source": "manual", "createdAt": now, "lastUsedAt": null,
                }),
            };
            (record["text"], record["updatedAt"], record["archivedAt"]) = (json!(text), json!(now), Value::Null);
            let id = record.text("id").unwrap_or_default().to_owned();
            records.push(record);
            Ok(id)
        })
    }

    pub(crate) fn forget(&self, id: &str) -> Result<()> {
        self.change_memory(|records| {
            let index =
                records.iter().position(|record| record["id"] == id).ok_or_else(|| ChatError::unknown("memory", id))?;
            records.remove(index);
            Ok(())
        })?;
        crate::database::purge(&self.database)
    }

    fn change_memory<T>(&self, change: impl FnOnce(&mut Vec<Value>) -> Result<T>) -> Result<T> {
        self.change_setting(KEY, |memory| {
            let mut records: Vec<Value> =
                memory.items("records").iter().filter(|record| record.is_object()).cloned().collect();
            let result = change(&mut records)?;
            memory["records"] = records.into();
            Ok(result)
        })
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn secrets_are_told_from_preferences() {
        for text in ["My Password is x", "the API key", "sk-abcdef123456", "4111 1111 1111 1111"] {
            assert!(super::SECRET.is_match(text), "{text}");
        }
        for text in [
            "I prefer the keyboard",
            "Ship to 12 Harbour Lane",
            "Opinions in https://example.com/a/long/path/to/some/page/of/it",
        ] {
            assert!(!super::SECRET.is_match(text), "{text}");
        }
    }
}
