//! Which answer the machine is waiting for.

use crate::facts::Page;
use crate::plan::Plan;
use crate::protocol::Obstacle;
use crate::verify::Attempt;
use crate::{Problem, Question};

pub(super) enum Phase {
    Begin,
    Asking(Question),
    /// The start page is being opened.
    Opening,
    Looking(Watch),
    /// A dialog is being answered or a tab switched. Then the watch goes on, or ends with the problem.
    Detour(Watch, Option<Problem>),
    /// The run will stop; one more look finds the nearest candidates.
    Surveying(Problem),
    /// The page is being read for a helper,
    Outlining,
    /// which now has it.
    Consulting(Box<Page>),
    AskingAboutDialog(Watch, Question),
    /// The journal is taking an errand's intent, the helper is at it, and the journal is taking its end.
    AnnouncingErrand,
    OnErrand {
        writes: bool,
    },
    ConfirmingErrand,
    /// With the plans to try if this one meets an obstacle.
    Aiming(Box<Attempt>, Vec<Plan>),
    /// The journal is taking the intent.
    Announcing(Box<Attempt>),
    Sending(Box<Attempt>),
    /// The journal is taking that nothing was sent.
    Retracting(Obstacle),
    /// The journal is taking the result.
    Confirming(Box<Attempt>),
    Over,
}

/// What the machine is looking at the page for.
pub(super) enum Watch {
    Start,
    Target,
    Effect(Box<Attempt>),
    /// The page's last write, after the last step.
    Saving,
}

impl Watch {
    /// Whether something was sent whose effect has not been seen.
    pub fn is_in_doubt(&self) -> bool {
        matches!(self, Self::Effect(_) | Self::Saving)
    }
}

impl Phase {
    pub fn is_in_doubt(&self) -> bool {
        match self {
            Self::Sending(_) | Self::OnErrand { writes: true } => true,
            Self::Looking(watch) | Self::Detour(watch, _) | Self::AskingAboutDialog(watch, _) => watch.is_in_doubt(),
            _ => false,
        }
    }
}
