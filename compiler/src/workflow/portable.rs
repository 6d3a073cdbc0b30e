//! What makes a step need `webbrain-workflow/1+wbc`.

use std::fmt;

use super::{Action, Direction, Match, Step};

/// Something that WebBrain would refuse, or ignore and so misplay.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extension {
    Tool(&'static str),
    ScrollToEdge,
    AddressWithValues,
    ParameterInTarget,
    Row,
    Section,
    Frame,
    WeakTarget,
    Dialog,
    Optional,
}

impl fmt::Display for Extension {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tool(tool) => write!(f, "uses the tool {tool}"),
            Self::ScrollToEdge => f.write_str("scrolls to the top or bottom"),
            Self::AddressWithValues => f.write_str("has a parameter, query or fragment in its address"),
            Self::ParameterInTarget => f.write_str("has a parameter in its target"),
            Self::Row => f.write_str("is anchored to a row"),
            Self::Section => f.write_str("is anchored to a heading"),
            Self::Frame => f.write_str("acts inside a frame"),
            Self::WeakTarget => f.write_str("has a target with no name, label or id"),
            Self::Optional => f.write_str("is optional"),
            Self::Dialog => f.write_str("answers a dialog"),
        }
    }
}

impl Step {
    /// The first reason why WebBrain cannot play this step, if there is one.
    pub fn extension(&self) -> Option<Extension> {
        match &self.action {
            Action::Navigate { url } if url.as_literal().is_none_or(|url| url.contains(['?', '#'])) => {
                return Some(Extension::AddressWithValues);
            }
            Action::Scroll { direction: Direction::Top | Direction::Bottom, .. } => {
                return Some(Extension::ScrollToEdge);
            }
            Action::TypeText(_)
            | Action::PressKeys { .. }
            | Action::Hover {}
            | Action::DoubleClick {}
            | Action::ReadText { .. }
            | Action::ReadTable { .. }
            | Action::DragDrop { .. }
            | Action::NewTab { .. }
            | Action::DownloadFile { .. }
            | Action::UploadFile { .. } => return Some(Extension::Tool(self.action.tool())),
            Action::WaitForElement { text, .. } if text.as_literal().is_none() => {
                return Some(Extension::ParameterInTarget);
            }
            _ if self.optional => return Some(Extension::Optional),
            _ if self.dialog.is_some() => return Some(Extension::Dialog),
            _ => {}
        }
        let target = self.target.as_ref()?;
        let has_parameter = target.templates().any(|text| text.as_literal().is_none());
        [
            (has_parameter || target.name_match != Match::Exact, Extension::ParameterInTarget),
            (target.row.is_some(), Extension::Row),
            (target.section.is_some(), Extension::Section),
            (target.frame.is_some(), Extension::Frame),
            (self.action.needs_target() && (!target.is_storable() || target.beside), Extension::WeakTarget),
        ]
        .into_iter()
        .find_map(|(applies, extension)| applies.then_some(extension))
    }
}
