//! `wbc-site [PORT]`: prints the test site's origin and serves it until killed.

use std::process::ExitCode;
use std::{env, thread};

use wbc_corpus::Site;

fn main() -> ExitCode {
    let Ok(port) = env::args().nth(1).map_or(Ok(0), |port| port.parse()) else {
        eprintln!("usage: wbc-site [PORT]");
        return ExitCode::from(2);
    };
    match Site::start_on(port) {
        Ok(site) => {
            println!("{}", site.origin());
            loop {
                thread::park();
            }
        }
        Err(error) => {
            eprintln!("error: cannot listen on port {port}: {error}");
            ExitCode::FAILURE
        }
    }
}
