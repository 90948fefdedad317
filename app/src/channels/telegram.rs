//! `/settings/telegram`: the bot, and who may use it.

use leptos::{ev::SubmitEvent, prelude::*, task::spawn_local};
use stoa_model::{BotState, Telegram, TelegramChange, Topic, Undelivered};

use super::routes::{Places, Routes, place_label};
use crate::{
    api::{Failure, endpoint},
    frame::Frame,
    i18n::{rich, t},
    socket,
    ui::{self, Dialog, TopBar, icons},
};

/// The Telegram bot's state, users, chats and routes.
#[endpoint("read_telegram")]
async fn read_telegram() -> Result<Telegram, Failure> {
    Ok(stoa_engine::channels::telegram::read(&crate::api::owner()?).await?)
}

/// Changes one setting of the Telegram bot.
#[endpoint("change_telegram")]
pub async fn change_telegram(change: TelegramChange) -> Result<(), Failure> {
    Ok(stoa_engine::channels::telegram::change(&crate::api::owner()?, change).await?)
}

/// Returns a code that lets one Telegram user in, for ten minutes.
#[endpoint("new_pairing_code")]
async fn new_pairing_code() -> Result<String, Failure> {
    Ok(stoa_engine::channels::telegram::new_pairing_code(
        &crate::api::owner()?,
    ))
}

#[component]
pub fn TelegramPage() -> impl IntoView {
    let frame = Frame::get();
    let show = move |(), first| {
        let telegram = RwSignal::new(first);
        let refresh = move || async move { frame.refresh(telegram, read_telegram().await) };
        socket::on_change(|_, topic| topic == Topic::Telegram, refresh);
        // A route dies with its profile.
        let profiles = Memo::new(move |_| frame.profile_names());
        Effect::watch(
            move || profiles.get(),
            move |_, _, _| spawn_local(refresh()),
            false,
        );
        view! {
            <TopBar title="Telegram" />
            <div class="page">
                <div class="column stack">
                    <BotCard telegram />
                    {move || undelivered(frame, telegram.get())}
                    <Users telegram />
                    <Places telegram />
                    <Routes telegram />
                </div>
            </div>
        }
        .into_any()
    };
    ui::loaded(|| Ok(()), |()| read_telegram(), show, ui::failed_page)
}

fn status_class(state: &BotState) -> &'static str {
    match state {
        BotState::Off | BotState::Connecting => "muted",
        BotState::Polling { .. } => "success",
        BotState::Problem { .. } => "problem",
    }
}

fn status_text(state: &BotState) -> String {
    match state {
        BotState::Off => {
            t!("Off. Make a bot with @BotFather, and paste its token here.").to_owned()
        }
        BotState::Connecting => t!("Connecting.").to_owned(),
        BotState::Polling { name } => t!("Listening as {bot}.", bot = format!("@{name}")),
        BotState::Problem { message, .. } => message.clone(),
    }
}

/// The bot's status, token and options.
#[component]
fn BotCard(telegram: RwSignal<Telegram>) -> impl IntoView {
    let frame = Frame::get();
    let token = RwSignal::new(String::new());
    let class = move || telegram.with(|telegram| status_class(&telegram.state));
    let status = move || telegram.with(|telegram| status_text(&telegram.state));
    let has_token = move || telegram.with(|telegram| telegram.has_token);
    let save = move |event: SubmitEvent| {
        event.prevent_default();
        let saved = change_telegram(TelegramChange::Token(Some(token.get_untracked())));
        frame.act(async move {
            saved.await?;
            token.set(String::new());
            Ok(())
        });
    };
    let turn_off = move || {
        let forget_token = |_| change_telegram(TelegramChange::Token(None));
        Dialog::new(t!("Turn Telegram off?"), t!("Turn off"), forget_token)
            .text(t!("The token is forgotten. Routes stay."))
            .open(frame)
    };
    let has_webhook = move || {
        matches!(
            telegram.read().state,
            BotState::Problem {
                has_webhook: true,
                ..
            }
        )
    };
    let remove_webhook = move || {
        let remove = |_| change_telegram(TelegramChange::RemoveWebhook);
        Dialog::new(t!("Remove the bot's webhook?"), t!("Remove"), remove)
            .text(t!(
                "The program that set it gets no more messages. Stoa gets them instead."
            ))
            .destroys()
            .open(frame)
    };
    let fixed =
        || view! { <p class="muted small">{t!("The token comes from STOA_TELEGRAM_TOKEN.")}</p> };
    let footer = Signal::derive(move || telegram.with(|telegram| telegram.footer));
    view! {
        <form class="card form" aria-label=t!("Bot") on:submit=save>
            <header>
                <h2>{t!("Bot")}</h2>
            </header>
            <p class=class role="status">
                {status}
            </p>
            <ui::Show when=has_webhook>
                <div class="buttons">
                    {ui::button("button", t!("Remove the webhook"), remove_webhook)}
                </div>
            </ui::Show>
            <ui::Show
                when=move || !telegram.with(|telegram| telegram.token_is_fixed)
                fallback=fixed
            >
                <div class="buttons">
                    <input
                        type="password"
                        aria-label=t!("Token")
                        placeholder=t!("Token")
                        dir="ltr"
                        autocomplete="new-password"
                        required
                        bind:value=token
                    />
                    <button class="button primary">{t!("Connect")}</button>
                    <ui::Show when=has_token>
                        {ui::button("button", t!("Turn off"), turn_off)}
                    </ui::Show>
                </div>
            </ui::Show>
            {ui::switch(
                t!("End each reply with its profile, model and directory"),
                footer,
                move |on| frame.act(change_telegram(TelegramChange::Footer(on))),
            )}
        </form>
    }
}

