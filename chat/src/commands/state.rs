//! The commands that show or change what a conversation knows and may do.

use super::table::Verb;
use super::{Line, SyntaxError, listed};
use crate::error::Result;
use crate::settings::{ASKS_FIRST, GRANTS};
use crate::{Chat, ChatError};

fn on_or_off(what: &str, is_on: bool) -> String {
    format!("{what} is {}.", if is_on { "on" } else { "off" })
}

impl Chat<'_> {
    /// Gives what to show.
    pub(super) fn manage_state(&self, line: &Line<'_>) -> Result<String> {
        let (home, settings) = (self.home, self.home.settings()?);
        Ok(match (line.verb, line.first()) {
            (Verb::Progress, _) => {
                let ledger = &self.conversation.borrow().ledger;
                listed(
                    (!ledger.is_empty()).then(|| ledger.counts()).into_iter().chain(ledger.lines(None)),
                    "The ledger is empty.",
                )
            }
            (Verb::Scratchpad, (flag, text)) => {
                self.change(|conversation| match flag {
                    "append" => conversation.add_to_scratchpad(text),
                    "clear" => conversation.scratchpad.clear(),
                    _ => {}
                })?;
                listed([self.conversation.borrow().scratchpad.clone()], "The scratchpad is empty.")
            }
            (Verb::Memory, ("add", text)) => format!("Remembered as {}.", home.memorise(text)?),
            (Verb::Memory, ("forget", id)) => home.forget(id).map(|()| "Forgotten.".to_owned())?,
            (Verb::Memory, _) => {
                listed(settings.memories().iter().map(|(id, text)| format!("{id}  {text}")), "The memory is empty.")
            }
            (Verb::Profile, ("set", text)) => home
                .set("profileText", text)
                .map(|()| on_or_off("Saved. The profile", settings.is_on("profileEnabled")))?,
            (Verb::Profile, _) => on_or_off("The profile", home.toggle("profileEnabled")?),
            (Verb::Vision, _) => on_or_off("Vision", home.toggle_vision()?),
            (Verb::Verbose, _) => on_or_off("Verbose", home.toggle("verboseMode")?),
            (Verb::Permissions, ("ask", _)) => {
                home.set(ASKS_FIRST, true).map(|()| on_or_off("Asking before actions", true))?
            }
            (Verb::Permissions, ("revoke", host)) => home.change_setting(GRANTS, |grants| {
                let is_for_host = |grant: &mut serde_json::Value| {
                    grant["host"].as_str().is_some_and(|own| own.eq_ignore_ascii_case(host))
                };
                match grants.as_array_mut().map_or(0, |grants| grants.extract_if(.., is_for_host).count()) {
                    0 => Err(ChatError::unknown("saved answer for", host)),
                    _ => Ok(format!("The answers for {host} are forgotten.")),
                }
            })?,
            (Verb::Permissions, _) => {
                let grants = settings.grants().map(|grant| {
                    format!("{}  {} on {}", if grant.allows { "allow" } else { "deny " }, grant.capability, grant.host)
                });
                listed(grants.chain([on_or_off("Asking before actions", settings.is_on(ASKS_FIRST))]), "")
            }
            _ if line.text.is_empty() => listed(settings.plain().map(|(key, value)| format!("{key} {value}")), ""),
            _ => {
                let (key, value) = line
                    .text
                    .split_once(char::is_whitespace)
                    .ok_or(SyntaxError::Needs("/settings", "a value after the key"))?;
                home.set_from_text(key, value.trim()).map(|()| format!("{key} is set."))?
            }
        })
    }
}
