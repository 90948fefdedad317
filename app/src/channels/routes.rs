//! Which profile answers in which Telegram chat or topic, and handing a conversation to one.

use leptos::{ev::SubmitEvent, prelude::*};
use leptos_router::{hooks::use_query_map, params::ParamsMap};
use stoa_model::{
    ConversationId, Place, ProfileName, Route, SeenPlace, Telegram, TelegramChange, route_for,
};

use super::{errors, telegram::change_telegram};
#[cfg(feature = "ssr")]
use crate::api::scope;
use crate::{
    api::{Failure, endpoint},
    frame::Frame,
    i18n::t,
    ui::{self, icons},
};

/// Without `thread_id`, the whole chat. It replaces any route for the same place.
#[endpoint("set_route")]
async fn set_route(
    profile: ProfileName,
    chat_id: i64,
    thread_id: Option<i32>,
) -> Result<(), Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::channels::routes::set(&scope, Place { chat_id, thread_id }).await?)
}

/// Returns a line for each route of Hermes' own gateway.
#[endpoint("import_routes")]
async fn import_routes() -> Result<Vec<String>, Failure> {
    let lines = stoa_engine::channels::routes::import(&crate::api::owner()?).await?;
    let locale = crate::i18n::locale();
    Ok(lines.iter().map(|line| locale.reword_own(line)).collect())
}

/// Has a conversation go on in a Telegram chat or topic.
#[endpoint("hand_to_topic")]
async fn hand_to_topic(
    profile: ProfileName,
    id: ConversationId,
    chat_id: i64,
    thread_id: Option<i32>,
) -> Result<(), Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::channels::routes::hand_over(&scope, &id, Place { chat_id, thread_id }).await?)
}

/// A place's ids as text, such as "-1001234, topic 7".
pub fn place_label(place: Place) -> String {
    match place.thread_id {
        Some(thread) => t!(
            "{chat}, topic {topic}",
            chat = place.chat_id,
            topic = thread
        ),
        None => place.chat_id.to_string(),
    }
}

/// Reads a place from typed ids. A blank topic means the whole chat.
fn parse_place(chat: &str, topic: &str) -> Option<Place> {
    let chat_id = chat.trim().parse().ok()?;
    let thread_id = match topic.trim() {
        "" => None,
        topic => Some(topic.parse().ok()?),
    };
    Some(Place { chat_id, thread_id })
}

/// The name of the profile that answers in a place. `None` if its route is to one that has gone.
fn answering_profile(telegram: RwSignal<Telegram>, place: Place) -> Option<String> {
    telegram.with(|telegram| match route_for(&telegram.routes, place) {
        Some(route) => (!route.is_dead).then(|| route.profile.clone()),
        None => Some("default".to_owned()),
    })
}

fn profile_options(frame: Frame, chosen: Signal<String>) -> impl IntoView {
    let option = move |name: ProfileName| {
        let own = name.to_string();
        view! { <option prop:selected=move || chosen.get() == own>{name.to_string()}</option> }
    };
    move || frame.profile_names().into_iter().map(option).collect_view()
}

/// A conversation that is to go on in Telegram. Its menu links here, with the conversation in the
/// address, so that the user can choose the place.
struct Handover {
    profile: ProfileName,
    id: ConversationId,
}

impl Handover {
    fn from_query(query: &ParamsMap) -> Option<Self> {
        Some(Self {
            profile: query.get("profile")?.parse().ok()?,
            id: ConversationId::from(query.get("conversation")?),
        })
    }
}

/// The chats and topics that the bot has seen, each with the profile that answers there.
#[component]
pub fn Places(telegram: RwSignal<Telegram>) -> impl IntoView {
    let frame = Frame::get();
    let query = use_query_map();
    let line = move |seen| place_line(frame, telegram, query, seen);
    let hint = move || {
        let none_seen = telegram.with(|telegram| telegram.seen.is_empty());
        let handover = query.with(Handover::from_query);
        if none_seen {
            t!("None yet. A chat or a topic appears here when an allowed user writes in it.")
                .to_owned()
        } else if let Some(Handover { profile, .. }) = handover {
            t!(
                "Choose where the conversation goes on. The profile {profile} has to answer there.",
                profile
            )
        } else {
            t!("Each with the profile that would answer there.").to_owned()
        }
    };
    view! {
        <section class="card form" aria-label=t!("Chats and topics")>
            <header>
                <h2>{t!("Chats and topics")}</h2>
            </header>
            <p class="muted small">{hint}</p>
            <ul class="lines">
                {ui::keyed(move || telegram.get().seen, |seen| seen.place.binding(), line)}
            </ul>
        </section>
    }
}

fn place_line(
    frame: Frame,
    telegram: RwSignal<Telegram>,
    query: Memo<ParamsMap>,
    seen: Memo<SeenPlace>,
) -> AnyView {
    let place = seen.get_untracked().place;
    let answering = move || answering_profile(telegram, place).unwrap_or_default();
    let nobody = move || {
        answering().is_empty().then(|| {
            view! {
                <option selected disabled>
                    {t!("Nobody (deleted)")}
                </option>
            }
        })
    };
    let route = move |event| {
        if let Ok(profile) = event_target_value(&event).parse() {
            frame.act(set_route(profile, place.chat_id, place.thread_id));
        }
    };
    let offer_handover = move || {
        let handover = query.with(Handover::from_query)?;
        if handover.profile.as_str() != answering() {
            return None;
        }
        Some(handover_button(frame, handover, place))
    };
    let label = t!("Who answers in {place}", place = place_label(place));
    view! {
        <li class="wraps place">
            <span class="cut">{move || seen.get().title}</span>
            <span class="aside">{place_label(place)}</span>
            {offer_handover}
            <select aria-label=label on:change=route>
                {nobody}
                {profile_options(frame, Signal::derive(answering))}
            </select>
        </li>
    }
    .into_any()
}

