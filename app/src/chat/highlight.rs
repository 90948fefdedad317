//! Marks the words that a search found in a message. The browser paints the marks over the text,
//! so the elements stay as they were rendered.

use js_sys::{Array, JsString, RegExp};
use wasm_bindgen::prelude::*;
use web_sys::{DomRect, Element, Node};

use crate::{browser::Logged, i18n::verbatim};

/// The name that the style sheet knows the marks by.
const NAME: &str = "found";
const MOST_MARKS: u32 = 200;

#[wasm_bindgen]
extern "C" {
    type Range;
    #[wasm_bindgen(constructor)]
    fn new() -> Range;
    #[wasm_bindgen(method, js_name = setStart)]
    fn set_start(this: &Range, node: &Node, offset: u32);
    #[wasm_bindgen(method, js_name = setEnd)]
    fn set_end(this: &Range, node: &Node, offset: u32);
    #[wasm_bindgen(method, getter, js_name = startContainer)]
    fn start_node(this: &Range) -> Node;
    #[wasm_bindgen(method, js_name = getBoundingClientRect)]
    fn bounds(this: &Range) -> DomRect;

    type Highlight;
    #[wasm_bindgen(constructor, catch, variadic)]
    fn new(ranges: &Array) -> Result<Highlight, JsValue>;
    #[wasm_bindgen(js_namespace = ["CSS", "highlights"], js_name = set, catch)]
    fn register(name: &str, highlight: &Highlight) -> Result<(), JsValue>;
}

/// Marks each line of `sought` in a message, in place of any earlier marks. Returns where the first
/// mark is in the window, with whatever hid it opened.
pub fn mark(message: &Element, sought: &str) -> Option<DomRect> {
    let ranges = find(message, sought);
    // An older browser paints no marks, and is still scrolled to the word.
    if let Ok(highlight) = Highlight::new(&ranges) {
        register(NAME, &highlight).or_log("the marks of a search");
    }
    let first: Range = ranges.get(0).dyn_into().ok()?;
    uncover(&first);
    Some(first.bounds())
}

fn find(message: &Element, sought: &str) -> Array {
    let ranges = Array::new();
    let pattern = pattern(sought);
    if pattern.is_empty() {
        return ranges;
    }
    let pattern = RegExp::new(&pattern, "gi");
    // The reasoning before a reply is not searched.
    let searched = message.query_selector(".prose").ok().flatten();
    let mut nodes = Vec::new();
    collect_text(searched.as_ref().unwrap_or(message), &mut nodes);
    let text: String = nodes.iter().filter_map(Node::node_value).collect();
    while ranges.length() < MOST_MARKS
        && let Some(found) = pattern.exec(&text)
    {
        let end = pattern.last_index();
        let length = found.get(0).unchecked_into::<JsString>().length();
        ranges.push(&range(&nodes, end - length, end));
    }
    ranges
}

/// A regular expression for any of the lines, with any white space between their words.
fn pattern(sought: &str) -> String {
    let mut pattern = String::new();
    for line in sought.split('\n').filter(|line| !line.trim().is_empty()) {
        if !pattern.is_empty() {
            pattern.push('|');
        }
        for c in line.trim().chars() {
            match c {
                ' ' => pattern.push_str("\\s+"),
                _ if c.is_ascii_punctuation() => pattern.extend(['\\', c]),
                _ => pattern.push(c),
            }
        }
    }
    pattern
}

fn collect_text(parent: &Node, nodes: &mut Vec<Node>) {
    let mut next = parent.first_child();
    while let Some(node) = next {
        next = node.next_sibling();
        if node.node_type() == Node::TEXT_NODE {
            nodes.push(node);
        } else {
            collect_text(&node, nodes);
        }
    }
}

/// The range between two offsets in the joined text of these nodes, counted in UTF-16.
fn range(nodes: &[Node], start: u32, end: u32) -> Range {
    let range = Range::new();
    let mut reached = 0;
    for node in nodes {
        let after = reached + node.unchecked_ref::<web_sys::Text>().length();
        if (reached..after).contains(&start) {
            range.set_start(node, start - reached);
        }
        if end <= after {
            range.set_end(node, end - reached);
            break;
        }
        reached = after;
    }
    range
}

/// Opens the folded parts that a range is in, and scrolls its block of code or its table to it.
fn uncover(range: &Range) {
    let around = |selector| {
        range
            .start_node()
            .parent_element()?
            .closest(selector)
            .ok()?
    };
    while let Some(folded) = around("details:not([open])") {
        // Only an invalid name is refused.
        folded.set_attribute("open", "").ok();
    }
    if let Some(block) = around(verbatim("pre, table")) {
        let own = block.get_bounding_client_rect();
        let word = range.bounds();
        let right = word.left() - own.left() - own.width() / 2.0;
        let down = word.top() - own.top() - own.height() / 2.0;
        block.scroll_by_with_x_and_y(right, down);
    }
}
