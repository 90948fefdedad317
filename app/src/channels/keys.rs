//! The keys that open one profile's OpenAI-compatible API.

use leptos::{ev::SubmitEvent, prelude::*, server_fn::codec::Json};
use stoa_model::{ApiKey, ProfileName, Topic};

#[cfg(feature = "ssr")]
use crate::api::{Access, scope};
use crate::{
    api::Failure,
    frame::Frame,
    socket,
    ui::{self, Dialog, icons},
};

#[server(endpoint = "list_api_keys", input = Json)]
pub async fn list_api_keys(profile: ProfileName) -> Result<Vec<ApiKey>, Failure> {
    Ok(scope(&profile, Access::Manage).await?.api_keys().await?)
}

/// Returns the key, this once.
#[server(endpoint = "create_api_key", input = Json)]
async fn create_api_key(profile: ProfileName, name: String) -> Result<String, Failure> {
    Ok(scope(&profile, Access::Manage)
        .await?
        .create_api_key(name)
        .await?)
}

#[server(endpoint = "revoke_api_key", input = Json)]
async fn revoke_api_key(profile: ProfileName, id: i64) -> Result<(), Failure> {
    Ok(scope(&profile, Access::Manage)
        .await?
        .revoke_api_key(id)
        .await?)
}

#[component]
pub fn ApiKeys(profile: ProfileName, first: Vec<ApiKey>) -> impl IntoView {
    let (frame, keys, address) = (
        Frame::get(),
        RwSignal::new(first),
        RwSignal::new(Frame::get().profile_href(&profile, "/v1")),
    );
    let (profile, name, made) = (
        StoredValue::new(profile),
        RwSignal::new(String::new()),
        RwSignal::new(None::<String>),
    );
    Effect::new(move || {
        address.update(|path| path.insert_str(0, &location().origin().unwrap_or_default()))
    });
    socket::on_change(
        move |changed, topic| *changed == profile.get_value() && topic == Topic::Profile,
        move || async move { frame.refresh(keys, list_api_keys(profile.get_value()).await) },
    );
    let create = move |event: SubmitEvent| {
        event.prevent_default();
        let created = create_api_key(profile.get_value(), name.get_untracked());
        frame.act(async move {
            made.set(Some(created.await?));
            name.set(String::new());
            Ok(())
        });
    };
    let line = move |ApiKey {
                         id,
                         name,
                         created_at,
                     }| {
        let (label, title) = (format!("Revoke {name}"), format!("Revoke {name}?"));
        let revoke = move || {
            let dialog = Dialog::new(title.clone(), "Revoke", move |_| {
                revoke_api_key(profile.get_value(), id)
            });
            dialog
                .text("Whatever uses it is refused from now on.")
                .destroys()
                .open(frame);
        };
        view! {
            <li>
                <span class="cut">{name}</span>
                <span class="aside">{ui::moment(frame, created_at)}</span>
                {ui::icon_button(icons::LuTrash2, label, revoke)}
            </li>
        }
    };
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
            {move || made.get().map(shown_once)}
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
