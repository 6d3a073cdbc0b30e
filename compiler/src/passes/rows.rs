//! Finds the text of the row that a control belongs to. WebBrain's tree has no node for a table row, so a row is
//! read from what stands between repeated controls. Where that is open to doubt, there is no row.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::ops::Range;

use super::anchors::{self, Cell, cut_text_row};
use crate::ir::{ActionId, Context, Ir};
use crate::trace::tree::{Node, Tree};
use crate::words::Words;
use crate::workflow::Row;

pub(super) fn holds_records(node: &Node) -> bool {
    ["table", "grid", "list"].contains(&node.role.as_str()) || is_one_record(node)
}

fn is_one_record(node: &Node) -> bool {
    ["row", "listitem", "article"].contains(&node.role.as_str())
}

fn is_control(node: &Node) -> bool {
    ["button", "textbox", "searchbox", "checkbox", "radio", "switch", "combobox", "option", "form"]
        .contains(&node.role.as_str())
}

/// A control on the recorded page.
pub(super) struct Scene<'a> {
    pub ir: &'a Ir,
    pub action: ActionId,
    pub tree: &'a Tree,
    pub index: usize,
    /// In order, with the control itself.
    pub namesakes: &'a [usize],
    pub context: Option<&'a Context>,
    /// How many nodes have each name, once that is needed.
    pub counts: OnceCell<HashMap<&'a str, usize>>,
}

