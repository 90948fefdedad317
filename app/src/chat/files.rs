//! The side panel's files, artefacts and previews.

use leptos::prelude::*;
use stoa_model::PreviewSource;

use super::{Thread, artefacts::Artefacts};
use crate::{
    files::{FileBrowser, PageFrame},
    ui,
};

pub fn file_browser(thread: Thread) -> AnyView {
    let choose = Callback::new(move |path| thread.file.set(path));
    // A change of directory is stored. The browser has a trigger of its own, which it fires too.
    let changed = Trigger::new();
    Effect::watch(
        move || thread.stored.track(),
        move |(), _, _| changed.notify(),
        false,
    );
    view! {
        <FileBrowser
            profile=thread.profile()
            conversation=thread.id()
            open=thread.file.into()
            choose
            changed
        />
    }
    .into_any()
}

/// The list of what the conversation produced, or the file that was chosen in it.
pub fn artefacts(thread: Thread) -> AnyView {
    let has_file = move || thread.file.with(Option::is_some);
    view! {
        <ui::Show when=has_file fallback=move || view! { <Artefacts thread /> }>
            {file_browser(thread)}
        </ui::Show>
    }
    .into_any()
}

/// The HTML of a code block, as a page.
pub fn preview(thread: Thread) -> AnyView {
    let source = Signal::derive(move || PreviewSource::Html(thread.previewed.get()));
    view! { <PageFrame profile=thread.profile() source /> }.into_any()
}
