//! The keys that open one profile's OpenAI-compatible API.

use leptos::{ev::SubmitEvent, prelude::*};
use stoa_model::{ApiKey, ProfileName, Topic};

#[cfg(feature = "ssr")]
use crate::api::scope;
use crate::{
    accounts::{Secret, Subject},
    api::{Failure, endpoint},
    frame::Frame,
    i18n::{rich, t},
    socket,
    ui::{self, Dialog, icons},
};

/// The profile's keys for `/v1`, without their secrets.
#[endpoint("list_api_keys")]
pub async fn list_api_keys(profile: ProfileName) -> Result<Vec<ApiKey>, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::channels::api::keys(&scope).await?)
}

/// Returns the key, this once.
#[endpoint("create_api_key")]
async fn create_api_key(profile: ProfileName, name: String) -> Result<String, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::channels::api::create_key(&scope, name).await?)
}

/// Ends a key for `/v1`.
#[endpoint("revoke_api_key")]
async fn revoke_api_key(profile: ProfileName, id: i64) -> Result<(), Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::channels::api::revoke_key(&scope, id).await?)
}

#[component]
pub fn ApiKeys(profile: ProfileName, first: Vec<ApiKey>) -> impl IntoView {
    let frame = Frame::get();
    let keys = RwSignal::new(first);
    let address = RwSignal::new(frame.profile_href(&profile, "/v1"));
    let profile = StoredValue::new(profile);
    let name = RwSignal::new(String::new());
    let busy = RwSignal::new(false);
    Effect::new(move || {
        let origin = location().origin().unwrap_or_default();
        address.update(|path| path.insert_str(0, &origin));
    });
    socket::on_change(
        move |changed, topic| *changed == profile.get_value() && topic == Topic::Profile,
        move || async move { frame.refresh(keys, list_api_keys(profile.get_value()).await) },
    );
    let create = move |event: SubmitEvent| {
        event.prevent_default();
        let typed = name.get_untracked();
        let profile = profile.get_value();
        busy.set(true);
        frame.act(async move {
            let created = create_api_key(profile.clone(), typed.clone()).await;
            busy.set(false);
            let key = Secret {
                subject: Subject::KeysOf(profile),
                caption: caption(&typed),
                value: created?,
            };
            key.show();
            // The next name may have been begun meanwhile.
            if name.try_get_untracked() == Some(typed) {
                name.set(String::new());
            }
            Ok(())
        });
    };
    let line = move |key| key_line(frame, profile, keys, key);
    view! {
        <form class="card form" aria-label=t!("API") on:submit=create>
            <header>
                <h2>{t!("OpenAI-compatible API")}</h2>
            </header>
            <p class="muted small">
                {rich!(
                    "Give a client the address {address} and a key. A key opens this profile \
                     alone, with all of its tools.",
                    address = view! { <code>{address}</code> },
                )}
            </p>
            <ul class="lines">
                <ui::For each=move || keys.get() key=|key| key.id children=line />
            </ul>
            {Subject::KeysOf(profile.get_value()).banners(frame)}
            <div class="buttons">
                <input
                    aria-label=t!("What the key is for")
                    placeholder=t!("What the key is for")
                    required
                    bind:value=name
                />
                <button class="button" disabled=busy>
                    {t!("Make a key")}
                </button>
            </div>
        </form>
    }
}

fn caption(name: &str) -> String {
    let name = name.trim();
    t!("Copy the key for {name} now. It is not shown again:", name)
}

fn key_line(
    frame: Frame,
    profile: StoredValue<ProfileName>,
    keys: RwSignal<Vec<ApiKey>>,
    key: ApiKey,
) -> impl IntoView {
    let label = t!("Revoke {name}", name = key.name);
    let title = t!("Revoke {name}?", name = key.name);
    let name = StoredValue::new(key.name.clone());
    let revoke = move |_| {
        let name = name.get_value();
        let profile = profile.get_value();
        // A banner knows its key by name alone.
        let namesakes =
            keys.with_untracked(|keys| keys.iter().filter(|key| key.name == name).count());
        async move {
            revoke_api_key(profile.clone(), key.id).await?;
            if namesakes == 1 {
                let subject = Subject::KeysOf(profile);
                let caption = caption(&name);
                Secret::dismiss(|secret| secret.subject == subject && secret.caption == caption);
            }
            Ok(())
        }
    };
    let confirm_revoke = move || {
        Dialog::new(title.clone(), t!("Revoke"), revoke)
            .text(t!("Whatever uses it is refused from now on."))
            .destroys()
            .open(frame);
    };
    view! {
        <li>
            <span class="cut">{key.name}</span>
            <span class="aside">{ui::moment(frame, key.created_at)}</span>
            {ui::icon_button(icons::LuTrash2, label, confirm_revoke)}
        </li>
    }
}
