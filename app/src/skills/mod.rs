//! `/p/<profile>/skills`: browse and search them. `?skill=<id>` opens one.

mod detail;

use leptos::{prelude::*, server_fn::codec::Json};
use leptos_router::{hooks::use_query_map, location::Url};
use stoa_model::{Error, ProfileName, Skill, SkillChange, SkillFile};

use self::detail::{Detail, NewSkill};
#[cfg(feature = "ssr")]
use crate::api::{Access, scope};
use crate::{
    api::{Answer, Failure},
    frame::{Frame, use_profile},
    ui::{self, TopBar, icons},
};

#[server(endpoint = "list_skills", input = Json)]
async fn list_skills(profile: ProfileName) -> Result<Vec<Skill>, Failure> {
    Ok(scope(&profile, Access::Read).await?.skills().await?)
}

/// SKILL.md, and then its supporting files.
#[server(endpoint = "read_skill", input = Json)]
async fn read_skill(profile: ProfileName, id: String) -> Result<Vec<SkillFile>, Failure> {
    Ok(scope(&profile, Access::Read)
        .await?
        .skill_files(&id)
        .await?)
}

#[server(endpoint = "change_skill", input = Json)]
async fn change_skill(
    profile: ProfileName,
    id: String,
    change: SkillChange,
) -> Result<(), Failure> {
    Ok(scope(&profile, Access::Manage)
        .await?
        .change_skill(&id, &change)
        .await?)
}

/// Every skill, and the files of the one that was asked for.
async fn read(
    (profile, id): (ProfileName, Option<String>),
) -> Answer<(Vec<Skill>, Vec<SkillFile>)> {
    let skills = list_skills(profile.clone()).await?;
    match id.filter(|id| skills.iter().any(|skill| skill.id == *id)) {
        Some(id) => Ok((skills, read_skill(profile, id).await?)),
        None => Ok((skills, Vec::new())),
    }
}

fn skill_href(frame: Frame, profile: &ProfileName, id: &str) -> String {
    frame.profile_href(profile, &format!("/skills?skill={}", Url::escape(id)))
}

#[component]
pub fn SkillsPage() -> impl IntoView {
    let (profile, query) = (use_profile(), use_query_map());
    let place = move || Ok((profile.get()?, query.with(|query| query.get("skill"))));
    let show =
        |(profile, id): (ProfileName, Option<String>), (skills, files): (Vec<Skill>, _)| match id
            .map(|id| {
                skills
                    .iter()
                    .find(|skill| skill.id == id)
                    .cloned()
                    .ok_or(id)
            }) {
            None => view! { <SkillList profile skills /> }.into_any(),
            Some(Ok(skill)) => view! { <Detail profile skill files /> }.into_any(),
            Some(Err(id)) => ui::failed_page(
                Error::not_found(format!("This profile has no skill named {id}.")).into(),
                None,
            ),
        };
    ui::loaded(place, read, show, ui::failed_page)
}

#[component]
fn SkillList(profile: ProfileName, skills: Vec<Skill>) -> impl IntoView {
    let mut skills = skills;
    skills.sort_by(|a, b| (&a.category, &a.name).cmp(&(&b.category, &b.name)));
    let (frame, query, creating, name) = (
        Frame::get(),
        RwSignal::new(String::new()),
        RwSignal::new(false),
        StoredValue::new(profile.clone()),
    );
    let entry = move |skill: &Skill| {
        view! {
            <li>
                <a href=skill_href(frame, &name.get_value(), &skill.id)>
                    <strong>
                        {skill.name.clone()}
                        {(!skill.enabled).then(|| view! { <span class="chip">"Disabled"</span> })}
                    </strong>
                    <p class="muted">{skill.description.clone()}</p>
                </a>
            </li>
        }
    };
    let category = move |skills: &[Skill]| {
        let name = Some(ui::capitalised(&skills[0].category))
            .filter(|name| !name.is_empty())
            .unwrap_or_else(|| "General".to_owned());
        view! {
            <h2 class="label">{name}</h2>
            <ul class="hits">{skills.iter().map(entry).collect_view()}</ul>
        }
    };
    let list = move || {
        let found: Vec<_> = skills
            .iter()
            .filter(|skill| skill.matches(&query.get()))
            .cloned()
            .collect();
        match (found.is_empty(), skills.is_empty()) {
            (_, true) => ui::empty(
                icons::LuBookOpen,
                "No skills yet",
                "A skill is a page of instructions. Write one, or ask the agent to.",
            ),
            (true, _) => ui::empty(icons::LuSearchX, "No skill matches", "Try fewer words."),
            _ => found
                .chunk_by(|a, b| a.category == b.category)
                .map(category)
                .collect_view()
                .into_any(),
        }
    };
    view! {
        <TopBar title="Skills" profile>
            {ui::button("button needs-manage", "New skill", move || creating.set(true))}
        </TopBar>
        <div class="page">
            <div class="column stack">
                <Show when=move || creating.get()>
                    <NewSkill profile=name.get_value() creating />
                </Show>
                <input
                    type="search"
                    aria-label="Search skills"
                    placeholder="Search skills"
                    bind:value=query
                />
                <div>{list}</div>
            </div>
        </div>
    }
}
