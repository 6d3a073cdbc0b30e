//! One request of `fetch_url`. A redirect is another request, which passes the rules and the gates by itself.

use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use reqwest::header::{CONTENT_TYPE, COOKIE, LOCATION};
use reqwest::{Client, Method, redirect};
use url::Url;
use wbc_engine::Cookie;

use crate::addresses::{self, Barred};

const LIMIT: Duration = Duration::from_secs(30);
const MOST_BYTES: usize = 2 << 20;
const MOST_REDIRECTS: u32 = 10;

#[derive(Clone)]
pub(crate) struct Request {
    pub method: Method,
    pub url: Url,
    pub body: Option<String>,
    pub content_type: Option<String>,
    pub redirects: u32,
}

pub(crate) struct Response {
    pub status: u16,
    pub location: Option<Url>,
    pub is_markup: bool,
    /// Cut at a limit.
    pub body: String,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum FetchError {
    #[error(transparent)]
    Barred(#[from] Barred),
    #[error("the host's name cannot be resolved")]
    Unresolved,
    #[error("no connection could be made, so nothing was sent")]
    NotSent,
    #[error("no answer came; the request may have taken effect")]
    Unanswered,
}

impl Request {
    pub async fn send(&self, cookies: &[Cookie], allows_local: bool) -> Result<Response, FetchError> {
        addresses::check(&self.url, &[], allows_local)?;
        let url = self.url.clone();
        let sockets = tokio::task::spawn_blocking(move || url.socket_addrs(|| None)).await;
        let sockets: Vec<SocketAddr> = sockets.ok().and_then(Result::ok).ok_or(FetchError::Unresolved)?;
        addresses::check(&self.url, &sockets.iter().map(SocketAddr::ip).collect::<Vec<IpAddr>>(), allows_local)?;
        // It connects to the addresses that were checked: no second look-up, no proxy, and no second attempt.
        let host = self.url.host_str().unwrap_or_default();
        let client = Client::builder().resolve_to_addrs(host, &sockets).no_proxy().redirect(redirect::Policy::none());
        let client = client.retry(reqwest::retry::never()).timeout(LIMIT).build().map_err(|_| FetchError::NotSent)?;
        let mut request = client.request(self.method.clone(), self.url.clone());
        let pairs: Vec<String> = cookies
            .iter()
            .filter(|cookie| self.gets(cookie))
            .map(|cookie| format!("{}={}", cookie.name, cookie.value))
            .collect();
        if !pairs.is_empty() {
            request = request.header(COOKIE, pairs.join("; "));
        }
        if let Some(body) = &self.body {
            request = request
                .header(CONTENT_TYPE, self.content_type.as_deref().unwrap_or("application/json"))
                .body(body.clone());
        }
        let unsent = |error: reqwest::Error| {
            if error.is_connect() || error.is_builder() { FetchError::NotSent } else { FetchError::Unanswered }
        };
        let mut response = request.send().await.map_err(unsent)?;
        let header = |name| response.headers().get(name)?.to_str().ok();
        let location = header(LOCATION)
            .filter(|_| response.status().is_redirection())
            .and_then(|location| self.url.join(location).ok());
        let (is_markup, mut body) = (header(CONTENT_TYPE).is_some_and(|kind| kind.contains("html")), Vec::new());
        while let Some(part) = response.chunk().await.ok().flatten().filter(|_| body.len() < MOST_BYTES) {
            body.extend(part);
        }
        Ok(Response {
            status: response.status().as_u16(),
            location,
            is_markup,
            body: String::from_utf8_lossy(&body).into_owned(),
        })
    }

    /// A write's redirect is not followed: the model must hear that the write itself was answered.
    pub fn redirected(&self, response: &Response) -> Option<Self> {
        let url = response.location.clone().filter(|_| self.method.is_safe() && self.redirects < MOST_REDIRECTS)?;
        Some(Self { url, redirects: self.redirects + 1, ..self.clone() })
    }

    fn gets(&self, cookie: &Cookie) -> bool {
        let rest = self.url.path().strip_prefix(cookie.path.trim_end_matches('/'));
        cookie.goes_to(self.url.host_str().unwrap_or_default())
            && (!cookie.secure || self.url.scheme() == "https")
            && rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }
}
