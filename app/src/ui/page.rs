//! The parts that pages have in common.

use icondata_core::Icon;
use leptos::prelude::*;
use stoa_model::ProfileName;

use super::{badge, icon, icons, profile_chip};
use crate::frame::Frame;
use crate::i18n::t;

/// A page's header. It also names the browser's tab, after the count of what waits in the inbox.
#[component]
pub fn TopBar(
    #[prop(into)] title: Signal<String>,
    #[prop(optional)] profile: Option<ProfileName>,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    let frame = Frame::get();
    let suffix = match &profile {
        Some(profile) => format!(" · {profile}"),
        None => String::new(),
    };
    let tab_title = move || {
        let prefix = match frame.waiting() {
            0 => String::new(),
            count => format!("({count}) "),
        };
        let title = title.try_get().unwrap_or_default();
        format!("{prefix}{title}{suffix} · Stoa")
    };
    // This does not use leptos_meta, which writes a title into the server's HTML unescaped.
    Effect::new(move || document().set_title(&tab_title()));
    view! {
        <header class="top-bar">
            <button
                class="icon-button open-sheet"
                aria-label=t!("Open the sidebar")
                on:click=move |_| frame.sheet_open.set(true)
            >
                {icon(icons::LuMenu)}
                {badge(move || frame.waiting())}
            </button>
            {profile.map(|profile| profile_chip(frame, &profile))}
            <h1 dir="auto">{title}</h1>
            {children.map(|children| children())}
        </header>
    }
}

/// Stands in for a list that has nothing in it.
pub fn empty(glyph: Icon, title: &'static str, text: impl Into<String>) -> AnyView {
    view! {
        <div class="empty">
            {icon(glyph)} <strong>{title}</strong> <p class="literal">{text.into()}</p>
        </div>
    }
    .into_any()
}

/// Shows an error message while there is one.
pub fn problem(message: impl Into<Signal<Option<String>>>) -> AnyView {
    let message = message.into();
    (move || {
        message.get().map(|message| {
            view! {
                <p class="problem" role="alert">
                    {message}
                </p>
            }
        })
    })
    .into_any()
}

/// Lists names with their values.
pub fn facts(facts: Vec<(&'static str, String)>) -> AnyView {
    let fact = |(name, value)| {
        view! {
            <dt>{name}</dt>
            <dd>{value}</dd>
        }
    };
    view! { <dl class="facts">{facts.into_iter().map(fact).collect_view()}</dl> }.into_any()
}

/// A heading that opens. Its content is made when it is first opened, and then stays.
pub fn folding(heading: AnyView, content: impl Fn() -> AnyView + Send + Sync + 'static) -> AnyView {
    let toggles = RwSignal::new(0);
    let has_been_opened = Memo::new(move |_| toggles.get() > 0);
    view! {
        <details class="folding" on:toggle=move |_| *toggles.write() += 1>
            <summary>{icon(icons::LuChevronRight)} {heading}</summary>
            {move || has_been_opened.get().then(|| untrack(&content))}
        </details>
    }
    .into_any()
}
