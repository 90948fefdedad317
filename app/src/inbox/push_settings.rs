//! What a person wants pushed, when, and to this browser or not. Each change is saved at once.

use std::sync::Arc;

use futures::lock::Mutex;
use leptos::{prelude::*, task::spawn_local};
use stoa_model::{ProfileName, PushPreferences, PushSetup, PushTopic, QuietHours};

use super::{notifications::NotifySwitch, push};
use crate::{
    api::{Answer, Failure, endpoint},
    browser,
    frame::Frame,
    i18n::{self, Text, msg, t},
    ui,
};

const TOPICS: [(PushTopic, Text); 5] = [
    (PushTopic::Asks, msg!("Approvals and questions")),
    (PushTopic::Problems, msg!("Failures and pauses")),
    (PushTopic::Finished, msg!("Finished work")),
    (PushTopic::Jobs, msg!("Jobs that deliver by push")),
    (PushTopic::Elsewhere, msg!("Replies on other channels")),
];

/// Sets what is pushed to the signed-in person, and when.
#[endpoint("save_push_preferences")]
async fn save_push_preferences(preferences: PushPreferences) -> Result<(), Failure> {
    Ok(stoa_engine::push::set_preferences(&crate::api::caller()?, preferences).await?)
}

#[component]
pub fn PushSettings() -> impl IntoView {
    let frame = Frame::get();
    let profiles = Memo::new(move |_| frame.profile_names());
    let show = move |_, setup: PushSetup| {
        let chosen = Chosen::new(frame, setup.preferences.clone());
        let names = setup
            .preferences
            .profiles
            .iter()
            .map(|each| each.profile.clone());
        let topics = names
            .map(|profile| topics_card(chosen, profile))
            .collect_view();
        view! {
            {browser_card(frame, setup)}
            {privacy_card(chosen)}
            <h2 class="label">{t!("What is pushed from each profile")}</h2>
            {topics}
        }
        .into_any()
    };
    ui::loaded(
        move || Ok(profiles.get()),
        |_| push::read_push(),
        show,
        ui::failed,
    )
}

/// The preferences as they are shown.
#[derive(Clone, Copy)]
struct Chosen {
    frame: Frame,
    shown: RwSignal<PushPreferences>,
    /// How many changes are yet to be saved.
    unsaved: StoredValue<usize>,
    /// Keeps saves in the order of the clicks.
    turn: StoredValue<Arc<Mutex<()>>>,
}

impl Chosen {
    fn new(frame: Frame, first: PushPreferences) -> Self {
        Self {
            frame,
            shown: RwSignal::new(first),
            unsaved: StoredValue::new(0),
            turn: StoredValue::default(),
        }
    }

    /// Makes the change to what the server has now, so that it undoes none from another tab.
    fn change(self, change: impl Fn(&mut PushPreferences) + 'static) {
        let before = self.shown.get_untracked();
        self.shown.update(&change);
        self.unsaved.update_value(|count| *count += 1);
        let turn = self.turn.get_value();
        self.frame.act(async move {
            let _turn = turn.lock().await;
            let save = async {
                let mut current = push::read_push().await?.preferences;
                change(&mut current);
                save_push_preferences(current.clone()).await?;
                Answer::Ok(current)
            };
            let saved = save.await;
            self.unsaved.try_update_value(|count| *count -= 1);
            if self.unsaved.try_get_value() == Some(0) {
                self.shown.set(saved.clone().unwrap_or(before));
            }
            saved.map(drop)
        });
    }
}

fn browser_card(frame: Frame, setup: PushSetup) -> AnyView {
    let endpoint = RwSignal::new(None::<String>);
    let known = setup.endpoints;
    Effect::new(move || {
        let known = known.clone();
        spawn_local(async move {
            endpoint.set(push::own_endpoint().await.filter(|own| known.contains(own)));
        });
    });
    let is_on = Signal::derive(move || endpoint.with(Option::is_some));
    let set = move |wanted: bool| {
        let public_key = setup.public_key.clone();
        frame.act(async move {
            if wanted {
                endpoint.set(Some(push::switch_on(public_key).await?));
            } else {
                push::switch_off().await?;
                endpoint.set(None);
            }
            Ok(())
        });
    };
    let test = move || {
        let sent = push::send_test_push(endpoint.get_untracked().unwrap_or_default());
        frame.act(async move {
            sent.await
                .map(|()| frame.tell(t!("Sent. It should appear in a moment.")))
        });
    };
    view! {
        <section class="card" aria-label=t!("This browser")>
            <header>
                <h2>{t!("This browser")}</h2>
            </header>
            {ui::switch(t!("Push to this browser"), is_on, set)}
            <p class="muted small">
                {t!(
                    "It works with every tab closed, for as long as you stay signed in here. Pushes go \
                 through your browser maker's service, which cannot read them."
                )}
            </p>
            <ui::Show when=is_on fallback=NotifySwitch>
                <div class="buttons">{ui::button("button", t!("Send a test"), test)}</div>
            </ui::Show>
        </section>
    }
    .into_any()
}

