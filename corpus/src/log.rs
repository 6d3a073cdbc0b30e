//! What the server has received.

use std::fmt;
use std::sync::{Condvar, Mutex};
use std::time::Duration;

use serde::Serialize;

use crate::request::Request;

/// A request that was neither `GET` nor `HEAD`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Write {
    /// In upper case.
    pub method: String,
    /// Without the query.
    pub path: String,
    /// As it was sent; bytes that are not UTF-8 are replaced.
    pub body: String,
}

impl fmt::Display for Write {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.method, self.path)?;
        if self.body.is_empty() { Ok(()) } else { write!(f, " {}", self.body) }
    }
}

#[derive(Clone, Default, Serialize)]
pub(crate) struct Entries {
    pub writes: Vec<Write>,
    pub views: Vec<String>,
}

#[derive(Default)]
pub(crate) struct Log {
    entries: Mutex<Entries>,
    write_arrived: Condvar,
}

impl Log {
    pub fn record(&self, request: &Request) {
        let mut entries = self.entries.lock().unwrap();
        if request.is_write() {
            entries.writes.push(Write {
                method: request.method.to_string(),
                path: request.path().to_owned(),
                body: request.body.clone(),
            });
            self.write_arrived.notify_all();
        } else if request.method == "GET" {
            entries.views.push(request.path_and_query().to_owned());
        }
    }

    pub fn entries(&self) -> Entries {
        self.entries.lock().unwrap().clone()
    }

    pub fn clear(&self) {
        *self.entries.lock().unwrap() = Entries::default();
    }

    pub fn wait_for_writes(&self, count: usize, timeout: Duration) -> bool {
        let entries = self.entries.lock().unwrap();
        let too_few = |entries: &mut Entries| entries.writes.len() < count;
        !self.write_arrived.wait_timeout_while(entries, timeout, too_few).unwrap().1.timed_out()
    }
}