fn handover_button(frame: Frame, handover: Handover, place: Place) -> AnyView {
    let Handover { profile, id } = handover;
    ui::button("button primary", t!("Continue here"), move || {
        let handing = hand_to_topic(profile.clone(), id.clone(), place.chat_id, place.thread_id);
        frame.act(async move {
            handing.await?;
            frame.tell(t!("The next message there goes on in that conversation."));
            Ok(())
        });
    })
}

/// The routes, with a form that adds one.
#[component]
pub fn Routes(telegram: RwSignal<Telegram>) -> impl IntoView {
    let frame = Frame::get();
    let report = RwSignal::new(None::<String>);
    let chat = RwSignal::new(String::new());
    let thread = RwSignal::new(String::new());
    let profile = RwSignal::new("default".to_owned());
    let typed_place = move || parse_place(&chat.get(), &thread.get());
    let add = move |event: SubmitEvent| {
        event.prevent_default();
        let place = untrack(typed_place);
        let profile = profile.get_untracked();
        frame.act(async move {
            let place = place.ok_or_else(errors::route_ids_not_numbers)?;
            set_route(profile.parse()?, place.chat_id, place.thread_id).await?;
            chat.set(String::new());
            thread.set(String::new());
            Ok(())
        });
    };
    let import = move || {
        frame.act(async move {
            let lines = import_routes().await?;
            report.set(Some(import_summary(&lines)));
            Ok(())
        });
    };
    let show_report = |report: String| {
        view! {
            <p class="literal small" role="status">
                {report}
            </p>
        }
    };
    let line = move |route| route_line(frame, route);
    let binding = move |(place, profile, id)| hermes_binding_line(frame, place, profile, id);
    let preview = move |place| {
        let text = match answering_profile(telegram, place) {
            Some(profile) => t!("As things stand, {profile} answers there.", profile),
            None => t!("As things stand, nobody answers there.").to_owned(),
        };
        view! { <p class="muted small">{text}</p> }
    };
    view! {
        <form class="card form" aria-label=t!("Routes") on:submit=add>
            <header>
                <h2>{t!("Routes")}</h2>
                <span class="spacer"></span>
                {ui::button("button", t!("Import Hermes' routes"), import)}
            </header>
            <p class="muted small">
                {t!(
                    "A topic's route wins over its chat's. Where there is none, the profile default \
                 answers."
                )}
            </p>
            {move || report.get().map(show_report)}
            <ul class="lines">
                {move || telegram.get().routes.into_iter().map(line).collect_view()}
                {move || telegram.get().hermes_bindings.into_iter().map(binding).collect_view()}
            </ul>
            <div class="buttons">
                <input
                    aria-label=t!("Chat id")
                    placeholder=t!("Chat id")
                    dir="ltr"
                    required
                    bind:value=chat
                />
                <input
                    aria-label=t!("Topic id")
                    placeholder=t!("Topic id (optional)")
                    dir="ltr"
                    bind:value=thread
                />
                <select
                    aria-label=t!("Profile" as noun)
                    on:change=move |event| profile.set(event_target_value(&event))
                >
                    {profile_options(frame, profile.into())}
                </select>
                <button class="button">{t!("Add")}</button>
            </div>
            {move || typed_place().map(preview)}
        </form>
    }
}

fn import_summary(lines: &[String]) -> String {
    if lines.is_empty() {
        return t!("The default profile's config has no gateway.profile_routes.").to_owned();
    }
    lines.join("\n")
}

fn route_line(frame: Frame, route: Route) -> impl IntoView {
    let label = place_label(route.place);
    let text = if route.is_dead {
        t!(
            "{place} → {profile} (deleted)",
            place = label,
            profile = route.profile
        )
    } else {
        t!(
            "{place} → {profile}",
            place = label,
            profile = route.profile
        )
    };
    let remove_label = t!("Remove the route of {place}", place = label);
    let remove = move || frame.act(change_telegram(TelegramChange::RemoveRoute(route.place)));
    view! {
        <li class="wraps">
            <span>{text}</span>
            <span class="spacer"></span>
            {ui::icon_button(icons::LuTrash2, remove_label, remove)}
            {route.warning.map(|warning| view! { <p class="warning small">{warning}</p> })}
        </li>
    }
}

/// A place that Hermes' own gateway has bound to a conversation.
fn hermes_binding_line(
    frame: Frame,
    place: Place,
    profile: ProfileName,
    id: ConversationId,
) -> impl IntoView {
    view! {
        <li>
            <a href=frame.chat_href(&profile, &id)>{place_label(place)}</a>
            <span class="aside">{t!("Bound by Hermes' gateway, in {profile}", profile)}</span>
        </li>
    }
}