fn privacy_card(chosen: Chosen) -> AnyView {
    let shows_text = Signal::derive(move || chosen.shown.get().shows_text);
    let quiet = Memo::new(move |_| chosen.shown.get().quiet_hours);
    let has_quiet = Signal::derive(move || quiet.with(Option::is_some));
    let set_quiet = move |wanted: bool| {
        let night = QuietHours {
            from: "22:00".to_owned(),
            until: "07:00".to_owned(),
            zone: browser::time_zone(),
        };
        chosen.change(move |own| own.quiet_hours = wanted.then(|| night.clone()));
    };
    let time = move |label: &'static str, field: fn(&mut QuietHours) -> &mut String| {
        let shown = move || quiet.get().map(|mut hours| field(&mut hours).clone());
        let set = move |event| {
            let typed = event_target_value(&event);
            // It is empty while only half of a time has been typed.
            if let Some(mut hours) = quiet.get_untracked().filter(|_| !typed.is_empty()) {
                *field(&mut hours) = typed;
                hours.zone = browser::time_zone();
                chosen.change(move |own| own.quiet_hours = Some(hours.clone()));
            }
        };
        view! { <label>{label} <input type="time" prop:value=shown on:change=set /></label> }
    };
    let zone = move || quiet.get().map(|hours| hours.zone).unwrap_or_default();
    view! {
        <section class="card" aria-label=t!("All your browsers")>
            <header>
                <h2>{t!("All your browsers")}</h2>
            </header>
            {ui::switch(
                t!("Show text in notifications"),
                shows_text,
                move |on| chosen.change(move |own| own.shows_text = on),
            )}
            <p class="muted small">
                {t!(
                    "A lock screen may show it. Without it, a notification says only what kind of thing happened."
                )}
            </p>
            {ui::switch(t!("Quiet hours"), has_quiet, set_quiet)}
            <ui::Show when=has_quiet>
                <div class="fields">
                    {time(t!("From" as time), |hours| &mut hours.from)}
                    {time(t!("Until" as time), |hours| &mut hours.until)}
                </div>
                <p class="muted small">
                    {move || {
                        t!(
                            "In the time zone {zone}. What happens meanwhile waits in the inbox.",
                            zone = zone(),
                        )
                    }}
                </p>
            </ui::Show>
        </section>
    }
    .into_any()
}

fn topics_card(chosen: Chosen, profile: ProfileName) -> AnyView {
    let may_answer = untrack(|| chosen.frame.access(&profile)) >= ui::Access::Chat;
    let name = StoredValue::new(profile.clone());
    let choice = move |(topic, label): (PushTopic, Text)| {
        let is_on = Signal::derive(move || {
            let mut profiles = chosen.shown.get().profiles.into_iter();
            profiles.any(|each| each.profile == name.get_value() && each.topics.contains(&topic))
        });
        let toggle = move || {
            let profile = name.get_value();
            let is_wanted = !is_on.get_untracked();
            chosen.change(move |own| {
                for each in own
                    .profiles
                    .iter_mut()
                    .filter(|each| each.profile == profile)
                {
                    each.topics.retain(|other| *other != topic);
                    each.topics.extend(is_wanted.then_some(topic));
                }
            });
        };
        (may_answer || topic != PushTopic::Asks)
            .then(|| ui::checkbox(i18n::text(label), is_on, toggle))
    };
    view! {
        <section class="card" aria-label=t!("Pushes from {profile}", profile)>
            <header>
                <h2>{ui::profile_chip(chosen.frame, &profile)}</h2>
            </header>
            <div class="choices">{TOPICS.map(choice)}</div>
        </section>
    }
    .into_any()
}
