//! The model's tools, in each browser.

use super::*;

const BROWSERS: [&str; 2] = ["chromium", "firefox"];

/// A tool, its arguments, and what its result must hold.
type Call<'a> = (&'static str, serde_json::Value, &'a str);

#[track_caller]
fn assert_calls(scene: &Scene, browser: &str, lines: &[&str], calls: &[Call]) {
    run_calls(scene, browser, lines, calls).succeeded();
}

#[track_caller]
fn run_calls(scene: &Scene, browser: &str, lines: &[&str], calls: &[Call]) -> Ran {
    let answers = calls.iter().map(|(name, args, _)| Say::Call(name, args.clone()));
    let model = model(answers.chain([done("success")]).collect::<Vec<_>>());
    let ran = scene.pipe(scene.with_model(Some(&model), &["chat", &scene.site.url("/p"), "--browser", browser]), lines);
    for ((name, _, wanted), result) in calls.iter().zip(results(&model)) {
        assert!(result.contains(wanted), "{browser}: {name} gave {result}");
    }
    ran
}

#[test]
fn reading_and_dev_tools() {
    for browser in BROWSERS {
        let scene = Scene::new();
        let script =
            "<script>console.warn('low on', 3); fetch('/data'); getSelection().selectAllChildren(top_heading)</script>";
        let body = format!(
            "<h1 id=top_heading>Stock</h1><table><tr><th>Part<tr><td>Bolt</table><a href=/more>More</a><iframe src=/f></iframe><p>{}End</p>{script}",
            "filler ".repeat(1200)
        );
        scene.site.get("/p", page(&body));
        scene.site.get("/f", page("<p>In the frame</p>"));
        let colour = json!({"selector": "h1", "properties": ["color"]});
        let calls = [
            ("read_page", json!({}), "goes on at offset 8000"),
            ("read_page", json!({"offset": 8000}), "In the frame"),
            ("find_text", json!({"text": "BOLT"}), ">\nBolt\n"),
            ("extract_data", json!({"type": "tables"}), "Bolt"),
            ("extract_data", json!({"type": "links"}), "More http://127.0.0.1"),
            ("extract_data", json!({"selector": "th"}), ">\nPart\n"),
            ("extract_data", json!({"selector": "]["}), "not a valid selector"),
            ("get_selection", json!({}), ">\nStock\n"),
            ("get_frames", json!({}), "/f "),
            ("get_interactive_elements", json!({"find": "more"}), "link \"More\""),
            ("scroll", json!({"direction": "bottom"}), "Done"),
            ("wait_for_stable", json!({}), "Waited"),
            ("read_page_source", json!({}), "<h1 id="),
            ("read_console", json!({}), "low on 3"),
            ("inspect_network_requests", json!({}), "404 GET"),
            ("inject_css", json!({"css": "h1 { color: rgb(1, 2, 3) } /* `'\") */"}), "Done"),
            ("inspect_element_styles", colour.clone(), "color: rgb(1, 2, 3)"),
            ("remove_injected_css", json!({}), "Done"),
            ("inspect_element_styles", colour, "color: rgb(0, 0, 0)"),
            ("execute_js", json!({"code": "send('/js', {a: 1}).then(() => ({sum: 6 * 7}))"}), "42"),
            ("execute_js", json!({"code": "nothing.here"}), "nothing is not defined"),
        ];
        scene.site.post("/js", page(""));
        assert_calls(&scene, browser, &[SKIP, "/dev Look"], &calls);
        assert_eq!(scene.writes(), ["POST /js a=1"]);
    }
}

