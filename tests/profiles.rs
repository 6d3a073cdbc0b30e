//! Signing in once, and values that are kept elsewhere.
#![cfg(unix)]

use std::io::{BufRead, BufReader};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::process::Command;

use serde_json::json;

use crate::support::*;

/// Sends the cookie as the server saw it, and what the page finds in storage.
const SIGNED_IN: &str = "<input aria-label=Note><button onclick=\"send('/save',
    {session: '{{session}}', local: localStorage.token, tab: sessionStorage.token, basket: '{{basket}}'})\">Save</button>";

fn signed_in_scene() -> Scene {
    Scene::of(SIGNED_IN, &[fill("Note"), click("Save")])
}

fn import(scene: &Scene) {
    let cookie = json!({"name": "session", "value": "s1", "domain": "127.0.0.1", "path": "/", "expires": -1,
        "httpOnly": true, "secure": false, "sameSite": "Lax"});
    let storage = json!({"origin": scene.site.origin(), "localStorage": [{"name": "token", "value": "l1"}]});
    scene.write("state.json", json!({"cookies": [cookie], "origins": [storage]}).to_string());
    scene.wbc(&["login", "--profile", "shop", "--import", "state.json"]).succeeded();
}

/// Gives the process once it has printed a line that starts so.
fn start(command: &mut Command, ready: &str) -> std::process::Child {
    let mut wbc = command.spawn().unwrap();
    let mut lines = BufReader::new(wbc.stderr.take().unwrap()).lines();
    let line = lines.next().unwrap().unwrap();
    assert!(line.starts_with(ready), "{line}");
    std::thread::spawn(|| lines.count());
    wbc
}

#[test]
fn a_sign_in_by_hand_serves_replay_and_batch_and_takes_no_other_site() {
    let scene = signed_in_scene();
    scene.site.get("/in", page("<form method=post action=/in><button>Sign in</button></form>"));
    let welcome = page("<script>localStorage.token = 'l1'; sessionStorage.token = 't1'</script><h1>Welcome</h1>");
    scene.site.post("/in", welcome.header("set-cookie", "session=s1; HttpOnly"));
    let browser = Running::on(&scene, "about:blank");
    let login = ["login", &scene.site.url("/in"), "--profile", "shop", "--cdp", &browser.http()];
    let mut wbc = start(scene.command(WBC).args(login), "Sign in");
    let mut person = Person::at(&browser);
    person.call("Network.setCookie", json!({"name": "private", "value": "x", "domain": "bank.test"}));
    person.click("button", 0);
    person.find("h1");
    signal("INT", &wbc.id().to_string());
    assert!(wbc.wait().unwrap().success());
    assert_eq!(scene.wbc(&["profiles", "--json"]).json(), json!([{"name": "shop", "sites": ["127.0.0.1"]}]));

    scene.wbc(&["replay", "-y", "--profile", "shop", "--param", "note=a"]).succeeded();
    scene.write("rows.csv", "note\na\nb\nc\n");
    scene.wbc(&["batch", "-y", "--profile", "shop", "--rows", "rows.csv", "--jobs", "2"]).succeeded();
    assert_eq!(scene.writes()[1..], ["POST /save session=s1&local=l1&tab=t1&basket="; 4]);
    assert_eq!(scene.site.views(), ["/in", "/p", "/p", "/p", "/p"]);

    scene.wbc(&["batch", "-y", "--rows", "rows.csv", "--task", "attached", "--cdp", &browser.http()]).succeeded();
    assert_eq!(scene.writes()[5..], ["POST /save session=s1&local=undefined&tab=undefined&basket="; 3]);
    for file in ["home/profiles/shop.json", "home/key", "home/wbc.sqlite"] {
        assert_eq!(scene.path(file).metadata().unwrap().mode() & 0o777, 0o600, "{file}");
    }
}

