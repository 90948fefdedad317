//! The browser's own services. Call these from effects and event handlers only, which never run on
//! the server.

use leptos::prelude::*;
use leptos_router::location::Url;
use serde::{Serialize, de::DeserializeOwned};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, Element, Event, File, FileList, Headers, RequestInit, Response, Storage};

use crate::{
    api::{Answer, Failure},
    errors, i18n, json,
};

/// Reports the failure of a call into the browser, in its console.
pub trait Logged {
    /// Logs a failure, with what was lost by it.
    fn or_log(self, lost: &str);
}

impl Logged for Result<(), JsValue> {
    fn or_log(self, lost: &str) {
        if let Err(cause) = self {
            web_sys::console::warn_3(&i18n::verbatim("Stoa lost").into(), &lost.into(), &cause);
        }
    }
}

/// What the names of the signed-in person's stored values begin with.
static PREFIX: std::sync::OnceLock<String> = std::sync::OnceLock::new();

/// Keeps what is stored from now on apart for this person. People may share a browser, and one's
/// unsent message must not go out as another's.
pub fn keep_storage_for(person: &str) {
    PREFIX.get_or_init(|| {
        if person == stoa_model::OWNER {
            "stoa:".to_owned()
        } else {
            format!("stoa@{person}:")
        }
    });
}

pub fn prefix() -> &'static str {
    PREFIX.get().map_or("", String::as_str)
}

/// The browser's local storage. A private window may have none, and then nothing is kept.
pub fn storage() -> Option<Storage> {
    window().local_storage().ok().flatten()
}

pub fn stored<Value: DeserializeOwned>(name: &str) -> Option<Value> {
    let json = storage()?.get_item(&format!("{}{name}", prefix())).ok()??;
    json::parse(&json).ok()
}

/// Stores a value as JSON, or with `None` removes it.
pub fn store<Value: Serialize>(name: &str, value: Option<&Value>) {
    let Some(storage) = storage() else { return };
    let name = format!("{}{name}", prefix());
    let written = match value.and_then(|value| serde_json::to_string(value).ok()) {
        Some(json) => storage.set_item(&name, &json),
        None => storage.remove_item(&name),
    };
    written.or_log(&name);
}

/// The names of the stored values that begin with `start`.
pub fn stored_names(start: &str) -> Vec<String> {
    let Some(storage) = storage() else {
        return Vec::new();
    };
    let mut names = Vec::new();
    for index in 0..storage.length().unwrap_or_default() {
        if let Ok(Some(key)) = storage.key(index)
            && let Some(name) = key.strip_prefix(prefix())
            && name.starts_with(start)
        {
            names.push(name.to_owned());
        }
    }
    names
}

/// Makes a unique key for a message. Later keys sort after earlier ones.
pub fn new_key() -> String {
    let random = || (js_sys::Math::random() * 2f64.powi(48)) as u64;
    format!(
        "{:012x}-{:012x}{:012x}",
        js_sys::Date::now() as u64,
        random(),
        random()
    )
}

pub async fn sleep(milliseconds: i32) {
    let mut start = |done, _| {
        window()
            .set_timeout_with_callback_and_timeout_and_arguments_0(&done, milliseconds)
            .map(drop)
            .or_log("a timer");
    };
    // Nothing rejects this promise.
    JsFuture::from(js_sys::Promise::new(&mut start)).await.ok();
}

/// Waits until the next frame has been painted. In a hidden tab, that is when it is shown again.
pub async fn after_paint() {
    let mut start = |done, _| {
        window()
            .request_animation_frame(&done)
            .map(drop)
            .or_log("a frame");
    };
    // Nothing rejects this promise.
    JsFuture::from(js_sys::Promise::new(&mut start)).await.ok();
    sleep(0).await;
}

pub async fn post_file<Reply: DeserializeOwned>(href: &str, file: &Blob) -> Answer<Reply> {
    let reply = text_of(&post(href, file).await?).await?;
    json::parse(&reply).map_err(|_| Failure::offline())
}

pub async fn post(href: &str, body: &JsValue) -> Answer<Response> {
    let request = RequestInit::new();
    request.set_method("POST");
    request.set_body(body);
    fetch(href, &request).await
}

pub async fn get_text(href: &str) -> Answer<String> {
    text_of(&fetch(href, &RequestInit::new()).await?).await
}

/// Fetches one of the app's own files. It adds no header, so a preloaded one is used.
#[cfg(not(feature = "ssr"))]
pub async fn get_asset(href: &str) -> Answer<String> {
    text_of(&send(href, &RequestInit::new()).await?).await
}

/// Sends a request. A refusal comes back as the failure that its body describes.
async fn fetch(href: &str, request: &RequestInit) -> Answer<Response> {
    if let (Some(tag), Ok(headers)) = (i18n::tag_for_server(), Headers::new()) {
        headers
            .set(i18n::LOCALE_HEADER, &tag)
            .or_log("the page's language");
        request.set_headers(&headers);
    }
    send(href, request).await
}

