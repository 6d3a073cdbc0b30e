//! The passes, in the order they run.

mod anchors;
mod audit;
mod flow;
mod identity;
mod keys;
mod naming;
mod parameters;
mod postconditions;
mod prune;
mod records;
mod rivals;
mod rows;
mod steps;
mod targets;
mod vocabulary;

pub(crate) use self::audit::Sanitized;
use crate::ir::Ir;
use crate::{CompileError, Options};

pub(crate) fn run(ir: &mut Ir, options: &Options) -> Result<Sanitized, CompileError> {
    let mut refusals = prune::drop_failed_attempts(ir, &options.drop)?;
    keys::turn_keys_into_choices(ir);
    prune::check_size(ir)?;
    refusals.extend(targets::build(ir));
    keys::aim_at_the_focused_field(ir);
    parameters::declare(ir, &options.lift)?;
    refusals.extend(identity::tell_namesakes_apart(ir));
    if !refusals.is_empty() {
        refusals.sort_by_key(|refusal| refusal.seq);
        refusals.dedup_by_key(|refusal| refusal.seq);
        return Err(CompileError::Actions { refusals, can_run_live: ir.run.can_run_live });
    }
    let coincidences = flow::follow_values(ir)?;
    let workflow = steps::assemble(ir, options.name.as_deref());
    audit::audit(ir, workflow, &coincidences)
}
