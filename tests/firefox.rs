//! What is particular to Firefox. `corpus/scenarios` and the chat's tools run there too.

use serde_json::json;

use crate::support::*;

fn in_firefox(scene: &Scene, args: &[&str]) -> Ran {
    scene.wbc(&[args, &["--browser", "firefox", "--yes"]].concat())
}

#[test]
fn parallel_rows_each_have_the_focus_and_the_profile_and_share_nothing() {
    let body = "<input aria-label=Note onblur='localStorage.seen = (localStorage.seen ?? ``) + value'>
        <button onclick=\"send('/save', {seen: localStorage.seen, session: '{{session}}', token: localStorage.token})\">Save</button>";
    let scene = Scene::of(body, &[fill("Note"), click("Save")]);
    scene.site.post("/save", page(""));
    let cookie = json!({"name": "session", "value": "s1", "domain": "127.0.0.1", "path": "/", "sameSite": "None"});
    let storage = json!({"origin": scene.site.origin(), "localStorage": [{"name": "token", "value": "l1"}]});
    scene.write("state.json", json!({"cookies": [cookie], "origins": [storage]}).to_string());
    scene.wbc(&["login", "--profile", "shop", "--import", "state.json"]).succeeded();
    // WebDriver would take the last character for Enter.
    scene.write("rows.csv", "note\na\nb\nc\nd\u{e007}\n");
    in_firefox(
        &scene,
        &["batch", "t.webbrain-workflow.json", "--rows", "rows.csv", "--jobs", "2", "--profile", "shop"],
    )
    .succeeded();
    let mut writes = scene.writes();
    writes.sort();
    assert_eq!(writes, ["a", "b", "c", "d%EE%80%87"].map(|note| format!("POST /save seen={note}&session=s1&token=l1")));
    assert_eq!(scene.contents("tmp"), "");
}

#[test]
fn a_write_whose_connection_drops_is_not_sent_again() {
    let scene = Scene::of(FORM, &[fill("Note"), click("Save")]);
    scene.site.post("/save", Reply::hang_up());
    in_firefox(&scene, &["replay", "--param", "note=a", "--json"]).ended(4, "request_failed");
    assert_eq!(scene.writes().len(), 1);
    in_firefox(&scene, &["replay", "--param", "note=a", "--json", "--start-url", &scene.site.url("/gone")])
        .ended(3, "http_error");
    scene.site.get("/p", Reply::hang_up());
    in_firefox(&scene, &["replay", "--param", "note=a", "--json"]).ended(1, "unreachable");
}

#[test]
fn what_it_cannot_do_is_refused_before_the_run() {
    let drag = with(click("Save"), json!({"tool": "drag_drop", "args": {"to": {"role": "list", "name": "Done"}}}));
    let scene = Scene::of(FORM, &[click("Save"), drag]);
    in_firefox(&scene, &["replay"]).refused("Firefox cannot drag and drop, which step_2 needs");
    assert!(scene.site.views().is_empty());
}

#[test]
fn a_recording_made_in_it_replays_in_chromium() {
    let scene = Scene::new();
    scene.site.get("/p", page("<a href=/form>New</a>"));
    scene.site.get("/form", page(FORM));
    scene.site.post("/save", page("<h1>Saved</h1>"));
    let act = |kind, selector| json!({"type": kind, "selectors": [[selector]], "value": "first"});
    let steps = [
        json!({"type": "navigate", "url": scene.site.url("/p")}),
        act("click", "a"),
        act("change", "input"),
        act("click", "button"),
    ];
    scene.write("flow.json", json!({"title": "t", "steps": steps}).to_string());
    in_firefox(&scene, &["compile", "flow.json", "--live"]).succeeded();
    assert_eq!(scene.replay(&["note=second"]).succeeded().json()["steps"].as_array().unwrap().len(), 3);
    assert_eq!(scene.writes(), ["POST /save note=first", "POST /save note=second"]);
}

#[cfg(unix)]
#[test]
fn it_ends_with_a_killed_wbc() {
    let scene = Scene::of(FORM, &[click("Save")]);
    scene.site.post("/save", page("").delay(PATIENCE));
    let mut wbc = scene.start_until_writes(&["replay", "--yes", "--browser", "firefox"], 1);
    wbc.kill().unwrap();
    wbc.wait().unwrap();
    let is_left = || scene.command("pgrep").arg("-f").arg(scene.path("tmp")).status().unwrap().success();
    let deadline = std::time::Instant::now() + PATIENCE;
    while is_left() {
        assert!(std::time::Instant::now() < deadline);
    }
    assert_eq!(scene.contents("tmp"), "");
}
