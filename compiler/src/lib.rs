//! Trace and workflow formats, and the compiler between them. No I/O, clock or async.
//!
//! A front end turns a recording into the IR, small passes turn that into steps, and only steps that passed the leak
//! audit can be emitted.

mod emit;
mod error;
pub mod export;
mod frontend;
mod ir;
pub mod json;
mod passes;
pub mod scope;
pub mod text;
pub mod trace;
pub mod words;
pub mod workflow;

use secrecy::SecretString;

pub use crate::error::{Cause, CompileError, Note, Refusal};
pub use crate::workflow::Workflow;

/// What the user can say about a compilation.
#[derive(Default)]
pub struct Options {
    /// The workflow's name; by default the title of the start page.
    pub name: Option<String>,
    /// Which run of a session bundle; by default the latest that succeeded.
    pub run: Option<String>,
    /// Page texts to turn into parameters, by parameter id.
    pub lift: Vec<(String, SecretString)>,
    /// The `seq` of each event to leave out.
    pub drop: Vec<u64>,
    /// Refuse a result that WebBrain could not play.
    pub portable: bool,
}

pub struct Compiled {
    pub workflow: Workflow,
    /// What each parameter was in the recording, where the recording says.
    pub values: Vec<(String, Option<SecretString>)>,
    pub notes: Vec<Note>,
}

/// Compiles the bytes of a recording. The same bytes and options always give the same workflow.
pub fn compile(recording: &[u8], options: &Options) -> Result<Compiled, CompileError> {
    let text = json::decode(recording, trace::MAX_BYTES)?;
    let mut ir = frontend::read(&text, options)?;
    let sanitized = passes::run(&mut ir, options)?;
    let workflow = emit::emit(sanitized, options.portable)?;
    let values = ir.values.into_iter().filter_map(|value| Some((value.parameter?.id, value.recorded))).collect();
    Ok(Compiled { workflow, values, notes: ir.notes })
}
