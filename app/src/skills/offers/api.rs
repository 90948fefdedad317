//! The server functions that fetch, scan and install skills.

use stoa_model::{HubSkill, ProfileName, SkillHistory, SkillOffer, SkillSource};

use crate::api::{Failure, endpoint};
#[cfg(feature = "ssr")]
use crate::api::{caller, scope};

/// Searches Hermes' hub for skills.
#[endpoint("search_skill_hub")]
pub async fn search_skill_hub(
    profile: ProfileName,
    query: String,
) -> Result<Vec<HubSkill>, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::skill_offers::search_hub(&scope, &query).await?)
}

/// Fetches and scans each skill at the source, and installs none.
#[endpoint("preview_skills")]
pub async fn preview_skills(
    profile: ProfileName,
    source: SkillSource,
) -> Result<Vec<SkillOffer>, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::skill_offers::offer(&caller()?, &scope, source).await?)
}

/// Installs exactly what a preview showed, and returns the skill's path.
#[endpoint("install_skill")]
pub async fn install_skill(
    profile: ProfileName,
    offer: String,
    #[server(default)] accept_risk: bool,
) -> Result<String, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::skill_offers::install(&scope, &offer, accept_risk).await?)
}

/// The earlier versions of a skill.
#[endpoint("read_skill_history")]
pub async fn read_skill_history(profile: ProfileName, id: String) -> Result<SkillHistory, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::skill_offers::history(&scope, &id).await?)
}
