//! The site, as a client on a bare socket sees it.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use wbc_corpus::{Reply, Site};

const PATIENCE: Duration = Duration::from_secs(10);

fn send(site: &Site, method: &str, target: &str, body: &str) -> TcpStream {
    let host = site.origin().trim_start_matches("http://");
    let mut socket = TcpStream::connect(host).unwrap();
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    let head = format!("host: {host}\r\nconnection: close\r\ncontent-length: {}", body.len());
    socket.write_all(format!("{method} {target} HTTP/1.1\r\n{head}\r\n\r\n{body}").as_bytes()).unwrap();
    socket
}

fn exchange(site: &Site, method: &str, target: &str, body: &str) -> String {
    let mut response = String::new();
    send(site, method, target, body).read_to_string(&mut response).unwrap();
    response
}

fn get(site: &Site, target: &str) -> String {
    exchange(site, "GET", target, "")
}

fn writes(site: &Site) -> Vec<String> {
    site.writes().iter().map(ToString::to_string).collect()
}

#[test]
fn a_search_is_a_write_that_redirects_to_its_results() {
    let site = Site::start().unwrap();
    let redirect = exchange(&site, "POST", "/search", "query=Enamel+kettle");
    assert!(redirect.starts_with("HTTP/1.1 303"), "{redirect}");
    assert!(redirect.contains("location: /results?query=Enamel%20kettle\r\n"), "{redirect}");

    let results = get(&site, "/results?query=Enamel%20kettle");
    assert!(results.contains("cache-control: no-store"), "{results}");
    assert!(results.contains("/products/enamel-kettle") && !results.contains("teapot"), "{results}");
    assert_eq!(writes(&site), ["POST /search query=Enamel+kettle"]);
    assert_eq!(site.views(), ["/results?query=Enamel%20kettle"]);
}

#[test]
fn a_route_replaces_a_page_and_escapes_the_fields_it_shows() {
    let site = Site::start().unwrap();
    site.get("/catalog", Reply::html("<p>{{note}}|{{absent}}</p>").status(418).header("cache-control", "private"));
    let response = get(&site, "/catalog?note=%3Cb%3E%26");
    assert!(response.starts_with("HTTP/1.1 418") && !response.contains("no-store"), "{response}");
    assert!(response.ends_with("<p>&lt;b&gt;&amp;|</p>"), "{response}");
}

#[test]
fn every_method_but_get_and_head_is_a_write() {
    let site = Site::start().unwrap();
    site.post("/note", Reply::text("text/plain", "{{kept}}"));
    assert!(exchange(&site, "PUT", "/note?draft=1", "kept=no").ends_with("{{kept}}"));
    assert!(exchange(&site, "DELETE", "/unrouted", "").contains("<h1>Saved</h1>"));
    assert!(exchange(&site, "HEAD", "/unrouted", "").starts_with("HTTP/1.1 404"));
    assert!(get(&site, "/favicon.ico").starts_with("HTTP/1.1 204"));
    assert_eq!(writes(&site), ["PUT /note kept=no", "DELETE /unrouted"]);
    assert!(site.views().is_empty());
}

#[test]
fn a_write_is_logged_before_its_delay_and_does_not_hold_up_the_drop() {
    let started = Instant::now();
    let site = Site::start().unwrap();
    site.post("/slow", Reply::html("late").delay(PATIENCE * 2));
    let _pending = send(&site, "POST", "/slow", "a=1");
    assert!(site.wait_for_writes(1, PATIENCE));
    assert!(!site.wait_for_writes(2, Duration::from_millis(10)));

    let host = site.origin().replace("http://", "");
    drop(site);
    assert!(started.elapsed() < PATIENCE);
    assert!(TcpStream::connect(host).is_err());
}

#[test]
fn hanging_up_logs_the_write_and_sends_nothing() {
    let site = Site::start().unwrap();
    site.post("/pay", Reply::hang_up());
    assert_eq!(exchange(&site, "POST", "/pay", "amount=3"), "");
    assert_eq!(writes(&site), ["POST /pay amount=3"]);
}

#[test]
fn a_short_password_returns_to_the_form_with_an_alert() {
    let site = Site::start().unwrap();
    assert!(exchange(&site, "POST", "/sign-in", "account=a&password=short").contains("<p role=\"alert\">"));
    assert!(exchange(&site, "POST", "/sign-in", "account=a&password=long-enough").contains("location: /account"));
}

#[test]
fn a_reset_clears_the_log_and_restores_the_records() {
    let site = Site::start().unwrap();
    exchange(&site, "POST", "/suppliers/4101", "depot=East+Dock");
    exchange(&site, "POST", "/suppliers/4102/delete", "");
    let table = get(&site, "/suppliers");
    assert!(table.contains("East Dock") && !table.contains("Blue Heron"), "{table}");
    assert!(get(&site, "/__log").contains(r#"{"method":"POST","path":"/suppliers/4101","body":"depot=East+Dock"}"#));

    exchange(&site, "POST", "/__reset", "");
    assert!(get(&site, "/__log").ends_with(r#"{"writes":[],"views":[]}"#));
    assert!(get(&site, "/suppliers").contains("Blue Heron"));
}

#[test]
fn routes_sent_as_json_replace_the_earlier_ones() {
    let site = Site::start().unwrap();
    site.get("/earlier", Reply::html("earlier"));
    let routes = r#"{"GET /note": {"html": "{{text}}", "status": 410, "headers": {"x-kind": "note"}},
                     "POST /note": {"redirect": "/note?text={{text}}", "delayMs": 1}}"#;
    assert!(exchange(&site, "POST", "/__routes", routes).starts_with("HTTP/1.1 204"));

    assert!(get(&site, "/earlier").starts_with("HTTP/1.1 404"));
    let note = get(&site, "/note?text=hello");
    assert!(note.starts_with("HTTP/1.1 410") && note.contains("x-kind: note") && note.ends_with("hello"), "{note}");
    assert!(exchange(&site, "POST", "/note", "text=hello").contains("location: /note?text=hello"));
    assert_eq!(writes(&site), ["POST /note text=hello"]);
}

#[test]
fn bad_routes_are_refused_and_change_nothing() {
    let site = Site::start().unwrap();
    site.get("/kept", Reply::html("kept"));
    for routes in [
        r#"{"/a": {"html": ""}}"#,
        r#"{"GET /a": {}}"#,
        r#"{"GET /a": {"html": "", "hangUp": true}}"#,
        r#"{"GET /a": {"html": "", "delay": 1}}"#,
        r#"{"GET /a": {"html": "", "status": 7}}"#,
        r#"{"GET /a": {"html": "", "headers": {"a b": ""}}}"#,
        r#"{"GET /a": {"redirect": "\n"}}"#,
    ] {
        assert!(exchange(&site, "POST", "/__routes", routes).starts_with("HTTP/1.1 400"), "{routes}");
    }
    assert!(get(&site, "/kept").ends_with("kept"));
}

#[tokio::test]
async fn the_site_starts_and_stops_inside_another_runtime() {
    assert!(get(&Site::start().unwrap(), "/").contains("location: /catalog"));
}
