//! What can go wrong, and at which commands.

use std::time::Duration;

use super::site::{Fate, Site};

/// The kinds of command that faults tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transition {
    Ask,
    Aim,
    Dispatch,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The browser or the journal fails, before or after the command has taken effect.
    Broken {
        took_effect: bool,
    },
    Interrupted {
        took_effect: bool,
    },
    /// One aim or dispatch meets an obstacle.
    Obstacle,
    CoveredForGood,
    Silence(Duration),
    /// The input arrives, and the page does nothing with it.
    InputIgnored,
    Write(Fate),
    TargetVanishes,
    TargetGainsTwin,
    Diverted,
    Refusal,
    NoTerminal,
}

impl Fault {
    /// Elsewhere the fault would mean nothing, or the same as at the next such command.
    pub fn applies_to(self, transition: Transition) -> bool {
        match self {
            Self::Refusal | Self::NoTerminal => transition == Transition::Ask,
            Self::Obstacle | Self::CoveredForGood => matches!(transition, Transition::Aim | Transition::Dispatch),
            Self::InputIgnored | Self::Write(_) => transition == Transition::Dispatch,
            _ => true,
        }
    }

    /// The part of the fault that lies in the site. The driver plays the rest.
    pub fn afflict(self, site: &mut Site) {
        match self {
            Self::CoveredForGood => site.troubles.is_covered = true,
            Self::Silence(time) => site.troubles.silent_until = site.now + time,
            Self::InputIgnored => site.troubles.ignores_next_input = true,
            Self::Write(fate) => site.troubles.next_write = fate,
            Self::TargetVanishes => site.troubles.vanished = Some(site.next_step),
            Self::TargetGainsTwin => site.troubles.twinned = Some(site.next_step),
            Self::Diverted => site.divert(),
            Self::Broken { .. } | Self::Interrupted { .. } | Self::Obstacle | Self::Refusal | Self::NoTerminal => {}
        }
    }
}
