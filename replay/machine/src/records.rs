//! `:id` matches any record, so a run stays bound to the record that it has reached.

use std::collections::HashMap;

use url::Url;
use wbc_compiler::scope::{self, ANY_RECORD, Scope};

/// For each path that leads to records, the one that the run is on.
#[derive(Clone, Default)]
pub(crate) struct Records(HashMap<Vec<String>, String>);

/// A part of an address that may say which record a page is about.
pub struct Landmark {
    /// The path that leads to it, with the name of a query's field, or `#`.
    pub place: String,
    pub value: String,
}

/// The records of `url` at the places where `scope` has one, as far as both agree.
fn records(scope: &Scope, url: &Url) -> Vec<(Vec<String>, String)> {
    let segments = scope::segments(url);
    let shared = scope.parts().zip(&segments).take_while(|(saved, live)| *saved == ANY_RECORD || saved == live);
    let places = shared.enumerate().filter(|(_, (saved, _))| *saved == ANY_RECORD);
    places.map(|(index, (_, live))| (segments[..index].to_vec(), live.clone())).collect()
}

impl Records {
    pub fn bind(&mut self, scope: &Scope, url: &Url) {
        self.0.extend(records(scope, url));
    }

    /// The bound records, and the query and the fragment of the page that the run is on.
    pub fn landmarks(&self, page: Option<&Url>) -> Vec<Landmark> {
        let bound = self.0.iter().map(|(path, record)| Landmark { place: path.join("/"), value: record.clone() });
        let in_page = page.into_iter().flat_map(|url| {
            let fields = url.query_pairs().map(|(name, value)| (format!("?{name}"), value.into_owned()));
            let parts = fields.chain(url.fragment().map(|fragment| ("#".to_owned(), fragment.to_owned())));
            parts.map(|(part, value)| Landmark { place: scope::segments(url).join("/") + &part, value })
        });
        bound.chain(in_page).collect()
    }

    /// Whether the scope leaves no record open.
    pub fn fix(&self, scope: &Scope) -> bool {
        let mut path = Vec::new();
        scope.parts().all(|part| {
            let segment = if part == ANY_RECORD { self.0.get(&path).cloned() } else { Some(part.to_owned()) };
            segment.map(|segment| path.push(segment)).is_some()
        })
    }

    /// Whether the address is about no other record than the bound one.
    pub fn allow(&self, scope: &Scope, url: &Url) -> bool {
        // Many sites send /12 on to /12-its-title.
        let is = |bound: &str, live: &str| {
            live == bound
                || (bound.bytes().all(|byte| byte.is_ascii_digit())
                    && live.strip_prefix(bound).is_some_and(|rest| rest.starts_with('-')))
        };
        records(scope, url).iter().all(|(path, live)| self.0.get(path).is_none_or(|bound| is(bound, live)))
    }
}
