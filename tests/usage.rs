//! Bad usage and input end with exit 2, before a browser starts or a file is written.

use serde_json::{Value, json};
use wbc_corpus::traces;

use crate::support::*;

#[test]
fn parameters_are_checked_before_the_browser_starts() {
    let scene = Scene::of("", &[fill("Note")]);
    let run = |args: &[&str]| {
        Ran::from(
            scene.command(WBC).env("WBC_BROWSER", "/no/browser").args(["replay", "--yes"]).args(args).output().unwrap(),
        )
    };
    run(&[]).refused("no value for note");
    run(&["--param", "note="]).refused("the value of note is empty");
    run(&["--param", "note=a", "--param", "nota=b"]).refused("no parameter \"nota\"; it takes note");
    run(&["--param", "note=a", "--param", "Note=b"]).refused("given twice");
    assert!(!run(&["--param", "hunter2"]).refused("--param needs").stderr.contains("hunter2"));
    assert!(!run(&["--param", "note", "hunter2"]).refused("--param needs").stderr.contains("hunter2"));
    assert!(
        !run(&["t.json", "--param", "note=a", "hunter2"]).refused("one argument too many").stderr.contains("hunter2")
    );
    scene.write("values.json", r#""hunter2""#);
    assert!(!run(&["--params", "values.json"]).refused("expected a JSON object").stderr.contains("hunter2"));
    run(&["--param", "note=a", "--origin", "http://a.test=http://b.test"]).refused("does not use http://a.test");
    assert_eq!(run(&["--param", "note=a"]).code, 1);
    assert!(scene.site.views().is_empty());
}

#[test]
fn values_come_from_flags_then_a_file_then_the_environment() {
    let body = "<form method=post action=/save><input name=a aria-label=A><input name=b aria-label=B><input name=c aria-label=C><button>Go</button></form>";
    let scene = Scene::of(body, &[fill("A"), fill("B"), fill("C"), click("Go")]);
    scene.write("values.json", "\u{feff}{\"A\": \"file\", \"b\": 12345678901234567890.10, \"c\": null}\r\n");
    let mut command = scene.command(WBC);
    command.env("WBC_PARAM_B", "env").env("WBC_PARAM_C", "env").args([
        "replay",
        "-y",
        "--params",
        "values.json",
        "--param",
        "a=x=1",
    ]);
    Ran::from(command.output().unwrap()).succeeded();
    assert_eq!(scene.writes(), ["POST /save a=x%3D1&b=12345678901234567890.10&c=env"]);
}

#[test]
fn a_malformed_workflow_is_refused_with_its_json_path() {
    let scene = Scene::new();
    let base = json!({"schema": "webbrain-workflow/1", "name": "t", "start": scene.scope("/p"), "parameters": [{"id": "note"}], "note": "tolerated"});
    let step = |changes: Value| json!({"steps": [click("Go"), with(fill("Note"), changes)]});
    for (changes, message) in [
        (step(json!({"tool": "execute_js"})), "$.steps[1].tool: unknown variant `execute_js`"),
        (step(json!({"args": {"force": true}})), "$.steps[1].args.force: unknown field"),
        (step(json!({"args": {"clear": "yes"}})), "$.steps[1].args.clear: invalid type"),
        (step(json!({"args": {"text": "typed"}})), "$.steps[1].args.text: invalid type"),
        (
            step(json!({"args": {"text": {"$workflowParam": "other"}}})),
            "$.steps[1].args.text: no parameter has the id \"other\"",
        ),
        (step(json!({"args": null})), "$.steps[1].args: expected an object"),
        (step(json!({"scope": {"origin": "https://A.test/"}})), "$.steps[1].scope.origin: expected an http(s) origin"),
        (step(json!({"target": null})), "$.steps[1].target: the tool set_field needs a target"),
        (step(json!({"target": {"name": " "}})), "$.steps[1].target: the step has a target with no name"),
        (step(json!({"target": {"row": {"text": "x"}}})), "needs the schema webbrain-workflow/1+wbc"),
        (step(json!({"expected": {"kind": "looks_fine"}})), "$.steps[1].expected.kind: unknown variant"),
        (with(step(json!({})), json!({"start": {"origin": "ftp://a.test"}})), "$.start.origin"),
        (
            with(step(json!({})), json!({"parameters": [{"id": "note"}, {"id": "NOTE"}]})),
            "$.parameters[1].id: another parameter",
        ),
        (json!({"steps": vec![click("Go"); 101]}), "$.steps: must hold 1 to 100 steps"),
        (json!({"schema": "webbrain-trace/1"}), "run `wbc compile` on it first"),
        (json!({"name": "x".repeat(1 << 20)}), "the limit is 1048576"),
    ] {
        scene.write("bad.json", with(base.clone(), changes).to_string());
        scene.wbc(&["replay", "bad.json"]).refused(message);
    }
    scene.write("bad.json", "{\n  \"schema\": }");
    scene.wbc(&["replay", "bad.json"]).refused("line 2 column 13");
}

#[test]
fn the_workflow_must_be_the_only_one_in_the_folder() {
    let scene = Scene::new();
    scene.wbc(&["replay"]).refused("no *.webbrain-workflow.json");
    for name in ["a", "b"] {
        scene.write(&format!("{name}.webbrain-workflow.json"), "");
    }
    scene.wbc(&["replay"]).refused("a.webbrain-workflow.json\n  b.webbrain-workflow.json");
}

#[test]
fn compile_replaces_no_other_file_unless_told_to() {
    let scene = Scene::new();
    scene.write("trace.json", traces::SEARCH);
    let compile = |flags: &[&str]| scene.wbc(&[&["compile", "trace.json", "--name", "s"], flags].concat());
    compile(&[]).succeeded();
    compile(&[]).succeeded();
    scene.write("s.webbrain-workflow.json", "edited by hand");
    compile(&["--values-out", "values.json"]).refused("a different file");
    compile(&["-o", "trace.json"]).refused("named twice");
    compile(&["-o", "w.json", "--values-out", "none/values.json"]).refused("its folder does not exist");
    assert_eq!(
        (scene.read("s.webbrain-workflow.json"), scene.read("trace.json")),
        ("edited by hand".into(), traces::SEARCH.into())
    );
    assert!(!scene.path("values.json").exists() && !scene.path("w.json").exists());

    compile(&["-o", "s.webbrain-workflow.json", "--values-out", "values.json"]).succeeded();
    assert_eq!(scene.read("values.json"), "{\n  \"query\": \"teapot\"\n}\n");
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&scene.path("values.json").metadata().unwrap()) & 0o777, 0o600);
}

