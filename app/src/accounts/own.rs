//! A person's password, and the devices that are signed in.

use leptos::{ev::SubmitEvent, prelude::*, task::spawn_local};
use stoa_model::{Account, Device, SignInWays, Topic};

use super::{
    language::Language,
    phone::show_phone_code,
    ways::{after_recent_sign_in, ways_in},
};
use crate::i18n::{t, verbatim};
use crate::{
    api::{Failure, endpoint},
    frame::Frame,
    socket,
    ui::{self, Dialog, TopBar, icons},
};

/// Whether the caller has a password, and their devices. The owner gets everyone's.
#[endpoint("read_account")]
async fn read_account() -> Result<Account, Failure> {
    Ok(crate::api::caller()?.account().await?)
}

/// Sets the caller's password, and signs their other devices out.
#[endpoint("change_password")]
async fn change_password(#[server(default)] current: String, new: String) -> Result<(), Failure> {
    Ok(crate::api::caller()?
        .change_password(&current, &new)
        .await?)
}

/// Signs one of the caller's devices out. The owner may sign out anyone's.
#[endpoint("revoke_device")]
async fn revoke_device(device: i64) -> Result<(), Failure> {
    Ok(crate::api::caller()?.revoke_device(device).await?)
}

#[component]
pub fn AccountPage() -> impl IntoView {
    let frame = Frame::get();
    let fetch = |()| async {
        Ok((
            read_account().await?,
            super::ways::read_sign_in_ways().await?,
        ))
    };
    let show = move |(), (first, ways): (Account, SignInWays)| {
        let by_group = ways.by_group;
        let is_fixed = first.password_is_fixed;
        let account = RwSignal::new(first);
        let refresh = move || async move { frame.refresh(account, read_account().await) };
        socket::on_change(|_, topic| topic == Topic::Accounts, refresh);
        let changed = Callback::new(move |()| spawn_local(refresh()));
        let line = move |device| device_line(frame, device, changed);
        let devices = move || account.get().devices.into_iter().map(line).collect_view();
        view! {
            <ui::Show when=move || frame.profile_names().is_empty()>
                <p class="warning">
                    {t!("You have no profile yet. The owner of this Stoa can give you one.")}
                </p>
            </ui::Show>
            <Language />
            <crate::preferences::Preferences />
            {if is_fixed {
                fixed_password_note()
            } else if by_group {
                ().into_any()
            } else {
                view! { <Password account changed /> }.into_any()
            }}
            {ways_in(frame, ways)}
            <section class="card" aria-label=t!("Devices")>
                <header>
                    <h2>{t!("Signed-in devices")}</h2>
                    <span class="spacer"></span>
                    {ui::button("button", t!("Sign in a phone"), move || show_phone_code(frame))}
                </header>
                <ul class="lines">{devices}</ul>
            </section>
        }
        .into_any()
    };
    view! {
        <TopBar title=t!("Account: {name}", name = frame.person()) />
        <div class="page">
            <div class="column stack">{ui::loaded(|| Ok(()), fetch, show, ui::failed)}</div>
        </div>
    }
}

fn fixed_password_note() -> AnyView {
    view! { <p class="muted">{t!("Your password comes from STOA_PASSWORD. Change it there.")}</p> }
        .into_any()
}

/// The form that sets or changes the person's password.
#[component]
fn Password(account: RwSignal<Account>, changed: Callback<()>) -> impl IntoView {
    let frame = Frame::get();
    let failure = RwSignal::new(None);
    let current = RwSignal::new(String::new());
    let new = RwSignal::new(String::new());
    let save = move |event: SubmitEvent| {
        event.prevent_default();
        let saved = change_password(current.get_untracked(), new.get_untracked());
        spawn_local(async move {
            match after_recent_sign_in(frame, saved.await) {
                Ok(Some(())) => {}
                Ok(None) => return,
                Err(error) => return failure.set(Some(error.message.clone())),
            }
            current.set(String::new());
            new.set(String::new());
            frame.tell(t!("Saved. Your other devices are signed out."));
            changed.try_run(());
            failure.set(None);
        });
    };
    view! {
        <form class="card form" aria-label=t!("Password") on:submit=save>
            <header>
                <h2>{t!("Password")}</h2>
            </header>
            <input hidden autocomplete="username" value=frame.person() />
            <div class="side-by-side">
                <ui::Show when=move || account.with(|account| account.has_password)>
                    <label>
                        {t!("Current password")}
                        <input
                            type="password"
                            autocomplete="current-password"
                            required
                            bind:value=current
                        />
                    </label>
                </ui::Show>
                <label>
                    {t!("New password")}
                    <input
                        type="password"
                        autocomplete="new-password"
                        minlength="8"
                        required
                        bind:value=new
                    />
                </label>
            </div>
            {ui::problem(failure)}
            <div class="buttons">
                <button class="button primary">{t!("Save")}</button>
            </div>
        </form>
    }
}

fn device_line(frame: Frame, device: Device, changed: Callback<()>) -> AnyView {
    let Device {
        id,
        person,
        browser,
        address,
        last_seen,
        current,
    } = device;
    // It is stored in English, as `Firefox on Linux`.
    let browser = match browser.split_once(verbatim(" on ")) {
        Some((browser, system)) => t!("{browser} on {system}", browser, system),
        None if browser.is_empty() => t!("A browser").to_owned(),
        None => browser,
    };
    let name = format!("{person}: {browser}");
    let label = t!("Sign out {name}", name);
    let title = t!("Sign out {name}?", name);
    let revoke = move |_| async move {
        revoke_device(id).await?;
        changed.try_run(());
        Ok(())
    };
    let confirm_revoke = move || {
        Dialog::new(title.clone(), t!("Sign out"), revoke)
            .text(t!("Its open tabs stop at once."))
            .destroys()
            .open(frame);
    };
    view! {
        <li class="device">
            <div class="spacer">
                {name} <p class="muted small">{address} " · " {ui::moment(frame, last_seen)}</p>
            </div>
            {if current {
                view! { <span class="chip">{t!("This one")}</span> }.into_any()
            } else {
                ui::icon_button(icons::LuLogOut, label, confirm_revoke)
            }}
        </li>
    }
    .into_any()
}
