//! Steps and targets in plain words.

use std::fmt;

use super::{Action, FileSource, Match, Step, Target};

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if self.is_select() { Some("select") } else { self.role.as_deref().or(self.tag.as_deref()) };
        write!(f, "{}{}", if self.focused { "focused " } else { "" }, kind.unwrap_or("element"))?;
        let containing = |matching| if matching == Match::Contains { "containing " } else { "" };
        // A select's name is only the option that it showed.
        let name = self.name.as_ref().filter(|_| !self.is_select() || self.label.is_none()).map(ToString::to_string);
        match name.as_ref().or(self.label.as_ref()).or(self.aria_label.as_ref()).or(self.placeholder.as_ref()) {
            Some(name) => write!(f, " {}\"{name}\"", containing(self.name_match))?,
            None => {
                let attributes = [("name", &self.field_name), ("id", &self.id), ("type", &self.input_type)];
                if let Some((attribute, Some(value))) = attributes.iter().find(|(_, value)| value.is_some()) {
                    write!(f, " with {attribute} \"{value}\"")?;
                }
            }
        }
        if let Some(href) = &self.href {
            write!(f, " to {href}")?;
        }
        if let Some(row) = &self.row {
            write!(f, " in the row {}\"{}\"", containing(row.matching), row.text)?;
        }
        if let Some(section) = &self.section {
            write!(f, " under \"{section}\"")?;
        }
        self.frame.iter().try_for_each(|frame| write!(f, " in the frame {frame}"))
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let target = self.target.as_ref().map_or_else(|| "the page".to_owned(), ToString::to_string);
        match &self.action {
            Action::Navigate { url } => write!(f, "open {url}"),
            Action::NewTab { url } => write!(f, "open {url} in another tab"),
            Action::DownloadFile { url } => write!(f, "download {url}"),
            Action::GoBack {} => f.write_str("go back"),
            Action::GoForward {} => f.write_str("go forward"),
            Action::Click { text } => write!(f, "click \"{text}\""),
            Action::ClickAx {} => write!(f, "click {target}"),
            Action::SetChecked { checked } => write!(f, "{} {target}", if *checked { "check" } else { "uncheck" }),
            Action::SetField { text, submit: true, .. } => write!(f, "type {{{}}} into {target} and submit", text.id),
            Action::SetField { .. } | Action::TypeAx(_) | Action::TypeText(_) => {
                let id = self.action.typed().map_or("", |marker| &marker.id);
                match self.target.as_ref().is_some_and(Target::is_select) {
                    true => write!(f, "choose {{{id}}} in {target}"),
                    false => write!(f, "type {{{id}}} into {target}"),
                }
            }
            Action::Scroll { direction, .. } => {
                write!(f, "scroll {target} ({})", format!("{direction:?}").to_lowercase())
            }
            Action::WaitForElement { text, .. } => write!(f, "wait for \"{text}\""),
            Action::PressKeys { key } => write!(f, "press {key:?} in {target}"),
            Action::DoubleClick {} => write!(f, "double-click {target}"),
            Action::ReadText { output } | Action::ReadTable { output } => write!(f, "read {{{output}}} from {target}"),
            Action::Hover {} => write!(f, "hover over {target}"),
            Action::DragDrop { to } => write!(f, "drag {target} onto {to}"),
            Action::UploadFile { file: FileSource::Parameter(file) } => write!(f, "attach {{{}}} to {target}", file.id),
            Action::UploadFile { file: FileSource::Download { step } } => {
                write!(f, "attach the download of {step} to {target}")
            }
        }
    }
}
