//! The card that finds skills: in Hermes' hub, a repository, a folder or an archive.

use leptos::{ev::SubmitEvent, prelude::*};
use stoa_model::{HubSkill, ProfileName, SkillOffer, SkillSource};

use super::{Purpose, api, ask, preview};
use crate::{
    api::Answer,
    browser,
    frame::{Frame, escape},
    i18n::t,
    ui::{self, icons},
};

#[derive(Clone)]
enum Found {
    Nothing,
    Looking,
    InHub(Vec<HubSkill>),
    Offers(Vec<SkillOffer>),
    Failed(String),
}

#[derive(Clone, Copy)]
struct Finder {
    frame: Frame,
    profile: StoredValue<ProfileName>,
    found: RwSignal<Found>,
}

/// Whether what was typed is a repository or a path, and not words to search for.
fn is_location(typed: &str) -> bool {
    typed.contains("://") || typed.starts_with(['/', '~']) || typed.starts_with("git@")
}

impl Finder {
    /// A single skill that was named is shown at once.
    fn look(self, looking: impl Future<Output = Answer<Found>> + 'static) {
        let profile = self.profile.get_value();
        self.found.set(Found::Looking);
        self.frame.act(async move {
            let found = looking
                .await
                .unwrap_or_else(|failure| Found::Failed(failure.message.clone()));
            if let Found::Offers(offers) = &found
                && let [only] = &offers[..]
                && !self.found.is_disposed()
            {
                ask(self.frame, profile, only.clone(), Purpose::Install);
                self.found.set(Found::Nothing);
            } else {
                self.found.set(found);
            }
            Ok(())
        });
    }

    fn find(self, typed: String) {
        let profile = self.profile.get_value();
        self.look(async move {
            if is_location(&typed) {
                api::preview_skills(profile, SkillSource::Location(typed))
                    .await
                    .map(Found::Offers)
            } else {
                api::search_skill_hub(profile, typed)
                    .await
                    .map(Found::InHub)
            }
        });
    }

    fn upload(self, file: web_sys::File) {
        let address = format!("/skills/upload?name={}", escape(&file.name()));
        let href = self.frame.profile_href(&self.profile.get_value(), &address);
        self.look(async move { browser::post_file(&href, &file).await.map(Found::Offers) });
    }

    fn results(self) -> AnyView {
        let frame = self.frame;
        let lines = match self.found.get() {
            Found::Nothing => return ().into_any(),
            Found::Looking => return ui::spinner(),
            Found::Failed(cause) => return ui::problem(Signal::stored(Some(cause))),
            Found::InHub(skills) if skills.is_empty() => {
                let text = t!("The hub has nothing for that, or could not be reached.");
                return view! {
                    <p class="muted" role="status">
                        {text}
                    </p>
                }
                .into_any();
            }
            Found::InHub(skills) => Vec::from_iter(skills.into_iter().map(|skill| {
                let about = format!("{} ({})", skill.description, skill.id);
                let source = SkillSource::Hub(skill.id);
                line(skill.name, about, move || {
                    preview(
                        frame,
                        self.profile.get_value(),
                        source.clone(),
                        Purpose::Install,
                    )
                })
            })),
            Found::Offers(offers) => Vec::from_iter(offers.into_iter().map(|offer| {
                let (name, origin) = (offer.name.clone(), offer.origin.clone());
                line(name, origin, move || {
                    ask(
                        frame,
                        self.profile.get_value(),
                        offer.clone(),
                        Purpose::Install,
                    )
                })
            })),
        };
        view! { <ul class="lines bounded">{lines}</ul> }.into_any()
    }
}

fn line(name: String, about: String, show: impl Fn() + 'static) -> AnyView {
    view! {
        <li class="wraps">
            <strong class="cut">{name}</strong>
            <span class="spacer"></span>
            {ui::button("button", t!("Preview" as verb), show)}
            <p class="muted small">{about}</p>
        </li>
    }
    .into_any()
}

#[component]
pub fn InstallSkill(profile: ProfileName, is_open: RwSignal<bool>) -> impl IntoView {
    let finder = Finder {
        frame: Frame::get(),
        profile: StoredValue::new(profile),
        found: RwSignal::new(Found::Nothing),
    };
    let typed = RwSignal::new(String::new());
    let find = move |event: SubmitEvent| {
        event.prevent_default();
        finder.find(typed.get_untracked().trim().to_owned());
    };
    let (pick, input) = ui::file_picker(".zip,.skill,.tar,.gz,.tgz", move |files| {
        typed.set(String::new());
        files.into_iter().for_each(|file| finder.upload(file));
    });
    view! {
        <form class="card form" aria-label=t!("Install a skill") on:submit=find>
            <header>
                <h2>{t!("Install a skill")}</h2>
                <span class="spacer"></span>
                {ui::icon_button(icons::LuX, t!("Close"), move || is_open.set(false))}
            </header>
            <p class="muted small">
                {t!(
                    "Search Hermes' hub, or give a git repository's URL or a path on the server. You see \
                 the files before anything is installed."
                )}
            </p>
            <div class="buttons">
                <input
                    aria-label=t!("Words, URL or path")
                    placeholder=t!("Words, URL or path")
                    autocapitalize="off"
                    dir="auto"
                    required
                    bind:value=typed
                />
                <button class="button primary">{t!("Find")}</button>
                {ui::button("button", t!("Upload an archive"), pick)}
                {input}
            </div>
            {move || finder.results()}
        </form>
    }
}
