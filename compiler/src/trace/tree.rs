//! WebBrain's accessibility-tree text: `role "name" [ref] attributes`, one space of indent for each ancestor.

use std::ops::Range;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Node {
    pub role: String,
    pub name: String,
    pub reference: String,
    pub href: Option<String>,
    pub input_type: Option<String>,
    pub placeholder: Option<String>,
    pub value: Option<String>,
    pub id: Option<String>,
    pub field_name: Option<String>,
    pub selected: bool,
    pub hidden: bool,
    pub parent: Option<usize>,
    /// The index after the node's last descendant.
    pub end: usize,
    /// Listed in the block of fields and submit buttons, away from its place in the page.
    pub hoisted: bool,
    /// Listed in the block of open dialogs, menus and listboxes.
    pub in_overlay: bool,
}

/// The nodes in the order of the text. A ref that is listed twice keeps its place in the page.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tree {
    pub nodes: Vec<Node>,
}

impl Tree {
    /// Where a result may have its tree.
    pub const KEYS: [&str; 4] = ["pageContent", "tree", "content", "text"];

    pub fn parse(text: &str) -> Self {
        let most = text.lines().filter(|line| line.contains("[ref_")).count();
        let mut nodes: Vec<Node> = Vec::with_capacity(most);
        let mut open: Vec<(usize, usize)> = Vec::new();
        let mut seen = std::collections::HashMap::with_capacity(most);
        let (mut hoisted, mut in_overlay) = (false, false);
        for line in text.lines() {
            if line.starts_with('[') {
                hoisted = line.starts_with("[priority action surfaces");
                in_overlay = line.starts_with("[open overlays");
                open.clear();
            }
            let content = line.trim_start_matches(' ');
            let Some(mut node) = parse_line(content) else { continue };
            match seen.insert(node.reference.clone(), nodes.len()) {
                // The hoisted copy stays in the list, so that indexes hold, but it no longer counts.
                Some(earlier) if nodes[earlier].hoisted => {
                    nodes[earlier] = Node { end: earlier + 1, ..Node::default() }
                }
                Some(earlier) => {
                    seen.insert(node.reference, earlier);
                    continue;
                }
                None => {}
            }
            let depth = line.len() - content.len();
            open.truncate(open.partition_point(|&(open_depth, _)| open_depth < depth));
            node.parent = open.last().map(|&(_, index)| index);
            (node.hoisted, node.in_overlay) = (hoisted, in_overlay);
            node.end = nodes.len() + 1;
            open.push((depth, nodes.len()));
            nodes.push(node);
        }
        for index in (0..nodes.len()).rev() {
            if let Some(parent) = nodes[index].parent {
                nodes[parent].end = nodes[parent].end.max(nodes[index].end);
            }
        }
        Self { nodes }
    }

    /// Parses the start of a serialised result that the recorder cut off, up to its last whole line.
    pub fn parse_truncated(head: &str) -> Self {
        let text = Self::KEYS
            .iter()
            .find_map(|key| head.split_once(&format!("\"{key}\":\"")).map(|(_, rest)| rest))
            .or(head.strip_prefix('"'))
            .unwrap_or_default();
        let (mut escaped, mut end) = (false, 0);
        for (at, byte) in text.bytes().enumerate() {
            match byte {
                b'n' if escaped => end = at - 1,
                b'"' if !escaped => {
                    end = at;
                    break;
                }
                _ => {}
            }
            escaped = byte == b'\\' && !escaped;
        }
        let quoted = format!("\"{}\"", crate::json::without_lone_surrogates(&text[..end]));
        Self::parse(&serde_json::from_str::<String>(&quoted).unwrap_or_default())
    }

    pub fn position(&self, reference: &str) -> Option<usize> {
        self.nodes.iter().position(|node| node.reference == reference)
    }

    /// Nearest first.
    pub fn ancestors(&self, index: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(self.nodes[index].parent, |&index| self.nodes[index].parent)
    }

    pub fn descendants(&self, index: usize) -> Range<usize> {
        index + 1..self.nodes[index].end
    }

    /// The options that are listed under a select.
    pub fn options(&self, index: usize) -> impl Iterator<Item = &Node> {
        self.nodes[self.descendants(index)].iter().filter(|node| node.role == "option")
    }
}

