//! Front ends turn a format into the IR and do nothing else.

mod selector;
mod webbrain;
mod webbrain_call;

use crate::ir::Ir;
use crate::trace::Trace;
use crate::{CompileError, Options, json};

pub(crate) fn read(text: &str, options: &Options) -> Result<Ir, CompileError> {
    webbrain::read(&Trace::open(json::parse(text)?)?, options.run.as_deref())
}
