//! Installs a skill in two steps. An offer shows its files and Hermes' scan, and an install takes
//! exactly those.

use stoa_hermes::worker::SkillOrigin;
use stoa_i18n::phrase;
use stoa_model::{HubSkill, Result, SkillHistory, SkillOffer, SkillSource, Topic};

use crate::{
    blocking,
    diff::{file_diff, reveal},
    incoming::{self, Incoming},
    profile::LockKey,
    scope::{Caller, Manage, Read, Scope},
};

pub async fn search_hub(scope: &Scope<Manage>, query: &str) -> Result<Vec<HubSkill>> {
    if query.trim().is_empty() {
        return Ok(Vec::new());
    }
    scope.worker().await?.search_hub(query.trim()).await
}

pub async fn history(scope: &Scope<Read>, id: &str) -> Result<SkillHistory> {
    scope.worker().await?.skill_history(id).await
}

/// An offer for each skill at the source. One from another profile needs the right to read that.
pub async fn offer(
    caller: &Caller,
    scope: &Scope<Manage>,
    source: SkillSource,
) -> Result<Vec<SkillOffer>> {
    let origin = match source {
        SkillSource::Hub(id) => SkillOrigin::Hub(id),
        SkillSource::Location(location) => SkillOrigin::Location(location),
        SkillSource::Update(id) => SkillOrigin::Update(id),
        SkillSource::Version { id, version } => SkillOrigin::Version { id, version },
        SkillSource::Profile { profile, id } => {
            let other = caller.scope::<Read>(&profile).await?;
            let paths = other.worker().await?.skill_paths(&id).await?;
            let entry = phrase!(
                "Offered the skill {id} to {profile}",
                id,
                profile = scope.name()
            );
            other.audit(entry).await;
            let name = id.rsplit('/').next().unwrap_or_default().to_owned();
            SkillOrigin::Files { name, paths }
        }
    };
    offers_from(scope, &origin).await
}

/// An offer for each skill in an uploaded zip or tar archive.
pub async fn offer_upload(
    scope: &Scope<Manage>,
    name: String,
    archive: impl Incoming,
) -> Result<Vec<SkillOffer>> {
    let received = incoming::receive(&scope.engine, archive).await?;
    let path = received.path();
    offers_from(scope, &SkillOrigin::Upload { path, name }).await
}

async fn offers_from(scope: &Scope<Manage>, origin: &SkillOrigin) -> Result<Vec<SkillOffer>> {
    let staged = scope.worker().await?.offer_skills(origin).await?;
    blocking(move || {
        let mut offers = Vec::new();
        for mut skill in staged {
            for finding in &mut skill.scan.findings {
                finding.text = reveal(&finding.text);
            }
            offers.push(SkillOffer {
                files: skill.changes.iter().map(file_diff).collect(),
                id: skill.id,
                name: skill.name,
                origin: skill.origin,
                replaces: skill.replaces,
                scan: skill.scan,
            });
        }
        Ok(offers)
    })
    .await
}

/// Returns the skill's path. It is refused if the skill that it replaces has changed since the offer.
pub async fn install(scope: &Scope<Manage>, offer: &str, accept_risk: bool) -> Result<String> {
    let _lock = scope.lock(LockKey::Writes).await;
    let path = scope
        .worker()
        .await?
        .install_skill(offer, accept_risk)
        .await?;
    scope.announce(Topic::Profile);
    let entry = phrase!("Installed the skill {path}", path);
    scope.audit(entry).await;
    Ok(path)
}
