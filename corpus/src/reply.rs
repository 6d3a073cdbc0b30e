//! An answer, described as data.

use std::io;
use std::thread;
use std::time::{Duration, Instant};

use axum::body::{Body, Bytes};
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, LOCATION};
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode};
use axum::response::Response;
use futures_util::stream;

use crate::request::Request;
use crate::template::{encode_url, escape_html, fill};

pub(crate) const HTML: &str = "text/html; charset=utf-8";
/// How late tokio's timer may fire: it rounds up both the deadline and its own wait to a millisecond.
const TIMER_SLACK: Duration = Duration::from_millis(2);

/// What a route answers.
///
/// The builders panic on a status or header that HTTP cannot carry: that is a mistake in the test.
#[derive(Clone, Debug)]
#[must_use]
pub struct Reply {
    content: Content,
    status: StatusCode,
    headers: HeaderMap,
    delay: Duration,
}

#[derive(Clone, Debug)]
enum Content {
    Template(String),
    Verbatim(String),
    Redirect(String),
    HangUp,
}

impl Reply {
    /// A page. `{{name}}` becomes the request's form field, query field or cookie, HTML-escaped; an absent field is empty.
    pub fn html(body: impl Into<String>) -> Self {
        Self::new(Content::Template(body.into())).header(CONTENT_TYPE, HTML)
    }

    /// A 303. `{{name}}` becomes the request's form or query field, URL-encoded.
    pub fn redirect(location: impl Into<String>) -> Self {
        Self::new(Content::Redirect(location.into())).status(303)
    }

    /// A body that is sent as it is.
    pub fn text(content_type: impl AsRef<str>, body: impl Into<String>) -> Self {
        Self::new(Content::Verbatim(body.into())).header(CONTENT_TYPE, content_type)
    }

    /// Drops the connection after reading the request, without a byte in answer.
    pub fn hang_up() -> Self {
        Self::new(Content::HangUp)
    }

    /// Replaces the status.
    pub fn status(mut self, status: u16) -> Self {
        self.status = StatusCode::from_u16(status).expect("a status has three digits");
        self
    }

    /// Holds the answer back. The request is logged first.
    pub fn delay(mut self, delay: Duration) -> Self {
        self.delay = delay;
        self
    }

    /// Sets a header, replacing any of that name.
    pub fn header(mut self, name: impl AsRef<str>, value: impl AsRef<str>) -> Self {
        let name = HeaderName::try_from(name.as_ref()).expect("a valid header name");
        self.headers.insert(name, HeaderValue::try_from(value.as_ref()).expect("a valid header value"));
        self
    }

    fn new(content: Content) -> Self {
        Self { content, status: StatusCode::OK, headers: HeaderMap::new(), delay: Duration::ZERO }
            .header(CACHE_CONTROL, "no-store")
    }

    pub(crate) async fn answer(mut self, request: &Request) -> Response {
        if !self.delay.is_zero() {
            sleep_precisely(self.delay).await;
        }
        let body = match self.content {
            Content::Template(template) => fill(&template, |name| escape_html(&request.field(name))).into(),
            Content::Verbatim(text) => text.into(),
            Content::Redirect(template) => {
                let location = fill(&template, |name| encode_url(&request.field(name)));
                self.headers.insert(LOCATION, HeaderValue::try_from(location).expect("a valid location"));
                Body::empty()
            }
            // When a body fails at once, the connection is closed before the head has been flushed.
            Content::HangUp => Body::from_stream(stream::iter([Err::<Bytes, _>(io::Error::other("hang up"))])),
        };
        let mut response = Response::new(body);
        *response.status_mut() = self.status;
        *response.headers_mut() = self.headers;
        response
    }
}

/// A thread sleeps precisely, but would hold up the site's shutdown, so it takes only the last stretch.
async fn sleep_precisely(delay: Duration) {
    let began = Instant::now();
    tokio::time::sleep(delay.saturating_sub(TIMER_SLACK)).await;
    let last_stretch = tokio::task::spawn_blocking(move || thread::sleep(delay.saturating_sub(began.elapsed())));
    // This fails only when the site is shutting down.
    let _ = last_stretch.await;
}
