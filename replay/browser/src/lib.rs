//! Browser drivers. They report facts and send input; what to do is decided in `wbc-machine`.

mod chromium;
mod discover;
mod downloads;
mod error;
mod record;
mod script;
mod sign_in;

pub use self::chromium::{Browser, Driver, Launch, Purpose, Region, Screenshot};
pub use self::discover::find_browser;
pub use self::error::BrowserError;
pub use self::record::Recording;
pub use self::sign_in::{Cookie, SignIn, SiteStorage};
