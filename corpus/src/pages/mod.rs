//! The built-in pages: an invented kitchenware shop with its back office, and the benchmark's pages.

mod account;
mod basket;
mod bench;
mod catalog;
mod layout;
mod suppliers;

use crate::reply::Reply;
use crate::request::Request;
use basket::Basket;
use layout::page;
use suppliers::Suppliers;

/// What the built-in pages remember. There are no cookies: every visitor sees the same shop.
#[derive(Default)]
pub(crate) struct Shop {
    basket: Basket,
    suppliers: Suppliers,
}

impl Shop {
    pub fn reply_to(&mut self, request: &Request) -> Reply {
        let segments: Vec<&str> = request.path().split('/').skip(1).collect();
        if request.is_write() {
            self.write(&segments, request).unwrap_or_else(|| page("Saved", ""))
        } else {
            self.read(&segments, request).unwrap_or_else(|| page("Not found", "").status(404))
        }
    }

    fn read(&self, segments: &[&str], request: &Request) -> Option<Reply> {
        match segments {
            [""] => Some(Reply::redirect("/catalog")),
            ["catalog"] => Some(catalog::index()),
            ["results"] => Some(catalog::results(&request.field("query"))),
            ["products", slug] => catalog::find(slug).map(catalog::product_page),
            ["basket"] => Some(self.basket.page()),
            ["sign-in"] => Some(account::sign_in_form()),
            ["account"] => Some(account::overview()),
            ["suppliers"] => Some(self.suppliers.table(&request.field("done"))),
            ["suppliers", id, "edit"] => self.suppliers.edit_form(id),
            ["bench", rest @ ..] => bench::read(rest),
            _ => None,
        }
    }

    fn write(&mut self, segments: &[&str], request: &Request) -> Option<Reply> {
        match segments {
            ["search"] => Some(Reply::redirect("/results?query={{query}}")),
            ["basket"] => Some(self.basket.add(request)),
            ["sign-in"] => Some(account::sign_in(request)),
            ["suppliers", id] => Some(self.suppliers.save(id, request)),
            ["suppliers", id, "delete"] => Some(self.suppliers.delete(id)),
            ["bench", rest @ ..] => bench::write(rest),
            _ => None,
        }
    }
}
