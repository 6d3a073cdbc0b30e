//! Nothing is dropped, values stay out, and new values pick new records.

use serde_json::{Value, json};
use wbc_corpus::traces;

use crate::support::*;

fn compiled(trace: &str, flags: &[&str]) -> Value {
    let scene = Scene::new();
    scene.compile(trace, flags).succeeded();
    serde_json::from_str(&scene.read("t.webbrain-workflow.json")).unwrap()
}

fn tools(workflow: &Value) -> Vec<&str> {
    workflow["steps"].as_array().unwrap().iter().map(|step| step["tool"].as_str().unwrap()).collect()
}

fn one_button() -> Recording {
    Recording::new("", "/p").tree("button \"Go\" [1]")
}

#[test]
fn a_run_that_did_not_succeed_is_refused() {
    let (scene, trace) = (Scene::new(), one_button().click("1").done());
    scene
        .compile(&trace.replace("\"status\":\"done\"", "\"status\":\"cancelled\""), &[])
        .refused("its status is \"cancelled\"");
    scene
        .compile(&trace.replace("\"outcome\":\"success\"", "\"outcome\":\"partial\""), &[])
        .refused("the outcome \"partial\"");
    assert!(!scene.path("t.webbrain-workflow.json").exists());
}

#[test]
fn a_bundle_gives_its_latest_successful_run_or_the_one_named() {
    let scene = Scene::new();
    let bundle: Value = serde_json::from_str(traces::SESSION).unwrap();
    let ids = [0, 1].map(|run| bundle["runs"][run]["run"]["runId"].as_str().unwrap());
    assert_eq!(compiled(traces::SESSION, &[])["source"]["runId"], ids[1]);
    scene.compile(traces::SESSION, &["--run", ids[0]]).refused("did not succeed");
    scene.compile(traces::SESSION, &["--run", "other"]).refused(&ids.join(", "));
}

#[test]
fn a_metadata_trace_is_refused_with_the_setting_to_turn_on() {
    let event = json!({"seq": 1, "kind": "tool", "data": {"name": "click_ax", "resultStatus": "success"}});
    let trace = json!({"schema": "webbrain-trace/1", "run": {"runId": "r", "status": "done"}, "events": [event]});
    Scene::new().compile(&trace.to_string(), &[]).refused("losslessTrace");
}

#[test]
fn a_malformed_trace_is_refused_with_its_position() {
    let (scene, trace) = (Scene::new(), one_button().click("1").done());
    scene.compile(&trace[..200], &[]).refused("line 1 column");
    scene.compile(&trace.replace("\"seq\":2", "\"seq\":\"two\""), &[]).refused("$.events[1].seq");
    scene
        .compile(&trace.replace("\"success\":true", &format!("\"deep\":{}{}", "[".repeat(9999), "]".repeat(9999))), &[])
        .refused("seq 3: recursion limit");
    scene.compile(&trace.replace("\"status\"", "\"traceFormatVersion\":2,\"status\""), &[]).refused("newer");
    scene.compile("", &[]).refused("empty");
}

#[test]
fn an_action_that_cannot_be_a_step_is_named_and_can_be_dropped() {
    let trace = one_button()
        .click("1")
        .call("execute_js", json!({"code": "wipe()"}), json!({}))
        .call("fetch_url", json!({"url": "/a", "method": "post"}), json!({}))
        .call("click", json!({"x": 5, "y": 9}), json!({}))
        .call("click_ax", json!({"ref_id": "1"}), json!({"success": false, "outcomeUnknown": true}))
        .call("fetch_url", json!({"url": "/a"}), json!({}))
        .done();
    Scene::new().compile(&trace, &[]).matches("compile-refusals");
    Scene::new().compile(&trace, &["--drop", "7"]).refused("no action has this seq");
    assert_eq!(tools(&compiled(&trace, &["--drop", "3", "--drop", "4,5,6"])), ["click_ax"]);
}

#[test]
fn a_failed_call_is_kept_only_if_it_acted() {
    let failed = |more| with(json!({"success": false, "error": "x"}), more);
    let trace = one_button().call("click_ax", json!({"ref_id": "9"}), failed(json!({"dispatched": false})));
    let trace = trace.call("click_ax", json!({"ref_id": "1"}), failed(json!({}))).lands_on("/next");
    assert_eq!(
        compiled(&trace.done(), &[])["stats"],
        json!({"sourceToolCount": 4, "compiledStepCount": 1, "skippedToolCount": 2})
    );
}

