//! The bar above the composer, which shows what the microphone and the loudspeaker are doing.

use leptos::{ev, prelude::*, task::spawn_local};
use stoa_model::SpeechDirection;

use super::{TICK_MS, browser_warning, session::Session, speaker};
use crate::{
    browser,
    chat::Thread,
    composer::{Draft, VoiceTask},
    i18n::t,
    ui::{self, icons},
};

/// A second press sooner than this is half of a double click.
const DOUBLE_CLICK_MS: f64 = 600.0;

#[derive(Clone, Default, PartialEq)]
pub enum Status {
    #[default]
    Starting,
    /// The profile has no service. The flag says whether this browser has its own.
    Offer(SpeechDirection, bool),
    /// With the seconds so far.
    Dictating(u32),
    Transcribing,
    Reading,
    Listening,
    Working,
    Speaking,
    Asked,
    Problem {
        message: String,
        /// The address of the recording that is kept.
        recording: Option<String>,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Press {
    /// The bar's main button, whatever that is now.
    Yes,
    Discard,
    /// The bar was closed.
    Cancel,
    /// Its page was left, or another task has begun.
    Leave,
}

/// What the bar and its task share. It outlives the page, as the task may.
#[derive(Clone, Default)]
pub struct Controls {
    status: ArcRwSignal<Status>,
    press: ArcRwSignal<Option<Press>>,
    pub level: ArcRwSignal<f32>,
    pub uses_browser: ArcRwSignal<bool>,
}

impl Controls {
    pub fn show(&self, status: Status) {
        if *self.status.read_untracked() != status {
            self.status.set(status);
        }
    }

    pub fn is_closed(&self) -> bool {
        matches!(
            self.press.get_untracked(),
            Some(Press::Cancel | Press::Leave)
        )
    }

    /// The last press, once. That the bar is closed is given every time.
    pub fn take_press(&self) -> Option<Press> {
        let press = self.press.get_untracked();
        if !self.is_closed() {
            self.press.set(None);
        }
        press
    }

    /// Shows a status until something is pressed.
    pub async fn ask(&self, status: Status) -> Press {
        self.take_press();
        self.show(status);
        loop {
            match self.take_press() {
                Some(press) => return press,
                None => browser::sleep(TICK_MS).await,
            }
        }
    }

    fn set_press(&self, press: Press) {
        if !self.is_closed() {
            self.press.set(Some(press));
        }
    }

    fn button(&self, class: &'static str, label: &'static str, press: Press) -> AnyView {
        let controls = self.clone();
        ui::button(class, label, move || {
            speaker::unlock();
            controls.set_press(press);
        })
    }
}

pub fn bar(draft: Draft, thread: Option<Thread>, task: VoiceTask) -> AnyView {
    let controls = Controls::default();
    let closing = match task {
        VoiceTask::Dictate => t!("Cancel dictating"),
        VoiceTask::Talk | VoiceTask::TalkOn => t!("End talking"),
        VoiceTask::Read(_) => t!("Stop reading"),
    };
    let is_dictation = task == VoiceTask::Dictate;
    spawn_local(Session::run(draft, thread, controls.clone(), task));
    let own = StoredValue::new(controls.clone());
    let close = move || {
        own.read_value().set_press(Press::Cancel);
        draft.voice.set(None);
    };
    let is_dictating = move || {
        matches!(
            *own.read_value().status.read_untracked(),
            Status::Dictating(_)
        )
    };
    // Unlike closing, it throws no dictation away.
    let finish = move || {
        let status = own.read_value().status.get_untracked();
        match status {
            Status::Dictating(_) => own.read_value().set_press(Press::Yes),
            Status::Transcribing if is_dictation => {}
            _ => close(),
        }
    };
    let opened = js_sys::Date::now();
    let on_second_press = move |_: &(), _: Option<&()>, _| {
        if js_sys::Date::now() - opened > DOUBLE_CLICK_MS {
            finish();
        }
    };
    Effect::watch(move || draft.voice_again.track(), on_second_press, false);
    let escape = window_event_listener(ev::keydown, move |event| {
        let is_for_other = event.default_prevented()
            || browser::is_composing(&event)
            || !browser::elements("dialog[open]").is_empty();
        if event.key() == "Escape" && !is_for_other {
            finish();
        }
    });
    // The browser asks before it drops a recording that is under way.
    let unload = window_event_listener(ev::beforeunload, move |event| {
        if is_dictating() {
            event.prevent_default();
        }
    });
    // A tap anywhere stops the voice.
    let tap = window_event_listener(ev::pointerdown, move |_| {
        let controls = own.read_value();
        if *controls.status.read_untracked() == Status::Speaking {
            controls.set_press(Press::Yes);
        }
    });
    let status = RwSignal::from(controls.status.clone());
    let level = RwSignal::from(controls.level.clone());
    let uses_browser = RwSignal::from(controls.uses_browser.clone());
    on_cleanup(move || {
        tap.remove();
        escape.remove();
        unload.remove();
        controls.set_press(Press::Leave);
    });
    // The seconds change alone, so that Done keeps the focus.
    let shown = Memo::new(move |_| match status.get() {
        Status::Dictating(_) => Status::Dictating(0),
        other => other,
    });
    let clock = move || match status.get() {
        Status::Dictating(seconds) => Some(format!("{}:{:02}", seconds / 60, seconds % 60)),
        _ => None,
    };
    let is_listening = move || {
        use Status::*;
        matches!(shown.get(), Dictating(_) | Listening | Working | Speaking)
    };
    let meter = move || format!("--level: {:.2}", (level.get() * 8.0).sqrt().min(1.0));
    let has_problem = move || matches!(shown.get(), Status::Problem { .. });
    view! {
        <section class="docked voice" class:has-problem=has_problem aria-label=t!("Voice")>
            <span class="voice-level" style=meter hidden=move || !is_listening()></span>
            <p role="status">
                {move || words(draft, shown.get())}
                <span class="muted small" hidden=move || !uses_browser.get() || has_problem()>
                    {t!("With this browser's own speech")}
                </span>
            </p>
            <span class="muted">{clock}</span>
            <div class="buttons">{move || buttons(draft, &own.read_value(), shown.get())}</div>
            {ui::icon_button(icons::LuX, closing, close)}
        </section>
    }
    .into_any()
}

fn words(draft: Draft, status: Status) -> String {
    let words = match status {
        Status::Starting => t!("Starting" as state),
        Status::Dictating(_) | Status::Listening => t!("Listening"),
        Status::Transcribing => t!("Transcribing"),
        Status::Reading => t!("Reading aloud"),
        Status::Working => t!("The agent is working"),
        Status::Speaking => t!("Speaking"),
        Status::Asked => t!("Answer on the screen"),
        Status::Problem { message, recording } => {
            return match recording {
                Some(_) => t!(
                    "{problem} The recording is kept in this browser.",
                    problem = message
                ),
                None => message,
            };
        }
        Status::Offer(direction, is_possible) => {
            let profile = draft.profile();
            let lack = match direction {
                SpeechDirection::Stt => t!(
                    "The profile {profile} has no service for speech to text.",
                    profile
                ),
                SpeechDirection::Tts => t!(
                    "The profile {profile} has no service for text to speech.",
                    profile
                ),
            };
            let offer = match is_possible {
                true => t!(
                    "This browser has its own. {warning}",
                    warning = browser_warning(direction)
                ),
                false => t!("Nor has this browser.").to_owned(),
            };
            return format!("{lack} {offer}");
        }
    };
    words.to_owned()
}

fn buttons(draft: Draft, controls: &Controls, status: Status) -> Vec<AnyView> {
    let main = |label| controls.button("button primary", label, Press::Yes);
    match status {
        Status::Dictating(_) => vec![main(t!("Done"))],
        Status::Speaking => vec![controls.button("button", t!("Stop speaking"), Press::Yes)],
        Status::Offer(_, is_possible) => {
            let href = draft.frame.settings_href(&draft.profile()) + "?section=Speech";
            let link = view! {
                <a class="button needs-manage" href=href>
                    {t!("Set up speech")}
                </a>
            };
            let accept =
                is_possible.then(|| controls.button("button", t!("Use the browser's"), Press::Yes));
            [link.into_any()].into_iter().chain(accept).collect()
        }
        Status::Problem { recording, .. } => {
            let mut buttons = vec![main(t!("Try again"))];
            if let Some(url) = recording {
                let save = view! {
                    <a class="button" href=url download="recording">
                        {t!("Save")}
                    </a>
                };
                buttons.extend([
                    save.into_any(),
                    controls.button("button", t!("Discard"), Press::Discard),
                ]);
            }
            buttons
        }
        _ => Vec::new(),
    }
}
