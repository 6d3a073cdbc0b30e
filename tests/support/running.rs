use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};

use super::Scene;

pub fn signal(name: &str, id: &str) {
    Command::new("kill").args(["-s", name, "--", id]).status().unwrap();
}

/// A whole browser, not the headless shell.
pub fn full_browser() -> String {
    wbc_engine::find_browser(wbc_engine::Brand::Chromium, true)
        .expect("these tests need Chromium; run .ci/setup")
        .display()
        .to_string()
}

/// A browser with a debugging port, as a user would start one.
pub struct Running {
    process: Child,
    pub websocket: String,
}

impl Running {
    pub fn on(scene: &Scene, url: &str) -> Self {
        let flags = "--headless --no-sandbox --no-first-run --disable-background-networking --disable-component-update --remote-debugging-port=0";
        let mut command = scene.command(&full_browser());
        let mut process =
            command.args(flags.split(' ')).args(["--user-data-dir=profile", url]).process_group(0).spawn().unwrap();
        let mut lines = BufReader::new(process.stderr.take().unwrap()).lines();
        let websocket =
            lines.find_map(|line| Some(line.ok()?.strip_prefix("DevTools listening on ")?.to_owned())).unwrap();
        std::thread::spawn(|| lines.count());
        Self { process, websocket }
    }

    pub fn http(&self) -> String {
        format!("http://{}", self.websocket.split('/').nth(2).unwrap())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        signal("KILL", &format!("-{}", self.process.id()));
        self.process.wait().unwrap();
    }
}
