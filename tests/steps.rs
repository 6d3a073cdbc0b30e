//! Each kind of step, from a trace or a file to the server.

use serde_json::json;

use crate::support::*;

#[test]
fn webbrains_ten_tools_replay() {
    let body = "<form method=post action=/save><label>Note <textarea name=note>Dear </textarea></label><label><input type=checkbox name=gift> Gift</label>
        <label>Size <select name=size><option>Small<option value=l>Large</select></label><input name=code aria-label=Code></form>
        <a href=/help>Help</a><div style=height:3000px></div><script>onscroll = () => setTimeout(() => document.body.append('End of list'), 50)</script>";
    let text = |id: &str| json!({"$workflowParam": id});
    let scene = Scene::of(
        body,
        &[
            json!({"tool": "click", "args": {"text": "help"}, "expected": {"kind": "url_changed"}}),
            json!({"tool": "go_back", "args": {}}),
            json!({"tool": "go_forward", "args": {}}),
            json!({"tool": "navigate", "args": {"url": "ORIGIN/p"}}),
            json!({"tool": "scroll", "args": {"direction": "down", "amount": 900}}),
            json!({"tool": "wait_for_element", "args": {"text": "End of list"}}),
            json!({"tool": "type_ax", "args": {"text": text("note")}, "target": {"label": "Note"}}),
            json!({"tool": "type_ax", "args": {"text": text("size")}, "target": {"role": "combobox", "label": "Size"}}),
            json!({"tool": "set_checked", "args": {"checked": true}, "target": {"name": "Gift"}}),
            json!({"tool": "click_ax", "args": {}, "target": {"role": "checkbox", "name": "Gift"}, "expected": {"kind": "checked", "value": true}}),
            with(fill("Code"), json!({"args": {"submit": true}})),
        ],
    );
    scene.site.get("/help", page("Help"));
    scene.replay(&["note=</textarea>\"'\n😀", "size=large", "code=7"]).succeeded();
    assert_eq!(
        scene.writes(),
        ["POST /save note=Dear+%3C%2Ftextarea%3E%22%27%0D%0A%F0%9F%98%80&gift=on&size=l&code=7"]
    );
    assert_eq!(scene.site.views(), ["/p", "/help", "/p", "/help", "/p"]);
}

#[test]
fn a_submit_sends_the_form_once_where_enter_alone_would_not() {
    let scene = Scene::of(
        "<form method=post action=/save><input name=a aria-label=A><input name=b></form>",
        &[with(fill("A"), json!({"args": {"submit": true}}))],
    );
    scene.replay(&["a=1"]).succeeded();
    assert_eq!(scene.writes(), ["POST /save a=1&b="]);
}

#[test]
fn a_submit_in_a_combobox_takes_the_suggestion_with_the_value() {
    let body = "<input role=combobox aria-label=Port oninput=\"setTimeout(() => ports.hidden = false, 200)\">
        <ul id=ports role=listbox hidden onclick=\"send('/port', {port: event.target.textContent})\"><li role=option>Leith Docks<li role=option>Leith</ul>";
    let scene = Scene::of(body, &[with(fill("Port"), json!({"args": {"submit": true}}))]);
    scene.replay(&["port=leith"]).succeeded();
    assert_eq!(scene.writes(), ["POST /port port=Leith"]);
}

#[test]
fn text_and_keys_go_to_the_field_that_was_clicked() {
    let scene = Scene::new();
    scene.site.get(
        "/p",
        page(
            "<input aria-label=Tag onkeydown=\"event.key == 'Enter' && send('/tag', {tag: value})\"><input autofocus>",
        ),
    );
    let trace = Recording::new("", "/p").tree("textbox \"Tag\" [1] type=\"text\"").click("1");
    let trace = trace.call(
        "type_text",
        json!({"text": "fragile"}),
        json!({"text": "fragile", "focusedField": {"tag": "INPUT", "type": "text", "name": ""}}),
    );
    scene.compile(&trace.call("press_keys", json!({"key": "Enter"}), json!({})).done(), &[]).succeeded();
    scene.replay(&["tag=heavy"]).succeeded();
    assert_eq!(scene.writes(), ["POST /tag tag=heavy"]);
}

