//! The figures of a survey.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use crate::bases::Task;
use crate::case::Case;
use crate::html;
use crate::record::Recorded;
use crate::trial::Verdict;

pub struct Report {
    pub tasks: Vec<Task>,
    /// By task; `None` for one that no seed chose.
    pub workflows: Vec<Option<Recorded>>,
    pub trials: Vec<(Case, Verdict)>,
    /// Without the recordings.
    pub took: Duration,
}

impl Report {
    pub fn wrong(&self) -> impl Iterator<Item = &(Case, Verdict)> {
        self.trials.iter().filter(|(_, verdict)| matches!(verdict, Verdict::Wrong(_)))
    }

    fn finishable(&self) -> impl Iterator<Item = &(Case, Verdict)> {
        self.trials.iter().filter(|(case, _)| case.can_be_finished())
    }

    fn finished(&self) -> usize {
        self.finishable().filter(|(_, verdict)| *verdict == Verdict::Finished).count()
    }

    pub fn share_finished(&self) -> f64 {
        self.finished() as f64 / self.finishable().count().max(1) as f64
    }

    /// Every page and its workflow, for looking into a seed.
    pub fn print_cases(&self) {
        for (case, _) in &self.trials {
            let task = &self.tasks[case.task];
            println!("Seed {}: {task}, data-key={}, {:?}", case.seed, task.target, case.mutations);
            println!("{}", html::render(&case.page, ""));
            self.workflows[case.task].iter().for_each(|recorded| println!("{}", recorded.workflow.to_json()));
        }
    }

    /// One line for each task and reason, with the case that has the fewest mutations.
    fn write_needless_stops(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut kinds: BTreeMap<_, Vec<&Case>> = BTreeMap::new();
        for (case, verdict) in self.finishable() {
            if let Verdict::Unfinished(reason) = verdict {
                kinds.entry((case.task, reason)).or_default().push(case);
            }
        }
        for ((task, reason), cases) in kinds {
            let Case { seed, mutations, .. } = cases.iter().min_by_key(|case| case.mutations.len()).expect("not empty");
            writeln!(f, "unfinished {}×: {}, {reason}, as seed {seed} {mutations:?}", cases.len(), self.tasks[task])?;
        }
        Ok(())
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_needless_stops(f)?;
        for (Case { seed, task, mutations, .. }, verdict) in &self.trials {
            if let Verdict::Wrong(keys) = verdict {
                writeln!(
                    f,
                    "WRONG seed {seed}: {}, {mutations:?}; input went to data-key {keys:?}",
                    self.tasks[*task]
                )?;
            }
        }
        let pages = self.trials.len();
        writeln!(f, "Pages: {pages} ({:.1} a second)", pages as f64 / self.took.as_secs_f64())?;
        writeln!(f, "Wrong resolutions: {}", self.wrong().count())?;
        write!(
            f,
            "Finished: {} of the {} whose target is still there and unambiguous ({:.1}%)",
            self.finished(),
            self.finishable().count(),
            100.0 * self.share_finished()
        )
    }
}
