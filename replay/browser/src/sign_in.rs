//! What keeps a browser signed in, in the shape of Playwright's storage-state files.

use serde::{Deserialize, Serialize};

/// It holds session tokens, so it has no `Debug`.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(expecting = "an object with \"cookies\" and \"origins\"")]
pub struct SignIn {
    pub cookies: Vec<Cookie>,
    #[serde(default)]
    pub origins: Vec<SiteStorage>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a cookie")]
pub struct Cookie {
    pub name: String,
    pub value: String,
    /// With a dot first if subdomains get it too.
    pub domain: String,
    pub path: String,
    /// Unix seconds; below zero for a cookie that ends with the session.
    #[serde(default = "with_the_session")]
    pub expires: f64,
    #[serde(default)]
    pub http_only: bool,
    #[serde(default)]
    pub secure: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub same_site: Option<String>,
    /// Chromium's object, or Playwright's top-level site.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub partition_key: Option<serde_json::Value>,
}

fn with_the_session() -> f64 {
    -1.0
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an origin and its storage")]
pub struct SiteStorage {
    pub origin: String,
    #[serde(default)]
    pub local_storage: Vec<Item>,
    #[serde(default)]
    pub session_storage: Vec<Item>,
    /// Playwright can save these too. They are not restored.
    #[serde(rename = "indexedDB", default, skip_serializing)]
    pub databases: Vec<serde_json::Value>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub name: String,
    pub value: String,
}

impl Cookie {
    pub fn goes_to(&self, host: &str) -> bool {
        match self.domain.strip_prefix('.') {
            Some(parent) => host == parent || host.ends_with(&self.domain),
            None => host == self.domain,
        }
    }

    /// Firefox says "None" of a cookie that says nothing, and browsers drop such a cookie unless it is secure.
    pub(crate) fn same_site_policy(&self) -> Option<&str> {
        self.same_site.as_deref().filter(|policy| self.secure || *policy != "None")
    }

    fn is_same_as(&self, other: &Self) -> bool {
        (&self.name, &self.domain, &self.path, &self.partition_key)
            == (&other.name, &other.domain, &other.path, &other.partition_key)
    }
}

impl SiteStorage {
    pub fn is_empty(&self) -> bool {
        self.local_storage.is_empty() && self.session_storage.is_empty()
    }
}

impl SignIn {
    /// Takes the new values of the cookies that it has, and says whether any changed. What else a run left behind,
    /// such as a basket, stays out of the next run.
    pub fn renew(&mut self, cookies: &[Cookie]) -> bool {
        let before = self.cookies.clone();
        for kept in &mut self.cookies {
            if let Some(now) = cookies.iter().find(|now| now.is_same_as(kept)) {
                kept.clone_from(now);
            }
        }
        self.cookies != before
    }

    /// The hosts that it holds something for.
    pub fn hosts(&self) -> std::collections::BTreeSet<String> {
        let of_storage =
            self.origins.iter().filter_map(|site| Some(url::Url::parse(&site.origin).ok()?.host()?.to_string()));
        self.cookies.iter().map(|cookie| cookie.domain.trim_start_matches('.').to_owned()).chain(of_storage).collect()
    }
}
