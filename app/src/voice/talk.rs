//! Talking hands-free: listens, sends at a pause, and speaks the reply as it streams.
//!
//! What is said is only ever a message. It is no command, and while the agent waits for an approval
//! or an answer, nothing is listened to.

use std::pin::pin;

use futures::future::{Either, select};
use leptos::prelude::*;
use stoa_model::{Delivery, SpeechDirection};

use super::{
    TICK_MS,
    bar::{Press, Status},
    ears::{Ears, Heard},
    pauses::{Change, Pauses},
    reply::Replies,
    session::Session,
};
use crate::{api::Answer, browser, i18n::t};

impl Session {
    /// With `speaks_all`, the replies that are there already are spoken too.
    pub async fn talk(&mut self, speaks_all: bool) -> Answer<()> {
        let both = [SpeechDirection::Stt, SpeechDirection::Tts];
        let Some([has_stt, has_tts]) = self.services(both).await? else {
            return Ok(());
        };
        let mut replies = match self.thread {
            Some(thread) if !speaks_all => Replies::from_now_on(thread),
            _ => Replies::default(),
        };
        if let Some(heard) = self.waiting() {
            self.send(heard).await?;
        }
        let mut ears = Ears::open(has_stt).await?;
        let mut speaker = self.speaker(has_tts);
        let mut pauses = Pauses::default();
        let mut was_asked = false;
        let mut was_deaf = false;
        loop {
            match self.controls.take_press() {
                Some(Press::Cancel | Press::Leave) => return Ok(()),
                Some(_) => {
                    speaker.hush();
                    replies.mute();
                }
                None => {}
            }
            let is_asked = self.is_asked();
            if let Some(thread) = self.thread
                && !pauses.is_in_speech()
                && !speaker.has_enough()
            {
                speaker.add(replies.new_sentences(thread));
            }
            if is_asked && !was_asked {
                speaker.add(vec![
                    t!("The agent needs your answer on the screen.").to_owned(),
                ]);
            }
            was_asked = is_asked;
            // The browser's own recognition would hear the reply, and a new chat has to begin first.
            let is_sending = self.draft.outbox.has_unsent_of(self.draft);
            let is_beginning = is_sending && self.thread.is_none();
            let is_deaf = is_asked || is_beginning || !has_stt && speaker.is_busy();
            self.controls.show(match self.thread {
                _ if is_asked => Status::Asked,
                _ if speaker.is_busy() => Status::Speaking,
                _ if pauses.is_in_speech() => Status::Listening,
                Some(thread) if thread.running.get_untracked() => Status::Working,
                _ if is_sending => Status::Working,
                _ => Status::Listening,
            });
            let level = ears.level()?;
            let level = if is_deaf { 0.0 } else { level };
            self.controls.level.set(level);
            if std::mem::replace(&mut was_deaf, is_deaf) && !is_deaf {
                ears.take().await?;
                pauses.reset();
            }
            match pauses.hear(level, js_sys::Date::now(), speaker.is_busy()) {
                Some(Change::Began) if speaker.is_busy() => {
                    speaker.hush();
                    replies.mute();
                }
                Some(Change::Ended) => {
                    self.send_and_listen(&mut ears, &mut pauses).await?;
                }
                Some(Change::Silence) => drop(ears.take().await?),
                _ => {}
            }
            if self.controls.is_closed() {
                return Ok(());
            }
            speaker.tick().await?;
            browser::sleep(TICK_MS).await;
        }
    }

    fn is_asked(&self) -> bool {
        let activity = self.thread.map(|thread| thread.activity.read_untracked());
        activity.is_some_and(|activity| !activity.asks.is_empty())
    }

    /// Sends what was said. The person may go on speaking meanwhile, and may have finished again.
    async fn send_and_listen(&mut self, ears: &mut Ears, pauses: &mut Pauses) -> Answer<()> {
        let mut has_ended = true;
        while std::mem::take(&mut has_ended) && !self.controls.is_closed() {
            let mut sending = pin!(self.send(ears.take().await?));
            loop {
                let tick = pin!(browser::sleep(TICK_MS));
                if let Either::Left((sent, _)) = select(&mut sending, tick).await {
                    break sent?;
                }
                // A microphone that has failed is reported once this has been sent.
                let level = ears.level().unwrap_or_default();
                has_ended |= pauses.hear(level, js_sys::Date::now(), false) == Some(Change::Ended);
            }
        }
        Ok(())
    }

    /// Words that can no longer be sent at once are left in the draft.
    async fn send(&mut self, heard: Heard) -> Answer<()> {
        let words = self.words(heard).await?;
        let words = words.trim_start_matches(['/', ' ']).to_owned();
        if words.is_empty() {
            return Ok(());
        }
        if self.controls.is_closed() || self.is_asked() {
            self.write(words);
        } else {
            self.draft.send_other(words, Vec::new(), Delivery::Queue);
        }
        Ok(())
    }
}
