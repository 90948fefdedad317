//! What a worker does to a profile's stored data, with no session open.

use serde::Deserialize;
use serde_json::{Value, json};
use stoa_model::{
    Channel, ConversationId, Error, MemoryFile, MemorySaved, MemoryText, Provider, Result, Skill, SkillChange,
    SkillFile, Timestamp,
};

use super::Worker;
use crate::{import::Importable, pending::Staged, source_of, text_of};

/// Which rows a branch copies.
#[derive(Debug)]
pub struct BranchPlan {
    pub(crate) sessions: Vec<String>,
    pub(crate) generations: Vec<Vec<i64>>,
    pub(crate) title: String,
    pub(crate) cwd: Option<String>,
}

/// What approving a staged write would do.
#[derive(Debug, Deserialize)]
pub struct Preview {
    pub changes: Vec<FileChange>,
    /// Why Hermes would refuse it.
    pub obstacle: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct FileChange {
    pub path: String,
    pub before: Option<String>,
    pub after: Option<String>,
    pub modified_at: Option<Timestamp>,
}

impl Worker {
    pub async fn create(&self, title: Option<&str>, channel: Channel) -> Result<ConversationId> {
        self.new_session("stoa.create", json!({"source": source_of(channel), "title": title})).await
    }

    pub async fn branch(&self, plan: &BranchPlan, title: Option<&str>) -> Result<ConversationId> {
        let params = json!({
            "source": source_of(Channel::Web), "stored_ids": plan.sessions, "generations": plan.generations,
            "cwd": plan.cwd, "parent_title": plan.title, "title": title,
        });
        self.new_session("stoa.branch", params).await
    }

    async fn new_session(&self, method: &str, params: Value) -> Result<ConversationId> {
        Ok(text_of(&self.call::<Value>(method, params).await?["stored_id"]).into())
    }

    pub async fn rename(&self, session: &str, title: &str) -> Result<()> {
        self.run("stoa.rename", json!({"stored_id": session, "title": title})).await
    }

    pub async fn set_archived(&self, ids: &[ConversationId], archived: bool) -> Result<()> {
        self.run("stoa.archive", json!({"stored_ids": ids, "archived": archived})).await
    }

    pub async fn store_cwd(&self, session: &str, cwd: &str) -> Result<()> {
        self.run("stoa.store_cwd", json!({"stored_id": session, "cwd": cwd})).await
    }

    pub async fn end_as_exhausted(&self, session: &str) -> Result<()> {
        self.run("stoa.end", json!({"stored_id": session, "reason": "compression_exhausted"})).await
    }

    pub async fn delete(&self, sessions: &[String]) -> Result<()> {
        self.run("stoa.delete", json!({"stored_ids": sessions})).await
    }

    /// Returns false when the profile has a session with that id already.
    pub async fn import(&self, session: &Importable) -> Result<bool> {
        let params = json!({"session": session.session, "generations": session.generations});
        Ok(self.call::<Value>("stoa.import_session", params).await?["imported"] == true)
    }

    pub async fn providers(&self) -> Result<Vec<Provider>> {
        self.call("stoa.models", json!({})).await
    }

    pub async fn preview(&self, write: &Staged) -> Result<Preview> {
        self.call("stoa.preview_write", json!({"subsystem": write.id.subsystem, "payload": write.payload})).await
    }

    pub async fn skills(&self) -> Result<Vec<Skill>> {
        self.call("stoa.skills", json!({})).await
    }

    pub async fn skill_files(&self, id: &str) -> Result<Vec<SkillFile>> {
        self.call("stoa.skill", json!({"id": id})).await
    }

    pub async fn change_skill(&self, id: &str, change: &SkillChange) -> Result<()> {
        let mut payload = match change {
            SkillChange::Enable(enabled) => return self.enable_skill(id, *enabled).await,
            SkillChange::Create { category, text } => {
                json!({"action": "create", "category": category, "content": text})
            }
            SkillChange::Write { path, text, .. } if path == "SKILL.md" => json!({"action": "edit", "content": text}),
            SkillChange::Write { path, text, .. } => {
                json!({"action": "write_file", "file_path": path, "file_content": text})
            }
            SkillChange::RemoveFile { path } => json!({"action": "remove_file", "file_path": path}),
            SkillChange::Delete => json!({"action": "delete"}),
        };
        payload["name"] = json!(id);
        self.run("stoa.change_skill", payload).await
    }

    async fn enable_skill(&self, id: &str, enabled: bool) -> Result<()> {
        let skill = self.skills().await?.into_iter().find(|skill| skill.id == id);
        let skill = skill.ok_or_else(|| Error::not_found(format!("There is no skill named {id}.")))?;
        self.run("stoa.enable_skill", json!({"name": skill.name, "enabled": enabled})).await
    }

    pub async fn memory(&self, file: MemoryFile) -> Result<MemoryText> {
        self.call("stoa.memory", json!({"file": file})).await
    }

    pub async fn save_memory(&self, file: MemoryFile, base: &str, text: &str) -> Result<MemorySaved> {
        self.call("stoa.save_memory", json!({"file": file, "base": base, "text": text})).await
    }
}
