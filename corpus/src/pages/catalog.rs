//! The products, and the search among them.

use super::layout::{page, render};
use crate::reply::Reply;

pub(super) struct Product {
    pub name: &'static str,
    slug: &'static str,
    price: &'static str,
}

static PRODUCTS: [Product; 6] = [
    Product { name: "Enamel kettle", slug: "enamel-kettle", price: "£34" },
    Product { name: "Stoneware teapot", slug: "stoneware-teapot", price: "£28" },
    Product { name: "Cast iron skillet", slug: "cast-iron-skillet", price: "£41" },
    Product { name: "Beech rolling pin", slug: "beech-rolling-pin", price: "£12" },
    Product { name: "Beech bread board", slug: "beech-bread-board", price: "£19" },
    Product { name: "Wire whisk", slug: "wire-whisk", price: "£6" },
];

pub(super) fn find(slug: &str) -> Option<&'static Product> {
    PRODUCTS.iter().find(|product| product.slug == slug)
}

pub(super) fn index() -> Reply {
    page("Catalog", &listing(""))
}

pub(super) fn results(query: &str) -> Reply {
    page("Search results", &listing(query))
}

pub(super) fn product_page(product: &Product) -> Reply {
    let pieces = [("slug", product.slug), ("price", product.price)];
    page(product.name, &render(include_str!("../../site/product.html"), &pieces))
}

fn listing(query: &str) -> String {
    let query = query.trim().to_lowercase();
    let items: String = PRODUCTS
        .iter()
        .filter(|product| product.name.to_lowercase().contains(&query))
        .map(|Product { name, slug, price }| format!("<li><a href=\"/products/{slug}\">{name}</a> {price}</li>\n"))
        .collect();
    let products = if items.is_empty() { "<p>Nothing matches.</p>".to_owned() } else { format!("<ul>\n{items}</ul>") };
    render(include_str!("../../site/catalog.html"), &[("products", &products)])
}
