//! Decides which actions become steps. One that may have changed the page is kept or refused, never skipped.

use crate::error::{Cause, CompileError, Note, Refusal};
use crate::ir::{ActionId, Fate, Intent, Ir, Reported};
use crate::workflow::MAX_STEPS;

pub(super) fn drop_failed_attempts(ir: &mut Ir, dropped: &[u64]) -> Result<Vec<Refusal>, CompileError> {
    if let Some(&seq) = dropped.iter().find(|&&seq| ir.actions.iter().all(|action| action.seq != seq)) {
        return Err(CompileError::UnknownSeq(seq));
    }
    let mut refusals = Vec::new();
    for id in ir.kept() {
        let moved_on = ir.page_of(id) != ir.page_after(id);
        let retyped = is_retyped(ir, id);
        let action = &mut ir.actions[id];
        let (seq, tool) = (action.seq, action.tool.clone());
        let acted = match action.outcome.reported {
            Reported::Succeeded => true,
            Reported::FailedBeforeActing => false,
            Reported::FailedAfterActing => !retyped,
            Reported::Failed => moved_on,
            Reported::ReplyLost if retyped || action.only_looks() => false,
            Reported::ReplyLost => {
                if !moved_on && !matches!(action.intent, Intent::Unsupported(_)) {
                    action.intent = Intent::Unsupported(Cause::OutcomeUnknown);
                }
                true
            }
        };
        if !acted {
            action.fate = Fate::Void;
            ir.notes.push(Note::FailedAttempt { seq, tool });
        } else if dropped.contains(&seq) {
            action.fate = Fate::Dropped;
            ir.notes.push(Note::Dropped { seq, tool });
        } else if let Intent::Unsupported(cause) = &action.intent {
            refusals.push(action.refusal(cause.clone()));
        } else if action.outcome.reported != Reported::Succeeded {
            ir.notes.push(Note::KeptDespiteError { seq, tool });
        }
    }
    ir.notes.dedup();
    Ok(refusals)
}

/// Whether the very next action replaces all that this one typed.
fn is_retyped(ir: &Ir, id: ActionId) -> bool {
    let reference = |id: ActionId| ir.actions.get(id)?.elements.first()?.reference.as_ref();
    ir.actions[id].only_fills()
        && reference(id).is_some()
        && reference(id) == reference(id + 1)
        && matches!(ir.actions[id + 1].intent, Intent::Type { clear: true, .. })
        && ir.actions[id + 1].outcome.reported == Reported::Succeeded
}

/// Runs before the passes whose work grows with the number of steps.
pub(super) fn check_size(ir: &Ir) -> Result<(), CompileError> {
    match ir.kept().len() {
        0 => Err(CompileError::NoSteps),
        count if count > MAX_STEPS => Err(CompileError::TooManySteps(count)),
        _ => Ok(()),
    }
}
