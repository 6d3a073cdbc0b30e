//! `webbrain-trace/1` to IR: picks the run, and follows it from page to page.

use serde_json::Value;
use url::Url;

use super::webbrain_call::{self, Call};
use crate::CompileError;
use crate::ir::{Ir, PageId, RunInfo};
use crate::json::Loose;
use crate::scope::web_url;
use crate::trace::tree::{Node, Tree};
use crate::trace::{Run, Trace, evidence};
use crate::words::Words;

pub(super) fn read(trace: &Trace, wanted: Option<&str>) -> Result<Ir, CompileError> {
    let run = choose_run(trace, wanted)?;
    let start = run.info.text("tabUrl").and_then(web_url);
    let mut walk = Walk { ir: Ir::default(), action_pages: Vec::new(), document: None };
    walk.ir.pages.push(start);
    walk.ir.run = RunInfo {
        id: run.id().to_owned(),
        webbrain_version: run.info.text("webbrainVersion").or(trace.exported_by.as_deref()).unwrap_or_default().into(),
        ended_at: run.info["endedAt"].as_u64().unwrap_or(run.started_at()),
        title: run.info.text("tabTitle").unwrap_or_default().to_owned(),
        request: Words::of(run.info.text("userMessage").unwrap_or_default()),
        always_warns_on_close: run.info.flag(evidence::WARNS_ON_CLOSE),
        ..RunInfo::default()
    };
    for event in run.events.iter().filter(|event| event.is("tool")) {
        let data = event.data()?;
        if data.get("args").is_none() && data.get("resultStatus").is_some() {
            return Err(CompileError::MetadataOnly);
        }
        walk.take(event.seq, &data);
    }
    if run.info.text("tabUrl").and_then(web_url).is_none() {
        return Err(CompileError::NoStartPage);
    }
    walk.ir.connect(&walk.action_pages);
    Ok(walk.ir)
}

fn choose_run<'a>(trace: &'a Trace, wanted: Option<&str>) -> Result<&'a Run<'a>, CompileError> {
    let named = |id: &str| {
        trace.runs.iter().find(|run| run.id() == id).ok_or_else(|| CompileError::UnknownRun {
            wanted: id.to_owned(),
            known: trace.runs.iter().map(|run| run.id().to_owned()).collect(),
        })
    };
    let run = match (wanted, trace.runs.as_slice()) {
        (Some(id), _) => named(id)?,
        (None, [only]) => only,
        (None, runs) => {
            // A question answered in Ask mode succeeds too, but it did nothing to replay.
            for run in runs.iter().rev().filter(|run| run.info.text("mode") != Some("ask")) {
                if failure(run)?.is_none() {
                    return Ok(run);
                }
            }
            return Err(CompileError::NoSuccessfulRun(runs.len()));
        }
    };
    failure(run)?.map_or(Ok(run), |why| Err(CompileError::NotSuccessful(why)))
}

/// The status `done` alone proves nothing: a run that gave up has it too.
fn failure(run: &Run) -> Result<Option<String>, CompileError> {
    let status = run.info.text("status").unwrap_or("missing");
    if status != "done" {
        return Ok(Some(format!("its status is \"{}\"", crate::text::id(status))));
    }
    for event in run.events.iter().rev().filter(|event| event.is("tool")) {
        let data = event.data()?;
        if data.text("name") == Some("done") {
            return Ok(match data["result"].text("outcome").or(data["args"].text("outcome")) {
                Some(outcome) if outcome != "success" => {
                    Some(format!("it ended with the outcome \"{}\"", crate::text::id(outcome)))
                }
                _ => {
                    data["result"].flag("blockedDone").then(|| "WebBrain refused its last claim of success".to_owned())
                }
            });
        }
    }
    Ok(None)
}

struct Walk {
    ir: Ir,
    action_pages: Vec<PageId>,
    /// The digits that the refs of the current page share.
    document: Option<String>,
}

