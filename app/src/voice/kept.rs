//! Keeps a recording in the browser until it has been transcribed, through a reload too.

use leptos::prelude::window;
use stoa_model::{ConversationId, ProfileName};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, Cache, Response};

use crate::{
    browser::{self, Logged},
    frame::escape,
};

const CACHE: &str = "stoa-recordings";

/// The place for one conversation's recording.
pub struct Kept {
    address: String,
    pub recording: Option<Blob>,
}

impl Kept {
    pub async fn open(profile: &ProfileName, conversation: Option<&ConversationId>) -> Self {
        let id = conversation.map_or("", ConversationId::as_str);
        let name = escape(&format!("{}{profile}/{id}", browser::prefix()));
        let address = format!("/recording?{name}");
        let recording = read(&address).await.ok();
        Self { address, recording }
    }

    /// With `None`, it is forgotten.
    pub async fn set(&mut self, recording: Option<Blob>) {
        self.recording = recording;
        let written = write(&self.address, self.recording.as_ref()).await;
        written.or_log("the stored recording");
    }
}

async fn cache() -> Result<Cache, JsValue> {
    let caches = window().caches()?;
    // A page on plain HTTP has none.
    if caches.is_undefined() {
        return Err(JsValue::UNDEFINED);
    }
    Ok(JsFuture::from(caches.open(CACHE)).await?.unchecked_into())
}

async fn read(address: &str) -> Result<Blob, JsValue> {
    let found = JsFuture::from(cache().await?.match_with_str(address)).await?;
    let recording = JsFuture::from(found.dyn_into::<Response>()?.blob()?).await?;
    Ok(recording.unchecked_into())
}

async fn write(address: &str, recording: Option<&Blob>) -> Result<(), JsValue> {
    let cache = cache().await?;
    if recording.is_none() {
        return JsFuture::from(cache.delete_with_str(address))
            .await
            .map(drop);
    }
    let response = Response::new_with_opt_blob(recording)?;
    JsFuture::from(cache.put_with_str(address, &response))
        .await
        .map(drop)
}
