//! One task of the voice bar, from its first question to its end.

use leptos::prelude::*;
use stoa_model::{ConversationId, ProfileName, SpeechDirection, TakenBack};

use super::{
    TICK_MS, allow_browser, allows_browser,
    api::{Service, read_speech},
    bar::{Controls, Press, Status},
    ears::{Ears, Heard},
    errors,
    kept::Kept,
    recognition, reply,
    speaker::Speaker,
};
use crate::{
    api::{Answer, Failure},
    browser,
    chat::Thread,
    composer::{Draft, VoiceTask},
    i18n::{self, t},
};

/// It stays well within what a provider takes.
const LONGEST_DICTATION_MS: f64 = 600_000.0;

pub struct Session {
    pub draft: Draft,
    pub thread: Option<Thread>,
    pub controls: Controls,
    profile: ProfileName,
    /// Where the words go if the page is left.
    conversation: Option<ConversationId>,
    service: Service,
    kept: Kept,
}

impl Session {
    pub async fn run(draft: Draft, thread: Option<Thread>, controls: Controls, task: VoiceTask) {
        let profile = draft.profile();
        let conversation = draft.conversation.get_untracked();
        let mut session = Self {
            kept: Kept::open(&profile, conversation.as_ref()).await,
            service: Service::of(draft.frame, &profile),
            draft,
            thread,
            controls,
            profile,
            conversation,
        };
        if matches!(task, VoiceTask::Read(_)) {
            session.kept.recording = None;
        }
        let waits = session.kept.recording.as_ref();
        let mut problem = waits.map(|_| errors::recording_waits().into());
        let mut speaks_all = task == VoiceTask::TalkOn;
        while session.settle(problem).await {
            problem = match &task {
                VoiceTask::Dictate => session.dictate().await.err(),
                VoiceTask::Talk | VoiceTask::TalkOn => {
                    session.talk(std::mem::take(&mut speaks_all)).await.err()
                }
                VoiceTask::Read(blocks) => session.read(blocks).await.err(),
            };
            if problem.is_none() {
                break;
            }
        }
        if !session.controls.is_closed() {
            draft.voice.set(None);
        }
    }

    /// Shows a problem until the person has decided. Returns whether to go on.
    async fn settle(&mut self, problem: Option<Failure>) -> bool {
        let Some(problem) = problem else {
            return !self.controls.is_closed();
        };
        let recording = self.kept.recording.as_ref();
        if self.controls.is_closed() && recording.is_some() {
            let kept = t!("The recording is kept. Press Dictate in its conversation to try again.");
            self.draft.frame.tell(format!("{} {kept}", problem.message));
        }
        let url = recording.and_then(|blob| web_sys::Url::create_object_url_with_blob(blob).ok());
        let status = Status::Problem {
            message: problem.message.clone(),
            recording: url.clone(),
        };
        let press = self.controls.ask(status).await;
        if let Some(url) = url {
            // It fails only for an address that is none.
            web_sys::Url::revoke_object_url(&url).ok();
        }
        if press == Press::Discard {
            self.kept.set(None).await;
        }
        press == Press::Yes
    }

    /// For each direction, whether the profile has a service. Where it has none, the person is asked
    /// before the browser's is used. `None` if they close the bar.
    pub async fn services<const N: usize>(
        &self,
        directions: [SpeechDirection; N],
    ) -> Answer<Option<[bool; N]>> {
        self.controls.show(Status::Starting);
        let providers = read_speech(self.profile.clone()).await?;
        let has_service = |direction| match direction {
            SpeechDirection::Stt => providers.stt.is_some(),
            SpeechDirection::Tts => providers.tts.is_some(),
        };
        for direction in directions.into_iter().filter(|each| !has_service(*each)) {
            let is_possible = direction == SpeechDirection::Tts || recognition::is_available();
            if !is_possible || !allows_browser(direction) {
                let offer = Status::Offer(direction, is_possible);
                if self.controls.ask(offer).await != Press::Yes {
                    return Ok(None);
                }
                allow_browser(direction, true);
            }
            self.controls.uses_browser.set(true);
        }
        self.controls.show(Status::Starting);
        Ok((!self.controls.is_closed()).then(|| directions.map(has_service)))
    }

