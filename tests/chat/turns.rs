//! Modes, permissions, interruptions and saved workflows.

use super::*;

const VALUE: &str = "Zyx7quince";

#[test]
fn a_task_is_saved_and_run_with_a_value_that_is_stored_nowhere() {
    let scene = notes();
    let reads = [Say::Call("read_page", json!({})), Say::Text("It is saved.")];
    let model = model([&saving("first draft")[..], &reads].concat());
    let mut talk = Talk::on_page(&scene, &model);
    talk.at("ask> ", "/traces --on").sees("stored").at("ask> ", "/act Save the note first draft");
    talk.at("to type on 127.0.0.1?", "a").at("to click on 127.0.0.1?", "always");
    talk.sees("type \"first draft\" into textbox \"Note\"").at("Submit it?", "y").sees("It ended in success.");
    talk.at("act> ", "/workflow --save Add a note").sees("takes note");
    talk.at("act> ", "/workflow --run add a note").at("(note): ", VALUE).at("Submit it?", "y").sees("with no model");
    assert_eq!(model.asked().len(), 3);
    assert_eq!(scene.writes(), ["POST /save note=first+draft", "POST /save note=Zyx7quince"]);

    talk.at("act> ", "What does the page say?").sees("It is saved.");
    for export in ["/export", "/export --traces", "/export --traces --full", "/export --config"] {
        talk.at("act> ", export).sees("Wrote");
    }
    talk.leave();
    assert_has(&results(&model)[3], &["It says {hidden_note_1}"]);
    let exports: String = scene.files("webbrain-").iter().map(|name| scene.read(name)).collect();
    let asked: String = model.asked().iter().map(Asked::text).collect();
    assert_free_of(&(exports + &asked + &scene.contents("home")), VALUE);
    let json = scene.files("webbrain-traces").into_iter().find(|name| name.ends_with(".json")).unwrap();
    let first_run =
        serde_json::from_str::<serde_json::Value>(&scene.read(&json)).unwrap()["runs"][0]["run"]["runId"].take();
    scene.wbc(&["compile", &json, "--run", first_run.as_str().unwrap()]).succeeded();
}

#[test]
fn ask_and_plan_cannot_act_whatever_the_model_calls() {
    let scene = notes();
    let calls = [
        type_note("x"),
        press("Save"),
        Say::Call("navigate", json!({"url": "/other"})),
        Say::Call("execute_js", json!({"code": "send('/save', {})"})),
        Say::Call("fetch_url", json!({"url": scene.site.url("/save"), "method": "POST"})),
        Say::Text("I cannot."),
    ];
    let model = model([&calls[..], &calls].concat());
    let lines = [SKIP, "/settings agentAllowLocalNetwork true", "/allow-api Save x", "/dev", "/plan Save x"];
    assert_eq!(scene.chat(&model, &lines).succeeded().stdout.matches("I cannot.\n").count(), 2);
    assert_eq!(results(&model).iter().filter(|result| result.contains("mode does not allow")).count(), 10);
    assert!(scene.writes().is_empty() && !scene.site.views().contains(&"/other".to_owned()));
    assert!(model.asked().iter().all(|asked| asked.offers("read_page") && !asked.offers("click_ax")));
    assert_has(&model.asked()[6].latest(), &["a plan in numbered steps for this: Save x"]);
}

#[test]
fn each_provider_carries_a_turn_and_no_form_goes_twice() {
    for provider in PROVIDERS {
        let scene = notes();
        scene.site.post("/save", Reply::redirect("/p"));
        let model = Model::saying(
            provider,
            vec![type_note("a"), press("Save"), press("Save"), Say::Text("So."), done("success")],
        );
        scene.chat(&model, &[SKIP, "/act Save a"]).exited(0, "that would repeat");
        assert_eq!(scene.writes(), ["POST /save note=a"]);
    }
}

#[test]
fn a_piped_line_is_no_answer_and_a_refusal_holds_for_the_turn() {
    let scene = notes();
    let tries = [type_note("a"), type_note("a"), done("failed")];
    scene.chat(&model(tries.clone()), &["/act Save a", "y"]).exited(5, "permission to type on 127.0.0.1 was needed");

    let submitting = Say::Call("set_field", json!({"ref_id": "@Note", "text": "b", "submit": true}));
    let model = model([&tries[..], &[submitting, done("partial")]].concat());
    let mut talk = Talk::on_page(&scene, &model);
    talk.at("ask> ", "/act Save a").at("[N]o", "n").sees("it failed");
    talk.at("act> ", "Try again")
        .at("[N]o", "o")
        .at("Submit it?", "")
        .sees("only the typing was done")
        .sees("only a part");
    talk.at("act> ", "/workflow --save n").sees("did not end in success").leave();
    assert_eq!(scene.writes(), [""; 0]);
}

