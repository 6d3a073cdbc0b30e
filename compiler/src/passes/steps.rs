//! Puts the passes' results together as a workflow that is yet to be audited.

use sha2::{Digest, Sha256};
use url::Url;

use super::records::Records;
use super::{flow, postconditions};
use crate::error::Note;
use crate::ir::{ActionId, Element, Intent, Ir};
use crate::scope::{Origin, has_trailing_slash};
use crate::text;
use crate::words::{Words, has_digit};
use crate::workflow::{ANY_NUMBER, ANY_WORDS, Action, Dialog, Schema, Source, Start, Stats, Step, Target, Workflow};

pub(super) fn assemble(ir: &mut Ir, name: Option<&str>) -> Workflow {
    let records = Records::find(ir);
    let kept = ir.kept();
    let steps: Vec<Step> = kept.iter().map(|&id| step(ir, id, &records)).collect();
    let start_url = ir.pages[0].clone().expect("front ends refuse a run with no start page");
    let scope = records.scope(&start_url).expect("pages are http(s)");
    let start = Start { trailing_slash: has_trailing_slash(&start_url), scope };

    let unplaced: Vec<String> = steps.iter().filter(|step| step.scope.is_none()).map(|step| step.id.clone()).collect();
    ir.notes.extend((!unplaced.is_empty()).then_some(Note::UnknownPages(unplaced)));
    if ir.run.can_run_live && steps.iter().flat_map(Step::targets).any(|target| !target.has_identity()) {
        ir.notes.push(Note::LiveWouldHelp);
    }
    if start.scope.has_record() {
        ir.notes.push(Note::StartNeedsUrl);
    } else if start_url.query().is_some() || start_url.fragment().is_some() {
        ir.notes.push(Note::StartLosesQuery);
    }
    let mut events_kept: Vec<u64> = kept.iter().map(|&id| ir.actions[id].seq).collect();
    events_kept.dedup();
    let run = &ir.run;
    Workflow {
        schema: Schema::Extended,
        id: format!("workflow_{}_{}", run.ended_at, hex::encode(&Sha256::digest(&run.id)[..4])),
        name: name.map_or_else(|| default_name(ir, &start_url), str::to_owned),
        created_at: run.ended_at,
        updated_at: run.ended_at,
        source: Source { run_id: run.id.clone(), webbrain_version: run.webbrain_version.clone() },
        start,
        parameters: ir
            .values
            .iter()
            .filter(|value| !value.is_output)
            .filter_map(|value| value.parameter.clone())
            .collect(),
        always_warns_on_close: run.always_warns_on_close,
        stats: Stats {
            source_tool_count: run.tool_count,
            compiled_step_count: steps.len(),
            skipped_tool_count: run.tool_count.saturating_sub(run.tree_count + events_kept.len()),
        },
        steps,
    }
}

fn step(ir: &Ir, id: ActionId, records: &Records) -> Step {
    let recorded = &ir.actions[id];
    let mut targets = recorded.elements.iter().map(|element| target(ir, id, element, records));
    let first = targets.next();
    let action = match &recorded.intent {
        Intent::Ready(Action::WaitForElement { text, timeout }) => {
            Action::WaitForElement { text: flow::with_values_marked(ir, id, &text.to_string()), timeout: *timeout }
        }
        Intent::Ready(action) => action.clone(),
        Intent::Drag => Action::DragDrop { to: Box::new(targets.next().unwrap_or_default()) },
        _ => unreachable!("every kept action has its parameters by now, or was refused"),
    };
    Step {
        id: ir.step_id(id),
        action,
        target: first,
        scope: ir.url_of(id).and_then(|url| records.scope(url)),
        expected: postconditions::derive(ir, id, records),
        dialog: recorded.outcome.dialog.as_ref().map(|dialog| Dialog {
            kind: dialog.kind,
            message: flow::with_values_marked(ir, id + 1, &dialog.message.replace([ANY_NUMBER, ANY_WORDS], " ")),
            accept: dialog.accepted,
            text: recorded.outcome.answer.clone(),
        }),
        optional: recorded.outcome.optional && ir.kept().last() != Some(&id),
    }
}

fn target(ir: &Ir, id: ActionId, element: &Element, records: &Records) -> Target {
    let page = ir.url_of(id);
    // A link that differs from its page only in query or fragment has no address that may be kept.
    let leads_away = |url: &&Url| page.is_none_or(|page| (page.origin(), page.path()) != (url.origin(), url.path()));
    let href = element.address.as_ref().filter(leads_away).and_then(|url| {
        let family = records.scope(url)?;
        let slash = if has_trailing_slash(url) { "/" } else { "" };
        let origin =
            if page.and_then(Origin::of).as_ref() == Some(&family.origin) { "" } else { family.origin.as_str() };
        let path = if family.has_record() { format!("{}{slash}", family.path_family) } else { url.path().to_owned() };
        Some(format!("{origin}{path}")).filter(|href| href.len() <= text::FIELD_LENGTH)
    });
    Target {
        href,
        under: element.target.under.clone().filter(|_| element.target.row.is_none() && !ir.is_picked_by_value(id)),
        dialog: element.target.dialog.as_ref().map(|title| flow::with_values_marked(ir, id, &title.to_string())),
        after: element.target.after.clone().filter(|_| element.target.row.is_none()),
        form_of: element.form_of.map(|typing| ir.step_id(typing)),
        form_action: element.form_action.as_ref().and_then(|url| records.scope(url)),
        frame: element.frame.as_ref().and_then(|url| records.scope(url)),
        ..element.target.clone()
    }
}

/// The start page's title without numbers and addresses, which name a record or a person; else the host.
fn default_name(ir: &Ir, start: &Url) -> String {
    let parts = ir.run.title.split(['|', '–', '—', '·']).filter(|part| !ir.shows_a_value(part, ir.actions.len()));
    let is_plain = |token: &&str| !has_digit(token) && !token.contains(['@', '/', '=', '[']);
    let mut names = parts.map(|part| part.split_whitespace().filter(is_plain).collect::<Vec<_>>().join(" "));
    names.find(|name| !Words::of(name).is_empty()).unwrap_or_else(|| start.host_str().unwrap_or("workflow").to_owned())
}
