//! All of a profile's skills, by category.

use leptos::prelude::*;
use stoa_model::Skill;

use super::{
    Page,
    deleted::{DeletedSkills, LeftoverDrafts},
    new::NewSkill,
    offers::InstallSkill,
};
use crate::{
    editor::Thing,
    i18n::t,
    ui::{self, TopBar, icons},
};

#[component]
pub fn SkillList(page: Page) -> impl IntoView {
    let query = RwSignal::new(String::new());
    let creating = RwSignal::new(false);
    let installing = RwSignal::new(false);
    Effect::new(move || {
        let is_new_skill = |thing: &Thing| matches!(thing, Thing::NewSkill(_));
        if page.drafts.get().iter().any(is_new_skill) {
            creating.set(true);
        }
    });
    let skills = Memo::new(move |_| {
        let mut skills = page.loaded.get().skills;
        skills.sort_by(|a, b| (&a.category, &a.name).cmp(&(&b.category, &b.name)));
        skills
    });
    let list = move || {
        let mut found = skills.get();
        if found.is_empty() {
            return ui::empty(
                icons::LuBookOpen,
                t!("No skills yet"),
                t!(
                    "A skill is a page of instructions. Install one, write one, or ask the agent to."
                ),
            );
        }
        let query = query.get();
        found.retain(|skill| skill.matches(&query));
        if found.is_empty() {
            return ui::empty(
                icons::LuSearchX,
                t!("No skill matches"),
                t!("Try fewer words."),
            );
        }
        found
            .chunk_by(|a, b| a.category == b.category)
            .map(|skills| category(page, skills))
            .collect_view()
            .into_any()
    };
    view! {
        <TopBar title=t!("Skills") profile=page.profile()>
            {ui::button("button needs-manage", t!("Install"), move || installing.set(true))}
            {ui::button("button primary needs-manage", t!("New skill"), move || creating.set(true))}
        </TopBar>
        <div class="page">
            <div class="column stack">
                <ui::Show when=move || installing.get()>
                    <InstallSkill profile=page.profile() is_open=installing />
                </ui::Show>
                <ui::Show when=move || creating.get()>
                    <NewSkill page creating />
                </ui::Show>
                <input
                    type="search"
                    aria-label=t!("Search skills")
                    placeholder=t!("Search skills")
                    bind:value=query
                />
                <div>{list}</div>
                <DeletedSkills page />
                <LeftoverDrafts page />
            </div>
        </div>
    }
}

fn category(page: Page, skills: &[Skill]) -> AnyView {
    let name = match skills[0].category.as_str() {
        "" => t!("General").to_owned(),
        category => ui::capitalised(category),
    };
    let entries = skills.iter().map(|skill| entry(page, skill));
    view! {
        <h2 class="label">{name}</h2>
        <ul class="hits">{entries.collect_view()}</ul>
    }
    .into_any()
}

fn entry(page: Page, skill: &Skill) -> AnyView {
    let has_draft = !page.drafted_files(&skill.path()).is_empty();
    view! {
        <li>
            <a href=page.skill_href(&skill.id)>
                <strong>
                    {skill.name.clone()}
                    {(!skill.enabled)
                        .then(|| view! { <span class="chip">{t!("Disabled" as state)}</span> })}
                    {has_draft.then(|| view! { <span class="chip">{t!("Unsaved edit")}</span> })}
                </strong>
                <p class="muted" dir="auto">
                    {skill.description.clone()}
                </p>
            </a>
        </li>
    }
    .into_any()
}
