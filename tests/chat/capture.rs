//! Screenshots and videos.

use std::io::{BufRead, BufReader};

use super::*;

fn probe(scene: &Scene, name: &str) -> String {
    let entries = "stream=codec_name,width,height:format=format_name,duration";
    let ran = scene.command("ffprobe").args(["-v", "error", "-of", "compact", "-show_entries", entries, name]).output();
    Ran::from(ran.expect("these tests need ffmpeg; run .ci/setup tests")).succeeded().stdout.clone()
}

#[test]
fn screenshots_replace_nothing() {
    let scene = notes();
    scene.site.get("/p", page(&format!("{FORM}<div style='height: 3000px'></div>")));
    scene.write("bill-before.png", "mine");
    let model = model(saving("a"));
    scene
        .chat(
            &model,
            &[SKIP, "/screenshot --full-page", "/act Save a /screenshot --save-as \"../bill.png\"", "/screenshot"],
        )
        .succeeded();
    assert_eq!(scene.files("bill"), ["bill-2-before.png", "bill-after.png", "bill-before.png"]);
    assert!(scene.read("bill-before.png") == "mine" && model.asked()[0].latest().starts_with("\"Save a\n"));
    let sizes: String = scene.files("webbrain-screenshot-").iter().map(|name| probe(&scene, name)).collect();
    assert_has(&sizes, &["codec_name=png", "height=30"]);
    assert_eq!(sizes.matches("height=30").count(), 1);
}

#[test]
fn a_run_is_recorded_or_else_not_begun() {
    let (scene, model) = (notes(), model(saving("a")));
    let mut without_ffmpeg = scene.with_model(Some(&model), &["chat"]);
    scene.write("ffmpeg", "#!/bin/sh\necho broken >&2; exit 1");
    scene.command("chmod").args(["+x", "ffmpeg"]).status().unwrap();
    without_ffmpeg.env("PATH", format!("{}:{}", scene.path("").display(), std::env::var("PATH").unwrap()));
    scene.pipe(without_ffmpeg, &[SKIP, "/act Save a /record"]).exited(1, "ffmpeg failed: broken");
    assert!(model.asked().is_empty() && scene.files("webbrain-").is_empty());
    scene.chat(&model, &["/act Save a /record --save-as run"]).succeeded();
    assert_has(&probe(&scene, "run.webm"), &["codec_name=vp8", "webm"]);
}

#[test]
fn the_screen_is_recorded_with_sound_and_transcribed() {
    let scene = notes();
    let mut screen = scene
        .command("Xvfb")
        .args(["-displayfd", "1", "-screen", "0", "640x480x24"])
        .spawn()
        .expect("this test needs Xvfb; run .ci/setup tests");
    let display = format!(":{}", BufReader::new(screen.stdout.take().unwrap()).lines().next().unwrap().unwrap());
    scene.site.post("/v1/audio/transcriptions", Reply::text("application/json", r#"{"text": " Two crates."}"#));
    let mut chat = scene.with_model(None, &["chat", &scene.site.url("/p"), "--headless"]);
    chat.env("DISPLAY", display).env("WBC_AUDIO_INPUT", "lavfi:sine");
    let mut talk = Talk::start(chat);
    talk.at(
        "ask> ",
        &format!("/settings transcriptionModel {}", json!({"baseUrl": scene.site.url("/v1"), "model": "ear"})),
    )
    .sees("is set");
    talk.at("ask> ", "/record").at("ask [recording]> ", "/record --stop").sees(".webm");
    std::fs::rename(scene.path(&scene.files("webbrain-recording")[0]), scene.path("tab.webm")).unwrap();
    talk.at("ask> ", "/record --full-screen --hide-recording-indicator --transcribe")
        .sees("Recording")
        .at("ask> ", "/record")
        .sees(".txt")
        .leave();
    signal("TERM", &screen.id().to_string());
    screen.wait().unwrap();

    let [text, video] = <[String; 2]>::try_from(scene.files("webbrain-recording")).unwrap();
    assert_has(&probe(&scene, "tab.webm"), &["vp8|width=1280"]);
    assert_has(&probe(&scene, &video), &["vp8|width=640", "opus"]);
    assert_eq!(scene.read(&text), "Two crates.\n");
    assert_has(&scene.writes()[0], &["name=\"model\"\r\n\r\near", "OpusHead"]);
}
