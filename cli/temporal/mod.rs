//! A batch's rows on many machines. Temporal queues them, and tries a row again when its worker has vanished.
//!
//! What keeps that from repeating a write is a marker: a second Temporal workflow, whose id only one attempt can take.

mod definitions;
mod envelope;
pub mod submit;
pub mod worker;

use clap::Args;
use temporalio_client::{Client, ClientOptions, Connection, ConnectionOptions, TlsOptions};
use url::Url;

use crate::failure::Failure;

#[derive(Args)]
#[command(next_help_heading = "Many machines (with WBC_TEMPORAL_KEY)")]
pub struct TemporalArgs {
    /// The Temporal server, as HOST:PORT, or with https:// for TLS
    #[arg(long, value_name = "ADDR", value_parser = address)]
    pub temporal: Option<Url>,
    /// Its namespace
    #[arg(long, value_name = "NAME", default_value = "default", requires = "temporal")]
    namespace: String,
    /// The task queue that batches and their workers share
    #[arg(long, value_name = "NAME", default_value = "wbc", requires = "temporal")]
    queue: String,
}

fn address(text: &str) -> Result<Url, &'static str> {
    let whole = if text.contains("://") { text.to_owned() } else { format!("http://{text}") };
    wbc_compiler::scope::web_url(&whole).ok_or("expected an address such as 127.0.0.1:7233")
}

impl TemporalArgs {
    fn address(&self) -> Result<&Url, Failure> {
        self.temporal.as_ref().ok_or_else(|| Failure::usage("name the server with --temporal ADDR"))
    }

    async fn connect(&self) -> Result<Client, Failure> {
        let address = self.address()?;
        let failed = |error: &(dyn std::error::Error + 'static)| {
            let cause = wbc_agent::model::root_cause(error);
            Failure::environment(format_args!("cannot reach Temporal at {address}: {cause}"))
        };
        let options = ConnectionOptions::new(address.clone())
            .identity(format!("wbc-{}", std::process::id()))
            .maybe_tls_options((address.scheme() == "https").then(TlsOptions::default))
            .maybe_api_key(std::env::var("WBC_TEMPORAL_API_KEY").ok());
        let connection = Connection::connect(options.build()).await.map_err(|error| failed(&error))?;
        Client::new(connection, ClientOptions::new(&self.namespace).build()).map_err(|error| failed(&error))
    }
}
