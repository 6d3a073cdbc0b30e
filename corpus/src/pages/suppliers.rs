//! The back office: a table whose rows all have the same two buttons.

use super::layout::{page, render};
use crate::reply::Reply;
use crate::request::Request;
use crate::template::escape_html;

struct Supplier {
    id: &'static str,
    name: &'static str,
    depot: String,
}

pub(super) struct Suppliers(Vec<Supplier>);

impl Default for Suppliers {
    fn default() -> Self {
        let rows = [
            ("4101", "Anvil Lane Foundry", "North Quay"),
            ("4102", "Blue Heron Pottery", "Kiln Yard"),
            ("4103", "Cinder Hill Woodworks", "Sawmill Wharf"),
        ];
        Self(rows.into_iter().map(|(id, name, depot)| Supplier { id, name, depot: depot.to_owned() }).collect())
    }
}

impl Suppliers {
    pub fn table(&self, done: &str) -> Reply {
        let notice = match done {
            "saved" => "<p role=\"status\">Supplier saved.</p>",
            "deleted" => "<p role=\"status\">Supplier deleted.</p>",
            _ => "",
        };
        let rows: String = self.0.iter().map(|row| row.render(include_str!("../../site/supplier-row.html"))).collect();
        page("Suppliers", &render(include_str!("../../site/suppliers.html"), &[("notice", notice), ("rows", &rows)]))
    }

    pub fn edit_form(&self, id: &str) -> Option<Reply> {
        let supplier = &self.0[self.position(id)?];
        Some(page("Edit supplier", &supplier.render(include_str!("../../site/supplier-edit.html"))))
    }

    pub fn save(&mut self, id: &str, request: &Request) -> Reply {
        let Some(row) = self.position(id) else { return no_such_supplier() };
        self.0[row].depot = request.field("depot");
        Reply::redirect("/suppliers?done=saved")
    }

    pub fn delete(&mut self, id: &str) -> Reply {
        let Some(row) = self.position(id) else { return no_such_supplier() };
        self.0.remove(row);
        Reply::redirect("/suppliers?done=deleted")
    }

    fn position(&self, id: &str) -> Option<usize> {
        self.0.iter().position(|supplier| supplier.id == id)
    }
}

impl Supplier {
    fn render(&self, template: &str) -> String {
        render(template, &[("id", self.id), ("name", self.name), ("depot", &escape_html(&self.depot))])
    }
}

fn no_such_supplier() -> Reply {
    page("No such supplier", "").status(404)
}
