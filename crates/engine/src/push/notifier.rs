//! Decides who is pushed what. Each push goes its own way, so a slow service holds up nothing.

use std::{collections::HashSet, time::Duration};

use stoa_hermes::Logged;
use stoa_model::{Access, ProfileName, PushTopic, Result};

use super::{
    deliver,
    notification::{DAY_SECONDS, Notification},
    quiet_hours,
};
use crate::{
    Engine, activity, conversation,
    events::{ConversationEvent, Filter},
    profile::Profile,
    scope::Read,
    store::{PersonId, Store, Subscriber},
};

/// How often an ask is looked at again that someone was not told of because they could see it.
const RECHECK: Duration = Duration::from_secs(2);

/// The open asks by id, each with a person who need not be told of it again.
type Told = HashSet<(String, PersonId)>;

pub(super) async fn run(engine: Engine) {
    let mut milestones = engine.events().listen(Filter::Milestones);
    let mut told = Told::new();
    let mut has_asks = false;
    engine.0.pushing.wake();
    loop {
        tokio::select! {
            () = engine.0.pushing.news.notified() => {
                // A push that Stoa has no time left to send goes at the next start.
                if !engine.load().is_stopping() {
                    push_items(&engine).await.or_log("something that happened was not pushed");
                }
                continue;
            }
            Some(published) = milestones.recv() => {
                if !matches!(published.event, ConversationEvent::AsksChanged) {
                    continue;
                }
            }
            () = tokio::time::sleep(RECHECK), if has_asks => {}
        }
        let pushed = push_asks(&engine, &mut told).await;
        has_asks = pushed.or_log("an ask was not pushed yet").unwrap_or(true);
    }
}

async fn push_items(engine: &Engine) -> Result<()> {
    for name in engine.stored(Store::profiles_to_push).await? {
        // A profile that has been deleted has nobody to tell.
        if let Some(profile) = resolve(engine, &name).await {
            profile.blocking(push_items_of).await?;
        }
    }
    Ok(())
}

fn push_items_of(profile: &Profile) -> Result<()> {
    let subscribers = profile.engine.0.store.subscribers()?;
    for stored in profile.store().take_items_to_push()? {
        if subscribers.is_empty() || stoa_hermes::now() - stored.item.at > DAY_SECONDS {
            continue;
        }
        let item = activity::completed(profile, stored.item)?;
        let Some((item, topic)) = item.zip(stored.to_push) else {
            continue;
        };
        let notification = Notification::of_item(&item);
        let mut knowing = stored.seen_by;
        if let Some(id) = &item.conversation {
            knowing.extend(profile.engine.0.presence.looking_at(profile.name(), id));
        }
        for subscriber in &subscribers {
            if !knowing.contains(&subscriber.person) {
                offer(profile, subscriber, topic, &notification)?;
            }
        }
    }
    Ok(())
}

/// Returns whether any ask is open.
async fn push_asks(engine: &Engine, told: &mut Told) -> Result<bool> {
    let mut open = Vec::new();
    for profile in engine.live_profiles() {
        for (id, ask) in conversation::asks(&profile) {
            open.push((profile.name().clone(), id, ask));
        }
    }
    told.retain(|(id, _)| open.iter().any(|(_, _, ask)| ask.id == *id));
    let subscribers = engine.stored(Store::subscribers).await?;
    for (name, id, ask) in &open {
        let looking = engine.0.presence.looking_at(name, id);
        let mut due = subscribers.clone();
        due.retain(|each| {
            !looking.contains(&each.person) && !told.contains(&(ask.id.clone(), each.person))
        });
        told.extend(due.iter().map(|each| (ask.id.clone(), each.person)));
        if !due.is_empty()
            && let Some(profile) = resolve(engine, name).await
        {
            let notification = Notification::of_ask(name, id, ask);
            let offer_all = move |profile: &Profile| {
                due.iter()
                    .try_for_each(|each| offer(profile, each, PushTopic::Asks, &notification))
            };
            profile.blocking(offer_all).await?;
        }
    }
    Ok(!open.is_empty())
}

/// Resolving a name moves its grants after a rename, and sets them aside for a new home.
async fn resolve(engine: &Engine, name: &ProfileName) -> Option<Profile> {
    let scope = engine.local_caller().scope::<Read>(name).await.ok()?;
    Some(scope.profile().clone())
}

/// Pushes to a browser, if its person may know of this and wants to just now. Blocks.
fn offer(
    profile: &Profile,
    to: &Subscriber,
    topic: PushTopic,
    notification: &Notification,
) -> Result<()> {
    let needed = if topic == PushTopic::Asks {
        Access::Chat
    } else {
        Access::Read
    };
    let store = profile.store();
    let may_know = to.person == PersonId::OWNER || store.access_of(to.person)? >= Some(needed);
    if !may_know || !store.push_topics(to.person)?.contains(&topic) {
        return Ok(());
    }
    let preferences = profile.engine.0.store.push_preferences(to.person)?;
    if let Some(hours) = &preferences.quiet_hours
        && quiet_hours::is_now(hours)?
    {
        return Ok(());
    }
    let mut notification = notification.clone();
    if !preferences.shows_text {
        notification = notification.without_text();
    }
    let engine = profile.engine.clone();
    let to = to.clone();
    tokio::spawn(async move {
        deliver(&engine, to, notification)
            .await
            .or_log("a push was not delivered")
    });
    Ok(())
}
