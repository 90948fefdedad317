//! Which profile answers in which Telegram chat or topic.

use stoa_hermes::ConfiguredRoute;
use stoa_i18n::phrase;
use stoa_model::{ConversationId, Place, ProfileName, Result, Route, SeenPlace};

use super::{errors, telegram::shown_name};
use crate::{
    accounts::Owner,
    conversation,
    scope::{Chat, Own, Scope},
    store::Store,
};

/// The id that a forum's General topic has in a link. Its messages carry none.
const GENERAL_TOPIC: i32 = 1;

/// Has this profile answer in a chat or topic.
pub async fn set(scope: &Scope<Own>, place: Place) -> Result<()> {
    if place.chat_id == 0 || place.thread_id.is_some_and(|thread| thread <= 0) {
        return Err(errors::bad_route_place());
    }
    let name = scope.name().clone();
    scope
        .engine
        .stored(move |store| store.set_route(place, Some(name.as_str())))
        .await?;
    scope.engine.announce_telegram();
    let what = phrase!("Routed the Telegram chat {chat} here", chat = place.chat_id);
    scope.audit(what).await;
    Ok(())
}

/// Binds a chat or topic to a conversation, so that its next message goes on there.
pub async fn hand_over(scope: &Scope<Own>, id: &ConversationId, place: Place) -> Result<()> {
    let scope: &Scope<Chat> = scope;
    let id = conversation::open_current(scope, id).await?.id().clone();
    let answering = scope.engine.bot().scope_for(place).await?;
    if answering.name() != scope.name() {
        return Err(errors::routed_elsewhere(answering.name(), scope.name()));
    }
    scope
        .blocking(move |profile| profile.store().bind(&place.binding(), &id))
        .await
}

/// Takes over `gateway.profile_routes` from the default profile's config, and says what became of
/// each.
pub async fn import(owner: &Owner) -> Result<Vec<String>> {
    let root = owner.scope::<Own>(&ProfileName::of_root()).await?;
    let configured = root.config().await?.telegram_routes();
    let mut report = Vec::new();
    for route in &configured {
        report.push(import_one(owner, route).await);
    }
    Ok(report)
}

/// Imports a route, and returns its line of the report.
async fn import_one(owner: &Owner, configured: &ConfiguredRoute) -> String {
    let name = &configured.name;
    let (place, profile) = match &configured.route {
        Ok(route) => route,
        Err(reason) => return phrase!("{name}: skipped. {reason}", name, reason),
    };
    match set_by_name(owner, profile, *place).await {
        Ok(()) if configured.unquoted => {
            phrase!(
                "{name}: imported. Its id is unquoted, so Hermes itself never matches it.",
                name
            )
        }
        Ok(()) => phrase!("{name}: imported.", name),
        Err(error) => phrase!("{name}: skipped. {reason}", name, reason = error),
    }
}

async fn set_by_name(owner: &Owner, profile: &str, place: Place) -> Result<()> {
    let name: ProfileName = profile.parse()?;
    let scope = owner.scope::<Own>(&name).await?;
    set(&scope, place).await
}

/// Every route, with a warning on those that may not work.
pub(super) async fn list(owner: &Owner, seen: &[SeenPlace]) -> Result<Vec<Route>> {
    let scopes = owner.every_scope().await?;
    let mut routes = owner.engine.stored(Store::routes).await?;
    for route in &mut routes {
        let has_profile = scopes
            .iter()
            .any(|scope| scope.name().as_str() == route.profile);
        route.warning = if has_profile {
            place_warning(route.place, seen)
        } else {
            Some(phrase!(
                "Its profile no longer exists, so messages there are refused."
            ))
        };
        route.is_dead = !has_profile;
        route.profile = shown_name(&route.profile).to_owned();
    }
    Ok(routes)
}

/// Why no message may ever come from this place.
fn place_warning(place: Place, seen: &[SeenPlace]) -> Option<String> {
    let is_group = place.chat_id < 0;
    if is_group && place.thread_id == Some(GENERAL_TOPIC) {
        return Some(phrase!(
            "It cannot match: the General topic has no id. Route the whole chat."
        ));
    }
    let in_chat: Vec<_> = seen
        .iter()
        .filter(|seen| seen.place.chat_id == place.chat_id)
        .collect();
    if in_chat.is_empty() {
        return Some(phrase!(
            "No allowed user has written in this chat yet. A group's id is negative."
        ));
    }
    if place.thread_id.is_some() && !in_chat.iter().any(|seen| seen.has_topics) {
        return Some(phrase!("It cannot match: this chat has no topics."));
    }
    None
}
