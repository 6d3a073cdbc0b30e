//! Answers requests: the site's own endpoints, then a test's routes, then the built-in pages.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, Method, Uri};
use axum::response::Response;
use axum::serve::ListenerExt;
use tokio::net::TcpListener;

use crate::log::Log;
use crate::pages::Shop;
use crate::reply::Reply;
use crate::request::Request;
use crate::routes::Routes;

#[derive(Default)]
pub(crate) struct Server {
    pub log: Log,
    pub routes: Mutex<Routes>,
    shop: Mutex<Shop>,
}

impl Server {
    pub async fn serve(self: Arc<Self>, listener: TcpListener) {
        // A socket that refuses the option is already closed, and its first read says so.
        let listener = listener.tap_io(|socket| drop(socket.set_nodelay(true)));
        let router = Router::new().fallback(handle).layer(DefaultBodyLimit::disable()).with_state(self);
        axum::serve(listener, router).await.expect("the accept loop retries every error");
    }

    fn reply_to(&self, request: &Request) -> Reply {
        // These stay out of the log, which holds only what a page or a run asked for.
        match (request.is_write(), request.path()) {
            (false, "/favicon.ico") => Reply::text("image/x-icon", "").status(204),
            (false, "/__log") => Reply::text("application/json", serde_json::json!(self.log.entries()).to_string()),
            (true, "/__reset") => {
                self.log.clear();
                *self.shop.lock().unwrap() = Shop::default();
                Reply::text("text/plain", "").status(204)
            }
            (true, "/__routes") => match Routes::from_json(&request.body) {
                Ok(routes) => {
                    *self.routes.lock().unwrap() = routes;
                    Reply::text("text/plain", "").status(204)
                }
                Err(error) => Reply::text("text/plain", error.to_string()).status(400),
            },
            (is_write, path) => {
                self.log.record(request);
                let routes = self.routes.lock().unwrap();
                let added = if is_write { &routes.writes } else { &routes.reads }.get(path).cloned();
                added.unwrap_or_else(|| self.shop.lock().unwrap().reply_to(request))
            }
        }
    }
}

async fn handle(
    State(server): State<Arc<Server>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let request = Request::new(method, uri, &headers, &body);
    server.reply_to(&request).answer(&request).await
}
