//! How a run ends, and which status that has.

use std::time::Duration;

use super::Machine;
use super::phase::{Phase, Watch};
use crate::Problem;
use crate::facts::{Download, Page, Timing};
use crate::outcome::{Outcome, Status, StepReport, StepStatus, Stop};
use crate::protocol::Command;

const SURVEY_LIMIT: Duration = Duration::from_secs(2);

impl Machine {
    pub(super) fn complete(&mut self) -> Command {
        self.finish(Status::Completed, None, None)
    }

    /// A wait has run out, or a sign of failure has lasted.
    pub(super) fn give_up(&mut self, watch: &Watch, problem: Problem) -> Command {
        if let Watch::Effect(attempt) = watch
            && self.may_recover(&problem)
            && !self.run.traffic.wrote_since(self.run.traffic.inputs())
        {
            return self.pass_over(attempt, &problem);
        }
        let survey = self.seeker.survey(&self.run).filter(|_| problem == Problem::TargetMissing);
        let survey = survey.or_else(|| (problem == Problem::TargetAmbiguous).then(|| self.seeker.query(&self.run)));
        match survey {
            _ if watch.is_in_doubt() => self.end(problem, true, Vec::new()),
            Some(query) => {
                self.phase = Phase::Surveying(problem);
                Command::Look(query, Timing { wait: Duration::ZERO, limit: SURVEY_LIMIT })
            }
            None => self.stop(problem),
        }
    }

    pub(super) fn stop(&mut self, problem: Problem) -> Command {
        self.end(problem, false, Vec::new())
    }

    pub(super) fn stop_near(&mut self, problem: Problem, page: Option<&Page>) -> Command {
        let nearest = page.map(|page| self.seeker.nearest(&self.run, page)).unwrap_or_default();
        self.end(problem, false, nearest)
    }

    /// The environment or the user ended the run in `phase`.
    pub(super) fn cut_short(&mut self, phase: &Phase, problem: Problem) -> Command {
        if let Phase::Confirming(attempt) = phase
            && attempt.plan.next.is_none()
        {
            self.steps[attempt.index].status = StepStatus::Completed;
        }
        self.end(problem, phase.is_in_doubt(), Vec::new())
    }

    pub(super) fn end(&mut self, problem: Problem, awaits_effect: bool, nearest: Vec<String>) -> Command {
        if !awaits_effect && self.may_recover(&problem) {
            return self.recover(problem);
        }
        let write_unsettled = !self.run.traffic.is_settled() || problem == Problem::Unsaved;
        let status = match &problem {
            _ if awaits_effect || write_unsettled => Status::Unconfirmed,
            Problem::Refused(_) | Problem::NobodyToAsk(_) => Status::Denied,
            Problem::Broken(_) | Problem::Unreachable(_) => Status::Error,
            _ => Status::Stopped,
        };
        // A write that fails late belongs to the step before the one that was being sought.
        let blames_previous = write_unsettled && !awaits_effect;
        let step = self.span.map(|_| self.seeker.index.saturating_sub(usize::from(blames_previous)));
        if let Some(index) =
            step.filter(|&index| status == Status::Unconfirmed || self.steps[index].status == StepStatus::NotRun)
        {
            let status = if status == Status::Unconfirmed { StepStatus::Unconfirmed } else { StepStatus::Stopped };
            self.steps[index] = StepReport::new(status, self.run.now - self.seeker.since);
        }
        let wrote = self.last_journalled_write > 0 || self.steps[0].status == StepStatus::DoneBefore;
        let advice = match (status, problem.advice()) {
            (Status::Unconfirmed, _) => {
                Some("look at the site before you run this again: the step may have taken effect".into())
            }
            (_, Some(advice)) if wrote => {
                Some(format!("{advice}. The earlier steps were done, and a new run would repeat them"))
            }
            (_, None) if wrote => Some("the earlier steps were done, and a new run would repeat them".into()),
            (_, advice) => advice.map(str::to_owned),
        };
        let last_acted =
            self.matched.iter().rposition(Option::is_some).filter(|_| status != Status::Unconfirmed).or(step);
        let unsettled = last_acted.filter(|_| write_unsettled || self.wrote_unannounced());
        let advice = match self.handoff.last_word.take() {
            Some(why) => Some(format!(
                "the agent did not repair it: {why}{}",
                advice.map(|advice| format!("; {advice}")).unwrap_or_default()
            )),
            None => advice,
        };
        self.finish(status, Some(Stop { problem, step, nearest, advice }), unsettled)
    }

    fn finish(&mut self, status: Status, mut stop: Option<Stop>, unsettled: Option<usize>) -> Command {
        self.phase = Phase::Over;
        let is_task = self.settings.help.gives_all_steps();
        if is_task {
            self.remove_step(self.steps.len() - 1);
            stop.iter_mut().for_each(|stop| stop.step = stop.step.filter(|&index| index < self.steps.len()));
        }
        for (report, element) in self.steps.iter_mut().zip(&self.matched) {
            report.matched = element.as_ref().map(|element| self.run.described(element));
        }
        Command::Finish(Outcome {
            status,
            stop,
            unsettled,
            changed: (is_task || self.handoff.edits > 0).then(|| self.run.workflow.clone()),
            steps: self.steps.clone(),
            outputs: self.run.outputs.clone(),
            steps_took: self.span.map_or(Duration::ZERO, |(first, last)| last - first),
            downloads: self.run.downloads.iter().filter(|download| matches!(download, Download::Saved(_))).count(),
        })
    }
}
