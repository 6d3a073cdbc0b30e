//! `wbc chat` and `wbc daemon`, against a scripted model.

mod capture;
mod jobs;
mod state;
mod tools;
mod turns;

use serde_json::json;

use crate::support::*;

fn notes() -> Scene {
    let scene = Scene::new();
    scene.site.get("/p", page(&format!("<title>Notes</title><h1>New note</h1>{FORM}")));
    scene.site.post("/save", page("<h1>Saved</h1><p>It says {{note}}</p>"));
    scene
}

fn type_note(text: &str) -> Say {
    Say::Call("set_field", json!({"ref_id": "@Note", "text": text}))
}

fn press(name: &str) -> Say {
    Say::Call("click_ax", json!({"ref_id": format!("@{name}")}))
}

fn done(outcome: &str) -> Say {
    Say::Call("done", json!({"summary": format!("It ended in {outcome}."), "outcome": outcome}))
}

fn saving(text: &str) -> Vec<Say> {
    vec![type_note(text), press("Save"), done("success")]
}

fn model(answers: impl Into<Vec<Say>>) -> Model {
    Model::saying("openai", answers.into())
}

/// What the model was told after each of its answers.
fn results(model: &Model) -> Vec<String> {
    model.asked().iter().skip(1).map(Asked::latest).collect()
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "{part} is not in:\n{text}"));
}