async fn send(href: &str, request: &RequestInit) -> Answer<Response> {
    let sent = JsFuture::from(window().fetch_with_str_and_init(href, request)).await;
    let response: Response = sent.map_err(|_| Failure::offline())?.unchecked_into();
    if response.ok() {
        return Ok(response);
    }
    Err(json::parse(&text_of(&response).await?).unwrap_or_else(|_| Failure::offline()))
}

async fn text_of(response: &Response) -> Answer<String> {
    let reading = response.text().map_err(|_| Failure::offline())?;
    let body = JsFuture::from(reading).await.ok();
    body.and_then(|body| body.as_string())
        .ok_or_else(Failure::offline)
}

pub fn files(list: Option<FileList>) -> Vec<File> {
    let Some(list) = list else { return Vec::new() };
    (0..list.length())
        .filter_map(|index| list.item(index))
        .collect()
}

/// Takes the files out of a file input. That clears it, so the same file can be chosen again.
pub fn chosen_files(event: &Event) -> Vec<File> {
    let input: web_sys::HtmlInputElement = event_target(event);
    let chosen = files(input.files());
    input.set_value("");
    chosen
}

pub async fn copy(text: String) -> Answer<()> {
    if window().is_secure_context() {
        let written = window().navigator().clipboard().write_text(&text);
        if JsFuture::from(written).await.is_ok() {
            return Ok(());
        }
    }
    Err(errors::clipboard_refused().into())
}

/// The element around an event's target that matches.
pub fn closest(event: &Event, selector: &str) -> Option<Element> {
    event
        .target()?
        .dyn_into::<Element>()
        .ok()?
        .closest(selector)
        .ok()?
}

pub fn elements(selector: &str) -> Vec<Element> {
    let Ok(found) = document().query_selector_all(selector) else {
        return Vec::new();
    };
    (0..found.length())
        .filter_map(|index| found.item(index)?.dyn_into().ok())
        .collect()
}

pub fn focus(element: &Element) {
    element
        .unchecked_ref::<web_sys::HtmlElement>()
        .focus()
        .or_log("the focus");
}

pub fn has_touch_keyboard() -> bool {
    matches(i18n::verbatim("(pointer: coarse)"))
}

pub fn matches(media: &str) -> bool {
    window()
        .match_media(media)
        .ok()
        .flatten()
        .is_some_and(|query| query.matches())
}

/// Scrolls an element into view, and no further than it must.
pub fn reveal(selector: &str) {
    let nearest = web_sys::ScrollIntoViewOptions::new();
    nearest.set_block(web_sys::ScrollLogicalPosition::Nearest);
    if let Some(element) = elements(selector).first() {
        element.scroll_into_view_with_scroll_into_view_options(&nearest);
    }
}

pub fn text_file(name: &str, text: &str) -> Option<File> {
    File::new_with_str_sequence(&js_sys::Array::of1(&text.into()), name).ok()
}

/// Listens at the document for as long as the calling effect or component lives.
pub fn on_document(event: &'static str, react: impl Fn() + 'static) {
    let listener = wasm_bindgen::closure::Closure::<dyn Fn()>::new(react);
    document()
        .add_event_listener_with_callback(event, listener.as_ref().unchecked_ref())
        .or_log("an event listener");
    let listener = StoredValue::new_local(listener);
    on_cleanup(move || {
        listener.try_with_value(|listener| {
            document()
                .remove_event_listener_with_callback(event, listener.as_ref().unchecked_ref())
                .or_log("the removal of an event listener")
        });
    });
}

/// Whether a key belongs to an input method. Safari ends a composition before the key that confirms
/// it arrives, and marks that key with code 229.
pub fn is_composing(event: &web_sys::KeyboardEvent) -> bool {
    event.is_composing() || event.key_code() == 229
}

pub fn set_tab_icon(hue: Option<u16>) {
    let colour = hue.map_or_else(
        || "oklch(0.5 0.02 70)".to_owned(),
        |hue| format!("oklch(0.56 0.13 {hue})"),
    );
    let svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 32 32'>\
         <rect width='32' height='32' rx='8' fill='{colour}'/>\
         <path d='M7 9h18M7 24h18M10 13v7M16 13v7M22 13v7' stroke='white' \
         stroke-width='2.5' stroke-linecap='round'/></svg>"
    );
    let href = format!("data:image/svg+xml,{}", Url::escape(&svg));
    for link in elements("link[rel=icon]") {
        link.set_attribute("href", &href).or_log("the tab's icon");
    }
}

/// The IANA name of the browser's time zone.
pub fn time_zone() -> String {
    let options = js_sys::Intl::DateTimeFormat::default().resolved_options();
    let zone = js_sys::Reflect::get(&options, &"timeZone".into());
    zone.ok()
        .and_then(|zone| zone.as_string())
        .unwrap_or_default()
}

/// The page's host, if it is one that no other device can reach.
pub fn loopback_host() -> Option<String> {
    let host = location().hostname().ok()?;
    (host == "localhost" || host == "[::1]" || host.starts_with("127.")).then_some(host)
}