#[test]
fn a_batch_counts_as_its_actions_and_a_point_as_what_it_hit() {
    let trace = one_button().call("browser_batch", json!({"actions": []}), json!({})).click("1");
    let workflow =
        compiled(&trace.call("click", json!({"x": 5, "y": 9}), json!({"tag": "BUTTON", "text": "Pin"})).done(), &[]);
    assert_eq!(
        (tools(&workflow), &workflow["steps"][1]["target"]),
        (vec!["click_ax"; 2], &json!({"role": "button", "name": "Pin"}))
    );
}

#[test]
fn more_steps_than_a_workflow_holds_are_refused() {
    Scene::new().compile(&(0..101).fold(one_button(), |trace, _| trace.click("1")).done(), &[]).refused("101 steps");
}

#[test]
fn portable_refuses_what_webbrain_would_misplay() {
    Scene::new().compile(traces::EDIT_RECORD, &["--portable"]).refused("step_1 is anchored to a row");
    assert_eq!(compiled(traces::SIGN_IN, &["--portable"])["schema"], "webbrain-workflow/1");
}

#[test]
fn a_slow_navigation_still_gives_the_next_step_its_page() {
    let trace =
        one_button().click("1").slowly_lands_on("/orders/7").tree("button \"Pay\" [1]").click("1").lands_on("/paid");
    let workflow = compiled(&trace.done(), &[]);
    assert_eq!(workflow["steps"][0]["expected"]["page"]["pathFamily"], "/orders/:id");
    assert_eq!(workflow["steps"][1]["scope"]["pathFamily"], "/orders/:id");
}

fn search_for(value: &str, results: &str) -> Recording {
    let typed = Recording::new("", "/p").tree("textbox \"Search\" [1] type=\"text\"").fill("1", "q", value);
    typed.also(json!({"submit": true}), json!({})).lands_on(&format!("/found?q={value}")).tree(results)
}

#[test]
fn a_new_value_picks_an_exact_result_and_a_containing_one_only_as_recorded() {
    let scene = Scene::new();
    scene.site.get("/p", page("<form action=/found><input name=q aria-label=Search></form>"));
    let links = [("oak", "Oak"), ("oak-veneer", "Oak veneer"), ("red-elm", "Red elm"), ("red-ash", "Red ash")];
    scene.site.get("/found", page(&links.map(|(slug, name)| format!("<p><a href=/wood/{slug}>{name}</a>")).concat()));
    for (slug, _) in links {
        scene
            .site
            .get(&format!("/wood/{slug}"), page(&format!("<button onclick=send('/order/{slug}')>Order</button>")));
    }
    let record = |name: &str, path: &str| {
        let trace = search_for("Birch", &format!("link \"{name}\" [2] href=\"{path}\"")).click("2").lands_on(path);
        scene.compile(&trace.tree("button \"Order\" [1]").click("1").done(), &[]).succeeded();
        assert!(!scene.read("t.webbrain-workflow.json").to_lowercase().contains("birch"));
    };
    record("Silver birch", "/wood/silver-birch");
    scene.replay(&["q=oak"]).succeeded();
    scene.replay(&["q=elm"]).succeeded();
    scene.replay_briefly(&["q=red"]).ended(3, "target_ambiguous");
    record("BIRCH", "/wood/birch");
    scene.replay_briefly(&["q=elm"]).ended(3, "target_missing");
    assert_eq!(scene.writes(), ["POST /order/oak", "POST /order/red-elm"]);
}

#[test]
fn a_value_in_a_results_row_or_address_is_followed_too() {
    let in_row = json!({"targetContext": {"text": "INV-2041 Dune Freight"}});
    let target = |trace: Recording| compiled(&trace.done(), &[])["steps"][1]["target"].take();
    assert_eq!(
        target(
            search_for("INV-2041", "link \"Dune Freight\" [2] href=\"/invoices/88\"")
                .click("2")
                .also(json!({}), in_row)
        ),
        json!({"role": "link", "href": "/invoices/:id", "row": {"text": {"$workflowParam": "q"}, "match": "contains"}})
    );
    assert_eq!(
        target(search_for("Dune Freight", "link \"View\" [2] href=\"/firms/dune-freight\"").click("2")),
        json!({"role": "link", "name": "View", "href": "/firms/:id", "hrefContains": {"$workflowParam": "q"}})
    );
}