#[test]
fn after_a_write_in_doubt_the_agent_can_only_read() {
    let scene = notes();
    scene.site.post("/save", page(FORM).status(500));
    let model = model([type_note("a"), press("Save"), type_note("b"), done("success")]);
    scene.chat(&model, &[SKIP, "/act Save a", "/help"]).exited(4, "HTTP status 500");
    assert_has(&results(&model)[2], &["mode does not allow"]);
    assert_eq!(scene.writes().len(), 1);
}

#[test]
fn a_harmless_failure_is_told_and_the_turn_goes_on() {
    let scene = notes();
    scene.site.get("/p", page(&FORM.replace("<input", "<input required")));
    let go = |url| Say::Call("navigate", json!({"url": url}));
    let model = model([&[go("/nowhere?q=1"), go("/p"), press("Save")], &saving("a")[..]].concat());
    scene.chat(&model, &[SKIP, "/act Save a"]).succeeded();
    assert_has(&results(&model).concat(), &["HTTP status 404", "/nowhere?q=1", "finds \"Note\" invalid"]);
    assert_eq!(scene.writes(), ["POST /save note=a"]);
}

#[test]
fn ctrl_c_stops_a_run_and_the_conversation_survives_that_and_a_restart() {
    let scene = notes();
    let model =
        model([Say::Call("read_page", json!({})), Say::Nothing, Say::Text("Still here."), Say::Text("Back again.")]);
    let mut talk = Talk::on_page(&scene, &model);
    talk.at("ask> ", "/act Remember the heron")
        .at("read_page", "/scratchpad --append wait for it")
        .sees("wait for it\r\n");
    talk.terminal.send_line("/reset").unwrap();
    talk.sees("a run is under way").terminal.send_control('c').unwrap();
    talk.sees("interrupted").at("act> ", "Are you there?").sees("Still here.");
    scene.wbc(&["chat", "--continue"]).refused("open in another wbc");
    talk.leave();

    let mut talk = Talk::start(scene.with_model(Some(&model), &["chat", "--continue"]));
    talk.sees("act> ").terminal.send("\x1b[A\n").unwrap();
    talk.terminal.flush().unwrap();
    talk.sees("Back again.").leave();
    let last = model.asked().pop().unwrap();
    assert_has(&last.text(), &["Remember the heron", "Still here.", "wait for it"]);
    assert!(last.latest().starts_with("\"Are you there?"));
    assert_has(&scene.wbc(&["chat", "--list"]).stdout, &["Remember the heron"]);
    scene.wbc(&["chat", "--delete", "1"]).succeeded();
    assert_free_of(&scene.contents("home"), "Remember the heron");
    scene.wbc(&["chat", "--conversation", "1"]).refused("no conversation 1");
}

#[test]
fn the_prompt_has_badges_and_tab_completes() {
    let (scene, model) = (notes(), model(saving("a")));
    let mut talk = Talk::on_page(&scene, &model);
    talk.at("ask> ", "/allow-a\t")
        .sees("until /reset")
        .at("ask [api]> ", "/act Save a")
        .at("[N]o", SKIP)
        .sees("success");
    talk.at("act [api] [skipping permissions]> ", "/permissions --a\t").sees("is on").at("act [api]> ", "/reset");
    talk.at("ask> ", "/foreground").at("\n", "/nope").sees("no command /nope").leave();
    assert_eq!(scene.writes().len(), 1);
}

#[test]
fn no_escape_sequence_reaches_the_terminal() {
    let scene = Scene::new();
    scene.site.get("/p", page("<button onclick='confirm(`\u{1b}]0;D\u{7}`)'>Go\u{1b}]0;B\u{7}\u{9b}2J</button>"));
    let question = Say::Call("clarify", json!({"question": "\u{1b}]0;Q\u{7}", "options": ["\u{1b}]0;O\u{7}"]}));
    let ledger = Say::Call("progress_update", json!({"items": [{"id": "\u{1b}]0;L\u{7}", "status": "processed"}]}));
    let summary = Say::Call("done", json!({"summary": "\u{1b}]0;S\u{7}\u{202e}end", "outcome": "success"}));
    let click = Say::Call("click_ax", json!({"ref_id": "ref_1"}));
    let model = model([
        Say::Call("\u{1b}]0;N\u{7}", json!({})),
        click,
        question,
        ledger,
        Say::Text("\u{1b}]52;c;T\u{7}"),
        summary,
    ]);
    let mut talk = Talk::on_page(&scene, &model);
    talk.at("ask> ", "/verbose")
        .sees("is on")
        .at("ask> ", "/act Go")
        .at("[N]o", "o")
        .at("Accept?", "n")
        .at("Your answer: ", "1")
        .sees("end");
    let screen = talk.at("act> ", "/progress").sees("1 processed").at("act> ", "/export").sees("Wrote").leave();
    assert_has(&screen, &["]0;B", "]0;D", "]0;Q", "]0;L", "]52;c;T", "]0;S"]);
    // The reader of the pseudo-terminal gives each byte as a character.
    let written = screen + &scene.read(&scene.files("webbrain-chat")[0]);
    assert!(
        ["\u{1b}]", "\u{7}", "\u{c2}\u{9b}", "\u{e2}\u{80}\u{ae}"].iter().all(|bad| !written.contains(bad)),
        "{written:?}"
    );
}

