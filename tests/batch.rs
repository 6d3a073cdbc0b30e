//! `wbc batch`. The readers' own tests cover the spellings of row files, and `corpus/soak` a long batch with faults.

use std::time::{Duration, Instant};

use serde_json::json;

use crate::support::*;

const FILE: &str = "t.webbrain-workflow.json";
const BATCH: [&str; 6] = ["batch", FILE, "--rows", "rows.csv", "-y", "--json"];
const TWO_FIELDS: &str = "<form method=post action=/save><input name=code aria-label=Code><input name=note aria-label=Note><button>Save</button></form>";

fn notes() -> Scene {
    Scene::of(FORM, &[fill("Note"), click("Save")])
}

fn batch(scene: &Scene, rows: &str, flags: &[&str]) -> Ran {
    scene.write("rows.csv", rows);
    scene.wbc(&[&BATCH, flags].concat())
}

/// The bodies that the server got, sorted.
fn sent(scene: &Scene) -> Vec<String> {
    let mut bodies: Vec<String> = scene.site.writes().into_iter().map(|write| write.body).collect();
    bodies.sort();
    bodies
}

fn edit_workflow(scene: &Scene, to: &str, change: serde_json::Value) {
    scene.write(to, with(serde_json::from_str(&scene.read(FILE)).unwrap(), change).to_string());
}

#[test]
fn a_file_that_was_sorted_and_extended_sends_only_its_new_rows() {
    let scene = notes();
    let first = batch(&scene, "note\n007\nb\nb\n", &["--jobs", "2"]);
    assert_eq!(first.exited(0, "3 new, 0 done, 0 doubtful").rows("status"), ["completed"; 3]);
    let second = batch(&scene, "\u{feff}Notes for May;\n\nNOTE;Checked\nb;x\nc;\nb;\nb;\n;\n007;x\n", &[]);
    assert_eq!(
        second.exited(0, "2 new, 3 done").rows("status"),
        ["skipped", "completed", "skipped", "completed", "skipped"]
    );
    assert_eq!(second.rows("row"), [4, 5, 6, 7, 9]);
    assert_eq!(sent(&scene), ["note=007", "note=b", "note=b", "note=b", "note=c"]);

    batch(&scene, "note\nc\nH\u{e9}ron\n", &["--task", "June"]).exited(0, "2 new");
    batch(&scene, "note\nc\nHe\u{301}ron\n", &["--task", "June"]).exited(0, "0 new");
    batch(&scene, "note\n007\nc\n", &[]).exited(0, "0 new");
    batch(&scene, "note\nH\u{e9}ron\n", &[]).refused("sent as \"June\"");
    assert_eq!(scene.writes().len(), 7);
}

#[test]
fn no_row_runs_unless_all_can_and_someone_allows_it() {
    let scene = Scene::of(TWO_FIELDS, &[fill("Code"), fill("Note"), click("Save")]);
    let bad = batch(&scene, "code,note\n1,quince\n2,\n3,fig\n,plum\n", &[]);
    bad.refused("row 3: the value of note is empty").refused("row 5: the value of code is empty");
    batch(&scene, "code\n1\n", &[]).refused("no column is for note");
    batch(&scene, "code,note\n1,a\n", &["--param", "note=b"]).refused("both a column and given by a flag");
    batch(&scene, "code,note\n1,a\n1,b\n", &["--key", "code"]).refused("the same --key as row 2");
    batch(&scene, "code,note\n1,a\n", &["--out", "rows.csv"]).refused("named twice");
    scene.wbc(&BATCH[..4]).exited(5, "no terminal to ask");
    assert!(scene.site.views().is_empty());

    batch(&scene, "code,note\n1,a\n", &["--dry-run"]).exited(3, "1 ready");
    assert!(scene.writes().is_empty());
    scene.wbc(&["approve"]).succeeded();
    scene.wbc(&BATCH[..4]).exited(0, "1 new");
    assert_eq!(sent(&scene), ["code=1&note=a"]);
}

