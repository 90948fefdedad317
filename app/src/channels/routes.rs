//! Which profile answers in which Telegram chat or topic, and handing a conversation to one.

use leptos::{ev::SubmitEvent, prelude::*, server_fn::codec::Json};
use leptos_router::hooks::use_query_map;
use stoa_model::{
    ConversationId, Error, Place, ProfileName, Route, SeenPlace, Telegram, TelegramChange,
    route_for,
};

use super::telegram::change_telegram;
#[cfg(feature = "ssr")]
use crate::api::{Access, scope};
use crate::{
    api::Failure,
    frame::Frame,
    ui::{self, icons},
};

/// Without `thread_id`, the whole chat. It replaces any route for the same place.
#[server(endpoint = "set_route", input = Json)]
async fn set_route(
    profile: ProfileName,
    chat_id: i64,
    thread_id: Option<i32>,
) -> Result<(), Failure> {
    Ok(scope(&profile, Access::Own)
        .await?
        .set_route(Place { chat_id, thread_id })
        .await?)
}

/// Returns a line for each route of Hermes' own gateway.
#[server(endpoint = "import_routes", input = Json)]
async fn import_routes() -> Result<Vec<String>, Failure> {
    Ok(crate::api::owner()?.import_routes().await?)
}

#[server(endpoint = "hand_to_topic", input = Json)]
async fn hand_to_topic(
    profile: ProfileName,
    id: ConversationId,
    chat_id: i64,
    thread_id: Option<i32>,
) -> Result<(), Failure> {
    Ok(scope(&profile, Access::Own)
        .await?
        .hand_over(&id, Place { chat_id, thread_id })
        .await?)
}

fn ids(Place { chat_id, thread_id }: Place) -> String {
    thread_id.map_or(chat_id.to_string(), |thread| {
        format!("{chat_id}, topic {thread}")
    })
}

fn answering(telegram: RwSignal<Telegram>, place: Place) -> String {
    telegram.with(|telegram| {
        route_for(&telegram.routes, place)
            .map_or("default".to_owned(), |route| route.profile.clone())
    })
}

fn profile_options(frame: Frame, chosen: Signal<String>) -> impl IntoView {
    let option = move |name: ProfileName| {
        let own = name.to_string();
        view! { <option prop:selected=move || chosen.get() == own>{name.to_string()}</option> }
    };
    move || frame.profile_names().into_iter().map(option).collect_view()
}

#[component]
pub fn Places(telegram: RwSignal<Telegram>) -> impl IntoView {
    let (frame, query) = (Frame::get(), use_query_map());
    // A conversation's menu leads here, to choose where it goes on.
    let handed = move || {
        query.with(|query| {
            Some((
                query.get("profile")?.parse::<ProfileName>().ok()?,
                ConversationId::from(query.get("conversation")?),
            ))
        })
    };
    let line = move |seen: Memo<SeenPlace>| {
        let place @ Place { chat_id, thread_id } = seen.get_untracked().place;
        let route = move |event| {
            event_target_value(&event)
                .parse()
                .into_iter()
                .for_each(|profile| frame.act(set_route(profile, chat_id, thread_id)))
        };
        let hand = move || {
            let (profile, id) =
                handed().filter(|(profile, _)| profile.as_str() == answering(telegram, place))?;
            Some(ui::button("button primary", "Go on here", move || {
                let handing = hand_to_topic(profile.clone(), id.clone(), chat_id, thread_id);
                frame.act(async move {
                    handing.await.map(|()| {
                        frame.tell("The next message there goes on in that conversation.")
                    })
                });
            }))
        };
        view! {
            <li>
                <span class="cut">{move || seen.get().title}</span>
                <span class="aside">{ids(place)}</span>
                {hand}
                <select aria-label=format!("Who answers in {}", ids(place)) on:change=route>
                    {profile_options(frame, Signal::derive(move || answering(telegram, place)))}
                </select>
            </li>
        }
        .into_any()
    };
    let hint = move || match (telegram.with(|telegram| telegram.seen.is_empty()), handed()) {
        (true, _) => {
            "None yet. A chat or a topic appears here when an allowed user writes in it.".to_owned()
        }
        (false, Some((profile, _))) => {
            format!(
                "Choose where the conversation goes on. The profile {profile} has to answer there."
            )
        }
        (false, None) => "Each with the profile that would answer there.".to_owned(),
    };
    view! {
        <section class="card form" aria-label="Chats and topics">
            <header>
                <h2>"Chats and topics"</h2>
            </header>
            <p class="muted small">{hint}</p>
            <ul class="lines">
                {ui::keyed(move || telegram.get().seen, |seen| seen.place.binding(), line)}
            </ul>
        </section>
    }
}

