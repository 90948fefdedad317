//! Who has asked to talk to the agent through Hermes' gateway, and who may.

use leptos::prelude::*;
use stoa_model::{PairedPerson, Pairing, PairingChange, ProfileName};

#[cfg(feature = "ssr")]
use crate::api::scope;
use crate::{
    api::{Failure, endpoint},
    frame::Frame,
    i18n::t,
    socket,
    ui::{self, Dialog},
};

/// Who has asked to pair with Hermes' gateway, and who is paired.
#[endpoint("read_pairing")]
async fn read_pairing(profile: ProfileName) -> Result<Pairing, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::tools::pairing(&scope).await?)
}

/// Approves or revokes a user of Hermes' gateway.
#[endpoint("change_pairing")]
async fn change_pairing(profile: ProfileName, change: PairingChange) -> Result<(), Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::tools::change_pairing(&scope, &change).await?)
}

pub fn card(profile: ProfileName) -> AnyView {
    let frame = Frame::get();
    let pairing = socket::fetched_for(profile.clone(), read_pairing);
    let profile = StoredValue::new(profile);
    let refresh = move || {
        let reading = read_pairing(profile.get_value());
        frame.act(async move {
            pairing.set(Some(reading.await));
            Ok(())
        });
    };
    let list = move |Pairing { waiting, paired }| {
        if waiting.is_empty() && paired.is_empty() {
            let text = t!(
                "Nobody yet. Someone unknown who writes to the agent gets a code, and waits here."
            );
            return view! { <p class="muted small">{text}</p> }.into_any();
        }
        let waiting = waiting.into_iter().map(|person| {
            line(person, t!("Approve"), move |person| {
                approve(frame, profile.get_value(), person)
            })
        });
        let paired = paired.into_iter().map(|person| {
            line(person, t!("Remove"), move |person| {
                revoke(frame, profile.get_value(), person)
            })
        });
        view! { <ul class="lines">{waiting.collect_view()} {paired.collect_view()}</ul> }.into_any()
    };
    view! {
        <section class="card" aria-label=t!("Pairing")>
            <header>
                <h2>{t!("Pairing")}</h2>
                <span class="spacer"></span>
                {ui::button("button", t!("Refresh"), refresh)}
            </header>
            {ui::when_loaded(pairing, list)}
        </section>
    }
    .into_any()
}

fn line(person: PairedPerson, verb: &'static str, act: impl Fn(PairedPerson) + 'static) -> AnyView {
    let place = format!("{} · {}", ui::source_name(&person.platform), person.user_id);
    view! {
        <li>
            <span class="cut" dir="auto">
                {person.user_name.clone()}
            </span>
            <span class="muted small cut">{place}</span>
            <span class="spacer"></span>
            {ui::button("button", verb, move || act(person.clone()))}
        </li>
    }
    .into_any()
}

fn approve(frame: Frame, profile: ProfileName, person: PairedPerson) {
    let title = t!(
        "Let {user} talk to {profile}?",
        user = person.user_id,
        profile
    );
    let needs_code = person.request.is_none();
    let approve = move |typed| {
        let code = person.request.clone().unwrap_or(typed);
        change_pairing(
            profile.clone(),
            PairingChange::Approve {
                platform: person.platform.clone(),
                code,
            },
        )
    };
    let dialog = Dialog::new(title, t!("Approve"), approve)
        .text(t!("They can then run commands through the agent."));
    if needs_code {
        dialog
            .field(t!("The code that they were sent"), "")
            .open(frame);
    } else {
        dialog.open(frame);
    }
}

fn revoke(frame: Frame, profile: ProfileName, person: PairedPerson) {
    let PairedPerson {
        platform, user_id, ..
    } = person;
    let title = t!("Stop answering {user}?", user = user_id);
    let change = PairingChange::Revoke { platform, user_id };
    Dialog::new(title, t!("Remove"), move |_| {
        change_pairing(profile.clone(), change.clone())
    })
    .destroys()
    .open(frame);
}