#[test]
fn an_edited_row_is_announced_and_a_key_keeps_it_from_being_sent() {
    let scene = Scene::of(TWO_FIELDS, &[fill("Code"), fill("Note"), click("Save")]);
    batch(&scene, "code,note\n1,a\n2,b\n", &[]).succeeded();
    batch(&scene, "code,note\n1,a\n2,edited\n", &["--dry-run"]).exited(3, "lacks 1 row sent earlier");
    batch(&scene, "code,note\n1,a\n2,edited\n", &["--key", "code"]).refused("this key is new");
    batch(&scene, "code,note\n1,a\n2,b\n", &["--key", "Code"]).exited(0, "0 new, 2 done");
    batch(&scene, "code,note\n1,a\n2,edited\n", &["--key", "code"]).exited(0, "0 new, 2 done");
    batch(&scene, "code,note\n1,edited too\n", &[]).exited(0, "0 new, 1 done");
    assert_eq!(scene.writes().len(), 2);
}

#[test]
fn a_correction_of_a_row_in_doubt_is_not_taken_for_a_new_row() {
    let scene = Scene::of(TWO_FIELDS, &[fill("Code"), fill("Note"), click("Save")]);
    scene.site.post("/save", page("").status(500));
    batch(&scene, "code,note\n1,a\n", &[]).exited(4, "1 new");
    scene.site.post("/save", page("Saved"));
    batch(&scene, "code,note\n2,b\n1,corrected\n", &[]).refused("row 3: it looks like an edit of the row that run 1");
    batch(&scene, "code,note\n2,a\n3,a\n", &[]).exited(0, "2 new");
    scene.wbc(&["settle", "1", "not-done"]).succeeded();
    batch(&scene, "code,note\n1,corrected\n", &[]).exited(0, "1 new");
    assert_eq!(sent(&scene), ["code=1&note=a", "code=1&note=corrected", "code=2&note=a", "code=3&note=a"]);
}

#[test]
fn rows_stay_done_through_revisions_but_not_for_another_task_or_server() {
    let scene = Scene::of(TWO_FIELDS, &[fill("Note"), click("Save")]);
    batch(&scene, "note\na\n", &[]).succeeded();
    let other =
        |workflow: &str, more: &[&str]| scene.wbc(&[&["batch", workflow, "--rows", "rows.csv", "-y"], more].concat());
    scene.wbc(&["import", FILE, "--name", "Notes"]).succeeded();
    other("Notes", &[]).exited(0, "0 new, 1 done");

    scene.workflow(&[fill("Code"), fill("Note"), click("Save")]);
    scene.wbc(&["import", FILE, "--revise", "Notes"]).succeeded();
    batch(&scene, "code,note\n1,a\n", &[]).exited(0, "0 new, 1 done");
    other("Notes", &[]).exited(0, "0 new, 1 done");
    assert_eq!(scene.writes().len(), 1);

    let steps = json!([fill("Note"), fill("Code"), click("Save")]);
    edit_workflow(&scene, "namesake.json", json!({"steps": steps}));
    other("namesake.json", &[]).refused("unclear whether");
    edit_workflow(&scene, "unrelated.json", json!({"name": "Other", "steps": steps}));
    other("unrelated.json", &[]).exited(0, "1 new");

    let staging = Site::start().unwrap();
    staging.get("/p", page(TWO_FIELDS));
    other(FILE, &["--origin", &format!("{}={}", scene.site.origin(), staging.origin())]).exited(0, "1 new");

    std::fs::remove_file(scene.path("home/key")).unwrap();
    other(FILE, &[]).refused("is not the key");
}

