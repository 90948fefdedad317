//! A chat that has not begun.

use leptos::prelude::*;
use stoa_model::{Delivery, Environment, Error, Options, ProfileName};

use super::{LazyPart, ShowLazy, controls::ChatComposer, environment, notice::command_output};
use crate::{
    composer::{CommandOutput, Draft},
    frame::Frame,
    i18n::{self, Text, msg, t, verbatim},
    setup::OldHermes,
    ui::{self, TopBar, icons},
};

const INTRODUCTION: Text = msg!("It has this profile's memory, skills and keys, and no other's.");
const HINT: Text = msg!("Type / for commands, or @ for a file.");

/// A prompt of the demo's tour, and what it shows.
#[derive(Clone, Copy)]
pub struct TourStop {
    pub prompt: &'static str,
    shows: Text,
}

/// The prompts that the demo's scripted model has an answer for. It knows them only in English.
pub const TOUR: [TourStop; 5] = [
    TourStop {
        prompt: verbatim("Clear out the build folder"),
        shows: msg!("The agent runs a real command, once you allow it"),
    },
    TourStop {
        prompt: verbatim("What is on my list?"),
        shows: msg!("It makes a plan, and reads a file"),
    },
    TourStop {
        prompt: verbatim("Write me a summary"),
        shows: msg!("It asks you a question"),
    },
    TourStop {
        prompt: verbatim("Learn my weekly review"),
        shows: msg!("It writes a skill, and you review the diff"),
    },
    TourStop {
        prompt: verbatim("Chart the build times"),
        shows: msg!("It makes a table, a page and a diagram, which open in place"),
    },
];

/// An empty chat, or the first-run form if the profile has no model yet.
#[component]
pub fn NewChat(profile: ProfileName, show_lazy: ShowLazy) -> impl IntoView {
    let frame = Frame::get();
    let profile = StoredValue::new(profile);
    let needs_model = Memo::new(move |_| {
        frame.card(&profile.get_value()).map(|card| {
            card.model.is_none() && card.problem.is_none() && card.access >= ui::Access::Manage
        })
    });
    move || {
        let profile = profile.get_value();
        match needs_model.get() {
            None => ui::failed_page(Error::no_profile(&profile).into(), None),
            Some(true) => show_lazy(LazyPart::FirstRun(profile)),
            Some(false) => view! { <Welcome profile show_lazy /> }.into_any(),
        }
    }
}

#[component]
fn Welcome(profile: ProfileName, show_lazy: ShowLazy) -> impl IntoView {
    let frame = Frame::get();
    let draft = Draft::new(frame, profile.clone(), None, Options::default());
    let greeting = t!("A new chat in {profile}", profile);
    let is_demo = frame.overview.with_untracked(|overview| overview.demo);
    let outputs = move || {
        draft
            .outputs
            .get()
            .into_iter()
            .map(|CommandOutput { command, output }| command_output(command, output))
            .collect_view()
    };
    let environment = environment::load(draft, None);
    let is_blank = move || draft.outputs.with(Vec::is_empty);
    view! {
        <div class="chat" class:blank=is_blank>
            <TopBar title=t!("New chat") profile />
            <div class="reading">
                <div class="scroller from-end" tabindex="0">
                    <div class="column">
                        <div class="welcome">
                            <h2>{greeting}</h2>
                            <p class="muted">{i18n::text(INTRODUCTION)}</p>
                            <p class="muted needs-chat">{i18n::text(HINT)}</p>
                            <OldHermes />
                        </div>
                        <div role="log" aria-label=t!("Transcript")>
                            {outputs}
                        </div>
                    </div>
                </div>
            </div>
            <div class="foot column">
                <ChatComposer draft environment show_lazy />
            </div>
            <div class="suggestions column">
                {is_demo.then(|| tour(draft))} {move || recent_projects(draft, environment.get()?)}
            </div>
        </div>
    }
}

/// The directories of the latest conversations, unless this one is all there is.
fn recent_projects(draft: Draft, environment: Environment) -> Option<AnyView> {
    let Environment { cwd, recent, .. } = environment;
    if recent.iter().all(|path| *path == cwd) {
        return None;
    }
    let project = |path: String| {
        let name = ui::file_name(&path).to_owned();
        let chosen = Some(path.clone());
        view! {
            <button
                class="item"
                aria-pressed=(path == cwd).to_string()
                on:click=move |_| draft.cwd.set(chosen.clone())
            >
                {ui::icon(icons::LuFolder)}
                <span class="verb">{name}</span>
                <span class="cut muted small" dir="ltr">
                    {path.clone()}
                </span>
            </button>
        }
    };
    let list = view! {
        <p class="label">{t!("Recent projects")}</p>
        <div class="projects">{recent.into_iter().map(project).collect_view()}</div>
    };
    Some(list.into_any())
}

fn tour(draft: Draft) -> AnyView {
    let stop = move |TourStop { prompt, shows }| {
        let start = move |_| {
            draft.text.set(prompt.to_owned());
            draft.send(Delivery::Queue);
        };
        view! {
            <button class="card" on:click=start>
                <strong lang="en" dir="auto">
                    {prompt}
                </strong>
                <span class="muted small">{i18n::text(shows)}</span>
            </button>
        }
    };
    view! {
        <p class="label">
            {t!("A short tour. The agent and its tools are real; the model's words are scripted.")}
        </p>
        <div class="tour">{TOUR.map(stop).collect_view()}</div>
    }
    .into_any()
}
