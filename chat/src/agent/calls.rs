//! What each call of the model comes to: advice for the engine, or a result that needs no permission.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Value, json};
use wbc_agent::prompt::untrusted;
use wbc_engine::Sight;
use wbc_engine::help::{Advice, Deed, Situation, Text};

use super::tools::{self, Outcome, Wish};
use super::{Agent, Audience, Offer, request};
use crate::conversation::Call;
use crate::files;

const PART_CHARACTERS: usize = 8000;
const LONGEST_FILE: u64 = 2 << 20;
const LEDGER_PAGE: usize = 50;
const MOST_OPTIONS: usize = 4;

pub(super) enum Next {
    Advise(Advice),
    Result(String),
    Refusal(String),
    End,
}

/// The part of a page's text that begins at the call's `offset`.
pub(super) fn part_of(text: &str, call: &Call) -> String {
    let (from, all) = (call.args["offset"].as_u64().unwrap_or(0) as usize, text.chars().count());
    let part: String = text.chars().skip(from).take(PART_CHARACTERS).collect();
    let next = from.saturating_add(PART_CHARACTERS);
    let more =
        if next < all { format!("\nThere is more: it goes on at offset {next} of {all}.") } else { String::new() };
    if part.trim().is_empty() { "There is nothing.".to_owned() } else { untrusted(&format!("{part}\n")) + &more }
}

