//! Records every task once, then tries every seed, on several browsers at once.

use std::ops::Range;
use std::time::Instant;

use wbc_corpus::Site;

use crate::Failure;
use crate::bases::{self, Task};
use crate::case::Case;
use crate::record::{Recorded, record};
use crate::report::Report;
use crate::trial::Stage;

/// A driver keeps a little of every page that it has seen, and is not made for thousands.
const PAGES_PER_BROWSER: usize = 500;

pub fn survey(seeds: Range<u64>, jobs: usize) -> Result<Report, Failure> {
    let tasks = bases::tasks();
    let cases: Vec<Case> = seeds.map(|seed| Case::generate(seed, &tasks)).collect();
    let workflows = record_those_needed(&tasks, &cases, jobs)?;

    let began = Instant::now();
    let verdicts = in_parallel(&cases, jobs, async |share| {
        let scratch = tempfile::tempdir()?;
        let mut verdicts = Vec::new();
        for batch in share.chunks(PAGES_PER_BROWSER) {
            let mut stage = Stage::start(scratch.path()).await?;
            for case in batch {
                let recorded = workflows[case.task].clone().expect("recorded above");
                let verdict = stage.judge(case, tasks[case.task].target, recorded).await;
                verdicts.push(verdict.map_err(|error| format!("seed {}: {error}", case.seed))?);
            }
        }
        Ok(verdicts)
    })?;
    Ok(Report { tasks, workflows, trials: cases.into_iter().zip(verdicts).collect(), took: began.elapsed() })
}

fn record_those_needed(tasks: &[Task], cases: &[Case], jobs: usize) -> Result<Vec<Option<Recorded>>, Failure> {
    let numbered: Vec<_> = tasks.iter().enumerate().collect();
    in_parallel(&numbered, jobs, async |share| {
        let (site, scratch) = (Site::start()?, tempfile::tempdir()?);
        let mut workflows = Vec::new();
        for &(index, task) in share {
            let is_needed = cases.iter().any(|case| case.task == index);
            workflows.push(if is_needed { Some(record(task, &site, scratch.path()).await?) } else { None });
        }
        Ok(workflows)
    })
}

/// Gives each thread an equal share, and returns the results in the order of the items.
fn in_parallel<Item: Sync, Done: Send>(
    items: &[Item],
    jobs: usize,
    work: impl AsyncFn(&[Item]) -> Result<Vec<Done>, Failure> + Sync,
) -> Result<Vec<Done>, Failure> {
    let run = |share| tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(work(share));
    std::thread::scope(|scope| {
        let shares = items.chunks(items.len().div_ceil(jobs).max(1));
        let threads: Vec<_> = shares.map(|share| scope.spawn(move || run(share))).collect();
        let mut done = Vec::new();
        for thread in threads {
            done.extend(thread.join().map_err(|_| "a worker panicked")??);
        }
        Ok(done)
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_mutated_page_draws_input_to_another_control() {
        let report = super::survey(0..100, 2).unwrap();
        assert_eq!(report.wrong().count(), 0, "{report}");
        // Stopping every time would also make no mistake.
        assert!(report.share_finished() >= 0.8, "{report}");
    }
}
