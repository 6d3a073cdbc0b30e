//! Cookies to and from the protocol's form.

use serde_json::{Value, json};

use crate::Cookie;
use crate::protocol::text;

pub(super) fn partition(context: Option<&str>) -> Value {
    json!({"type": "storageKey", "userContext": context.unwrap_or("default")})
}

pub(super) fn read(cookie: &Value) -> Cookie {
    let same_site = ["Strict", "Lax", "None"].into_iter().find(|policy| cookie["sameSite"] == policy.to_lowercase());
    Cookie {
        name: text(&cookie["name"]),
        value: text(&cookie["value"]["value"]),
        domain: text(&cookie["domain"]),
        path: text(&cookie["path"]),
        expires: cookie["expiry"].as_f64().unwrap_or(-1.0),
        http_only: cookie["httpOnly"] == true,
        secure: cookie["secure"] == true,
        same_site: same_site.map(str::to_owned),
        partition_key: None,
    }
}

pub(super) fn written(cookie: &Cookie) -> Value {
    let mut written = json!({
        "name": cookie.name, "value": {"type": "string", "value": cookie.value}, "domain": cookie.domain,
        "path": cookie.path, "httpOnly": cookie.http_only, "secure": cookie.secure,
    });
    if let Some(policy) = cookie.same_site_policy() {
        written["sameSite"] = json!(policy.to_lowercase());
    }
    if cookie.expires >= 0.0 {
        written["expiry"] = json!(cookie.expires as u64);
    }
    written
}
