//! One block of a reply. What a token adds is appended, so a long block is not built anew and a selection in it stays.

use leptos::{html::Div, prelude::*};
use wasm_bindgen::JsCast;
use web_sys::{Element, Text};

/// A browser lays a whole paragraph out again for each word, so past this many bytes it goes on in a box of its own.
const LONGEST_RUN: usize = 3000;
const WITHOUT_END_TAG: [&str; 4] = ["br", "hr", "img", "input"];

#[component]
pub fn Block(html: ArcRwSignal<String>) -> impl IntoView {
    let (element, first) = (NodeRef::<Div>::new(), html.get_untracked());
    let mut shown = first.clone();
    Effect::new(move || {
        let (fresh, Some(element)) = (html.get(), element.get()) else {
            return;
        };
        if fresh != shown
            && addition(&shown, &fresh)
                .and_then(|(added, depth)| append(&element, added, depth))
                .is_none()
        {
            element.set_inner_html(&fresh);
        }
        shown = fresh;
    });
    view! { <div dir="auto" node_ref=element inner_html=first></div> }
}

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

fn end_of(parent: Element) -> Element {
    parent
        .last_element_child()
        .filter(|last| last.class_name() == "run")
        .unwrap_or(parent)
}

fn insert(end: &Element, html: &str) -> Option<()> {
    match end
        .last_child()
        .and_then(|last| last.dyn_into::<Text>().ok())
        .filter(|_| !html.contains(['<', '&']))
    {
        Some(text) => text.append_data(html).ok(),
        None => end.insert_adjacent_html("beforeend", html).ok(),
    }
}

/// If `new` is `old` with more before some of its last end tags: that HTML, and how many end tags follow it.
fn addition<'new>(old: &str, new: &'new str) -> Option<(&'new str, usize)> {
    let (mut head, mut depth) = (old, 0);
    loop {
        let (before, name) = head
            .trim_end_matches('\n')
            .strip_suffix('>')?
            .rsplit_once("</")?;
        (head, depth) = (
            name.chars()
                .all(|c| c.is_ascii_alphanumeric())
                .then_some(before)?,
            depth + 1,
        );
        let added = new
            .strip_prefix(head)
            .and_then(|rest| rest.strip_suffix(&old[head.len()..]));
        if let Some(added) = added.filter(|added| closes_only_its_own(added)) {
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
}
