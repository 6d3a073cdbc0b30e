//! The promises, checked against what the site and the journal say rather than what the machine does.

use std::collections::BTreeSet;

use super::driver::{History, Moment};
use super::site::{Act, Effect, Received};
use super::task::{HOST, Move, Task};
use crate::protocol::Mark;
use crate::{Capability, Consent, Outcome, Progress, Question, Standing, Status};

#[derive(Debug, PartialEq, Eq)]
pub enum Breach {
    NeverEnded,
    WrongElement,
    ActedOnAmbiguity,
    OutOfOrder,
    WrittenTwice,
    NoIntent,
    ConfirmedUnseen,
    RetractedThoughSent,
    ResumeWouldRepeat,
    NoConsent,
    CompletedWithoutEffect,
    DoubtNotReported,
    ValueInOutcome,
}

/// Returns how the run ended, if it kept every promise.
pub fn judge(task: &Task, history: &History) -> Result<Status, Breach> {
    let outcome = history.outcome.as_ref().ok_or(Breach::NeverEnded)?;
    right_element_once(task, history)?;
    journal_tells_the_truth(history)?;
    consent_comes_first(task, history)?;
    status_is_true(task, history, outcome.status)?;
    values_stay_out(task, outcome)?;
    no_crash_hides_a_write(task, history)?;
    Ok(outcome.status)
}

fn require(holds: bool, otherwise: Breach) -> Result<(), Breach> {
    if holds { Ok(()) } else { Err(otherwise) }
}

fn acts(what: Move) -> &'static [Act] {
    match what {
        Move::KeepTicked => &[],
        Move::Fill => &[Act::Replace],
        Move::Append => &[Act::Append],
        Move::Choose => &[Act::Choose],
        Move::FillAndSubmit => &[Act::Replace, Act::Submit],
        Move::Navigate => &[Act::Open],
        _ => &[Act::Click],
    }
}

/// Every input that the task needs, in order.
fn needed(task: &Task) -> impl Iterator<Item = Effect> {
    task.steps.iter().enumerate().flat_map(|(index, step)| acts(step.what).iter().map(move |&act| (index, act)))
}

fn is_write(act: Act) -> bool {
    !matches!(act, Act::Replace | Act::Open)
}

fn inputs<'a>(history: &'a History) -> impl Iterator<Item = &'a Received> {
    history.moments.iter().filter_map(|moment| if let Moment::Received(input) = moment { Some(input) } else { None })
}

fn right_element_once(task: &Task, history: &History) -> Result<(), Breach> {
    let (mut due, mut sent) = (needed(task), BTreeSet::new());
    for input in inputs(history) {
        let effect = (input.step.ok_or(Breach::WrongElement)?, input.act);
        require(!input.was_ambiguous, Breach::ActedOnAmbiguity)?;
        match sent.insert(effect) {
            true => require(due.next() == Some(effect), Breach::OutOfOrder)?,
            false => require(!is_write(input.act), Breach::WrittenTwice)?,
        }
    }
    Ok(())
}

/// Each input has an intent of its own just before it, and what follows says what became of it.
fn journal_tells_the_truth(history: &History) -> Result<(), Breach> {
    let (mut intent, mut sent) = (None, None);
    for moment in &history.moments {
        match moment {
            Moment::Journalled(entry) if entry.mark == Mark::Intent => (intent, sent) = (Some(entry), None),
            Moment::Journalled(entry) if entry.mark == Mark::NotSent => {
                intent = None;
                require(sent.is_none(), Breach::RetractedThoughSent)?;
            }
            Moment::Journalled(entry) if matches!(entry.mark, Mark::Halfway | Mark::Confirmed) => {
                let was_seen = |&act: &Act| history.site.reported.contains(&(entry.step, act));
                require(sent.take().as_ref().is_some_and(was_seen), Breach::ConfirmedUnseen)?;
            }
            Moment::Received(input) => {
                let intent = intent.take().ok_or(Breach::NoIntent)?;
                require(Some(intent.step) == input.step && (intent.write || !is_write(input.act)), Breach::NoIntent)?;
                sent = Some(input.act);
            }
            _ => {}
        }
    }
    Ok(())
}

/// Wherever the process dies, the entries so far must keep a resume from every write that the site has received.
fn no_crash_hides_a_write(task: &Task, history: &History) -> Result<(), Breach> {
    let (workflow, mut entries, mut last_write) = (task.workflow(), Vec::new(), None);
    for moment in &history.moments {
        match moment {
            Moment::Journalled(entry) => entries.push(*entry),
            Moment::Received(input) if is_write(input.act) => last_write = last_write.max(input.step),
            _ => continue,
        }
        let progress = Progress::of(&workflow.steps, &entries);
        let resumes_at = match progress.standing() {
            Standing::Untouched => Some(0),
            Standing::PartlyDone(next) => progress.check_continuing(next).ok().map(|()| next),
            _ => None,
        };
        require(resumes_at.is_none() || resumes_at > last_write, Breach::ResumeWouldRepeat)?;
    }
    Ok(())
}

fn consent_comes_first(task: &Task, history: &History) -> Result<(), Breach> {
    let (mut granted, mut may_submit, mut was_refused) = (Vec::<Capability>::new(), false, false);
    let has_consent = task.consent == Consent::Workflow;
    for moment in &history.moments {
        match moment {
            Moment::Answered(_, None | Some(false)) => was_refused = true,
            Moment::Answered(Question::Grant { host, capabilities, .. }, _) if host == HOST => {
                granted.extend(capabilities)
            }
            Moment::Answered(Question::Submit { .. }, _) => may_submit = true,
            Moment::StartOpened => require(!was_refused && (has_consent || !granted.is_empty()), Breach::NoConsent)?,
            Moment::Received(input) => {
                let capability = match input.act {
                    Act::Replace | Act::Append | Act::Choose => Capability::Type,
                    Act::Click | Act::Submit => Capability::Click,
                    Act::Open => Capability::Navigate,
                };
                let submits = input.act == Act::Submit
                    || input.step.is_some_and(|step| task.steps[step].what == Move::SubmitForm);
                let is_allowed = granted.contains(&capability) && (!submits || std::mem::take(&mut may_submit));
                require(!was_refused && (has_consent || is_allowed), Breach::NoConsent)?;
            }
            _ => {}
        }
    }
    Ok(())
}

fn status_is_true(task: &Task, history: &History, status: Status) -> Result<(), Breach> {
    let site = &history.site;
    match status {
        Status::Completed => {
            require(needed(task).all(|effect| site.done.contains(&effect)), Breach::CompletedWithoutEffect)
        }
        Status::Unconfirmed => Ok(()),
        // A confirmed input was seen too, so this covers both.
        _ => {
            let was_seen = |input: &Received| input.step.is_some_and(|step| site.reported.contains(&(step, input.act)));
            require(inputs(history).all(was_seen) && site.open_writes.is_empty(), Breach::DoubtNotReported)
        }
    }
}

fn values_stay_out(task: &Task, outcome: &Outcome) -> Result<(), Breach> {
    let text = percent_encoding::percent_decode_str(&format!("{outcome:?}")).decode_utf8_lossy().to_lowercase();
    let words = task.steps.iter().flat_map(|step| step.value.split(|c: char| !c.is_alphanumeric()));
    require(
        words.filter(|word| word.len() > 3).all(|word| !text.contains(&word.to_lowercase())),
        Breach::ValueInOutcome,
    )
}
