//! Tries a profile's saved speech services, for its settings.

use stoa_model::ProfileName;

use super::{
    TICK_MS,
    api::Service,
    errors,
    microphone::Microphone,
    pauses::{Change, Pauses},
    speaker::{self, Speaker},
};
use crate::{api::Answer, browser, frame::Frame, i18n::t};

const LONGEST_TRIAL_MS: f64 = 8000.0;

/// Listens until a pause, and returns the words. `tell` is given each step.
pub async fn try_listening(
    frame: Frame,
    profile: &ProfileName,
    tell: impl Fn(&str),
) -> Answer<String> {
    let mut microphone = Microphone::open().await?;
    tell(t!("Listening. Say a few words."));
    let mut pauses = Pauses::default();
    let end = js_sys::Date::now() + LONGEST_TRIAL_MS;
    loop {
        let now = js_sys::Date::now();
        if now > end || pauses.hear(microphone.level()?, now, false) == Some(Change::Ended) {
            break;
        }
        browser::sleep(TICK_MS).await;
    }
    let recording = microphone.take().await?;
    drop(microphone);
    tell(t!("Transcribing."));
    let words = Service::of(frame, profile).transcribe(&recording).await?;
    if words.is_empty() {
        return Err(errors::nothing_heard().into());
    }
    Ok(words)
}

pub async fn try_speaking(frame: Frame, profile: &ProfileName) -> Answer<()> {
    speaker::unlock();
    let mut speaker = Speaker::new(Some(Service::of(frame, profile)));
    speaker.add(vec![t!(
        "This is the voice of the profile {profile}.",
        profile
    )]);
    while speaker.is_busy() {
        speaker.tick().await?;
        browser::sleep(TICK_MS).await;
    }
    Ok(())
}
