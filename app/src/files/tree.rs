//! The workspace as a tree, in which a folder is read when it is opened.

use leptos::prelude::*;
use stoa_model::{Folder, FolderEntry, GitStatus};

use super::{Files, Listing, actions::FolderMenu, api};
use crate::{
    i18n::{t, verbatim},
    ui::{self, icons},
};

#[component]
pub fn Tree(files: Files, root: Listing) -> impl IntoView {
    let git = ui::fetched(move || api::git_status(files.current_profile(), files.conversation()));
    let directory = files.directory.get_value();
    let name = ui::file_name(&directory).to_owned();
    view! {
        <nav class="tree" aria-label=t!("Workspace")>
            <div class="entry">
                <strong class="cut" title=directory>
                    {name}
                </strong>
                <span class="spacer"></span>
                {ui::icon_button(icons::LuRefreshCw, t!("Refresh"), move || files.changed.notify())}
                <FolderMenu files folder=String::new() />
            </div>
            {entries(files, root)}
            {move || unsaved(files)}
            {move || git.get()?.ok()?.map(|status| changes(files, status))}
        </nav>
    }
}

/// The files and subfolders of one folder.
fn entries(files: Files, folder: Listing) -> AnyView {
    let listed = move || {
        folder
            .get()
            .and_then(Result::ok)
            .map(|folder| folder.entries)
            .unwrap_or_default()
    };
    let note = |folder: Folder| match (folder.entries.len(), folder.left_out) {
        (0, _) => view! { <p class="label">{t!("Empty" as state)}</p> }.into_any(),
        (_, 0) => ().into_any(),
        (_, count) => {
            let more = t!("And {count} more" | "And {count} more", count);
            view! { <p class="label">{more}</p> }.into_any()
        }
    };
    let entry = move |FolderEntry { path, is_folder }| {
        if is_folder {
            subfolder(files, path)
        } else {
            file(files, ui::file_name(&path).to_owned(), path, String::new())
        }
    };
    view! {
        <ui::For each=listed key=|entry| (entry.path.clone(), entry.is_folder) children=entry />
        {ui::when_loaded(folder, note)}
    }
    .into_any()
}

fn subfolder(files: Files, path: String) -> AnyView {
    let leads_to_open = files
        .open
        .get_untracked()
        .is_some_and(|open| open.starts_with(&format!("{path}/")));
    let expanded = RwSignal::new(leads_to_open);
    let name = ui::file_name(&path).to_owned();
    let folder = path.clone();
    view! {
        <div class="entry">
            <button
                class="item"
                aria-expanded=move || expanded.get().to_string()
                on:click=move |_| expanded.update(|on| *on = !*on)
            >
                {ui::icon(icons::LuChevronRight)}
                <span class="cut">{name}</span>
            </button>
            <FolderMenu files folder />
        </div>
        <ui::Show when=move || expanded.get()>
            <div class="under">{entries(files, files.listing(path.clone()))}</div>
        </ui::Show>
    }
    .into_any()
}

/// A button that opens a file, with a note beside its label.
fn file(files: Files, label: String, path: String, note: String) -> AnyView {
    let own = Some(path.clone());
    let glyph = ui::file_icon(&path);
    view! {
        <button
            class="item"
            aria-current=move || (files.open.get() == own).then_some("true")
            on:click=move |_| files.choose.run(Some(path.clone()))
        >
            {ui::icon(glyph)}
            <span class="cut">{label}</span>
            <span class="aside">{note}</span>
        </button>
    }
    .into_any()
}

/// The files that have a draft, whether or not they are still there.
fn unsaved(files: Files) -> Option<AnyView> {
    let paths = files.drafted();
    if paths.is_empty() {
        return None;
    }
    let count = t!(
        "{count} unsaved edit" | "{count} unsaved edits",
        count = paths.len()
    );
    let line = |path: String| file(files, t!("Draft of {path}", path), path, String::new());
    let list = view! {
        <details class="unsaved">
            <summary class="item">{ui::icon(icons::LuPencil)} {count}</summary>
            {paths.into_iter().map(line).collect_view()}
        </details>
    };
    Some(list.into_any())
}

/// The files that Git reports as changed.
fn changes(files: Files, status: GitStatus) -> AnyView {
    let title = t!(
        "{count} uncommitted change on {branch}" | "{count} uncommitted changes on {branch}",
        count = status.changes.len(),
        branch = status.branch
    );
    let line = |(path, kind): (String, String)| file(files, path.clone(), path, kind_label(&kind));
    view! {
        <section aria-label=verbatim("Git")>
            <h2 class="label">{title}</h2>
            {status.changes.into_iter().map(line).collect_view()}
        </section>
    }
    .into_any()
}

fn kind_label(kind: &str) -> String {
    let label = match kind {
        "new" => t!("new" as file),
        "changed" => t!("changed" as file),
        "deleted" => t!("deleted" as file),
        "conflicted" => t!("conflicted" as file),
        other => other,
    };
    label.to_owned()
}
