//! Routes as JSON, for a client that is not written in Rust.

use std::collections::HashMap;
use std::error::Error;
use std::time::Duration;

use axum::http::{HeaderName, HeaderValue, StatusCode};
use serde::Deserialize;

use crate::reply::Reply;

/// Replies by path.
#[derive(Default)]
pub(crate) struct Routes {
    pub reads: HashMap<String, Reply>,
    pub writes: HashMap<String, Reply>,
}

impl Routes {
    /// Reads an object of `"GET /path"` or `"POST /path"` to a [`Description`].
    pub fn from_json(json: &str) -> Result<Self, Box<dyn Error>> {
        let mut routes = Self::default();
        for (route, description) in serde_json::from_str::<HashMap<String, Description>>(json)? {
            let (replies, path) = match route.split_once(' ') {
                Some(("GET", path)) => (&mut routes.reads, path),
                Some(("POST", path)) => (&mut routes.writes, path),
                _ => return Err(format!("{route}: a route starts with GET or POST").into()),
            };
            replies.insert(path.to_owned(), description.into_reply().map_err(|error| format!("{route}: {error}"))?);
        }
        Ok(routes)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Description {
    html: Option<String>,
    text: Option<String>,
    redirect: Option<String>,
    hang_up: bool,
    status: Option<u16>,
    headers: HashMap<String, String>,
    delay_ms: u64,
}

impl Description {
    /// Checks first what the builders of [`Reply`] would panic on.
    fn into_reply(self) -> Result<Reply, Box<dyn Error>> {
        let mut reply = match (self.html, self.text, self.redirect, self.hang_up) {
            (Some(html), None, None, false) => Reply::html(html),
            (None, Some(text), None, false) => Reply::text("text/plain; charset=utf-8", text),
            (None, None, Some(location), false) => {
                HeaderValue::try_from(&location)?;
                Reply::redirect(location)
            }
            (None, None, None, true) => Reply::hang_up(),
            _ => return Err("give one of html, text, redirect and hangUp".into()),
        };
        if let Some(status) = self.status {
            StatusCode::from_u16(status)?;
            reply = reply.status(status);
        }
        for (name, value) in self.headers {
            HeaderName::try_from(&name)?;
            HeaderValue::try_from(&value)?;
            reply = reply.header(name, value);
        }
        Ok(reply.delay(Duration::from_millis(self.delay_ms)))
    }
}
