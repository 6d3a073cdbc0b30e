use serde_json::{Value, json};
use wbc_corpus::traces::ORIGIN;

use super::with;

/// Builds a trace as WebBrain writes one. `[7]` in a tree and `"7"` as a ref stand for that node of the current page.
pub struct Recording {
    run: Value,
    events: Vec<Value>,
    url: String,
    document: u64,
}

impl Recording {
    pub fn new(request: &str, path: &str) -> Self {
        let url = format!("{ORIGIN}{path}");
        let run = json!({"runId": "run_1", "status": "done", "endedAt": 1000, "userMessage": request, "tabUrl": url, "tabTitle": "Test"});
        Self { run, events: Vec::new(), url, document: 100_000_000_000 }
    }

    pub fn call(mut self, tool: &str, mut args: Value, result: Value) -> Self {
        for key in ["ref_id", "fromRefId", "toRefId"] {
            if let Some(node) = args.get_mut(key) {
                *node = json!(format!("ref_{}{}", self.document, node.as_str().unwrap()));
            }
        }
        let data = json!({"name": tool, "args": args, "result": with(json!({"success": true}), result)});
        self.events.push(json!({"seq": self.events.len() + 1, "kind": "tool", "data": data}));
        self
    }

    pub fn tree(self, text: &str) -> Self {
        let content = text.replace(" [", &format!(" [ref_{}", self.document));
        self.call("get_accessibility_tree", json!({}), json!({"pageContent": content}))
    }

    pub fn click(self, node: &str) -> Self {
        self.call("click_ax", json!({"ref_id": node}), json!({}))
    }

    pub fn fill(self, node: &str, field_name: &str, text: &str) -> Self {
        let result = json!({"verified": true, "fieldMeta": {"tag": "input", "type": "text", "name": field_name}});
        self.call("set_field", json!({"ref_id": node, "text": text}), result)
    }

    /// Adds to the last call's arguments and result.
    pub fn also(mut self, args: Value, result: Value) -> Self {
        let last = self.events.last_mut().unwrap();
        *last = with(last.take(), json!({"data": {"args": args, "result": result}}));
        self
    }

    /// The last call led to this page.
    pub fn lands_on(self, path: &str) -> Self {
        let moved = json!({"pageUrlChanged": true, "previousUrl": self.url, "currentUrl": format!("{ORIGIN}{path}")});
        self.also(json!({}), moved).slowly_lands_on(path)
    }

    /// The same, too late for the call's result to say so.
    pub fn slowly_lands_on(self, path: &str) -> Self {
        Self { url: format!("{ORIGIN}{path}"), document: self.document + 1, ..self }
    }

    pub fn done(self) -> String {
        let verification = json!({"verification": {"pageUrl": self.url}});
        let Self { run, events, .. } = self.call("done", json!({"outcome": "success"}), verification);
        json!({"schema": "webbrain-trace/1", "run": run, "events": events}).to_string()
    }
}
