//! Speaks sentences in order. The next is fetched while one plays.

use std::collections::VecDeque;

use futures::channel::oneshot;
use leptos::{prelude::window, task::spawn_local};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, HtmlAudioElement, SpeechSynthesisUtterance, Url};

use super::{api::Service, errors};
use crate::{api::Answer, i18n::verbatim};

const NOT_ALLOWED: &str = verbatim("NotAllowedError");

thread_local! {
    /// There is one, because Safari lets only an element that a tap has touched play later.
    static PLAYER: Option<HtmlAudioElement> = HtmlAudioElement::new().ok();
}

/// Call it from a tap.
pub fn unlock() {
    PLAYER.with(|player| {
        player
            .iter()
            .filter(|player| player.paused())
            .for_each(|player| player.load())
    });
}

pub struct Speaker {
    /// Without one, the browser's own voice speaks.
    service: Option<Service>,
    waiting: VecDeque<String>,
    next: Option<oneshot::Receiver<Answer<Blob>>>,
    playing: Option<Playing>,
}

/// Dropping it ends the sound.
enum Playing {
    Sound(HtmlAudioElement, String),
    /// The browser says how it has ended.
    Utterance(SpeechSynthesisUtterance, oneshot::Receiver<JsValue>),
}

impl Speaker {
    pub fn new(service: Option<Service>) -> Self {
        Self {
            service,
            waiting: VecDeque::new(),
            next: None,
            playing: None,
        }
    }

    pub fn add(&mut self, sentences: Vec<String>) {
        self.waiting.extend(sentences);
    }

    pub fn has_enough(&self) -> bool {
        !self.waiting.is_empty()
    }

    pub fn is_busy(&self) -> bool {
        self.has_enough() || self.next.is_some() || self.playing.is_some()
    }

    pub fn hush(&mut self) {
        *self = Self::new(self.service.take());
    }

    /// Goes on to the next sentence, if it is time.
    pub async fn tick(&mut self) -> Answer<()> {
        if let Some(playing) = &mut self.playing
            && playing.has_ended()?
        {
            self.playing = None;
        }
        let Some(service) = self.service.clone() else {
            if self.playing.is_none()
                && let Some(sentence) = self.waiting.pop_front()
            {
                let uttered = Playing::utter(&sentence);
                self.playing = Some(uttered.map_err(|_| errors::browser_cannot_speak())?);
            }
            return Ok(());
        };
        if self.playing.is_none()
            && let Some(Ok(Some(sound))) = self.next.as_mut().map(oneshot::Receiver::try_recv)
        {
            self.next = None;
            self.playing = Some(Playing::play(&sound?).await.map_err(explain)?);
        }
        if self.next.is_none()
            && let Some(sentence) = self.waiting.pop_front()
        {
            let (sender, receiver) = oneshot::channel();
            self.next = Some(receiver);
            // Nobody waits for it after a hush.
            spawn_local(async move { drop(sender.send(service.speak(&sentence).await)) });
        }
        Ok(())
    }
}

impl Playing {
    async fn play(sound: &Blob) -> Result<Self, JsValue> {
        let player = PLAYER.with(Clone::clone).ok_or(JsValue::NULL)?;
        let url = Url::create_object_url_with_blob(sound)?;
        player.set_src(&url);
        let started = player.play()?;
        let playing = Self::Sound(player, url);
        JsFuture::from(started).await?;
        Ok(playing)
    }

    fn utter(sentence: &str) -> Result<Self, JsValue> {
        let utterance = SpeechSynthesisUtterance::new_with_text(sentence)?;
        let ended = js_sys::Promise::new(&mut |done, _| {
            utterance.set_onend(Some(&done));
            utterance.set_onerror(Some(&done));
        });
        let (sender, receiver) = oneshot::channel();
        spawn_local(
            async move { drop(sender.send(JsFuture::from(ended).await.unwrap_or_default())) },
        );
        window().speech_synthesis()?.speak(&utterance);
        Ok(Self::Utterance(utterance, receiver))
    }

    fn has_ended(&mut self) -> Answer<bool> {
        let event = match self {
            Self::Sound(player, _) => return Ok(player.paused() || player.ended()),
            Self::Utterance(_, ended) => ended.try_recv().ok().flatten(),
        };
        let error = event.as_ref().map(|event| errors::field_of(event, "error"));
        match error.as_deref() {
            None => Ok(false),
            Some("" | "canceled" | "interrupted") => Ok(true),
            Some("not-allowed") => Err(errors::sound_refused().into()),
            Some(_) => Err(errors::browser_cannot_speak().into()),
        }
    }
}

impl Drop for Playing {
    fn drop(&mut self) {
        // Nothing is lost if a sound that has ended cannot be stopped.
        match self {
            Self::Sound(player, url) => {
                // Another task may have taken the player over.
                if player.src() == *url {
                    player.pause().ok();
                    player.remove_attribute("src").ok();
                }
                Url::revoke_object_url(url).ok();
            }
            Self::Utterance(utterance, _) => {
                utterance.set_onerror(None);
                window().speech_synthesis().map(|voice| voice.cancel()).ok();
            }
        }
    }
}

fn explain(thrown: JsValue) -> stoa_model::Error {
    match errors::field_of(&thrown, "name").as_str() {
        NOT_ALLOWED => errors::sound_refused(),
        _ => errors::sound_not_played(errors::field_of(&thrown, "message")),
    }
}