#[test]
fn a_start_on_one_record_needs_its_address() {
    let scene = Scene::new();
    scene.site.get("/orders/77", page("<button onclick=send('/pay')>Pay</button>"));
    scene.compile(&Recording::new("", "/orders/1042").tree("button \"Pay\" [1]").click("1").done(), &[]).succeeded();
    scene.replay(&[]).refused("--start-url");
    scene.wbc(&["replay", "-y", "--json", "--start-url", &scene.site.url("/catalog")]).ended(3, "start_outside_scope");
    scene.wbc(&["replay", "-y", "--start-url", &scene.site.url("/orders/77")]).succeeded();
    assert_eq!(scene.writes(), ["POST /pay"]);
}

#[test]
fn origin_moves_a_workflow_to_another_server() {
    let scene = Scene::new();
    scene.write("trace.json", traces::SEARCH_AND_ADD);
    scene.wbc(&["compile", "trace.json"]).succeeded();
    scene
        .wbc(&[
            "replay",
            "-y",
            "--param",
            "query=kettle",
            "--origin",
            &format!("{}={}/", traces::ORIGIN, scene.site.origin()),
        ])
        .succeeded();
    assert_eq!(scene.writes(), ["POST /search query=kettle", "POST /basket product=enamel-kettle&quantity=1"]);
}
