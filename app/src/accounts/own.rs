//! A person's password, and the devices that are signed in.

use leptos::{ev::SubmitEvent, prelude::*, task::spawn_local};
use stoa_model::{Account, Device, Topic};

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
    let show = move |(), first: Account| {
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
                    "You have no profile yet. The owner of this Stoa can give you one."
                </p>
            </ui::Show>
            <crate::preferences::Preferences />
            {if is_fixed {
                fixed_password_note()
            } else {
                view! { <Password account changed /> }.into_any()
            }}
            <section class="card" aria-label="Devices">
                <header>
                    <h2>"Signed-in devices"</h2>
                </header>
                <ul class="lines">{devices}</ul>
            </section>
        }
        .into_any()
    };
    view! {
        <TopBar title=format!("Account: {}", frame.person()) />
        <div class="page">
            <div class="column stack">
                {ui::loaded(|| Ok(()), |()| read_account(), show, ui::failed)}
            </div>
        </div>
    }
}

fn fixed_password_note() -> AnyView {
    view! { <p class="muted">"Your password comes from STOA_PASSWORD. Change it there."</p> }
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
            if let Err(error) = saved.await {
                failure.set(Some(error.message.clone()));
                return;
            }
            current.set(String::new());
            new.set(String::new());
            frame.tell("Saved. Your other devices are signed out.");
            changed.try_run(());
            failure.set(None);
        });
    };
    view! {
        <form class="card form" aria-label="Password" on:submit=save>
            <header>
                <h2>"Password"</h2>
            </header>
            <input hidden autocomplete="username" value=frame.person() />
            <div class="side-by-side">
                <ui::Show when=move || account.with(|account| account.has_password)>
                    <label>
                        "Current password"
                        <input
                            type="password"
                            autocomplete="current-password"
                            required
                            bind:value=current
                        />
                    </label>
                </ui::Show>
                <label>
                    "New password"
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
                <button class="button primary">"Save"</button>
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
    let browser = if browser.is_empty() {
        "A browser"
    } else {
        &browser
    };
    let name = format!("{person}: {browser}");
    let label = format!("Sign out {name}");
    let title = format!("Sign out {name}?");
    let revoke = move |_| async move {
        revoke_device(id).await?;
        changed.try_run(());
        Ok(())
    };
    let confirm_revoke = move || {
        Dialog::new(title.clone(), "Sign out", revoke)
            .text("Its open tabs stop at once.")
            .destroys()
            .open(frame);
    };
    view! {
        <li class="device">
            <div class="spacer">
                {name} <p class="muted small">{address} " · " {ui::moment(frame, last_seen)}</p>
            </div>
            {if current {
                view! { <span class="chip">"This one"</span> }.into_any()
            } else {
                ui::icon_button(icons::LuLogOut, label, confirm_revoke)
            }}
        </li>
    }
    .into_any()
}