impl Scene<'_> {
    /// The row of a control that has namesakes.
    pub fn row(&self) -> Option<Row> {
        self.row_from_ancestor()
            .or_else(|| self.row_from_own_context())
            .or_else(|| self.anchor(&self.cells_from_rhythm()?))
            .or_else(|| self.row_from_shared_context())
    }

    /// The row of a control that was alone this time. `per_record` says that it sounds like one of many.
    pub fn lone_row(&self, per_record: bool) -> Option<Row> {
        let table = self.tree.ancestors(self.index).find(|&ancestor| holds_records(&self.tree.nodes[ancestor]));
        let row = table.and_then(|table| match is_one_record(&self.tree.nodes[table]) {
            true => self.row_from_ancestor(),
            false => {
                let is_action = |node: &Node| ["button", "form"].contains(&node.role.as_str());
                let before = (table + 1..self.index).rev().skip_while(|&index| is_action(&self.tree.nodes[index]));
                let cells: Vec<usize> = before.take_while(|&index| self.is_cell(index)).collect();
                // The header's cells look the same as the row's, so only a named or a sole cell is sure to be in it.
                let named = cells.iter().copied().find(|&cell| self.interest(&self.tree.nodes[cell].name) > 0);
                self.anchor(&[named.or(cells.first().copied())?])
            }
        });
        let requested = |row: &Row| row.text.as_literal().is_some_and(|text| self.is_requested(text));
        let from_context = || self.phrase_row(&self.context?.text).filter(|row| per_record && requested(row));
        let is_button = self.own().role == "button" && !self.own().hoisted;
        row.filter(|row| per_record || (is_button && requested(row))).or_else(from_context)
    }

    fn own(&self) -> &Node {
        &self.tree.nodes[self.index]
    }

    fn is_requested(&self, text: &str) -> bool {
        anchors::is_requested(self.ir, text)
    }

    fn interest(&self, text: &str) -> u8 {
        anchors::interest(self.ir, self.action, text)
    }

    fn count(&self, name: &str) -> usize {
        let counts = self.counts.get_or_init(|| {
            let mut counts = HashMap::new();
            self.tree.nodes.iter().for_each(|node| *counts.entry(node.name.as_str()).or_default() += 1);
            counts
        });
        counts.get(name).copied().unwrap_or_default()
    }

    /// Text of a record, as opposed to a control or a link that every row has.
    fn is_cell(&self, index: usize) -> bool {
        let node = &self.tree.nodes[index];
        let in_every_row =
            || self.namesakes.len() > 1 && node.role == "link" && self.count(&node.name) >= self.namesakes.len();
        index != self.index
            && !node.name.is_empty()
            && !node.hoisted
            && !is_control(node)
            && !holds_records(node)
            && !in_every_row()
    }

    fn cells(&self, range: Range<usize>) -> Vec<usize> {
        range.filter(|&index| self.is_cell(index)).collect()
    }

    /// Picks the cell that best names the record.
    fn anchor(&self, cells: &[usize]) -> Option<Row> {
        let name = |&cell: &usize| self.tree.nodes[cell].name.as_str();
        let around = self.container();
        let elsewhere = |text: &str| {
            around.clone().any(|index| !cells.contains(&index) && self.is_cell(index) && name(&index) == text)
        };
        let cell = |index: &usize| Cell {
            text: name(index),
            is_title: ["heading", "link", "rowheader"].contains(&self.tree.nodes[*index].role.as_str()),
            // A flat page may repeat a record's name outside its list, as in a side bar.
            is_unique: !elsewhere(name(index)) || (cells.len() == 1 && self.is_only_row_with(name(index))),
        };
        anchors::choose(self.ir, self.action, &cells.iter().map(cell).collect::<Vec<_>>())
    }

    fn is_only_row_with(&self, text: &str) -> bool {
        let between = self.namesakes[0]..self.namesakes[self.namesakes.len() - 1];
        self.tree.nodes[between].iter().filter(|node| node.name == text).count() <= 1
    }

    /// The descendants of the nearest node that holds all the namesakes.
    fn container(&self) -> Range<usize> {
        let holds_all = |range: &Range<usize>| self.namesakes.iter().all(|namesake| range.contains(namesake));
        let mut ranges = self.tree.ancestors(self.index).map(|ancestor| self.tree.descendants(ancestor));
        ranges.find(holds_all).unwrap_or(0..self.tree.nodes.len())
    }

    /// Where the tree does have a node for the record.
    fn row_from_ancestor(&self) -> Option<Row> {
        let holds_no_rival = |&ancestor: &usize| {
            self.namesakes.iter().all(|&other| other == self.index || !self.tree.descendants(ancestor).contains(&other))
        };
        let mut ancestors = self.tree.ancestors(self.index).take_while(holds_no_rival);
        ancestors.find_map(|ancestor| {
            let node = &self.tree.nodes[ancestor];
            if !is_one_record(node) && (self.namesakes.len() == 1 || holds_records(node)) {
                return None;
            }
            let from_cells = self.anchor(&self.cells(self.tree.descendants(ancestor)));
            from_cells.or_else(|| self.phrase_row(&node.name).filter(|_| is_one_record(node)))
        })
    }

    /// The nodes from the previous namesake to the control, and from the control to the next namesake.
    fn gaps(&self) -> (Range<usize>, Range<usize>) {
        let (container, at) = (self.container(), self.namesakes.partition_point(|&other| other < self.index));
        let start = at.checked_sub(1).map_or(container.start, |previous| self.namesakes[previous] + 1);
        (start..self.index, self.index + 1..self.namesakes.get(at + 1).copied().unwrap_or(container.end))
    }

    /// Where the result's context is the control's own row, and not the whole list.
    fn row_from_own_context(&self) -> Option<Row> {
        let context = self.context.filter(|context| !context.truncated)?;
        let words = Words::of(&context.text);
        let (before, after) = self.gaps();
        let shown = |&index: &usize| self.is_cell(index) && words.contains(&Words::of(&self.tree.nodes[index].name));
        let between_others = (self.namesakes[0]..self.namesakes[self.namesakes.len() - 1])
            .filter(|index| !before.contains(index) && !after.contains(index))
            .any(|index| shown(&index));
        let (before, after): (Vec<usize>, Vec<usize>) = (before.filter(shown).collect(), after.filter(shown).collect());
        let times_named = words.find(&Words::of(&self.own().name)).count();
        if times_named > 1 || between_others || (times_named == 0 && !before.is_empty() && !after.is_empty()) {
            return None;
        }
        let cells = [before, after].concat();
        self.anchor(&cells).or_else(|| self.phrase_row(&context.text).filter(|_| times_named == 1 && cells.is_empty()))
    }

    /// What stands between two namesakes is the end of one row and the start of the next. The start also comes
    /// before the first namesake, and the end after the last.
    fn cells_from_rhythm(&self) -> Option<Vec<usize>> {
        let (container, (before, after)) = (self.container(), self.gaps());
        let (first, last) = (self.namesakes[0], self.namesakes[self.namesakes.len() - 1]);
        let shape = |index: usize| {
            let node = &self.tree.nodes[index];
            let address =
                node.href.as_deref().map(|href| href.split(['?', '#']).next().unwrap_or_default().matches('/').count());
            (&node.role, self.is_cell(index), address)
        };
        let alike = |(one, other): &(usize, usize)| shape(*one) == shape(*other);
        let between = || self.namesakes.windows(2).map(|pair| pair[0] + 1..pair[1]);
        let start =
            between().map(|gap| gap.rev().zip((container.start..first).rev()).take_while(alike).count()).max()?;
        let end = between().map(|gap| gap.zip(last + 1..container.end).take_while(alike).count()).max()?;
        let leading = self.cells(before.end.saturating_sub(start).max(before.start)..before.end);
        let trailing = self.cells(after.start..after.end.min(after.start + end));
        let is_toggle = ["checkbox", "radio"].contains(&self.own().role.as_str());
        let longest = between().map(|gap| gap.len()).max()?;
        let named = |cells: &[usize]| cells.iter().any(|&cell| self.interest(&self.tree.nodes[cell].name) > 0);
        match (self.cells(first - start..first).is_empty(), self.cells(last + 1..last + 1 + end).is_empty()) {
            (false, true) => Some(leading),
            (true, false) => Some(trailing),
            (false, false) if start + end <= longest => Some([leading, trailing].concat()),
            (false, false) if named(&leading) != named(&trailing) => {
                Some(if named(&leading) { leading } else { trailing })
            }
            (false, false) => is_toggle.then_some(trailing),
            // A list of one record under a "select all" box has no rhythm.
            (true, true) => Some(self.cells(after)).filter(|cells| is_toggle && self.index == last && cells.len() == 1),
        }
    }

    /// Where the tree shows only the controls, and the context has the text of all the rows.
    fn row_from_shared_context(&self) -> Option<Row> {
        let text = &self.context.filter(|context| !context.truncated)?.text;
        let marks: Vec<Range<usize>> = Words::of(text).find(&Words::of(&self.own().name)).collect();
        let controls_end_rows = self.without_controls(&text[marks.last()?.end..]).is_empty();
        if marks.len() != self.namesakes.len() || !controls_end_rows {
            return None;
        }
        let row_before = |mark: usize| {
            self.without_controls(
                &text[mark.checked_sub(1).map_or(0, |previous| marks[previous].end)..marks[mark].start],
            )
        };
        match self.namesakes.binary_search(&self.index).ok()? {
            // The first row follows whatever heads the list, and is taken to be as long as the second.
            0 => {
                let (all, length) = (row_before(0), row_before(1).split(' ').count());
                self.phrase_row(
                    &all.split(' ').skip(all.split(' ').count().saturating_sub(length)).collect::<Vec<_>>().join(" "),
                )
            }
            mark => self.phrase_row(row_before(mark)),
        }
    }

    /// A row from running text, less the names of its controls and of the page.
    fn phrase_row(&self, text: &str) -> Option<Row> {
        let heading = self.context.and_then(|context| context.heading.as_deref()).unwrap_or_default();
        let phrase = [text.strip_prefix(heading).unwrap_or(text), text].map(|text| self.without_controls(text));
        let phrase = phrase.into_iter().find(|phrase| !Words::of(phrase).is_empty())?;
        Some(cut_text_row(phrase))
    }

    fn without_controls<'t>(&self, mut text: &'t str) -> &'t str {
        let is_label = |index: &usize| {
            !self.is_cell(*index) && ["button", "link"].contains(&self.tree.nodes[*index].role.as_str())
        };
        let names: Vec<&str> =
            (0..self.tree.nodes.len()).filter(is_label).map(|index| self.tree.nodes[index].name.as_str()).collect();
        loop {
            text = text.trim();
            let shorter = names.iter().filter(|name| !name.is_empty()).find_map(|name| {
                let at_end = text.strip_suffix(name).filter(|rest| rest.is_empty() || rest.ends_with(' '));
                at_end.or(text.strip_prefix(name).filter(|rest| rest.starts_with(' ')))
            });
            let Some(shorter) = shorter else { return text };
            text = shorter;
        }
    }
}
