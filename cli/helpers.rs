//! Who is asked when a step does not fit: a model if one is configured, and otherwise a person at a terminal.

use std::time::Duration;

use clap::Args;
use wbc_agent::{Agent, Budget, ModelConfig};
use wbc_engine::help::{Advice, Situation};
use wbc_engine::{Helper, Sight};

use crate::args::seconds;
use crate::failure::Failure;
use crate::terminal::{self, say};

#[derive(Args)]
#[command(next_help_heading = "Agent (with WBC_MODEL)")]
pub struct AgentArgs {
    /// Act on elements that the model chose without asking; --yes does not allow that
    #[arg(long)]
    pub allow_agent_writes: bool,
    /// Show the model screenshots, with fields and values painted over
    #[arg(long)]
    agent_screenshots: bool,
    /// The most answers of the model in one run [default: 12, and 40 for `wbc run`]
    #[arg(long, value_name = "N")]
    agent_steps: Option<u32>,
    /// The most tokens in one run [default: 5000 for each of those steps]
    #[arg(long, value_name = "N")]
    agent_tokens: Option<u64>,
    /// The longest that one run waits for the model in all
    #[arg(long, value_name = "SECS", default_value = "300", value_parser = seconds)]
    agent_time: Duration,
}

impl AgentArgs {
    pub const REPAIR_STEPS: u32 = 12;
    pub const TASK_STEPS: u32 = 40;

    pub fn agent(&self, config: ModelConfig, usual_steps: u32) -> Agent {
        let steps = self.agent_steps.unwrap_or(usual_steps);
        let budget =
            Budget { steps, tokens: self.agent_tokens.unwrap_or(5000 * u64::from(steps)), time: self.agent_time };
        Agent::new(config, budget, self.agent_screenshots)
    }
}

pub fn model() -> Result<Option<ModelConfig>, Failure> {
    ModelConfig::read(|name| std::env::var(name).ok()).map_err(Failure::usage)
}

/// Tells the person what is going on while it asks.
pub enum Attended {
    Model { agent: Box<Agent>, name: String },
    Person,
}

impl Attended {
    pub fn model(config: ModelConfig, make: impl FnOnce(ModelConfig) -> Agent) -> Self {
        Self::Model { name: config.describe(), agent: Box::new(make(config)) }
    }

    pub fn summary(&self) -> Option<&str> {
        if let Self::Model { agent, .. } = self { agent.summary() } else { None }
    }
}

impl Helper for Attended {
    async fn advise(&mut self, situation: &Situation, sight: &mut Sight<'_>) -> Advice {
        let Self::Model { agent, name } = self else { return ask_person(situation).await };
        match (&situation.feedback, &situation.failure) {
            (Some(feedback), _) => say(format_args!("agent: {feedback}")),
            (None, Some(failure)) => say(format_args!("agent: asking {name}, because {}", failure.reason)),
            (None, None) => say(format_args!("agent: asking {name}")),
        }
        agent.advise(situation, sight).await
    }

    fn model_calls(&self) -> u32 {
        if let Self::Model { agent, .. } = self { agent.model_calls() } else { 0 }
    }

    fn takes_screenshots(&self) -> bool {
        matches!(self, Self::Model { agent, .. } if agent.takes_screenshots())
    }
}

async fn ask_person(situation: &Situation) -> Advice {
    let Some(failure) = situation.failure.as_ref().filter(|failure| !failure.near.is_empty()) else {
        return Advice::GiveUp(String::new());
    };
    situation.feedback.iter().for_each(say);
    say(format_args!("Cannot {}: {}. The page has", failure.remaining[0], failure.reason));
    for (number, item) in (1..).zip(&failure.near) {
        say(format_args!(
            "  {number:2}  {}{}",
            item.text,
            item.group.as_ref().map(|group| format!(", in {group}")).unwrap_or_default()
        ));
    }
    let answer = tokio::task::spawn_blocking(|| {
        terminal::read_line("Which is the same one? [a number, or Enter to stop] ", false)
    })
    .await;
    let picked = answer
        .ok()
        .flatten()
        .and_then(|answer| failure.near.get(answer.trim().parse::<usize>().ok()?.checked_sub(1)?)?.number);
    picked.map_or(Advice::GiveUp(String::new()), Advice::Replace)
}
