//! Where a skill came from, its earlier versions, and copying it to another profile.

use leptos::prelude::*;
use stoa_model::{Access, ProfileName, SkillHistory, SkillSource, SkillVersion};

use super::{Purpose, api, preview};
use crate::{
    frame::Frame,
    i18n::{rich, t},
    socket, ui,
};

/// `path` is the skill's.
pub fn history(profile: ProfileName, path: String) -> AnyView {
    let frame = Frame::get();
    let own = path.clone();
    let loaded = socket::fetched_for(profile.clone(), move |profile| {
        api::read_skill_history(profile, own.clone())
    });
    let skill = StoredValue::new((profile, path));
    let show = move |SkillHistory { origin, versions }| {
        let (profile, id) = skill.get_value();
        let update = move || {
            preview(
                frame,
                profile.clone(),
                SkillSource::Update(id.clone()),
                Purpose::Update,
            )
        };
        let origin = origin.map(|origin| {
            view! {
                <div class="buttons">
                    <span class="muted small cut">
                        {t!("From {origin}", origin = origin.trim_end_matches("#."))}
                    </span>
                    <span class="spacer"></span>
                    {ui::button("button needs-manage", t!("Check for an update"), update)}
                </div>
            }
        });
        let none = versions
            .is_empty()
            .then(|| view! { <p class="muted small">{t!("No earlier version yet.")}</p> });
        let lines = versions
            .into_iter()
            .map(|version| line(frame, skill, version));
        view! {
            {origin}
            {none}
            <ul class="lines">{lines.collect_view()}</ul>
        }
        .into_any()
    };
    view! {
        <section class="card" aria-label=t!("History")>
            <header>
                <h2>{t!("History")}</h2>
            </header>
            {ui::when_loaded(loaded, show)}
        </section>
        {move || copies(frame, skill)}
    }
    .into_any()
}

fn line(frame: Frame, skill: StoredValue<(ProfileName, String)>, version: SkillVersion) -> AnyView {
    let time = ui::moment(frame, version.replaced_at);
    let restore = move || {
        let (profile, id) = skill.get_value();
        preview(
            frame,
            profile,
            SkillSource::Version {
                id,
                version: version.id.clone(),
            },
            Purpose::Restore,
        );
    };
    view! {
        <li>
            <span class="version-time">{rich!("Replaced: {time}", time)}</span>
            <span class="muted small cut">{version.files.join(", ")}</span>
            <span class="spacer"></span>
            {ui::button("button needs-manage", t!("Compare and restore"), restore)}
        </li>
    }
    .into_any()
}

/// A button for each other profile that the person manages.
fn copies(frame: Frame, skill: StoredValue<(ProfileName, String)>) -> Option<AnyView> {
    let (profile, id) = skill.get_value();
    let mut others = frame.profile_names();
    others.retain(|other| *other != profile && frame.access(other) >= Access::Manage);
    let source = SkillSource::Profile { profile, id };
    let button = |other: &ProfileName| {
        let (other, source) = (other.clone(), source.clone());
        ui::button(
            "button",
            t!("Copy to {profile}", profile = other),
            move || preview(frame, other.clone(), source.clone(), Purpose::Install),
        )
    };
    let buttons = others.iter().map(button).collect_view();
    let card = view! {
        <section class="card" aria-label=t!("Copy to another profile")>
            <header>
                <h2>{t!("Copy to another profile")}</h2>
            </header>
            <div class="buttons">{buttons}</div>
        </section>
    };
    (!others.is_empty()).then(|| card.into_any())
}
