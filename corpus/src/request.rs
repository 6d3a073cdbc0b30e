//! A request that has been read to its end.

use axum::http::{Method, Uri};
use url::form_urlencoded;

pub(crate) struct Request {
    pub method: Method,
    pub body: String,
    uri: Uri,
}

impl Request {
    pub fn new(method: Method, uri: Uri, body: &[u8]) -> Self {
        Self { method, uri, body: String::from_utf8_lossy(body).into_owned() }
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

    /// The form field of that name, else the query field, else nothing.
    pub fn field(&self, name: &str) -> String {
        [self.body.as_str(), self.uri.query().unwrap_or_default()]
            .into_iter()
            .flat_map(|encoded| form_urlencoded::parse(encoded.as_bytes()))
            .find_map(|(key, value)| (key == name).then(|| value.into_owned()))
            .unwrap_or_default()
    }
}
