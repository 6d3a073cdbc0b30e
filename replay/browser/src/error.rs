use std::io;
use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum BrowserError {
    #[error("no Chrome, Chromium or Edge was found; {INSTALL}, or set WBC_BROWSER to a browser's executable")]
    NotFound,
    #[error("Firefox was not found; install it, or set WBC_BROWSER to its executable")]
    NoFirefox,
    #[error("Firefox cannot {what}, which {step} needs; use Chromium for this workflow")]
    NotInFirefox { step: String, what: &'static str },
    #[error("cannot start {}: {source}", .executable.display())]
    Start { executable: PathBuf, source: io::Error },
    #[error("{} quit as it started{last_words}", .executable.display())]
    QuitAtStart { executable: PathBuf, last_words: String },
    #[error("there is no display to show a browser on; attach to one that runs elsewhere with --cdp")]
    NoDisplay,
    #[error("cannot attach to the browser: {0}; it must run with --remote-debugging-port")]
    Attach(String),
    #[error("the browser closed or crashed")]
    Closed,
    #[error("the tab was closed or crashed")]
    TabGone,
    #[error("the browser did not answer in time")]
    Silent,
    #[error("the browser refused {method}: {message}")]
    Refused { method: String, message: String },
    #[error("the browser's answer was not understood: {0}")]
    Garbled(String),
    #[error("cannot restore the profile's storage for {0}")]
    Storage(String),
    #[error("cannot save a download: {0}")]
    Download(#[source] io::Error),
}

impl BrowserError {
    /// Whether its text has nothing from a page, a file or the browser.
    pub fn has_fixed_wording(&self) -> bool {
        matches!(self, Self::NotFound | Self::NoFirefox | Self::NoDisplay | Self::Closed | Self::TabGone | Self::Silent)
    }
}

const INSTALL: &str = if cfg!(target_os = "macos") {
    "install one with `brew install --cask google-chrome`"
} else if cfg!(windows) {
    "install one with `winget install Google.Chrome`"
} else {
    "install one with `sudo apt install chromium` or `sudo dnf install chromium`"
};
