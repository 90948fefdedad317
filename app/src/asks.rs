//! What the agent asks a person: shown above the composer and in the inbox, and answerable from either.

use std::time::Duration;

use leptos::{prelude::*, server_fn::codec::Json};
use stoa_model::{Ask, ConversationId, ProfileName, Question, approval_label};

#[cfg(feature = "ssr")]
use crate::api::{Access, conversation};
use crate::{
    api::Failure,
    frame::Frame,
    ui::{self, icons},
};

/// In seconds. Hermes can be set to wait for ever.
const LONGEST_COUNTDOWN: u64 = 86_400;

#[server(endpoint = "answer", input = Json)]
async fn answer(profile: ProfileName, id: ConversationId, ask: String, answer: String) -> Result<(), Failure> {
    Ok(conversation(&profile, &id, Access::Chat).await?.answer(&ask, &answer).await?)
}

#[component]
pub fn AskCard(profile: ProfileName, conversation: ConversationId, ask: Ask) -> impl IntoView {
    let (frame, busy, Ask { id, expires_at, question }) = (Frame::get(), RwSignal::new(false), ask);
    let access = untrack(|| frame.access(&profile));
    let reply = Callback::new(move |text: String| {
        let answered = answer(profile.clone(), conversation.clone(), id.clone(), text);
        busy.set(true);
        frame.act(async move { answered.await.inspect_err(|_| busy.set(false)) });
    });
    let (glyph, title, body) = match question {
        Question::Approval { command, reason, choices } => {
            (icons::LuShieldAlert, "Run this command?", approval(command, reason, choices, reply))
        }
        Question::Clarify { text, choices, multiple, step } => {
            let choices = if multiple { several(choices, reply) } else { one(choices, reply) };
            (icons::LuMessageCircle, "The agent asks", clarify(text, step, choices, reply))
        }
        Question::Sudo => (
            icons::LuKeyRound,
            "A command needs sudo",
            secret("It goes to sudo alone.".to_owned(), "Password".to_owned(), reply),
        ),
        Question::Secret { prompt, variable } => {
            (icons::LuKeyRound, "The agent needs a secret", secret(prompt, variable, reply))
        }
    };
    view! {
        <fieldset class="card ask" aria-label=title data-access=access.as_str() disabled=move || busy.get() || access < ui::Access::Chat>
            <header>{ui::icon(glyph)} <strong>{title}</strong> <Countdown expires_at /></header>
            {body}
        </fieldset>
    }
}

fn approval(command: String, reason: String, choices: Vec<String>, reply: Callback<String>) -> AnyView {
    let choice = |choice: String| {
        let label = approval_label(&choice).to_owned();
        let class = match choice.as_str() {
            "once" => "button primary",
            "always" => "button needs-manage",
            _ => "button",
        };
        ui::button(class, label, move || reply.run(choice.clone()))
    };
    view! {
        <pre tabindex="0">{command}</pre>
        <p class="muted small">{ui::capitalised(&reason)}</p>
        <div class="buttons">{choices.into_iter().map(choice).collect_view()}</div>
    }
    .into_any()
}

fn clarify(text: String, step: Option<(usize, usize)>, choices: AnyView, reply: Callback<String>) -> AnyView {
    view! {
        {step.map(|(number, count)| view! { <p class="muted small">{format!("Question {number} of {count}")}</p> })}
        <p class="literal">{text}</p>
        {choices}
        {typed_answer("text", "Your own answer".to_owned(), reply)}
    }
    .into_any()
}

fn one(choices: Vec<String>, reply: Callback<String>) -> AnyView {
    let choice = |choice: String| ui::button("button", choice.clone(), move || reply.run(choice.clone()));
    view! { <div class="buttons">{choices.into_iter().map(choice).collect_view()}</div> }.into_any()
}

/// The answer is the numbers of the ticked choices.
fn several(choices: Vec<String>, reply: Callback<String>) -> AnyView {
    let ticks: Vec<_> = choices.iter().map(|_| RwSignal::new(false)).collect();
    let choice = |(label, ticked): (String, RwSignal<bool>)| {
        view! { <label class="choice"><input type="checkbox" bind:checked=ticked /> {label}</label> }
    };
    let boxes = choices.into_iter().zip(ticks.clone()).map(choice).collect_view();
    let numbers = Signal::derive(move || {
        let ticked = ticks.iter().enumerate().filter(|(_, ticked)| ticked.get());
        ticked.map(|(index, _)| (index + 1).to_string()).collect::<Vec<_>>().join(",")
    });
    view! {
        <div class="buttons">
            {boxes}
            <button
                type="button"
                class="button primary"
                disabled=move || numbers.with(String::is_empty)
                on:click=move |_| reply.run(numbers.get_untracked())
            >
                "Choose these"
            </button>
        </div>
    }
    .into_any()
}

fn secret(prompt: String, label: String, reply: Callback<String>) -> AnyView {
    view! {
        <p class="literal">{prompt}</p>
        {typed_answer("password", label, reply)}
        <p class="muted small">"Stoa hands it to Hermes, and neither stores nor logs it."</p>
    }
    .into_any()
}

fn typed_answer(kind: &'static str, label: String, reply: Callback<String>) -> AnyView {
    let typed = RwSignal::new(String::new());
    let submit = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        reply.run(typed.get_untracked());
    };
    view! {
        <form class="buttons" on:submit=submit>
            <input type=kind placeholder=label.clone() aria-label=label autocomplete="off" required bind:value=typed />
            <button class="button primary">"Answer"</button>
            {ui::button("button", "Skip", move || reply.run(String::new()))}
        </form>
    }
    .into_any()
}

#[component]
fn Countdown(expires_at: f64) -> impl IntoView {
    let left = RwSignal::new(String::new());
    Effect::new(move || {
        let tick = move || {
            let seconds = (expires_at - js_sys::Date::now() / 1000.0) as u64;
            if seconds < LONGEST_COUNTDOWN {
                left.set(format!("Expires in {}:{:02}", seconds / 60, seconds % 60));
            }
        };
        tick();
        let timer = set_interval_with_handle(tick, Duration::from_secs(1)).ok();
        on_cleanup(move || timer.into_iter().for_each(|timer| timer.clear()));
    });
    view! { <span class="aside" role="timer">{left}</span> }
}
