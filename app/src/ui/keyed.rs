//! A list whose items keep their elements, and so their focus and typed text, when it is fetched
//! again.

use std::collections::HashMap;

use leptos::prelude::*;

pub fn keyed<Item: Clone + PartialEq + Send + Sync + 'static>(
    items: impl Fn() -> Vec<Item> + Send + Sync + 'static,
    key: fn(&Item) -> String,
    show: impl Fn(Memo<Item>) -> AnyView + Clone + Send + 'static,
) -> AnyView {
    let items = Memo::new(move |_| items());
    let by_key = Memo::new(move |_| {
        items
            .get()
            .into_iter()
            .map(|item| (key(&item), item))
            .collect::<HashMap<_, _>>()
    });
    let child = move |first: Item| {
        let own = key(&first);
        // An item that has left the list keeps its last value until its element is removed.
        show(Memo::new(move |last| {
            by_key.with(|items| items.get(&own).or(last).unwrap_or(&first).clone())
        }))
    };
    view! { <super::For each=move || items.get() key=key children=child /> }.into_any()
}

/// Adds the item to a selection, or takes it out.
pub fn toggle<Item: PartialEq>(selection: &mut Vec<Item>, item: Item) {
    match selection.iter().position(|selected| *selected == item) {
        Some(index) => {
            selection.remove(index);
        }
        None => selection.push(item),
    }
}
