//! Any text parses to a well-formed tree, whole or cut off.

#![no_main]

use std::collections::HashSet;

use wbc_compiler::trace::tree::Tree;

libfuzzer_sys::fuzz_target!(|text: &str| {
    assert_well_formed(&Tree::parse(text));
    assert_well_formed(&Tree::parse_truncated(text));
});

fn assert_well_formed(tree: &Tree) {
    let mut references = HashSet::new();
    for (index, node) in tree.nodes.iter().enumerate() {
        assert!(index < node.end && node.end <= tree.nodes.len(), "node {index} ends outside the tree");
        // A hoisted copy that was listed again is left in place with no ref.
        assert!(node.reference.is_empty() || references.insert(&node.reference), "node {index} repeats a ref");
        if let Some(parent) = node.parent {
            assert!(tree.descendants(parent).contains(&index), "node {index} is outside its parent");
        }
        assert!(tree.options(index).all(|option| option.role == "option"));
    }
}
