//! The browser's own speech to text.

use std::{cell::RefCell, rc::Rc};

use js_sys::{Array, Date, Function, Reflect};
use leptos::prelude::window;
use stoa_model::Result;
use wasm_bindgen::prelude::*;

use super::errors;
use crate::i18n::verbatim;

/// The browser reports words in bursts, so the person counts as speaking for this long after one.
const BURST_MS: f64 = 600.0;

#[wasm_bindgen]
extern "C" {
    type Recogniser;
    #[wasm_bindgen(method, catch)]
    fn start(this: &Recogniser) -> Result<(), JsValue>;
    #[wasm_bindgen(method)]
    fn abort(this: &Recogniser);
}

#[derive(Default)]
struct Heard {
    /// From the rounds that the browser has ended by itself, as it does after a silence.
    earlier: String,
    words: String,
    changed_at: f64,
    has_ended: bool,
    error: Option<String>,
}

pub struct Recognition {
    recogniser: Recogniser,
    heard: Rc<RefCell<Heard>>,
    _listener: Closure<dyn Fn(JsValue)>,
}

const HANDLERS: [&str; 3] = ["onresult", "onerror", "onend"];

fn constructor() -> Option<Function> {
    let named = |name: &str| Reflect::get(&window(), &name.into()).ok()?.dyn_into().ok();
    named(verbatim("SpeechRecognition")).or_else(|| named("webkitSpeechRecognition"))
}

pub fn is_available() -> bool {
    constructor().is_some()
}

impl Recognition {
    pub fn open() -> Result<Self> {
        let constructor = constructor().ok_or_else(errors::browser_cannot_listen)?;
        Self::with(&constructor).map_err(explain)
    }

    fn with(constructor: &Function) -> Result<Self, JsValue> {
        let recogniser: Recogniser =
            Reflect::construct(constructor, &Array::new())?.unchecked_into();
        let heard = Rc::<RefCell<Heard>>::default();
        let shared = heard.clone();
        let listener =
            Closure::<dyn Fn(JsValue)>::new(move |event| shared.borrow_mut().note(&event));
        let language = window().navigator().language().unwrap_or_default();
        Reflect::set(&recogniser, &"lang".into(), &language.into())?;
        for option in ["continuous", "interimResults"] {
            Reflect::set(&recogniser, &option.into(), &true.into())?;
        }
        for handler in HANDLERS {
            Reflect::set(&recogniser, &handler.into(), listener.as_ref())?;
        }
        recogniser.start()?;
        Ok(Self {
            recogniser,
            heard,
            _listener: listener,
        })
    }

    /// The browser gives no level, so it is that of speech while words come.
    pub fn level(&self) -> Result<f32> {
        let mut heard = self.heard.borrow_mut();
        match heard.error.as_deref() {
            None | Some("no-speech" | "aborted") => {}
            Some("not-allowed") => return Err(errors::microphone_refused()),
            Some("audio-capture") => return Err(errors::microphone_missing()),
            Some(cause) => return Err(errors::browser_listening_failed(cause)),
        }
        let is_speaking = Date::now() - heard.changed_at < BURST_MS;
        let has_ended = std::mem::take(&mut heard.has_ended);
        drop(heard);
        if has_ended {
            self.recogniser.start().map_err(explain)?;
        }
        Ok(if is_speaking { 0.2 } else { 0.0 })
    }

    /// The words since the last take. The browser then begins anew.
    pub fn take(&self) -> String {
        let heard = self.heard.take();
        if heard.has_ended {
            self.heard.borrow_mut().has_ended = true;
        } else if !heard.words.is_empty() {
            self.recogniser.abort();
        }
        format!("{}{}", heard.earlier, heard.words)
            .trim()
            .to_owned()
    }
}

impl Heard {
    fn note(&mut self, event: &JsValue) {
        match errors::field_of(event, "type").as_str() {
            "result" => {
                self.words = words_of(event).unwrap_or_default();
                self.changed_at = Date::now();
            }
            "error" => self.error = Some(errors::field_of(event, "error")),
            _ => {
                self.earlier += &format!("{} ", std::mem::take(&mut self.words));
                self.has_ended = true;
            }
        }
    }
}

fn words_of(event: &JsValue) -> Option<String> {
    let results = Array::from(&Reflect::get(event, &"results".into()).ok()?);
    let likeliest = |result: JsValue| {
        let first = Reflect::get_u32(&result, 0).ok()?;
        Reflect::get(&first, &"transcript".into()).ok()?.as_string()
    };
    results.iter().map(likeliest).collect()
}

impl Drop for Recognition {
    fn drop(&mut self) {
        for handler in HANDLERS {
            // Only something that is no object refuses.
            Reflect::set(&self.recogniser, &handler.into(), &JsValue::NULL).ok();
        }
        self.recogniser.abort();
    }
}

fn explain(thrown: JsValue) -> stoa_model::Error {
    errors::browser_listening_failed(errors::field_of(&thrown, "message"))
}
