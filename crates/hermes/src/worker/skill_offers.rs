//! Fetching, scanning and installing skills, and their earlier versions.

use std::{collections::BTreeMap, path::PathBuf};

use serde::Serialize;
use serde_json::json;
use stoa_model::{HubSkill, Result, SkillHistory};

use super::Worker;
use crate::protocol::extensions::{self as own, StagedSkill};

/// Where a worker takes skills from.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SkillOrigin {
    Hub(String),
    Location(String),
    Update(String),
    Version {
        id: String,
        version: String,
    },
    /// An archive that was uploaded under this name.
    Upload {
        path: PathBuf,
        name: String,
    },
    /// Each file of a skill, by its path within the skill.
    Files {
        name: String,
        paths: BTreeMap<String, PathBuf>,
    },
}

impl Worker {
    pub async fn search_hub(&self, query: &str) -> Result<Vec<HubSkill>> {
        self.call(own::SearchHub {
            query: query.to_owned(),
        })
        .await
    }

    /// Where each file of a skill is.
    pub async fn skill_paths(&self, id: &str) -> Result<BTreeMap<String, PathBuf>> {
        self.call(own::AskSkillPaths { id: id.to_owned() }).await
    }

    pub async fn skill_history(&self, id: &str) -> Result<SkillHistory> {
        self.call(own::ReadSkillHistory { id: id.to_owned() }).await
    }

    /// Adds to their histories the skills that a command of the hub with these arguments may replace.
    pub async fn keep_skills(&self, arguments: &str) -> Result<()> {
        let words = arguments.split_whitespace().map(str::to_owned).collect();
        self.call(own::KeepSkills { words }).await.map(drop)
    }

    /// Fetches and scans each skill that is there, and installs none.
    pub async fn offer_skills(&self, origin: &SkillOrigin) -> Result<Vec<StagedSkill>> {
        self.call(own::OfferSkills {
            source: json!(origin),
        })
        .await
    }

    /// Returns the skill's path.
    pub async fn install_skill(&self, offer: &str, accept_risk: bool) -> Result<String> {
        self.call(own::InstallSkill {
            offer: offer.to_owned(),
            accept_risk,
        })
        .await
    }
}
