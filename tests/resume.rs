//! `wbc runs`, `resume` and `settle`. `corpus/soak` kills runs at random moments.

use serde_json::{Value, json};

use crate::support::*;

const VALUES: [&str; 6] = ["-y", "--json", "--param", "note=one", "--param", "more=two"];
const BOTH: [&str; 2] = ["POST /save note=one", "POST /next more=two"];

/// Two pages, each with a form.
fn two_writes() -> Scene {
    let scene = Scene::new();
    scene.site.get("/p", page(FORM));
    scene.site.post("/save", Reply::redirect("/q"));
    scene.site.get(
        "/q",
        page("<form method=post action=/next><input name=more aria-label=More><button>Send</button></form>"),
    );
    let on = |path, step| with(step, json!({"scope": scene.scope(path)}));
    scene.workflow(&[on("/p", fill("Note")), on("/p", click("Save")), on("/q", fill("More")), on("/q", click("Send"))]);
    scene
}

fn run(scene: &Scene, command: &[&str]) -> Ran {
    scene.wbc(&[command, &VALUES].concat())
}

fn kill_during_first_write(scene: &Scene) {
    scene.site.post("/save", page("").delay(PATIENCE));
    let mut wbc = scene.start_until_writes(&[&["replay", "--timeout", "60"], &VALUES[..]].concat(), 1);
    run(scene, &["resume", "1"]).ended(3, "running");
    scene.wbc(&["settle", "1", "not-done"]).refused("still running");
    wbc.kill().unwrap();
    wbc.wait().unwrap();
    scene.site.post("/save", Reply::redirect("/q"));
}

fn step_states(scene: &Scene) -> Vec<Value> {
    let steps = scene.wbc(&["runs", "1", "--json"]).json()["steps"].take();
    steps.as_array().unwrap().iter().map(|step| step["state"].clone()).collect()
}

#[test]
fn a_write_in_doubt_waits_for_a_person_and_is_not_repeated_once_done() {
    let scene = two_writes();
    kill_during_first_write(&scene);
    assert_eq!(step_states(&scene), ["confirmed", "in_doubt", "not_sent", "not_sent"]);
    run(&scene, &["resume"]).ended(4, "doubtful");
    assert_eq!(scene.wbc(&["runs", "--open", "--json"]).json()[0]["state"], "doubtful");

    scene.wbc(&["settle", "1", "done"]).succeeded();
    run(&scene, &["resume"]).ended(3, "partly_done");
    run(&scene, &["resume", "--timeout", "1", "--start-url", &scene.site.url("/p")]).ended(3, "start_outside_scope");
    run(&scene, &["resume", "--start-url", &scene.site.url("/q")]).succeeded();
    run(&scene, &["resume"]).ended(0, "already_done");
    assert_eq!(scene.writes(), BOTH);
    assert_eq!(scene.wbc(&["runs", "--open", "--json"]).json(), json!([]));
}

#[test]
#[cfg(unix)]
fn a_terminal_is_asked_whether_the_write_happened() {
    let scene = two_writes();
    kill_during_first_write(&scene);
    let resume = [&["resume"], &VALUES[..]].concat();
    assert_eq!(scene.converse(&resume, &[("Did it take effect?", "")]).0, 4);
    assert_eq!(scene.converse(&resume, &[("Did it take effect?", "no")]).0, 0);
    assert_eq!(scene.writes(), [BOTH[0], BOTH[0], BOTH[1]]);
}

#[test]
fn a_run_that_wrote_nothing_starts_again_with_its_own_workflow_and_values() {
    let scene = two_writes();
    scene.site.get("/p", page("").status(503));
    run(&scene, &["replay"]).ended(3, "http_error");
    scene.site.get("/p", page(FORM));
    scene.workflow(&[click("Other")]);
    scene.wbc(&["resume", "-y", "--param", "note=other", "--param", "more=two"]).refused("not the values");
    run(&scene, &["resume", "--start-url", &scene.site.url("/p?record=2")]).refused("another page");
    assert_eq!(run(&scene, &["resume"]).succeeded().json()["run"], 1);
    assert_eq!(scene.writes(), BOTH);
}

#[test]
fn a_form_that_was_half_filled_is_not_sent_from_a_page_loaded_anew() {
    let tick =
        json!({"tool": "set_checked", "args": {"checked": true}, "target": {"role": "checkbox", "name": "Urgent"}});
    let form = FORM.replace("<button>", "<input type=checkbox name=urgent aria-label=Urgent><button>");
    let scene = Scene::of(&form.replace("Save", "Later"), &[fill("Note"), tick, click("Save")]);
    scene.replay_briefly(&["note=x"]).ended(3, "target_missing");
    scene.site.get("/p", page(&form));
    let resume = ["resume", "-y", "--param", "note=x", "--start-url", &scene.site.url("/p")];
    scene.wbc(&resume).exited(3, "was lost with the page");
    scene.wbc(&["settle", "1", "undone"]).succeeded();
    scene.wbc(&resume).succeeded();
    assert_eq!(scene.writes(), ["POST /save note=x&urgent=on"]);
}