#[test]
fn acting_on_frames_tabs_and_files() {
    for browser in BROWSERS {
        let scene = Scene::new();
        let body = "<label><input type=checkbox onchange=\"send('/save', {box: checked})\">Urgent</label><iframe src=/f></iframe>
            <input type=file hidden aria-label=File onchange=\"files[0].text().then((text) => send('/save', {text}))\">
            <button onmouseover=\"title = 'over'\" ondblclick=\"send('/save', {twice: title})\">Twice</button><a href=/q>Next</a>";
        scene.site.get("/p", page(body));
        scene.site.get(
            "/f",
            page("<input aria-label=Inner onkeydown=\"event.key == 'Enter' && send('/save', {inner: value})\">"),
        );
        scene.site.get("/q", page("<h1>Second page</h1>"));
        scene.site.get("/list.csv", Reply::text("text/csv", "bolts"));
        scene.site.post("/save", page(""));
        scene.write("named.txt", "nuts");
        scene.write("private.txt", "secret");
        let calls = [
            ("set_checked", json!({"ref_id": "@Urgent", "checked": true}), "Done"),
            ("set_field", json!({"ref_id": "@Inner", "text": "deep"}), "Done"),
            ("press_keys", json!({"key": "Enter"}), "needs the ref"),
            ("press_keys", json!({"key": "Enter", "ref_id": "@Inner"}), "Done"),
            ("hover", json!({"ref_id": "@Twice"}), "Done"),
            ("click_ax", json!({"ref_id": "@Twice", "double": true}), "Done"),
            ("download_file", json!({"url": "/list.csv"}), "Done"),
            ("list_downloads", json!({}), "list.csv"),
            ("read_downloaded_file", json!({"name": "list.csv"}), "bolts"),
            ("read_downloaded_file", json!({"name": "../../private.txt"}), "No file"),
            ("upload_file", json!({"ref_id": "@File", "path": "private.txt"}), "Only a file"),
            ("upload_file", json!({"ref_id": "@File", "path": "named.txt"}), "Done"),
            ("click_ax", json!({"ref_id": "@Next"}), "Second page"),
            ("go_back", json!({}), "Urgent"),
            ("go_forward", json!({}), "Second page"),
            ("new_tab", json!({"url": "/p?tab=2"}), "1: http"),
            ("switch_tab", json!({"tab": 1}), "Urgent"),
            ("clarify", json!({"question": "Which?", "options": ["this", "that"]}), "no consent"),
        ];
        assert_calls(&scene, browser, &[SKIP, "/act Send named.txt, not my-private.txt."], &calls);
        assert_eq!(
            scene.writes(),
            ["box=true", "inner=deep", "twice=over", "text=nuts"].map(|body| format!("POST /save {body}")),
            "{browser}"
        );
    }
}

#[test]
fn fetch_url_keeps_to_the_address_rules_and_the_api_rule() {
    let scene = Scene::new();
    let (own, other) = (|path| scene.site.url(path), |path| scene.site.url(path).replace("127.0.0.1", "localhost"));
    scene.site.get("/p", page("<h1>Home</h1>").header("set-cookie", "session=s1; HttpOnly"));
    scene.site.get("/who", page("<p>Session [{{session}}]</p>"));
    scene.site.get("/hop", Reply::redirect(other("/who")));
    scene.site.get("/file", Reply::redirect("file:///nothing"));
    scene.site.post("/api", Reply::redirect("/api").status(307));
    let post = json!({"url": own("/api"), "method": "post", "body": "{}"});
    assert_calls(
        &scene,
        "chromium",
        &[SKIP, "/act Go"],
        &[("fetch_url", json!({"url": own("/who")}), "agentAllowLocalNetwork")],
    );
    assert!(!scene.site.views().contains(&"/who".to_owned()));
    let calls = [
        ("fetch_url", json!({"url": own("/who")}), "HTTP status 200\nSession [s1]"),
        ("fetch_url", json!({"url": own("/hop")}), "Session []"),
        ("fetch_url", json!({"url": own("/file")}), "not followed"),
        ("fetch_url", post.clone(), "needs the user's /allow-api"),
    ];
    assert_calls(&scene, "chromium", &["/settings agentallowlocalnetwork true", "/act Go"], &calls);
    let calls = [("fetch_url", post.clone(), "HTTP status 307"), ("fetch_url", post.clone(), "would repeat")];
    assert_calls(&scene, "chromium", &["/act", "/allow-api Go"], &calls);
    assert_eq!(scene.writes(), ["POST /api {}"]);

    // A redirect's host needs a grant of its own.
    let grant = r#"/settings wb_permissions [{"capability": "network_write", "host": "127.0.0.1", "action": "allow"}]"#;
    let calls = [("fetch_url", json!({"url": own("/hop")}), "network_write on localhost is needed")];
    // The model's word that it succeeded does not outweigh that.
    run_calls(&scene, "chromium", &["/permissions --ask", grant, "Go"], &calls).exited(5, "no terminal to ask");

    scene.site.post("/api", Reply::hang_up());
    scene
        .chat(&model([Say::Call("fetch_url", post), done("success")]), &["/act", "/allow-api Go"])
        .exited(4, "got no answer");
    assert_eq!(scene.writes().len(), 2);
}

#[test]
fn open_rows_of_the_ledger_block_success() {
    let update =
        |status| Say::Call("progress_update", json!({"items": [{"id": "7", "status": status, "label": "Invoice"}]}));
    let note = Say::Call("scratchpad_write", json!({"text": "seven is next"}));
    let model = model([
        note,
        update("pending"),
        done("success"),
        update("processed"),
        Say::Call("progress_read", json!({})),
        done("success"),
    ]);
    let ran = notes().chat(&model, &["/progress", "/act Pay them", "/progress", "/scratchpad", "/scratchpad --clear"]);
    assert_has(
        &ran.succeeded().stdout,
        &["ledger is empty", "processed  7  Invoice", "seven is next", "scratchpad is empty"],
    );
    assert_has(&results(&model).concat(), &["has open rows", "1 processed"]);
}
