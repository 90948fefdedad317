//! A person's passkeys: the list, and adding one through the browser's authenticator.

use js_sys::{JSON, Object, Promise, Reflect};
use leptos::prelude::*;
use stoa_model::{PasskeyChallenge, PasskeyInfo, SignInWays};
use wasm_bindgen::prelude::{JsValue, wasm_bindgen};
use wasm_bindgen_futures::JsFuture;

use super::{
    errors,
    ways::{after_recent_sign_in, refreshing},
};
use crate::{
    api::{Answer, Failure, endpoint},
    frame::Frame,
    i18n::{t, verbatim},
    ui::{self, Dialog, icons},
};

/// Begins to add a passkey for `origin`. The caller must have signed in within ten minutes.
#[endpoint("begin_passkey")]
async fn begin_passkey(origin: String, name: String) -> Result<PasskeyChallenge, Failure> {
    Ok(crate::api::caller()?.begin_passkey(&origin, &name).await?)
}

/// Stores a new passkey. `answer` is the JSON of the credential that the browser has made.
#[endpoint("add_passkey")]
async fn add_passkey(token: String, answer: String) -> Result<(), Failure> {
    Ok(crate::api::caller()?.add_passkey(&token, &answer).await?)
}

/// Removes one of the caller's passkeys.
#[endpoint("remove_passkey")]
async fn remove_passkey(passkey: i64) -> Result<(), Failure> {
    Ok(crate::api::caller()?.remove_passkey(passkey).await?)
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_namespace = PublicKeyCredential, js_name = parseCreationOptionsFromJSON)]
    fn parse_options(json: &JsValue) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch, js_namespace = ["navigator", "credentials"])]
    fn create(options: &Object) -> Result<Promise, JsValue>;
}

/// Has the authenticator make a passkey, and returns its answer as JSON.
async fn make_passkey(options: &str) -> Result<String, JsValue> {
    let request = Object::new();
    Reflect::set(
        &request,
        &"publicKey".into(),
        &parse_options(&JSON::parse(options)?)?,
    )?;
    let credential = JsFuture::from(create(&request)?).await?;
    Ok(JSON::stringify(&credential)?.into())
}

/// Whether the browser can make a passkey at this address.
fn is_supported() -> bool {
    let property = |object: &JsValue, name: &str| Reflect::get(object, &name.into()).ok();
    let class = property(&window(), verbatim("PublicKeyCredential"));
    let parser = class.and_then(|class| property(&class, "parseCreationOptionsFromJSON"));
    let host = location().hostname().unwrap_or_default();
    let is_address = host.starts_with('[')
        || host
            .bytes()
            .all(|byte| byte == b'.' || byte.is_ascii_digit());
    parser.is_some_and(|parser| parser.is_function()) && !is_address
}

async fn begin(name: String) -> Answer<PasskeyChallenge> {
    begin_passkey(location().origin().unwrap_or_default(), name).await
}

fn ask_for_name(frame: Frame) {
    let add = move |name: String| async move {
        let challenge = begin(name).await?;
        let answer = make_passkey(&challenge.options).await;
        let answer = answer.map_err(|_| errors::passkey_not_made())?;
        refreshing(add_passkey(challenge.token, answer)).await
    };
    Dialog::new(t!("Add a passkey"), t!("Add"), add)
        .text(t!(
            "Your browser will ask for your fingerprint, face or PIN."
        ))
        .field(t!("A name for it"), t!("My passkey"))
        .open(frame);
}

pub fn card(frame: Frame, ways: RwSignal<SignInWays>) -> AnyView {
    let can_add = RwSignal::new(true);
    Effect::new(move || can_add.set(is_supported()));
    let add = move || {
        frame.act(async move {
            // A refusal should come before a name is typed.
            if after_recent_sign_in(frame, begin(t!("My passkey").to_owned()).await)?.is_some() {
                ask_for_name(frame);
            }
            Ok(())
        });
    };
    let about = move || {
        if can_add.get() {
            t!("A passkey signs you in with your fingerprint, face or PIN.")
        } else {
            t!(
                "To add a passkey, open Stoa in a current browser at localhost, or at a host name over HTTPS."
            )
        }
    };
    let line = move |passkey| passkey_line(frame, passkey);
    view! {
        <section class="card" aria-label=t!("Passkeys")>
            <header>
                <h2>{t!("Passkeys")}</h2>
                <span class="spacer"></span>
                {move || can_add.get().then(|| ui::button("button", t!("Add a passkey"), add))}
            </header>
            <p class="muted small">{about}</p>
            <ul class="lines">
                {move || ways.get().passkeys.into_iter().map(line).collect_view()}
            </ul>
        </section>
    }
    .into_any()
}

fn passkey_line(frame: Frame, passkey: PasskeyInfo) -> AnyView {
    let PasskeyInfo {
        id,
        name,
        origin,
        created_at,
        used_at,
    } = passkey;
    let title = t!("Remove {name}?", name);
    let confirm = move || {
        Dialog::new(title.clone(), t!("Remove"), move |_| {
            refreshing(remove_passkey(id))
        })
        .text(t!(
            "It will no longer sign you in. Devices that it has signed in stay so."
        ))
        .destroys()
        .open(frame);
    };
    let remove = ui::icon_button(icons::LuTrash2, t!("Remove {name}", name), confirm);
    let when = move || match used_at {
        Some(at) => t!("Last used: {time}", time = frame.clock.get().moment(at)),
        None => t!("Added: {time}", time = frame.clock.get().moment(created_at)),
    };
    view! {
        <li class="device">
            <div class="spacer">
                {name} <p class="muted small">
                    <bdi>{origin}</bdi>
                    " · "
                    {when}
                </p>
            </div>
            {remove}
        </li>
    }
    .into_any()
}