fn parse_line(line: &str) -> Option<Node> {
    if !line.starts_with(|c: char| c.is_ascii_alphabetic()) {
        return None;
    }
    let (head, rest) = match split_once(line, " [ref_") {
        Some((head, rest)) if !head.contains('"') => (head, rest),
        _ => split_after_name(line)?,
    };
    let (role, name) = split_once(head, " \"").unwrap_or((head, ""));
    let (number, attributes) = rest.split_once(']')?;
    if number.is_empty() || !number.chars().all(crate::text::is_id_char) {
        return None;
    }
    let flags = split_once(attributes, " value=\"").map_or(attributes, |(flags, _)| flags);
    Some(Node {
        role: role.to_owned(),
        name: unescaped(name),
        reference: ["ref_", number].concat(),
        href: attribute(flags, " href=\""),
        input_type: attribute(flags, " type=\""),
        placeholder: attribute(flags, " placeholder=\""),
        value: attribute(attributes, " value=\"").as_deref().map(unescaped),
        id: attribute(attributes, " dom_id=\""),
        field_name: attribute(attributes, " field_name=\""),
        selected: attributes.starts_with(" (selected)"),
        hidden: attributes
            .split('"')
            .step_by(2)
            .any(|unquoted| unquoted.split([' ', '=']).any(|flag| flag == "hidden")),
        ..Node::default()
    })
}

/// The standard one takes longer to prepare its search than a line takes to read.
fn split_once<'a>(text: &'a str, by: &str) -> Option<(&'a str, &'a str)> {
    memchr::memmem::find(text.as_bytes(), by.as_bytes()).map(|at| (&text[..at], &text[at + by.len()..]))
}

fn unescaped(text: &str) -> String {
    if text.contains('\\') { text.replace("\\\"", "\"") } else { text.to_owned() }
}

/// Quotes inside a name are escaped, but backslashes are not. So a name ends at its first bare quote or, if it ends in
/// a backslash, at the last quote before that which a ref follows.
fn split_after_name(line: &str) -> Option<(&str, &str)> {
    const CLOSING: &str = "\" [ref_";
    let mut quotes = line.match_indices('"').map(|(at, _)| at).skip(1);
    let bare = quotes.find(|&at| !line[..at].ends_with('\\')).unwrap_or(line.len());
    let end = if line[bare..].starts_with(CLOSING) { bare } else { line[..bare].rfind(CLOSING)? };
    Some((&line[..end], &line[end + CLOSING.len()..]))
}

/// Attribute text is not escaped, so a value ends at the quote that another attribute, or nothing, follows.
fn attribute(attributes: &str, opening: &str) -> Option<String> {
    const NEXT: &[&str] = &[
        "href=",
        "type=",
        "placeholder=",
        "checked=",
        "value",
        "dom_id=",
        "field_name=",
        "group=",
        "disabled",
        "required",
        "readonly",
        "hidden",
    ];
    let (_, rest) = split_once(attributes, opening)?;
    let closes = |after: &str| {
        after.is_empty() || after.strip_prefix(' ').is_some_and(|after| NEXT.iter().any(|next| after.starts_with(next)))
    };
    let end = rest.match_indices('"').map(|(at, _)| at).find(|&at| closes(&rest[at + 1..]));
    Some(rest[..end.unwrap_or(rest.len())].to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_and_lookalike_refs_stay_in_their_field() {
        let tree = Tree::parse(concat!(
            "form [ref_1]\n",
            " textbox \"Say \\\"hi\\\" [ref_9]\" [ref_2] type=\"text\" placeholder=\"a \"b\" c\" value=\"x type=\\\"y\\\"\"\n",
            "second line of a textarea\n",
            " combobox \"Red\" [ref_3]\n  option \"Red\" [ref_4] (selected) value=\"r\"\n  generic \"Red\" [ref_4]\n",
        ));
        let field = &tree.nodes[1];
        assert_eq!((field.name.as_str(), field.reference.as_str()), ("Say \"hi\" [ref_9]", "ref_2"));
        assert_eq!(field.placeholder.as_deref(), Some("a \"b\" c"));
        assert_eq!(field.input_type.as_deref(), Some("text"));
        assert_eq!(tree.descendants(0), 1..4);
        assert!(tree.options(2).map(|option| option.selected).eq([true]));
    }

    #[test]
    fn a_name_may_end_in_a_backslash() {
        let tree = Tree::parse("link \"C:\\\" [ref_1] href=\"/c\"\nbutton \"a\\\" [ref_9] D:\\\" [ref_2]");
        let nodes: Vec<_> = tree.nodes.iter().map(|node| (node.name.as_str(), node.reference.as_str())).collect();
        assert_eq!(nodes, [("C:\\", "ref_1"), ("a\" [ref_9] D:\\", "ref_2")]);
    }

    #[test]
    fn a_cut_off_result_keeps_its_whole_lines() {
        let tree = Tree::parse_truncated(r#"{"pageContent":"main [ref_1]\n button \"C:\\new\" [ref_2]\n link \"Hal"#);
        assert!(tree.nodes.iter().map(|node| node.name.as_str()).eq(["", "C:\\new"]));
    }
}
