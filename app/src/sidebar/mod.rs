//! The sidebar: the profile switcher, the way to each page, and the conversations.

pub mod api;
mod bulk;
mod choices;
mod list;
pub mod marking;
mod row;
mod switcher;

use icondata_core::Icon;
use leptos::prelude::*;
use stoa_model::ProfileName;

pub use self::bulk::{BulkBar, Selecting};
use self::{bulk::ShowBulkBar, list::Conversations, switcher::Switcher};
use crate::{
    frame::Frame,
    i18n::t,
    ui::{self, icons},
};

#[component]
pub fn Sidebar(show_bulk_bar: ShowBulkBar) -> impl IntoView {
    let frame = Frame::get();
    // The profile in the address, if it is one that the user can see.
    let own = Memo::new(move |_| {
        let name = frame.profile.get()?;
        frame.card(&name).is_some().then_some(name)
    });
    let across = choices::across();
    let filter = choices::filter(own);
    let profiles = move || match own.get() {
        Some(own) if !across.get() => vec![own],
        _ => frame.profile_names(),
    };
    let conversations = ui::loaded(
        move || Ok((profiles(), filter.get())),
        |(profiles, filter)| api::read_sidebar(profiles, filter, None),
        move |(profiles, shown), first| {
            view! { <Conversations profiles shown first filter show_bulk_bar /> }.into_any()
        },
        ui::failed,
    );
    let new_chat = move |profile: ProfileName| {
        let path = format!("/p/{profile}");
        page_link(frame, icons::LuSquarePen, t!("New chat"), path, || 0)
    };
    let waiting = move || frame.waiting();
    let is_demo = frame.overview.with_untracked(|overview| overview.demo);
    view! {
        <aside class="sidebar" aria-label=t!("Sidebar")>
            <Switcher own across />
            <nav class="pages" aria-label=t!("Pages")>
                {move || own.get().map(new_chat)}
                {page_link(
                    frame,
                    icons::LuSearch,
                    t!("Search" as noun),
                    "/search".to_owned(),
                    || 0,
                )}
                <div class="inbox-link" class:has-unread=move || frame.unread() != 0>
                    {page_link(frame, icons::LuInbox, t!("Inbox"), "/inbox".to_owned(), waiting)}
                </div>
            </nav>
            <nav class="conversations" aria-label=t!("Conversations")>
                {conversations}
            </nav>
            {move || own.get().map(|own| profile_pages(frame, own))}
            {is_demo
                .then(|| {
                    view! { <p class="demo small">{t!("Demo: real agent, scripted model")}</p> }
                })}
        </aside>
    }
}

/// The links to one profile's pages, behind one entry. It is open while one of them is shown.
fn profile_pages(frame: Frame, profile: ProfileName) -> AnyView {
    let path = |page: &str| format!("/p/{profile}/{page}");
    let reading = [
        (icons::LuFolderOpen, t!("Files"), path("files")),
        (icons::LuBookOpen, t!("Skills"), path("skills")),
        (icons::LuBrain, t!("Memory"), path("memory")),
        (icons::LuCalendarClock, t!("Jobs"), path("cron")),
        (icons::LuShieldCheck, t!("Approvals"), path("approvals")),
        (icons::LuChartColumn, t!("Usage"), path("usage")),
    ];
    let settings = format!("/settings/profiles/{profile}");
    let managing = [
        (icons::LuRadioTower, t!("Channels"), path("channels")),
        (icons::LuScrollText, t!("Logs"), path("logs")),
        (icons::LuSettings, t!("Settings"), settings),
    ];
    let new_chat = format!("/p/{profile}");
    let chats = path("c/");
    let is_on_one = Memo::new(move |_| {
        let here = frame.path.get();
        here != new_chat && !here.starts_with(&chats)
    });
    let link = |(glyph, label, path)| page_link(frame, glyph, label, path, || 0);
    view! {
        <details class="profile-pages" open=is_on_one>
            <summary class="item" role="button">
                {ui::icon(icons::LuLayoutGrid)}
                <span>{t!("This profile")}</span>
                {ui::icon(icons::LuChevronUp)}
            </summary>
            <nav aria-label=t!(
                "This profile"
            )>{reading.map(link)} {ui::needs(ui::Access::Manage, managing.map(link))}</nav>
        </details>
    }
    .into_any()
}

/// A link to a page, with a badge while `count` is above zero.
fn page_link(
    frame: Frame,
    glyph: Icon,
    label: &'static str,
    path: String,
    count: impl Fn() -> usize + Send + Sync + 'static,
) -> AnyView {
    view! {
        <a
            class="item"
            href=frame.href(&path)
            aria-current=move || frame.path.with(|here| (*here == path).then_some("page"))
        >
            {ui::icon(glyph)}
            <span data-unread=t!("(unread)")>{label}</span>
            {ui::badge(count)}
        </a>
    }
    .into_any()
}
