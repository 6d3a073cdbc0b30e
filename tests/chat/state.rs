//! Settings, memory, compaction and exports.

use serde_json::Value;

use super::*;

fn config(settings: Value) -> String {
    json!({"schema": "webbrain-config/1", "settings": settings}).to_string()
}

fn exported_settings(scene: &Scene) -> Value {
    scene.commands(&["/export --config"]).succeeded();
    serde_json::from_str::<Value>(&scene.read(&scene.files("webbrain-config").pop().unwrap())).unwrap()["settings"]
        .take()
}

#[test]
fn help_and_bad_commands() {
    let scene = Scene::new();
    scene.commands(&["/help"]).succeeded().matches("chat-help");
    assert!(scene.commands(&["/WATCH --help", "/exit", "/nope"]).succeeded().stdout.starts_with("/watch <condition"));
    for (line, error) in [
        ("/act --now go", "no flag --now"),
        ("/workflow --file a", "--import"),
        ("/export --full", "needs --traces"),
        ("/export --traces", "no traces"),
        ("/memory --forget x", "no memory x"),
        ("/settings verboseMode maybe", "true or false"),
        ("/open example", "from http://"),
        ("/record --transcribe", "no transcription server"),
        ("Hello", "no model is configured"),
    ] {
        scene.commands(&[line]).refused(error);
    }
}

#[test]
fn an_import_asks_before_it_loosens_and_keeps_what_it_does_not_use() {
    let (scene, model) = (notes(), model([Say::Text("From the import.")]));
    let provider = json!({"type": "openai", "baseUrl": model.address(), "model": "m", "apiKey": "k", "extraBody": {"a": 1}, "deviceGuid": "d"});
    let grants = json!([{"capability": "click", "host": "shop.test", "action": "allow"}]);
    let mut settings = json!({"providers": {"own": provider}, "activeProvider": "own", "askBeforeConsequentialActions": false,
        "wb_permissions": grants, "themeMode": "dark", "fromTheFuture": [1]});
    scene.write("c.json", config(settings.clone()));
    let before = exported_settings(&scene);
    let refused = scene.commands(&["/import --file c.json"]);
    assert_has(
        &refused.exited(5, "--yes").stderr,
        &["askBeforeConsequentialActions", "click on shop.test", "pages go to m at"],
    );
    Talk::start(scene.with_model(None, &["chat"]))
        .at("ask> ", "/import --file c.json")
        .at("Import it?", "n")
        .sees("nothing was changed")
        .leave();
    scene
        .commands(&[&format!("/import {}", config(json!({"themeMode": "dark", "verboseMode": "yes"})))])
        .refused("verboseMode must be true or false");
    assert_eq!(exported_settings(&scene), before);

    assert_has(
        &scene.commands(&["/import --yes --file c.json", "Hello", "/permissions"]).succeeded().stdout,
        &["From the import.", "allow  click on shop.test"],
    );
    settings["providers"]["own"].as_object_mut().unwrap().remove("deviceGuid");
    assert_eq!(exported_settings(&scene), with(before.clone(), settings.clone()));
    assert_has(
        &scene.commands(&["/vision", "/permissions --revoke shop.test", "/settings"]).succeeded().stdout,
        &["Vision is on", "maxAgentSteps 130"],
    );
    assert_eq!(exported_settings(&scene)["providers"]["own"]["supportsVision"], true);

    let unconfigured = with(settings, json!({"providers": {"own": {"configured": false}}}));
    scene
        .commands(&[&format!("/import --yes {}", config(unconfigured)), "Hello"])
        .exited(2, "\"own\" is not configured");
    scene.commands(&[&format!("/import {}", config(json!({})))]).succeeded();
    assert_eq!((exported_settings(&scene), model.asked().len()), (before, 1));
}

