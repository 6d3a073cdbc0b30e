//! The evidence that `wbc record` adds to a call.

use serde::Deserialize;
use serde_json::Value;

use crate::error::Cause;
use crate::ir::{Action, Element, Intent};
use crate::scope::web_url;
use crate::trace::evidence::{self, Evidence};

pub(super) fn add_evidence(action: &mut Action, evidence: &Value) {
    let Ok(evidence) = Evidence::deserialize(evidence) else {
        action.intent = Intent::Unsupported(Cause::BadArgument(evidence::KEY));
        return;
    };
    let mut references = std::mem::take(&mut action.elements).into_iter().map(|element| element.reference);
    let element = |seen: evidence::Element| Element {
        reference: references.next().flatten(),
        target: seen.target(),
        address: seen.href.as_deref().and_then(web_url),
        frame: seen.frame.as_deref().and_then(web_url),
        form_action: seen.form_action.as_deref().and_then(web_url),
        seen: Some(Box::new(seen)),
        ..Element::default()
    };
    action.elements = evidence.elements.into_iter().map(element).collect();
    let outcome = &mut action.outcome;
    outcome.sent_message = evidence.sent_message;
    (outcome.writes, outcome.dialog) = (Some(evidence.writes), evidence.dialog);
    (outcome.downloaded, outcome.optional) = (evidence.downloaded, evidence.clears_the_way);
}
