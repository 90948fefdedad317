//! What the agent asks a person: shown above the composer and in the inbox, and answerable from
//! either.

use std::time::Duration;

use icondata_core::Icon;
use leptos::prelude::*;
use stoa_model::{Ask, ConversationId, ProfileName, Question, approval_label};

#[cfg(feature = "ssr")]
use crate::api::{Chat, conversation};
use crate::{
    api::{Failure, endpoint},
    approvals::settle,
    frame::Frame,
    i18n::{self, t},
    ui::{self, icons},
};

/// The longest wait, in seconds, that is counted down. Hermes can be set to wait for ever.
const LONGEST_COUNTDOWN: u64 = 86_400;

/// Answers an approval or a question that the agent waits on.
#[endpoint("answer")]
async fn answer(
    profile: ProfileName,
    id: ConversationId,
    ask: String,
    answer: String,
) -> Result<(), Failure> {
    let conversation = conversation::<Chat>(&profile, &id).await?;
    Ok(conversation.answer(&ask, &answer).await?)
}

#[component]
pub fn AskCard(profile: ProfileName, conversation: ConversationId, ask: Ask) -> impl IntoView {
    let frame = Frame::get();
    let busy = RwSignal::new(false);
    let Ask {
        id,
        expires_at,
        question,
    } = ask;
    let access = untrack(|| frame.access(&profile));
    settle::pause_on_coming_and_going();
    let kept = ui::KeptField::new(&profile, &format!("answer/{conversation}/{id}"));
    let typed = kept.text(String::new());
    let reply = Callback::new(move |text: String| {
        kept.forget();
        let answered = answer(profile.clone(), conversation.clone(), id.clone(), text);
        busy.set(true);
        settle::pause();
        frame.act(async move { answered.await.inspect_err(|_| busy.set(false)) });
    });
    let is_approval = matches!(question, Question::Approval { .. });
    let Form { glyph, title, body } = form(question, typed, reply);
    view! {
        <fieldset
            class=if is_approval { "card ask dangerous" } else { "card ask" }
            aria-label=title
            data-access=access.as_str()
            disabled=move || busy.get() || access < ui::Access::Chat
        >
            <header>{ui::icon(glyph)} <strong>{title}</strong> <Countdown expires_at /></header>
            {body}
        </fieldset>
    }
}

/// What a card shows for one kind of question.
struct Form {
    glyph: Icon,
    title: &'static str,
    body: AnyView,
}

fn form(question: Question, typed: RwSignal<String>, reply: Callback<String>) -> Form {
    match question {
        Question::Approval {
            command,
            reason,
            choices,
        } => Form {
            glyph: icons::LuShieldAlert,
            title: t!("Run this command?"),
            body: approval(command, reason, choices, reply),
        },
        Question::Clarify {
            text,
            choices,
            multiple,
            step,
        } => {
            let answers = if multiple {
                multiple_choice(choices, typed, reply)
            } else {
                single_choice(choices, typed, reply)
            };
            Form {
                glyph: icons::LuMessageCircle,
                title: t!("The agent asks"),
                body: clarify(text, step, answers),
            }
        }
        Question::Sudo => Form {
            glyph: icons::LuKeyRound,
            title: t!("A command needs sudo"),
            body: secret(
                t!("It goes to sudo alone.").to_owned(),
                t!("Password").to_owned(),
                reply,
            ),
        },
        Question::Secret { prompt, variable } => Form {
            glyph: icons::LuKeyRound,
            title: t!("The agent needs a secret"),
            body: secret(prompt, variable, reply),
        },
    }
}

/// A button that gives this answer. The fields beside it are not paused, as that would take the
/// focus from someone who is typing.
fn answer_button(
    class: &'static str,
    label: String,
    answer: String,
    reply: Callback<String>,
) -> AnyView {
    view! {
        <button
            type="button"
            class=class
            disabled=settle::is_settling
            on:click=move |_| reply.run(answer.clone())
        >
            {label}
        </button>
    }
    .into_any()
}