#[test]
fn a_value_is_found_in_an_id_and_a_short_one_in_its_suggestion() {
    let typed = |value| Recording::new("", "/p").tree("textbox \"Name\" [1]").fill("1", "name", value);
    let target = |trace: Recording| compiled(&trace.click("2").done(), &[])["steps"][1]["target"].take();
    assert_eq!(
        target(typed("Blue Heron").tree("button \"Go\" [2] dom_id=\"openBlueHeron\"")),
        json!({"role": "button", "name": "Go"})
    );
    assert_eq!(target(typed("Ox").tree("option \"Ox cart\" [2]"))["name"], json!({"$workflowParam": "name"}));
}

#[test]
fn a_coincidence_stays_literal() {
    let tree = "textbox \"Tag\" [1]\nbutton \"Urgent\" [2]\nlink \"Admin\" [3] href=\"/admin/users\"";
    let trace = Recording::new("", "/admin/")
        .tree(tree)
        .fill("1", "tag", "urgent")
        .click("2")
        .fill("1", "tag", "admin")
        .click("3");
    let workflow = compiled(&trace.lands_on("/admin/users").done(), &["--portable"]);
    assert_eq!(workflow["steps"][1]["target"]["name"], "Urgent");
    assert_eq!(workflow["steps"][3]["expected"]["page"]["pathFamily"], "/admin/users");
}

#[test]
fn an_address_keeps_none_of_its_values() {
    let url = "/firms/dune-freight/files/31337?token=abc123&empty=&q=Dune+Freight#top";
    let trace = Recording::new("", "/p").tree("textbox \"Firm\" [1]").fill("1", "firm", "Dune Freight");
    let workflow = compiled(&trace.call("navigate", json!({"url": url}), json!({})).lands_on(url).done(), &[]);
    let marker = |id| json!({"$workflowParam": id});
    let parts = json!([
        with(marker("firm"), json!({"as": "slug"})),
        "/files/",
        marker("files_id"),
        "?token=",
        marker("token"),
        "&empty=&q=",
        marker("firm"),
        "#",
        marker("fragment")
    ]);
    assert_eq!(workflow["steps"][1]["args"]["url"].as_array().unwrap()[1..], parts.as_array().unwrap()[..]);
    assert_eq!(workflow["steps"][1]["expected"]["page"]["pathFamily"], "/firms/:id/files/:id");
    assert_eq!(workflow["parameters"][2]["sensitive"], true);
}

#[test]
fn the_audit_fails_a_compile_that_would_keep_a_value() {
    let trace = Recording::new("", "/p").tree("textbox \"Code\" [1]").fill("1", "code", "Zanzibar");
    let trace = trace.tree("link \"Zanzibar\" [2] href=\"/z\"").click("2").done();
    let scene = Scene::new();
    assert!(!scene.compile(&trace, &["--drop", "2"]).refused("typed at seq 2 would stay").stderr.contains("Zanzibar"));
}

#[test]
fn a_row_is_kept_by_its_text_and_can_be_lifted() {
    let scene = Scene::new();
    scene.compile(traces::EDIT_RECORD, &[]).succeeded();
    scene.replay(&["depot=Pier 4"]).succeeded();
    let workflow: Value = serde_json::from_str(&scene.read("t.webbrain-workflow.json")).unwrap();
    let recorded = workflow["steps"][0]["target"]["row"]["text"].as_str().unwrap();
    scene.compile(traces::EDIT_RECORD, &["--lift", "supplier=Nobody"]).refused("no step's target");
    scene.compile(traces::EDIT_RECORD, &["--lift", &format!("supplier={recorded}")]).succeeded();
    assert!(!scene.read("t.webbrain-workflow.json").contains(recorded));
    scene.replay(&["depot=Pier 5", "supplier=anvil lane foundry"]).succeeded();
    assert_eq!(scene.writes(), ["POST /suppliers/4102 depot=Pier+4", "POST /suppliers/4101 depot=Pier+5"]);
}

