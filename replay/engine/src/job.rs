//! What a client asks of the engine.

use std::path::PathBuf;

use wbc_compiler::Workflow;
use wbc_machine::help::{Advice, Situation};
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

/// Whoever is asked when the job's [`Help`](wbc_machine::help::Help) allows it.
pub trait Helper {
    /// The screenshot is a masked PNG, and comes only if it is wanted.
    fn advise(&mut self, situation: &Situation, screenshot: Option<&[u8]>) -> impl Future<Output = Advice>;

    fn wants_screenshots(&self) -> bool {
        false
    }

    fn model_calls(&self) -> u32 {
        0
    }
}

impl<H: Helper> Helper for Option<H> {
    async fn advise(&mut self, situation: &Situation, screenshot: Option<&[u8]>) -> Advice {
        match self {
            Some(helper) => helper.advise(situation, screenshot).await,
            None => Nobody.advise(situation, screenshot).await,
        }
    }

    fn wants_screenshots(&self) -> bool {
        self.as_ref().is_some_and(H::wants_screenshots)
    }

    fn model_calls(&self) -> u32 {
        self.as_ref().map_or(0, H::model_calls)
    }
}

/// For a run that nobody attends.
pub struct Nobody;

impl Operator for Nobody {
    async fn ask(&mut self, _: &Question) -> Option<bool> {
        None
    }
}

impl Helper for Nobody {
    async fn advise(&mut self, _: &Situation, _: Option<&[u8]>) -> Advice {
        Advice::GiveUp(String::new())
    }
}
