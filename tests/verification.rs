//! "Completed" is true, and no write goes twice.

use std::time::Duration;

use serde_json::json;
use wbc_corpus::traces;

use crate::support::*;

const FORM: &str = "<form method=post><input name=note aria-label=Note><button>Save</button></form>";
const OPTIMISTIC: &str = "<p role=status id=s></p><button onclick=\"s.textContent='Saved';send('/p')\">Save</button>";

#[test]
fn a_failed_write_is_unconfirmed_and_sent_once() {
    for (body, answer, reason) in [
        (FORM, page("Sorry").status(500), "request_failed"),
        (FORM, page(&format!("<p role=alert>Too short</p>{FORM}")), "rejected_by_page"),
        (OPTIMISTIC, page("").status(403).delay(Duration::from_millis(200)), "request_failed"),
        (OPTIMISTIC, Reply::hang_up(), "request_failed"),
        (OPTIMISTIC, Reply::redirect("/sign-in"), "request_failed"),
    ] {
        let scene = Scene::of(body, &[click("Save")]);
        scene.site.post("/p", answer);
        scene.replay(&[]).ended(4, reason);
        assert_eq!(scene.writes().len(), 1, "{body}");
    }
}

#[test]
fn a_write_that_a_worker_sends_is_waited_for() {
    let body = "<button onclick=\"new Worker('/worker.js').postMessage('a')\">Save</button>";
    let worker = "onmessage = ({data}) => setTimeout(() => fetch('/save', {method: 'POST', body: data}), 200)";
    for browser in ["chromium", "firefox"] {
        let scene = Scene::of(body, &[click("Save")]);
        scene.site.get("/worker.js", Reply::text("text/javascript", worker));
        let replay = || scene.wbc(&["replay", "--yes", "--json", "--browser", browser]);
        replay().succeeded();
        scene.site.post("/save", page("").status(500).delay(Duration::from_millis(200)));
        replay().ended(4, "request_failed");
        assert_eq!(scene.writes(), ["POST /save a"; 2], "{browser}");
    }
}

#[test]
fn a_write_to_another_origin_needs_no_more_permission_from_it_than_usual() {
    let api = Site::start().unwrap();
    api.post("/save", Reply::text("text/plain", "ok").header("access-control-allow-origin", "*"));
    Scene::of(&format!("<button onclick=send('{}')>Save</button>", api.url("/save")), &[click("Save")])
        .replay(&[])
        .succeeded();
    assert!(api.writes().iter().map(|write| &write.method).eq(["POST"]));
}

#[test]
fn a_write_that_gets_no_answer_is_unconfirmed() {
    let scene = Scene::of(OPTIMISTIC, &[click("Save")]);
    scene.site.post("/p", page("").delay(PATIENCE));
    scene.replay_briefly(&[]).ended(4, "request_unanswered");
    assert_eq!(scene.writes(), ["POST /p"]);
}

#[test]
fn a_refusal_quotes_what_the_page_says_of_each_field() {
    let scene = Scene::of(FORM, &[fill("Note"), click("Save")]);
    scene.site.post("/p", page(&format!("<p role=alert>See below</p><p class=error>{{{{note}}}} is taken</p>{FORM}")));
    let ran = scene.replay(&["note=quince"]);
    ran.ended(4, "rejected_by_page").exited(4, "See below | {note} is taken");
}

#[test]
fn a_refused_sign_in_is_not_a_success() {
    let scene = Scene::new();
    scene.compile(traces::SIGN_IN, &[]).succeeded();
    scene.replay(&["account=depot-9", "password=short"]).ended(4, "rejected_by_page");
    assert_eq!(scene.writes().len(), 1);
}

#[test]
fn a_form_that_its_own_validation_holds_back_is_not_a_success() {
    let scene = Scene::of(
        "<form method=post><input type=email aria-label=Mail><button>Save</button></form>",
        &[fill("Mail"), click("Save")],
    );
    scene.replay(&["mail=no address"]).ended(4, "rejected_by_page");
    assert!(scene.writes().is_empty());
}

#[test]
fn the_recorded_message_must_appear() {
    let step = with(click("Purge"), json!({"expected": {"statuses": ["Purged # rows"]}}));
    let body = |count| {
        format!(
            "<p role=status id=s></p><button onclick=\"send('/purge').then(() => s.textContent='Purged {count}')\">Purge</button>"
        )
    };
    let scene = Scene::of(&body("1 row"), &[step]);
    scene.replay(&[]).succeeded();
    scene.site.get("/p", page(&body("0 rows")));
    scene.replay_briefly(&[]).ended(4, "effect_missing");
}

#[test]
fn a_value_that_the_field_cuts_short_is_never_submitted() {
    let scene = Scene::of(&FORM.replace("<input", "<input maxlength=4"), &[fill("Note"), click("Save")]);
    scene.replay_briefly(&["note=123456"]).ended(4, "value_not_held");
    assert!(scene.writes().is_empty());
}