impl Agent<'_> {
    pub(super) async fn carry_out(&mut self, call: &Call, situation: &Situation, sight: &mut Sight<'_>) -> Next {
        let wish = match wbc_agent::tools::parse(&call.name, &call.args) {
            Ok(wish) => wish,
            Err(problem) => return Next::Refusal(problem),
        };
        let deed = match wish {
            Wish::Scroll { direction } => Deed::Scroll(direction),
            Wish::ClickAx { ref_id, double: false } => Deed::Click(ref_id.0),
            Wish::ClickAx { ref_id, double: true } => Deed::DoubleClick(ref_id.0),
            Wish::SetField { ref_id, text, submit } => {
                Deed::Type { element: ref_id.0, text: Text::Literal(text), submit }
            }
            Wish::SetChecked { ref_id, checked } => Deed::Check(ref_id.0, checked),
            Wish::Hover { ref_id } => Deed::Hover(ref_id.0),
            Wish::PressKeys { key, ref_id } => Deed::Press(key, ref_id.map(|element| element.0)),
            Wish::DragDrop { from, to } => Deed::Drag { from: from.0, to: to.0 },
            Wish::Navigate { url } => Deed::Open(url),
            Wish::NewTab { url } => Deed::OpenTab(url),
            Wish::GoBack {} => Deed::Back,
            Wish::GoForward {} => Deed::Forward,
            Wish::DownloadFile { url } => Deed::Download(url),
            Wish::UploadFile { ref_id, path } => match self.file_to_upload(&path) {
                Some(path) => Deed::Upload(ref_id.0, Text::Literal(path.to_string_lossy().into_owned())),
                None => {
                    return Next::Refusal(
                        "Only a file that was downloaded, or whose path the user has written, can be uploaded.".into(),
                    );
                }
            },
            Wish::WaitForStable {} => return Next::Advise(Advice::LookAgain),
            Wish::SwitchTab { tab } => return Next::Advise(Advice::SwitchTab(tab)),
            Wish::FetchUrl { url, method, body, content_type } => return self.fetch(&url, method, body, content_type),
            Wish::ExecuteJs { code } => return self.ask_to_run(code),
            Wish::InjectCss { css } => return self.ask_to_restyle(Some(css)),
            Wish::RemoveInjectedCss {} => return self.ask_to_restyle(None),
            _ if tools::is_beyond(self.mode, &call.name) => {
                return Next::Refusal(format!("The mode {} does not have that tool.", self.mode));
            }
            other => return self.answer_alone(other, call, situation, sight).await,
        };
        Next::Advise(Advice::Do(deed))
    }

    async fn answer_alone(&mut self, wish: Wish, call: &Call, situation: &Situation, sight: &mut Sight<'_>) -> Next {
        let none = Value::Null;
        let read = match wish {
            Wish::GetInteractiveElements { page, find } => {
                return Next::Result(request::page(situation, page.unwrap_or(1), find.as_deref()));
            }
            Wish::ReadPage {} => sight.read("text", &none, true).await,
            Wish::FindText { text } => sight.read("text", &none, true).await.map(|all| {
                all.lines()
                    .filter(|line| line.to_lowercase().contains(&text.to_lowercase()))
                    .collect::<Vec<_>>()
                    .join("\n")
            }),
            Wish::ExtractData { selector: Some(selector), .. } => sight.read("matching", &json!(selector), true).await,
            Wish::ExtractData { r#type, .. } => match r#type.as_deref().unwrap_or("tables") {
                kind @ ("tables" | "links" | "headings") => sight.read(kind, &none, true).await,
                _ => return Next::Refusal("The type must be tables, links or headings.".into()),
            },
            Wish::GetSelection {} => sight.read("selection", &none, true).await,
            Wish::GetFrames {} => sight.read("address", &none, true).await,
            Wish::ReadPageSource {} => sight.read("source", &none, false).await,
            Wish::InspectElementStyles { selector, properties } => {
                sight.read("styles", &json!({"selector": selector, "properties": properties}), false).await
            }
            Wish::ReadConsole {} => Ok(sight.console().join("\n")),
            Wish::InspectNetworkRequests {} => Ok(sight.requests().join("\n")),
            Wish::ListDownloads {} => {
                Ok(sight.mask(&self.downloads().into_iter().map(|(name, _)| name + "\n").collect::<String>()))
            }
            Wish::ReadDownloadedFile { name } => {
                let bytes = self.downloaded(&name).and_then(|path| files::read(&path, LONGEST_FILE).ok());
                match bytes.as_deref().map(|bytes| wbc_compiler::json::decode(bytes, LONGEST_FILE)) {
                    Some(Ok(text)) => Ok(sight.mask(&text)),
                    Some(Err(error)) => return Next::Refusal(format!("It cannot be read as text: {error}.")),
                    None => return Next::Refusal("No file of that name was downloaded.".into()),
                }
            }
            other => return self.keep_books(other, call).await,
        };
        read.map_or_else(
            |error| Next::Refusal(untrusted(&sight.mask(&error.to_string()))),
            |text| Next::Result(part_of(&text, call)),
        )
    }

    /// The tools that are about the conversation, not the page.
    async fn keep_books(&mut self, wish: Wish, call: &Call) -> Next {
        let conversation = self.conversation;
        Next::Result(match (wish, &self.audience) {
            (Wish::Done { summary, outcome }, _) => {
                let objection = conversation.borrow().ledger.objection(outcome == Outcome::Success);
                if let Some(objection) =
                    objection.filter(|_| self.mode != crate::conversation::Mode::Ask && outcome != Outcome::Failed)
                {
                    return Next::Refusal(format!("Not yet: {objection}."));
                } else if self.is_for_person() && summary.trim() != self.answer.trim() {
                    self.home.console.stream(Some(&summary));
                    self.say(&summary);
                } else if !self.is_for_person() {
                    self.say(&summary);
                }
                self.outcome = Some(outcome);
                return Next::End;
            }
            (Wish::Clarify { question, options }, Audience::Person) => {
                self.clarify(&question, &options[..options.len().min(MOST_OPTIONS)]).await
            }
            (Wish::RunWorkflow { name, values }, Audience::Person) => {
                self.offer = Some(Offer { name, values });
                return Next::Advise(Advice::Finish);
            }
            (Wish::ScratchpadWrite { text, replace }, _) => {
                let mut conversation = conversation.borrow_mut();
                replace.then(|| conversation.scratchpad.clear());
                conversation.add_to_scratchpad(&text);
                "Noted.".to_owned()
            }
            (Wish::ProgressUpdate { items, reopen }, _) => {
                match conversation.borrow_mut().ledger.update(items, reopen).as_slice() {
                    [] => "Noted.".to_owned(),
                    refused => format!("These rows are closed, or the ledger is full: {}", refused.join(", ")),
                }
            }
            (Wish::ProgressRead { status }, _) => {
                let (ledger, from) =
                    (&conversation.borrow().ledger, call.args["offset"].as_u64().unwrap_or(0) as usize);
                untrusted(&format!(
                    "{}\n{}",
                    ledger.counts(),
                    ledger.lines(status).skip(from).take(LEDGER_PAGE).map(|line| line + "\n").collect::<String>()
                ))
            }
            (Wish::Beep { event_key, .. }, Audience::Job { alerts: Some(earlier) }) if earlier.contains(&event_key) => {
                "That event has been reported before. Do not act on it again; end with the outcome partial.".to_owned()
            }
            (Wish::Beep { event_key, message }, Audience::Job { alerts: Some(_) }) => {
                self.alert = Some((event_key, message));
                "It sounds if you end with the outcome success.".to_owned()
            }
            _ => return Next::Refusal("That tool is not offered here.".into()),
        })
    }

    async fn clarify(&mut self, question: &str, options: &[String]) -> String {
        let listed: String = (1..).zip(options).map(|(number, option)| format!("\n  {number}  {option}")).collect();
        self.home.console.stream(Some(&format!("{question}{listed}")));
        self.home.console.stream(None);
        self.say(&format!("{question}{listed}"));
        let seconds = self.home.settings().map_or(0.0, |settings| settings.number("clarifyTimeoutSec"));
        let limit = if seconds > 1200.0 { Duration::MAX } else { Duration::from_secs_f64(seconds.max(0.0)) };
        match (
            tokio::time::timeout(limit, self.home.questions.ask("Your answer: ")).await.ok().flatten(),
            options.first(),
        ) {
            (Some(answer), _) => {
                let answer = answer
                    .trim()
                    .parse::<usize>()
                    .ok()
                    .and_then(|number| options.get(number.checked_sub(1)?).cloned())
                    .unwrap_or(answer);
                self.conversation.borrow_mut().transcript.push(crate::conversation::Said::User(answer.clone()));
                format!("The user answers: {answer}")
            }
            (None, Some(first)) => format!("Nobody answered. Assume \"{first}\", but that is no consent to act."),
            (None, None) => "Nobody answered.".to_owned(),
        }
    }

    /// By their paths inside the folder. A second file of one name is in a folder of its own.
    fn downloads(&self) -> Vec<(String, PathBuf)> {
        let entries = |folder: &std::path::Path| {
            std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect::<Vec<_>>()
        };
        let folder = &self.home.options.downloads;
        let paths =
            entries(folder).into_iter().flat_map(|path| if path.is_dir() { entries(&path) } else { vec![path] });
        paths.filter_map(|path| Some((path.strip_prefix(folder).ok()?.to_str()?.to_owned(), path))).collect()
    }

    fn downloaded(&self, name: &str) -> Option<PathBuf> {
        self.downloads().into_iter().find(|(known, _)| known == name).map(|(_, path)| path)
    }

    /// A page must not be able to talk the model into sending it just any file.
    fn file_to_upload(&self, path: &str) -> Option<PathBuf> {
        let is_edge = |rest: &str| {
            rest.trim_start_matches(['.', ',', ';', ':', '!', '?'])
                .chars()
                .next()
                .is_none_or(|c| c.is_whitespace() || "\"'`()".contains(c))
        };
        let names_it = |text: &String| {
            text.match_indices(path).any(|(at, _)| {
                is_edge(&text[at + path.len()..]) && is_edge(&text[..at].chars().rev().collect::<String>())
            })
        };
        let named = self.conversation.borrow().user_texts().any(names_it).then(|| files::typed_path(path));
        std::path::absolute(self.downloaded(path).or(named)?).ok().filter(|path| path.is_file())
    }
}
