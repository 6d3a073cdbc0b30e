//! The right element or none.

use serde_json::json;

use crate::support::*;

#[test]
fn a_target_is_found_through_harmless_change() {
    for body in [
        "<button onclick=send('/ok')>SAVE DRAFT…</button>",
        "<a href=# onclick=send('/ok')><b>Save</b> draft (3)</a>",
        "<button hidden onclick=send('/no')>Save draft</button><button onclick=send('/ok')>Save draft</button>",
        "<button onclick=send('/no')>Save draft and close</button><div style=height:3000px></div><button onclick=send('/ok')>Save draft</button>",
        "<script>setTimeout(() => document.body.innerHTML = `<button onclick=send('/ok')>Save draft</button>`, 400)</script><body>",
        "<button id=b disabled onclick=send('/ok')>Save draft</button><script>setTimeout(() => b.disabled = false, 400)</script>",
        "<p id=host></p><script>host.attachShadow({mode: 'open'}).innerHTML = `<button onclick=send('/ok')>Save draft</button>`</script>",
    ] {
        let scene = Scene::of(body, &[click("Save draft")]);
        scene.replay(&[]).succeeded();
        assert_eq!(scene.writes(), ["POST /ok"], "{body}");
    }
}

#[test]
fn a_doubtful_target_is_not_touched() {
    for (body, reason) in [
        ("<button onclick=send('/no')>Delete all</button>", "target_missing"),
        ("<button onclick=send('/no')>Delete</button><button onclick=send('/no')>Delete</button>", "target_ambiguous"),
        (
            "<button onclick=send('/no')>Delete</button><div style=position:fixed;inset:0 onclick=send('/no')></div>",
            "target_blocked",
        ),
    ] {
        let scene = Scene::of(body, &[click("Delete")]);
        scene.replay_briefly(&[]).ended(3, reason);
        assert!(scene.writes().is_empty(), "{body}");
    }
}

#[test]
fn the_control_above_a_list_does_not_pick_its_first_row() {
    let rows = "<li>Oak <button onclick=send('/no')>Drop</button>".repeat(2);
    let scene = Scene::of(
        &format!("<button>Help</button><ul>{rows}</ul>"),
        &[with(click("Drop"), json!({"target": {"after": "Help"}}))],
    );
    scene.replay_briefly(&[]).ended(3, "target_ambiguous");
}

#[test]
fn a_reworded_field_is_known_by_its_name_unless_a_rival_has_the_label() {
    let steps = [with(fill("Town"), json!({"target": {"fieldName": "town"}})), click("Go")];
    let form = |fields: &str| {
        format!("<form method=post action=/save><input name=town aria-label=City>{fields}<button>Go</button></form>")
    };
    let scene = Scene::of(&form(""), &steps);
    scene.replay(&["town=Ely"]).succeeded();
    scene.site.get("/p", page(&form("<input name=birthplace aria-label=Town>")));
    scene.replay_briefly(&["town=Ely"]).ended(3, "target_ambiguous");
    assert_eq!(scene.writes(), ["POST /save town=Ely"]);
}

#[test]
fn a_button_that_swaps_places_under_the_pointer_is_followed_and_clicked_once() {
    let body = "<div id=row style=display:flex onmousemove=\"row.style.flexDirection='row-reverse';row.style.width='200px'\">
        <button style=width:100px onclick=send('/keep')>Keep</button><button style=width:100px onclick=send('/erase')>Erase</button></div>";
    let scene = Scene::of(body, &[click("Keep")]);
    scene.replay(&[]).succeeded();
    assert_eq!(scene.writes(), ["POST /keep"]);
}

#[test]
fn a_button_that_slides_in_is_clicked_when_it_has_arrived() {
    let body = "<style>@keyframes in { from { translate: 500px } }</style>
        <button style='animation: in .4s' onclick=\"send('/ok', {moving: document.getAnimations().length})\">Go</button>";
    let scene = Scene::of(body, &[click("Go")]);
    scene.replay(&[]).succeeded();
    assert_eq!(scene.writes(), ["POST /ok moving=0"]);
}

#[test]
fn a_message_that_leaving_a_field_brings_up_does_not_cost_the_click() {
    let body = "<input aria-label=Note onblur=\"tip.hidden=false\"><p id=tip hidden style=height:90px>Looks good</p><p><button onclick=send('/ok')>Go</button>";
    let scene = Scene::of(body, &[fill("Note"), click("Go")]);
    scene.replay(&["note=x"]).succeeded();
    assert_eq!(scene.writes(), ["POST /ok"]);
}

#[test]
fn a_row_is_found_among_thousands() {
    let rows: String =
        (0..3000).map(|n| format!("<tr><td>Crate {n}<td><button onclick=send('/open/{n}')>Open</button>")).collect();
    let scene = Scene::of(
        &format!("<table>{rows}</table>"),
        &[with(click("Open"), json!({"target": {"row": {"text": {"$workflowParam": "row"}}}}))],
    );
    scene.replay(&["row=crate 21"]).succeeded();
    scene.replay_briefly(&["row=Crate 3000"]).ended(3, "target_missing");
    assert_eq!(scene.writes(), ["POST /open/21"]);
}

#[test]
fn a_run_stays_on_the_record_that_its_link_named() {
    let scene = Scene::new();
    let link = json!({"tool": "click", "args": {"text": "Invoice"}, "expected": {"kind": "url_changed", "page": scene.scope("/invoices/:id")}});
    scene.workflow(&[link, with(click("Pay"), json!({"scope": scene.scope("/invoices/:id")}))]);
    scene.site.get("/p", page("<a href=/invoices/41>Invoice</a>"));
    scene.site.get("/invoices/41", Reply::redirect("/invoices/42"));
    scene.site.get("/invoices/42", page("<button onclick=send('/pay')>Pay</button>"));
    scene.replay_briefly(&[]).ended(4, "wrong_record");
    assert!(scene.writes().is_empty());
}

#[test]
fn a_renamed_button_comes_first_among_the_nearest() {
    let save =
        json!({"tool": "click_ax", "args": {}, "target": {"role": "button", "name": "Save", "fieldName": "_save"}});
    let scene = Scene::of("<button>Save and add another</button><button name=_save>Store</button>", &[save]);
    let nearest = scene.replay_briefly(&[]).ended(3, "target_missing").json()["candidates"][0].take();
    assert_eq!(nearest, "button \"Store\" with name \"_save\": another name");
}
