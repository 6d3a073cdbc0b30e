//! Writes a trace as WebBrain would, one tool call at a time.

use serde_json::{Value, json};

pub const ORIGIN: &str = "https://site.test";
/// Each of these is in every address, selector or ref of its kind, and must not be in the workflow.
pub const QUERY_VALUE: &str = "querysecret";
pub const FRAGMENT: &str = "fragmentsecret";
pub const SELECTOR: &str = "main > .selectorsecret:nth-child(2)";
pub const FORBIDDEN: [&str; 5] = [QUERY_VALUE, FRAGMENT, "selectorsecret", "nth-child", "ref_"];

/// A line of a tree.
pub struct Line {
    pub depth: usize,
    pub role: &'static str,
    pub name: String,
    pub attributes: String,
}

pub fn line(depth: usize, role: &'static str, name: &str) -> Line {
    Line { depth, role, name: name.to_owned(), attributes: String::new() }
}

impl Line {
    pub fn with(self, attributes: &str) -> Self {
        Self { attributes: format!(" {attributes}"), ..self }
    }
}

pub struct Recorder {
    events: Vec<Value>,
    start: String,
    url: String,
    document: u64,
    /// The tools of the calls that changed the page, in order.
    pub acting_calls: Vec<&'static str>,
}

impl Recorder {
    pub fn new() -> Self {
        let start = format!("{ORIGIN}/home?session={QUERY_VALUE}#{FRAGMENT}");
        Self { events: Vec::new(), url: start.clone(), start, document: 100_000_000_000, acting_calls: Vec::new() }
    }

    /// Records a call that left the page as it was.
    pub fn call(&mut self, tool: &str, args: Value, result: Value) {
        let seq = self.events.len() + 1;
        self.events.push(json!({"seq": seq, "kind": "tool", "data": {"name": tool, "args": args, "result": result}}));
    }

    /// Reads the tree, and returns the ref of each line.
    pub fn read(&mut self, lines: &[Line]) -> Vec<String> {
        let refs: Vec<String> = (1..=lines.len()).map(|number| format!("ref_{}{number}", self.document)).collect();
        let text = lines.iter().zip(&refs).map(|(line, reference)| {
            let name: String = line.name.chars().take(100).collect();
            let name = if name.is_empty() { name } else { format!(" \"{name}\"") };
            format!("{}{}{name} [{reference}]{}", " ".repeat(line.depth), line.role, line.attributes)
        });
        let content = text.collect::<Vec<_>>().join("\n");
        self.call("get_accessibility_tree", json!({"filter": "all"}), json!({"pageContent": content}));
        refs
    }

    pub fn act(&mut self, tool: &'static str, args: Value, mut result: Value) {
        result["success"] = true.into();
        self.acting_calls.push(tool);
        self.call(tool, args, result);
    }

    /// An action that leads to the page at `path`.
    pub fn act_and_reach(&mut self, tool: &'static str, args: Value, mut result: Value, path: &str) {
        let previous = std::mem::replace(&mut self.url, format!("{ORIGIN}{path}"));
        self.document += 1;
        result["pageUrlChanged"] = (previous != self.url).into();
        result["previousUrl"] = previous.into();
        result["currentUrl"] = self.url.clone().into();
        self.act(tool, args, result);
    }

    pub fn navigate(&mut self, path: &str) {
        let url = json!({"url": format!("{ORIGIN}{path}")});
        self.act_and_reach("navigate", url.clone(), url, path);
    }

    pub fn finish(&mut self, title: &str, request: &str) -> Value {
        let verification = json!({"pageUrl": self.url, "pageTitle": title});
        self.call("done", json!({"outcome": "success", "summary": request}), json!({"verification": verification}));
        let run = json!({
            "runId": "run_1", "status": "done", "startedAt": 1, "endedAt": 2,
            "tabUrl": self.start, "tabTitle": title, "userMessage": request,
        });
        json!({"schema": "webbrain-trace/1", "run": run, "events": self.events})
    }
}
