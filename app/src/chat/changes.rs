//! The side panel's changes: those of a turn, of the whole conversation, or all that is uncommitted.

use leptos::prelude::*;
use stoa_model::{
    ChangedFile, Changes, ConversationId, LineCounts, Message, MessageId, Part, Patch, ProfileName,
};

use super::{Thread, card, uncommitted};
#[cfg(feature = "ssr")]
use crate::api::{self, conversation};
use crate::{
    api::{Failure, endpoint},
    browser,
    i18n::t,
    review::{self, Viewer},
    ui::{self, icons},
};

/// The name under which the browser keeps the choice of layout.
const SIDE_BY_SIDE: &str = "side-by-side";
/// How many files are listed before the rest is asked for.
const FIRST_FILES: usize = 100;

/// Which changes the panel shows.
#[derive(Clone, Debug, PartialEq)]
pub enum Range {
    /// The last turn that changed something.
    LastTurn,
    /// The turn of this message, with one of its files open.
    Turn(MessageId, Option<String>),
    Conversation,
    Uncommitted,
}

/// What the turn of `message` changed or, with no message, the whole conversation.
#[endpoint("read_changes")]
async fn read_changes(
    profile: ProfileName,
    id: ConversationId,
    message: Option<MessageId>,
) -> Result<Changes, Failure> {
    let conversation = conversation::<api::Read>(&profile, &id).await?;
    Ok(conversation.changes(message).await?)
}

/// The lines of one of those files. `part` is `files` by default.
#[endpoint("read_patch")]
async fn read_patch(
    profile: ProfileName,
    id: ConversationId,
    message: Option<MessageId>,
    part: Option<Part>,
    path: String,
) -> Result<Patch, Failure> {
    let conversation = conversation::<api::Read>(&profile, &id).await?;
    let part = part.unwrap_or(Part::Files);
    Ok(conversation.patch(message, part, path).await?)
}

pub fn pane(thread: Thread) -> AnyView {
    let has_room = !browser::matches("(width <= 760px)");
    let is_side_by_side = RwSignal::new(has_room && browser::stored(SIDE_BY_SIDE) == Some(true));
    let last_turn = Memo::new(move |_| last_turn(thread));
    // The last turn is looked up here, so that the list stays while other things are stored.
    let range = Memo::new(move |_| match (thread.range.get(), last_turn.get()) {
        (Range::LastTurn, Some(message)) => Range::Turn(message, None),
        (range, _) => range,
    });
    let content = move || {
        let range = range.get();
        ui::anew(move || {
            let message = thread.may_chat().then_some(thread.draft.text);
            let viewer = Viewer::provide(message, is_side_by_side.into());
            match range.clone() {
                Range::LastTurn => nothing_changed(),
                Range::Turn(message, path) => {
                    if let Some(path) = &path {
                        viewer.open(path.clone());
                    }
                    listed(thread, Some(message), path)
                }
                Range::Conversation => listed(thread, None, None),
                Range::Uncommitted => uncommitted::pane(thread),
            }
        })
    };
    let is_earlier =
        move || matches!(range.get(), Range::Turn(turn, _) if Some(turn) != last_turn.get());
    view! {
        <div class="review-bar">
            {range_switch(thread, Signal::derive(is_earlier))}
            <div class="wide-only">{layout_switch(is_side_by_side)}</div>
        </div>
        <div class="review">{content}</div>
        {comments_line(thread)}
    }
    .into_any()
}

fn last_turn(thread: Thread) -> Option<MessageId> {
    thread.stored.track();
    let turn_of = |message: &Message| {
        let changes = message.changes.as_deref();
        let changes = changes.filter(|changes| card::lists_any(changes) || changes.off.is_some());
        Some(changes?.message)
    };
    let rows = thread.rows.read();
    rows.iter()
        .rev()
        .find_map(|row| row.message.with_untracked(turn_of))
}

fn range_switch(thread: Thread, is_earlier_turn: Signal<bool>) -> AnyView {
    let choice = move |label: Signal<&'static str>, range: Range| {
        let chosen = range.clone();
        let is_chosen = move || match thread.range.get() {
            Range::Turn(..) => chosen == Range::LastTurn,
            shown => shown == chosen,
        };
        view! {
            <button
                type="button"
                aria-pressed=move || is_chosen().to_string()
                on:click=move |_| thread.range.set(range.clone())
            >
                {label}
            </button>
        }
    };
    let turn = Signal::derive(move || {
        if is_earlier_turn.get() {
            t!("Earlier turn")
        } else {
            t!("Last turn")
        }
    });
    view! {
        <div class="segments">
            {choice(turn, Range::LastTurn)}
            {choice(Signal::stored(t!("Conversation")), Range::Conversation)}
            {choice(Signal::stored(t!("Uncommitted")), Range::Uncommitted)}
        </div>
    }
    .into_any()
}

