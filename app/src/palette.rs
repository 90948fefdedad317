//! Ctrl+K: one field that leads to any conversation, profile, page or command.

use std::sync::Arc;

use leptos::{ev, html, prelude::*};
use leptos_router::location::Url;
use stoa_model::{Access, Completion, ConversationId, ProfileName};

use crate::{
    api::Answer,
    browser,
    composer::{Outbox, complete},
    frame::Frame,
    preferences, search, shortcuts,
    sidebar::api::list_across,
    ui,
};

const CONVERSATIONS: usize = 8;
const PAGES: [(&str, &str, Access); 8] = [
    ("New chat", "", Access::Chat),
    ("Approvals", "/approvals", Access::Read),
    ("Skills", "/skills", Access::Read),
    ("Memory", "/memory", Access::Read),
    ("Files", "/files", Access::Read),
    ("Jobs", "/cron", Access::Read),
    ("Usage", "/usage", Access::Read),
    ("Channels", "/channels", Access::Manage),
];

#[derive(Clone)]
struct Entry {
    label: String,
    kind: String,
    run: Arc<dyn Fn() + Send + Sync>,
}

fn entry(
    label: impl Into<String>,
    kind: impl Into<String>,
    run: impl Fn() + Send + Sync + 'static,
) -> Entry {
    Entry {
        label: label.into(),
        kind: kind.into(),
        run: Arc::new(run),
    }
}

fn link(frame: Frame, label: impl Into<String>, kind: &str, href: String) -> Entry {
    entry(label, kind, move || frame.go(href.clone()))
}

/// What needs no request.
fn fixed_entries(frame: Frame) -> Vec<Entry> {
    let mut entries = Vec::new();
    if let Some(own) = frame.profile.get() {
        let allowed = PAGES
            .into_iter()
            .filter(|(.., needed)| frame.access(&own) >= *needed);
        entries
            .extend(allowed.map(|(label, page, _)| {
                link(frame, label, "Page", frame.profile_href(&own, page))
            }));
        entries.extend(
            (frame.access(&own) >= Access::Manage)
                .then(|| link(frame, "Settings", "Page", frame.settings_href(&own))),
        );
    }
    entries.extend(frame.profile_names().iter().map(|name| {
        link(
            frame,
            name.as_str(),
            "Profile",
            frame.profile_href(name, ""),
        )
    }));
    let shared = [
        ("Inbox", "/inbox"),
        ("Profiles", "/settings/profiles"),
        ("Account and look", "/settings/account"),
    ];
    let owners = [
        ("People", "/settings/people"),
        ("Telegram", "/settings/telegram"),
    ]
    .into_iter()
    .filter(|_| frame.is_owner());
    entries.extend(
        shared
            .into_iter()
            .chain(owners)
            .map(|(label, path)| link(frame, label, "Page", frame.href(path))),
    );
    entries.push(entry("Keyboard shortcuts", "Command", move || {
        shortcuts::show_sheet(frame)
    }));
    for preference in preferences::ALL {
        let choice = |(value, label): &'static (&str, &str)| {
            entry(format!("{}: {label}", preference.label), "Command", || {
                preference.set(value)
            })
        };
        entries.extend(preference.choices.iter().map(choice));
    }
    entries
}

#[derive(Clone, PartialEq)]
enum Found {
    Conversation(ProfileName, ConversationId, String),
    Command(Completion),
}

async fn find(
    profiles: Vec<ProfileName>,
    chatting_in: Option<ProfileName>,
    query: String,
) -> Answer<Vec<Found>> {
    if let Some(profile) = chatting_in.filter(|_| query.starts_with('/')) {
        return Ok(complete(profile, None, query)
            .await?
            .into_iter()
            .map(Found::Command)
            .collect());
    }
    if query.is_empty() {
        let newest = list_across(profiles, None, Some(CONVERSATIONS), None)
            .await?
            .items;
        return Ok(newest
            .into_iter()
            .map(|row| Found::Conversation(row.profile, row.id, row.title))
            .collect());
    }
    let mut found = Vec::new();
    for hit in search::search(
        profiles,
        query,
        None,
        None,
        None,
        None,
        Some(CONVERSATIONS * 3),
    )
    .await?
    .hits
    {
        let hit = Found::Conversation(hit.profile, hit.conversation, hit.title);
        found.extend((!found.contains(&hit) && found.len() < CONVERSATIONS).then_some(hit));
    }
    Ok(found)
}

