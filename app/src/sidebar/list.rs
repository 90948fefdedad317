//! One shelf of conversations, by day, fetched again when the server says that it has changed.

use leptos::prelude::*;
use stoa_model::{ConversationRow, Labels, ListFilter, ProfileName, Topic};

use super::{
    api::{self, Shelved},
    marking::{BulkBar, Target},
    row::{RowLook, RowView},
};
use crate::{
    frame::Frame,
    socket,
    ui::{self, Clock, icons},
};

const PAGE_ROWS: usize = 50;
const LOAD_WITHIN_PX: i32 = 400;

#[derive(Clone, PartialEq)]
enum Entry {
    Heading(String),
    Row(Box<ConversationRow>),
}

#[component]
pub fn Conversations(
    profiles: Vec<ProfileName>,
    shown: ListFilter,
    first: Shelved,
    shelf: RwSignal<ListFilter>,
) -> impl IntoView {
    let (frame, filtered, selection) = (
        Frame::get(),
        RwSignal::new(first),
        RwSignal::new(None::<Vec<Target>>),
    );
    let look = RowLook {
        selection,
        shelf,
        across: profiles.len() > 1,
        groups_jobs: shown == ListFilter::Automation,
    };
    let (query, loading) = (
        StoredValue::new((profiles, shown.clone())),
        StoredValue::new(false),
    );
    socket::on_change(
        move |changed, topic| {
            topic == Topic::Conversations
                && query.with_value(|(profiles, _)| profiles.contains(changed))
        },
        move || async move {
            let wanted = || {
                filtered.try_with_untracked(|filtered| filtered.listing.items.len().max(PAGE_ROWS))
            };
            // A page that was added meanwhile must not be taken away again.
            while let Some(((profiles, shelf), count)) = query.try_get_value().zip(wanted()) {
                let fresh = api::read_sidebar(profiles, shelf, Some(count)).await;
                if wanted() == Some(count) {
                    return frame.refresh(filtered, fresh);
                }
            }
        },
    );
    let more = move || {
        let cursor = filtered.with_untracked(|filtered| filtered.listing.next_cursor.clone());
        if cursor.is_none() || loading.get_value() {
            return;
        }
        loading.set_value(true);
        let (profiles, shelf) = query.get_value();
        frame.act(async move {
            let page = api::list_across(profiles, cursor.clone(), None, Some(shelf)).await;
            loading.set_value(false);
            let page = page?;
            // If the list was fetched again meanwhile, this page belongs to the old one.
            if let Some(mut filtered) = filtered
                .try_write()
                .filter(|filtered| filtered.listing.next_cursor == cursor)
            {
                filtered.listing.items.extend(page.items);
                filtered.listing.next_cursor = page.next_cursor;
            }
            Ok(())
        });
    };
    let on_scroll = move |event| {
        let list: web_sys::Element = event_target(&event);
        if list.scroll_height() - list.client_height() - list.scroll_top() < LOAD_WITHIN_PX {
            more();
        }
    };
    let entries =
        Memo::new(move |_| filtered.with(|filtered| entries(filtered, frame.clock.get())));
    let failures = move || {
        let failures = filtered
            .with(|filtered| filtered.listing.failures.clone())
            .into_iter();
        failures
            .map(|failure| view! { <p class="problem small">{failure.message}</p> })
            .collect_view()
    };
    let (title, advice) = nothing_on(&shown);
    view! {
        <div class="shelves">
            <ShelfMenu
                shown
                labels=Signal::derive(move || filtered.with(|filtered| filtered.labels.clone()))
                shelf
            />
            {ui::icon_button(
                icons::LuListChecks,
                "Select several",
                move || selection.update(|all| *all = all.take().xor(Some(vec![]))),
            )}
        </div>
        <div class="rows" on:scroll=on_scroll>
            {failures}
            {ui::keyed(move || entries.get(), key_of, move |entry| entry_view(entry, look))}
            <Show when=move || {
                entries.with(Vec::is_empty)
                    && filtered.with(|filtered| filtered.listing.failures.is_empty())
            }>{ui::empty(icons::LuMessagesSquare, title, advice)}</Show>
            <Show when=move || {
                filtered.with(|filtered| filtered.listing.next_cursor.is_some())
            }>{ui::button("button quiet more", "Show more", more)}</Show>
        </div>
        <Show when=move || selection.with(Option::is_some)>
            <BulkBar selection filtered />
        </Show>
    }
}

