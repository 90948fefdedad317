//! `/p/<profile>/memory`: what the agent remembers, and who it is.

use leptos::{ev::SubmitEvent, prelude::*, server_fn::codec::Json, task::spawn_local};
use stoa_model::{DiffLine, MemoryFile, MemorySaved, MemoryText, ProfileName};

#[cfg(feature = "ssr")]
use crate::api::scope;
use crate::{
    api::Failure,
    frame::{Frame, use_profile},
    ui::{self, TopBar, diff},
};

#[server(endpoint = "read_memory", input = Json)]
async fn read_memory(profile: ProfileName) -> Result<Vec<MemoryText>, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::knowledge::memory(&scope).await?)
}

/// `base` is the text that the edit started from. If the file has changed since, nothing is written.
#[server(endpoint = "save_memory", input = Json)]
async fn save_memory(
    profile: ProfileName,
    file: MemoryFile,
    base: String,
    text: String,
) -> Result<MemorySaved, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::knowledge::save_memory(&scope, file, &base, &text).await?)
}

#[component]
pub fn MemoryPage() -> impl IntoView {
    let profile = use_profile();
    let show = |profile: ProfileName, files: Vec<MemoryText>| {
        let editors = files
            .into_iter()
            .map(|stored| view! { <Editor profile=profile.clone() stored /> })
            .collect_view();
        view! {
            <TopBar title="Memory" profile />
            <div class="page">
                <div class="column stack">{editors}</div>
            </div>
        }
        .into_any()
    };
    ui::loaded(move || profile.get(), read_memory, show, ui::failed_page)
}

fn purpose(file: MemoryFile) -> &'static str {
    match file {
        MemoryFile::Memory => {
            "What the agent has noted for itself. A line with § alone parts one entry from the \
             next."
        }
        MemoryFile::User => "What it knows about you, in entries of the same form.",
        MemoryFile::Soul => {
            "Who it is and how it speaks. It reads this at the start of each conversation."
        }
    }
}

/// The form that edits one memory file.
#[component]
fn Editor(profile: ProfileName, stored: MemoryText) -> impl IntoView {
    let frame = Frame::get();
    let MemoryText {
        file,
        text: first,
        limit,
    } = stored;
    let base = RwSignal::new(first.clone());
    let text = RwSignal::new(first.clone());
    let is_read_only = untrack(|| frame.access(&profile)) < ui::Access::Manage;
    // Leptos does not escape a text area's children.
    let escaped = first.replace('&', "&amp;").replace('<', "&lt;");
    // What someone else changed in the file, after a save that was refused for that reason.
    let theirs = RwSignal::new(None::<Vec<DiffLine>>);
    let failure = RwSignal::new(None);
    let used = move || text.with(|text| text.trim().chars().count());
    let unchanged = move || text.get() == base.get();
    let save = move |event: SubmitEvent| {
        event.prevent_default();
        let saving = save_memory(
            profile.clone(),
            file,
            base.get_untracked(),
            text.get_untracked(),
        );
        spawn_local(async move {
            let answer = match saving.await {
                Ok(answer) => answer,
                Err(error) => {
                    failure.set(Some(error.message.clone()));
                    return;
                }
            };
            failure.set(None);
            text.set(answer.merged.unwrap_or_else(|| answer.current.text.clone()));
            base.set(answer.current.text);
            if answer.saved {
                theirs.set(None);
                let name = file.file_name();
                frame.tell(format!("Saved {name}. New conversations read it."));
            } else {
                theirs.set(Some(answer.theirs));
            }
        });
    };
    view! {
        <form class="card" on:submit=save aria-label=file.file_name()>
            <header>
                <h2>{file.file_name()}</h2>
                <span class="aside" class:bad=move || { used() > limit }>
                    {move || format!("{} of {limit} characters", used())}
                </span>
                <meter max=limit high=limit * 9 / 10 value=used aria-label="Room used"></meter>
            </header>
            <p class="muted small">{purpose(file)}</p>
            <textarea
                class="source"
                aria-label=file.file_name()
                rows="7"
                readonly=is_read_only
                placeholder="Nothing yet"
                bind:value=text
                inner_html=escaped
            ></textarea>
            {move || theirs.get().map(conflict)}
            {ui::problem(failure)}
            <div class="buttons needs-manage">
                <button class="button primary" disabled=unchanged>
                    "Save"
                </button>
            </div>
        </form>
    }
}

fn conflict(changes: Vec<DiffLine>) -> impl IntoView {
    view! {
        <p class="warning" role="alert">
            "Not saved: the file changed while you were editing, as shown here. The text above now \
             holds both. Check it, and save again."
        </p>
        {diff::lines(changes)}
    }
}
