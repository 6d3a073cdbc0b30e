//! Hand-off, `wbc heal` and `wbc run`, against a scripted model.

use std::time::Duration;

use serde_json::json;

use crate::support::*;

const VALUE: &str = "Zyx7quince";
const REPLAY: [&str; 7] = ["replay", "-y", "--json", "--timeout", "2", "--param", "note=Zyx7quince"];
const ALLOW: &str = "--allow-agent-writes";
const SAVED: &str = "POST /save note=Zyx7quince";

fn replay(model: &Model, scene: &Scene, more: &[&str]) -> Ran {
    model.wbc(scene, &[&REPLAY, more].concat())
}

/// Fills and saves at `/p`, which has this body now.
fn saving(body: &str) -> Scene {
    let scene = Scene::of(body, &[]);
    scene.site.post("/save", page("<h1>Saved</h1>"));
    let on_p = json!({"scope": scene.scope("/p")});
    let save = with(click("Save"), json!({"expected": {"headings": ["Saved"]}}));
    scene.workflow(&[with(fill("Note"), on_p.clone()), with(save, on_p)]);
    scene
}

fn renamed() -> Scene {
    saving(&FORM.replace("<button>Save", "<button type=reset>Clear</button><button>Store it"))
}

fn picks(name: &'static str) -> impl Fn(&Asked) -> Say {
    move |asked| {
        asked
            .ref_of(name)
            .map_or(Say::Call("give_up", json!({"reason": "not offered"})), |element| Say::Call("pick", element))
    }
}

/// The first run finishes through the model, and after `wbc heal` the second needs none. Gives the first one's calls.
#[track_caller]
fn assert_heals(scene: &Scene, model: &Model, flags: &[&str], writes: &[&str]) -> usize {
    let calls = replay(model, scene, flags).succeeded().json()["modelCalls"].clone();
    assert!(calls == model.asked().len() && calls != 0);
    assert_eq!(scene.writes(), writes);
    assert!(scene.wbc(&["heal"]).succeeded().stdout.contains("\n+"));
    let unattended: Vec<&str> = flags.iter().copied().filter(|flag| *flag != ALLOW).collect();
    assert_eq!(replay(model, scene, &unattended).succeeded().json()["modelCalls"], 0);
    assert_eq!(scene.writes(), [writes, writes].concat());
    let told: String = model.asked().iter().map(|asked| asked.body.clone()).collect();
    assert_free_of(&(told + &scene.read("t.webbrain-workflow.json") + &scene.contents("home")), VALUE);
    model.asked().len()
}

#[test]
fn a_renamed_button_costs_one_small_call_with_each_provider() {
    let heads = [
        "post /v1/chat/completions",
        "post /v1/messages",
        "post /v1beta/models/scripted:streamgeneratecontent?alt=sse",
    ];
    for (provider, head) in PROVIDERS.into_iter().zip(heads) {
        let (scene, model) = (renamed(), Model::start(provider, picks("Store it")));
        assert_eq!(assert_heals(&scene, &model, &[ALLOW], &[SAVED]), 1);
        let asked = &model.asked()[0];
        assert!(asked.head.starts_with(head) && asked.head.contains("test-key"), "{}", asked.head);
        // Even at two bytes a token, that is well under 1,500 tokens.
        assert!(asked.body.len() < 2000, "{}", asked.body);
    }
}

#[test]
fn a_new_consent_banner_is_closed_and_may_be_absent_later() {
    let banner =
        "<div role=dialog aria-label=Cookies style='position: fixed; inset: 0; background: white'>We use cookies.
        <button onclick='this.parentNode.remove()'>Reject all</button></div>";
    for provider in PROVIDERS {
        let (scene, model) =
            (saving(&format!("{FORM}{banner}")), Model::start(provider, |asked| asked.click_one_of(&["Reject all"])));
        assert_heals(&scene, &model, &[ALLOW], &[SAVED]);
        scene.site.get("/p", page(FORM));
        assert_eq!(replay(&model, &scene, &[]).succeeded().json()["steps"][0]["status"], "skipped");
    }
}

