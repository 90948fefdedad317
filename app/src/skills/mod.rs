//! `/p/<profile>/skills`: browse and search them. `?skill=<id>` opens one.

mod deleted;
mod detail;
mod errors;
mod list;
mod new;
mod offers;

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use stoa_model::{DeletedSkill, ProfileName, Skill, SkillChange, SkillFile, Topic};

use self::{detail::Detail, list::SkillList};
#[cfg(feature = "ssr")]
use crate::api::scope;
use crate::{
    api::{Answer, Failure, endpoint},
    editor::{self, Thing},
    frame::{Frame, escape, use_profile, use_query_value},
    socket, ui,
};

/// A profile's skills.
#[endpoint("list_skills")]
pub async fn list_skills(profile: ProfileName) -> Result<Vec<Skill>, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::knowledge::skills(&scope).await?)
}

/// The skills that can be brought back, newest first.
#[endpoint("list_deleted_skills")]
async fn list_deleted_skills(profile: ProfileName) -> Result<Vec<DeletedSkill>, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::knowledge::deleted_skills(&scope).await?)
}

/// SKILL.md, and then its supporting files.
#[endpoint("read_skill")]
async fn read_skill(profile: ProfileName, id: String) -> Result<Vec<SkillFile>, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::knowledge::skill_files(&scope, &id).await?)
}

/// Makes one change to a skill.
#[endpoint("change_skill")]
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
    /// Whether that is a path, which no namesake answers to once the skill is gone.
    is_path: bool,
}

/// The skills that were asked for, with the files of one or else the deleted ones.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Loaded {
    skills: Vec<Skill>,
    files: Vec<SkillFile>,
    deleted: Vec<DeletedSkill>,
}

async fn load(request: Request) -> Answer<Loaded> {
    let skills = list_skills(request.profile.clone()).await?;
    let mut loaded = Loaded::default();
    let Some(id) = request.skill else {
        loaded.skills = skills;
        loaded.deleted = list_deleted_skills(request.profile).await?;
        return Ok(loaded);
    };
    let is_wanted = |skill: &Skill| skill.path() == id || (!request.is_path && skill.is_named(&id));
    if let Some(skill) = skills.into_iter().find(is_wanted) {
        loaded.skills.push(skill);
        loaded.files = read_skill(request.profile, id).await?;
    }
    Ok(loaded)
}

/// What the parts of the page share.
#[derive(Clone, Copy)]
struct Page {
    frame: Frame,
    request: StoredValue<Request>,
    loaded: RwSignal<Loaded>,
    /// The profile's things that have a draft.
    drafts: Memo<Vec<Thing>>,
}

impl Page {
    /// Makes a page that follows what the agent and other tabs change.
    fn new(request: Request, first: Loaded) -> Self {
        let profile = request.profile.clone();
        let page = Self {
            frame: Frame::get(),
            request: StoredValue::new(request),
            loaded: RwSignal::new(first),
            drafts: editor::drafts(profile.clone()),
        };
        socket::on_change(
            move |changed, topic| {
                *changed == profile && matches!(topic, Topic::Profile | Topic::Conversations)
            },
            move || page.refresh(),
        );
        page
    }

    fn profile(self) -> ProfileName {
        self.request.get_value().profile
    }

    fn refresh(self) -> impl Future<Output = ()> {
        let request = self.request.get_value();
        async move { self.frame.refresh(self.loaded, load(request).await) }
    }

    /// Makes a change, and reads the page again whether or not it was refused.
    fn change(self, id: String, change: SkillChange) -> impl Future<Output = Answer<()>> {
        let changing = change_skill(self.profile(), id, change);
        let refreshing = self.refresh();
        async move {
            let changed = changing.await;
            refreshing.await;
            changed
        }
    }

    /// The paths of a skill's files that have a draft.
    fn drafted_files(self, own: &str) -> Vec<String> {
        let path = |thing| match thing {
            Thing::SkillFile { skill, path } if skill == own => Some(path),
            _ => None,
        };
        self.drafts.get().into_iter().filter_map(path).collect()
    }

    fn skill_href(self, id: &str) -> String {
        let address = format!("/skills?skill={}", escape(id));
        self.frame.profile_href(&self.profile(), &address)
    }
}

#[component]
pub fn SkillsPage() -> impl IntoView {
    let profile = use_profile();
    let skill = use_query_value("skill");
    let request = move || {
        Ok(Request {
            profile: profile.get()?,
            skill: skill.get(),
            is_path: false,
        })
    };
    ui::loaded(request, load, list_or_detail, ui::failed_page)
}

fn list_or_detail(mut request: Request, loaded: Loaded) -> AnyView {
    let Some(id) = request.skill.clone() else {
        let page = Page::new(request, loaded);
        return view! { <SkillList page /> }.into_any();
    };
    let Some(first) = loaded.skills.first().cloned() else {
        return ui::failed_page(errors::skill_not_listed(id).into(), None);
    };
    // An id changes when another skill of that name comes or goes, and a path does not.
    request.skill = Some(first.path());
    request.is_path = true;
    let page = Page::new(request, loaded);
    view! { <Detail page first /> }.into_any()
}
