//! The workspace as a tree, in which a folder is read when it is opened.

use leptos::prelude::*;
use stoa_model::{FolderEntry, GitStatus};

use super::{Files, actions::FolderMenu, api};
use crate::ui::{self, icons};

#[component]
pub fn Tree(files: Files) -> impl IntoView {
    let git = ui::fetched(move || api::git_status(files.current_profile()));
    let root = move || {
        files
            .frame
            .card(&files.profile.get_value())
            .and_then(|card| card.cwd)
            .unwrap_or_default()
    };
    view! {
        <nav class="tree" aria-label="Workspace">
            <div class="entry">
                <strong class="cut" title=root>
                    {move || ui::file_name(&root()).to_owned()}
                </strong>
                <span class="spacer"></span>
                {ui::icon_button(icons::LuRefreshCw, "Look again", move || files.changed.notify())}
                <FolderMenu files folder=String::new() />
            </div>
            {entries(files, String::new())}
            {move || git.get()?.ok()?.map(|status| changes(files, status))}
        </nav>
    }
}

fn entries(files: Files, path: String) -> AnyView {
    let folder = ui::fetched(move || api::list_folder(files.current_profile(), path.clone()));
    let listed = move || {
        folder
            .get()
            .and_then(Result::ok)
            .map(|folder| folder.entries)
            .unwrap_or_default()
    };
    let note = |folder: stoa_model::Folder| match (folder.entries.len(), folder.left_out) {
        (0, _) => view! { <p class="label">"Empty"</p> }.into_any(),
        (_, 0) => ().into_any(),
        (_, more) => view! { <p class="label">{format!("And {more} more")}</p> }.into_any(),
    };
    let entry = move |FolderEntry { path, is_folder }| {
        if is_folder {
            subfolder(files, path)
        } else {
            file(files, ui::file_name(&path).to_owned(), path, String::new())
        }
    };
    view! {
        <For each=listed key=|entry| (entry.path.clone(), entry.is_folder) children=entry />
        {ui::when_loaded(folder, note)}
    }
    .into_any()
}

fn subfolder(files: Files, path: String) -> AnyView {
    let leads_to_open = files
        .open
        .get_untracked()
        .is_some_and(|open| open.starts_with(&format!("{path}/")));
    let (expanded, name, folder) = (
        RwSignal::new(leads_to_open),
        ui::file_name(&path).to_owned(),
        path.clone(),
    );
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
        <Show when=move || expanded.get()>
            <div class="under">{entries(files, path.clone())}</div>
        </Show>
    }
    .into_any()
}

fn file(files: Files, label: String, path: String, note: String) -> AnyView {
    let own = Some(path.clone());
    view! {
        <button
            class="item"
            aria-current=move || (files.open.get() == own).then_some("true")
            on:click=move |_| files.choose.run(Some(path.clone()))
        >
            {ui::icon(icons::LuFile)}
            <span class="cut">{label}</span>
            <span class="aside">{note}</span>
        </button>
    }
    .into_any()
}

fn changes(files: Files, GitStatus { branch, changes }: GitStatus) -> AnyView {
    let title = format!(
        "{} on {branch}",
        ui::count(changes.len(), "uncommitted change")
    );
    view! {
        <section aria-label="Git">
            <h2 class="label">{title}</h2>
            {changes
                .into_iter()
                .map(|(path, kind)| file(files, path.clone(), path, kind))
                .collect_view()}
        </section>
    }
    .into_any()
}
