//! `wbc mcp`, by its wire protocol. `corpus/bench/mcp.mjs` uses the official client.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::support::*;

const FILE: &str = "t.webbrain-workflow.json";

struct Client {
    server: Child,
    answers: Lines<BufReader<ChildStdout>>,
    last_id: u64,
}

impl Client {
    fn start(scene: &Scene, flags: &[&str]) -> Self {
        let mut server = scene
            .command(WBC)
            .arg("mcp")
            .args(flags)
            .env("SECRET", "Zyx7quince")
            .stdin(Stdio::piped())
            .spawn()
            .unwrap();
        let mut client = Self { answers: BufReader::new(server.stdout.take().unwrap()).lines(), server, last_id: 0 };
        client.ask(
            "initialize",
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}),
        );
        client.send(json!({"method": "notifications/initialized"}));
        client
    }

    fn send(&mut self, message: Value) {
        writeln!(self.server.stdin.as_mut().unwrap(), "{}", with(message, json!({"jsonrpc": "2.0"}))).unwrap();
    }

    fn hear(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        self.answers.by_ref().map(|line| serde_json::from_str(&line.unwrap()).unwrap()).find(wanted).unwrap()
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        let id = self.last_id;
        self.send(json!({"id": id, "method": method, "params": params}));
        self.hear(|answer| answer["id"] == id)["result"].take()
    }

    fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.ask("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    #[track_caller]
    fn is_refused(&mut self, tool: &str, arguments: Value, words: &str) {
        let result = self.call(tool, arguments);
        assert!(
            result["isError"] == true && result["content"][0]["text"].as_str().unwrap().contains(words),
            "{result}"
        );
    }

    fn tool(&mut self, name: &str) -> Option<Value> {
        self.ask("tools/list", json!({}))["tools"].as_array().unwrap().iter().find(|tool| tool["name"] == name).cloned()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        assert!(self.server.wait().unwrap().success() || std::thread::panicking());
    }
}

fn read_total() -> Value {
    json!({"tool": "read_text", "args": {"output": "total"}, "target": {"name": "Total"}})
}

fn approve(scene: &Scene, file: &str, change: Value) {
    scene.write(file, with(serde_json::from_str(&scene.read(FILE)).unwrap(), change).to_string());
    scene.wbc(&["approve", file, "--yes"]).succeeded();
}

#[test]
fn an_approved_workflow_is_a_typed_tool_with_a_clean_context_for_each_call() {
    let body =
        "<form method=post action=/save><input name=note aria-label=Note><input type=password name=pin aria-label=Pin>
        <input type=hidden name=before value='{{seen}}'><button>Save</button></form>";
    let scene = Scene::of(body, &[fill("Note"), fill("Pin"), click("Save"), read_total()]);
    scene.site.post("/save", page("<p>Total <b>42</b>").header("set-cookie", "seen=yes"));
    let mut client = Client::start(&scene, &["--param-from", "pin=env:SECRET"]);
    client.is_refused("t", json!({"note": "a"}), "wbc approve");
    approve(&scene, FILE, json!({"parameters": [{"id": "note"}, {"id": "pin", "sensitive": true}]}));
    client.hear(|message| message["method"] == "notifications/tools/list_changed");

    let tool = client.tool("t").unwrap();
    assert_eq!(
        (&tool["inputSchema"]["required"], tool["inputSchema"]["properties"].get("pin")),
        (&json!(["note"]), None)
    );
    assert_eq!(tool["outputSchema"]["properties"]["outputs"]["properties"]["total"]["type"], "string");
    assert_eq!([&tool["annotations"]["readOnlyHint"], &tool["annotations"]["destructiveHint"]], [false, true]);
    for (arguments, words) in [
        (json!({}), "no value for note"),
        (json!({"note": 7}), "a string"),
        (json!({"note": "a", "pin": "1"}), "sensitive"),
    ] {
        client.is_refused("t", arguments, words);
    }
    for _ in 0..2 {
        assert_eq!(client.call("t", json!({"note": "a"}))["structuredContent"]["outputs"], json!({"total": "42"}));
    }
    assert_eq!(scene.writes(), ["POST /save note=a&pin=Zyx7quince&before="; 2]);

    approve(&scene, "other.json", json!({"name": "Other", "start": {"origin": "http://localhost:1"}}));
    client.is_refused("other", json!({"note": "a"}), "--param-from other.pin=SOURCE");
    scene.write(FILE, scene.read(FILE).replace("\"Save\"", "\"Delete\""));
    assert_eq!(client.tool("t"), None);
    client.is_refused("t", json!({"note": "a"}), "no tool t");
    assert_free_of(&scene.contents("home"), "Zyx7quince");
}

