//! What a client asks of the engine.

use std::path::PathBuf;

use wbc_compiler::Workflow;
use wbc_machine::{Question, Settings, Values};

use crate::{Claim, Code, Profile};

#[derive(Clone)]
pub struct Job {
    pub workflow: Workflow,
    pub values: Values,
    pub settings: Settings,
    /// The folder for this run's downloads. It is made when the first one comes.
    pub downloads: PathBuf,
    pub claim: Claim,
    /// These replace their parameters' values.
    pub codes: Vec<Code>,
    pub profile: Option<Profile>,
    /// Run in a context of its own, in a browser that the engine keeps for further jobs.
    pub isolated: bool,
    pub screenshots: Screenshots,
}

/// When to take a screenshot, with fields and values painted over.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Screenshots {
    None,
    AtStop,
    /// After each step that acts, and at a stop.
    EveryStep,
}

impl Job {
    pub fn new(workflow: Workflow, values: Values, settings: Settings, downloads: PathBuf) -> Self {
        let (claim, codes) = (Claim::New, Vec::new());
        Self {
            workflow,
            values,
            settings,
            downloads,
            claim,
            codes,
            profile: None,
            isolated: false,
            screenshots: Screenshots::None,
        }
    }
}

/// Whoever can answer the gates' questions.
pub trait Operator {
    /// `None` if nobody can answer.
    fn ask(&mut self, question: &Question) -> impl Future<Output = Option<bool>>;
}

/// For a run that nobody attends.
pub struct Nobody;

impl Operator for Nobody {
    async fn ask(&mut self, _: &Question) -> Option<bool> {
        None
    }
}