#[test]
fn a_row_is_read_from_every_shape_of_tree() {
    let rows = |row: &dyn Fn(&str, usize) -> String| {
        ["Ash", "Elm", "Oak"].iter().zip(1..).map(|(name, n)| row(name, n)).collect::<String>()
    };
    let whole_list = json!({"targetContext": {"text": "Stock Ash Drop Elm Drop Oak Drop", "heading": "Stock"}});
    for (tree, result) in [
        (rows(&|name, n| format!(" generic \"{name}\" [1{n}]\n button \"Drop\" [{n}]\n")), json!({})),
        (rows(&|name, n| format!(" button \"Drop\" [{n}]\n generic \"{name}\" [1{n}]\n")), json!({})),
        (rows(&|name, n| format!(" listitem \"{name} Drop\" [1{n}]\n  button \"Drop\" [{n}]\n")), json!({})),
        (rows(&|_, n| format!(" button \"Drop\" [{n}]\n")), json!({"targetContext": {"text": "Elm Drop"}})),
        (rows(&|_, n| format!(" button \"Drop\" [{n}]\n")), whole_list),
    ] {
        let trace = Recording::new("", "/p").tree(&format!("table [9]\n{tree}")).click("2").also(json!({}), result);
        assert_eq!(compiled(&trace.done(), &[])["steps"][0]["target"]["row"], json!({"text": "Elm"}), "{tree}");
    }
    let bare = Recording::new("", "/p").tree(&rows(&|_, n| format!("button \"Drop\" [{n}]\n"))).click("2");
    Scene::new().compile(&bare.done(), &[]).refused("3 elements looked like its target");
}

#[test]
fn a_box_is_not_known_by_the_item_before_its_own() {
    let tree = "list [9]\n listitem \"Oak\" [1]\n  checkbox [2]\n listitem \"Elm\" [3]\n  checkbox \"Oak\" [4]";
    let workflow = compiled(&Recording::new("", "/p").tree(tree).click("4").done(), &[]);
    assert_eq!(workflow["steps"][0]["target"], json!({"role": "checkbox", "row": {"text": "Elm"}}));
}

#[test]
fn a_submit_button_belongs_to_the_form_that_was_typed_into() {
    let scene = Scene::new();
    let form = |name| {
        format!("<form method=post action=/{name}><input name={name} aria-label={name}><button>Send</button></form>")
    };
    let tree = "[priority action surfaces]\ntextbox \"ask\" [1]\nbutton \"Send\" [2]\ntextbox \"order\" [3]\nbutton \"Send\" [4]";
    scene
        .compile(
            &Recording::new("", "/p").tree(tree).fill("3", "order", "ten").click("4").lands_on("/order").done(),
            &[],
        )
        .succeeded();
    scene.site.get("/p", page(&(form("order") + &form("ask"))));
    scene.replay(&["order=six"]).succeeded();
    scene.site.get("/p", page(&(form("order").replace("<button>", "<button hidden>") + &form("ask"))));
    scene.replay_briefly(&["order=six"]).ended(3, "target_missing");
    assert_eq!(scene.writes(), ["POST /order order=six"]);
}

#[test]
fn a_dialog_that_repeats_its_steps_own_value_refers_to_the_parameter() {
    let evidence = json!({
        "elements": [{"role": "textbox", "tag": "input", "fieldName": "to", "names": [["label", "To"]]}],
        "dialog": {"type": "confirm", "message": "Send to Quince Wharf?", "accepted": true},
    });
    let trace = Recording::new("", "/p").tree("textbox \"To\" [1]").fill("1", "to", "Quince Wharf");
    let workflow = compiled(&trace.also(json!({"submit": true}), json!({"wbc": evidence})).done(), &[]);
    assert_eq!(workflow["steps"][0]["dialog"]["message"], json!(["Send to ", {"$workflowParam": "to"}, "?"]));
}

#[test]
fn arrow_keys_are_a_choice_only_if_they_went_to_the_select() {
    let tree = |uk, fr| {
        format!("textbox \"Town\" [1]\ncombobox \"Land\" [2]\n option \"UK\" [3]{uk}\n option \"France\" [4]{fr}")
    };
    let after = |lead_in: Recording| {
        let pressed = lead_in.call("press_keys", json!({"key": "ArrowDown"}), json!({}));
        compiled(&pressed.tree(&tree("", " (selected)")).done(), &[])
    };
    let start = || Recording::new("", "/p").tree(&tree(" (selected)", ""));
    assert_eq!(tools(&after(start().click("2"))), ["type_ax"]);
    assert_eq!(tools(&after(start().fill("1", "town", "Lyon"))), ["set_field", "press_keys"]);
}

#[test]
fn a_link_that_names_a_change_is_a_write_even_if_it_only_gets() {
    for (name, only_reads) in [("Approve order", Value::Null), ("View order", json!(true))] {
        let evidence = json!({"elements": [{"role": "link", "tag": "a", "names": [["text", name]]}]});
        let trace = Recording::new("", "/p").tree(&format!("link \"{name}\" [1]")).click("1");
        let workflow = compiled(&trace.also(json!({}), json!({"wbc": evidence})).done(), &[]);
        assert_eq!(workflow["steps"][0]["expected"]["noWrite"], only_reads);
    }
}
