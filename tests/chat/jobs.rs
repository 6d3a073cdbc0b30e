//! Schedules and watches.

use std::time::Duration;

use super::*;

/// Lets the time pass until every job is due, and runs the daemon once.
fn tick(scene: &Scene, model: Option<&Model>) -> Ran {
    rusqlite::Connection::open(scene.path("home/chat.sqlite")).unwrap().execute("UPDATE jobs SET due = 0", []).unwrap();
    scene.with_model(model, &["daemon", "--once"]).output().unwrap().into()
}

fn listing(scene: &Scene) -> String {
    scene.commands(&["/schedule --list"]).succeeded().stdout.clone()
}

fn schedule_workflow(scene: &Scene, when: &str) -> Ran {
    let mut chat = scene.with_model(None, &["chat"]);
    chat.env("NOTE", "Zyx7quince");
    scene.pipe(chat, &[&format!("/schedule {when} --workflow t --param-from note=env:NOTE")])
}

fn daemon(scene: &Scene) -> std::process::Command {
    let mut daemon = scene.with_model(None, &["daemon"]);
    daemon.env("NOTE", "Zyx7quince");
    daemon
}

fn with_saved_workflow() -> Scene {
    let scene = notes();
    scene.workflow(&[fill("Note"), click("Save")]);
    scene.wbc(&["import", "t.webbrain-workflow.json"]).succeeded();
    scene
}

#[test]
fn an_approved_workflow_runs_on_time_in_one_of_two_daemons() {
    let scene = with_saved_workflow();
    schedule_workflow(&scene, "--in 0").refused("`wbc approve`");
    scene.wbc(&["approve", "t", "--yes"]).succeeded();
    scene.commands(&["/schedule --in 0 --workflow t"]).refused("--param-from");
    let daemons = [(); 2].map(|()| daemon(&scene).spawn().unwrap());
    for when in ["--cron \"0 9 29 2 *\"", "--in 1s --every 2h", "--in 1s --every 2h", "--at 2099-01-01T09:00"] {
        schedule_workflow(&scene, when).succeeded();
    }
    assert!(scene.site.wait_for_writes(1, PATIENCE));
    for daemon in daemons {
        signal("TERM", &daemon.id().to_string());
        Ran::from(daemon.wait_with_output().unwrap()).succeeded();
    }
    scene.commands(&["/schedule --cancel 3"]).succeeded();
    assert_has(
        &listing(&scene),
        &["-02-29 09:00:00, cron 0 9 29 2 *", "every 2h: the workflow \"t\"\n  completed", "Job 3, cancelled"],
    );
    assert_eq!(scene.writes(), ["POST /save note=Zyx7quince"]);
    assert_free_of(&scene.contents("home"), "Zyx7quince");
}

#[test]
fn a_job_that_was_killed_after_its_write_waits_for_a_person() {
    let scene = with_saved_workflow();
    scene.site.post("/save", page("Saved").delay(Duration::from_secs(20)));
    scene.wbc(&["approve", "t", "--yes"]).succeeded();
    schedule_workflow(&scene, "--in 0 --every 1m").succeeded();
    let mut killed = daemon(&scene).spawn().unwrap();
    assert!(scene.site.wait_for_writes(1, PATIENCE));
    killed.kill().unwrap();
    killed.wait().unwrap();
    scene.site.post("/save", page("Saved"));
    let once = || Ran::from(daemon(&scene).arg("--once").output().unwrap());
    once().exited(4, "needs user input");
    tick(&scene, None).succeeded();
    assert_eq!(scene.writes().len(), 1);
    scene.commands(&["/schedule --resume 1"]).succeeded();
    once().exited(0, "completed");
    assert_eq!(scene.writes().len(), 2);
}

