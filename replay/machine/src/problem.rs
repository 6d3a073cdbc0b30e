//! Why a run did not complete. Page text in here has been masked.

use crate::Question;
use crate::protocol::Obstacle;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Problem {
    #[error("the workflow starts on {wanted}, but the tab is on {found}")]
    StartOutsideScope { wanted: String, found: String },
    #[error("the step belongs on {wanted}, but the tab is on {found}")]
    WrongPage { wanted: String, found: String },
    #[error("the tab is on another record than the run had reached")]
    WrongRecord,
    #[error("this page is about another record than the run's earlier steps were")]
    ResumedElsewhere,
    #[error("the page did not finish loading")]
    NotLoaded,
    #[error("the page could not be opened: {0}")]
    Unreachable(String),
    #[error("the page came with HTTP status {0}")]
    PageStatus(u16),
    #[error("nothing on the page matches the target")]
    TargetMissing,
    #[error("several elements match the target equally well")]
    TargetAmbiguous,
    #[error("the target {0}")]
    TargetBlocked(Obstacle),
    #[error("the select has no single option for {{{0}}}")]
    NoSuchOption(String),
    #[error("the text did not appear")]
    TextMissing,
    #[error("the page changed what {0} had entered")]
    ValueLost(String),
    #[error("{0} downloaded no file")]
    NoFile(String),

    #[error("the field does not hold what was entered")]
    NotEntered,
    #[error("the target moved between press and release, so there was no click")]
    ClickLost,
    #[error("the form was not sent, because the page finds \"{0}\" invalid")]
    FormInvalid(String),
    #[error("the page answered with the alert \"{0}\"")]
    Alert(String),
    #[error("the page asked \"{0}\", which the recording did not show; the answer was no")]
    UnexpectedDialog(String),
    #[error("the recorded dialog did not open")]
    DialogMissing,
    #[error("{request} {result}")]
    RequestFailed { request: String, result: String },
    #[error("{0} got no answer")]
    RequestPending(String),
    #[error("the page sent no request, as it did in the recording")]
    NoRequest,
    #[error("the page did not send {0}, as it did in the recording")]
    WriteMissing(String),
    #[error("{0} was answered with another kind of status than in the recording")]
    OtherAnswer(String),
    #[error("the page's address did not change")]
    AddressUnchanged,
    #[error("the page was not loaded anew, as it was in the recording")]
    NotReloaded,
    #[error("the step should lead to {wanted}, but the tab is on {found}")]
    WrongDestination { wanted: String, found: String },
    #[error("the page does not show {0}")]
    EffectMissing(String),
    #[error("the download did not complete")]
    DownloadIncomplete,
    #[error("the page still has unsaved changes")]
    Unsaved,

    #[error("permission to {0} was refused")]
    Refused(Question),
    #[error("permission to {0} is needed, and there is no terminal to ask")]
    NobodyToAsk(Question),
    #[error("the agent did not finish the task: {0}")]
    TaskFailed(String),
    #[error("a dry run ends before the first write")]
    DryRun,
    #[error("interrupted")]
    Interrupted,
    #[error("{0}")]
    Broken(String),
}

impl Problem {
    /// A stable name for scripts.
    pub fn code(&self) -> &'static str {
        match self {
            Self::StartOutsideScope { .. } => "start_outside_scope",
            Self::WrongPage { .. } => "wrong_page",
            Self::WrongRecord | Self::ResumedElsewhere => "wrong_record",
            Self::NotLoaded => "not_loaded",
            Self::Unreachable(_) => "unreachable",
            Self::PageStatus(_) => "http_error",
            Self::TargetMissing | Self::TextMissing => "target_missing",
            Self::TargetAmbiguous => "target_ambiguous",
            Self::TargetBlocked(_) => "target_blocked",
            Self::NoSuchOption(_) => "no_such_option",
            Self::ValueLost(_) | Self::NotEntered => "value_not_held",
            Self::NoFile(_) | Self::DownloadIncomplete => "download_failed",
            Self::ClickLost => "click_lost",
            Self::FormInvalid(_) | Self::Alert(_) => "rejected_by_page",
            Self::UnexpectedDialog(_) => "unexpected_dialog",
            Self::RequestFailed { .. } | Self::OtherAnswer(_) => "request_failed",
            Self::RequestPending(_) => "request_unanswered",
            Self::AddressUnchanged | Self::NotReloaded | Self::WrongDestination { .. } => "wrong_destination",
            Self::NoRequest | Self::WriteMissing(_) | Self::DialogMissing | Self::EffectMissing(_) => "effect_missing",
            Self::Unsaved => "unsaved_changes",
            Self::Refused(_) => "refused",
            Self::NobodyToAsk(_) => "needs_permission",
            Self::TaskFailed(_) => "task_failed",
            Self::DryRun => "dry_run",
            Self::Interrupted => "interrupted",
            Self::Broken(_) => "environment",
        }
    }

    /// What to do about it, when nothing is in doubt.
    pub(crate) fn advice(&self) -> Option<&'static str> {
        Some(match self {
            Self::StartOutsideScope { .. } => {
                "if the site wants a sign-in, give the --profile that `wbc login` makes; for another page or server, give --start-url or --origin"
            }
            Self::WrongPage { .. } | Self::WrongRecord => {
                "watch the run with --headed; if the site wants a sign-in first, give the --profile that `wbc login` makes"
            }
            Self::ResumedElsewhere => "give the address of that record's page as the browser shows it",
            Self::NotLoaded | Self::TextMissing => "if the site is only slow, raise --timeout",
            Self::Unreachable(_) | Self::PageStatus(_) => "check that the site is up and its certificate valid",
            Self::TargetMissing => {
                "check the values; if the page is only slow, raise --timeout; if it has changed, repair the step at a terminal or with a model, or record the task again"
            }
            Self::TargetAmbiguous => {
                "give a value that picks one of them, or record the task again on the page as it is now"
            }
            Self::TargetBlocked(_) => {
                "watch the run with --headed; if the page needs a new step first, record the task again"
            }
            Self::NoSuchOption(_) => "give the whole text or the value of one option",
            Self::ValueLost(_) => "check that the site accepts the value in that form",
            Self::NobodyToAsk(Question::UseOpenTab { .. }) => "name the record with --start-url",
            Self::NobodyToAsk(Question::Chosen { .. }) => {
                "run it at a terminal, or add --allow-agent-writes; --yes does not cover this"
            }
            Self::NobodyToAsk(_) => "--yes, or `wbc approve`, allows the workflow's own steps on its own origins",
            _ => return None,
        })
    }
}
