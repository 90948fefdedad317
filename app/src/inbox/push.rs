//! This browser's push subscription.

use leptos::{prelude::*, task::spawn_local};
use stoa_model::{PushSetup, PushSubscription};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    Notification, NotificationPermission, PushManager, PushSubscriptionOptionsInit,
    ServiceWorkerRegistration,
};

use super::{errors, notifications};
#[cfg(feature = "ssr")]
use crate::api::caller;
use crate::{
    api::{Answer, Failure, endpoint},
    browser,
    i18n::verbatim,
    json,
};

/// Where the browser notes that this person has switched pushes on.
const STORAGE_KEY: &str = "push";

/// What a browser needs to subscribe to pushes, and the person's preferences.
#[endpoint("read_push")]
pub async fn read_push() -> Result<PushSetup, Failure> {
    Ok(stoa_engine::push::setup(&caller()?).await?)
}

/// Has pushes sent to a browser.
#[endpoint("subscribe_to_push")]
async fn subscribe_to_push(subscription: PushSubscription) -> Result<(), Failure> {
    Ok(stoa_engine::push::subscribe(&caller()?, subscription).await?)
}

/// Ends the pushes to a browser.
#[endpoint("unsubscribe_from_push")]
async fn unsubscribe_from_push(endpoint: String) -> Result<(), Failure> {
    Ok(stoa_engine::push::unsubscribe(&caller()?, endpoint).await?)
}

/// Returns once the push service has answered.
#[endpoint("send_test_push")]
pub async fn send_test_push(endpoint: String) -> Result<(), Failure> {
    Ok(stoa_engine::push::send_test(&caller()?, &endpoint).await?)
}

fn is_supported() -> bool {
    let has = |name: &str| js_sys::Reflect::has(&window(), &name.into()).unwrap_or(false);
    window().is_secure_context() && has(verbatim("PushManager")) && has(verbatim("Notification"))
}

fn refusal(cause: JsValue) -> Failure {
    let error = cause.dyn_ref::<js_sys::Error>();
    let cause = error.map(|error| String::from(error.message()));
    errors::browser_did_not_subscribe(cause.unwrap_or_default()).into()
}

async fn settled(promise: Result<js_sys::Promise, JsValue>) -> Answer<JsValue> {
    JsFuture::from(promise.map_err(refusal)?)
        .await
        .map_err(refusal)
}

async fn manager() -> Answer<PushManager> {
    if !is_supported() {
        return Err(errors::push_unsupported().into());
    }
    let registration = settled(window().navigator().service_worker().ready()).await?;
    let registration: ServiceWorkerRegistration = registration.unchecked_into();
    registration.push_manager().map_err(refusal)
}

async fn held() -> Answer<Option<web_sys::PushSubscription>> {
    let held = settled(manager().await?.get_subscription()).await?;
    Ok((!held.is_null()).then(|| held.unchecked_into()))
}

/// The endpoint of the subscription that the browser holds, whether or not Stoa knows it.
pub async fn own_endpoint() -> Option<String> {
    Some(held().await.ok()??.endpoint())
}

async fn register(subscription: &JsValue) -> Answer<String> {
    let text = String::from(js_sys::JSON::stringify(subscription).map_err(refusal)?);
    let subscription: PushSubscription =
        json::parse(&text).map_err(errors::browser_did_not_subscribe)?;
    let endpoint = subscription.endpoint.clone();
    subscribe_to_push(subscription).await?;
    Ok(endpoint)
}

/// Asks for permission and subscribes, and returns the endpoint.
pub async fn switch_on(public_key: String) -> Answer<String> {
    if !is_supported() {
        return Err(errors::push_unsupported().into());
    }
    settled(Notification::request_permission()).await?;
    if Notification::permission() != NotificationPermission::Granted {
        return Err(errors::notifications_not_allowed().into());
    }
    // One that it holds may be dead, or for another key.
    switch_off().await?;
    let options = PushSubscriptionOptionsInit::new();
    options.set_user_visible_only(true);
    options.set_application_server_key(&public_key.into());
    let subscription = settled(manager().await?.subscribe_with_options(&options)).await?;
    let endpoint = register(&subscription).await?;
    browser::store(STORAGE_KEY, Some(&endpoint));
    notifications::switch_off();
    Ok(endpoint)
}

pub async fn switch_off() -> Answer<()> {
    browser::store(STORAGE_KEY, None::<&String>);
    if let Some(subscription) = held().await? {
        unsubscribe_from_push(subscription.endpoint()).await?;
        settled(subscription.unsubscribe()).await?;
    }
    Ok(())
}

/// A subscription ends with its sign-in. This gives it to the same person's next one.
pub fn renew_after_sign_in() {
    let renew = async |wanted: String| {
        if let Some(subscription) = held().await?
            && subscription.endpoint() == wanted
            && !read_push().await?.endpoints.contains(&wanted)
        {
            register(&subscription).await?;
        }
        Answer::Ok(())
    };
    Effect::new(move || {
        if let Some(wanted) = browser::stored(STORAGE_KEY) {
            // If this fails, the switch shows that notifications are off.
            spawn_local(async move { renew(wanted).await.unwrap_or_default() });
        }
    });
}
