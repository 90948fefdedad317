//! `/p/<profile>/memory`: what the agent remembers, and who it is.

use leptos::prelude::*;
use stoa_model::{MemoryFile, MemorySaved, MemoryText, ProfileName, Topic};

#[cfg(feature = "ssr")]
use crate::api::scope;
use crate::{
    api::{Failure, endpoint},
    editor::{self, Edit, Editor, Thing},
    frame::{Frame, use_profile},
    i18n::{self, t},
    socket,
    ui::{self, TopBar},
};

/// A profile's memory files.
#[endpoint("read_memory")]
async fn read_memory(profile: ProfileName) -> Result<Vec<MemoryText>, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::knowledge::memory(&scope).await?)
}

/// `base` is the text that the edit started from. If the file has changed since, nothing is written.
#[endpoint("save_memory")]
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
    let show = |profile, first| view! { <Memory profile first /> }.into_any();
    ui::loaded(move || profile.get(), read_memory, show, ui::failed_page)
}

/// One memory file as it is stored, and the editing of it.
#[derive(Clone, Copy)]
struct OpenFile {
    stored: RwSignal<MemoryText>,
    edit: Edit,
}

impl OpenFile {
    fn new(profile: ProfileName, first: MemoryText) -> Self {
        let thing = Thing::Memory(first.file);
        let stored = RwSignal::new(first);
        let edit = Edit::new(profile, thing, move || Some(stored.get().text));
        // What the agent wrote during an edit is shown once that is discarded.
        let is_changed = Memo::new(move |_| edit.is_changed());
        let catch_up = |is_changed: &bool, _: Option<&bool>, _| {
            if !is_changed {
                socket::refresh_page();
            }
        };
        Effect::watch(move || is_changed.get(), catch_up, false);
        Self { stored, edit }
    }

    /// Shows what the agent has written. An edit under way meets that when it is saved.
    fn follow(self, fresh: MemoryText) {
        if !self.stored.is_disposed() && !untrack(|| self.edit.is_changed()) {
            self.stored.set(fresh);
        }
    }

    fn save(self, frame: Frame, profile: ProfileName, text: String) {
        let stored = self.stored.get_untracked();
        let saving = save_memory(profile, stored.file, stored.text, text.clone());
        self.edit.save(text, async move {
            let answer = saving.await?;
            self.stored.set(answer.current.clone());
            if !answer.saved {
                return Err(editor::errors::edit_outdated().into());
            }
            let name = stored.file.file_name();
            frame.tell(t!("Saved {name}. New conversations read it.", name));
            Ok(answer.current.text)
        });
    }
}

#[component]
fn Memory(profile: ProfileName, first: Vec<MemoryText>) -> impl IntoView {
    let files: Vec<_> = first
        .into_iter()
        .map(|first| OpenFile::new(profile.clone(), first))
        .collect();
    let cards = files
        .iter()
        .map(|open| view! { <FileCard profile=profile.clone() open=*open /> })
        .collect_view();
    let frame = Frame::get();
    let name = StoredValue::new(profile.clone());
    let refresh = move || {
        let reading = read_memory(name.get_value());
        let files = files.clone();
        async move {
            let fresh = reading.await;
            frame.note_refresh::<MemoryText>(fresh.as_ref().err());
            let fresh = fresh.unwrap_or_default();
            for (open, fresh) in files.into_iter().zip(fresh) {
                open.follow(fresh);
            }
        }
    };
    socket::on_change(
        move |changed, topic| {
            *changed == name.get_value() && matches!(topic, Topic::Profile | Topic::Conversations)
        },
        refresh,
    );
    view! {
        <TopBar title=t!("Memory") profile />
        <div class="page">
            <div class="column stack">{cards}</div>
        </div>
    }
}

fn purpose(file: MemoryFile) -> &'static str {
    match file {
        MemoryFile::Memory => {
            t!(
                "What the agent has noted for itself. A line with § alone parts one entry from the \
             next."
            )
        }
        MemoryFile::User => t!("What it knows about you, in entries of the same form."),
        MemoryFile::Soul => {
            t!("Who it is and how it speaks. It reads this at the start of each conversation.")
        }
    }
}

#[component]
fn FileCard(profile: ProfileName, open: OpenFile) -> impl IntoView {
    let frame = Frame::get();
    let edit = open.edit;
    let MemoryText { file, limit, .. } = open.stored.get_untracked();
    let name = file.file_name();
    let used = move || edit.text.with(|text| text.trim().chars().count());
    let room = move || {
        t!(
            "{used} of {count} character" | "{used} of {count} characters",
            count = limit,
            used = i18n::number(used())
        )
    };
    let save = Callback::new(move |text| open.save(frame, profile.clone(), text));
    view! {
        <Editor edit label=name card=name save>
            <header>
                <h2>{name}</h2>
                <span class="aside" class:bad=move || { used() > limit }>
                    {room}
                </span>
                <meter max=limit high=limit * 9 / 10 value=used aria-label=t!("Room used")></meter>
            </header>
            <p class="muted small">{purpose(file)}</p>
        </Editor>
    }
}
