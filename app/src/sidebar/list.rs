//! The conversations that match one filter, by day, fetched again when the server says that it has
//! changed.

use leptos::prelude::*;
use stoa_model::{ConversationRow, Labels, ListFilter, ProfileName, Topic};

use super::{
    api::{self, Shelved},
    bulk::{Selecting, ShowBulkBar},
    marking::Target,
    row::{RowOptions, RowView},
};
use crate::{
    frame::Frame,
    i18n::t,
    socket,
    ui::{self, Clock, icons},
};

const PAGE_ROWS: usize = 50;
/// How near the end of the list a scroll must come to load the next page.
const LOAD_WITHIN_PX: i32 = 400;

/// One line of the list.
#[derive(Clone, PartialEq)]
enum Entry {
    Heading(String),
    Row(Box<ConversationRow>),
}

/// What the list was fetched with.
#[derive(Clone)]
struct Query {
    profiles: Vec<ProfileName>,
    filter: ListFilter,
}

/// The list. `shown` is the filter that `first` was fetched with, and `filter` chooses the next.
#[component]
pub fn Conversations(
    profiles: Vec<ProfileName>,
    shown: ListFilter,
    first: Shelved,
    filter: RwSignal<ListFilter>,
    show_bulk_bar: ShowBulkBar,
) -> impl IntoView {
    let frame = Frame::get();
    let contents = RwSignal::new(first);
    let selection = RwSignal::new(None::<Vec<Target>>);
    let options = RowOptions {
        selection,
        filter,
        across: profiles.len() > 1,
        groups_jobs: shown == ListFilter::Automation,
    };
    let query = StoredValue::new(Query {
        profiles,
        filter: shown.clone(),
    });
    let loading = StoredValue::new(false);
    socket::on_change(
        move |changed, topic| {
            topic == Topic::Conversations
                && query.with_value(|query| query.profiles.contains(changed))
        },
        move || refresh(frame, query, contents),
    );
    let more = move || load_more(frame, query, contents, loading);
    let on_scroll = move |event| {
        let list: web_sys::Element = event_target(&event);
        if list.scroll_height() - list.client_height() - list.scroll_top() < LOAD_WITHIN_PX {
            more();
        }
    };
    let entries =
        Memo::new(move |_| contents.with(|contents| entries(contents, frame.clock.get())));
    let failures = move || {
        let failures = contents
            .with(|contents| contents.listing.failures.clone())
            .into_iter();
        failures
            .map(|failure| view! { <p class="problem small">{failure.message}</p> })
            .collect_view()
    };
    let is_empty = move || {
        entries.with(Vec::is_empty)
            && contents.with(|contents| contents.listing.failures.is_empty())
    };
    let has_more = move || contents.with(|contents| contents.listing.next_cursor.is_some());
    let toggle_selecting = move || {
        selection.update(|selection| {
            *selection = match selection {
                Some(_) => None,
                None => Some(Vec::new()),
            };
        });
    };
    let (title, advice) = empty_text(&shown);
    view! {
        <div class="shelves">
            <FilterMenu
                shown
                labels=Signal::derive(move || contents.with(|contents| contents.labels.clone()))
                filter
            />
            {ui::icon_button(icons::LuListChecks, t!("Select several"), toggle_selecting)}
        </div>
        <div class="rows" on:scroll=on_scroll>
            {failures}
            {ui::keyed(move || entries.get(), key_of, move |entry| entry_view(entry, options))}
            <ui::Show when=is_empty>{ui::empty(icons::LuMessagesSquare, title, advice)}</ui::Show>
            <ui::Show when=has_more>
                {ui::button("button quiet more", t!("Show more"), more)}
            </ui::Show>
        </div>
        <ui::Show when=move || {
            selection.with(Option::is_some)
        }>{show_bulk_bar(Selecting { selection, contents })}</ui::Show>
    }
}

/// Fetches the list again, with as many rows as it shows now.
async fn refresh(frame: Frame, query: StoredValue<Query>, contents: RwSignal<Shelved>) {
    let row_count =
        || contents.try_with_untracked(|contents| contents.listing.items.len().max(PAGE_ROWS));
    while let Some(query) = query.try_get_value()
        && let Some(count) = row_count()
    {
        let fresh = api::read_sidebar(query.profiles, query.filter, Some(count)).await;
        // A page that was added meanwhile must not be taken away again.
        if row_count() == Some(count) {
            frame.refresh(contents, fresh);
            return;
        }
    }
}

