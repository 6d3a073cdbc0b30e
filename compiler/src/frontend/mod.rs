//! Front ends turn a format into the IR and do nothing else.

pub mod devtools;
mod recorded;
mod selector;
mod webbrain;
mod webbrain_call;

use crate::ir::Ir;
use crate::trace::{Envelope, Trace};
use crate::{CompileError, Options, json};

pub(crate) fn read(text: &str, options: &Options) -> Result<Ir, CompileError> {
    let file: Envelope = json::parse(text)?;
    match file.schema.is_none() && file.steps.is_some() {
        true => devtools::read(text),
        false => webbrain::read(&Trace::open(file)?, options.run.as_deref()),
    }
}
