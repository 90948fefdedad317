//! What can go wrong with the browser's sound. A function's name is its reason, and never changes.

use wasm_bindgen::JsValue;

stoa_model::errors! {
    Forbidden microphone_needs_https() =
        "A browser gives the microphone only to a page on HTTPS or on localhost.";
    Forbidden microphone_refused() =
        "The microphone is blocked. Allow it for this site in the browser, and try again.";
    Unavailable microphone_missing() = "No microphone was found. Connect one, and try again.";
    Unavailable microphone_failed(cause) = "The microphone cannot be used: {cause}.";
    Unavailable browser_cannot_listen() =
        "This browser has no speech to text. Choose a service in the profile's settings.";
    Unavailable browser_listening_failed(cause) =
        "The browser's speech to text failed: {cause}. Choose a service in the profile's settings.";
    Unavailable browser_cannot_speak() =
        "This browser has no voice. Choose a service in the profile's settings.";
    Forbidden sound_refused() = "The browser plays sound only after a tap. Press Try again.";
    Unavailable sound_not_played(cause) = "The browser cannot play that sound: {cause}.";
    Invalid nothing_heard() = "No words were heard. Check the microphone, and try again.";
    Invalid nothing_to_read() = "That reply has no words to read. Code is left out.";
    Conflict recording_waits() = "A recording from before has not been transcribed.";
}

/// A field of something that the browser has thrown, such as its `name`.
pub fn field_of(thrown: &JsValue, name: &str) -> String {
    let field = js_sys::Reflect::get(thrown, &name.into()).ok();
    let text = field
        .and_then(|field| field.as_string())
        .unwrap_or_default();
    text.trim_end_matches('.').to_owned()
}
