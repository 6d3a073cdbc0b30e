//! Properties of the compiler and the workflow reader, on seeded random input.
//!
//! `PROPTEST_CASES` sets the number of cases, and `PROPTEST_RNG_SEED` picks others.

mod compiling;
mod normalising;
mod recorder;
mod scenes;
mod values;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner, contextualize_config};

/// Runs `check` on each case, and returns the share of the cases for which it said `true`.
fn share_of<S: Strategy>(cases: u32, inputs: S, check: impl Fn(S::Value) -> Result<bool, TestCaseError>) -> f64 {
    let ours = Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let config = contextualize_config(ours);
    let (all, counted) = (config.cases, std::cell::Cell::new(0_u32));
    let result = TestRunner::new(config).run(&inputs, |input| {
        counted.set(counted.get() + u32::from(check(input)?));
        Ok(())
    });
    result.unwrap_or_else(|failure| panic!("{failure}"));
    f64::from(counted.get()) / f64::from(all)
}
