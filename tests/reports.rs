//! The HTML page, JUnit and the replay trace, and that values reach none of them.

use serde_json::{Value, json};

use crate::support::*;

const REPORTS: [&str; 7] = ["--report", "out/r.html", "--screenshots", "--junit", "out/r.xml", "--trace", "out/r.json"];

/// Echoes the value in every place that a report draws on, and then lacks the last target.
fn echoing() -> Scene {
    let read = json!({"tool": "read_text", "args": {"output": "receipt"}, "target": {"id": "receipt"}});
    let scene = Scene::of(FORM, &[fill("Note"), click("Save"), read, click("Print it")]);
    scene.site.post("/save", Reply::redirect("/saved/{{note}}?note={{note}}"));
    let saved = "<title>{{note}}</title><p id=receipt>{{note}}</p><button name='{{note}}'>Print {{note}} &lt;img src=x&gt;</button>";
    ["Zyx7quince", "Zyx7marrow"].iter().for_each(|value| scene.site.get(&format!("/saved/{value}"), page(saved)));
    std::fs::create_dir(scene.path("out")).unwrap();
    scene
}

fn pictures(html: &str) -> Vec<&str> {
    html.split("base64,").skip(1).map(|rest| rest.split('"').next().unwrap()).collect()
}

#[test]
fn a_stop_is_in_every_report_and_the_value_in_none() {
    let scene = echoing();
    let ran = scene.wbc(&[&["replay", "-y", "--timeout", "2.5", "--param", "note=Zyx7quince"], &REPORTS[..]].concat());
    assert!(ran.exited(3, "nothing on the page matches").stdout.contains("Zyx7quince"), "an output is data");
    assert_free_of(&(scene.contents("out") + &scene.contents("home") + &ran.stderr), "Zyx7quince");

    let html = scene.read("out/r.html");
    assert!(html.contains("Matched textbox &quot;Note&quot;") && html.contains("Nearest on the page"), "{html}");
    assert!(html.contains("&lt;img src=x&gt;") && !html.contains("<img src=x"));
    assert_eq!(pictures(&html).len(), 3);
    let junit = scene.read("out/r.xml");
    assert!(
        junit.contains(r#"tests="4""#) && junit.contains(r#"failures="1""#) && junit.contains("target_missing"),
        "{junit}"
    );
    let trace: Value = serde_json::from_str(&scene.read("out/r.json")).unwrap();
    assert_eq!(
        [&trace["run"]["status"], &trace["events"][4]["data"]["note"]],
        ["workflow_stopped", "workflow_replay_target_miss"]
    );
    scene.wbc(&["convert", "out/r.json", "--to", "otlp"]).succeeded();
}

#[test]
fn a_batchs_reports_account_for_each_row_and_hold_no_value() {
    let scene = echoing();
    scene.write("rows.csv", "note\nZyx7quince\nZyx7marrow\n");
    let ran =
        scene.wbc(&[&["batch", "-y", "--timeout", "2.5", "--jobs", "2", "--rows", "rows.csv"], &REPORTS[..]].concat());
    let runs = scene.wbc(&["runs"]).stdout + &scene.wbc(&["runs", "1"]).stdout;
    let everything = scene.contents("out") + &scene.contents("home") + &ran.exited(3, "2 partly done").stderr + &runs;
    ["Zyx7quince", "Zyx7marrow"].iter().for_each(|marker| assert_free_of(&everything, marker));
    assert!(["Row 2", "Row 3"].iter().all(|row| scene.read("out/r.html").contains(row)));
    assert!(scene.read("out/r.xml").contains(r#"failures="2""#));
    assert_eq!(serde_json::from_str::<Value>(&scene.read("out/r.json")).unwrap()["runs"].as_array().unwrap().len(), 2);
}

/// If nothing of a value is left in the pixels, two values of one length give the same picture.
#[test]
fn a_screenshot_does_not_depend_on_the_value() {
    let echo = "<style>* {font: 20px monospace} #after::after {content: attr(title)}</style><h1>HEADING</h1>
        <input aria-label=Note oninput=\"split.innerHTML = `<b>${value.slice(0, 2)}</b>${value.slice(2)}`; after.title = value;
        shadow.attachShadow({mode: 'open'}).append(value); frame.contentDocument.body.append(value)\">
        <p id=split></p><p id=after></p><p id=shadow></p><iframe id=frame></iframe>";
    let picture = |heading: &str, value: &str| {
        let scene = Scene::of(&echo.replace("HEADING", heading), &[fill("Note")]);
        scene.wbc(&["replay", "-y", "--param", value, "--report", "r.html", "--screenshots"]).succeeded();
        pictures(&scene.read("r.html"))[0].to_owned()
    };
    let first = picture("Notes", "note=quince");
    assert!(first == picture("Notes", "note=marrow"), "the value shows");
    assert!(first != picture("Other", "note=quince"), "the page does not show");
}

#[test]
fn a_report_that_cannot_be_written_is_found_before_the_run() {
    let scene = Scene::of(FORM, &[click("Save")]);
    scene.wbc(&["replay", "-y", "--report", "nowhere/r.html"]).refused("its folder does not exist");
    scene.wbc(&["replay", "-y", "--trace", "t.webbrain-workflow.json"]).refused("named twice");
    assert!(scene.site.views().is_empty());
}
