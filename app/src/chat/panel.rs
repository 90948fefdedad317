//! The side panel, which shows one tab at a time, and its tab of status, context and tasks.

use leptos::{html, prelude::*};
use stoa_model::{ContextBreakdown, RewindPoint, Status};

use super::{
    Thread, api,
    changes::{self, Range},
    files, goal, hand_off, header,
    outline::Outline,
    processes, rewind, tasks,
};
use crate::{
    browser,
    i18n::{self, Text, msg, t},
    shares, terminal,
    ui::{self, icons},
};

#[derive(Clone, Copy, PartialEq)]
pub enum Tab {
    Details,
    Files,
    Outline,
    Artefacts,
    Changes,
    /// The preview of a rewind, or of the undoing of one.
    Rewind(RewindPoint),
    Terminal,
    Goal,
    HandOff,
    Share,
    /// The HTML of a code block, as a page.
    Preview,
}

/// Opens the terminal or the changes again after a reload, if they were open.
pub fn reopen_after_reload(thread: Thread) {
    const KEPT: [(&str, Tab, Range); 4] = [
        ("terminal", Tab::Terminal, Range::LastTurn),
        ("conversation", Tab::Changes, Range::Conversation),
        ("uncommitted", Tab::Changes, Range::Uncommitted),
        ("turn", Tab::Changes, Range::LastTurn),
    ];
    let kept = ui::KeptField::new(&thread.profile(), &format!("panel/{}", thread.id()));
    let name = kept.text(String::new());
    let at_first = kept.clone();
    Effect::new(move |earlier: Option<()>| {
        if earlier.is_none()
            && let Some(name) = at_first.read()
            && let Some((_, tab, range)) = KEPT.into_iter().find(|kept| kept.0 == name)
        {
            thread.range.set(range);
            thread.panel.set(Some(tab));
        }
        let shown = match (thread.panel.get(), thread.range.get()) {
            (Some(Tab::Terminal), _) => "terminal",
            (Some(Tab::Changes), Range::Conversation) => "conversation",
            (Some(Tab::Changes), Range::Uncommitted) => "uncommitted",
            (Some(Tab::Changes), _) => "turn",
            _ => "",
        };
        name.set(shown.to_owned());
    });
    // A reload runs no cleanup, and a click on another page does.
    Effect::new(move || {
        let kept = kept.clone();
        on_cleanup(move || kept.forget());
    });
}

/// Moves the focus to a tab that was opened from far up the transcript, and back when it closes.
fn lead_focus(tab: Memo<Option<Tab>>, heading: NodeRef<html::H2>) {
    let opener = StoredValue::new_local(document().active_element());
    Effect::new(move || {
        if matches!(
            tab.get(),
            Some(Tab::Changes | Tab::Rewind(_) | Tab::Goal | Tab::HandOff | Tab::Share)
        ) && let Some(heading) = heading.get()
        {
            browser::focus(&heading);
        }
    });
    on_cleanup(move || {
        let opener = opener.try_get_value().flatten();
        request_animation_frame(move || {
            let composer = browser::elements(".composer textarea").pop();
            let composer = composer.filter(|_| !browser::has_touch_keyboard());
            let opener = opener.filter(|opener| opener.is_connected());
            if let Some(next) = opener.or(composer).filter(|_| ui::has_lost_focus()) {
                browser::focus(&next);
            }
        });
    });
}

#[component]
pub fn Panel(thread: Thread) -> impl IntoView {
    let tab = Memo::new(move |_| thread.panel.get());
    let title = move || match tab.get() {
        Some(Tab::Files) => t!("Files"),
        Some(Tab::Outline) => t!("Outline" as noun),
        Some(Tab::Artefacts) => t!("Artefacts"),
        Some(Tab::Changes) => t!("Changes"),
        Some(Tab::Rewind(RewindPoint::Message(_))) => t!("Rewind" as verb),
        Some(Tab::Rewind(RewindPoint::Rewind(_))) => t!("Undo the rewind"),
        Some(Tab::Terminal) => t!("Terminal"),
        Some(Tab::Goal) => t!("Goal"),
        Some(Tab::HandOff) => t!("Send to another profile"),
        Some(Tab::Share) => t!("Share a link"),
        Some(Tab::Preview) => t!("Preview" as noun),
        Some(Tab::Details) | None => t!("Details"),
    };
    let is_wide = move || {
        !matches!(
            tab.get(),
            Some(Tab::Details | Tab::Outline | Tab::Goal) | None
        )
    };
    let is_full = RwSignal::new(false);
    let close = move || thread.panel.set(None);
    ui::close_on_back(close);
    let heading = NodeRef::new();
    lead_focus(tab, heading);
    let resize = move || {
        let (glyph, label) = if is_full.get() {
            (icons::LuMinimize2, t!("Narrow the panel"))
        } else {
            (icons::LuMaximize2, t!("Widen the panel"))
        };
        ui::icon_button(glyph, label, move || is_full.update(|full| *full = !*full))
    };
    let content = move |tab| match tab {
        Tab::Files => files::file_browser(thread),
        Tab::Outline => view! { <Outline thread /> }.into_any(),
        Tab::Details => view! { <Details thread /> }.into_any(),
        Tab::Artefacts => files::artefacts(thread),
        Tab::Changes => changes::pane(thread),
        Tab::Rewind(point) => rewind::pane(thread, point),
        Tab::Terminal => terminal::pane(thread.profile(), thread.id()),
        Tab::Goal => goal::pane(thread),
        Tab::HandOff => hand_off::pane(thread),
        Tab::Share => shares::pane(thread.profile(), thread.id()),
        Tab::Preview => files::preview(thread),
    };
    view! {
        <aside
            class="panel"
            class:wide=is_wide
            class:full=move || is_full.get() && is_wide()
            aria-label=title
        >
            <header class="top-bar">
                <h2 node_ref=heading tabindex="-1">
                    {title}
                </h2>
                <div class="wide-only" hidden=move || !is_wide()>
                    {resize}
                </div>
                {ui::icon_button(icons::LuX, t!("Close the panel"), close)}
            </header>
            {move || tab.get().map(|tab| ui::anew(move || content(tab)))}
        </aside>
    }
}

