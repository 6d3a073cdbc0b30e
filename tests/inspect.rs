//! `show`, `check`, `diff`, `compile --check`, `schema` and `convert`.

use serde_json::json;
use wbc_corpus::traces;

use crate::support::*;

#[test]
fn show_reads_as_a_list_of_steps() {
    let scene = Scene::new();
    scene.compile(traces::EDIT_RECORD, &[]).succeeded();
    scene.wbc(&["show"]).matches("show");
}

#[test]
fn text_from_a_file_cannot_steer_the_terminal() {
    let scene = Scene::of("", &[click("\u{1b}]0;title\u{7}Go")]);
    assert!(!scene.wbc(&["show"]).succeeded().stdout.contains(['\u{1b}', '\u{7}']));
}

#[test]
fn check_warns_of_weak_targets() {
    let scene = Scene::new();
    let on_page = json!({"scope": scene.scope("/p"), "expected": {"kind": "url_changed"}});
    let target = |target| with(json!({"tool": "click_ax", "args": {}, "target": target}), on_page.clone());
    scene.workflow(&[
        target(json!({"role": "button"})),
        target(json!({"id": "mat-button-7"})),
        click("Go"),
        with(click("Go"), on_page.clone()),
    ]);
    scene.wbc(&["check"]).matches("check");
}

#[test]
fn diff_and_compile_check_compare_what_workflows_do() {
    let scene = Scene::new();
    scene.compile(traces::SEARCH, &["--name", "golden"]).succeeded();
    let golden = scene.read("t.webbrain-workflow.json");
    scene.wbc(&["compile", "trace.json", "--check", "t.webbrain-workflow.json"]).succeeded();
    scene.write("other.json", golden.replace("workflow_", "another_").replace('\n', "\r\n"));
    assert_eq!(scene.wbc(&["diff", "t.webbrain-workflow.json", "other.json"]).succeeded().stdout, "");

    scene.write("other.json", golden.replace("/results", "/found"));
    scene.wbc(&["compile", "trace.json", "--check", "other.json"]).matches("compile-check");
    assert_eq!(scene.wbc(&["diff", "t.webbrain-workflow.json", "other.json"]).code, 1);
}

#[test]
fn the_published_schema_is_current() {
    let published = include_str!("../docs/workflow.schema.json");
    assert!(
        Scene::new().wbc(&["schema"]).succeeded().stdout == published,
        "run `wbc schema > docs/workflow.schema.json`"
    );
}

#[test]
fn convert_writes_each_format_and_otlp_without_content() {
    let scene = Scene::new();
    scene.write("run.json", traces::SEARCH);
    scene.wbc(&["convert", "run.json", "--to", "atif"]).succeeded();
    assert!(scene.read("run.atif.json").contains("ATIF-v1.7"));
    let says_the_value = |flags: &[&str]| {
        scene.wbc(&[&["convert", "run.json", "--to"], flags].concat()).succeeded().stdout.contains("teapot")
    };
    assert_eq!([&["otlp"][..], &["otlp", "--include-content"], &["markdown"]].map(says_the_value), [false, true, true]);
}
