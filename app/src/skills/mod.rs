//! `/p/<profile>/skills`: browse and search them. `?skill=<id>` opens one.

mod detail;
mod errors;

use leptos::{prelude::*, server_fn::codec::Json};
use leptos_router::{hooks::use_query_map, location::Url};
use serde::{Deserialize, Serialize};
use stoa_model::{ProfileName, Skill, SkillChange, SkillFile};

use self::detail::{Detail, NewSkill};
#[cfg(feature = "ssr")]
use crate::api::scope;
use crate::{
    api::{Answer, Failure},
    frame::{Frame, use_profile},
    ui::{self, TopBar, icons},
};

#[server(endpoint = "list_skills", input = Json)]
async fn list_skills(profile: ProfileName) -> Result<Vec<Skill>, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::knowledge::skills(&scope).await?)
}

/// SKILL.md, and then its supporting files.
#[server(endpoint = "read_skill", input = Json)]
async fn read_skill(profile: ProfileName, id: String) -> Result<Vec<SkillFile>, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::knowledge::skill_files(&scope, &id).await?)
}

#[server(endpoint = "change_skill", input = Json)]
async fn change_skill(
    profile: ProfileName,
    id: String,
    change: SkillChange,
) -> Result<(), Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::knowledge::change_skill(&scope, &id, &change).await?)
}

/// What the address asks for.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Request {
    profile: ProfileName,
    /// The id of the skill to open. Without one, the page lists them all.
    skill: Option<String>,
}

/// Every skill, and the files of the one that was asked for.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Loaded {
    skills: Vec<Skill>,
    files: Vec<SkillFile>,
}

async fn load(request: Request) -> Answer<Loaded> {
    let skills = list_skills(request.profile.clone()).await?;
    let files = match request.skill {
        Some(id) if skills.iter().any(|skill| skill.id == id) => {
            read_skill(request.profile, id).await?
        }
        _ => Vec::new(),
    };
    Ok(Loaded { skills, files })
}
fn skill_href(frame: Frame, profile: &ProfileName, id: &str) -> String {
    frame.profile_href(profile, &format!("/skills?skill={}", Url::escape(id)))
}

#[component]
pub fn SkillsPage() -> impl IntoView {
    let profile = use_profile();
    let query = use_query_map();
    let request = move || {
        Ok(Request {
            profile: profile.get()?,
            skill: query.with(|query| query.get("skill")),
        })
    };
    ui::loaded(request, load, list_or_detail, ui::failed_page)
}

fn list_or_detail(request: Request, loaded: Loaded) -> AnyView {
    let profile = request.profile;
    let Loaded { skills, files } = loaded;
    let Some(id) = request.skill else {
        return view! { <SkillList profile skills /> }.into_any();
    };
    match skills.into_iter().find(|skill| skill.id == id) {
        Some(skill) => view! { <Detail profile skill files /> }.into_any(),
        None => ui::failed_page(errors::skill_not_listed(id).into(), None),
    }
}
#[component]
fn SkillList(profile: ProfileName, skills: Vec<Skill>) -> impl IntoView {
    let mut skills = skills;
    skills.sort_by(|a, b| (&a.category, &a.name).cmp(&(&b.category, &b.name)));
    let frame = Frame::get();
    let query = RwSignal::new(String::new());
    let creating = RwSignal::new(false);
    let name = StoredValue::new(profile.clone());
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
        let name = match skills[0].category.as_str() {
            "" => "General".to_owned(),
            category => ui::capitalised(category),
        };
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
        if skills.is_empty() {
            return ui::empty(
                icons::LuBookOpen,
                "No skills yet",
                "A skill is a page of instructions. Write one, or ask the agent to.",
            );
        }
        if found.is_empty() {
            return ui::empty(icons::LuSearchX, "No skill matches", "Try fewer words.");
        }
        let categories = found.chunk_by(|a, b| a.category == b.category);
        categories.map(category).collect_view().into_any()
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
