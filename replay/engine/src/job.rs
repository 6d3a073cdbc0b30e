//! What a client asks of the engine.

use std::path::PathBuf;

use wbc_compiler::Workflow;
use wbc_machine::help::{Advice, Permit, Situation};
use wbc_machine::{Question, Settings, Values};

use crate::{Claim, Code, Profile, Sight};

/// One run of a workflow.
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
    /// New work in the browser's first tab, with no sign-in.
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

    /// Whether the job or its helper does.
    pub fn takes_screenshots(&self, helper: &impl Helper) -> bool {
        self.screenshots != Screenshots::None || helper.takes_screenshots()
    }
}

/// Whoever can answer the gates' questions.
pub trait Operator {
    /// `None` if nobody can answer.
    fn ask(&mut self, question: &Question) -> impl Future<Output = Option<bool>>;

    /// Comes once, before the run's first write, for a client that keeps a record of its own. An error ends the run.
    fn before_first_write(&mut self) -> impl Future<Output = Result<(), String>> {
        async { Ok(()) }
    }
}

/// Whoever is asked when the job's [`Help`](wbc_machine::help::Help) allows it.
pub trait Helper {
    fn advise(&mut self, situation: &Situation, sight: &mut Sight<'_>) -> impl Future<Output = Advice>;

    /// Does the errand that it last asked for. An error names what was sent and got no answer.
    fn run_errand(&mut self, _: Permit, _: &mut Sight<'_>) -> impl Future<Output = Result<(), String>> {
        async { Ok(()) }
    }

    fn model_calls(&self) -> u32 {
        0
    }

    /// Saying no spares the browser the drawing, and [`Sight::screenshot`] may then be blank.
    fn takes_screenshots(&self) -> bool {
        true
    }
}

impl<H: Helper> Helper for Option<H> {
    async fn advise(&mut self, situation: &Situation, sight: &mut Sight<'_>) -> Advice {
        match self {
            Some(helper) => helper.advise(situation, sight).await,
            None => Nobody.advise(situation, sight).await,
        }
    }

    async fn run_errand(&mut self, permit: Permit, sight: &mut Sight<'_>) -> Result<(), String> {
        match self {
            Some(helper) => helper.run_errand(permit, sight).await,
            None => Nobody.run_errand(permit, sight).await,
        }
    }

    fn model_calls(&self) -> u32 {
        self.as_ref().map_or(0, H::model_calls)
    }

    fn takes_screenshots(&self) -> bool {
        self.as_ref().is_some_and(H::takes_screenshots)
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
    async fn advise(&mut self, _: &Situation, _: &mut Sight<'_>) -> Advice {
        Advice::GiveUp(String::new())
    }

    fn takes_screenshots(&self) -> bool {
        false
    }
}
