//! Ctrl+K: one field that leads to any conversation, profile, page or command.

use std::sync::Arc;

use leptos::{ev, html, prelude::*};
use stoa_model::{Access, Completion, ConversationId, ProfileName};

use crate::{
    api::Answer,
    browser,
    composer::{Outbox, complete},
    frame::{Frame, escape},
    i18n::{self, Text, msg, t},
    preferences, search, shortcuts,
    sidebar::api::list_across,
    ui,
};

const CONVERSATIONS: usize = 8;
const PAGES: [(Text, &str, Access); 9] = [
    (msg!("New chat"), "", Access::Chat),
    (msg!("Approvals"), "/approvals", Access::Read),
    (msg!("Skills"), "/skills", Access::Read),
    (msg!("Memory"), "/memory", Access::Read),
    (msg!("Files"), "/files", Access::Read),
    (msg!("Jobs"), "/cron", Access::Read),
    (msg!("Usage"), "/usage", Access::Read),
    (msg!("Channels"), "/channels", Access::Manage),
    (msg!("Logs"), "/logs", Access::Manage),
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

/// The entries that need no request: pages, profiles and commands.
fn fixed_entries(frame: Frame) -> Vec<Entry> {
    let mut entries = Vec::new();
    if let Some(profile) = frame.profile.get() {
        let access = frame.access(&profile);
        for (label, page, needed) in PAGES {
            if access >= needed {
                entries.push(link(
                    frame,
                    i18n::text(label),
                    t!("Page"),
                    frame.profile_href(&profile, page),
                ));
            }
        }
        if access >= Access::Manage {
            entries.push(link(
                frame,
                t!("Settings"),
                t!("Page"),
                frame.settings_href(&profile),
            ));
        }
    }
    for name in frame.profile_names() {
        let href = frame.profile_href(&name, "");
        entries.push(link(frame, name.as_str(), t!("Profile" as noun), href));
    }
    let page = |label: &str, path: &str| link(frame, label, t!("Page"), frame.href(path));
    entries.push(page(t!("Inbox"), "/inbox"));
    entries.push(page(t!("Profiles"), "/settings/profiles"));
    entries.push(page(t!("Account and look"), "/settings/account"));
    if frame.is_owner() {
        entries.push(page(t!("People"), "/settings/people"));
        entries.push(page("Telegram", "/settings/telegram"));
    }
    entries.push(entry(t!("Keyboard shortcuts"), t!("Command"), move || {
        shortcuts::show_sheet(frame)
    }));
    for preference in preferences::ALL {
        for (value, label) in preference.choices {
            let label = t!(
                "{preference}: {choice}",
                preference = i18n::text(preference.label),
                choice = i18n::text(*label)
            );
            entries.push(entry(label, t!("Command"), move || preference.set(value)));
        }
    }
    entries
}

#[derive(Clone, PartialEq)]
enum Found {
    Conversation(ProfileName, ConversationId, String),
    Command(Completion),
}

fn found_entry(frame: Frame, outbox: Outbox, found: Found) -> Entry {
    match found {
        Found::Conversation(profile, id, title) => {
            let href = frame.chat_href(&profile, &id);
            link(frame, title, profile.as_str(), href)
        }
        Found::Command(Completion { text, hint }) => entry(text.clone(), hint, move || {
            if let Some(draft) = outbox.draft() {
                draft.begin_with(&text);
            }
        }),
    }
}

/// Asks the server for the commands or the conversations that match a query.
async fn find(
    profiles: Vec<ProfileName>,
    chatting_in: Option<ProfileName>,
    query: String,
) -> Answer<Vec<Found>> {
    if query.starts_with('/')
        && let Some(profile) = chatting_in
    {
        let commands = complete(profile, None, query, None).await?;
        return Ok(commands.into_iter().map(Found::Command).collect());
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
    let limit = Some(CONVERSATIONS * 3);
    let results = search::search(profiles, query, None, None, None, None, limit).await?;
    let mut found = Vec::new();
    for hit in results.hits {
        let hit = Found::Conversation(hit.profile, hit.conversation, hit.title);
        if !found.contains(&hit) && found.len() < CONVERSATIONS {
            found.push(hit);
        }
    }
    Ok(found)
}

/// Where the arrow keys have led.
#[derive(Clone, Copy)]
enum Choice {
    At(usize),
    /// The last entry, which stays chosen when results arrive above it.
    Last,
}

#[component]
pub fn Palette() -> impl IntoView {
    let frame = Frame::get();
    let outbox = expect_context::<Outbox>();
    let element = NodeRef::<html::Dialog>::new();
    let query = RwSignal::new(String::new());
    let choice = RwSignal::new(Choice::At(0));
    Effect::new(move |_| element.get().map(|element| element.show_modal()));
    // The result is kept with the query that it answers, so that Enter never opens what an earlier
    // one found.
    let found = ui::fetched(move || {
        let asked = query.get();
        let chatting_in = frame
            .profile
            .get()
            .filter(|own| outbox.draft().is_some() && frame.access(own) >= Access::Chat);
        let finding = find(frame.profile_names(), chatting_in, asked.trim().to_owned());
        async move { Ok((asked, finding.await?)) }
    });
    let entries = move || {
        let typed = query.get();
        let mut fixed = fixed_entries(frame);
        fixed.retain(|entry| ui::has_words(&entry.label, &typed));
        let found = match found.get() {
            Some(Ok((asked, found))) if asked == typed => found,
            _ => Vec::new(),
        };
        let found = found
            .into_iter()
            .map(|found| found_entry(frame, outbox, found));
        if typed.trim().is_empty() {
            return found.chain(fixed).collect::<Vec<_>>();
        }
        let href = frame.href(&format!("/search?q={}", escape(&typed)));
        fixed.extend(found);
        fixed.push(link(
            frame,
            t!("Search for “{words}”", words = typed),
            t!("Page"),
            href,
        ));
        fixed
    };
    let count = Memo::new(move |_| entries().len());
    let chosen = move || match choice.get() {
        Choice::At(index) => index,
        Choice::Last => count.get() - 1,
    };
    let run = move |index: usize| {
        let entry = untrack(entries).into_iter().nth(index);
        if let Some(element) = element.get_untracked() {
            element.close();
        }
        if let Some(entry) = entry {
            (entry.run)();
        }
    };
    let on_key = move |event: ev::KeyboardEvent| {
        let count = count.get_untracked();
        let index = untrack(chosen);
        if browser::is_composing(&event) {
            return;
        }
        let next = match event.key().as_str() {
            "ArrowDown" => (index + 1) % count,
            "ArrowUp" => (index + count - 1) % count,
            "Enter" => {
                event.prevent_default();
                return run(index);
            }
            _ => return,
        };
        event.prevent_default();
        let is_last = next == count - 1;
        choice.set(if is_last {
            Choice::Last
        } else {
            Choice::At(next)
        });
        browser::reveal(&format!("#entry-{next}"));
    };
    let option = move |(index, Entry { label, kind, .. })| {
        view! {
            <div
                class="item"
                role="option"
                id=format!("entry-{index}")
                aria-selected=move || (chosen() == index).to_string()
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
            aria-label=t!("Go to")
            node_ref=element
            on:close=move |_| frame.palette_open.set(false)
        >
            <input
                role="combobox"
                aria-label=t!("Go to")
                aria-expanded="true"
                aria-controls="entries"
                aria-activedescendant=move || format!("entry-{}", chosen())
                placeholder=t!("A conversation, a profile, a page, or / for a command")
                autocomplete="off"
                on:input=move |event| {
                    query.set(event_target_value(&event));
                    choice.set(Choice::At(0));
                }
                on:keydown=on_key
            />
            {ui::problem(Signal::derive(move || Some(found.get()?.err()?.message.clone())))}
            <div id="entries" role="listbox" aria-label=t!("Matches" as noun) tabindex="0">
                {move || entries().into_iter().enumerate().map(option).collect_view()}
            </div>
        </dialog>
    }
}
