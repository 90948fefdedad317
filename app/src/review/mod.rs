//! The diff viewer: a changed file that opens on its lines, on which comments can be left.

mod comments;
mod lines;

use std::collections::HashMap;

use leptos::prelude::*;
use stoa_model::{ChangeStatus, ChangedFile, Patch};

pub use self::comments::count as count_comments;
use crate::{
    api::Answer,
    ui::{self, diff::Tense, icons},
};

/// A file starts open only if it is among the first so many, and has changed in so few lines.
const OPEN_FILES: usize = 8;
const OPEN_LINES: usize = 400;

/// What the files of one list share. It is provided as context.
#[derive(Clone, Copy)]
pub struct Viewer {
    /// The text of the next message, which holds the comments. `None` where there are none.
    message: Option<RwSignal<String>>,
    is_side_by_side: Signal<bool>,
    /// Whether each file is open, by its path. It outlasts a refresh of the list.
    open: StoredValue<HashMap<String, bool>>,
    /// How many files start open.
    open_at_first: usize,
    tense: Tense,
}

impl Viewer {
    /// For a list that is there to be read.
    pub fn provide(message: Option<RwSignal<String>>, is_side_by_side: Signal<bool>) -> Self {
        let viewer = Self {
            message,
            is_side_by_side,
            open: StoredValue::default(),
            open_at_first: OPEN_FILES,
            tense: Tense::Past,
        };
        provide_context(viewer);
        viewer
    }

    /// For changes that are still to be made, whose files start closed.
    pub fn provide_for_preview() {
        let viewer = Self::provide(None, Signal::stored(false));
        provide_context(Self {
            open_at_first: 0,
            tense: Tense::Future,
            ..viewer
        });
    }

    /// Has this file start open, wherever it is in the list.
    pub fn open(self, path: String) {
        self.set_open(path, true);
    }

    fn set_open(self, path: String, is_open: bool) {
        self.open.write_value().insert(path, is_open);
    }

    fn starts_open(self, file: &ChangedFile) -> bool {
        let mut open = self.open.write_value();
        let is_short = file.added + file.removed <= OPEN_LINES;
        let is_early = open.len() < self.open_at_first;
        let by_default = is_early && is_short && file.status != ChangeStatus::Deleted;
        *open.entry(file.path.clone()).or_insert(by_default)
    }
}

/// One file, with `actions` in its heading. Its lines are loaded when it is opened, and again when
/// a signal that `load` reads changes.
pub fn file<Load: Future<Output = Answer<Patch>> + 'static>(
    file: ChangedFile,
    load: impl Fn() -> Load + Send + Sync + 'static,
    actions: AnyView,
) -> AnyView {
    let viewer = expect_context::<Viewer>();
    let is_open = RwSignal::new(viewer.starts_open(&file));
    let path = StoredValue::new(file.path.clone());
    let toggle = move |_| {
        is_open.update(|open| *open = !*open);
        viewer.set_open(path.get_value(), is_open.get_untracked());
    };
    let load = StoredValue::new(load);
    let body = move || {
        let patch = ui::fetched(move || load.with_value(|load| load()));
        ui::when_loaded(patch, move |patch| lines::show(viewer, path, patch))
    };
    view! {
        <section class="changed-file" data-file=file.path.clone()>
            <header>
                <button
                    type="button"
                    class="item"
                    aria-expanded=move || is_open.get().to_string()
                    on:click=toggle
                >
                    {ui::icon(icons::LuChevronRight)}
                    {ui::diff::heading(&file, viewer.tense)}
                </button>
                {actions}
            </header>
            <ui::Show when=move || is_open.get()>{body()}</ui::Show>
        </section>
    }
    .into_any()
}
