//! Finds an installed browser.

use std::env;
use std::path::PathBuf;

use crate::BrowserError;

/// These have no window, and start in half the time.
const HEADLESS_SHELLS: &[&str] =
    &["chromium-headless-shell", "chrome-headless-shell", "/usr/lib64/chromium-browser/headless_shell"];

const BROWSERS: &[&str] = &[
    "google-chrome",
    "google-chrome-stable",
    "chromium",
    "chromium-browser",
    "microsoft-edge",
    "microsoft-edge-stable",
    "chrome",
    "msedge",
    "/opt/google/chrome/chrome",
    "/opt/microsoft/msedge/msedge",
    "/snap/bin/chromium",
];

const MACOS_APPLICATIONS: &[&str] = &["Google Chrome", "Chromium", "Microsoft Edge"];
const WINDOWS_PROGRAMS: &[&str] = &[
    r"Google\Chrome\Application\chrome.exe",
    r"Chromium\Application\chrome.exe",
    r"Microsoft\Edge\Application\msedge.exe",
];

/// The executable that `WBC_BROWSER` names, or else the first one found on the path or in the usual places.
pub fn find_browser(headed: bool) -> Result<PathBuf, BrowserError> {
    if let Some(chosen) = env::var_os("WBC_BROWSER").filter(|chosen| !chosen.is_empty()) {
        return Ok(chosen.into());
    }
    let names = HEADLESS_SHELLS.iter().filter(|_| !headed).chain(BROWSERS).map(PathBuf::from);
    let macos = [Some(PathBuf::from("/")), env::home_dir()].into_iter().flatten().flat_map(|root| {
        MACOS_APPLICATIONS.iter().map(move |name| root.join(format!("Applications/{name}.app/Contents/MacOS/{name}")))
    });
    let windows = ["PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA"].into_iter().filter_map(env::var_os);
    let windows =
        windows.flat_map(|root| WINDOWS_PROGRAMS.iter().map(move |program| PathBuf::from(&root).join(program)));
    names.chain(macos).chain(windows).find_map(|candidate| which::which(candidate).ok()).ok_or(BrowserError::NotFound)
}
