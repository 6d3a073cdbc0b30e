//! `wbc record`. The scenarios in `corpus/` cover the kinds of page and widget.
#![cfg(unix)]

use std::io::{BufRead, BufReader};
use std::os::unix::fs::MetadataExt;
use std::process::Child;

use serde_json::{Value, json};

use crate::support::*;

fn start_recording(scene: &Scene, path: &str) -> (Running, Child, Person) {
    let browser = Running::on(scene, "about:blank");
    let mut wbc = scene
        .command(WBC)
        .args(["record", &scene.site.url(path), "-o", "trace.json", "--cdp", &browser.http()])
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(wbc.stderr.take().unwrap()).lines();
    assert!(lines.next().unwrap().unwrap().starts_with("Recording"));
    std::thread::spawn(|| lines.count());
    let person = Person::at(&browser);
    (browser, wbc, person)
}

fn stop_and_compile(scene: &Scene, mut wbc: Child) -> Value {
    signal("INT", &wbc.id().to_string());
    assert!(wbc.wait().unwrap().success());
    scene.compile(&scene.read("trace.json"), &["--values-out", "values.json"]).succeeded();
    serde_json::from_str(&scene.read("t.webbrain-workflow.json")).unwrap()
}

fn tools(workflow: &Value) -> Vec<&str> {
    workflow["steps"].as_array().unwrap().iter().map(|step| step["tool"].as_str().unwrap()).collect()
}

#[test]
fn a_secret_and_its_echo_stay_out_of_the_trace() {
    let scene = Scene::new();
    let form = "<form action=/in><label>Account <input name=account></label><label>Password <input type=password name=pass oninput=\"s.textContent=value\"></label>
        <p role=status id=s></p><button>Sign in</button></form>";
    scene.site.get("/p", page(form));
    scene.site.get(
        "/in",
        page("<title>{{pass}}</title><h1>Signed in with {{pass}}</h1><a id=next href='/p?again={{pass}}'>Again</a>"),
    );
    let (_browser, wbc, mut person) = start_recording(&scene, "/p");
    person.type_into("[name=account]", "depot-9");
    person.type_into("[name=pass]", "Quince&Fig 42");
    person.click("button", 0);
    person.find("#next");
    assert_eq!(tools(&stop_and_compile(&scene, wbc)), ["set_field", "set_field", "click_ax"]);

    assert!(!scene.read("trace.json").to_lowercase().contains("quince"), "{}", scene.read("trace.json"));
    assert_eq!(
        serde_json::from_str::<Value>(&scene.read("values.json")).unwrap(),
        json!({"account": "depot-9", "pass": null})
    );
    scene.replay(&["account=pier-4", "pass=other"]).succeeded();
    assert_eq!(scene.site.views().last().unwrap(), "/in?account=pier-4&pass=other");
}

#[test]
fn the_trace_survives_a_crashed_browser_and_is_private() {
    let scene = Scene::new();
    let (browser, mut wbc, mut person) = start_recording(&scene, "/products/enamel-kettle");
    person.click("form button", 0);
    assert!(scene.site.wait_for_writes(1, PATIENCE));
    person.find("table, li");
    drop(browser);
    assert!(wbc.wait().unwrap().success());
    assert_eq!(scene.path("trace.json").metadata().unwrap().mode() & 0o777, 0o600);
    scene.compile(&scene.read("trace.json"), &[]).succeeded();
    scene.replay(&[]).succeeded();
    assert_eq!(scene.writes(), ["POST /basket product=enamel-kettle&quantity=1"; 2]);
}

#[test]
fn marks_become_outputs_and_assertions_and_the_page_does_not_see_them() {
    let scene = Scene::new();
    let body = |state: &str, number: &str| {
        page(&format!(
            "<body onclick=\"event.altKey && send('/no')\"><p><span id=state>{state}</span><p>Order number: <b>{number}</b></p>
            <table><tr><th>Item<th>Stock<tr><td>Oak<td>{number}</table><input aria-label=Order><button onclick=\"send('/save', {{order: previousSibling.value}})\">Save</button>"
        ))
    };
    scene.site.get("/p", body("Ready to ship", "A-1042"));
    let (_browser, wbc, mut person) = start_recording(&scene, "/p");
    person.click("#state", Person::ALT | Person::SHIFT);
    person.click("b", Person::ALT);
    person.click("th", Person::ALT);
    person.type_into("input", "A-1042");
    person.click("button", 0);
    assert!(scene.site.wait_for_writes(1, PATIENCE));
    let workflow = stop_and_compile(&scene, wbc);
    assert_eq!(
        (tools(&workflow), &workflow["parameters"]),
        (vec!["wait_for_element", "read_text", "read_table", "set_field", "click_ax"], &json!([]))
    );

    scene.site.get("/p", body("Ready to ship", "B-7"));
    assert_eq!(
        scene.replay(&[]).succeeded().json()["outputs"],
        json!({"ordernumber": "B-7", "table": [["Item", "Stock"], ["Oak", "B-7"]]})
    );
    scene.site.get("/p", body("On hold", "C-8"));
    scene.replay_briefly(&[]).ended(3, "target_missing");
    assert_eq!(scene.writes(), ["POST /save order=A-1042", "POST /save order=B-7"]);
}

