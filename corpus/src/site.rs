//! The synchronous handle on a running site.

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use tokio::sync::Notify;

use crate::log::Write;
use crate::reply::Reply;
use crate::server::Server;

/// A web site on 127.0.0.1, served from its own thread until it is dropped.
pub struct Site {
    origin: String,
    server: Arc<Server>,
    stop: Arc<Notify>,
    thread: Option<JoinHandle<()>>,
}

impl Site {
    /// Serves on a free port.
    pub fn start() -> io::Result<Self> {
        Self::start_on(0)
    }

    /// Serves on `port`. Connections are accepted from the moment this returns.
    pub fn start_on(port: u16) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        listener.set_nonblocking(true)?;
        let origin = format!("http://{}", listener.local_addr()?);

        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let server = Arc::<Server>::default();
        let listener = {
            let _context = runtime.enter();
            tokio::net::TcpListener::from_std(listener)
        };
        let listener = match listener {
            Ok(listener) => listener,
            Err(error) => {
                // A plain drop would panic if the caller is itself async.
                runtime.shutdown_background();
                return Err(error);
            }
        };
        runtime.spawn(Arc::clone(&server).serve(listener));

        let stop = Arc::new(Notify::new());
        let stopped = Arc::clone(&stop);
        // The runtime ends with the thread, and takes open connections and delayed replies with it.
        let thread = thread::Builder::new().name("site".into()).spawn(move || runtime.block_on(stopped.notified()))?;
        Ok(Self { origin, server, stop, thread: Some(thread) })
    }

    /// `http://127.0.0.1:PORT`.
    pub fn origin(&self) -> &str {
        &self.origin
    }

    /// The address of `path`, which starts with a slash.
    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.origin)
    }

    /// Adds or replaces the answer to a `GET` or `HEAD` of `path`, whatever its query.
    pub fn get(&self, path: &str, reply: Reply) {
        self.server.routes.lock().unwrap().reads.insert(path.to_owned(), reply);
    }

    /// Adds or replaces the answer to any write to `path`, whatever its query.
    pub fn post(&self, path: &str, reply: Reply) {
        self.server.routes.lock().unwrap().writes.insert(path.to_owned(), reply);
    }

    /// The writes so far, in order of arrival, answered or not.
    pub fn writes(&self) -> Vec<Write> {
        self.server.log.entries().writes
    }

    /// The path and query of each `GET` so far, the favicon aside.
    pub fn views(&self) -> Vec<String> {
        self.server.log.entries().views
    }

    /// Blocks until `count` writes in all have arrived, and says whether they did in time.
    pub fn wait_for_writes(&self, count: usize, timeout: Duration) -> bool {
        self.server.log.wait_for_writes(count, timeout)
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.stop.notify_one();
        if let Some(thread) = self.thread.take() {
            // Joined so that the port is free again. A panic there has already been printed.
            let _ = thread.join();
        }
    }
}
