//! Signing in. Any account will do, so that a replay can use values of its own.

use super::layout::page;
use crate::reply::Reply;
use crate::request::Request;

const FORM: &str = include_str!("../../site/sign-in.html");
const SHORTEST_PASSWORD: usize = 8;

pub(super) fn sign_in_form() -> Reply {
    page("Sign in", FORM)
}

/// A refusal is the same form with an alert and status 200, which only the page's content tells from success.
pub(super) fn sign_in(request: &Request) -> Reply {
    if request.field("account").is_empty() || request.field("password").chars().count() < SHORTEST_PASSWORD {
        return page("Sign in", &format!("<p role=\"alert\">Those details were not accepted.</p>\n{FORM}"));
    }
    Reply::redirect("/account")
}

pub(super) fn overview() -> Reply {
    page("Trade desk", "<p role=\"status\">You are signed in.</p>")
}