#[component]
fn Details(thread: Thread) -> impl IntoView {
    let running = Memo::new(move |_| {
        thread.activity.with(|activity| {
            activity
                .tasks
                .iter()
                .map(|task| task.running)
                .collect::<Vec<_>>()
        })
    });
    let stored = move || {
        thread.stored.track();
        // A memo that is only tracked is never computed, and so never changes.
        running.with(|_| ());
        thread.id()
    };
    let stored_status = ui::fetched(move || api::status(thread.profile(), stored()));
    let breakdown = thread
        .may_chat()
        .then(|| ui::fetched(move || api::read_context(thread.profile(), stored())));
    view! {
        <div class="sections">
            <section>
                <h3>{t!("Status")}</h3>
                {ui::when_loaded(stored_status, move |stored| status(thread, stored))}
            </section>
            <section class="needs-chat">
                <h3>{t!("Context")}</h3>
                {breakdown.map(|breakdown| ui::when_loaded(breakdown, context))}
                {ui::button("button", t!("Compress now"), move || header::compress(thread))}
            </section>
            {processes::section(thread)}
            <section>
                <h3>{t!("Tasks")}</h3>
                {tasks::all_lines(thread)}
                {ui::button(
                    "button needs-chat",
                    t!("Start a background task"),
                    move || header::start_task(thread),
                )}
            </section>
        </div>
    }
}

fn status(thread: Thread, status: Status) -> AnyView {
    let clock = thread.frame.clock.get();
    let input = ui::short_number(status.input_tokens);
    let output = ui::short_number(status.output_tokens);
    ui::facts(vec![
        (t!("Source"), ui::source_name(&status.source)),
        (t!("Created"), clock.moment(status.created_at)),
        (t!("Updated"), clock.moment(status.updated_at)),
        (t!("Model"), status.model),
        (t!("Tokens"), t!("{input} in, {output} out", input, output)),
        (t!("Directory"), status.cwd),
        (t!("Home" as directory), status.home),
        (t!("Sessions"), status.sessions.join(", ")),
    ])
}

fn context(ContextBreakdown { used, limit, parts }: ContextBreakdown) -> AnyView {
    let total = parts
        .iter()
        .map(|part| part.tokens)
        .sum::<u64>()
        .max(limit)
        .max(1);
    let shade = |index: usize| format!("--shade: {}", index * 47);
    let segments = parts.iter().enumerate().map(|(index, part)| {
        let hundredths = part.tokens * 10_000 / total;
        let style = format!("{};width:calc({hundredths}% / 100)", shade(index));
        view! { <span style=style></span> }
    });
    let legend = parts.iter().enumerate().map(|(index, part)| {
        let style = shade(index);
        let tokens = ui::short_number(part.tokens);
        view! {
            <li style=style>
                {i18n::if_known(&PARTS, &part.label)} <span class="aside">{tokens}</span>
            </li>
        }
    });
    let summary = t!(
        "{used} of {limit} tokens",
        used = ui::short_number(used),
        limit = ui::short_number(limit)
    );
    view! {
        <p>{summary.clone()}</p>
        <div class="context-bar" role="img" aria-label=summary>
            {segments.collect_view()}
        </div>
        <ul class="legend">{legend.collect_view()}</ul>
    }
    .into_any()
}

/// Hermes' names for the parts of a context.
const PARTS: [Text; 7] = [
    msg!("System prompt"),
    msg!("Tool definitions"),
    msg!("Subagent definitions"),
    msg!("Rules"),
    msg!("Skills"),
    msg!("Memory"),
    msg!("Conversation"),
];
