//! Answers requests: the site's own endpoints, then a test's routes, then the built-in pages.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{Method, Uri};
use axum::response::Response;
use axum::serve::ListenerExt;
use tokio::net::TcpListener;

use crate::log::Log;
use crate::pages::Shop;
use crate::reply::Reply;
use crate::request::Request;

type Routes = Mutex<HashMap<String, Reply>>;

#[derive(Default)]
pub(crate) struct Server {
    pub log: Log,
    pub read_routes: Routes,
    pub write_routes: Routes,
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
        // These three stay out of the log, which holds only what a page or a run asked for.
        match (request.is_write(), request.path()) {
            (false, "/favicon.ico") => Reply::text("image/x-icon", "").status(204),
            (false, "/__log") => Reply::text("application/json", serde_json::json!(self.log.entries()).to_string()),
            (true, "/__reset") => {
                self.log.clear();
                *self.shop.lock().unwrap() = Shop::default();
                Reply::text("text/plain", "").status(204)
            }
            (is_write, path) => {
                self.log.record(request);
                let routes = if is_write { &self.write_routes } else { &self.read_routes };
                let added = routes.lock().unwrap().get(path).cloned();
                added.unwrap_or_else(|| self.shop.lock().unwrap().reply_to(request))
            }
        }
    }
}

async fn handle(State(server): State<Arc<Server>>, method: Method, uri: Uri, body: Bytes) -> Response {
    let request = Request::new(method, uri, &body);
    server.reply_to(&request).answer(&request).await
}
