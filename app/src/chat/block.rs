//! One block of a reply. What a token adds is appended, so a long block is not built anew and a
//! selection in it stays.

use leptos::{html::Div, prelude::*};
use wasm_bindgen::JsCast;
use web_sys::{Element, Text};

use crate::ui;

/// The bytes after which a paragraph goes on in a box of its own, since a browser lays a whole
/// paragraph out again for each word.
const LONGEST_RUN: usize = 3000;
const WITHOUT_END_TAG: [&str; 4] = ["br", "hr", "img", "input"];

#[component]
pub fn Block(html: ArcRwSignal<String>) -> impl IntoView {
    let element = NodeRef::<Div>::new();
    let first = ui::translate_labels(html.get_untracked());
    let mut shown = first.clone();
    Effect::new(move || {
        let fresh = ui::translate_labels(html.get());
        let Some(element) = element.get() else { return };
        if fresh != shown {
            update(&element, &shown, &fresh);
        }
        if ui::has_diagram(&fresh) {
            ui::draw_diagrams();
        }
        shown = fresh;
    });
    view! { <div dir="auto" node_ref=element inner_html=first></div> }
}

/// Makes a block that shows `old` show `new`, with as small a change as will do.
fn update(block: &Element, old: &str, new: &str) {
    let appended = addition(old, new).and_then(|(added, depth)| append(block, added, depth));
    let changed = appended.or_else(|| set_last_item(block, changed_item(old, new)?));
    if changed.is_none() {
        block.set_inner_html(new);
    }
}

/// Appends HTML to the last element at `depth` in the block. Returns `None` if it could not.
fn append(block: &Element, html: &str, depth: usize) -> Option<()> {
    let parent = (0..depth).try_fold(block.clone(), |parent, _| {
        end_of(parent).last_element_child()
    })?;
    let end = end_of(parent.clone());
    let seam = match parent.tag_name().as_str() {
        _ if html.contains('<') => None,
        "CODE" => html.find('\n'),
        "P" => html.find(' '),
        _ => None,
    };
    let Some(seam) = seam.filter(|_| end.text_content().unwrap_or_default().len() > LONGEST_RUN)
    else {
        return insert(&end, html);
    };
    insert(&end, &html[..=seam])?;
    parent
        .insert_adjacent_html(
            "beforeend",
            &format!("<span class=\"run\">{}</span>", &html[seam + 1..]),
        )
        .ok()
}

/// Replaces the content of the block's last list item. Returns `None` if it could not.
fn set_last_item(block: &Element, html: &str) -> Option<()> {
    let ends = std::iter::successors(block.last_element_child(), Element::last_element_child);
    let item = ends.filter(|end| end.tag_name() == "LI").last()?;
    item.set_inner_html(html);
    Some(())
}

/// The new content of `old`'s last list item, if `new` differs in nothing else. That is so when a
/// token closes a `**` there.
fn changed_item<'new>(old: &str, new: &'new str) -> Option<&'new str> {
    let start = old.rfind("<li>")? + "<li>".len();
    let after = &old[start + old[start..].find("</li>")?..];
    let ends_block = after.split('<').skip(1).all(|tag| tag.starts_with('/'));
    let content = new.strip_prefix(&old[..start])?.strip_suffix(after)?;
    (ends_block && closes_only_its_own(content)).then_some(content)
}

/// The element that takes more of `parent`'s content: its last run, or else itself.
fn end_of(parent: Element) -> Element {
    parent
        .last_element_child()
        .filter(|last| last.class_name() == "run")
        .unwrap_or(parent)
}

fn insert(end: &Element, html: &str) -> Option<()> {
    let is_plain = !html.contains(['<', '&']);
    if is_plain
        && let Some(last) = end.last_child()
        && let Some(text) = last.dyn_ref::<Text>()
    {
        return text.append_data(html).ok();
    }
    end.insert_adjacent_html("beforeend", html).ok()
}

/// Finds what `new` adds to `old`, if all of it stands before some of `old`'s last end tags.
/// Returns that HTML, and how many end tags follow it.
fn addition<'new>(old: &str, new: &'new str) -> Option<(&'new str, usize)> {
    let mut head = old;
    let mut depth = 0;
    loop {
        let (before, name) = head
            .trim_end_matches('\n')
            .strip_suffix('>')?
            .rsplit_once("</")?;
        if !name.chars().all(|c| c.is_ascii_alphanumeric()) {
            return None;
        }
        head = before;
        depth += 1;
        let added = new
            .strip_prefix(head)
            .and_then(|rest| rest.strip_suffix(&old[head.len()..]));
        if let Some(added) = added
            && closes_only_its_own(added)
        {
            return Some((added, depth));
        }
    }
}

fn closes_only_its_own(html: &str) -> bool {
    let open_after = |open: usize, rest: &str| match rest.split_once('>')?.0 {
        tag if tag.starts_with('/') => open.checked_sub(1),
        tag if tag.ends_with('/') || WITHOUT_END_TAG.contains(&tag.split(' ').next()?) => {
            Some(open)
        }
        _ => Some(open + 1),
    };
    html.split('<').skip(1).try_fold(0, open_after) == Some(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_grows_at_the_end_of_an_element_is_an_addition() {
        assert_eq!(
            addition("<p><em>a</em></p>\n", "<p><em>a</em> b</p>\n"),
            Some((" b", 1))
        );
        assert_eq!(
            addition("<pre><code>a</code></pre>", "<pre><code>ab</code></pre>"),
            Some(("b", 2))
        );
        assert_eq!(
            addition("<ul><li>a</li>\n</ul>", "<ul><li>a</li>\n<li>b</li>\n</ul>"),
            Some(("<li>b</li>\n", 1))
        );
        assert_eq!(addition("<p>a</p>", "<p>a<br></p><p>b</p>"), None);
        assert_eq!(addition("<p>*a</p>", "<p><em>a</em></p>"), None);
    }

    #[test]
    fn a_change_within_the_last_item_leaves_the_others_alone() {
        let old = "<ul><li>a</li><li>*b</li></ul>";
        let changed = |new| changed_item(old, new);

        assert_eq!(
            changed("<ul><li>a</li><li><em>b</em></li></ul>"),
            Some("<em>b</em>")
        );
        assert_eq!(changed("<ul><li>a</li><li>b</li><li>c</li></ul>"), None);
        assert_eq!(changed("<ul><li><p>a</p></li><li>*b</li></ul>"), None);
    }
}
