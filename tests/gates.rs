//! Permissions, the terminal's questions, and the journal.

use serde_json::json;
use wbc_corpus::traces;

use crate::support::*;

#[test]
fn without_a_terminal_or_yes_the_page_is_not_touched() {
    let scene = Scene::of(FORM, &[fill("Note"), click("Save")]);
    scene.wbc(&["replay", "--param", "note=x", "--json"]).ended(5, "needs_permission");
    assert!(scene.site.views().is_empty());
}

#[test]
fn yes_does_not_cover_an_origin_that_the_page_leads_to() {
    let elsewhere = Site::start().unwrap();
    elsewhere.get("/p", page(FORM));
    let scene = Scene::of(
        &format!("<button onclick=\"location='{}'\">Go</button>", elsewhere.url("/p")),
        &[click("Go"), click("Save")],
    );
    scene.replay(&[]).ended(5, "needs_permission");
    assert!(elsewhere.writes().is_empty());
}

#[test]
#[cfg(unix)]
fn a_terminal_is_asked_for_values_grants_and_each_submit() {
    let scene = Scene::new();
    scene.compile(traces::SIGN_IN, &[]).succeeded();
    let answers = |submit| {
        [
            ("(account): ", "depot-9"),
            ("(password): ", "correct-horse"),
            ("on 127.0.0.1? [y/N] ", "y"),
            ("Submit it? [y/N] ", submit),
        ]
    };
    assert_eq!(scene.converse(&["replay"], &answers("n")).0, 5);
    assert!(scene.writes().is_empty());

    let (code, screen) = scene.converse(&["replay"], &answers("yes"));
    assert_eq!((code, scene.writes()), (0, vec!["POST /sign-in account=depot-9&password=correct-horse".to_owned()]));
    assert!(!screen.contains("correct-horse") && !screen.contains("depot-9"), "{screen}");
}

fn journal(scene: &Scene) -> Vec<String> {
    let database = rusqlite::Connection::open(scene.path("home/wbc.sqlite")).unwrap();
    let mut entries = database
        .prepare("SELECT step || ' ' || mark || iif(is_write, ' write', '') FROM entries ORDER BY run, seq")
        .unwrap();
    entries.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

#[test]
fn the_intent_is_in_the_journal_when_the_server_gets_the_write() {
    let scene = Scene::of(FORM, &[fill("Note"), click("Save")]);
    scene.site.post("/save", page("").delay(PATIENCE));
    let mut wbc = scene.command(WBC).args(["replay", "-y", "--timeout", "60", "--param", "note=x"]).spawn().unwrap();
    assert!(scene.site.wait_for_writes(1, PATIENCE));
    wbc.kill().unwrap();
    wbc.wait().unwrap();
    assert_eq!(journal(&scene), ["1 intent", "1 confirmed", "2 intent write"]);
}

#[test]
fn without_a_journal_nothing_is_sent() {
    let scene = Scene::of(FORM, &[click("Save")]);
    scene.write("home", "a file where the folder should be");
    scene.replay(&[]).ended(1, "environment");
    assert!(scene.site.views().is_empty());
}

#[test]
fn no_value_reaches_the_journal_or_a_message() {
    let scene = Scene::of(FORM, &[fill("Note"), with(click("Save"), json!({"expected": {"kind": "url_changed"}}))]);
    scene.site.post("/save", Reply::redirect("/p?rejected={{note}}"));
    scene.site.get("/p", page(&format!("<p role=alert>{{{{rejected}}}}</p>{FORM}")));
    let ran = scene.replay(&["note=Quince Marmalade"]);
    assert!(ran.ended(4, "rejected_by_page").stderr.contains("the alert \"{note}\""), "{}", ran.stderr);
    let everything = (ran.stdout + &ran.stderr + &scene.contents("home")).to_lowercase();
    assert!(!everything.contains("quince") && !everything.contains("marmalade"));
}

#[test]
fn an_approval_stands_in_for_yes_until_anything_changes() {
    let scene = Scene::of(FORM, &[fill("Note"), click("Save")]);
    let replay = |more: &[&str]| scene.wbc(&[&["replay", "--param", "note=x", "--json"], more].concat());
    scene.wbc(&["approve"]).succeeded();
    replay(&[]).succeeded();

    let elsewhere = Site::start().unwrap();
    replay(&["--origin", &format!("{}={}", scene.site.origin(), elsewhere.origin())]).ended(5, "needs_permission");
    scene.workflow(&[fill("Note"), click("Save"), click("Save")]);
    assert!(replay(&[]).ended(5, "needs_permission").stderr.contains("changed since it was approved"));

    scene.workflow(&[fill("Note"), click("Save")]);
    assert_eq!(scene.wbc(&["approvals", "--json"]).json()[0]["origins"], json!([scene.site.origin()]));
    scene.wbc(&["revoke", "1"]).succeeded();
    replay(&[]).ended(5, "needs_permission");
    assert_eq!((scene.writes(), elsewhere.views()), (vec!["POST /save note=x".to_owned()], vec![]));
}

#[test]
fn a_dry_run_finds_the_first_writes_target_and_leaves_it_alone() {
    let scene = Scene::of(FORM, &[fill("Note"), click("Save")]);
    let ran = scene.wbc(&["replay", "-y", "--json", "--dry-run", "--param", "note=x"]);
    let steps = ran.ended(3, "dry_run").json()["steps"].take();
    assert_eq!((&steps[0]["status"], &steps[1]["matched"]), (&json!("completed"), &json!("button \"Save\"")));
    assert!(scene.writes().is_empty());
}

#[test]
#[cfg(unix)]
fn step_asks_before_each_step_and_slow_pauses() {
    let scene = Scene::of(FORM, &[fill("Note"), click("Save")]);
    let step = ["replay", "-y", "--param", "note=x", "--step"];
    assert_eq!(scene.converse(&step, &[("next: type", ""), ("next: click", "n")]).0, 5);
    scene.wbc(&step).refused("needs a terminal");
    assert!(scene.writes().is_empty());

    let slow = scene.wbc(&["replay", "-y", "--json", "--param", "note=x", "--slow", "300"]);
    assert!(slow.succeeded().json()["timings"]["stepsMs"].as_f64() >= Some(600.0));
    assert_eq!(scene.writes(), ["POST /save note=x"]);
}