fn entries(
    Shelved {
        listing, pinned, ..
    }: &Shelved,
    clock: Clock,
) -> Vec<Entry> {
    let unpinned = listing.items.iter().filter(|row| {
        !pinned
            .iter()
            .any(|pin| (&pin.profile, &pin.id) == (&row.profile, &row.id))
    });
    let headed = pinned
        .iter()
        .map(|row| ("Pinned".to_owned(), row))
        .chain(unpinned.map(|row| (clock.day(row.updated_at), row)));
    let (mut entries, mut headings) = (Vec::new(), Vec::new());
    for (heading, row) in headed {
        // A row that got a message while the user paged keeps its place, under the day that it had.
        if !headings.contains(&heading) {
            headings.push(heading.clone());
            entries.push(Entry::Heading(heading));
        }
        entries.push(Entry::Row(row.clone().into()));
    }
    entries
}

fn key_of(entry: &Entry) -> String {
    match entry {
        Entry::Heading(day) => day.clone(),
        Entry::Row(row) => format!("{}/{}", row.profile, row.id),
    }
}

fn entry_view(entry: Memo<Entry>, look: RowLook) -> AnyView {
    match entry.get_untracked() {
        Entry::Heading(day) => view! { <h2 class="label">{day}</h2> }.into_any(),
        Entry::Row(first) => {
            let row = Memo::new(move |_| {
                if let Entry::Row(row) = entry.get() {
                    *row
                } else {
                    (*first).clone()
                }
            });
            view! { <RowView row look /> }.into_any()
        }
    }
}

fn nothing_on(shelf: &ListFilter) -> (&'static str, &'static str) {
    match shelf {
        ListFilter::Chats => (
            "No chats yet",
            "Those from the terminal and from other platforms appear here too.",
        ),
        ListFilter::Automation => (
            "No automated runs",
            "Scheduled jobs, kanban tasks and webhooks appear here.",
        ),
        ListFilter::Archived => (
            "Nothing is archived",
            "An archived chat leaves the list, and is still found by search.",
        ),
        _ => ("Nothing here", "No conversation is on this shelf now."),
    }
}

fn name_of(shelf: &ListFilter) -> String {
    match shelf {
        ListFilter::Chats => "Chats",
        ListFilter::Automation => "Automation",
        ListFilter::Archived => "Archived",
        ListFilter::Pinned => "Pinned",
        ListFilter::Tag(tag) => return format!("#{tag}"),
        ListFilter::Project(project) => project,
        ListFilter::Job(_) => "One job's runs",
        ListFilter::Subagents(_) => "Tasks",
    }
    .to_owned()
}

#[component]
fn ShelfMenu(
    shown: ListFilter,
    labels: Signal<Labels>,
    shelf: RwSignal<ListFilter>,
) -> impl IntoView {
    let items = move || {
        let Labels { tags, projects } = labels.get();
        let fixed = [
            (icons::LuMessagesSquare, ListFilter::Chats),
            (icons::LuCalendarClock, ListFilter::Automation),
            (icons::LuArchive, ListFilter::Archived),
        ];
        let projects = projects
            .into_iter()
            .map(|project| (icons::LuFolder, ListFilter::Project(project)));
        let all = fixed.into_iter().chain(projects).chain(
            tags.into_iter()
                .map(|tag| (icons::LuTag, ListFilter::Tag(tag))),
        );
        all.map(|(glyph, choice)| {
            ui::menu_item(glyph, name_of(&choice), move || shelf.set(choice.clone()))
        })
        .collect_view()
    };
    view! {
        <details class="menu">
            <summary class="button quiet" role="button" title="Choose what to list">
                <span class="cut">{name_of(&shown)}</span>
                {ui::icon(icons::LuChevronDown)}
            </summary>
            <div class="popup">{items}</div>
        </details>
    }
}
