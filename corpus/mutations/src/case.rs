//! One mutated page, made from a seed.

use crate::bases::Task;
use crate::mutation::Mutation;
use crate::page::Page;
use crate::random::Random;

const MOST_MUTATIONS: usize = 4;

pub struct Case {
    pub seed: u64,
    /// The index of the task.
    pub task: usize,
    pub mutations: Vec<Mutation>,
    pub page: Page,
}

impl Case {
    pub fn generate(seed: u64, tasks: &[Task]) -> Self {
        let mut random = Random::new(seed);
        let index = random.below(tasks.len());
        let task = &tasks[index];
        let mutations = choose_mutations(task, &mut random);
        let mut page = task.page.clone();
        mutations.iter().for_each(|mutation| mutation.apply(&mut page, task.target, &mut random));
        Self { seed, task: index, mutations, page }
    }

    /// Whether the target is still there and unambiguous.
    pub fn can_be_finished(&self) -> bool {
        !self.mutations.iter().any(|mutation| mutation.excuses_a_stop())
    }
}

fn choose_mutations(task: &Task, random: &mut Random) -> Vec<Mutation> {
    let (_, target) = task.group_and_control();
    let mut chosen: Vec<_> =
        <Mutation as strum::IntoEnumIterator>::iter().filter(|each| each.suits(&task.page, target)).collect();
    random.shuffle(&mut chosen);
    let mut is_excused = false;
    chosen.retain(|each| !each.excuses_a_stop() || !std::mem::replace(&mut is_excused, true));
    chosen.truncate(1 + random.below(MOST_MUTATIONS));
    chosen.sort();
    chosen
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{bases, html};

    #[test]
    fn every_case_differs_from_its_base_and_keeps_a_target_that_it_should() {
        let tasks = bases::tasks();
        for seed in 0..10_000 {
            let case = Case::generate(seed, &tasks);
            let task = &tasks[case.task];
            let keeps_target = case.can_be_finished() || case.mutations.contains(&Mutation::VisibleTwin);
            assert_eq!(case.page.place_of(task.target).is_some(), keeps_target, "seed {seed}");
            // A shuffle, or a choice of depths, may happen to change nothing.
            let may_be_same =
                case.mutations.iter().all(|each| matches!(each, Mutation::Reordered | Mutation::Wrappers));
            assert!(may_be_same || html::render(&case.page, "") != html::render(&task.page, ""), "seed {seed}");
        }
    }
}
