//! A tool call: one line that opens on its diff or its output. Its raw input is a click further.

use icondata_core::Icon;
use leptos::prelude::*;
use stoa_model::{Halt, LineCounts, Message, MessageId, ToolState};

use super::{Thread, api};
use crate::{
    i18n::t,
    ui::{self, icons},
};

/// The icon and the words that stand for a tool.
fn verb(tool: &str) -> (Icon, String) {
    let (glyph, verb) = match tool {
        "terminal" => (icons::LuTerminal, t!("Run" as verb)),
        "execute_code" => (icons::LuCode, t!("Run code")),
        "read_file" => (icons::LuFileText, t!("Read" as verb)),
        "write_file" => (icons::LuFilePen, t!("Write" as verb)),
        "patch" => (icons::LuFilePen, t!("Edit" as verb)),
        "search_files" => (icons::LuSearch, t!("Search files")),
        "web_search" => (icons::LuGlobe, t!("Search the web")),
        "web_extract" => (icons::LuGlobe, t!("Fetch" as verb)),
        "memory" => (icons::LuBrain, t!("Remember")),
        "skill_manage" => (icons::LuBookOpen, t!("Write skill")),
        "skill_view" => (icons::LuBookOpen, t!("Read skill")),
        "todo" | "todo_list" => (icons::LuListChecks, t!("Update the plan")),
        "clarify" => (icons::LuMessageCircle, t!("Ask" as verb)),
        "delegate_task" => (icons::LuBot, t!("Delegate" as verb)),
        other => return (icons::LuWrench, ui::capitalised(other)),
    };
    (glyph, verb.to_owned())
}

/// What running work is doing, with a tool's name at its start put as the transcript puts it.
pub fn step_in_words(step: &str) -> String {
    let (first, rest) = step.split_once(' ').unwrap_or((step, ""));
    match first {
        "interrupted" => t!("Stopped").to_owned(),
        "completed" => t!("Completed").to_owned(),
        "failed" => t!("Failed").to_owned(),
        _ => format!("{} {rest}", verb(first).1),
    }
}

#[component]
pub fn ToolLine(thread: Thread, key: MessageId, message: RwSignal<Message>) -> impl IntoView {
    let call = Memo::new(move |_| message.with(|message| message.tool.clone().unwrap_or_default()));
    let line = move || {
        let call = call.get();
        let (glyph, verb) = verb(&call.name);
        let time = call.seconds.map(ui::duration).unwrap_or_default();
        let aside = |text: String| view! { <span class="aside">{text}</span> }.into_any();
        let end = match call.state {
            _ if call.halt == Some(Halt::Denied) => aside(t!("Denied").to_owned()),
            _ if call.halt == Some(Halt::Stopped) => aside(t!("Stopped").to_owned()),
            ToolState::Running => view! {
                {call.seconds.map(elapsed).map(aside)}
                <span class="spinner" role="img" aria-label=t!("Running")></span>
            }
            .into_any(),
            ToolState::Done => aside(time),
            ToolState::Failed => view! { <span class="aside bad">{t!("Failed")}</span> }.into_any(),
            ToolState::Interrupted => aside(t!("Interrupted").to_owned()),
        };
        view! {
            {ui::icon(glyph)}
            <span class="verb">{verb}</span>
            <code>{call.target}</code>
            {call.lines.map(line_counts)}
            {end}
        }
    };
    let fetch_whole = move || {
        let whole = api::read_message(
            thread.profile(),
            thread.id(),
            message.with_untracked(|message| message.id),
        );
        thread
            .frame
            .act(async move { whole.await.map(|whole| message.set(whole)) });
    };
    let rest = move || {
        let size = ui::size(call.with(|call| call.cut_from)? as u64);
        if message.with(|message| message.id.is_live()) {
            let note = view! { <p class="muted small">{t!("The rest can be shown when the turn ends.")}</p> };
            return Some(note.into_any());
        }
        Some(ui::button(
            "button",
            t!("Show all ({size})", size),
            fetch_whole,
        ))
    };
    let raw = move || {
        let is_edit = call.with(|call| call.lines.is_some());
        let input = call.with(|call| call.input.clone());
        let result = is_edit.then(|| plain(message.with(|message| message.text.clone())));
        (plain(input), result)
    };
    let output = move || match message.with(|message| message.blocks.first().cloned()) {
        Some(html) => Some(view! { <pre tabindex="0" inner_html=html></pre> }.into_any()),
        None => plain(message.with(|message| message.text.clone())),
    };
    let is_running = Memo::new(move |_| call.with(|call| call.state == ToolState::Running));
    let final_output = move || if is_running.get() { None } else { output() };
    // What a running command has printed is shown with no click.
    let live_output = move || {
        if !is_running.get() {
            return None;
        }
        let text = message.with(|message| message.text.clone());
        let content = match message.with(|message| message.blocks.first().cloned()) {
            Some(html) => view! { <span inner_html=html></span> }.into_any(),
            None if text.is_empty() => return None,
            None => text.into_any(),
        };
        Some(
            view! {
                <pre class="tail" tabindex="0">
                    {content}
                </pre>
            }
            .into_any(),
        )
    };
    // A run that someone is reading stays open when its turn ends.
    let hold_open = move |_| thread.unfolded.write().push(key);
    view! {
        <details class="line">
            <summary on:click=hold_open>{line}</summary>
            <div class="opened">
                {final_output} {rest} <details class="raw">
                    <summary>{t!("Raw call")}</summary>
                    {raw}
                </details>
            </div>
        </details>
        {live_output}
    }
}

/// How long something has been running, in whole seconds.
pub fn elapsed(seconds: f64) -> String {
    if seconds < 60.0 {
        ui::rough_duration(seconds)
    } else {
        ui::duration(seconds)
    }
}

fn plain(text: String) -> Option<AnyView> {
    (!text.is_empty()).then(|| view! { <pre tabindex="0">{text}</pre> }.into_any())
}

fn line_counts(LineCounts { added, removed }: LineCounts) -> AnyView {
    view! {
        <span class="counts">
            <span class="good">{format!("+{added}")}</span>
            <span class="bad">{(removed > 0).then(|| format!(" −{removed}"))}</span>
        </span>
    }
    .into_any()
}
