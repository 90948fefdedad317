//! What a worker does to a profile's stored data, with no session open.

use serde_json::json;
use stoa_model::{
    Channel, ConversationId, DeletedSkill, MemoryFile, MemorySaved, MemoryText, Result, Skill,
    SkillChange, SkillFile,
};

use super::{Worker, WriteTried, errors};
use crate::{
    WorkingDir,
    admin::Preview,
    import::Importable,
    pending::Staged,
    protocol::{
        extensions::{self as own, SkillWrite},
        methods,
    },
    source_of,
};

/// Hermes' code for a session that does not exist.
const NO_SUCH_SESSION: i64 = 4007;

/// Which rows a branch copies.
#[derive(Debug)]
pub struct BranchPlan {
    pub(crate) sessions: Vec<String>,
    pub(crate) generations: Vec<Vec<i64>>,
    pub(crate) title: String,
    pub(crate) cwd: Option<String>,
}

impl Worker {
    pub async fn create(&self, title: Option<&str>, channel: Channel) -> Result<ConversationId> {
        let create = own::Create {
            stored_id: None,
            source: source_of(channel).to_owned(),
            title: title.map(Into::into),
        };
        Ok(self.call(create).await?.stored_id.into())
    }

    pub async fn branch(&self, plan: &BranchPlan, title: Option<&str>) -> Result<ConversationId> {
        let branch = own::Branch {
            source: source_of(Channel::Web).to_owned(),
            stored_ids: plan.sessions.clone(),
            generations: plan.generations.clone(),
            cwd: plan.cwd.clone(),
            parent_title: plan.title.clone(),
            title: title.map(Into::into),
        };
        Ok(self.call(branch).await?.stored_id.into())
    }

    pub async fn rename(&self, session: &str, title: &str) -> Result<()> {
        self.call(own::Rename {
            stored_id: session.to_owned(),
            title: title.to_owned(),
        })
        .await
        .map(drop)
    }

    pub async fn set_archived(&self, ids: &[ConversationId], archived: bool) -> Result<()> {
        for id in ids {
            self.call(methods::Archive {
                session_key: id.to_string(),
                archived,
            })
            .await?;
        }
        Ok(())
    }

    /// Stores a session's own directory. If the session is open, it moves there too.
    pub async fn move_session(&self, session: &str, to: &WorkingDir) -> Result<()> {
        let Some(cwd) = to.path() else { return Ok(()) };
        let request = methods::MoveWorkspace {
            session_key: session.to_owned(),
            cwd: cwd.to_owned(),
        };
        match to {
            WorkingDir::Local(_) => self.call(request).await.map(drop),
            WorkingDir::Remote(_) => self.call(own::MoveUnchecked(request)).await.map(drop),
        }
    }

    pub async fn end_as_exhausted(&self, session: &str) -> Result<()> {
        let end = own::End {
            stored_id: session.to_owned(),
            reason: "compression_exhausted".to_owned(),
        };
        self.call(end).await.map(drop)
    }

    /// Newest first: an interruption then leaves a shorter conversation, not one under another id.
    pub async fn delete(&self, sessions: &[String]) -> Result<()> {
        // A title that came later would bring its session back, empty.
        self.call(own::AwaitTitles {}).await?;
        for session in sessions.iter().rev() {
            self.call_unless(
                NO_SUCH_SESSION,
                methods::Delete {
                    session_id: session.clone(),
                },
            )
            .await?;
        }
        Ok(())
    }

    /// Returns false when the profile has a session with that id already.
    pub async fn import(&self, session: &Importable) -> Result<bool> {
        let import = own::Import {
            session: json!(session.session),
            generations: json!(session.generations),
        };
        Ok(self.call(import).await?.imported)
    }

    /// Has Hermes apply a staged write. `None` when the write or one of its files is not as it was
    /// previewed, and then nothing is done.
    pub async fn approve(&self, write: &Staged, preview: &Preview) -> Result<Option<WriteTried>> {
        self.call(own::ApproveWrite {
            subsystem: write.id.subsystem,
            id: write.id.id.clone(),
            payload: write.payload.clone(),
            base: preview.base.clone(),
        })
        .await
    }

    pub async fn skills(&self) -> Result<Vec<Skill>> {
        self.call(own::ListSkills {}).await
    }

    pub async fn deleted_skills(&self) -> Result<Vec<DeletedSkill>> {
        self.call(own::ListDeletedSkills {}).await
    }

    /// Has the worker read the skills again, after their files were changed from outside it.
    pub async fn forget_skills(&self) -> Result<()> {
        self.call(own::ForgetSkills {}).await.map(drop)
    }

    pub async fn skill_files(&self, id: &str) -> Result<Vec<SkillFile>> {
        self.call(own::ReadSkill { id: id.to_owned() }).await
    }

    pub async fn change_skill(&self, id: &str, change: &SkillChange) -> Result<()> {
        let write = match change.clone() {
            SkillChange::Enable(enabled) => return self.enable_skill(id, enabled).await,
            SkillChange::Create { category, text } => SkillWrite::Create {
                category,
                content: text,
            },
            SkillChange::Write { path, text, .. } if path == "SKILL.md" => {
                SkillWrite::Edit { content: text }
            }
            SkillChange::Write { path, text, .. } => SkillWrite::WriteFile {
                file_path: path,
                file_content: text,
            },
            SkillChange::RemoveFile { path } => SkillWrite::RemoveFile { file_path: path },
            SkillChange::Delete => SkillWrite::Delete,
            SkillChange::Restore => SkillWrite::Restore,
        };
        self.call(own::ChangeSkill {
            name: id.to_owned(),
            write,
        })
        .await
        .map(drop)
    }

    async fn enable_skill(&self, id: &str, enabled: bool) -> Result<()> {
        let skill = self
            .skills()
            .await?
            .into_iter()
            .find(|skill| skill.is_named(id));
        let skill = skill.ok_or_else(|| errors::no_skill_to_enable(id))?;
        self.call(own::EnableSkill {
            name: skill.id,
            enabled,
        })
        .await
        .map(drop)
    }

    pub async fn memory(&self, file: MemoryFile) -> Result<MemoryText> {
        self.call(own::ReadMemory { file }).await
    }

    pub async fn save_memory(
        &self,
        file: MemoryFile,
        base: &str,
        text: &str,
    ) -> Result<MemorySaved> {
        self.call(own::SaveMemory {
            file,
            base: base.to_owned(),
            text: text.to_owned(),
        })
        .await
    }
}