#[test]
fn a_banner_that_reloads_the_page_costs_the_form_nothing() {
    let late = "<script>if (!sessionStorage.asked) oninput = () => document.body.insertAdjacentHTML('beforeend', `<div role=dialog
        style='position: fixed; inset: 0'><button onclick='sessionStorage.asked = 1; location.reload()'>Reject all</button></div>`)</script>";
    let model = Model::start("openai", |asked| asked.click_one_of(&["Reject all"]));
    assert_heals(&saving(&format!("{FORM}{late}")), &model, &[ALLOW], &[SAVED]);
}

#[test]
fn filling_a_renamed_field_counts_as_picking_it() {
    let model = Model::start("openai", |asked| match asked.ref_of("Remark") {
        _ if asked.offers("decline") => Say::Call("decline", json!({})),
        field => Say::Call("set_field", with(field.unwrap(), json!({"parameter": "note"}))),
    });
    assert_heals(&saving(&FORM.replace("=Note", "=Remark")), &model, &[ALLOW], &[SAVED]);
}

#[test]
fn a_task_whose_form_comes_back_with_an_alert_is_not_completed() {
    let scene = Scene::of(FORM, &[]);
    scene.site.post("/save", page(&format!("<p role=alert>Invalid</p>{FORM}")));
    let model = Model::start("openai", |asked| asked.click_one_of(&["Save"]));
    model
        .wbc(&scene, &["run", "Save", "--start-url", &scene.site.url("/p"), "-y", "--json", ALLOW])
        .ended(4, "rejected_by_page");
}

#[test]
fn an_inserted_page_is_passed() {
    let scene = Scene::of("<a href=/news>New note</a>", &[]);
    scene.site.get("/news", page("<h1>What is new</h1><a href=/form>Continue</a>"));
    scene.site.get("/form", page(FORM));
    let (on_form, link) = (json!({"scope": scene.scope("/form")}), json!({"target": {"role": "link"}}));
    let open =
        with(with(click("New note"), link), json!({"expected": {"kind": "url_changed", "page": scene.scope("/form")}}));
    scene.workflow(&[open, with(fill("Note"), on_form.clone()), with(click("Save"), on_form)]);
    assert_heals(&scene, &Model::start("openai", |asked| asked.click_one_of(&["Continue"])), &[ALLOW], &[SAVED]);
}

#[test]
fn a_wrong_start_needs_no_write_and_so_no_permission() {
    let scene = saving(FORM);
    scene.site.get("/welcome", page("<h1>Welcome</h1>"));
    let model = Model::start("openai", |_| Say::Call("navigate", json!({"url": "/p"})));
    assert_heals(&scene, &model, &["--start-url", &scene.site.url("/welcome?who=Zyx7quince")], &[SAVED]);
}

#[test]
fn a_button_that_moved_into_a_menu_counts_by_the_steps_own_effect() {
    let menu =
        "<button type=button onclick='hidden = true; keep.hidden = false'>More</button><button id=keep hidden>Keep";
    let scene = saving(&FORM.replace("<button>Save", menu));
    assert_heals(&scene, &Model::start("openai", |asked| asked.click_one_of(&["Keep", "More"])), &[ALLOW], &[SAVED]);
}

#[test]
#[cfg(unix)]
fn yes_does_not_cover_the_models_choice_and_a_person_can_pick_without_a_model() {
    let (scene, model) = (renamed(), Model::start("openai", picks("Store it")));
    replay(&model, &scene, &[]).ended(5, "needs_permission").exited(5, ALLOW);
    replay(&model, &scene, &["--no-agent", ALLOW]).ended(3, "target_missing");
    scene.wbc(&["heal"]).refused("no fix is waiting");
    assert!(scene.writes().is_empty() && model.asked().len() == 1);

    let before = scene.read("t.webbrain-workflow.json");
    assert_eq!(scene.converse(&REPLAY, &[("Which is the same one?", "2"), ("Do it?", "n")]).0, 5);
    assert_eq!(scene.converse(&REPLAY, &[("Which is the same one?", "2"), ("Do it?", "y")]).0, 0);
    assert_eq!(scene.writes(), [SAVED]);
    scene.wbc(&["heal", "--show"]).succeeded();
    assert_eq!(scene.read("t.webbrain-workflow.json"), before);
    scene.wbc(&["heal"]).succeeded();
    assert!(scene.read("t.webbrain-workflow.json").contains("Store it"));
    scene.wbc(&["heal", "--rollback"]).succeeded();
    assert_eq!(scene.read("t.webbrain-workflow.json"), before);
}

#[test]
fn a_batch_asks_once_and_its_fix_becomes_a_revision() {
    let (scene, model) = (renamed(), Model::start("openai", picks("Store it")));
    scene.wbc(&["import", "t.webbrain-workflow.json"]).succeeded();
    scene.write("rows.csv", "note\na\nb\nc\n");
    let batch = ["batch", "t", "--rows", "rows.csv", "-y", "--json", "--timeout", "2", ALLOW];
    assert_eq!(model.wbc(&scene, &batch).succeeded().rows("modelCalls"), [1, 0, 0]);
    scene.wbc(&["heal", "t"]).succeeded();
    assert_eq!(scene.wbc(&["list", "--json"]).json()[0]["revision"], 2);
    model.wbc(&scene, &batch).exited(0, "0 new, 3 done");
    assert_eq!(scene.writes().len(), 3);
}

#[test]
fn nothing_is_handed_off_after_an_unconfirmed_write_and_the_model_cannot_declare_success() {
    let (scene, model) = (saving(FORM), Model::start("openai", |_| Say::Call("done", json!({"summary": "All done"}))));
    scene.site.post("/save", page("<h1>Try again</h1>"));
    replay(&model, &scene, &[ALLOW]).ended(4, "effect_missing");
    assert!(model.asked().is_empty());
    replay(&model, &renamed(), &[ALLOW, "--agent-steps", "3"]).ended(3, "target_missing").exited(3, "budget of steps");

    let wrong_pick = Model::start("openai", picks("Clear"));
    replay(&wrong_pick, &renamed(), &[ALLOW]).ended(4, "effect_missing");
}

#[test]
fn another_row_is_out_of_the_models_reach() {
    let row = |name: &str| {
        format!("<tr><td>{name}<td><button onclick=\"send('/remove', {{name: '{name}'}})\">Remove</button>")
    };
    let delete = with(click("Delete"), json!({"target": {"row": {"text": "Anvil"}}}));
    let stubborn = || {
        Model::start("openai", |asked| {
            let element = asked.ref_of("Remove").unwrap_or(json!({"ref": "ref_1"}));
            Say::Call(
                if asked.offers("decline") || !asked.text().contains("Refused") { "pick" } else { "click" },
                element,
            )
        })
    };
    let replay = ["replay", "-y", "--json", "--timeout", "2", "--agent-steps", "4", ALLOW];
    let gone =
        Scene::of(&format!("<table>{}{}</table>", row("Bellows"), row("Crucible")), std::slice::from_ref(&delete));
    stubborn().wbc(&gone, &replay).ended(3, "target_missing");
    let there = Scene::of(&format!("<table>{}{}</table>", row("Anvil"), row("Bellows")), &[delete]);
    stubborn().wbc(&there, &replay).succeeded();
    assert_eq!((gone.writes(), there.writes()), (vec![], vec!["POST /remove name=Anvil".to_owned()]));
}

#[test]
fn the_model_sees_no_value_however_the_page_repeats_it() {
    let echo = "<input aria-label=Note oninput=\"out.innerHTML = `<h2>For ${value}</h2><p><b>${value.slice(0, 3)}</b>${value.slice(3)}</p>
        <p>${btoa(value)}</p><a href='/n/${value}/${btoa('x' + value)}?q=${value}'>${value.toUpperCase()}</a><select><option>${value}</select>
        <div contenteditable>${value}</div><input placeholder=${value} name=${value}>`; history.pushState(0, '', '?n=' + value)\"><div id=out></div>";
    let (scene, model) = (saving(echo), Model::start("anthropic", |asked| asked.click_one_of(&[])));
    replay(&model, &scene, &[]).ended(3, "target_missing");
    let asked = model.asked().pop().unwrap();
    assert!(asked.text().contains("heading \"For {note}\"") && !asked.body.contains("image"), "{}", asked.text());
    assert_free_of(&asked.body, VALUE);
    replay(&model, &scene, &["--agent-screenshots"]);
    assert!(model.asked().pop().unwrap().body.contains("image/png"));
}

#[test]
fn the_models_screenshot_shows_the_page() {
    for command in [&["replay", "--param", "note=a"][..], &["batch", "--rows", "rows.csv"]] {
        let [one, other] = ["Notes", "Other"].map(|heading| {
            let scene = saving(&format!("<h1>{heading}</h1><input aria-label=Note>"));
            let model = Model::start("openai", |asked| asked.click_one_of(&[]));
            scene.write("rows.csv", "note\na\n");
            model.wbc(&scene, &[command, &["-y", "--timeout", "2.5", "--agent-screenshots"]].concat());
            let body = model.asked().pop().unwrap().body;
            body.split("base64,").nth(1).unwrap().split('"').next().unwrap().to_owned()
        });
        assert!(one != other, "{command:?}");
    }
}

#[test]
fn a_failing_server_ends_in_recovery_or_a_clear_stop() {
    for provider in PROVIDERS {
        let mut faults =
            vec![Say::Garbled("pick"), Say::Text("Sure!"), Say::Cut, Say::Status(500, None), Say::Status(429, Some(1))];
        let model = Model::start(provider, move |asked| faults.pop().unwrap_or_else(|| picks("Store it")(asked)));
        let scene = renamed();
        assert_eq!(replay(&model, &scene, &[ALLOW]).succeeded().json()["modelCalls"], 6, "{provider}");
        assert!(model.asked()[1].at - model.asked()[0].at >= Duration::from_secs(1), "{provider}");
        assert_eq!(scene.writes(), [SAVED]);
    }
    let stops = |say: fn() -> Say, flags: &[&str], calls: u32, words: &str| {
        let ran = replay(&Model::start("openai", move |_| say()), &renamed(), flags);
        assert_eq!(ran.ended(3, "target_missing").exited(3, words).json()["modelCalls"], calls);
    };
    stops(|| Say::Status(401, None), &[], 1, "answered 401: Out of order");
    stops(|| Say::Status(429, Some(3600)), &[], 1, "answered 429");
    stops(|| Say::Status(500, Some(0)), &[], 4, "answered 500");
    stops(|| Say::Nothing, &["--agent-time", "1"], 1, "budget of time");
    stops(|| Say::Garbled("click"), &["--agent-tokens", "2500"], 2, "budget of tokens");
}

#[test]
fn a_task_is_saved_and_replays_with_a_new_value_and_no_model() {
    assert_eq!(buy_and_replay(true), ["POST /search query=kettle", "POST /basket product=enamel-kettle&quantity=1"]);
}

#[test]
fn a_value_that_the_agent_only_found_on_the_page_becomes_a_parameter_too() {
    assert_eq!(buy_and_replay(false), ["POST /basket product=enamel-kettle&quantity=1"]);
}

/// Gives the writes of the replay.
fn buy_and_replay(searches: bool) -> Vec<String> {
    let scene = Scene::new();
    let (old, new, shown) = match searches {
        true => ("thing=teapot", "thing=kettle", "Stoneware {thing}"),
        false => ("thing=Stoneware teapot", "thing=Enamel kettle", "{thing}"),
    };
    let model =
        Model::start("gemini", move |asked| match (asked.ref_of("Find a product"), asked.ref_of("Add to basket")) {
            _ if asked.text().contains("Done: click button") => {
                Say::Call("done", json!({"summary": "It is in the basket."}))
            }
            (_, Some(add)) => Say::Call("click", add),
            _ if let Some(result) =
                asked.ref_of(shown).filter(|_| !searches || asked.text().contains("Done: type")) =>
            {
                Say::Call("click", result)
            }
            (search, _) => Say::Call("set_field", with(search.unwrap(), json!({"parameter": "thing", "submit": true}))),
        });
    let task = ["run", "Put a teapot in the basket", "--start-url", &scene.site.url("/catalog"), "--param", old, "-y"];
    model.wbc(&scene, &task).exited(5, ALLOW);
    assert!(scene.writes().is_empty());
    assert_eq!(
        model.wbc(&scene, &[&task[..], &[ALLOW, "--save", "Buy"]].concat()).succeeded().stdout,
        "It is in the basket.\n"
    );
    for text in model.asked().iter().map(Asked::text).chain([scene.contents("home")]) {
        assert_eq!(text.find("teapot").map(|at| &text[at - 60..at + 6]), None);
    }

    assert_eq!(
        model.wbc(&scene, &["replay", "Buy", "-y", "--json", "--param", new]).succeeded().json()["modelCalls"],
        0
    );
    scene.writes().split_off(1 + usize::from(searches))
}