#[test]
fn a_hover_opens_its_menu() {
    let scene = Scene::new();
    scene.site.get("/p", page("<style>nav a { display: none } nav:hover a { display: block }</style><nav><button>More</button><a href=# onclick=send('/ok')>Export</a></nav>"));
    let trace = Recording::new("", "/p").tree("button \"More\" [1]").call("hover", json!({"ref_id": "1"}), json!({}));
    scene.compile(&trace.tree("link \"Export\" [2] href=\"#\"").click("2").done(), &[]).succeeded();
    scene.replay(&[]).succeeded();
    assert_eq!(scene.writes(), ["POST /ok"]);
}

#[test]
fn a_drag_works_with_native_and_mouse_handlers() {
    let trace = Recording::new("", "/p").tree("listitem \"Flour\" [1]\nlistitem \"Basket\" [2]");
    let trace = trace.call("drag_drop", json!({"fromRefId": "1", "toRefId": "2"}), json!({})).done();
    for body in [
        "<li draggable=true ondragstart=\"event.dataTransfer.setData('text', textContent)\">Flour</li><p>or
         <li ondragover=event.preventDefault() ondrop=\"send('/drop', {item: event.dataTransfer.getData('text')})\">Basket</li>",
        "<li onmousedown=\"window.held = textContent\">Flour</li><p>or<li onmouseup=\"send('/drop', {item: held})\">Basket</li>",
    ] {
        let scene = Scene::new();
        scene.site.get("/p", page(body));
        scene.compile(&trace, &[]).succeeded();
        scene.replay(&[]).succeeded();
        assert_eq!(scene.writes(), ["POST /drop item=Flour"], "{body}");
    }
}

#[test]
fn frames_of_any_origin_and_depth_are_reached() {
    let scene = Scene::new();
    let other_site = scene.site.origin().replace("127.0.0.1", "localhost");
    let frame = |url: String| {
        page(&format!(
            "<button onclick=send('/no')>Send</button><div style=height:1200px></div><iframe src={url} style=margin:40px;border-width:9px></iframe>"
        ))
    };
    scene.site.get("/p", frame(format!("{other_site}/outer")));
    scene.site.get("/outer", frame(format!("{other_site}/inner")));
    scene.site.get(
        "/inner",
        page("<form method=post action=/save><input name=note aria-label=Note><button>Send</button></form>"),
    );
    let inside = json!({"target": {"frame": {"origin": other_site, "pathFamily": "/inner"}}});
    scene.workflow(&[with(fill("Note"), inside.clone()), with(click("Send"), inside)]);
    scene.replay(&["note=x"]).succeeded();
    assert_eq!(scene.writes(), ["POST /save note=x"]);
}

#[test]
fn a_run_follows_a_popup_and_comes_back() {
    let scene = Scene::new();
    scene.site.get(
        "/p",
        page("<button onclick=\"window.open('/popup')\">Pick</button><button onclick=send('/done')>Done</button>"),
    );
    scene.site.get("/popup", page("<button onclick=\"send('/picked').then(() => window.close())\">This one</button>"));
    let on = |path| json!({"scope": scene.scope(path)});
    scene.workflow(&[click("Pick"), with(click("This one"), on("/popup")), with(click("Done"), on("/p"))]);
    scene.replay(&[]).succeeded();
    assert_eq!(scene.writes(), ["POST /picked", "POST /done"]);
}

#[test]
fn a_dialog_is_answered_only_if_it_says_what_it_said() {
    let body = |question| format!("<button onclick=\"confirm('{question}') && send('/delete')\">Delete</button>");
    let step =
        with(click("Delete"), json!({"dialog": {"type": "confirm", "message": "Delete this draft?", "accept": true}}));
    let scene = Scene::of(&body("Delete this draft?"), &[step]);
    scene.replay(&[]).succeeded();
    scene.site.get("/p", page(&body("Delete all drafts?")));
    scene.replay(&[]).ended(4, "unexpected_dialog");
    assert_eq!(scene.writes(), ["POST /delete"]);
}

