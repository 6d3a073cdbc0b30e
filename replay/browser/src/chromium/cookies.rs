//! Cookies as the protocol wants them.

use chromiumoxide_cdp::cdp::browser_protocol::network;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::Cookie;

#[derive(Deserialize)]
pub(super) struct Cookies {
    pub cookies: Vec<Cookie>,
}

pub(super) fn parameter(cookie: &Cookie) -> network::CookieParam {
    let partition = cookie.partition_key.clone().map(|key| match key {
        Value::String(site) => json!({"topLevelSite": site, "hasCrossSiteAncestor": true}),
        whole => whole,
    });
    network::CookieParam {
        domain: Some(cookie.domain.clone()),
        path: Some(cookie.path.clone()),
        secure: Some(cookie.secure),
        http_only: Some(cookie.http_only),
        same_site: cookie.same_site_policy().and_then(|policy| policy.parse().ok()),
        expires: (cookie.expires >= 0.0).then(|| network::TimeSinceEpoch::new(cookie.expires)),
        partition_key: partition.and_then(|key| serde_json::from_value(key).ok()),
        ..network::CookieParam::new(&cookie.name, &cookie.value)
    }
}
