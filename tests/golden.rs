//! Snapshots of compiled workflows and of what the commands print.

use wbc_corpus::traces;

use crate::support::*;

#[test]
fn the_sample_traces_compile_to_their_snapshots() {
    let scene = Scene::new();
    for (name, trace) in traces::ALL {
        scene.write("trace.json", trace);
        scene.wbc(&["compile", "trace.json", "-o", "-"]).matches(&format!("compile-{name}"));
    }
}

#[test]
fn the_demo_shows_each_stage() {
    Scene::new().wbc(&["demo"]).succeeded().matches("demo");
}

#[test]
fn the_two_commands_work_with_no_file_named() {
    let scene = Scene::new();
    scene.write("trace.json", traces::SEARCH.replace(traces::ORIGIN, scene.site.origin()));
    scene.wbc(&["compile", "trace.json"]).matches("compile");
    scene.wbc(&["replay", "--param", "query=kettle", "--yes", "--json"]).matches("replay");
    assert_eq!(scene.writes(), ["POST /search query=kettle"]);
}

#[test]
fn a_stop_says_what_was_sought_and_what_is_there() {
    let body = "<label>Note <input></label><button>Archive all of Harbour Supplies</button><button hidden>Archive</button><a href=/x>Help</a>";
    Scene::of(body, &[fill("Note"), click("Archive")]).replay_briefly(&["note=Harbour Supplies"]).matches("stop");
}

#[test]
fn help_lists_the_flags() {
    for command in ["compile", "replay"] {
        Scene::new().wbc(&[command, "--help"]).matches(&format!("help-{command}"));
    }
}