#[test]
fn values_are_checked_again_before_their_form_is_sent() {
    let form = |script| {
        format!(
            "<form method=post><input name=a aria-label=A><input name=b aria-label=B oninput=\"{script}\"><button>Save</button></form>"
        )
    };
    let scene = Scene::of(&form("a.value='other'"), &[fill("A"), fill("B"), click("Save")]);
    scene.replay_briefly(&["a=one", "b=two"]).ended(3, "value_not_held");
    assert!(scene.writes().is_empty());

    // A field that was only emptied is filled again.
    scene.site.get("/p", page(&form("a.value='';oninput=null")));
    scene.replay(&["a=one", "b=two"]).succeeded();
    assert_eq!(scene.writes(), ["POST /p a=one&b=two"]);
}

#[test]
fn the_finish_waits_for_a_save_that_the_page_puts_off() {
    for script in [
        "onbeforeunload = () => 'unsaved'; send('/first'); setTimeout(() => send('/last').then(() => onbeforeunload = null), 700)",
        "setTimeout(() => send('/last'), 700)",
    ] {
        let scene = Scene::of(&format!("<button onclick=\"{script}\">Rename</button>"), &[click("Rename")]);
        scene.replay(&[]).succeeded();
        assert_eq!(scene.writes().last().map(String::as_str), Some("POST /last"), "{script}");
    }
}

#[test]
fn a_page_that_never_saves_is_unconfirmed() {
    let body = "<button onclick=\"window.addEventListener('beforeunload', (event) => event.preventDefault())\">Rename</button>";
    Scene::of(body, &[click("Rename")]).replay_briefly(&[]).ended(4, "unsaved_changes");
}

#[test]
fn a_field_that_saves_on_change_saves_once() {
    let body =
        "<input aria-label=Note onchange=\"send('/save', {note: value})\"><button onclick=send('/next')>Next</button>";
    let scene = Scene::of(body, &[fill("Note"), click("Next")]);
    scene.replay(&["note=x"]).succeeded();
    assert_eq!(scene.writes(), ["POST /save note=x", "POST /next"]);
}

#[test]
fn the_next_step_waits_for_the_page_that_a_slow_answer_brings() {
    let scene =
        Scene::of("<form method=post action=/one><button>Next</button></form>", &[click("Next"), click("Next")]);
    scene.site.post(
        "/one",
        page("<form method=post action=/two><button>Next</button></form>").delay(Duration::from_millis(400)),
    );
    scene.replay(&[]).succeeded();
    assert_eq!(scene.writes(), ["POST /one", "POST /two"]);
}

#[test]
fn a_form_that_is_loaded_anew_is_filled_again() {
    let reload = "<script>if (!sessionStorage.once) oninput = () => {
        document.querySelector('button').disabled = sessionStorage.once = true; setTimeout(() => location.reload(), 200) }</script>";
    let scene = Scene::of(&format!("{FORM}{reload}"), &[fill("Note"), click("Save")]);
    scene.replay(&["note=x"]).succeeded();
    assert_eq!(scene.writes(), ["POST /p note=x"]);
}

#[test]
fn a_double_click_too_checks_the_values_that_it_sends() {
    let body = FORM.replace("<button", "<input aria-label=B oninput=\"note.value='other'\"><button");
    let scene = Scene::of(&body, &[fill("Note"), fill("B"), with(click("Save"), json!({"tool": "double_click"}))]);
    scene.replay_briefly(&["note=one", "b=two"]).ended(3, "value_not_held");
    assert!(scene.writes().is_empty());
}

#[test]
fn an_optional_link_after_a_write_is_looked_for_before_it_is_skipped() {
    let scene = Scene::new();
    let link = json!({"target": {"role": "link"}, "optional": true, "expected": {"page": scene.scope("/q")}});
    scene.workflow(&[click("Save"), with(click("Go on"), link), click("Send")]);
    scene.site.get("/p", page("<form method=post><button>Save</button></form>"));
    scene.site.post("/p", page("<a href=/q>Go on</a>"));
    scene.site.get("/q", page("<button onclick=send('/sent')>Send</button>"));
    scene.replay(&[]).succeeded();
    assert_eq!(scene.writes(), ["POST /p", "POST /sent"]);
}

#[test]
fn a_write_that_a_shared_or_service_worker_sends_is_waited_for_and_sent_once() {
    let save = "setTimeout(() => fetch('/save', {method: 'POST', body: 'a'}), 200)";
    for (start, worker) in [
        (
            "w = new SharedWorker('/worker.js').port; b.disabled = false",
            format!("onconnect = ({{ports}}) => ports[0].onmessage = () => {save}"),
        ),
        (
            "navigator.serviceWorker.register('/worker.js'); navigator.serviceWorker.ready.then(({active}) => { w = active; b.disabled = false })",
            format!("onmessage = () => {save}"),
        ),
    ] {
        let body = format!("<button id=b disabled onclick=w.postMessage(1)>Save</button><script>{start}</script>");
        let scene = Scene::of(&body, &[click("Save")]);
        scene.site.get("/worker.js", Reply::text("text/javascript", worker));
        scene.replay(&[]).succeeded();
        scene.site.post("/save", Reply::hang_up());
        scene.replay(&[]).ended(4, "request_failed");
        assert_eq!(scene.writes(), ["POST /save a"; 2], "{start}");
    }
}