/// What Telegram has lately refused, if anything.
fn undelivered(frame: Frame, telegram: Telegram) -> Option<AnyView> {
    let line = |lost: &Undelivered| {
        let seen = telegram.seen.iter().find(|seen| seen.place == lost.place);
        let title = seen.map(|seen| seen.title.clone());
        let details = t!(
            "{place}, from {profile}",
            place = place_label(lost.place),
            profile = lost.profile
        );
        let has_profile = frame.profile_names().contains(&lost.profile);
        let link = lost
            .conversation
            .as_ref()
            .filter(|_| has_profile)
            .map(|id| {
                view! { <a href=frame.chat_href(&lost.profile, id)>{t!("Open the conversation")}</a> }
            });
        view! {
            <li class="wraps undelivered">
                <span class="cut">{title}</span>
                <span class="aside">{details}</span>
                <span class="aside">{ui::moment(frame, lost.at)}</span>
                {link}
                <p class="warning small">{lost.cause.clone()}</p>
            </li>
        }
    };
    let lines = telegram.undelivered.iter().map(line).collect_view();
    let clear = move || frame.act(change_telegram(TelegramChange::ClearUndelivered));
    let card = view! {
        <section class="card form" aria-label=t!("Not delivered")>
            <header>
                <h2>{t!("Not delivered")}</h2>
                <span class="spacer"></span>
                {ui::button("button", t!("Clear" as verb), clear)}
            </header>
            <ul class="lines">{lines}</ul>
        </section>
    };
    (!telegram.undelivered.is_empty()).then(|| card.into_any())
}

/// The users whom the bot answers, and the two ways to add one.
#[component]
fn Users(telegram: RwSignal<Telegram>) -> impl IntoView {
    let frame = Frame::get();
    let typed = RwSignal::new(String::new());
    let code = RwSignal::new(None::<String>);
    let allow = move |event: SubmitEvent| {
        event.prevent_default();
        let Ok(user) = typed.get_untracked().trim().parse() else {
            return;
        };
        frame.act(async move {
            change_telegram(TelegramChange::Allow(user)).await?;
            typed.set(String::new());
            Ok(())
        });
    };
    let make_code = move || {
        frame.act(async move {
            code.set(Some(new_pairing_code().await?));
            Ok(())
        });
    };
    let line = move |(user, is_fixed)| user_line(frame, user, is_fixed);
    view! {
        <form class="card form" aria-label=t!("Allowed users") on:submit=allow>
            <header>
                <h2>{t!("Allowed users")}</h2>
            </header>
            <p class="muted small">
                {t!(
                    "Nobody else is answered. Each of them can run commands on this machine through \
                 the agent."
                )}
            </p>
            <ul class="lines">
                <ui::For each=move || telegram.get().allowed key=|user| *user children=line />
            </ul>
            {move || code.get().map(pairing_instructions)}
            <div class="buttons">
                <input
                    aria-label=t!("A user's numeric id")
                    placeholder=t!("A user's numeric id")
                    required
                    pattern="\\s*\\d{1,18}\\s*"
                    inputmode="numeric"
                    bind:value=typed
                />
                <button class="button">{t!("Allow")}</button>
                {ui::button("button", t!("Make a pairing code"), make_code)}
            </div>
        </form>
    }
}

/// One allowed user. A fixed one comes from the environment, and cannot be removed here.
fn user_line(frame: Frame, user: u64, is_fixed: bool) -> impl IntoView {
    let end = if is_fixed {
        view! { <span class="aside">{t!("From the environment")}</span> }.into_any()
    } else {
        let remove = move || frame.act(change_telegram(TelegramChange::Disallow(user)));
        ui::icon_button(icons::LuTrash2, t!("Remove {name}", name = user), remove)
    };
    view! {
        <li>
            <code>{user}</code>
            <span class="spacer"></span>
            {end}
        </li>
    }
}

fn pairing_instructions(code: String) -> impl IntoView {
    let command = view! { <code>{format!("/pair {code}")}</code> };
    view! {
        <p class="success" role="status">
            {rich!("Within ten minutes, send the bot {command}", command)}
        </p>
    }
}