#[test]
fn an_unlabelled_box_is_known_by_its_own_text() {
    let scene = Scene::new();
    let choice = |name| format!("<input type=radio name=by value={name} onclick=send('/by/{name}')> {name}<br>");
    scene.site.get("/p", page(&["Post", "Courier"].map(choice).concat()));
    let (_browser, wbc, mut person) = start_recording(&scene, "/p");
    person.click("[value=Courier]", 0);
    assert!(scene.site.wait_for_writes(1, PATIENCE));
    stop_and_compile(&scene, wbc);
    scene.site.get("/p", page(&["Post", "Drone", "Courier"].map(choice).concat()));
    scene.replay(&[]).succeeded();
    // WebBrain calls that radio button "Post".
    scene.workflow(&[json!({"tool": "click_ax", "args": {}, "target": {"role": "radio", "name": "Post"}})]);
    scene.replay_briefly(&[]).ended(3, "target_missing");
    assert_eq!(scene.writes(), ["POST /by/Courier"; 2]);
}

#[test]
fn a_toggle_button_is_left_in_its_recorded_state() {
    let scene = Scene::new();
    let body = |on| {
        page(&format!(
            "<button aria-pressed={on} onclick=\"ariaPressed = ariaPressed != 'true'; send('/mute/' + ariaPressed)\">Mute</button>"
        ))
    };
    scene.site.get("/p", body(false));
    let (_browser, wbc, mut person) = start_recording(&scene, "/p");
    person.click("button", 0);
    person.find("[aria-pressed=true]");
    stop_and_compile(&scene, wbc);
    scene.replay(&[]).succeeded();
    scene.site.get("/p", body(true));
    scene.replay(&[]).succeeded();
    assert_eq!(scene.writes(), ["POST /mute/true"; 2]);
}

#[test]
fn an_address_typed_by_hand_and_the_back_button_are_steps() {
    let scene = Scene::new();
    let (_browser, wbc, mut person) = start_recording(&scene, "/catalog");
    person.type_into("#query", "oak");
    person.call("Page.navigate", json!({"url": scene.site.url("/sign-in")}));
    person.find("[type=password]");
    let history = person.call("Page.getNavigationHistory", json!({}));
    let previous = &history["entries"][history["currentIndex"].as_u64().unwrap() as usize - 1]["id"];
    person.call("Page.navigateToHistoryEntry", json!({"entryId": previous}));
    person.find("#query");
    assert_eq!(tools(&stop_and_compile(&scene, wbc)), ["set_field", "navigate", "go_back"]);
    scene.replay(&["query=elm"]).succeeded();
}

#[test]
fn a_save_that_is_no_request_of_the_page_still_counts_as_a_write() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, (received, messages)) = (listener.local_addr().unwrap(), std::sync::mpsc::channel());
    std::thread::spawn(move || {
        for mut socket in listener.incoming().flatten().flat_map(tungstenite::accept) {
            while let Ok(message @ tungstenite::Message::Text(_)) = socket.read() {
                std::thread::sleep(std::time::Duration::from_millis(300));
                received.send(message.to_string()).unwrap();
                socket.send(message).unwrap();
            }
        }
    });
    let scene = Scene::new();
    scene.site.get(
        "/worker.js",
        Reply::text("text/javascript", "onmessage = () => fetch('/save', {method: 'POST'}).then(() => postMessage(1))"),
    );
    let script = format!(
        "const socket = new WebSocket('ws://{address}'), worker = new Worker('/worker.js');
         const mark = (name) => () => document.body.classList.add(name);
         socket.onopen = () => (c.hidden = false); socket.onmessage = mark('echoed'); worker.onmessage = mark('saved')"
    );
    let buttons =
        "<button id=a onclick=\"mark('open')()\">Open</button><button id=b onclick=worker.postMessage(1)>Save</button>
        <button id=c hidden onclick=\"socket.send('paid')\">Pay</button>";
    scene.site.get("/p", page(&format!("{buttons}<script>{script}</script>")));
    let (browser, wbc, mut person) = start_recording(&scene, "/p");
    for (button, effect) in [("#a", ".open"), ("#b", ".saved"), ("#c:not([hidden])", ".echoed")] {
        person.click(button, 0);
        person.find(effect);
    }
    let workflow = stop_and_compile(&scene, wbc);
    let expected = |step: usize| &workflow["steps"][step]["expected"];
    assert_eq!([0, 1, 2].map(|step| expected(step)["noWrite"] == true), [true, false, false]);
    assert_eq!(expected(1)["writes"][0]["method"], "POST");

    drop(browser);
    // The run must not end before the server has answered.
    for browser in ["chromium", "firefox"] {
        scene.wbc(&["replay", "--yes", "--browser", browser]).succeeded();
    }
    assert_eq!(messages.try_iter().collect::<Vec<_>>(), ["paid"; 3]);
}