fn layout_switch(is_side_by_side: RwSignal<bool>) -> AnyView {
    let toggle = move |_| {
        is_side_by_side.update(|on| *on = !*on);
        browser::store(SIDE_BY_SIDE, Some(&is_side_by_side.get_untracked()));
    };
    view! {
        <button
            type="button"
            class="button quiet"
            title=t!("Side by side")
            aria-label=t!("Side by side")
            aria-pressed=move || is_side_by_side.get().to_string()
            on:click=toggle
        >
            {ui::icon(icons::LuColumns2)}
        </button>
    }
    .into_any()
}

fn nothing_changed() -> AnyView {
    let advice = t!("What the agent changes in files, memory and skills is shown here.");
    ui::empty(icons::LuFileDiff, t!("Nothing changed"), advice)
}

/// The changes of one turn, or of the conversation. It scrolls to the file at `path`.
fn listed(thread: Thread, message: Option<MessageId>, path: Option<String>) -> AnyView {
    let changes = ui::fetched(move || {
        thread.stored.track();
        read_changes(thread.profile(), thread.id(), message)
    });
    Effect::new(move || {
        changes.track();
        let path = path.clone();
        request_animation_frame(move || {
            let files = browser::elements(".changed-file");
            if let Some(file) = files
                .iter()
                .find(|file| file.get_attribute("data-file") == path)
            {
                file.scroll_into_view();
            }
        });
    });
    ui::when_loaded(changes, move |changes| {
        let is_empty =
            changes.files.is_empty() && changes.memory.is_empty() && changes.skills.is_empty();
        if is_empty && changes.gaps.is_empty() {
            return nothing_changed();
        }
        let gap = |gap: stoa_model::Sentence| view! { <p class="warning small">{gap.text}</p> };
        let group = |part, files| ui::anew(group(thread, message, part, files));
        view! {
            {changes.gaps.into_iter().map(gap).collect_view()}
            {group(Part::Files, changes.files)}
            {group(Part::Memory, changes.memory)}
            {group(Part::Skills, changes.skills)}
        }
        .into_any()
    })
}

fn group(
    thread: Thread,
    message: Option<MessageId>,
    part: Part,
    files: Vec<ChangedFile>,
) -> impl Fn() -> AnyView + Send + Sync + 'static {
    let file = move |file: ChangedFile| {
        let path = file.path.clone();
        let load = move || {
            // A later turn changes the conversation's diff, but never that of a turn.
            if message.is_none() {
                thread.stored.track();
            }
            read_patch(
                thread.profile(),
                thread.id(),
                message,
                Some(part),
                path.clone(),
            )
        };
        review::file(file, load, ().into_any())
    };
    move || {
        if files.is_empty() {
            return ().into_any();
        }
        let lines = LineCounts {
            added: files.iter().map(|file| file.added).sum(),
            removed: files.iter().map(|file| file.removed).sum(),
        };
        view! {
            <h3>{title(part, files.len())} " " {ui::diff::counts(lines)}</h3>
            {first_and_rest(files.clone(), file)}
        }
        .into_any()
    }
}

pub fn title(part: Part, count: usize) -> String {
    match part {
        Part::Conversation => t!("Conversation").to_owned(),
        Part::Files => t!("{count} file" | "{count} files", count),
        Part::Memory => t!("Memory").to_owned(),
        Part::Skills => t!("Skills").to_owned(),
    }
}

/// The first files of a list, and a button that adds the next.
pub fn first_and_rest<Item: Clone + Send + Sync + 'static>(
    items: Vec<Item>,
    show: impl Fn(Item) -> AnyView + Clone + Send + Sync + 'static,
) -> AnyView {
    let count = items.len();
    let items = StoredValue::new(items);
    let shown = RwSignal::new(FIRST_FILES);
    let more = move || {
        let left = count.checked_sub(shown.get()).filter(|left| *left > 0)?;
        let label = t!(
            "Show more ({count} left)" | "Show more ({count} left)",
            count = left
        );
        Some(ui::button("button", label, move || {
            *shown.write() += FIRST_FILES
        }))
    };
    view! {
        <ui::For
            each=move || 0..shown.get().min(count)
            key=|index| *index
            children=move |index| show(items.with_value(|items| items[index].clone()))
        />
        {more}
    }
    .into_any()
}

/// Says that comments wait in the composer, which the panel may be covering.
fn comments_line(thread: Thread) -> AnyView {
    let count = Memo::new(move |_| review::count_comments(&thread.draft.text.read()));
    let waiting = move || {
        t!(
            "{count} comment in your next message" | "{count} comments in your next message",
            count = count.get()
        )
    };
    let go_to_message = move || {
        thread.panel.set(None);
        request_animation_frame(|| {
            browser::elements(".composer textarea")
                .iter()
                .for_each(browser::focus)
        });
    };
    view! {
        <ui::Show when=move || { count.get() > 0 }>
            <footer class="review-foot">
                <span role="status">{waiting}</span>
                {ui::button("button", t!("Go to the message"), go_to_message)}
            </footer>
        </ui::Show>
    }
    .into_any()
}