#[test]
fn a_scheduled_prompt_needs_its_permissions_and_runs_beside_the_chat() {
    let scene = notes();
    let model = model([&[type_note("a"), done("failed")], &saving("a")[..], &[done("success")]].concat());
    let mut talk = Talk::on_page(&scene, &model);
    talk.at("ask> ", "/schedule Save a").at("When?", "in 0").sees("needs permission to type on 127.0.0.1");
    talk.at("ask> ", "/settings scheduledRequireConsequentialConfirmation false")
        .sees("is set")
        .at("ask> ", "/schedule --resume 1");
    talk.sees("Job 1, completed")
        .at("ask> ", &format!("/schedule --read-only --in 0 --url {} Look", scene.site.url("/p")))
        .sees("Job 2, completed")
        .leave();
    assert!(scene.writes() == ["POST /save note=a"] && !model.asked()[5].offers("click_ax"));
    scene.chat(&model, &["/settings scheduledTasksEnabled false", "/schedule --in 1d Later"]).succeeded();
    tick(&scene, Some(&model)).exited(0, "Job 3, paused");
}

#[test]
fn a_watch_keeps_its_baseline_beeps_once_for_an_event_and_ends_at_the_third_failure() {
    let scene = notes();
    let saw = |summary, outcome| Say::Call("done", json!({"summary": summary, "outcome": outcome}));
    let beep = Say::Call("beep", json!({"event_key": "build-8", "message": "Build 8 is green"}));
    let failed = saw("Broken.", "failed");
    let model = model([
        saw("Build 7.", "partial"),
        failed.clone(),
        beep.clone(),
        saw("Build 8.", "success"),
        beep,
        saw("Build 8.", "success"),
        failed.clone(),
        failed.clone(),
        failed,
    ]);
    for (line, error) in [
        ("--secs 29 x", "30 to 120"),
        ("--long --short x /beep", "combined"),
        ("--long x", "needs /beep"),
        ("x /beep /beep", "once"),
        ("/beep", "a condition"),
    ] {
        scene.pipe(scene.with_model(Some(&model), &["chat"]), &[&format!("/watch {line}")]).refused(error);
    }
    assert_has(
        &scene.chat(&model, &["/watch --keep --secs 45 --long a new build appears /beep"]).succeeded().stdout,
        &["every 45s: watch: a new build appears\n"],
    );
    let ticks = [(); 8].map(|()| tick(&scene, Some(&model)));
    assert_eq!(ticks.each_ref().map(|ran| ran.stderr.matches('\u{7}').count()), [0, 0, 3, 0, 0, 0, 0, 0]);
    assert_eq!((ticks.map(|ran| ran.code), model.asked().len()), ([0, 3, 0, 0, 3, 3, 3, 0], 9));
    let asked = model.asked();
    assert_has(
        &(asked[0].text() + &asked[2].text() + &asked[5].latest()),
        &["first check", "Build 7.", "reported before"],
    );
    assert_has(&listing(&scene), &["Job 1, failed"]);
}

#[test]
fn a_watch_has_its_own_tab_with_the_chats_sign_in() {
    let scene = Scene::new();
    scene.site.get("/p", page("<h1>Hello [{{session}}]</h1><script>document.cookie = 'session=s1'</script>"));
    let model = model([
        Say::Call("navigate", json!({"url": "/p?strayed"})),
        Say::Call("beep", json!({"event_key": "k"})),
        done("success"),
        Say::Text("Unmoved."),
    ]);
    let mut talk = Talk::on_page(&scene, &model);
    talk.at("ask> ", SKIP)
        .at("permissions]> ", "/watch --short it says hello /beep")
        .sees("\u{7}")
        .sees("Job 1, completed");
    talk.at("permissions]> ", "Where are you?").sees("Unmoved.").leave();
    let asked = model.asked();
    assert!(
        asked[0].text().contains("Hello [s1]")
            && asked[3].text().contains("Hello []")
            && !asked[3].text().contains("strayed")
    );
}

#[test]
fn a_job_whose_page_wrote_unforeseen_is_not_run_again() {
    let scene = Scene::of(
        "<input aria-label=Note oninput=\"setTimeout(send, 300, '/draft')\">",
        &[fill("Note"), click("Save")],
    );
    scene.wbc(&["import", "t.webbrain-workflow.json"]).succeeded();
    scene.wbc(&["approve", "t", "--yes"]).succeeded();
    schedule_workflow(&scene, "--in 0 --every 1m").succeeded();
    Ran::from(daemon(&scene).arg("--once").output().unwrap()).exited(4, "needs user input");
    tick(&scene, None).succeeded();
    assert_eq!(scene.writes(), ["POST /draft"]);
}
