//! The library, and the database under it.

use serde_json::{Value, json};

use crate::support::*;

const FILE: &str = "t.webbrain-workflow.json";

fn listed(scene: &Scene, args: &[&str], field: &str) -> Vec<Value> {
    let list = scene.wbc(&[&["list", "--json"], args].concat()).succeeded().json();
    list.as_array().unwrap().iter().map(|entry| entry[field].clone()).collect()
}

#[test]
fn an_import_never_overwrites_and_replays_by_name_or_id() {
    let scene = Scene::of(FORM, &[fill("Note"), click("Save")]);
    let ids = [(); 2].map(|()| scene.wbc(&["import", FILE]).succeeded().stdout.trim().to_owned());
    assert!(ids[0] != ids[1] && ids[0].starts_with("workflow_"), "{ids:?}");
    assert_eq!(listed(&scene, &[], "name"), ["t", "t (2)"]);
    assert!(listed(&scene, &[], "createdAt")[0].as_u64() > Some(0));

    scene.wbc(&["replay", "T", "-y", "--param", "note=a"]).succeeded();
    scene.wbc(&["replay", &ids[1], "-y", "--param", "note=b"]).succeeded();
    assert_eq!(scene.writes(), ["POST /save note=a", "POST /save note=b"]);

    scene.write("bad.json", "{}");
    scene.wbc(&["import", FILE, "bad.json"]).refused("bad.json");
    scene.wbc(&["rename", "t", "T (2)"]).refused("another workflow");
    scene.wbc(&["delete", "t (2)"]).succeeded();
    scene.wbc(&["replay", "t (2)"]).refused("no such workflow");
    assert_eq!(listed(&scene, &[], "id"), [ids[0].as_str()]);
}

#[test]
fn earlier_revisions_are_kept_and_a_new_one_is_not_approved() {
    let scene = Scene::of(FORM, &[click("Save")]);
    scene.wbc(&["import", FILE, "--name", "  Save   it "]).succeeded();
    scene.wbc(&["approve", "save it"]).succeeded();
    scene.workflow(&[fill("Note"), click("Save")]);
    scene.wbc(&["import", FILE, "--revise", "Save it"]).exited(0, "approval does not cover");
    scene.wbc(&["rename", "Save it", "Notes"]).succeeded();
    assert_eq!(listed(&scene, &["Notes"], "steps"), [1, 2, 2]);
    assert_eq!(listed(&scene, &["Notes"], "approved"), [true, false, false]);

    scene.wbc(&["export", "Notes@1"]).succeeded();
    let first: Value = serde_json::from_str(&scene.read("Save-it.webbrain-workflow.json")).unwrap();
    assert_eq!((&first["name"], &first["steps"][0]["id"]), (&json!("Save it"), &json!("step_1")));
    assert_eq!(scene.wbc(&["diff", "Notes@1", "Notes"]).code, 1);
    scene.wbc(&["export", "Notes@9"]).refused("no revision 9");

    scene.wbc(&["delete", "Notes"]).succeeded();
    assert_eq!(scene.wbc(&["approvals", "--json"]).json(), json!([]));
}

#[test]
fn many_processes_can_start_on_one_new_home() {
    let scene = Scene::of(FORM, &[click("Save")]);
    let imports: Vec<_> = (0..12).map(|_| scene.command(WBC).args(["import", FILE]).spawn().unwrap()).collect();
    for import in imports {
        Ran::from(import.wait_with_output().unwrap()).succeeded();
    }
    assert_eq!(listed(&scene, &[], "name").len(), 12);
}

#[test]
fn a_database_of_the_first_format_opens_whole_and_a_newer_one_is_left_alone() {
    let scene = Scene::of(FORM, &[click("Save")]);
    std::fs::create_dir(scene.path("home")).unwrap();
    let database = rusqlite::Connection::open(scene.path("home/wbc.sqlite")).unwrap();
    database.execute_batch(include_str!("../replay/engine/src/store/migrations/1-journal.sql")).unwrap();
    let runs = "PRAGMA user_version = 1;
        INSERT INTO runs VALUES (1, 'old', 1, 2, 'completed', NULL), (2, 'old', 3, NULL, NULL, NULL);
        INSERT INTO entries VALUES (2, 1, 1, 'set_field', 'confirmed', 0, 3), (2, 2, 2, 'click_ax', 'intent', 1, 3)";
    database.execute_batch(runs).unwrap();

    let runs = scene.wbc(&["runs", "--json"]).succeeded().json();
    assert_eq!([&runs[0]["state"], &runs[1]["state"], &runs[1]["steps"][1]["state"]], ["done", "doubtful", "in_doubt"]);
    scene.wbc(&["settle", "2", "done"]).succeeded();
    assert_eq!(scene.replay(&[]).succeeded().json()["run"], 3);

    database.execute_batch("PRAGMA user_version = 99").unwrap();
    scene.wbc(&["list"]).exited(1, "newer version");
}

#[test]
fn doctor_tells_a_working_machine_from_a_broken_one() {
    let scene = Scene::new();
    assert!(scene.wbc(&["doctor"]).succeeded().stdout.contains("a sample ran"));
    let broken = Ran::from(scene.command(WBC).arg("doctor").env("WBC_BROWSER", "/no/such/browser").output().unwrap());
    assert!(broken.code == 1 && broken.stdout.contains("FAIL  Replay"), "{}", broken.stdout);
}

#[test]
#[cfg(unix)]
fn completions_and_man_pages_know_the_flags() {
    let scene = Scene::new();
    scene.write("wbc.bash", &scene.wbc(&["completions", "bash"]).succeeded().stdout);
    let complete =
        "source wbc.bash; COMP_WORDS=(wbc batch --ro); COMP_CWORD=2; _wbc wbc --ro batch; echo ${COMPREPLY[*]}";
    assert_eq!(Ran::from(scene.command("bash").args(["-c", complete]).output().unwrap()).stdout, "--rows\n");
    assert!(scene.wbc(&["man"]).succeeded().stdout.contains(".TH wbc 1"));
    scene.wbc(&["man", "-o", "man"]).succeeded();
    assert!(scene.read("man/wbc-batch.1").contains(r"\-\-halt\-after"));
}
