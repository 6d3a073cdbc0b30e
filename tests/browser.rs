//! Finding, launching, attaching to and leaving a browser.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader, Read};
use std::process::Child;

use serde_json::json;
use wbc_corpus::traces;

use crate::support::*;

/// The ids of the processes whose command line names the scene's temporary folder, as a browser's do.
fn processes_of(scene: &Scene) -> Vec<String> {
    let folder = scene.path("tmp").display().to_string();
    let names_it = |entry: &std::fs::DirEntry| {
        std::fs::read(entry.path().join("cmdline")).is_ok_and(|line| String::from_utf8_lossy(&line).contains(&folder))
    };
    std::fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .filter(names_it)
        .map(|entry| entry.file_name().into_string().unwrap())
        .collect()
}

#[track_caller]
fn assert_nothing_is_left(scene: &Scene) {
    assert_eq!(processes_of(scene), [""; 0]);
    assert_eq!(std::fs::read_dir(scene.path("tmp")).unwrap().count(), 0);
}

/// A replay that is waiting for the answer to its write.
fn replay_in_flight(scene: &Scene) -> Child {
    scene.site.post("/save", page("").delay(PATIENCE));
    let wbc = scene.command(WBC).args(["replay", "-y", "--json", "--timeout", "60"]).spawn().unwrap();
    assert!(scene.site.wait_for_writes(1, PATIENCE) && !processes_of(scene).is_empty());
    wbc
}

const SAVE: &str = "<button onclick=send('/save')>Save</button>";

#[test]
fn a_run_leaves_no_process_or_profile() {
    let scene = Scene::of(SAVE, &[click("Save")]);
    scene.replay(&[]).succeeded();
    assert_nothing_is_left(&scene);
}

#[test]
fn no_other_user_can_read_the_browsers_folder() {
    use std::os::unix::fs::PermissionsExt;

    let scene = Scene::of(SAVE, &[click("Save")]);
    let wbc = replay_in_flight(&scene);
    let folders = std::fs::read_dir(scene.path("tmp")).unwrap().flatten();
    let modes: Vec<u32> = folders.map(|folder| folder.metadata().unwrap().permissions().mode() & 0o777).collect();
    signal("INT", &wbc.id().to_string());
    wbc.wait_with_output().unwrap();
    assert_eq!(modes, [0o700]);
}

#[test]
fn a_page_cannot_tell_that_nothing_is_drawn() {
    let drawing = "<p id=fading style='transition: opacity 50ms'>Wait</p><script type=module>
        await new Promise((seen) => new IntersectionObserver(seen).observe(fading));
        await new Promise(requestAnimationFrame);
        await new Promise((ended) => Object.assign(fading, {ontransitionend: ended}).style.opacity = 0);
        const [flat, deep] = ['2d', 'webgl'].map((kind) => document.createElement('canvas').getContext(kind));
        deep.clearColor(1, 0, 0, 1); deep.clear(deep.COLOR_BUFFER_BIT);
        const image = Object.assign(new Image(), {src: deep.canvas.toDataURL()});
        document.body.append(image); await image.decode(); flat.drawImage(image, 0, 0);
        const pixel = flat.getImageData(0, 0, 1, 1).data.join('.');
        fading.outerHTML = `<button onclick=\"send('/save', {pixel: '${pixel}'})\">Save</button>`</script>";
    for browser in [full_browser(), String::new()] {
        let scene = Scene::of(drawing, &[click("Save")]);
        Ran::from(scene.command(WBC).env("WBC_BROWSER", browser).args(["replay", "-y"]).output().unwrap()).succeeded();
        assert_eq!(scene.writes(), ["POST /save pixel=255.0.0.255"]);
    }
}

#[test]
fn ctrl_c_leaves_none_either_and_says_what_is_in_doubt() {
    let scene = Scene::of(SAVE, &[click("Save")]);
    let wbc = replay_in_flight(&scene);
    signal("INT", &wbc.id().to_string());
    Ran::from(wbc.wait_with_output().unwrap()).ended(4, "interrupted");
    assert_nothing_is_left(&scene);
}

#[test]
fn a_browser_that_dies_after_a_write_leaves_the_run_unconfirmed() {
    let scene = Scene::of(SAVE, &[click("Save")]);
    let wbc = replay_in_flight(&scene);
    processes_of(&scene).iter().for_each(|id| signal("KILL", id));
    assert_eq!(Ran::from(wbc.wait_with_output().unwrap()).code, 4);
    assert_eq!(scene.writes(), ["POST /save"]);
}

#[test]
fn a_browser_that_cannot_start_is_an_error_that_says_why() {
    let scene = Scene::of(SAVE, &[click("Save")]);
    let with_browser = |path| {
        Ran::from(scene.command(WBC).env("WBC_BROWSER", path).args(["replay", "-y", "--json"]).output().unwrap())
    };
    assert!(with_browser("/no/browser").ended(1, "environment").stderr.contains("cannot start /no/browser"));
    assert!(with_browser("/bin/false").ended(1, "environment").stderr.contains("quit as it started"));
    assert_nothing_is_left(&scene);
}

