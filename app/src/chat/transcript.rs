//! The scrolling list of messages.

use leptos::{prelude::*, task::spawn_local};
use stoa_model::{Origin, Phase};

use super::{
    ShowLazy, Thread, announcer::Announcer, message::MessageRow, quote::QuoteButton, scroll::Scroll,
};
use crate::{
    browser,
    i18n::{rich, t},
    ui::{self, icons},
};

#[component]
pub fn Log(thread: Thread, show_lazy: ShowLazy) -> impl IntoView {
    let target = thread.target.get_untracked();
    let scroll = Scroll::new(thread, target);
    let start = move || match thread.earlier.get() {
        Some(_) => Some(ui::button(
            "button quiet more",
            t!("Show earlier"),
            move || scroll.load_earlier(),
        )),
        None => thread
            .origin
            .get_value()
            .map(|origin| came_from(thread, origin)),
    };
    let end = move || {
        thread.later.get().map(|_| {
            ui::button("button quiet more", t!("Show later"), move || {
                scroll.load_later()
            })
        })
    };
    let groups = move || {
        let first_drawn = scroll.first_drawn.get();
        let mut groups = Vec::new();
        for row in thread.rows.read().iter() {
            if row.group >= first_drawn && groups.last() != Some(&row.group) {
                groups.push(row.group);
            }
        }
        groups
    };
    view! {
        <div class="reading">
            <div
                class="scroller"
                class:from-end=target.is_none() && thread.frame.is_first_page()
                tabindex="0"
                node_ref=scroll.view
                on:scroll=move |_| scroll.on_scroll()
                on:click=move |event| scroll.on_click(&event)
            >
                <div class="column">
                    {start}
                    <div
                        role="log"
                        aria-label=t!("Transcript")
                        aria-live="off"
                        aria-busy=move || thread.running.get().to_string()
                    >
                        <ui::For each=groups key=|group| *group let:group>
                            <Group thread group show_lazy />
                        </ui::For>
                    </div> {end} <Progress thread />
                </div>
            </div>
            <QuoteButton thread />
            <Announcer thread />
            <div class="to-end" hidden=move || scroll.following.get()>
                {ui::icon_button(icons::LuArrowDown, t!("Go to the end"), move || scroll.to_end())}
            </div>
        </div>
    }
}

/// The rows of one group. Once the browser knows their height, the style sheet lets it skip them
/// while they are far out of sight. Otherwise each key in the composer would visit every message.
#[component]
fn Group(thread: Thread, group: i32, show_lazy: ShowLazy) -> impl IntoView {
    let is_measured = RwSignal::new(false);
    Effect::new(move || {
        spawn_local(async move {
            browser::after_paint().await;
            is_measured.try_set(true);
        });
    });
    let rows = move || {
        let rows = thread.rows.read();
        Vec::from_iter(rows.iter().filter(|row| row.group == group).cloned())
    };
    view! {
        <div class="messages" class:measured=is_measured>
            <ui::For each=rows key=|row| row.key let:row>
                <MessageRow thread row show_lazy />
            </ui::For>
        </div>
    }
}

/// Links to the conversation that this one is a branch or a task of.
fn came_from(thread: Thread, origin: Origin) -> AnyView {
    let Origin {
        id,
        title,
        subagent,
    } = origin;
    let href = thread.frame.chat_href(&thread.profile(), &id);
    let conversation = view! {
        <a href=href dir="auto">
            {title}
        </a>
    };
    let words = if subagent {
        rich!("A task of {conversation}", conversation)
    } else {
        rich!("Branched from {conversation}", conversation)
    };
    view! {
        <p class="origin muted small">
            {ui::icon(if subagent { icons::LuBot } else { icons::LuGitBranch })} {words}
        </p>
    }
    .into_any()
}

/// Says what the turn is doing. It keeps its space when idle, so that the end of a turn moves
/// nothing.
#[component]
fn Progress(thread: Thread) -> impl IntoView {
    let label = Memo::new(move |_| {
        thread.activity.with(|activity| match activity.phase {
            Phase::Idle => None,
            _ if !activity.asks.is_empty() => Some(t!("Waiting for you")),
            Phase::Starting => Some(t!("Starting")),
            Phase::Waiting => {
                Some(t!("Waiting for a free worker: as many as may run are busy for other profiles"))
            }
            Phase::Paused => {
                Some(t!("Paused at this profile's daily cap. It is sent tomorrow, or once that is raised under Usage"))
            }
            Phase::Working => Some(t!("Working")),
            Phase::Compressing => Some(t!("Compressing the conversation")),
            Phase::Stopping => Some(t!("Stopping")),
        })
    });
    view! {
        <p class="progress muted small" role="status">
            {move || {
                label
                    .get()
                    .map(|label| {
                        view! {
                            <span class="pulse"></span>
                            {label}
                        }
                    })
            }}
        </p>
    }
}
