//! The services that turn speech into text, and text into speech.

use std::collections::BTreeMap;

use leptos::{ev::SubmitEvent, prelude::*};
use stoa_model::{SettingsEdit, SpeechDirection, SpeechForm};

use super::{Editing, Review};
use crate::{
    i18n::{self, Text, msg, t, verbatim},
    ui, voice,
};

pub fn section(editing: Editing) -> AnyView {
    let version = Memo::new(move |_| editing.settings.read().version.clone());
    let forms = ui::fetched(move || {
        version.with(|_| ());
        let is_readable = editing.settings.read_untracked().forms.is_some();
        let reading = is_readable.then(|| voice::read_speech_forms(editing.profile.get_value()));
        async move {
            match reading {
                Some(reading) => reading.await,
                None => Ok(Vec::new()),
            }
        }
    });
    let key = |form: &SpeechForm| format!("{:?}", form.direction);
    view! {
        <section class="card form" aria-label=t!("Speech") data-section=verbatim("Speech")>
            <header>
                <h2>{t!("Speech")}</h2>
                <span class="aside">{t!("For dictation, reading aloud and voice messages")}</span>
            </header>
            {ui::progress_of(forms)}
            {ui::keyed(move || ui::or_default(forms), key, move |each| form(editing, each))}
        </section>
    }
    .into_any()
}

fn title(direction: SpeechDirection) -> &'static str {
    match direction {
        SpeechDirection::Stt => t!("Speech to text"),
        SpeechDirection::Tts => t!("Text to speech"),
    }
}

fn form(editing: Editing, form: Memo<SpeechForm>) -> AnyView {
    let direction = form.get_untracked().direction;
    let saved = Memo::new(move |_| form.get().chosen.unwrap_or_default());
    let picked = RwSignal::new(None::<String>);
    let chosen = Signal::derive(move || picked.get().unwrap_or_else(|| saved.get()));
    let typed = RwSignal::new(BTreeMap::new());
    let service = Memo::new(move |_| {
        let mut services = form.get().services.into_iter();
        services.find(|service| service.id == chosen.get())
    });
    let options = move || {
        let services = form.get().services.into_iter();
        let none = (String::new(), t!("None" as service).to_owned());
        [none]
            .into_iter()
            .chain(services.map(|each| (each.id, i18n::if_known(&OWN_WORDS, &each.name))))
            .collect()
    };
    let pick = move |id| {
        picked.set(Some(id));
        typed.set(BTreeMap::new());
    };
    let fields = move || {
        let service = service.get()?;
        let fields = service.fields.into_iter().map(|field| {
            let label = i18n::if_known(&OWN_WORDS, &field.label);
            ui::variable_field(stoa_model::VariableField { label, ..field }, typed)
        });
        Some(view! {
            <p class="muted small" hidden=service.about.is_empty()>
                {i18n::if_known(&OWN_WORDS, &service.about)}
            </p>
            {fields.collect_view()}
        })
    };
    let is_edited = move || chosen.get() != saved.get() || !typed.read().is_empty();
    let result = RwSignal::new(None::<(&'static str, String)>);
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        let edit = SettingsEdit::Speech {
            direction,
            service: service.get_untracked().map(|service| service.id),
            values: typed.get_untracked(),
        };
        let review = Review {
            told: t!("Saved."),
            ..editing.review_of(edit)
        };
        review.begin(None, move || {
            typed.set(BTreeMap::new());
            result.set(None);
        });
    };
    Effect::new(move || {
        saved.with(|_| ());
        picked.set(None);
    });
    let test = move || test(editing, direction, result);
    let is_unset = move || chosen.read().is_empty();
    view! {
        <form class="form speech" aria-label=title(direction) on:submit=submit>
            {ui::select(title(direction), options, chosen, pick)}
            {fields}
            <ui::Show when=is_unset>{browser_switch(direction)}</ui::Show>
            <div class="buttons">
                <ui::Show when=is_edited>
                    <button class="button primary">{t!("Review" as verb)}</button>
                </ui::Show>
                <ui::Show when=move || {
                    !is_edited() && !is_unset()
                }>{ui::button("button", t!("Test" as verb), test)}</ui::Show>
            </div>
            {move || {
                result
                    .get()
                    .map(|(class, said)| {
                        view! {
                            <p class=class role="status">
                                {said}
                            </p>
                        }
                    })
            }}
        </form>
    }
    .into_any()
}

/// `result` takes a class and a text.
fn test(
    editing: Editing,
    direction: SpeechDirection,
    result: RwSignal<Option<(&'static str, String)>>,
) {
    let (frame, profile) = (editing.frame, editing.profile.get_value());
    let tell = move |step: &str| result.set(Some(("muted", step.to_owned())));
    frame.act(async move {
        let tried = match direction {
            SpeechDirection::Stt => {
                let heard = voice::try_listening(frame, &profile, tell).await;
                heard.map(|words| t!("It works, and heard: {words}", words))
            }
            SpeechDirection::Tts => {
                tell(t!("Speaking."));
                let spoken = voice::try_speaking(frame, &profile).await;
                spoken.map(|()| t!("It works, and has spoken a sentence.").to_owned())
            }
        };
        result.set(Some(match tried {
            Ok(said) => ("success", said),
            Err(failure) => ("problem", failure.message.clone()),
        }));
        Ok(())
    });
}

fn browser_switch(direction: SpeechDirection) -> AnyView {
    let is_on = RwSignal::new(voice::allows_browser(direction));
    let set = move |on| {
        voice::allow_browser(direction, on);
        is_on.set(on);
    };
    view! {
        {ui::switch(t!("Use this browser's own where a profile has none"), is_on.into(), set)}
        <p class="muted small">{voice::browser_warning(direction)}</p>
    }
    .into_any()
}

/// The labels that `stoa_admin/speech.py` adds to Hermes' own.
const OWN_WORDS: [Text; 7] = [
    msg!("Model"),
    msg!("Voice"),
    msg!("Base URL"),
    msg!("Language code. Leave it empty to detect the language"),
    msg!("Your own server"),
    msg!(
        "Any server with OpenAI's audio routes, on this machine or elsewhere. Its URL usually ends in /v1"
    ),
    msg!("Set up in config.yaml"),
];