impl Walk {
    fn take(&mut self, seq: u64, data: &Value) {
        let (tool, result) = (data.text("name").unwrap_or_default(), &data["result"]);
        self.ir.run.tool_count += 1;
        match tool {
            "get_accessibility_tree" => {
                self.ir.run.tree_count += 1;
                self.take_tree(result);
            }
            "read_page" => self.learn_address(result.text("url")),
            "done" => self.take_verification(result.get("verification").unwrap_or(result)),
            _ => {}
        }
        if webbrain_call::only_reads(tool, &data["args"]) {
            return;
        }
        self.learn_address(result.text("previousUrl").or(result.text("beforeUrl")));
        let base = self.ir.pages.iter().flatten().next_back();
        let call = Call { seq, tool, args: &data["args"], result, base };
        let actions = call.actions(data.flag("losslessBudgetOmitted"));
        let moves_in_history = matches!(tool, "go_back" | "go_forward");
        for (index, action) in actions.into_iter().enumerate() {
            if index > 0 && moves_in_history {
                self.enter_page(None);
            }
            self.ir.actions.push(action);
            self.action_pages.push(self.ir.pages.len() - 1);
        }
        let navigated =
            (moves_in_history || tool == "navigate" || result.flag("redirectedFromNewTab")) && !result.flag("error");
        let reached = result.text("currentUrl").or(result.text("pageUrl")).or(result.text("url").filter(|_| navigated));
        if let Some(url) = reached.and_then(web_url).filter(|url| navigated || Some(url) != self.address()) {
            self.enter_page(Some(url));
        }
    }

    fn address(&self) -> Option<&Url> {
        self.ir.pages.last()?.as_ref()
    }

    fn enter_page(&mut self, url: Option<Url>) {
        self.ir.pages.push(url);
        self.document = None;
    }

    /// Takes in a later sign of where the run is. WebBrain does not mark a slow navigation, so this is how one shows.
    fn learn_address(&mut self, url: Option<&str>) {
        let Some(url) = url.and_then(web_url) else { return };
        let current = self.ir.pages.len() - 1;
        match &self.ir.pages[current] {
            None => self.ir.pages[current] = Some(url),
            Some(known) if *known == url => {}
            Some(known) => {
                // Typing may change the query, but only a click or key leads elsewhere: what followed that ran here.
                let moved = known.path() != url.path();
                self.enter_page(Some(url));
                let on_page = self.action_pages.iter().rev().take_while(|&&page| page == current).count();
                let passive = |action: &&crate::ir::Action| action.only_fills() || action.only_looks();
                let since = self.ir.actions.iter().rev().take(on_page).take_while(passive).count();
                if moved && since < on_page {
                    self.action_pages.iter_mut().rev().take(since).for_each(|page| *page = current + 1);
                }
            }
        }
    }

    fn take_tree(&mut self, result: &Value) {
        let text = Tree::KEYS.iter().find_map(|key| result.text(key));
        let tree = match result.as_str().or(text) {
            Some(text) => Tree::parse(text),
            None => Tree::parse_truncated(result.text("head").unwrap_or_default()),
        };
        // Refs start with 12 digits that change with the document or its address.
        let document =
            tree.nodes.iter().find(|node| node.reference.len() > 16).map(|node| node.reference[..16].to_owned());
        if document.is_some() && self.document.is_some() && document != self.document {
            self.enter_page(None);
        }
        self.learn_address(["currentUrl", "pageUrl", "url"].iter().find_map(|key| result.text(key)));
        self.document = document.or(self.document.take());
        self.ir.add_view(tree);
    }

    fn take_verification(&mut self, verification: &Value) {
        self.learn_address(verification.text("pageUrl"));
        // Their role is not given, and a tree leaves an alert nameless when its text is nested.
        let messages = verification["pageState"].items("liveRegionMessages").iter().filter_map(Value::as_str);
        let status = |(index, name): (usize, &str)| Node {
            role: "status".into(),
            name: name.into(),
            end: index + 1,
            ..Node::default()
        };
        self.ir.add_view(Tree { nodes: messages.enumerate().map(status).collect() });
    }
}