#[component]
pub fn Palette() -> impl IntoView {
    let (frame, outbox, element) = (
        Frame::get(),
        expect_context::<Outbox>(),
        NodeRef::<html::Dialog>::new(),
    );
    let (query, chosen) = (RwSignal::new(String::new()), RwSignal::new(0));
    Effect::new(move |_| element.get().map(|element| element.show_modal()));
    // With the query that it answers, so that Enter never opens what an earlier one found.
    let found = ui::fetched(move || {
        let (asked, chatting_in) = (
            query.get(),
            frame
                .profile
                .get()
                .filter(|own| outbox.draft().is_some() && frame.access(own) >= Access::Chat),
        );
        let finding = find(frame.profile_names(), chatting_in, asked.trim().to_owned());
        async move { Ok((asked, finding.await?)) }
    });
    let entries = move || {
        let (typed, mut fixed) = (query.get(), fixed_entries(frame));
        fixed.retain(|entry| {
            typed
                .to_lowercase()
                .split_whitespace()
                .all(|word| entry.label.to_lowercase().contains(word))
        });
        let found = found
            .get()
            .and_then(Result::ok)
            .filter(|(asked, _)| *asked == typed)
            .into_iter()
            .flat_map(|(_, found)| found);
        let found = found.map(|found| match found {
            Found::Conversation(profile, id, title) => link(
                frame,
                title,
                profile.as_str(),
                frame.chat_href(&profile, &id),
            ),
            Found::Command(Completion { text, hint }) => entry(text.clone(), hint, move || {
                outbox
                    .draft()
                    .into_iter()
                    .for_each(|draft| draft.begin_with(&text))
            }),
        });
        let everywhere = link(
            frame,
            format!("Search for “{typed}”"),
            "Page",
            frame.href(&format!("/search?q={}", Url::escape(&typed))),
        );
        match typed.trim().is_empty() {
            true => found.chain(fixed).collect::<Vec<_>>(),
            false => fixed.into_iter().chain(found).chain([everywhere]).collect(),
        }
    };
    let run = move |index: usize| {
        let entry = untrack(entries).into_iter().nth(index);
        element.get_untracked().inspect(|element| element.close());
        entry.inspect(|entry| (entry.run)());
    };
    let on_key = move |event: ev::KeyboardEvent| {
        let (count, index) = (untrack(entries).len(), chosen.get_untracked());
        match event.key().as_str() {
            _ if browser::is_composing(&event) => return,
            "ArrowDown" => chosen.set((index + 1) % count),
            "ArrowUp" => chosen.set((index + count - 1) % count),
            "Enter" => run(index),
            _ => return,
        }
        event.prevent_default();
        browser::reveal(&format!(
            "#entry-{}",
            chosen.try_get_untracked().unwrap_or_default()
        ));
    };
    let option = move |(index, Entry { label, kind, .. })| {
        view! {
            <div
                class="item"
                role="option"
                id=format!("entry-{index}")
                aria-selected=move || (chosen.get() == index).to_string()
                on:click=move |_| run(index)
            >
                <span class="cut">{label}</span>
                <span class="aside cut">{kind}</span>
            </div>
        }
    };
    view! {
        <dialog
            class="palette"
            {..leptos::attr::custom::custom_attribute("closedby", "any")}
            aria-label="Go to"
            node_ref=element
            on:close=move |_| frame.palette_open.set(false)
        >
            <input
                role="combobox"
                aria-label="Go to"
                aria-expanded="true"
                aria-controls="entries"
                aria-activedescendant=move || format!("entry-{}", chosen.get())
                placeholder="A conversation, a profile, a page, or / for a command"
                autocomplete="off"
                on:input=move |event| {
                    query.set(event_target_value(&event));
                    chosen.set(0);
                }
                on:keydown=on_key
            />
            {ui::problem(Signal::derive(move || Some(found.get()?.err()?.message.clone())))}
            <div id="entries" role="listbox" aria-label="Matches" tabindex="0">
                {move || entries().into_iter().enumerate().map(option).collect_view()}
            </div>
        </dialog>
    }
}