    pub fn speaker(&self, has_service: bool) -> Speaker {
        Speaker::new(has_service.then(|| self.service.clone()))
    }

    /// The recording that is to be tried again.
    pub fn waiting(&self) -> Option<Heard> {
        self.kept.recording.clone().map(Heard::Recording)
    }

    /// The words of what was heard. A recording is kept until they have come.
    pub async fn words(&mut self, heard: Heard) -> Answer<String> {
        let recording = match heard {
            Heard::Words(words) => return Ok(words),
            Heard::Recording(recording) => recording,
        };
        self.controls.show(Status::Transcribing);
        self.kept.set(Some(recording.clone())).await;
        let words = self.service.transcribe(&recording).await?;
        self.kept.set(None).await;
        Ok(words)
    }

    /// Adds words to the end of the draft, or to the stored one if the page has been left.
    pub fn write(&self, words: String) {
        if self.draft.text.is_disposed() {
            let message = TakenBack {
                text: words,
                attachments: Vec::new(),
            };
            let conversation = self.conversation.as_ref();
            return self
                .draft
                .outbox
                .put_back(&self.profile, conversation, message);
        }
        self.draft.write(|typed| {
            let needs_space = typed.ends_with(|last: char| !last.is_whitespace());
            format!("{typed}{}{words}", if needs_space { " " } else { "" })
        });
    }

    async fn dictate(&mut self) -> Answer<()> {
        let heard = match self.waiting() {
            Some(heard) => Some(heard),
            None => self.record().await?,
        };
        let Some(heard) = heard else { return Ok(()) };
        let words = self.words(heard).await?;
        if self.controls.take_press() == Some(Press::Cancel) {
            return Ok(());
        }
        if words.is_empty() {
            return Err(errors::nothing_heard().into());
        }
        self.write(words);
        Ok(())
    }

    /// Listens until Done. Only Cancel throws it away: leaving the page does not.
    async fn record(&mut self) -> Answer<Option<Heard>> {
        let Some([has_service]) = self.services([SpeechDirection::Stt]).await? else {
            return Ok(None);
        };
        let mut ears = Ears::open(has_service).await?;
        if self.controls.is_closed() {
            return Ok(None);
        }
        let start = js_sys::Date::now();
        loop {
            let passed = js_sys::Date::now() - start;
            self.controls
                .show(Status::Dictating((passed / 1000.0) as u32));
            if let Some(conversation) = self.draft.conversation.try_get_untracked() {
                self.conversation = conversation;
            }
            match (self.controls.take_press(), ears.level()) {
                (Some(Press::Cancel), _) => return Ok(None),
                (None, Ok(level)) if passed < LONGEST_DICTATION_MS => {
                    self.controls.level.set(level)
                }
                (_, Err(error)) => {
                    return match ears.take().await? {
                        Heard::Words(words) if words.is_empty() => Err(error.into()),
                        until_then => Ok(Some(until_then)),
                    };
                }
                _ => return Ok(Some(ears.take().await?)),
            }
            browser::sleep(TICK_MS).await;
        }
    }

    async fn read(&mut self, blocks: &[String]) -> Answer<()> {
        let sentences = reply::sentences(blocks);
        if sentences.is_empty() {
            self.draft
                .frame
                .tell(i18n::message(&errors::nothing_to_read()));
            return Ok(());
        }
        let Some([has_service]) = self.services([SpeechDirection::Tts]).await? else {
            return Ok(());
        };
        let mut speaker = self.speaker(has_service);
        speaker.add(sentences);
        self.controls.show(Status::Reading);
        while speaker.is_busy() && self.controls.take_press().is_none() {
            speaker.tick().await?;
            browser::sleep(TICK_MS).await;
        }
        Ok(())
    }
}
