//! Leptos' `Show` and `For`, with their types erased. Leptos compiles its own anew for each use,
//! which the browser would have to download.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use leptos::prelude::*;

#[component]
pub fn Show(
    #[prop(into)] when: Signal<bool>,
    children: ChildrenFn,
    #[prop(optional, into)] fallback: ViewFn,
) -> impl IntoView {
    view! {
        <leptos::control_flow::Show when=move || when.get() fallback>
            {children()}
        </leptos::control_flow::Show>
    }
}

/// The hash of an item's key, and what makes its view.
type Entry = (u64, Box<dyn FnOnce() -> AnyView + Send>);

#[component]
pub fn For<Items: IntoIterator<Item: Send + 'static>, Key: Hash, View: IntoView>(
    each: impl Fn() -> Items + Send + 'static,
    key: impl Fn(&Items::Item) -> Key + Send + 'static,
    children: impl Fn(Items::Item) -> View + Clone + Send + 'static,
) -> impl IntoView {
    let entry = move |item| -> Entry {
        let children = children.clone();
        let key = BuildHasherDefault::<DefaultHasher>::new().hash_one(key(&item));
        (key, Box::new(move || children(item).into_any()))
    };
    list(Box::new(move || each().into_iter().map(&entry).collect()))
}

fn list(entries: Box<dyn Fn() -> Vec<Entry> + Send>) -> AnyView {
    view! {
        <leptos::control_flow::For
            each=entries
            key=|(key, _): &Entry| *key
            children=|(_, view): Entry| view()
        />
    }
    .into_any()
}