#[test]
fn a_renewed_session_is_kept_and_nothing_else_that_a_run_left() {
    let scene = signed_in_scene();
    import(&scene);
    let replay = || scene.wbc(&["replay", "-y", "--profile", "Shop", "--param", "note=a"]);
    for cookie in ["session=s2; HttpOnly", "basket=full", "basket=full"] {
        scene.site.post("/save", page("").header("set-cookie", cookie));
        replay().succeeded();
    }
    let sent = |session| format!("POST /save session={session}&local=l1&tab=undefined&basket=");
    assert_eq!(scene.writes(), [sent("s1"), sent("s2"), sent("s2")]);

    let storage = json!({"origin": scene.site.origin(), "localStorage": [{"name": "token", "value": "l1"}]});
    scene.write("state.json", json!({"cookies": [], "origins": [storage]}).to_string());
    scene.wbc(&["login", "--profile", "shop", "--import", "state.json"]).succeeded();
    replay().succeeded();
    assert_eq!(scene.writes()[3], sent(""));

    scene.wbc(&["profiles", "--delete", "shop"]).succeeded();
    replay().refused("no profile");
    scene.wbc(&["login", "--profile", "../key", "--import", "state.json"]).refused("a profile's name");
    scene.write("state.json", r#"{"cookies": ["session=quince"]}"#);
    assert!(
        !scene
            .wbc(&["login", "--profile", "p", "--import", "state.json"])
            .refused("$.cookies[0]")
            .stderr
            .contains("quince")
    );
}

#[test]
fn a_profile_in_an_attached_browser_is_renewed_from_its_own_context() {
    let scene = signed_in_scene();
    import(&scene);
    let browser = Running::on(&scene, "about:blank");
    let theirs = json!({"name": "session", "value": "theirs", "domain": "127.0.0.1", "httpOnly": true});
    Person::at(&browser).call("Network.setCookie", theirs);
    scene.site.post("/save", page("").header("set-cookie", "session=s2; HttpOnly"));
    for _ in 0..2 {
        scene.wbc(&["replay", "-y", "--profile", "shop", "--param", "note=a", "--cdp", &browser.http()]).succeeded();
    }
    let sent = |session| format!("POST /save session={session}&local=l1&tab=undefined&basket=");
    assert_eq!(scene.writes(), [sent("s1"), sent("s2")]);
}

#[test]
#[cfg(target_os = "linux")]
fn without_a_display_a_sign_in_says_what_to_do() {
    let scene = signed_in_scene();
    let mut login = scene.command(WBC);
    login
        .args(["login", &scene.site.url("/p"), "--profile", "shop"])
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY");
    Ran::from(login.output().unwrap()).exited(1, "there is no display");
}

#[test]
fn a_recording_starts_signed_in_and_does_not_hold_the_session() {
    let scene = signed_in_scene();
    import(&scene);
    scene.site.get("/p", page(&format!("{SIGNED_IN}<script>document.querySelector('button').click()</script>")));
    scene.write("windowless", format!("#!/bin/sh\nexec '{}' --headless \"$@\"", full_browser()));
    std::fs::set_permissions(scene.path("windowless"), PermissionsExt::from_mode(0o755)).unwrap();
    let record = ["record", &scene.site.url("/p"), "-o", "trace.json", "--profile", "shop"];
    let mut wbc = start(scene.command(WBC).args(record).env("WBC_BROWSER", scene.path("windowless")), "Recording");
    assert!(scene.site.wait_for_writes(1, PATIENCE));
    signal("INT", &wbc.id().to_string());
    assert!(wbc.wait().unwrap().success());
    assert_eq!(scene.writes(), ["POST /save session=s1&local=l1&tab=undefined&basket="]);
    let trace: serde_json::Value = serde_json::from_str(&scene.read("trace.json")).unwrap();
    assert_eq!(trace["run"]["tabUrl"], scene.site.url("/p"));
}

#[test]
fn a_one_time_code_comes_from_a_secret_in_the_environment() {
    const SECRET: &str = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ";
    let scene = Scene::of(FORM, &[fill("Note"), click("Save")]);
    let code = wbc_engine::Code::new("note", &SECRET.into()).unwrap();
    let before = code.now();
    let mut replay = scene.command(WBC);
    Ran::from(
        replay.args(["replay", "-y", "--param-from", "note=totp:env:SEED"]).env("SEED", SECRET).output().unwrap(),
    )
    .succeeded();
    assert!([before, code.now()].iter().any(|code| scene.writes() == [format!("POST /save note={code}")]));

    let pasted = scene.wbc(&["replay", "-y", "--param-from", &format!("note=totp:{SECRET}")]);
    assert!(!pasted.refused("must be env:").stderr.contains(SECRET));
}

/// On a session bus and a keyring of the test's own.
#[test]
#[cfg(target_os = "linux")]
fn a_value_comes_from_the_systems_keyring() {
    let scene = Scene::of(FORM, &[fill("Note"), click("Save")]);
    let script = r#"set -e
        printf unlock | gnome-keyring-daemon --foreground --unlock --components=secrets >/dev/null 2>&1 &
        trap "kill $!" EXIT
        gdbus wait --session --timeout 30 org.freedesktop.secrets
        echo quince | "$0" secret set shop
        "$0" replay -y --param-from note=keyring:shop
        "$0" secret delete shop
        "$0" replay -y --param-from note=keyring:shop"#;
    let mut session = scene.command("dbus-run-session");
    session.args(["--", "bash", "-c", script, WBC]);
    session.envs(["HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"].map(|name| (name, scene.path("tmp"))));
    Ran::from(session.output().expect("this test needs D-Bus and GNOME Keyring; run .ci/setup tests"))
        .refused("no secret \"shop\"");
    assert_eq!(scene.writes(), ["POST /save note=quince"]);
}

#[test]
fn a_chat_keeps_each_renewal_of_its_session() {
    let scene = signed_in_scene();
    import(&scene);
    scene.wbc(&["import", "t.webbrain-workflow.json"]).succeeded();
    let mut chat = scene.with_model(None, &["chat", "--profile", "shop"]);
    chat.env("WBC_PARAM_NOTE", "a");
    let mut talk = Talk::start(chat);
    talk.at("> ", SKIP);
    for cookie in ["session=second", "session=third"] {
        scene.site.post("/save", page("").header("set-cookie", cookie));
        talk.at("> ", "/workflow --run t").sees("with no model");
    }
    talk.leave();
    assert!(scene.read("home/profiles/shop.json").contains("third"));
}
