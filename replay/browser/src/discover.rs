//! Finds an installed browser.

use std::env;
use std::path::{Path, PathBuf};

use crate::{Brand, BrowserError};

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

const FIREFOXES: &[&str] = &[
    "firefox-esr",
    "firefox",
    "/Applications/Firefox.app/Contents/MacOS/firefox",
    r"C:\Program Files\Mozilla Firefox\firefox.exe",
];

impl Brand {
    fn of(executable: &Path) -> Self {
        let is_firefox =
            executable.file_name().is_some_and(|name| name.to_string_lossy().to_lowercase().contains("firefox"));
        if is_firefox { Self::Firefox } else { Self::Chromium }
    }

    /// That of `WBC_BROWSER`, for a user who names none.
    pub fn usual() -> Self {
        Self::of(env::var_os("WBC_BROWSER").unwrap_or_default().as_ref())
    }
}

/// The executable that `WBC_BROWSER` names, or else the first one found on the path or in the usual places.
pub fn find_browser(brand: Brand, headed: bool) -> Result<PathBuf, BrowserError> {
    // One variable serves both, and the executable's name says which it is for.
    let is_of_brand = |chosen: &std::ffi::OsString| !chosen.is_empty() && Brand::of(chosen.as_ref()) == brand;
    if let Some(chosen) = env::var_os("WBC_BROWSER").filter(is_of_brand) {
        return Ok(chosen.into());
    } else if brand == Brand::Firefox {
        return FIREFOXES.iter().find_map(|candidate| which::which(candidate).ok()).ok_or(BrowserError::NoFirefox);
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

pub fn has_display() -> bool {
    let is_set = |name: &&str| env::var_os(name).is_some_and(|value| !value.is_empty());
    !cfg!(target_os = "linux") || ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(is_set)
}