#[test]
fn a_write_that_the_recording_did_not_foresee_is_not_repeated() {
    let harmless = with(click("Open"), json!({"expected": {"noWrite": true}}));
    let scene = Scene::of("<button onclick=\"send('/opened', {})\">Open</button>", &[harmless, click("Save")]);
    scene.replay_briefly(&[]).ended(3, "target_missing");
    assert_ne!(scene.wbc(&["resume", "-y"]).code, 0);
    assert_eq!(scene.writes(), ["POST /opened"]);
}

/// A trigger stands in for the full disk: it fails each entry from a chosen one on.
#[test]
fn whichever_entry_the_disk_refuses_no_write_is_repeated() {
    for first_refused in 1..=8 {
        let scene = two_writes();
        scene.wbc(&["runs"]).succeeded();
        let database = rusqlite::Connection::open(scene.path("home/wbc.sqlite")).unwrap();
        let full = format!(
            "CREATE TRIGGER full BEFORE INSERT ON entries WHEN new.seq >= {first_refused} BEGIN SELECT raise(FAIL, 'disk is full'); END"
        );
        database.execute_batch(&full).unwrap();
        let ran = run(&scene, &["replay"]);
        assert!([1, 4].contains(&ran.code) && ran.stderr.contains("disk is full"), "{first_refused}: {}", ran.stderr);
        database.execute_batch("DROP TRIGGER full").unwrap();

        let (state, writes) = match first_refused {
            1..=3 => ("done", 2),
            4 => ("doubtful", 1),
            5..=7 => ("partly_done", 1),
            _ => ("doubtful", 2),
        };
        assert_eq!(run(&scene, &["resume"]).json()["state"], state, "{first_refused}");
        assert_eq!(scene.writes(), BOTH[..writes], "{first_refused}");
    }
}

#[test]
fn only_a_credential_may_differ_when_a_run_is_resumed() {
    let scene = Scene::of("<input aria-label=IBAN><input aria-label=PIN>", &[fill("IBAN"), fill("PIN"), click("Save")]);
    scene.replay_briefly(&["iban=DE02", "pin=1111"]).ended(3, "target_missing");
    scene
        .site
        .get("/p", page("<input aria-label=IBAN><input aria-label=PIN><button onclick=send('/pay')>Save</button>"));
    let resume = |iban| scene.wbc(&["resume", "-y", "--param", iban, "--param", "pin=2222"]);
    resume("iban=FR14").refused("values");
    resume("iban=DE02").succeeded();
}

/// Saves a note on the record at `first`, whose page then has the second form, under another button's name.
fn stopped_on_a_record(first: &str, other: &str, family: &str) -> Scene {
    let scene = Scene::new();
    let second = |button| {
        page(&format!(
            "<form method=post action=/next><input name=more aria-label=More><button>{button}</button></form>"
        ))
    };
    let path = |address: &str| address.split(['?', '#']).next().unwrap().to_owned();
    scene.site.get("/p", page(FORM));
    scene.site.post("/save", Reply::redirect(first));
    scene.site.get(&path(first), second("Later"));
    let on = |path, step| with(step, json!({"scope": scene.scope(path)}));
    scene.workflow(&[
        on("/p", fill("Note")),
        on("/p", click("Save")),
        on(family, fill("More")),
        on(family, click("Send")),
    ]);
    run(&scene, &["replay", "--timeout", "1"]).ended(3, "target_missing");
    [first, other].iter().for_each(|address| scene.site.get(&path(address), second("Send")));
    scene
}

#[test]
fn a_run_goes_on_only_on_its_own_record() {
    for (own, other, family) in
        [("/u/17", "/u/18", "/u/:id"), ("/u?id=17", "/u?id=18", "/u"), ("/u#/17", "/u#/18", "/u")]
    {
        let scene = stopped_on_a_record(own, other, family);
        assert!(scene.wbc(&["runs", "1"]).stderr.contains(family));
        for _ in 0..2 {
            run(&scene, &["resume", "--start-url", &scene.site.url(other)]).ended(3, "wrong_record");
        }
        run(&scene, &["resume", "--start-url", &scene.site.url(own)]).succeeded();
        assert_eq!(scene.writes(), BOTH, "{own}");
    }
}

#[test]
fn a_value_that_no_confirmed_step_used_may_be_corrected() {
    let scene = stopped_on_a_record("/q", "/q", "/q");
    let resume = |note, more| {
        scene.wbc(&["resume", "-y", "--start-url", &scene.site.url("/q"), "--param", note, "--param", more])
    };
    resume("note=other", "more=two").refused("not the values");
    resume("note=one", "more=right").succeeded();
    assert_eq!(scene.writes(), [BOTH[0], "POST /next more=right"]);
}
