//! What the chosen provider needs besides a key, and the profile's sign-in to it.

use leptos::prelude::*;
use stoa_model::{KnownProvider, ProfileName, ProviderAccount, SignInTarget};

use crate::{frame::Frame, i18n::t, sign_in::SigningIn, ui};

pub fn about(profile: ProfileName, provider: Memo<KnownProvider>) -> AnyView {
    let first = provider.get_untracked();
    let key_link = first.key_url.filter(|_| first.key_variable.is_some());
    let needs_neither = !first.signs_in && first.key_variable.is_none() && !first.has_key;
    let advice = needs_neither.then(|| {
        let advice = t!("It uses the credentials that are on the server, or under Keys.");
        format!(" {advice}")
    });
    view! {
        <p class="muted small">
            {format!("{}.", first.about.trim_end_matches('.'))} {advice} " "
            {key_link.map(|url| ui::outside_link(t!("Get a key"), url))}
        </p>
        {first.signs_in.then(|| sign_in(profile, provider))}
    }
    .into_any()
}

fn sign_in(profile: ProfileName, provider: Memo<KnownProvider>) -> AnyView {
    let frame = Frame::get();
    let is_root = profile.is_root();
    let signing_in = SigningIn::new(profile, SignInTarget::Provider(provider.get_untracked().id));
    let account = Memo::new(move |_| provider.get().account);
    let state = move || {
        account
            .get()
            .map(|account| in_words(frame, &account, is_root))
    };
    let buttons = move || {
        let name = provider.get_untracked().name;
        let is_own = account.get().is_some_and(|account| !account.inherited);
        let label = if is_own {
            t!("Sign in again").to_owned()
        } else {
            t!("Sign in to {name}", name)
        };
        let sign_out = move || signing_in.confirm_sign_out(&name);
        [
            Some(ui::button("button", label, move || signing_in.begin())),
            is_own.then(|| ui::button("button", t!("Sign out"), sign_out)),
        ]
    };
    view! {
        <p class="small" role="status" hidden=move || account.with(Option::is_none)>
            {state}
        </p>
        <p class="success" hidden=move || !signing_in.has_succeeded()>
            {t!("Now choose a model below, and save.")}
        </p>
        {signing_in.view()}
        <div class="buttons" hidden=move || signing_in.is_going_on()>
            {buttons}
        </div>
    }
    .into_any()
}

fn in_words(frame: Frame, account: &ProviderAccount, is_root: bool) -> String {
    let state = if account.inherited {
        t!("Hermes lends this profile the sign-in of default.")
    } else {
        t!("Signed in.")
    };
    let mut sentences = vec![state.to_owned()];
    if let Some(at) = account.expires_at {
        let time = frame.clock.get().moment(at);
        sentences.push(t!("Its token's expiry: {time}.", time));
    }
    if account.renews {
        sentences.push(t!("Hermes renews it.").to_owned());
    }
    if is_root {
        let lent = t!("Hermes lends it to each profile that has no sign-in of its own.");
        sentences.push(lent.to_owned());
    }
    sentences.join(" ")
}