#[test]
fn failures_halt_the_batch_and_doubtful_rows_wait_until_they_are_settled() {
    let (scene, rows) = (notes(), "note\na\nb\nc\n");
    scene.site.post("/save", page("").status(500));
    let halted = batch(&scene, rows, &["--halt-after", "2"]);
    assert_eq!(halted.exited(4, "Halted").rows("status"), ["unconfirmed", "unconfirmed", "not_run"]);

    scene.site.post("/save", page("Saved"));
    assert_eq!(
        batch(&scene, rows, &[]).exited(4, "1 new, 0 done, 2 doubtful").rows("status"),
        ["held", "held", "completed"]
    );
    scene.wbc(&["settle", "1", "done"]).succeeded();
    scene.wbc(&["settle", "2", "not-done"]).succeeded();
    assert_eq!(batch(&scene, rows, &[]).succeeded().rows("status"), ["skipped", "completed", "skipped"]);
    assert_eq!(sent(&scene), ["note=a", "note=b", "note=b", "note=c"]);
}

#[test]
fn two_processes_on_one_file_send_each_row_once() {
    let scene = notes();
    let notes: Vec<String> = (10..22).map(|number| format!("note={number}")).collect();
    scene.write("rows.csv", format!("note\n{}", notes.join("\n").replace("note=", "")));
    let both = [(); 2].map(|()| scene.command(WBC).args(BATCH).args(["--jobs", "2"]).spawn().unwrap());
    let statuses: Vec<_> =
        both.into_iter().flat_map(|wbc| Ran::from(wbc.wait_with_output().unwrap()).rows("status")).collect();
    assert_eq!(statuses.iter().filter(|status| *status == "completed").count(), 12);
    assert_eq!(sent(&scene), notes);
}

/// Reports what it finds of an earlier row, and then leaves something in every place there is.
const HOARDER: &str = r#"<input aria-label=Note><script type=module>
    const databases = (await indexedDB.databases()).length, workers = (await navigator.serviceWorker.getRegistrations()).length;
    const files = await navigator.storage.getDirectory();
    const found = [document.cookie, '{{server}}', window.name, localStorage.length, sessionStorage.length, databases, workers,
        (await caches.keys()).length, (await Array.fromAsync(files.keys())).length, history.length, await (await fetch('/cached')).text()];
    document.cookie = window.name = localStorage.a = sessionStorage.a = 'a=1';
    await Promise.all([caches.open('a'), files.getFileHandle('a', {create: true}), navigator.serviceWorker.register('/worker.js'),
        new Promise((opened) => (indexedDB.open('a').onsuccess = opened))]);
    onpagehide = () => (navigator.sendBeacon('/late'), (localStorage.late = document.cookie = 'late=1'));
    document.body.append(Object.assign(document.createElement('button'), {textContent: 'Save', onclick: () => send('/save', {found})}));
</script>"#;

#[test]
fn a_row_finds_nothing_of_the_one_before() {
    let scene = Scene::of(HOARDER, &[fill("Note"), click("Save")]);
    scene.site.get("/worker.js", Reply::text("text/javascript", ""));
    scene.site.get("/cached", Reply::text("text/plain", "c").header("cache-control", "max-age=600"));
    scene.site.post("/save", page("").header("set-cookie", "server=1; HttpOnly"));
    batch(&scene, "note\na\nb\nc\n", &[]).succeeded();
    assert_eq!(sent(&scene), ["found=%2C%2C%2C0%2C0%2C0%2C0%2C0%2C0%2C2%2Cc"; 3]);
    assert_eq!(scene.site.views().iter().filter(|view| *view == "/cached").count(), 3);

    let other = Site::start().unwrap();
    other.get("/frame", page("<script>parent.postMessage(localStorage.length, '*'); localStorage.a = 1</script>"));
    let framing = "<input aria-label=Note><script>onmessage = ({data}) => document.body.insertAdjacentHTML('beforeend',
        `<button onclick=\"send('/save', {framed: ${data}})\">Save</button>`)</script>";
    scene.site.get("/p", page(&format!("{framing}<iframe src={}></iframe>", other.url("/frame"))));
    batch(&scene, "note\nd\ne\n", &[]).succeeded();
    assert_eq!(sent(&scene)[3..], ["framed=0"; 2]);
}

