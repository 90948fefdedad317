//! What a transcript holds that nobody said: dividers, failures and the output of commands.

use icondata_core::Icon;
use leptos::prelude::*;
use stoa_model::{Attachment, Message, MessageId, Notice, RewindPoint, Role, TakenBack};

use super::{LazyPart, ShowLazy, Thread, message::attachments, once_hydrated};
use crate::{
    i18n::t,
    ui::{self, icons},
};

pub fn notice(thread: Thread, message: Message, show_lazy: ShowLazy) -> AnyView {
    let Message {
        id,
        text,
        blocks,
        notice,
        args,
        attachments: attached,
        ..
    } = message;
    let href = |id| thread.frame.chat_href(&thread.profile(), &id);
    let other_end = |link: &String| {
        let part = LazyPart::HandOffEnd(Box::new(thread), link.clone());
        once_hydrated(show_lazy, part, true.into())
    };
    match notice {
        Some(Notice::Summary) => folded(
            "divider",
            icons::LuFoldVertical,
            t!("Earlier turns were compressed").to_owned(),
            &blocks,
        ),
        Some(Notice::Report { title }) => folded("line", icons::LuBot, title, &blocks),
        Some(Notice::Output { command }) => command_output(command, text),
        Some(Notice::Failure { unsent }) => view! {
            {attachments(thread, attached.clone())}
            {unsent
                .clone()
                .map(|unsent| {
                    view! {
                        <p class="said literal unsent" dir="auto">
                            {unsent}
                        </p>
                    }
                })}
            {failure(thread, id, text, unsent.map(|unsent| put_back(thread, unsent, attached)))}
        }
        .into_any(),
        Some(Notice::Reset { previous, unsent }) => {
            let has_message = !unsent.is_empty() || !attached.is_empty();
            let put_back = has_message.then(|| put_back(thread, unsent, attached));
            reset(text, href(previous), put_back)
        }
        Some(Notice::Closed { next }) => view! {
            <div class="card">
                <p>{text}</p>
                <div class="buttons">
                    <a class="button" href=href(next)>
                        {t!("Go to the new conversation")}
                    </a>
                </div>
            </div>
        }
        .into_any(),
        Some(Notice::Info | Notice::Steer) | None => view! {
            <p class="info literal muted small">{text} {args.get("hand_off").map(other_end)}</p>
            {args.get("rewind").and_then(|rewind| undo_button(thread, rewind))}
            {retry_button(thread, id, "button quiet needs-chat again", t!("Answer again"))}
        }
        .into_any(),
    }
}

/// The button under the notice that a rewind leaves.
fn undo_button(thread: Thread, rewind: &str) -> Option<AnyView> {
    let point = RewindPoint::Rewind(rewind.parse().ok()?);
    let preview = move || thread.preview_rewind(point);
    Some(ui::button(
        "button quiet needs-chat again",
        t!("Undo the rewind"),
        preview,
    ))
}

/// Whether this is the message at which the last turn can be run again: its reply, its failure, or
/// the notice after a turn that was stopped with neither.
pub fn offers_retry(thread: Thread, id: MessageId) -> bool {
    if thread.running.get() || thread.later.get().is_some() || thread.continued_as.get().is_some() {
        return false;
    }
    thread.rows.with(|rows| {
        let last = rows
            .iter()
            .rposition(|row| !row.message.with_untracked(Message::is_aside));
        let Some(last) = last else { return false };
        let role = rows[last].message.with_untracked(|message| message.role);
        let index = last + usize::from(matches!(role, Role::User | Role::Tool));
        // A live message gets another id when it is stored.
        rows.get(index)
            .is_some_and(|row| row.message.with(|message| message.id == id))
    })
}

fn retry_button(
    thread: Thread,
    id: MessageId,
    class: &'static str,
    label: &'static str,
) -> AnyView {
    let button =
        move || offers_retry(thread, id).then(|| ui::button(class, label, move || thread.retry()));
    button.into_any()
}

/// The button that returns a message which was not sent to the composer.
fn put_back(thread: Thread, text: String, attachments: Vec<Attachment>) -> AnyView {
    let message = TakenBack { text, attachments };
    let put_back = move || thread.draft.put_back(message.clone());
    ui::button(
        "button needs-chat",
        t!("Put my last message back"),
        put_back,
    )
}

/// Says that the conversation was begun afresh, and offers the message that was not sent.
fn reset(text: String, previous_href: String, put_back: Option<AnyView>) -> AnyView {
    view! {
        <div class="card">
            <p>{text}</p>
            <div class="buttons">
                <a class="button" href=previous_href>
                    {t!("Read the old conversation")}
                </a>
                {put_back}
            </div>
        </div>
    }
    .into_any()
}

fn folded(class: &'static str, glyph: Icon, title: String, blocks: &[String]) -> AnyView {
    view! {
        <details class=class>
            <summary>{ui::icon(glyph)} <span>{title}</span></summary>
            {ui::prose("prose opened", blocks.concat())}
        </details>
    }
    .into_any()
}

pub fn command_output(command: String, output: String) -> AnyView {
    view! {
        <figure class="code output">
            <figcaption dir="ltr">{command}</figcaption>
            <pre tabindex="0">{output}</pre>
        </figure>
    }
    .into_any()
}

fn failure(thread: Thread, id: MessageId, reason: String, put_back: Option<AnyView>) -> AnyView {
    view! {
        <div class="card failure">
            <header>
                {ui::icon(icons::LuCircleAlert)} <strong>{t!("The turn failed")}</strong>
            </header>
            <p class="literal">{reason}</p>
            <div class="buttons">
                {retry_button(thread, id, "button needs-chat", t!("Retry"))} {put_back}
            </div>
        </div>
    }
    .into_any()
}