fn approval(
    command: String,
    reason: String,
    choices: Vec<String>,
    reply: Callback<String>,
) -> AnyView {
    let choice = |choice: String| {
        let label = approval_label(&choice)
            .map_or_else(|| choice.clone(), |label| i18n::text(label).to_owned());
        let class = match choice.as_str() {
            // Hermes asks only about what it takes to be dangerous.
            "deny" => "button primary",
            "always" => "button risky needs-manage",
            _ => "button risky",
        };
        answer_button(class, label, choice, reply)
    };
    view! {
        <pre tabindex="0">{command}</pre>
        <p class="muted small">{ui::capitalised(&reason)}</p>
        <div class="buttons">{choices.into_iter().map(choice).collect_view()}</div>
    }
    .into_any()
}

fn clarify(text: String, step: Option<(usize, usize)>, answers: AnyView) -> AnyView {
    let progress =
        step.map(|(number, count)| t!("Question {number} of {total}", number, total = count));
    view! {
        {progress.map(|progress| view! { <p class="muted small">{progress}</p> })}
        <p class="literal" dir="auto">
            {text}
        </p>
        {answers}
    }
    .into_any()
}

fn single_choice(
    choices: Vec<String>,
    typed: RwSignal<String>,
    reply: Callback<String>,
) -> AnyView {
    let choice = |choice: String| answer_button("button", choice.clone(), choice, reply);
    view! {
        <div class="buttons">{choices.into_iter().map(choice).collect_view()}</div>
        {typed_answer(
            "text",
            typed,
            t!("Your own answer").to_owned(),
            Signal::stored(true),
            reply,
            reply,
        )}
    }
    .into_any()
}

/// Shows checkboxes. The answer is a JSON list of the ticked choices, and of what was typed beside
/// them.
fn multiple_choice(
    choices: Vec<String>,
    typed: RwSignal<String>,
    reply: Callback<String>,
) -> AnyView {
    let choices: Vec<_> = choices
        .into_iter()
        .map(|label| (label, RwSignal::new(false)))
        .collect();
    let choice = |(label, ticked): (String, RwSignal<bool>)| {
        view! {
            <label class="choice">
                <input type="checkbox" bind:checked=ticked />
                {label}
            </label>
        }
    };
    let boxes = choices.clone().into_iter().map(choice).collect_view();
    let ticked = Signal::derive(move || {
        choices
            .iter()
            .filter(|(_, ticked)| ticked.get())
            .map(|(label, _)| label.clone())
            .collect::<Vec<_>>()
    });
    let submit = Callback::new(move |typed: String| {
        let mut all = ticked.get_untracked();
        if !typed.trim().is_empty() {
            all.push(typed);
        }
        reply.run(serde_json::Value::from(all).to_string());
    });
    let none_ticked = Signal::derive(move || ticked.with(Vec::is_empty));
    view! {
        <div class="buttons">{boxes}</div>
        {typed_answer("text", typed, t!("Something else").to_owned(), none_ticked, submit, reply)}
    }
    .into_any()
}

fn secret(prompt: String, label: String, reply: Callback<String>) -> AnyView {
    let never_kept = RwSignal::new(String::new());
    view! {
        <p class="literal" dir="auto">
            {prompt}
        </p>
        {typed_answer("password", never_kept, label, Signal::stored(true), reply, reply)}
        <p class="muted small">{t!("Stoa hands it to Hermes, and neither stores nor logs it.")}</p>
    }
    .into_any()
}

fn typed_answer(
    kind: &'static str,
    typed: RwSignal<String>,
    label: String,
    required: Signal<bool>,
    reply: Callback<String>,
    skip: Callback<String>,
) -> AnyView {
    let submit = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        reply.run(typed.get_untracked());
    };
    view! {
        <form class="buttons" on:submit=submit>
            <input
                type=kind
                dir="auto"
                placeholder=label.clone()
                aria-label=label
                autocomplete="off"
                required=required
                bind:value=typed
            />
            <button class="button primary">{t!("Answer" as verb)}</button>
            {answer_button("button", t!("Skip").to_owned(), String::new(), skip)}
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
                let time = format!("{}:{:02}", seconds / 60, seconds % 60);
                left.set(t!("Expires in {time}", time));
            }
        };
        tick();
        let timer = set_interval_with_handle(tick, Duration::from_secs(1)).ok();
        on_cleanup(move || {
            if let Some(timer) = timer {
                timer.clear();
            }
        });
    });
    view! {
        <span class="aside" role="timer">
            {left}
        </span>
    }
}