#[test]
fn rows_run_side_by_side() {
    let scene = notes();
    scene.site.post("/save", page("").delay(PATIENCE));
    scene.write("rows.csv", "note\nc\nd\ne\nf\n");
    let mut wbc = scene.start_until_writes(&[&BATCH[..], &["--jobs", "3", "--timeout", "60"]].concat(), 3);
    wbc.kill().unwrap();
    wbc.wait().unwrap();
    assert_eq!(sent(&scene), ["note=c", "note=d", "note=e"]);
    scene.wbc(&BATCH[..4]).exited(5, "1 new, 0 done, 3 doubtful");
}

#[test]
#[cfg(unix)]
fn ctrl_c_lets_the_row_under_way_finish() {
    let scene = notes();
    scene.site.post("/save", page("Saved").delay(Duration::from_secs(1)));
    scene.write("rows.csv", "note\na\nb\n");
    let wbc = scene.start_until_writes(&BATCH, 1);
    signal("INT", &wbc.id().to_string());
    assert_eq!(
        Ran::from(wbc.wait_with_output().unwrap()).exited(3, "Interrupted").rows("status"),
        ["completed", "not_run"]
    );
}

#[test]
fn the_rate_spaces_the_rows_and_each_may_have_its_own_start() {
    let (scene, began) = (notes(), Instant::now());
    let rows = ["note,Start URL", "a,ORIGIN/p?a", "b,ORIGIN/p?b", "c,ORIGIN/p?c"]
        .join("\n")
        .replace("ORIGIN", scene.site.origin());
    batch(&scene, &rows, &["--jobs", "3", "--rate", "60/m"]).succeeded();
    assert!(began.elapsed() >= Duration::from_secs(2));
    // A row may overtake one that is still getting its tab.
    let mut views = scene.site.views();
    views.sort();
    assert_eq!(views, ["/p?a", "/p?b", "/p?c"]);
    batch(&scene, "note,start_url\na,http://elsewhere.test/p", &[]).refused("one of the workflow's origins");
}

#[test]
fn outputs_are_added_to_the_results_file_and_are_no_formulas() {
    let read = json!({"tool": "read_text", "args": {"output": "receipt"}, "target": {"id": "receipt"}});
    let scene = Scene::of(FORM, &[fill("Note"), click("Save"), read]);
    scene.site.post("/save", page("<p id=receipt>{{note}}</p>"));
    batch(&scene, "note\n=1+1\n", &["--out", "results.csv"]).succeeded();
    batch(&scene, "note\n=1+1\n\"a, b\"\n", &["--out", "results.csv"]).succeeded();
    let results = scene.read("results.csv");
    let lines: Vec<&str> = results.lines().collect();
    assert_eq!((lines.len(), lines[0]), (3, "row,status,state,reason,step,message,run,ms,receipt"));
    assert!(lines[1].starts_with("2,completed,done,,,,1,") && lines[1].ends_with(",'=1+1"), "{results}");
    assert!(lines[2].ends_with(",\"a, b\""), "{results}");

    scene.write("mine.jsonl", "{\"note\": \"x\"}\n");
    batch(&scene, "note\nc\n", &["--out", "mine.jsonl"]).refused("is there already");
}

#[test]
fn rows_that_went_to_a_page_with_another_query_are_neither_skipped_nor_sent_unasked() {
    let scene = notes();
    let on = |query: &str, flags: &[&str]| {
        batch(&scene, "note\na\n", &[&["--start-url", &scene.site.url(query)], flags].concat())
    };
    on("/p?order=1", &[]).exited(0, "1 new");
    on("/p?order=1", &[]).exited(0, "1 done");
    on("/p?order=2", &[]).refused("another start page");
    on("/p?order=2", &["--task", "t"]).exited(0, "1 done");
    on("/p?order=2", &["--task", "Second order"]).exited(0, "1 new");
    assert_eq!(scene.writes().len(), 2);
}
