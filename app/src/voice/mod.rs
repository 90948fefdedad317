//! Dictation, reading aloud and talking hands-free.
//!
//! Each is one task, which looks at the microphone, the loudspeaker and its bar's buttons twenty
//! times a second. When it ends, dropping those lets go of the devices.

mod api;
mod bar;
mod ears;
mod errors;
mod kept;
mod microphone;
mod pauses;
mod recognition;
mod reply;
mod session;
mod speaker;
mod talk;
mod trial;

pub use api::read_speech_forms;
pub use bar::bar;
use stoa_model::SpeechDirection;
pub use trial::{try_listening, try_speaking};

use crate::{browser, i18n::t};

const TICK_MS: i32 = 50;

/// Whether the person lets this browser's own speech stand in, where a profile has none.
pub fn allows_browser(direction: SpeechDirection) -> bool {
    browser::stored::<String>(consent_name(direction)).is_some()
}

pub fn allow_browser(direction: SpeechDirection, is_allowed: bool) {
    let consent = is_allowed.then(|| "yes".to_owned());
    browser::store(consent_name(direction), consent.as_ref());
}

fn consent_name(direction: SpeechDirection) -> &'static str {
    match direction {
        SpeechDirection::Stt => "browser-stt",
        SpeechDirection::Tts => "browser-tts",
    }
}

/// Where the browser's own speech sends what it is given.
pub fn browser_warning(direction: SpeechDirection) -> &'static str {
    match direction {
        SpeechDirection::Stt => {
            t!("Chrome sends your voice to Google, Edge to Microsoft, and Safari to Apple.")
        }
        SpeechDirection::Tts => {
            t!(
                "Most voices run on this device. An online voice sends the text to the browser's maker."
            )
        }
    }
}