#[test]
fn an_unconfirmed_call_says_so_and_is_not_sent_again() {
    let scene = Scene::of(FORM, &[fill("Note"), click("Save")]);
    scene.site.post("/save", page("").status(500));
    approve(&scene, FILE, json!({}));
    let mut client = Client::start(&scene, &[]);
    client.is_refused("t", json!({"note": "a"}), "DO NOT CALL THIS AGAIN");
    client.is_refused("t", json!({"note": "a"}), "nothing was sent: run 1");
    assert_eq!(scene.writes().len(), 1);
    scene.wbc(&["settle", "1", "not-done"]).succeeded();
    scene.site.get("/p", page("").status(503));
    client.is_refused("t", json!({"note": "a"}), "another call is safe");
}

#[test]
fn a_call_that_has_written_is_finished_when_its_client_leaves() {
    let scene = Scene::of(FORM, &[click("Save"), click("Confirm")]);
    scene.site.post(
        "/save",
        page("<form method=post action=/confirm><button>Confirm</button></form>")
            .delay(std::time::Duration::from_millis(700)),
    );
    scene.site.post("/confirm", page(""));
    approve(&scene, FILE, json!({}));
    let mut client = Client::start(&scene, &[]);
    client.send(json!({"id": 9, "method": "tools/call", "params": {"name": "t"}}));
    assert!(scene.site.wait_for_writes(1, PATIENCE));
    client.send(json!({"method": "notifications/cancelled", "params": {"requestId": 9}}));
    drop(client);
    assert_eq!((scene.writes().len(), scene.contents("tmp")), (2, String::new()));
}

#[test]
fn a_caller_can_compile_list_and_show_but_not_approve() {
    let scene = Scene::of("<p>Total <b>1</b>", &[read_total()]);
    scene.site.get("/orders/42", page("<p>Total <b>9</b>"));
    approve(&scene, FILE, json!({"name": "Order total", "start": {"pathFamily": "/orders/:id"}}));
    let steps = [
        json!({"type": "navigate", "url": scene.site.url("/p")}),
        json!({"type": "click", "selectors": [["aria/Save"]]}),
    ];
    scene.write("flow.json", json!({"title": "t", "steps": steps}).to_string());
    let mut client = Client::start(&scene, &[]);
    let mut words = |tool, arguments| client.call(tool, arguments)["content"][0]["text"].as_str().unwrap().to_owned();
    assert!(words("compile_workflow", json!({"trace": "flow.json", "name": "Fresh"})).ends_with("wbc approve Fresh"));
    assert!(words("show_workflow", json!({"workflow": "Fresh"})).contains("\"Save\""));
    let listed: Value = serde_json::from_str(&words("list_workflows", json!({}))).unwrap();
    assert_eq!([&listed[0]["tool"], &listed[1]["approved"]], [&json!("order_total"), &json!(false)]);
    client.is_refused("fresh", json!({}), "no tool");

    assert_eq!(client.tool("order_total").unwrap()["annotations"]["readOnlyHint"], true);
    client.is_refused("order_total", json!({"start_url": scene.site.url("/p")}), "of the form");
    assert_eq!(
        client.call("order_total", json!({"start_url": scene.site.url("/orders/42")}))["structuredContent"]["outputs"]
            ["total"],
        "9"
    );
}

#[test]
fn a_tools_name_keeps_to_its_origin_and_the_client_hears_of_an_edit() {
    let (scene, staging) = (Scene::of(FORM, &[click("Save")]), Site::start().unwrap());
    let moved = format!("{}={}", scene.site.origin(), staging.origin());
    let approve_staging = || assert_eq!(scene.wbc(&["approve", FILE, "--yes", "--origin", &moved]).code, 0);
    approve_staging();
    scene.wbc(&["approve", FILE, "--yes"]).succeeded();
    approve_staging();
    let mut client = Client::start(&scene, &[]);
    assert!(client.tool("t").unwrap()["description"].as_str().unwrap().contains(staging.origin()));
    scene.wbc(&["revoke", "3"]).succeeded();
    client.hear(|message| message["method"] == "notifications/tools/list_changed");
    assert!(client.tool("t").is_none() && client.tool("t_2").is_some());

    scene.write(FILE, scene.read(FILE).replace(scene.site.origin(), staging.origin()));
    client.hear(|message| message["method"] == "notifications/tools/list_changed");
    assert_eq!(client.tool("t_2"), None);
}

#[test]
fn a_source_of_no_known_form_is_refused_at_the_start_and_not_repeated() {
    let ran = Scene::new().wbc(&["mcp", "--param-from", "pin=Zyx7quince"]);
    assert_free_of(&ran.refused("the source of pin must be").stderr, "Zyx7quince");
}
