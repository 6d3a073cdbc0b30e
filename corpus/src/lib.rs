//! The test site and sample traces.
//!
//! A run is judged by what the server received, so [`Site`] logs every write.

mod log;
mod pages;
mod reply;
mod request;
mod routes;
mod server;
mod site;
mod template;
pub mod traces;

pub use log::Write;
pub use reply::Reply;
pub use site::Site;
