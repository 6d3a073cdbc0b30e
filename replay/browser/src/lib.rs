//! Browser drivers. They report facts and send input; what to do is decided in `wbc-machine`.
//!
//! One [`Driver`] serves every browser. Only the wording of commands and events differs, behind `Protocol`.

mod browser;
mod chromium;
mod discover;
mod downloads;
mod driver;
mod error;
mod firefox;
mod process;
mod protocol;
mod record;
mod script;
mod sign_in;
mod transport;

pub use self::browser::{Brand, Browser, Launch, Place, Purpose};
pub use self::discover::{find_browser, has_display};
pub use self::driver::{Camera, Driver, Region, Screenshot};
pub use self::error::BrowserError;
pub use self::protocol::Shot;
pub use self::record::Recording;
pub use self::sign_in::{Cookie, SignIn, SiteStorage};

/// How long a browser may take over something that does not depend on a page.
const ANSWER_LIMIT: std::time::Duration = std::time::Duration::from_secs(30);

async fn in_time<T>(answer: impl Future<Output = Result<T, BrowserError>>) -> Result<T, BrowserError> {
    tokio::time::timeout(ANSWER_LIMIT, answer).await.map_err(|_| BrowserError::Silent)?
}
