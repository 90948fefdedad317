//! The server's side of speech. Sound goes by routes of its own, and not as JSON.

use stoa_model::{ProfileName, SpeechForm, SpeechProviders, Transcription};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::Blob;

#[cfg(feature = "ssr")]
use crate::api::scope;
use crate::{
    api::{Answer, Failure, endpoint},
    browser,
    frame::Frame,
};

/// The speech providers that the profile's config names.
#[endpoint("read_speech")]
pub async fn read_speech(profile: ProfileName) -> Result<SpeechProviders, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::speech::providers(&scope).await?)
}

/// The services that Hermes knows for each direction. `save_settings` chooses one.
#[endpoint("read_speech_forms")]
pub async fn read_speech_forms(profile: ProfileName) -> Result<Vec<SpeechForm>, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::speech::forms(&scope).await?)
}

/// The speech routes of one profile.
#[derive(Clone)]
pub struct Service(String);

impl Service {
    pub fn of(frame: Frame, profile: &ProfileName) -> Self {
        Self(frame.profile_href(profile, ""))
    }

    pub async fn transcribe(&self, recording: &Blob) -> Answer<String> {
        let href = format!("{}/transcribe", self.0);
        let Transcription { text } = browser::post_file(&href, recording).await?;
        Ok(text)
    }

    pub async fn speak(&self, text: &str) -> Answer<Blob> {
        let request = serde_json::json!({"text": text}).to_string();
        let response = browser::post(&format!("{}/speak", self.0), &request.into()).await?;
        let reading = response.blob().map_err(|_| Failure::offline())?;
        let sound = JsFuture::from(reading).await;
        Ok(sound.map_err(|_| Failure::offline())?.unchecked_into())
    }
}
