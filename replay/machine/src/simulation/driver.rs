//! Runs the machine against the simulated site, with at most one fault.

use std::time::Duration;

use url::Url;
use wbc_compiler::Workflow;

use super::fault::{Fault, Transition};
use super::site::{Received, Site};
use super::task::{self, Task};
use crate::protocol::{Command, Delivery, Entry, Event, Input, Obstacle, Receipt};
use crate::{Machine, Outcome, Question, Settings, Start};

pub const TIMEOUT: Duration = Duration::from_millis(600);
/// Many times what the longest task needs, with every wait running out.
const MOST_COMMANDS: usize = 2000;
const COMMAND_TIME: Duration = Duration::from_millis(2);

/// Something that happened outside the machine.
#[derive(Debug)]
pub enum Moment {
    Answered(Question, Option<bool>),
    Journalled(Entry),
    StartOpened,
    Received(Received),
}

pub struct History<'a> {
    pub site: Site<'a>,
    pub moments: Vec<Moment>,
    pub transitions: Vec<Transition>,
    /// `None` if the run did not end.
    pub outcome: Option<Outcome>,
}

/// `fault` strikes at the command with the given index.
pub fn run<'a>(task: &'a Task, workflow: &Workflow, fault: Option<(usize, Fault)>) -> History<'a> {
    let start = Start::At(Url::parse(&task::address(0)).expect("a valid address"));
    let settings = Settings::new(start, TIMEOUT, task.consent);
    let mut machine = Machine::new(workflow.clone(), task.values(workflow), settings);
    let mut history = History { site: Site::new(task), moments: Vec::new(), transitions: Vec::new(), outcome: None };
    let mut event = Event::Begin;
    for index in 0..MOST_COMMANDS {
        let command = machine.advance(event, history.site.now);
        history.transitions.push(match &command {
            Command::Finish(outcome) => return History { outcome: Some(outcome.clone()), ..history },
            Command::Ask(_) => Transition::Ask,
            Command::Aim(..) => Transition::Aim,
            Command::Dispatch(..) => Transition::Dispatch,
            _ => Transition::Other,
        });
        let fault = fault.filter(|(at, _)| *at == index).map(|(_, fault)| fault);
        history.site.pass(COMMAND_TIME);
        fault.inspect(|fault| fault.afflict(&mut history.site));
        event = match fault {
            Some(cut @ (Fault::Broken { took_effect } | Fault::Interrupted { took_effect })) => {
                if took_effect {
                    history.carry_out_unheard(command);
                }
                // A browser's error can quote an address or a field.
                let error = || Event::Broken(format!("the browser failed at {}", task.steps[0].value));
                if matches!(cut, Fault::Broken { .. }) { error() } else { Event::Interrupted }
            }
            _ => history.carry_out(command, fault),
        };
    }
    history
}

impl History<'_> {
    /// A look changes nothing, and one whose report is lost has shown the machine nothing.
    fn carry_out_unheard(&mut self, command: Command) {
        if !matches!(command, Command::Look(..)) {
            self.carry_out(command, None);
        }
    }

    fn carry_out(&mut self, command: Command, fault: Option<Fault>) -> Event {
        let obstacle_to = |input: &Input| {
            self.site.obstacle_to(input).or((fault == Some(Fault::Obstacle)).then_some(Obstacle::Moving))
        };
        match command {
            Command::Ask(question) => {
                let answer = (fault != Some(Fault::NoTerminal)).then_some(fault != Some(Fault::Refusal));
                self.moments.push(Moment::Answered(question, answer));
                Event::Answered(answer)
            }
            Command::Look(query, timing) => Event::Looked(Box::new(self.site.look(&query, timing))),
            Command::Aim(input, ..) => Event::Aimed(obstacle_to(&input).map_or(Ok(()), Err)),
            Command::Journal(entry) => {
                self.moments.push(Moment::Journalled(entry));
                Event::Done
            }
            Command::Dispatch(Input::Open(url), ..) if url.as_str() == task::address(0) => {
                self.site.load(0, url.into());
                self.moments.push(Moment::StartOpened);
                Event::Dispatched(Delivery::Sent(Receipt::default()))
            }
            Command::Dispatch(input, ..) => Event::Dispatched(match obstacle_to(&input) {
                Some(obstacle) => Delivery::NotSent(obstacle),
                None => {
                    let (received, receipt) = self.site.receive(&input);
                    self.moments.push(Moment::Received(received));
                    Delivery::Sent(receipt)
                }
            }),
            Command::AnswerDialog { accept, .. } => {
                self.site.answer_dialog(accept);
                Event::Done
            }
            _ => panic!("no task needs this command"),
        }
    }
}
