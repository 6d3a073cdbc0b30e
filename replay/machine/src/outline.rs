//! A page in words that a model may see.

use crate::facts::{Candidate, Handle, Kind, Layer, Page};
use crate::help::Item;
use crate::run::Run;

const MOST_OPTIONS: usize = 15;

/// Gives each element a small number that lasts.
#[derive(Default)]
pub(crate) struct Numbers(Vec<Handle>);

impl Numbers {
    fn of(&mut self, handle: Handle) -> usize {
        1 + self.0.iter().position(|known| *known == handle).unwrap_or_else(|| {
            self.0.push(handle);
            self.0.len() - 1
        })
    }

    pub fn find<'a>(&self, number: usize, page: &'a Page) -> Option<&'a Candidate> {
        let handle = self.0.get(number.checked_sub(1)?)?;
        page.candidates.iter().find(|candidate| candidate.handle == *handle && candidate.kind != Kind::Text)
    }

    pub fn outline(&mut self, run: &Run, page: &Page) -> Vec<Item> {
        let mut candidates: Vec<&Candidate> = page.candidates.iter().collect();
        candidates.sort_by_key(|candidate| candidate.layer != Layer::Overlay && candidate.dialog.is_none());
        candidates.into_iter().map(|candidate| self.item(run, candidate)).collect()
    }

    /// It says whether a field is filled, and never with what.
    pub fn item(&mut self, run: &Run, element: &Candidate) -> Item {
        let longest = if element.kind == Kind::Text { 300 } else { 80 };
        let quoted =
            |text: &str, longest| format!("\"{}\"", wbc_compiler::text::clean(&run.values.mask(text), longest));
        let name = element.name().or(Some(&element.field_name).filter(|name| !name.is_empty()).map(String::as_str));
        let mut text = format!("{} {}", run.quoted(&element.role), quoted(name.unwrap_or_default(), longest));
        if let Some(href) = element.href.as_ref().filter(|href| href.starts_with("http")) {
            text += &format!(
                " to {}",
                run.quoted(run.shown(href).trim_start_matches(run.workflow.start.scope.origin.as_str()))
            );
        }
        match (element.state.checked, &element.state.value) {
            (Some(checked), _) => text += if checked { " (checked)" } else { " (unchecked)" },
            _ if !element.options.is_empty() => {
                let options = element.options.iter().take(MOST_OPTIONS).map(|option| quoted(&option.text, 30));
                text += &format!(" (options: {})", options.collect::<Vec<_>>().join(", "));
            }
            (_, Some(value)) => text += if value.is_empty() { " (empty)" } else { " (filled)" },
            _ => {}
        }
        let row =
            element.row.first().filter(|_| element.kind != Kind::Field).map(|cell| format!("row {}", quoted(cell, 40)));
        let dialog = element.dialog.as_ref().map(|title| format!("dialog {}", quoted(title, 60)));
        Item {
            number: (element.kind != Kind::Text).then(|| self.of(element.handle)),
            text,
            group: dialog.or(row).or(element.form.map(|_| "form".to_owned())),
        }
    }
}