const UPLOAD: &str = "<input id=file type=file hidden onchange=\"files[0].text().then((text) => send('/up', {name: files[0].name, text}))\">";

#[test]
fn a_download_can_be_uploaded_by_a_later_step() {
    let scene = Scene::new();
    scene.site.get("/p", page(UPLOAD));
    scene.site.get(
        "/export",
        Reply::text("text/csv", "a,b").header("content-disposition", "attachment; filename=\"../stock.csv\""),
    );
    let url = format!("{}/export?month=May", wbc_corpus::traces::ORIGIN);
    let trace = Recording::new("", "/p").call(
        "download_files",
        json!({"urls": [url]}),
        json!({"downloads": [{"downloadId": 4}]}),
    );
    scene
        .compile(&trace.call("upload_file", json!({"selector": "#file", "downloadId": 4}), json!({})).done(), &[])
        .succeeded();
    scene.replay(&["month=June & July"]).succeeded();
    assert_eq!(scene.site.views()[1], "/export?month=June%20%26%20July");
    assert_eq!(scene.writes(), ["POST /up name=-stock.csv&text=a%2Cb"]);
}

#[test]
fn an_upload_waits_for_the_page_to_read_the_file() {
    let attach = json!({"tool": "upload_file", "args": {"file": {"$workflowParam": "file"}}, "target": {"id": "file"}});
    let reads = [
        "files[0].arrayBuffer().then((bytes) => send('/up', {size: bytes.byteLength}))",
        "Object.assign(new FileReader(), {onload: ({total}) => send('/up', {size: total})}).readAsDataURL(files[0])",
    ];
    for read in reads {
        let scene = Scene::of(&format!("<input type=file id=file onchange=\"{read}\">"), std::slice::from_ref(&attach));
        scene.write("large.bin", vec![0; 50_000_000]);
        scene.replay(&["file=large.bin"]).succeeded();
        assert_eq!(scene.writes(), ["POST /up size=50000000"]);
    }
}

#[test]
fn a_file_parameter_is_checked_and_uploaded() {
    let scene = Scene::new();
    scene.site.get("/p", page(UPLOAD));
    scene
        .compile(
            &Recording::new("", "/p")
                .call("upload_file", json!({"selector": "#file", "filePath": "/x/old.txt"}), json!({}))
                .done(),
            &[],
        )
        .succeeded();
    scene.replay(&["file=new.txt"]).refused("not the path of a readable file");
    scene.write("new.txt", "hello");
    scene.replay(&["file=new.txt"]).succeeded();
    assert_eq!(scene.writes(), ["POST /up name=new.txt&text=hello"]);
}

#[test]
fn outputs_are_returned_and_a_later_step_can_use_one() {
    let body = "<dl><dt>Batch<dd>B-77<dt>Order number<dd id=n></dl><table><tr><th>Item<th>Stock<tr><td>Oak<td>4</table>
        <input aria-label=Order onchange=\"send('/save', {order: value})\"><script>setTimeout(() => n.textContent = 'A-1042', 200)</script>";
    let read = |tool, output, label| json!({"tool": tool, "args": {"output": output}, "target": {"label": label}});
    let scene = Scene::of(
        body,
        &[read("read_text", "order", "Order number"), read("read_table", "stock", "Item Stock"), fill("Order")],
    );
    let workflow = scene.read("t.webbrain-workflow.json");
    scene.write("t.webbrain-workflow.json", workflow.replace(r#"{"id":"order","type":"text"}"#, ""));
    assert_eq!(
        scene.replay(&[]).succeeded().json()["outputs"],
        json!({"order": "A-1042", "stock": [["Item", "Stock"], ["Oak", "4"]]})
    );
    assert_eq!(scene.writes(), ["POST /save order=A-1042"]);
    assert!(!scene.contents("home").contains("A-1042"));
}
