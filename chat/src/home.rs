//! What a conversation and the daemon share.

use std::path::PathBuf;
use std::time::Duration;

use wbc_compiler::Workflow;
use wbc_engine::{Consent, Engine, Job, Profile, Settings, Start, Values};

use crate::Console;
use crate::console::Questions;
use crate::error::Result;

pub struct Options {
    pub profile: Option<Profile>,
    /// The longest wait for a page, a target or an effect.
    pub timeout: Duration,
    pub downloads: PathBuf,
}

pub struct Home<'a> {
    pub(crate) engine: &'a Engine,
    pub(crate) console: &'a dyn Console,
    pub(crate) questions: Questions<'a>,
    pub(crate) database: wbc_engine::Database,
    pub(crate) options: Options,
    /// Wakes the scheduler.
    pub(crate) jobs_changed: tokio::sync::Notify,
}

impl<'a> Home<'a> {
    pub fn open(engine: &'a Engine, console: &'a dyn Console, options: Options) -> Result<Self> {
        let database = crate::database::open(engine.store().home())?;
        Ok(Self {
            engine,
            console,
            questions: Questions::new(console),
            database,
            options,
            jobs_changed: Default::default(),
        })
    }

    /// Resolves at the next Ctrl-C.
    pub fn interrupt(&self) -> impl Future<Output = ()> {
        self.console.interrupt()
    }

    /// A saved approval covers it, as it does on the command line.
    pub(crate) fn job(&self, workflow: Workflow, values: Values, start: Start) -> Result<Job> {
        let consent = self.engine.store().approval_of(&workflow)?.map_or(Consent::None, |_| Consent::Workflow);
        Ok(Job::new(
            workflow,
            values,
            Settings::new(start, self.options.timeout, consent),
            self.options.downloads.clone(),
        ))
    }

    pub(crate) fn own_name(&self) -> Result<&str> {
        Ok(self.engine.store().own_name()?)
    }

    /// Whether `owner` is another process that is still there.
    pub(crate) fn is_anothers(&self, owner: &str) -> Result<bool> {
        Ok(!owner.is_empty() && owner != self.own_name()? && self.engine.store().is_alive(owner))
    }
}