#[test]
fn memory_profile_and_vision_reach_the_model_only_when_they_should() {
    let (scene, model) = (notes(), model([Say::Text("One."), Say::Text("Two."), Say::Text("Three.")]));
    scene.commands(&["/memory --add My password is x"]).refused("looks like a secret");
    let added = scene.commands(&[
        "/memory --add Use metric units",
        "/memory --add use METRIC units!",
        "/profile --set Depot 9",
        "/memory",
    ]);
    let id = added.succeeded().stdout.lines().last().unwrap().strip_suffix("  use METRIC units!").unwrap();
    assert_eq!(added.stdout.matches(id).count(), 3);
    scene
        .chat(&model, &["a", "/profile", "/vision", "b", "/profile", "/vision", &format!("/memory --forget {id}"), "c"])
        .succeeded();
    let has = |text: &str| model.asked().iter().map(|asked| asked.body.contains(text)).collect::<Vec<_>>();
    assert_eq!(
        [has("METRIC"), has("Depot 9"), has("data:image/png")],
        [[true, true, false], [false, true, false], [false, true, false]]
    );
}

#[test]
fn compaction_keeps_the_first_request_and_the_transcript() {
    let scene = notes();
    let model =
        Model::start("openai", |asked| Say::Text(if asked.offers("done") { "Noted." } else { "A short summary." }));
    let ran = scene.chat(
        &model,
        &["/compact", "first thing", "second thing", "third thing", "fourth thing", "/compact last thing", "/export"],
    );
    assert_has(&ran.succeeded().stderr, &["nothing to compact", "Compacted 4 earlier"]);
    let last = model.asked().pop().unwrap().text();
    assert!(last.contains("first thing") && last.contains("A short summary.") && !last.contains("second thing"));
    assert_has(&scene.read(&scene.files("webbrain-chat")[0]), &["**You:** second thing"]);

    let mut small = scene.with_model(Some(&model), &["chat"]);
    small.env("WBC_CONTEXT_WINDOW", "8000");
    scene.pipe(small, &[&*"word ".repeat(600); 12]).exited(0, "Compacted");
    assert!(model.asked().iter().all(|asked| asked.body.len() < 8000 * 3));
}

#[test]
fn exports_have_webbrains_form_and_traces_are_opt_in_and_deletable() {
    let scene = notes();
    let model = model([&[Say::Text("A <b>form</b>.")], &saving("quince jam")[..]].concat());
    let lines = [
        SKIP,
        "What is this?",
        "/traces",
        "/traces --on",
        "/act Save quince jam",
        "/traces",
        "/export",
        "/export --traces",
        "/traces --off",
    ];
    assert_has(&scene.chat(&model, &lines).succeeded().stdout, &["tracing is off", "1  done  Save quince jam"]);
    let [chat, traces] = ["webbrain-chat-", "webbrain-traces-"].map(|start| scene.read(&scene.files(start)[0]));
    let version = format!("_Exported with WebBrain v{}_\n\n", env!("CARGO_PKG_VERSION"));
    let said = "**You:** What is this?\n\n**WebBrain:** A \\<b>form\\</b>.\n\n**You:** Save quince jam\n\n**WebBrain:** It ended in success.\n\n";
    assert_eq!(chat, format!("# WebBrain Conversation\n\n{version}{said}"));
    assert!(traces.starts_with(&format!(
        "# WebBrain Conversation — tool chain\n\n{version}## Turn 1 — Save quince jam\n_recorded with WebBrain v"
    )));
    assert_has(
        &traces,
        &[
            "· scripted · done_",
            "- 🔧 `set_field`({",
            "- 🔧 `click_ax`({",
            "- 🔧 `done`({",
            "**Final:** It ended in success.",
        ],
    );

    let again = scene.pipe(
        scene.with_model(None, &["chat", "-c"]),
        &["/workflow --save Later", "/traces --delete 1", "/traces --delete all", "/reset"],
    );
    assert_has(&again.succeeded().stdout, &["Saved \"Later\"", "Traces deleted: 1", "Traces deleted: 0"]);
    assert_free_of(&scene.contents("home"), "quince jam");
}
