//! A person's ways in besides a password: their passkeys, and their identity at the OpenID provider.

use leptos::prelude::*;
use stoa_model::{LinkedIdentity, SignInWays, Topic};

use super::passkeys;
use crate::{
    api::{Answer, Failure, endpoint},
    browser::Logged,
    frame::Frame,
    i18n::t,
    socket,
    ui::{self, Dialog, icons},
};

/// The caller's passkeys, and their identities at the OpenID provider.
#[endpoint("read_sign_in_ways")]
pub async fn read_sign_in_ways() -> Result<SignInWays, Failure> {
    Ok(crate::api::caller()?.sign_in_ways().await?)
}

/// Returns the token for `/login/oidc?link=`, which ties an identity to the caller's account.
#[endpoint("begin_linking")]
async fn begin_linking() -> Result<String, Failure> {
    Ok(crate::api::caller()?.begin_linking().await?)
}

/// Keeps an identity from signing in as the caller.
#[endpoint("unlink_identity")]
async fn unlink_identity(identity: i64) -> Result<(), Failure> {
    Ok(crate::api::caller()?.unlink_identity(identity).await?)
}

pub fn ways_in(frame: Frame, first: SignInWays) -> AnyView {
    let SignInWays {
        by_group, provider, ..
    } = first.clone();
    let ways = RwSignal::new(first);
    let refresh = move || async move { frame.refresh(ways, read_sign_in_ways().await) };
    socket::on_change(|_, topic| topic == Topic::Accounts, refresh);
    view! {
        {(!by_group).then(|| passkeys::card(frame, ways))}
        {provider.map(|provider| provider_card(frame, provider, ways))}
    }
    .into_any()
}

/// Makes a change, and then fetches the page's lists. Only the owner's tabs are told of it.
pub async fn refreshing(change: impl Future<Output = Answer<()>>) -> Answer<()> {
    change.await?;
    socket::refresh_page();
    Ok(())
}

/// Gives what was begun, or offers to sign in again where that is what it needs.
pub fn after_recent_sign_in<Begun>(frame: Frame, begun: Answer<Begun>) -> Answer<Option<Begun>> {
    let failure = match begun {
        Err(failure) if failure.reason == "sign_in_not_recent" => failure,
        other => return other.map(Some),
    };
    let go = move |_| async move {
        frame.sign_in_again();
        Ok(())
    };
    Dialog::new(t!("Sign in again?"), t!("Sign in"), go)
        .text(failure.message.clone())
        .open(frame);
    Ok(None)
}

fn provider_card(frame: Frame, provider: String, ways: RwSignal<SignInWays>) -> AnyView {
    let by_group = ways.with_untracked(|ways| ways.by_group);
    let link = move || {
        frame.act(async move {
            if let Some(token) = after_recent_sign_in(frame, begin_linking().await)? {
                let path = format!("/login/oidc?link={token}&next=/settings/account");
                location()
                    .assign(&frame.href(&path))
                    .or_log("the way to the provider");
            }
            Ok(())
        });
    };
    let about = if by_group {
        t!(
            "You sign in with {provider}, where your groups decide what you may do here.",
            provider
        )
    } else {
        t!(
            "Link your account at {provider}, and you can sign in with it.",
            provider
        )
    };
    let line = move |identity| identity_line(frame, identity, by_group);
    view! {
        <section class="card" aria-label=t!("Single sign-on")>
            <header>
                <h2>{t!("Single sign-on")}</h2>
                <span class="spacer"></span>
                {(!by_group).then(|| ui::button("button", t!("Link an account"), link))}
            </header>
            <p class="muted small">{about}</p>
            <ul class="lines">
                {move || ways.get().identities.into_iter().map(line).collect_view()}
            </ul>
        </section>
    }
    .into_any()
}

fn identity_line(
    frame: Frame,
    LinkedIdentity { id, name }: LinkedIdentity,
    is_needed: bool,
) -> AnyView {
    let title = t!("Unlink {name}?", name);
    let confirm = move || {
        Dialog::new(title.clone(), t!("Unlink"), move |_| {
            refreshing(unlink_identity(id))
        })
        .text(t!(
            "It will no longer sign in as you. Make sure that you have another way in."
        ))
        .destroys()
        .open(frame);
    };
    let unlink =
        (!is_needed).then(|| ui::icon_button(icons::LuUnlink, t!("Unlink {name}", name), confirm));
    view! {
        <li>
            <span class="spacer">{name}</span>
            {unlink}
        </li>
    }
    .into_any()
}
