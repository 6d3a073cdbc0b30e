//! Trace and workflow formats, and the compiler between them. No I/O, clock or async.
//!
//! A front end turns a recording into the IR, small passes turn that into steps, and only steps that passed the leak
//! audit can be emitted. Start with [`compile`]; [`Workflow::read`] and [`Workflow::to_json`] read and write its result,
//! and [`export::convert`] turns a trace into other formats.
//!
//! ```
//! use wbc_compiler::{Options, Workflow, compile};
//!
//! // An agent's search for "teapot".
//! let trace = include_bytes!("../../corpus/traces/search.json");
//! let workflow = compile(trace, &Options::default())?.workflow;
//! assert_eq!(workflow.parameters[0].id, "query");
//!
//! let file = workflow.to_json();
//! assert!(!file.contains("teapot"));
//! assert_eq!(Workflow::read(file.as_bytes())?, workflow);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod emit;
mod error;
pub mod export;
mod frontend;
mod ir;
pub mod json;
mod passes;
#[cfg(test)]
mod properties;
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

/// A workflow, and what the recording said besides. Only the workflow is free of values.
pub struct Compiled {
    pub workflow: Workflow,
    /// What each parameter was in the recording, where the recording says.
    pub values: Vec<(String, Option<SecretString>)>,
    /// What the user should know, such as which failed calls became no step.
    pub notes: Vec<Note>,
    /// The page that the recording started on, with its query.
    pub start_url: Option<url::Url>,
}

/// Compiles the bytes of a recording. The same bytes and options always give the same workflow.
pub fn compile(recording: &[u8], options: &Options) -> Result<Compiled, CompileError> {
    let text = json::decode(recording, trace::MAX_BYTES)?;
    let mut ir = frontend::read(&text, options)?;
    let sanitized = passes::run(&mut ir, options)?;
    Ok(Compiled::of(emit::emit(sanitized, options.portable)?, ir))
}

/// A Chrome DevTools Recorder file as a workflow that finds its elements by the file's selectors, with the file's
/// values. It is for running once while recording; the selectors cannot be written to a file.
pub fn rehearsal(recording: &[u8], options: &Options) -> Result<Compiled, CompileError> {
    let text = json::decode(recording, trace::MAX_BYTES)?;
    let mut ir = frontend::devtools::read_with_selectors(&text)?;
    let workflow = passes::run(&mut ir, &Options { drop: options.drop.clone(), ..Options::default() })?.into_workflow();
    Ok(Compiled::of(workflow, ir))
}

impl Compiled {
    fn of(workflow: Workflow, ir: ir::Ir) -> Self {
        let parameters = ir.values.into_iter().filter(|value| !value.is_output);
        let values = parameters.filter_map(|value| Some((value.parameter?.id, value.recorded))).collect();
        Self { workflow, values, notes: ir.notes, start_url: ir.pages.into_iter().next().flatten() }
    }
}
