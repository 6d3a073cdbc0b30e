//! Trace and span ids. They are hashes of the recorded ids, so separate exports agree on them.

use sha2::{Digest, Sha256};

use crate::export::entry::Entry;

const TRACE_ID_DIGITS: usize = 32;
const SPAN_ID_DIGITS: usize = 16;

fn hash(text: String, digits: usize) -> String {
    hex::encode(&Sha256::digest(text)[..digits / 2])
}

pub(super) fn trace_of_run(run: &str) -> String {
    hash(format!("webbrain:{run}"), TRACE_ID_DIGITS)
}

pub(super) fn trace_of_session(session: &str) -> String {
    hash(format!("webbrain:session:{session}"), TRACE_ID_DIGITS)
}

pub(super) fn root_span(run: &str) -> String {
    hash(format!("webbrain:{run}:root"), SPAN_ID_DIGITS)
}

pub(super) fn span_in_session(run: &str) -> String {
    hash(format!("webbrain:run:{run}"), SPAN_ID_DIGITS)
}

pub(super) fn span_of_entry(run: &str, entry: &Entry) -> String {
    hash(format!("{run}:{}:{}", entry.kind_name, entry.seq), SPAN_ID_DIGITS)
}