#[test]
fn a_value_hides_no_word_of_wbcs_own_message() {
    let scene = Scene::of(FORM, &[fill("Note")]);
    let mut wbc = scene.command(WBC);
    wbc.env("PATH", "").args(["replay", "-y", "--browser", "firefox", "--param", "note=Not found"]);
    Ran::from(wbc.output().unwrap()).exited(1, "Firefox was not found");
}

#[test]
fn a_certificate_error_is_an_error() {
    let scene = Scene::of(SAVE, &[click("Save")]);
    let made = scene
        .command("openssl")
        .args("req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1 -keyout key.pem -out cert.pem".split(' '))
        .output();
    assert!(made.expect("these tests need openssl").status.success());
    let mut server = scene
        .command("openssl")
        .args("s_server -www -accept 127.0.0.1:0 -key key.pem -cert cert.pem".split(' '))
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();
    let address = lines.find_map(|line| Some(line.ok()?.strip_prefix("ACCEPT ")?.to_owned())).unwrap();
    let ran = scene.wbc(&["replay", "-y", "--json", "--origin", &format!("{}=https://{address}", scene.site.origin())]);
    server.kill().and_then(|()| server.wait()).unwrap();
    assert!(ran.ended(1, "unreachable").stderr.contains("ERR_CERT_AUTHORITY_INVALID"));
}

#[test]
fn the_full_browser_replays_as_the_headless_shell_does() {
    let open = json!({"tool": "new_tab", "args": {"url": "ORIGIN/other"}});
    let scene = Scene::new();
    scene.site.get("/p", page("<a href=/file download>Get</a>").header("set-cookie", "session=7"));
    scene.site.get("/file", Reply::text("text/plain", "content"));
    scene.site.get("/other", page("<button onclick=\"send('/save', {cookie: document.cookie})\">Save</button>"));
    let download = json!({"tool": "click", "args": {"text": "Get"}, "expected": {"download": true}});
    scene.workflow(&[download, open, with(click("Save"), json!({"scope": scene.scope("/other")}))]);
    Ran::from(scene.command(WBC).env("WBC_BROWSER", full_browser()).args(["replay", "-y"]).output().unwrap())
        .succeeded();
    assert_eq!(
        (scene.writes(), scene.contents("wbc-downloads")),
        (vec!["POST /save cookie=session%3D7".to_owned()], "content".into())
    );
    assert_nothing_is_left(&scene);
}

#[test]
fn cdp_works_in_the_open_tab_and_leaves_the_browser_running() {
    let scene = Scene::new();
    scene.compile(traces::SEARCH, &[]).succeeded();
    let browser = Running::on(&scene, &scene.site.url("/catalog"));
    let replay = |address: &str, more: &[&str]| {
        scene.wbc(&[&["replay", "-y", "--json", "--param", "query=kettle", "--cdp", address], more].concat())
    };
    replay(&browser.http(), &[]).succeeded();
    replay(&browser.websocket, &[]).ended(3, "start_outside_scope");
    replay(&browser.websocket, &["--start-url", &scene.site.url("/catalog")]).succeeded();
    assert_eq!(scene.writes(), ["POST /search query=kettle"; 2]);
}

#[test]
fn no_connection_that_was_opened_ahead_or_by_a_popup_makes_chromium_send_a_write_again() {
    for browser in [full_browser(), String::new()] {
        let scene = Scene::new();
        scene.site.get("/p", page(&format!("{FORM}<a href=/popup target=_blank>Open</a>")));
        scene.site.get("/popup", page(FORM));
        scene.site.post("/save", Reply::hang_up());
        let open = with(click("Open"), json!({"target": {"role": "link"}}));
        for steps in [vec![click("Save")], vec![open, with(click("Save"), json!({"scope": scene.scope("/popup")}))]] {
            scene.workflow(&steps);
            let mut wbc = scene.command(WBC);
            wbc.env("WBC_BROWSER", &browser).args(["replay", "-y", "--json"]);
            Ran::from(wbc.output().unwrap()).ended(4, "request_failed");
        }
        assert_eq!(scene.writes().len(), 2, "{browser:?}");
    }
}

/// Over HTTP/2 every request but the first is on a connection that was used before.
#[test]
fn a_server_is_offered_no_http2_unless_connections_may_be_reused() {
    for (flags, is_offered) in [(&[][..], false), (&["--reuse-connections"], true)] {
        let scene = Scene::of(SAVE, &[click("Save")]);
        let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let moved = format!("{}=https://{}", scene.site.origin(), server.local_addr().unwrap());
        let wbc = scene.command(WBC).args(["replay", "-y", "--origin", &moved]).args(flags).spawn().unwrap();
        // The first TLS record is the client's greeting, which lists its protocols in the clear.
        let (mut client, mut header) = (server.accept().unwrap().0, [0; 5]);
        client.read_exact(&mut header).unwrap();
        let mut greeting = vec![0; usize::from(u16::from_be_bytes([header[3], header[4]]))];
        client.read_exact(&mut greeting).unwrap();
        drop((client, server));
        assert_eq!(greeting.windows(12).any(|bytes| bytes == b"\x02h2\x08http/1.1"), is_offered);
        wbc.wait_with_output().unwrap();
    }
}
