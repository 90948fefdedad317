//! All that the chat does not need is a second file of WebAssembly, fetched when it is first shown.
//!
//! Whatever only [`build`] reaches goes into that file.

use std::sync::OnceLock;

use leptos::{prelude::*, task::spawn_local};
use stoa_model::{PendingWrite, ProfileName};
use wasm_split_helpers::{SplitLoaderError, wasm_split};

use crate::{
    accounts::{AccountPage, PeoplePage},
    api::Failure,
    approvals::{ApprovalsPage, WriteCard},
    browser,
    channels::{ChannelsPage, TelegramPage},
    chat::{Panel, Thread},
    files::FilesPage,
    inbox::InboxPage,
    jobs::JobsPage,
    memory::MemoryPage,
    search::SearchPage,
    settings::{ProfilesPage, SettingsPage},
    setup::FirstRun,
    skills::SkillsPage,
    ui,
    usage::UsagePage,
};

#[derive(Clone)]
pub enum Part {
    Approvals,
    Skills,
    Memory,
    Jobs,
    Files,
    Usage,
    Channels,
    Account,
    People,
    Telegram,
    Profiles,
    Settings,
    Inbox,
    Search,
    FirstRun(ProfileName),
    Panel(Box<Thread>),
    StagedWrite(ProfileName, Memo<PendingWrite>),
}

fn build(part: Part) -> AnyView {
    match part {
        Part::Approvals => ApprovalsPage().into_any(),
        Part::Skills => SkillsPage().into_any(),
        Part::Memory => MemoryPage().into_any(),
        Part::Jobs => JobsPage().into_any(),
        Part::Files => FilesPage().into_any(),
        Part::Usage => UsagePage().into_any(),
        Part::Channels => ChannelsPage().into_any(),
        Part::Account => AccountPage().into_any(),
        Part::People => PeoplePage().into_any(),
        Part::Telegram => TelegramPage().into_any(),
        Part::Profiles => ProfilesPage().into_any(),
        Part::Settings => SettingsPage().into_any(),
        Part::Inbox => InboxPage().into_any(),
        Part::Search => SearchPage().into_any(),
        Part::FirstRun(profile) => view! { <FirstRun profile /> }.into_any(),
        Part::StagedWrite(profile, write) => {
            view! { <WriteCard profile write folded=true /> }.into_any()
        }
        Part::Panel(thread) => view! { <Panel thread=*thread /> }.into_any(),
    }
}

type Builder = fn(Part) -> AnyView;

static LOADED: OnceLock<Builder> = OnceLock::new();

#[wasm_split(pages, fallible)]
fn fetch() -> Result<Builder, SplitLoaderError> {
    Ok(build as Builder)
}

async fn load() -> Option<Builder> {
    fetch()
        .await
        .ok()
        .map(|builder| *LOADED.get_or_init(|| builder))
}

/// Hydration needs the code of what the server has rendered, which is this file's unless there is a composer.
pub async fn load_what_is_shown() {
    while browser::elements(".composer").is_empty() && load().await.is_none() {
        browser::sleep(1000).await;
    }
}

pub fn show(part: Part) -> AnyView {
    #[cfg(feature = "ssr")]
    LOADED.get_or_init(|| build);
    let builder = RwSignal::new(LOADED.get().map(|builder| Some(*builder)));
    let fetch = move |()| spawn_local(async move { builder.set(Some(load().await)) });
    if LOADED.get().is_none() {
        fetch(());
    }
    let retry = Callback::new(fetch);
    (move || match builder.get() {
        Some(Some(builder)) => untrack(|| builder(part.clone())),
        Some(None) => ui::failed(Failure::offline(), Some(retry)),
        None => ui::spinner(),
    })
    .into_any()
}
