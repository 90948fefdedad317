//! Web Push: who is told of what, in a form that only their browser can read.
//!
//! The server brings a [`Courier`], which posts each [`Parcel`] to its push service.

mod errors;
mod notification;
mod notifier;
mod parcel;
mod quiet_hours;

use std::sync::{Arc, OnceLock};

use futures::future::BoxFuture;
pub use parcel::Parcel;
use stoa_hermes::Logged;
use stoa_model::{ProfileTopics, PushPreferences, PushSetup, PushSubscription, Result};
use tokio::sync::{Mutex, Notify};

use self::{notification::Notification, parcel::Keys};
use crate::{
    Engine,
    scope::{Caller, Read},
    store::{Store, Subscriber},
};

/// How many browsers one person may have subscribed.
const MOST_SUBSCRIPTIONS: usize = 20;

pub trait Courier: Send + Sync {
    /// Refuses an endpoint that it would never post to.
    fn check(&self, endpoint: &str) -> Result<()>;
    fn post(&self, parcel: Parcel) -> BoxFuture<'_, Result<(), Undelivered>>;
}

pub enum Undelivered {
    /// The service no longer knows the subscription.
    Gone,
    Failed(String),
}

#[derive(Default)]
pub(crate) struct Pushing {
    courier: OnceLock<Arc<dyn Courier>>,
    news: Notify,
    noting: Mutex<()>,
}

impl Pushing {
    /// Says that the activity has a new item.
    pub fn wake(&self) {
        self.news.notify_one();
    }

    fn courier(&self) -> Result<&dyn Courier> {
        Ok(&**self.courier.get().ok_or_else(errors::push_not_served)?)
    }
}

/// Begins to push, first what the last run left.
pub async fn start(engine: &Engine, courier: Arc<dyn Courier>) -> Result<()> {
    // A new token or password has signed every browser out.
    if let Some(hash) = engine.stored(Store::push_credentials).await?
        && !engine.has_credentials(hash).await?
    {
        engine
            .stored(|store| store.reset_subscriptions(None))
            .await?;
    }
    engine.0.pushing.courier.get_or_init(|| courier);
    tokio::spawn(notifier::run(engine.clone()));
    Ok(())
}

/// Notes the owner's credentials before the first subscription that is made under them.
async fn note_credentials(engine: &Engine) -> Result<()> {
    let _one_at_a_time = engine.0.pushing.noting.lock().await;
    if engine.stored(Store::push_credentials).await?.is_some() {
        return Ok(());
    }
    let hash = engine.hash_credentials().await?;
    engine.stored(Keys::of).await?;
    engine
        .stored(move |store| store.reset_subscriptions(Some(&hash)))
        .await
}

/// What a browser needs to subscribe, and what this person has chosen.
pub async fn setup(caller: &Caller) -> Result<PushSetup> {
    let person = caller.person.id;
    let engine = &caller.engine;
    let mut preferences = engine
        .stored(move |store| store.push_preferences(person))
        .await?;
    for scope in caller.every_scope().await? {
        let topics = scope.blocking(move |profile| profile.store().push_topics(person));
        preferences.profiles.push(ProfileTopics {
            topics: topics.await?,
            profile: scope.name().clone(),
        });
    }
    let own = subscribers_of(caller).await?.into_iter();
    Ok(PushSetup {
        public_key: engine.stored(Keys::of).await?.public_key(),
        endpoints: own.map(|own| own.subscription.endpoint).collect(),
        preferences,
    })
}

pub async fn set_preferences(caller: &Caller, mut preferences: PushPreferences) -> Result<()> {
    if let Some(quiet_hours) = &preferences.quiet_hours {
        quiet_hours::check(quiet_hours)?;
    }
    for each in &mut preferences.profiles {
        caller.scope::<Read>(&each.profile).await?;
        each.topics.sort_by_key(|topic| *topic as u8);
        each.topics.dedup();
    }
    let person = caller.person.id;
    let store = move |store: &Store| store.set_push_preferences(person, &preferences);
    caller.engine.stored(store).await
}

/// Has a browser pushed to, for as long as it stays signed in.
pub async fn subscribe(caller: &Caller, subscription: PushSubscription) -> Result<()> {
    caller
        .engine
        .0
        .pushing
        .courier()?
        .check(&subscription.endpoint)?;
    parcel::check_keys(&subscription)?;
    note_credentials(&caller.engine).await?;
    let mut others = subscribers_of(caller).await?;
    others.retain(|other| other.subscription.endpoint != subscription.endpoint);
    if others.len() >= MOST_SUBSCRIPTIONS {
        return Err(errors::too_many_subscriptions(MOST_SUBSCRIPTIONS));
    }
    let person = caller.person.id;
    let device = caller.person.device_hash();
    let add = move |store: &Store| store.add_subscription(person, &device, &subscription);
    caller.engine.stored(add).await
}

pub async fn unsubscribe(caller: &Caller, endpoint: String) -> Result<()> {
    let person = caller.person.id;
    let remove = move |store: &Store| store.remove_subscription(person, &endpoint);
    caller.engine.stored(remove).await
}

/// Pushes to one of the person's own browsers, and returns once its service has answered.
pub async fn send_test(caller: &Caller, endpoint: &str) -> Result<()> {
    let mut own = subscribers_of(caller).await?.into_iter();
    let subscriber = own.find(|own| own.subscription.endpoint == endpoint);
    let subscriber = subscriber.ok_or_else(errors::not_subscribed)?;
    deliver(&caller.engine, subscriber, Notification::test()).await
}

async fn subscribers_of(caller: &Caller) -> Result<Vec<Subscriber>> {
    let mut subscribers = caller.engine.stored(Store::subscribers).await?;
    subscribers.retain(|subscriber| subscriber.person == caller.person.id);
    Ok(subscribers)
}

async fn deliver(engine: &Engine, to: Subscriber, notification: Notification) -> Result<()> {
    let subscription = to.subscription.clone();
    let locale = engine.locale_of(to.person, &to.device).await?;
    let seal = move |store: &Store| Keys::of(store)?.seal(&subscription, &notification, locale);
    let parcel = engine.stored(seal).await?;
    match engine.0.pushing.courier()?.post(parcel).await {
        Ok(()) => Ok(()),
        Err(Undelivered::Failed(cause)) => Err(errors::push_failed(cause)),
        Err(Undelivered::Gone) => {
            let remove = move |store: &Store| {
                store.remove_subscription(to.person, &to.subscription.endpoint)
            };
            engine
                .stored(remove)
                .await
                .or_log("a dead subscription is still stored");
            Err(errors::subscription_gone())
        }
    }
}
