//! All that the chat does not need is a second file of WebAssembly, fetched when it is first shown.
//!
//! Whatever only [`build`] reaches goes into that file.

use std::sync::OnceLock;

use leptos::{prelude::*, task::spawn_local};

use wasm_split_helpers::{SplitLoaderError, wasm_split};

use crate::{
    accounts::{AccountPage, PeoplePage},
    api::Failure,
    approvals::ApprovalsPage,
    browser,
    channels::{ChannelsPage, TelegramPage},
    chat::{
        LazyPart, MessageEditor, Panel, StagedWrites, goal_banner, other_end_link, own_task, plan,
        queued_lines, running_line, running_tasks,
    },
    composer::ModelChoices,
    files::FilesPage,
    frame::Picture,
    i18n::load_texts,
    inbox::InboxPage,
    jobs::JobsPage,
    lightbox::Lightbox,
    memory::MemoryPage,
    projects,
    search::SearchPage,
    settings::{ProfilesPage, SettingsPage},
    setup::FirstRun,
    sidebar::{BulkBar, Selecting},
    skills::SkillsPage,
    ui,
    usage::{LogsPage, UsagePage},
    voice,
};

/// A page, or a piece of the chat, whose code is in the second file.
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
    Logs,
    BulkBar(Selecting),
    Lightbox(Picture),
    Chat(LazyPart),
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
        Part::Logs => LogsPage().into_any(),
        Part::BulkBar(selecting) => view! { <BulkBar selecting /> }.into_any(),
        Part::Lightbox(picture) => view! { <Lightbox picture /> }.into_any(),
        Part::Chat(LazyPart::DirectoryPicker(draft)) => projects::picker(*draft),
        Part::Chat(LazyPart::FirstRun(profile)) => view! { <FirstRun profile /> }.into_any(),
        Part::Chat(LazyPart::Goal(thread)) => goal_banner(*thread),
        Part::Chat(LazyPart::HandOffEnd(thread, link)) => other_end_link(*thread, link),
        Part::Chat(LazyPart::OwnTask(thread)) => own_task(*thread),
        Part::Chat(LazyPart::Plan(thread)) => plan(*thread),
        Part::Chat(LazyPart::Queue(thread)) => queued_lines(*thread),
        Part::Chat(LazyPart::RunningTasks(thread)) => running_tasks(*thread),
        Part::Chat(LazyPart::RunningProcesses(thread)) => running_line(*thread),
        Part::Chat(LazyPart::StagedWrites(thread)) => {
            view! { <StagedWrites thread=*thread /> }.into_any()
        }
        Part::Chat(LazyPart::ModelChoices(draft, save)) => {
            view! { <ModelChoices draft=*draft save /> }.into_any()
        }
        Part::Chat(LazyPart::MessageEditor(edited, editing)) => {
            let (thread, message) = *edited;
            view! { <MessageEditor thread message editing /> }.into_any()
        }
        Part::Chat(LazyPart::Voice(chat, task)) => voice::bar(chat.0, chat.1, task),
        Part::Chat(LazyPart::Panel(thread)) => view! { <Panel thread=*thread /> }.into_any(),
    }
}

type Builder = fn(Part) -> AnyView;

static LOADED: OnceLock<Builder> = OnceLock::new();

#[wasm_split(pages, fallible)]
fn fetch() -> Result<Builder, SplitLoaderError> {
    Ok(build as Builder)
}

async fn load() -> Option<Builder> {
    let (builder, texts) = futures::future::join(fetch(), load_texts("pages")).await;
    texts?;
    let builder = builder.ok()?;
    Some(*LOADED.get_or_init(|| builder))
}

/// Fetches what hydration needs: the texts, and the second file unless the page has a composer.
/// Every other page is in that file.
pub async fn load_what_is_shown() {
    while load_texts("chat").await.is_none() {
        browser::sleep(1000).await;
    }
    while browser::elements(".composer").is_empty() && load().await.is_none() {
        browser::sleep(1000).await;
    }
}

#[derive(Clone, Copy)]
enum Loading {
    Pending,
    Failed,
    Done(Builder),
}

/// Shows a part, with a spinner until its code has arrived.
pub fn show(part: Part) -> AnyView {
    #[cfg(feature = "ssr")]
    LOADED.get_or_init(|| build);
    let loading = RwSignal::new(match LOADED.get() {
        Some(builder) => Loading::Done(*builder),
        None => Loading::Pending,
    });
    let fetch = move |()| {
        spawn_local(async move { loading.set(load().await.map_or(Loading::Failed, Loading::Done)) })
    };
    if LOADED.get().is_none() {
        fetch(());
    }
    let retry = Callback::new(fetch);
    (move || match loading.get() {
        Loading::Done(builder) => untrack(|| builder(part.clone())),
        Loading::Failed => ui::failed(Failure::offline(), Some(retry)),
        Loading::Pending => ui::spinner(),
    })
    .into_any()
}

pub fn show_for_chat(part: LazyPart) -> AnyView {
    show(Part::Chat(part))
}
