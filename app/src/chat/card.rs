//! The card on which a turn ends, if it changed anything.

use leptos::prelude::*;
use stoa_model::{ChangeCard, ChangedFile, Message, RewindPoint};

use super::{Thread, changes::Range, panel::Tab};
use crate::{
    frame::escape,
    i18n::t,
    ui::{self, icons},
};

pub fn lists_any(card: &ChangeCard) -> bool {
    card.file_count > 0 || !card.memory.is_empty() || !card.skills.is_empty()
}

/// For a turn with no snapshot, the files of the profile's workspace that it is known to have
/// touched.
fn touched(message: &Message) -> &[String] {
    let has_snapshot = message
        .changes
        .as_ref()
        .is_some_and(|card| card.off.is_none());
    match &message.footer {
        Some(footer) if !has_snapshot => &footer.changed,
        _ => &[],
    }
}

/// How many files the turn that ends with this message has changed.
pub fn file_count(message: &Message) -> usize {
    let listed = message.changes.as_ref().map_or(0, |card| card.file_count);
    listed + touched(message).len()
}

/// Shows the card of the turn that ends with this message, if it has one.
pub fn of(thread: Thread, message: RwSignal<Message>) -> AnyView {
    let shown = Memo::new(move |_| {
        let message = message.read();
        (
            message.changes.as_deref().cloned(),
            touched(&message).to_vec(),
        )
    });
    let show = move || {
        let (card, names) = shown.get();
        let card = card.unwrap_or_default();
        (lists_any(&card) || !names.is_empty()).then(|| show(thread, card, names))
    };
    show.into_any()
}

fn show(thread: Thread, card: ChangeCard, names: Vec<String>) -> AnyView {
    let turn = card.message;
    let review = move |path| {
        thread.range.set(Range::Turn(turn, path));
        thread.panel.set(Some(Tab::Changes));
    };
    let count = card.file_count + names.len();
    let title = match (count, card.memory.is_empty()) {
        (0, true) => t!("Changed the skills").to_owned(),
        (0, false) => t!("Changed the memory").to_owned(),
        _ => t!("Changed {count} file" | "Changed {count} files", count),
    };
    let buttons = lists_any(&card).then(|| {
        let rewind = move || thread.preview_rewind(RewindPoint::Message(turn));
        view! {
            {card
                .began_with_message
                .then(|| ui::button("button quiet needs-chat", t!("Rewind" as verb), rewind))}
            {ui::button("button", t!("Review" as verb), move || review(None))}
        }
    });
    let file = move |file: &ChangedFile| {
        let path = file.path.clone();
        view! {
            <button type="button" class="item" on:click=move |_| review(Some(path.clone()))>
                {ui::icon(ui::file_icon(&file.path))}
                {ui::diff::heading(file, ui::diff::Tense::Past)}
            </button>
        }
        .into_any()
    };
    let mut lines = Vec::from_iter(card.files.iter().map(file));
    let mut add = |glyph, label, path: Option<String>| {
        lines.push(ui::menu_item(glyph, label, move || review(path.clone())));
    };
    if !card.files.is_empty() && card.file_count > card.files.len() {
        let count = card.file_count - card.files.len();
        let label = t!("{count} more" | "{count} more", count);
        add(icons::LuEllipsis, label, None);
    }
    for name in card.memory {
        add(icons::LuBrain, t!("Memory: {name}", name), Some(name));
    }
    for name in card.skills {
        add(icons::LuSparkles, t!("Skill: {name}", name), None);
    }
    for path in names {
        let page = format!("/files?path={}", escape(&path));
        let href = thread.frame.profile_href(&thread.profile(), &page);
        lines.push(
            view! {
                <a class="item" href=href>
                    {ui::icon(icons::LuFile)}
                    {path}
                </a>
            }
            .into_any(),
        );
    }
    view! {
        <div class="card changed">
            <header>
                <strong>{title}</strong>
                {ui::diff::counts(card.lines)}
                <span class="aside">{buttons}</span>
            </header>
            <div class="paths">{lines}</div>
            {card.off.map(|reason| view! { <p class="muted small">{reason}</p> })}
        </div>
    }
    .into_any()
}
