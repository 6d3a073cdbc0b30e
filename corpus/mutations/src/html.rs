//! Writes a page as HTML. No text in the generator needs escaping.

use crate::page::{Control, Group, Labelling, Layout, Page, Role};

const BEHAVIOUR: &str = include_str!("behaviour.js");

/// `extra_script` runs after the page's own.
pub fn render(page: &Page, extra_script: &str) -> String {
    let groups: String = page.groups.iter().map(|each| group(page, each) + "\n").collect();
    let content = match page.layout {
        Layout::Table => {
            format!("<table><thead><tr><th>Name<th>Depot<th>Actions</thead><tbody>\n{groups}</tbody></table>")
        }
        _ => groups,
    };
    format!(
        "<!doctype html><html lang=en><title>{0}</title>\n<main><h1>{0}</h1><p role=status></p>\n{content}</main>\n\
         <script>{BEHAVIOUR}{extra_script}</script>",
        page.heading
    )
}

fn group(page: &Page, group: &Group) -> String {
    let Group { title, detail, slug, .. } = group;
    let address = format!("{}/{slug}", page.path());
    let each = group.controls.iter().map(|each| control(each, &address, page.layout));
    let controls = each.collect::<Vec<_>>().join("\n");
    let intro = format!("<h2>{title}</h2><p>{detail}</p>\n");
    match page.layout {
        Layout::Forms => format!("<form method=post action=\"{address}\">{intro}{controls}</form>"),
        Layout::Table => format!("<tr><td>{title}<td>{detail}<td>{controls}</tr>"),
        Layout::Cards => format!("<div class=card>{intro}{controls}</div>"),
        Layout::Toolbars => format!("<section>{intro}<div role=toolbar>{controls}</div></section>"),
        Layout::Lists => format!("<section>{intro}<ul>{controls}</ul></section>"),
    }
}

fn control(control: &Control, group_address: &str, layout: Layout) -> String {
    let Control { key, label, purpose, .. } = control;
    let id = control.id.as_ref().map(|id| format!(" id=\"{id}\"")).unwrap_or_default();
    let (own, address) = (format!("data-key={key}{id}"), format!("{group_address}/{purpose}"));
    let mut html = match (control.role, control.is_recast) {
        (Role::Field, _) => labelled(control, &format!("{own} type=text name=\"{purpose}\"")),
        (Role::Checkbox, _) => labelled(control, &format!("{own} type=checkbox name=\"{purpose}\"")),
        (Role::Button, false) if layout == Layout::Forms => {
            format!("<button {own} name=action value=\"{purpose}\">{label}</button>")
        }
        (Role::Button, false) => format!("<button {own} type=button data-posts=\"{address}\">{label}</button>"),
        (Role::Button, true) if layout == Layout::Forms => {
            format!("<a {own} href=\"#\" data-posts=\"{group_address}\">{label}</a>")
        }
        (Role::Button, true) => format!("<a {own} href=\"#\" data-posts=\"{address}\">{label}</a>"),
        (Role::Link, false) => format!("<a {own} href=\"{address}\">{label}</a>"),
        (Role::Link, true) => format!("<button {own} type=button data-opens=\"{address}\">{label}</button>"),
    };
    for _ in 0..control.wrappers {
        html = format!("<div class=wrapper>{html}</div>");
    }
    let tag = match layout {
        Layout::Lists => "li",
        Layout::Forms => "div",
        _ => "span",
    };
    format!("<{tag} {}>{html}</{tag}>", control.hidden_by.unwrap_or_default())
}

fn labelled(Control { key, label, id, labelling, .. }: &Control, attributes: &str) -> String {
    match (labelling, id) {
        (Labelling::Placeholder, _) => format!("<input {attributes} placeholder=\"{label}\">"),
        (Labelling::Beside, Some(id)) => {
            format!("<label data-key={key} for=\"{id}\">{label}</label> <input {attributes}>")
        }
        _ => format!("<label data-key={key}>{label} <input {attributes}></label>"),
    }
}
