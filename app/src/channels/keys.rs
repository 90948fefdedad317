//! The keys that open one profile's OpenAI-compatible API.

use leptos::{ev::SubmitEvent, prelude::*, server_fn::codec::Json};
use stoa_model::{ApiKey, ProfileName, Topic};

#[cfg(feature = "ssr")]
use crate::api::scope;
use crate::{
    api::Failure,
    frame::Frame,
    socket,
    ui::{self, Dialog, icons},
};

#[server(endpoint = "list_api_keys", input = Json)]
pub async fn list_api_keys(profile: ProfileName) -> Result<Vec<ApiKey>, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::channels::api::keys(&scope).await?)
}

/// Returns the key, this once.
#[server(endpoint = "create_api_key", input = Json)]
async fn create_api_key(profile: ProfileName, name: String) -> Result<String, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::channels::api::create_key(&scope, name).await?)
}

#[server(endpoint = "revoke_api_key", input = Json)]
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
    let new_key = RwSignal::new(None::<String>);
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
        let created = create_api_key(profile.get_value(), name.get_untracked());
        frame.act(async move {
            new_key.set(Some(created.await?));
            name.set(String::new());
            Ok(())
        });
    };
    let line = move |key| key_line(frame, profile, key);
    let shown_once = move |key: String| {
        view! {
            <div class="success banner" role="status">
                <span>"Copy it now. It is not shown again: " <code>{key.clone()}</code></span>
                {ui::button("button", "Copy", move || frame.copy(key.clone()))}
            </div>
        }
    };
    view! {
        <form class="card form" aria-label="API" on:submit=create>
            <header>
                <h2>"OpenAI-compatible API"</h2>
            </header>
            <p class="muted small">
                "Give a client the address " <code>{address}</code>
                " and a key. A key opens this profile alone, with all of its tools."
            </p>
            <ul class="lines">
                <For each=move || keys.get() key=|key| key.id children=line />
            </ul>
            {move || new_key.get().map(shown_once)}
            <div class="buttons">
                <input
                    aria-label="What the key is for"
                    placeholder="What the key is for"
                    required
                    bind:value=name
                />
                <button class="button">"Make a key"</button>
            </div>
        </form>
    }
}

fn key_line(frame: Frame, profile: StoredValue<ProfileName>, key: ApiKey) -> impl IntoView {
    let label = format!("Revoke {}", key.name);
    let title = format!("Revoke {}?", key.name);
    let revoke = move |_| revoke_api_key(profile.get_value(), key.id);
    let confirm_revoke = move || {
        Dialog::new(title.clone(), "Revoke", revoke)
            .text("Whatever uses it is refused from now on.")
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
