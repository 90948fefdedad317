//! The notifications that an open tab shows by itself, for a browser that has no push.

use leptos::prelude::*;
use wasm_bindgen::{JsCast, closure::Closure};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Notification, NotificationOptions, NotificationPermission};

use super::errors;
use crate::{
    browser,
    frame::Frame,
    i18n::{t, verbatim},
    ui,
};

/// Where the browser stores whether the user wants notifications.
const STORAGE_KEY: &str = "notify";

/// Whether this browser has notifications. Some have none, nor has a page that is not served
/// securely.
fn can_notify() -> bool {
    js_sys::Reflect::has(&window(), &verbatim("Notification").into()).unwrap_or(false)
}

fn notifications_are_on() -> bool {
    can_notify()
        && browser::stored(STORAGE_KEY) == Some(true)
        && Notification::permission() == NotificationPermission::Granted
}

pub(super) fn switch_off() {
    browser::store(STORAGE_KEY, Some(&false));
}

async fn request_permission() {
    if let Ok(request) = Notification::request_permission() {
        // Nothing is lost: the caller reads the permission afterwards, and reports a refusal.
        JsFuture::from(request).await.ok();
    }
}

#[component]
pub fn NotifySwitch() -> impl IntoView {
    let frame = Frame::get();
    let on = RwSignal::new(false);
    Effect::new(move || on.set(notifications_are_on()));
    let set = move |wanted: bool| {
        frame.act(async move {
            if wanted && can_notify() {
                request_permission().await;
            }
            browser::store(STORAGE_KEY, Some(&wanted));
            on.set(notifications_are_on());
            if notifications_are_on() != wanted {
                return Err(errors::notifications_not_allowed().into());
            }
            Ok(())
        });
    };
    ui::switch(
        t!("Tell me of what needs me while a tab is open"),
        on.into(),
        set,
    )
}

/// Shows a notification whenever the inbox grows while the page does not have the focus.
pub fn notify_of_arrivals(frame: Frame) {
    Effect::new(move |before: Option<usize>| {
        let waiting = frame.waiting();
        let has_grown = before.is_some_and(|before| waiting > before);
        if has_grown && notifications_are_on() && !document().has_focus().unwrap_or(false) {
            notify(frame, waiting);
        }
        waiting
    });
}

fn notify(frame: Frame, waiting: usize) {
    let options = NotificationOptions::new();
    // The tag makes several tabs show one notification.
    options.set_tag("stoa-inbox");
    options.set_body(&t!(
        "{count} item in your inbox" | "{count} items in your inbox",
        count = waiting
    ));
    let Ok(notification) =
        Notification::new_with_options(t!("Hermes is waiting for you"), &options)
    else {
        return;
    };
    let open_inbox = Closure::once_into_js(move || {
        // The inbox opens even if the browser will not bring the window forward.
        window().focus().ok();
        frame.go(frame.href("/inbox"));
    });
    notification.set_onclick(Some(open_inbox.unchecked_ref()));
}
