//! The QR code that signs a phone in.

use std::time::Duration;

use leptos::{prelude::*, task::spawn_local};
use stoa_model::PhoneCode;

use super::ways::refreshing;
use crate::{
    api::{Failure, endpoint},
    browser,
    frame::Frame,
    i18n::t,
    ui::{self, Dialog},
};

/// Makes a link that signs one more device in as the caller, once, within five minutes. `site` is
/// Stoa's address. It voids the last one that this device made.
#[endpoint("create_phone_code")]
async fn create_phone_code(site: String) -> Result<PhoneCode, Failure> {
    Ok(crate::api::caller()?.new_phone_code(&site).await?)
}

/// Voids the link that this device last made.
#[endpoint("void_phone_code")]
async fn void_phone_code() -> Result<(), Failure> {
    crate::api::caller()?.void_phone_code();
    Ok(())
}

pub fn show_phone_code(frame: Frame) {
    frame.act(async move {
        let site = location().origin().unwrap_or_default() + &frame.href("");
        let code = create_phone_code(site).await?;
        let minutes = code.seconds / 60;
        Dialog::notice(t!("Sign in a phone"))
            .text(t!(
                "Scan this with the phone's camera. It works once, within {count} minute, while this is open."
                    | "Scan this with the phone's camera. It works once, within {count} minutes, while this is open.",
                count = minutes
            ))
            .content(ViewFn::from(move || picture(frame, code.clone())))
            .open(frame);
        Ok(())
    });
}

fn picture(
    frame: Frame,
    PhoneCode {
        link,
        picture,
        seconds,
    }: PhoneCode,
) -> AnyView {
    let has_run_out = RwSignal::new(false);
    let run_out = move || _ = has_run_out.try_set(true);
    set_timeout(run_out, Duration::from_secs(seconds));
    // If either of these fails, the code runs out by itself.
    let on_leaving = window_event_listener(leptos::ev::pagehide, move |_| {
        window()
            .navigator()
            .send_beacon(&frame.href("/api/void_phone_code"))
            .ok();
    });
    on_cleanup(move || on_leaving.remove());
    on_cleanup(|| spawn_local(async { refreshing(void_phone_code()).await.unwrap_or_default() }));
    let unreachable = browser::loopback_host().map(|host| t!(
        "A phone cannot reach {host}. Open Stoa at an address that it can reach, and show the code there.",
        host
    ));
    view! {
        {unreachable.map(|caution| view! { <p class="warning">{caution}</p> })}
        <div class="phone-code" hidden=has_run_out>
            <img src=picture alt=t!("A QR code that signs a phone in") />
            {ui::button("button", t!("Copy the link"), move || frame.copy(link.clone()))}
        </div>
        {ui::problem(
            Signal::derive(move || {
                has_run_out
                    .get()
                    .then(|| t!("This code has run out. Close it, and show a new one.").to_owned())
            }),
        )}
    }
    .into_any()
}
