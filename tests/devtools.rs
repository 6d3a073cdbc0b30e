//! Chrome DevTools Recorder files, with and without `--live`.

use serde_json::{Value, json};
use wbc_corpus::traces::ORIGIN;

use crate::support::*;

fn arrives_at(path: &str) -> Value {
    json!({"assertedEvents": [{"type": "navigation", "url": format!("{ORIGIN}{path}")}]})
}

fn flow(start: &str, steps: &[Value]) -> String {
    let open = [
        json!({"type": "setViewport", "width": 800, "height": 600}),
        json!({"type": "navigate", "url": format!("{ORIGIN}{start}")}),
    ];
    json!({"title": "Recorded", "steps": ([&open, steps].concat())}).to_string()
}

#[test]
fn a_file_with_css_only_steps_replays_with_new_values() {
    let scene = Scene::new();
    let steps = [
        json!({"type": "click", "selectors": [["#query"]], "offsetX": 9, "offsetY": 9}),
        json!({"type": "change", "value": "tea", "selectors": [["#query"]]}),
        json!({"type": "keyDown", "key": "Backspace"}),
        json!({"type": "change", "value": "teapot", "selectors": [["#query"]]}),
        with(json!({"type": "keyDown", "key": "Enter"}), arrives_at("/results?query=teapot")),
        json!({"type": "keyUp", "key": "Enter"}),
        with(
            json!({"type": "click", "selectors": [["aria/Stoneware teapot[role=\"link\"]"], ["li > a"]]}),
            arrives_at("/products/stoneware-teapot"),
        ),
        with(json!({"type": "click", "selectors": [["main > form button"]]}), arrives_at("/basket")),
    ];
    scene.compile(&flow("/catalog", &steps), &[]).succeeded();
    let workflow = scene.read("t.webbrain-workflow.json");
    assert!(["teapot", "main >", "#query"].iter().all(|private| !workflow.contains(private)), "{workflow}");
    scene.replay(&["query=kettle"]).succeeded();
    assert_eq!(scene.writes(), ["POST /search query=kettle", "POST /basket product=enamel-kettle&quantity=1"]);
}

#[test]
fn steps_with_no_evidence_are_named_and_live_takes_it_from_the_page() {
    let scene = Scene::new();
    let row = |name: &str| {
        format!(
            "<li>{name} <button class=go onclick=\"send('/ship/{name}', {{note: note.value, pin: pin.value}})\">Ship</button>"
        )
    };
    let body = |rows: [&str; 2]| {
        format!(
            "<label>Note <input id=note class=a></label><label>PIN <input id=pin class=b></label><ul>{}</ul>",
            rows.map(row).concat()
        )
    };
    scene.site.get("/p", page(&body(["Oak", "Elm"])));
    let change = |selector, value| json!({"type": "change", "value": value, "selectors": [[selector]]});
    let file = flow(
        "/p",
        &[
            change(".a", "fragile"),
            change(".b", "9274"),
            json!({"type": "click", "selectors": [["li:nth-child(2) > .go"]]}),
        ],
    );
    scene.compile(&file, &[]).matches("devtools-no-evidence");
    assert_eq!((scene.compile(&file, &["--live"]).code, scene.site.views().len()), (5, 0));

    scene.compile(&file, &["--live", "--yes"]).succeeded();
    scene.site.get("/p", page(&body(["Elm", "Oak"])));
    scene.replay(&["note=heavy", "pin=1111"]).succeeded();
    assert_eq!(scene.writes(), ["POST /ship/Elm note=fragile&pin=9274", "POST /ship/Elm note=heavy&pin=1111"]);
}

#[test]
fn no_key_loses_its_shift_and_no_entry_is_overtaken_once_it_was_taken() {
    let scene = Scene::new();
    let key = |key| json!({"type": "keyDown", "key": key});
    let change = |value| json!({"type": "change", "value": value, "selectors": [["#tags"]]});
    let shifted = [change("plum"), key("Shift"), key("Enter")];
    scene.compile(&flow("/p", &shifted), &[]).refused("key");

    let tools = |steps: &[Value]| {
        scene.compile(&flow("/p", steps), &[]).succeeded();
        let workflow: Value = serde_json::from_str(&scene.read("t.webbrain-workflow.json")).unwrap();
        workflow["steps"].as_array().unwrap().iter().map(|step| step["tool"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(tools(&[change("plum"), key("Tab"), change("quince")]), ["type_text", "press_keys", "type_text"]);
    assert!(!tools(&[&shifted[..], &[change("plum\nquince")]].concat()).contains(&json!("press_keys")));
}
