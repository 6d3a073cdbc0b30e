//! Random tasks on a simulated site, each run again with a fault at every one of its transitions.
//!
//! `PROPTEST_CASES` sets the number of tasks, and `PROPTEST_RNG_SEED` picks others.

mod driver;
mod elements;
mod fault;
mod judge;
mod site;
mod task;

use std::cell::RefCell;
use std::time::Duration;

use proptest::test_runner::{Config, RngSeed, TestCaseError, TestRunner, contextualize_config};

use self::driver::{History, TIMEOUT};
use self::fault::{Fault, Transition};
use self::site::Fate;
use self::task::Task;
use crate::Status::{self, Completed, Denied, Error, Stopped, Unconfirmed};

const TASKS: u32 = 16;
/// A fault that cannot strike at a look gives only a few runs for each task.
const TASKS_FOR_A_NARROW_FAULT: u32 = 64;

fn for_tasks(cases: u32, seed: u64, check: impl Fn(&Task) -> Result<(), TestCaseError>) {
    let ours = Config { cases, rng_seed: RngSeed::Fixed(seed), failure_persistence: None, ..Config::default() };
    if let Err(failure) = TestRunner::new(contextualize_config(ours)).run(&task::tasks(), |task| check(&task)) {
        panic!("{failure}");
    }
}

fn failure(what: String, history: &History) -> TestCaseError {
    let moments: String = history.moments.iter().map(|moment| format!("\n  {moment:?}")).collect();
    let ending = history.outcome.as_ref().map(|outcome| (outcome.status, &outcome.stop));
    TestCaseError::fail(format!("{what}{moments}\n  {ending:?}"))
}

/// Puts each fault at each transition that it applies to. Every run must keep the promises and end in one of `endings`.
/// The first of those must occur, which shows that the faults bite.
fn assert_survives(seed: u64, faults: &[Fault], endings: &[Status]) {
    let seen = RefCell::new(Vec::new());
    let is_narrow = faults.iter().all(|fault| !fault.applies_to(Transition::Other));
    for_tasks(if is_narrow { TASKS_FOR_A_NARROW_FAULT } else { TASKS }, seed, |task| {
        let workflow = task.workflow();
        for (at, &transition) in driver::run(task, &workflow, None).transitions.iter().enumerate() {
            for &fault in faults.iter().filter(|fault| fault.applies_to(transition)) {
                let history = driver::run(task, &workflow, Some((at, fault)));
                match judge::judge(task, &history) {
                    Ok(status) if endings.contains(&status) => seen.borrow_mut().push(status),
                    verdict => return Err(failure(format!("{verdict:?} with {fault:?} at command {at}"), &history)),
                }
            }
        }
        Ok(())
    });
    let seen = seen.into_inner();
    println!("{} runs", seen.len());
    assert!(seen.contains(&endings[0]), "no run ended {}", endings[0]);
}

#[test]
fn a_run_without_faults_completes() {
    for_tasks(300, 1, |task| {
        let history = driver::run(task, &task.workflow(), None);
        match judge::judge(task, &history) {
            Ok(Completed) => Ok(()),
            verdict => Err(failure(format!("{verdict:?}"), &history)),
        }
    });
}

#[test]
fn the_browser_or_journal_may_break_anywhere() {
    assert_survives(2, &[false, true].map(|took_effect| Fault::Broken { took_effect }), &[Error, Unconfirmed]);
}

#[test]
fn the_user_may_interrupt_anywhere() {
    assert_survives(3, &[false, true].map(|took_effect| Fault::Interrupted { took_effect }), &[Stopped, Unconfirmed]);
}

#[test]
fn a_passing_obstacle_or_silence_only_delays_the_run() {
    assert_survives(4, &[Fault::Obstacle, Fault::Silence(TIMEOUT / 4)], &[Completed]);
}

#[test]
fn a_lasting_obstacle_stops_the_run_with_nothing_in_doubt() {
    assert_survives(5, &[Fault::CoveredForGood], &[Stopped, Completed]);
}

#[test]
fn the_page_may_stop_answering_anywhere() {
    assert_survives(6, &[Fault::Silence(Duration::from_secs(3600))], &[Stopped, Unconfirmed]);
}

#[test]
fn an_input_that_the_page_ignores_is_sent_again_only_if_it_is_no_write() {
    assert_survives(7, &[Fault::InputIgnored], &[Unconfirmed, Completed]);
}

#[test]
fn a_write_that_is_not_stored_leaves_the_run_unconfirmed() {
    let fates = [Fate::ServerError, Fate::NetworkError, Fate::Abandoned, Fate::Unanswered];
    assert_survives(8, &fates.map(Fault::Write), &[Unconfirmed, Completed]);
}

#[test]
fn no_lookalike_stands_in_for_a_target_that_vanished() {
    assert_survives(9, &[Fault::TargetVanishes], &[Stopped, Completed]);
}

#[test]
fn a_target_with_a_twin_gets_no_input() {
    assert_survives(10, &[Fault::TargetGainsTwin], &[Stopped, Completed]);
}

#[test]
fn the_same_controls_on_another_page_get_no_input() {
    assert_survives(11, &[Fault::Diverted], &[Stopped, Unconfirmed, Completed]);
}

#[test]
fn a_question_without_a_yes_denies_the_run() {
    assert_survives(12, &[Fault::Refusal, Fault::NoTerminal], &[Denied]);
}
