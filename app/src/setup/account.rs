//! What the chosen provider needs besides a key, and the profile's sign-in to it.

use leptos::prelude::*;
use stoa_model::{KnownProvider, ProfileName, ProviderAccount, SignInTarget};

use crate::{frame::Frame, sign_in::SigningIn, ui};

pub fn about(profile: ProfileName, provider: Memo<KnownProvider>) -> AnyView {
    let first = provider.get_untracked();
    let key_link = first.key_url.filter(|_| first.key_variable.is_some());
    let needs_neither = !first.signs_in && first.key_variable.is_none() && !first.has_key;
    let advice =
        needs_neither.then_some(" It uses the credentials that are on the server, or under Keys.");
    view! {
        <p class="muted small">
            {format!("{}.", first.about.trim_end_matches('.'))} {advice} " "
            {key_link.map(|url| ui::outside_link("Get a key", url))}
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
            "Sign in again".to_owned()
        } else {
            format!("Sign in to {name}")
        };
        let sign_out = move || signing_in.confirm_sign_out(&name);
        [
            Some(ui::button("button", label, move || signing_in.begin())),
            is_own.then(|| ui::button("button", "Sign out", sign_out)),
        ]
    };
    view! {
        <p class="small" role="status" hidden=move || account.with(Option::is_none)>
            {state}
        </p>
        <p class="success" hidden=move || !signing_in.has_succeeded()>
            "Now choose a model below, and save."
        </p>
        {signing_in.view()}
        <div class="buttons" hidden=move || signing_in.is_going_on()>
            {buttons}
        </div>
    }
    .into_any()
}

fn in_words(frame: Frame, account: &ProviderAccount, is_root: bool) -> String {
    let mut words = if account.inherited {
        "Hermes lends this profile the sign-in of default.".to_owned()
    } else {
        "Signed in.".to_owned()
    };
    if let Some(at) = account.expires_at {
        words += &format!(" Its token's expiry: {}.", frame.clock.get().moment(at));
    }
    if account.renews {
        words += " Hermes renews it.";
    }
    if is_root {
        words += " Hermes lends it to each profile that has no sign-in of its own.";
    }
    words
}
