//! The spacing that TeX gives a row and MathML Core does not: around a function's name, and after a
//! sign.

use katex::mathml_tree::{MathDomNode, MathNode, MathNodeType as Kind};

/// It follows the name of a function, and is not seen.
const APPLY: &str = "\u{2061}";
const SIGNS: [&str; 4] = ["+", "−", "±", "∓"];
/// The operators that end an operand, so that a sign after one stands between two.
const CLOSERS: &str = ")]}⟩⌋⌉∣∥|!?′…⋯";

/// A node's text, if it holds nothing else.
pub fn text_of(node: &MathNode) -> Option<String> {
    let text = |child: &MathDomNode| match child {
        MathDomNode::Text(text) => Some(text.text.clone()),
        MathDomNode::Space(space) => space.character.clone(),
        _ => None,
    };
    node.children.iter().map(text).collect()
}

/// The text of the operator that a node is, with any scripts on it.
pub fn operator(node: &MathDomNode) -> Option<String> {
    let node = node.as_math_node()?;
    match node.node_type {
        Kind::Mo => text_of(node).or_else(|| operator(node.children.first()?)),
        Kind::Mrow if node.children.len() == 1 => operator(&node.children[0]),
        kind if has_scripts(kind) => operator(node.children.first()?),
        _ => None,
    }
}

fn has_scripts(kind: Kind) -> bool {
    matches!(
        kind,
        Kind::Msub | Kind::Msup | Kind::Msubsup | Kind::Munder | Kind::Mover | Kind::Munderover
    )
}

fn is_apply(node: &MathDomNode) -> bool {
    let node = node
        .as_math_node()
        .filter(|node| node.node_type == Kind::Mo);
    node.and_then(text_of).is_some_and(|text| text == APPLY)
}

/// Whether a node is all of a function's name, with any scripts on it.
fn is_function(node: &MathDomNode) -> bool {
    let Some(node) = node.as_math_node() else {
        return false;
    };
    match &node.children[..] {
        [base, ..] if has_scripts(node.node_type) => is_function(base),
        [_, last] => node.node_type == Kind::Mrow && is_apply(last),
        _ => false,
    }
}

fn ends_operand(node: &MathDomNode) -> bool {
    operator(node).is_none_or(|text| CLOSERS.contains(&text))
}

fn begins_operand(node: &MathDomNode) -> bool {
    let first = node.as_math_node().and_then(|node| node.children.first());
    let is_fenced = first
        .and_then(MathDomNode::as_math_node)
        .is_some_and(|first| first.attributes.contains_key("fence"));
    operator(node).is_none() && !is_fenced
}

/// Whether a thin space goes before the node at `index`, as on both sides of `sin` in `2 sin x`.
pub fn needs_space(row: &[&MathDomNode], index: usize) -> bool {
    let Some(before) = index.checked_sub(1).map(|before| row[before]) else {
        return false;
    };
    let is_name = is_function(row[index]) || row.get(index + 1).is_some_and(|next| is_apply(next));
    let follows_name = is_apply(before) || is_function(before);
    is_name && ends_operand(before) || follows_name && begins_operand(row[index])
}

/// Whether the node at `index` is a sign that belongs to what follows, as in `x = -1`.
pub fn is_prefix(row: &[&MathDomNode], index: usize) -> bool {
    let is_sign = operator(row[index]).is_some_and(|text| SIGNS.contains(&text.as_str()));
    let mut before = row[..index]
        .iter()
        .filter(|node| node.as_math_node().is_some());
    is_sign
        && before
            .next_back()
            .is_some_and(|before| !ends_operand(before))
}
