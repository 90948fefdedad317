//! `/p/<profile>/memory`: what the agent remembers, and who it is.

use leptos::{prelude::*, server_fn::codec::Json};
use stoa_model::{DiffLine, MemoryFile, MemorySaved, MemoryText, ProfileName};

#[cfg(feature = "ssr")]
use crate::api::{Access, scope};
use crate::{
    api::Failure,
    frame::{Frame, use_profile},
    ui::{self, TopBar, diff},
};

#[server(endpoint = "read_memory", input = Json)]
async fn read_memory(profile: ProfileName) -> Result<Vec<MemoryText>, Failure> {
    Ok(scope(&profile, Access::Read).await?.memory().await?)
}

/// `base` is the text that the edit started from. If the file has changed since, nothing is written.
#[server(endpoint = "save_memory", input = Json)]
async fn save_memory(
    profile: ProfileName,
    file: MemoryFile,
    base: String,
    text: String,
) -> Result<MemorySaved, Failure> {
    Ok(scope(&profile, Access::Manage)
        .await?
        .save_memory(file, &base, &text)
        .await?)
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
            "What the agent has noted for itself. A line with § alone parts one entry from the next."
        }
        MemoryFile::User => "What it knows about you, in entries of the same form.",
        MemoryFile::Soul => {
            "Who it is and how it speaks. It reads this at the start of each conversation."
        }
    }
}

#[component]
fn Editor(profile: ProfileName, stored: MemoryText) -> impl IntoView {
    let (
        frame,
        MemoryText {
            file,
            text: first,
            limit,
        },
    ) = (Frame::get(), stored);
    let (base, text) = (RwSignal::new(first.clone()), RwSignal::new(first.clone()));
    let is_read_only = untrack(|| frame.access(&profile)) < ui::Access::Manage;
    // Leptos does not escape a text area's children.
    let escaped = first.replace('&', "&amp;").replace('<', "&lt;");
    let (theirs, failure) = (RwSignal::new(None::<Vec<DiffLine>>), RwSignal::new(None));
    let (used, unchanged) = (
        move || text.with(|text| text.trim().chars().count()),
        move || text.get() == base.get(),
    );
    let save = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        let saving = save_memory(
            profile.clone(),
            file,
            base.get_untracked(),
            text.get_untracked(),
        );
        leptos::task::spawn_local(async move {
            let answer = saving.await;
            failure.set(answer.as_ref().err().map(|error| error.message.clone()));
            let Ok(MemorySaved {
                saved,
                current,
                theirs: changes,
                merged,
            }) = answer
            else {
                return;
            };
            text.set(merged.unwrap_or_else(|| current.text.clone()));
            base.set(current.text);
            theirs.set((!saved).then_some(changes));
            if saved {
                frame.tell(format!(
                    "Saved {}. New conversations read it.",
                    file.file_name()
                ));
            }
        });
    };
    let conflict = |changes| {
        view! {
            <p class="warning" role="alert">
                "Not saved: the file changed while you were editing, as shown here. The text above now holds both. Check it, and save again."
            </p>
            {diff::lines(changes)}
        }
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
