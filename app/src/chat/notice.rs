//! What a transcript holds that nobody said: dividers, failures and the output of commands.

use icondata_core::Icon;
use leptos::prelude::*;
use stoa_model::{Message, MessageId, Notice};

use super::{Thread, message::attachments};
use crate::ui::{self, icons};

pub fn notice(thread: Thread, message: Message) -> AnyView {
    let Message {
        id,
        text,
        blocks,
        notice,
        attachments: attached,
        ..
    } = message;
    let href = |id| thread.frame.chat_href(&thread.profile(), &id);
    match notice {
        Some(Notice::Summary) => folded(
            "divider",
            icons::LuFoldVertical,
            "Earlier turns were compressed".to_owned(),
            &blocks,
        ),
        Some(Notice::Report { title }) => folded("line", icons::LuBot, title, &blocks),
        Some(Notice::Output { command }) => command_output(command, text),
        Some(Notice::Failure { unsent }) => view! {
            {attachments(thread, attached)}
            {unsent.map(|unsent| view! { <p class="said literal unsent">{unsent}</p> })}
            {failure(thread, id, text)}
        }
        .into_any(),
        Some(Notice::Reset { previous, unsent }) => reset(thread, text, href(previous), unsent),
        Some(Notice::Closed { next }) => view! {
            <div class="card">
                <p>{text}</p>
                <div class="buttons">
                    <a class="button" href=href(next)>
                        "Go to the new conversation"
                    </a>
                </div>
            </div>
        }
        .into_any(),
        Some(Notice::Info | Notice::Steer) | None => {
            view! { <p class="info literal muted small">{text}</p> }.into_any()
        }
    }
}

/// Says that the conversation was begun afresh, and offers the message that was not sent.
fn reset(thread: Thread, text: String, previous_href: String, unsent: String) -> AnyView {
    let put_back = (!unsent.is_empty()).then(|| {
        let put_back = move || thread.draft.put_back(&unsent);
        ui::button("button", "Put my last message back", put_back)
    });
    view! {
        <div class="card">
            <p>{text}</p>
            <div class="buttons">
                <a class="button" href=previous_href>
                    "Read the old conversation"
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
            <div class="prose opened" inner_html=blocks.concat()></div>
        </details>
    }
    .into_any()
}

pub fn command_output(command: String, output: String) -> AnyView {
    view! {
        <figure class="code output">
            <figcaption>{command}</figcaption>
            <pre tabindex="0">{output}</pre>
        </figure>
    }
    .into_any()
}

fn failure(thread: Thread, id: MessageId, reason: String) -> AnyView {
    let is_incidental =
        |message: &Message| matches!(message.notice, Some(Notice::Output { .. } | Notice::Info));
    let is_last = move || {
        thread.rows.with(|rows| {
            rows.iter()
                .rfind(|row| !row.message.with_untracked(is_incidental))
                .is_some_and(|row| row.id() == id)
        })
    };
    view! {
        <div class="card failure">
            <header>{ui::icon(icons::LuCircleAlert)} <strong>"The turn failed"</strong></header>
            <p class="literal">{reason}</p>
            <Show when=move || is_last() && !thread.running.get()>
                <div class="buttons">
                    {ui::button("button needs-chat", "Retry", move || thread.retry())}
                </div>
            </Show>
        </div>
    }
    .into_any()
}