/// Adds the next page to the list, unless there is none or it is on its way.
fn load_more(
    frame: Frame,
    query: StoredValue<Query>,
    contents: RwSignal<Shelved>,
    loading: StoredValue<bool>,
) {
    let cursor = contents.with_untracked(|contents| contents.listing.next_cursor.clone());
    if cursor.is_none() || loading.get_value() {
        return;
    }
    loading.set_value(true);
    let Query { profiles, filter } = query.get_value();
    frame.act(async move {
        let page = api::list_across(profiles, cursor.clone(), None, Some(filter)).await;
        loading.set_value(false);
        let page = page?;
        // If the list was fetched again meanwhile, this page belongs to the old one.
        if let Some(mut contents) = contents.try_write()
            && contents.listing.next_cursor == cursor
        {
            contents.listing.items.extend(page.items);
            contents.listing.next_cursor = page.next_cursor;
        }
        Ok(())
    });
}

/// The lines of the list: the pinned rows first, and then the others under their days.
fn entries(contents: &Shelved, clock: Clock) -> Vec<Entry> {
    let pinned = &contents.pinned;
    let is_pinned = |row: &ConversationRow| {
        pinned
            .iter()
            .any(|pin| pin.profile == row.profile && pin.id == row.id)
    };
    let unpinned = contents.listing.items.iter().filter(|row| !is_pinned(row));
    let headed = pinned
        .iter()
        .map(|row| (t!("Pinned").to_owned(), row))
        .chain(unpinned.map(|row| (clock.day(row.updated_at), row)));
    let mut entries = Vec::new();
    let mut headings = Vec::new();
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

fn entry_view(entry: Memo<Entry>, options: RowOptions) -> AnyView {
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
            view! { <RowView row options /> }.into_any()
        }
    }
}

/// The title and the advice that stand in for an empty list.
fn empty_text(filter: &ListFilter) -> (&'static str, &'static str) {
    match filter {
        ListFilter::Chats => (
            t!("No chats yet"),
            t!("Those from the terminal and from other platforms appear here too."),
        ),
        ListFilter::Automation => (
            t!("No automated runs"),
            t!("Scheduled jobs, kanban tasks and webhooks appear here."),
        ),
        ListFilter::Archived => (
            t!("Nothing is archived"),
            t!("An archived chat leaves the list, and is still found by search."),
        ),
        _ => (
            t!("Nothing here"),
            t!("No conversation is on this shelf now."),
        ),
    }
}

fn name_of(filter: &ListFilter) -> String {
    match filter {
        ListFilter::Chats => t!("Chats"),
        ListFilter::Automation => t!("Automation"),
        ListFilter::Archived => t!("Archived"),
        ListFilter::Pinned => t!("Pinned"),
        ListFilter::Tag(tag) => return t!("#{tag}", tag),
        ListFilter::Project(project) => project,
        ListFilter::Job(_) => t!("One job's runs"),
        ListFilter::Subagents(_) => t!("Tasks"),
        ListFilter::Conversation(_) => t!("One conversation"),
    }
    .to_owned()
}

#[component]
fn FilterMenu(
    shown: ListFilter,
    labels: Signal<Labels>,
    filter: RwSignal<ListFilter>,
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
        let tags = tags
            .into_iter()
            .map(|tag| (icons::LuTag, ListFilter::Tag(tag)));
        let item = |(glyph, choice): (_, ListFilter)| {
            ui::menu_item(glyph, name_of(&choice), move || filter.set(choice.clone()))
        };
        fixed
            .into_iter()
            .chain(projects)
            .chain(tags)
            .map(item)
            .collect_view()
    };
    view! {
        <details class="menu">
            <summary class="button quiet" role="button" title=t!("Choose what to list")>
                <span class="cut">{name_of(&shown)}</span>
                {ui::icon(icons::LuChevronDown)}
            </summary>
            <div class="popup">{items}</div>
        </details>
    }
}