#[test]
fn the_agent_offers_a_saved_workflow() {
    let scene = notes();
    scene.workflow(&[fill("Note"), click("Save")]);
    scene.wbc(&["import", "t.webbrain-workflow.json", "--name", "Add note"]).succeeded();
    scene.wbc(&["approve", "Add note", "--yes"]).succeeded();
    let offer = Say::Call("run_workflow", json!({"name": "Add note", "values": ["note=milk"]}));
    let model = model([offer.clone(), done("failed"), offer, done("success")]);
    let mut talk = Talk::on_page(&scene, &model);
    talk.at("ask> ", "/act Note milk")
        .at("Run it?", "n")
        .sees("it failed")
        .at("act> ", "Do")
        .sees("note: milk")
        .at("Run it?", "y")
        .sees("success")
        .leave();
    assert_has(&model.asked()[0].text(), &["\"Add note\" on http://127.0.0.1", "with: note"]);
    assert_eq!(scene.writes(), ["POST /save note=milk"]);
}

#[test]
fn a_person_teaches_a_workflow_which_is_exported_deleted_and_imported() {
    let scene = notes();
    let browser = Running::on(&scene, "about:blank");
    let mut talk = Talk::start(scene.with_model(None, &["chat", "--cdp", &browser.http()]));
    talk.at("ask> ", &format!("/open {}", scene.site.url("/p"))).at("\n", "/teach --start Dropped").sees("Recording");
    talk.at("[teaching]> ", "/teach --cancel").sees("dropped").at("ask> ", "/teach --start Jot").sees("Recording");
    let mut person = Person::at(&browser);
    person.type_into("input", "shown");
    person.click("button", 0);
    person.find("p");
    talk.at("[teaching]> ", "/teach").sees("so far: 2").at("[teaching]> ", "/teach --end").sees("Saved \"Jot\"");
    talk.at("ask> ", "/workflow --export Jot").sees("Wrote").at("ask> ", "/workflow --delete jot").sees("Deleted");
    talk.at("ask> ", "/workflow").sees("is empty").at("ask> ", "/workflow --import --file");
    talk.at("path: ", &scene.files("Jot")[0]).sees("Imported").leave();

    let mut piped = scene.with_model(None, &["chat"]);
    piped.env("WBC_PARAM_NOTE", "piped");
    assert_has(
        &scene.pipe(piped, &[SKIP, "/workflow", "/workflow --run Jot"]).succeeded().stdout,
        &["\"Jot\" (workflow_"],
    );
    scene.commands(&["/workflow --run Jot", "a line"]).refused("no value for note");
    assert_eq!(scene.writes(), ["POST /save note=shown", "POST /save note=piped"]);
}

#[test]
fn a_stored_trace_hides_a_workflows_value_and_does_not_stand_in_for_a_failed_turn() {
    let scene = Scene::of(
        "<form><input name=note aria-label=Note><button>Save</button></form>",
        &[fill("Note"), click("Save")],
    );
    scene.wbc(&["import", "t.webbrain-workflow.json"]).succeeded();
    let model = model([&saving("one")[..], &[type_note("two"), done("failed")]].concat());
    let mut talk = Talk::on_page(&scene, &model);
    talk.at("ask> ", "/traces --on").sees("stored").at("ask> ", SKIP);
    talk.at("> ", "/workflow --run t").at("(note): ", VALUE).sees("with no model");
    talk.at("> ", "/act Save one").sees("It ended in success.").at("> ", "Type two").sees("it failed");
    talk.at("> ", "/workflow --save n").sees("did not end in success").leave();
    assert_free_of(&scene.contents("home"), VALUE);
}