#[component]
pub fn Routes(telegram: RwSignal<Telegram>) -> impl IntoView {
    let (frame, report) = (Frame::get(), RwSignal::new(None::<String>));
    let [chat, thread, profile] = ["", "", "default"].map(|start| RwSignal::new(start.to_owned()));
    let typed = move || {
        let thread_id = Some(thread.get())
            .filter(|thread| !thread.trim().is_empty())
            .map(|thread| thread.trim().parse())
            .transpose();
        Some(Place {
            chat_id: chat.get().trim().parse().ok()?,
            thread_id: thread_id.ok()?,
        })
    };
    let add = move |event: SubmitEvent| {
        event.prevent_default();
        let (place, profile) = (untrack(typed), profile.get_untracked());
        frame.act(async move {
            let Place { chat_id, thread_id } = place.ok_or_else(|| {
                Error::invalid("A chat's id and a topic's are numbers, such as -1001234 and 7.")
            })?;
            set_route(profile.parse()?, chat_id, thread_id)
                .await
                .map(|()| {
                    [chat, thread]
                        .into_iter()
                        .for_each(|field| field.set(String::new()))
                })
        });
    };
    let import = move || {
        let none = "The default profile's config has no gateway.profile_routes.";
        frame.act(async move {
            import_routes().await.map(|lines| {
                report.set(Some(if lines.is_empty() {
                    none.to_owned()
                } else {
                    lines.join("\n")
                }))
            })
        });
    };
    let line = move |Route {
                         place,
                         profile,
                         warning,
                     }| {
        view! {
            <li class="wraps">
                <span>{format!("{} → {profile}", ids(place))}</span>
                <span class="spacer"></span>
                {ui::icon_button(
                    icons::LuTrash2,
                    format!("Remove the route of {}", ids(place)),
                    move || frame.act(change_telegram(TelegramChange::RemoveRoute(place))),
                )}
                {warning.map(|warning| view! { <p class="warning small">{warning}</p> })}
            </li>
        }
    };
    let theirs = move |(place, profile, id): (Place, ProfileName, ConversationId)| {
        view! {
            <li>
                <a href=frame.chat_href(&profile, &id)>{ids(place)}</a>
                <span class="aside">{format!("Bound by Hermes' gateway, in {profile}")}</span>
            </li>
        }
    };
    view! {
        <form class="card form" aria-label="Routes" on:submit=add>
            <header>
                <h2>"Routes"</h2>
                <span class="spacer"></span>
                {ui::button("button", "Import Hermes' routes", import)}
            </header>
            <p class="muted small">
                "A topic's route wins over its chat's. Where there is none, the profile default answers."
            </p>
            {move || {
                report
                    .get()
                    .map(|report| {
                        view! {
                            <p class="literal small" role="status">
                                {report}
                            </p>
                        }
                    })
            }}
            <ul class="lines">
                {move || telegram.get().routes.into_iter().map(line).collect_view()}
                {move || telegram.get().hermes_bindings.into_iter().map(theirs).collect_view()}
            </ul>
            <div class="buttons">
                <input aria-label="Chat id" placeholder="Chat id" required bind:value=chat />
                <input aria-label="Topic id" placeholder="Topic id (optional)" bind:value=thread />
                <select
                    aria-label="Profile"
                    on:change=move |event| profile.set(event_target_value(&event))
                >
                    {profile_options(frame, profile.into())}
                </select>
                <button class="button">"Add"</button>
            </div>
            {move || {
                typed()
                    .map(|place| {
                        view! {
                            <p class="muted small">
                                {format!(
                                    "As things stand, {} answers there.",
                                    answering(telegram, place),
                                )}
                            </p>
                        }
                    })
            }}
        </form>
    }
}
