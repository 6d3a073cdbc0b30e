//! Weak points of a valid workflow.

use super::{ExpectedKind, Step, Workflow};
use crate::words::looks_generated;

impl Workflow {
    /// Each weak point, with the id of its step or parameter.
    pub fn warnings(&self) -> Vec<(&str, &'static str)> {
        let of_steps =
            self.steps.iter().flat_map(|step| step.weak_points().into_iter().map(|point| (step.id.as_str(), point)));
        let is_used = |id: &str| self.steps.iter().any(|step| step.markers().any(|(_, marker)| marker.id == id));
        let unused = self.parameters.iter().filter(|parameter| !is_used(&parameter.id));
        of_steps.chain(unused.map(|parameter| (parameter.id.as_str(), "no step uses this parameter"))).collect()
    }
}

impl Step {
    fn weak_points(&self) -> Vec<&'static str> {
        let expected = &self.expected;
        let shows_nothing = matches!(expected.kind, ExpectedKind::ToolSuccess | ExpectedKind::ToolVerified)
            && expected.page.is_none()
            && [expected.headings.len(), expected.statuses.len(), expected.writes.len()] == [0; 3]
            && !(expected.request || expected.reload || expected.download || expected.no_write);
        let known_by_attribute = |target: &super::Target| {
            let has_words = target.name.is_some()
                || target.row.is_some()
                || [&target.label, &target.aria_label, &target.placeholder].iter().any(|name| name.is_some());
            target.has_identity()
                && !has_words
                && [&target.id, &target.field_name].into_iter().flatten().all(|attribute| looks_generated(attribute))
        };
        [
            (
                self.targets().any(|target| !target.has_identity()),
                "its target is known only by its kind, so it must be the only one on the page",
            ),
            (self.targets().any(known_by_attribute), "its target has no name, and nothing else that is likely to last"),
            (self.scope.is_none(), "it has no scope, so it may run on any page of the site"),
            (
                self.is_consequential() && shows_nothing && !self.action.only_fills(),
                "it writes, and no effect of it is recorded; only an error can show that it failed",
            ),
        ]
        .into_iter()
        .filter_map(|(applies, point)| applies.then_some(point))
        .collect()
    }
}
