//! `wbc show`, `check`, `diff` and `schema`.

use std::path::Path;
use std::process::ExitCode;

use similar::TextDiff;
use wbc_compiler::Workflow;
use wbc_compiler::workflow::{ParameterKind, Schema};
use wbc_engine::words::count;

use crate::args::{DiffArgs, WorkflowArg};
use crate::failure::Failure;
use crate::terminal::{print_data, printable, say};
use crate::workflows::{Located, locate, origins_of};

fn print(text: &str) -> Result<ExitCode, Failure> {
    print_data(&printable(text)).map(|()| ExitCode::SUCCESS)
}

pub fn show(args: &WorkflowArg) -> Result<ExitCode, Failure> {
    print(&describe(&locate(args.workflow.as_deref())?.workflow))
}

pub fn describe(workflow: &Workflow) -> String {
    let plays_in = if workflow.schema == Schema::Portable { "wbc and WebBrain" } else { "wbc only" };
    let mut lines = vec![
        workflow.name.clone(),
        format!("Starts on  {}", workflow.start.scope),
        format!("Origins    {}", origins_of(workflow)),
        format!("Plays in   {plays_in}"),
    ];

    lines.extend((!workflow.parameters.is_empty()).then(|| "\nParameters".to_owned()));
    let width = workflow.parameters.iter().map(|parameter| parameter.id.len()).max().unwrap_or(0);
    for parameter in &workflow.parameters {
        let traits = [
            (parameter.sensitive, " (sensitive)"),
            (!parameter.required, " (optional)"),
            (parameter.kind == ParameterKind::File, " (a file)"),
        ];
        let traits: String = traits.into_iter().filter_map(|(has, text)| has.then_some(text)).collect();
        lines.push(format!("  {:width$}  {}{traits}", parameter.id, parameter.label));
    }

    lines.push("\nSteps".to_owned());
    let mut page = None;
    for (index, step) in workflow.steps.iter().enumerate() {
        if page.replace(&step.scope) != Some(&step.scope) {
            lines.push(step.scope.as_ref().map_or("  on any page".to_owned(), |scope| format!("  on {scope}")));
        }
        let optional = if step.optional { ", if it is there" } else { "" };
        lines.push(format!(
            "  {:3}  {:6}  {step}{optional}",
            index + 1,
            if step.is_consequential() { "writes" } else { "" }
        ));
        let expected = &step.expected;
        let texts = expected.statuses.first().or(expected.headings.first()).map(|text| format!("shows \"{text}\""));
        let writes = expected.writes.iter().map(|write| format!("sends {} {}", write.method, write.url.path_family));
        let effects: Vec<String> = writes
            .chain(expected.page.iter().map(|page| format!("leads to {}", page.path_family)))
            .chain(texts)
            .collect();
        lines.extend((!effects.is_empty()).then(|| format!("{:15}{}", "", effects.join(", "))));
    }
    lines.join("\n") + "\n"
}

pub fn check(args: &WorkflowArg) -> Result<ExitCode, Failure> {
    let Located { workflow, label: path, .. } = locate(args.workflow.as_deref())?;
    let warnings = workflow.warnings();
    warnings.iter().for_each(|(id, point)| say(format_args!("warning: {id}: {point}")));
    say(format_args!(
        "{} is valid: {}, {}",
        path.display(),
        count(workflow.steps.len(), "step"),
        count(warnings.len(), "warning")
    ));
    Ok(ExitCode::SUCCESS)
}

pub fn diff(args: &DiffArgs) -> Result<ExitCode, Failure> {
    compare((&args.old, &locate(Some(&args.old))?.workflow), (&args.new, &locate(Some(&args.new))?.workflow))
}

/// Compares what the workflows do. Their ids, times, source and counts say only where they came from.
pub fn compare(old: (&Path, &Workflow), new: (&Path, &Workflow)) -> Result<ExitCode, Failure> {
    let content = |workflow: &Workflow| Workflow { name: workflow.name.clone(), ..workflow.essence() }.to_json();
    let (before, after) = (content(old.1), content(new.1));
    if before == after {
        return Ok(ExitCode::SUCCESS);
    }
    let (old_name, new_name) = (old.0.display().to_string(), new.0.display().to_string());
    let diff = TextDiff::from_lines(&before, &after);
    print(&diff.unified_diff().context_radius(6).header(&old_name, &new_name).to_string()).and(Ok(ExitCode::FAILURE))
}

pub fn schema() -> Result<ExitCode, Failure> {
    print(&Workflow::json_schema())
}
