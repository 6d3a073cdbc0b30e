//! Permissions, the terminal's questions, and the journal.

use serde_json::json;
use wbc_corpus::traces;

use crate::support::*;

const FORM: &str = "<form method=post action=/save><input name=note aria-label=Note><button>Save</button></form>";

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

/// Runs `wbc replay` on a pseudo-terminal, gives each answer when its prompt shows, and returns the exit code and the screen.
#[cfg(unix)]
fn converse(scene: &Scene, answers: &[(&str, &str)]) -> (i32, String) {
    let mut command = scene.command(WBC);
    command.arg("replay");
    let mut terminal = rexpect::session::spawn_command(inheriting(command), Some(PATIENCE.as_millis() as u64)).unwrap();
    let mut screen = String::new();
    for (prompt, answer) in answers {
        screen += &(terminal.exp_string(prompt).unwrap() + prompt);
        terminal.send_line(answer).unwrap();
    }
    screen += &terminal.exp_eof().unwrap();
    let rexpect::process::WaitStatus::Exited(_, code) = terminal.process().wait().unwrap() else { panic!("{screen}") };
    (code, screen)
}

#[cfg(unix)]
fn inheriting(mut command: std::process::Command) -> std::process::Command {
    use std::process::Stdio;
    command.stdin(Stdio::inherit()).stdout(Stdio::inherit()).stderr(Stdio::inherit());
    command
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
    assert_eq!(converse(&scene, &answers("n")).0, 5);
    assert!(scene.writes().is_empty());

    let (code, screen) = converse(&scene, &answers("yes"));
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
