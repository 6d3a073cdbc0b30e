//! A request that has been read to its end.

use axum::http::header::COOKIE;
use axum::http::{HeaderMap, Method, Uri};
use url::form_urlencoded;

pub(crate) struct Request {
    pub method: Method,
    pub body: String,
    uri: Uri,
    cookies: String,
}

impl Request {
    pub fn new(method: Method, uri: Uri, headers: &HeaderMap, body: &[u8]) -> Self {
        let cookies = headers.get(COOKIE).and_then(|cookies| cookies.to_str().ok()).unwrap_or_default().to_owned();
        Self { method, uri, cookies, body: String::from_utf8_lossy(body).into_owned() }
    }

    pub fn is_write(&self) -> bool {
        !matches!(self.method, Method::GET | Method::HEAD)
    }

    pub fn path(&self) -> &str {
        self.uri.path()
    }

    pub fn path_and_query(&self) -> &str {
        self.uri.path_and_query().map_or("/", |target| target.as_str())
    }

    /// The form field of that name, else the query field, else the cookie, else nothing.
    pub fn field(&self, name: &str) -> String {
        [self.body.as_str(), self.uri.query().unwrap_or_default()]
            .into_iter()
            .chain(self.cookies.split("; "))
            .flat_map(|encoded| form_urlencoded::parse(encoded.as_bytes()))
            .find_map(|(key, value)| (key == name).then(|| value.into_owned()))
            .unwrap_or_default()
    }
}
