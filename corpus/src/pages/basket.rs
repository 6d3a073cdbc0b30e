//! The basket.

use super::catalog::{self, Product};
use super::layout::page;
use crate::reply::Reply;
use crate::request::Request;

#[derive(Default)]
pub(super) struct Basket {
    lines: Vec<(u32, &'static Product)>,
}

impl Basket {
    pub fn page(&self) -> Reply {
        if self.lines.is_empty() {
            return page("Your basket", "<p>Nothing here yet.</p>");
        }
        let items: String =
            self.lines.iter().map(|(quantity, product)| format!("<li>{quantity} × {}</li>\n", product.name)).collect();
        page("Your basket", &format!("<ul>\n{items}</ul>"))
    }

    pub fn add(&mut self, request: &Request) -> Reply {
        let (Ok(quantity), Some(product)) =
            (request.field("quantity").parse(), catalog::find(&request.field("product")))
        else {
            return page("Not added", "<p role=\"alert\">Choose a product and a quantity.</p>").status(400);
        };
        self.lines.push((quantity, product));
        Reply::redirect("/basket")
    }
}
