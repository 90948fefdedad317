//! A profile's skills and memory files.

use std::path::{Component, Path, PathBuf};

use stoa_i18n::phrase;
use stoa_model::{
    DeletedSkill, MemoryFile, MemorySaved, MemoryText, Result, Skill, SkillChange, SkillFile, Topic,
};

use crate::{
    blocking, diff, editing,
    profile::LockKey,
    scope::{Manage, Read, Scope},
};

pub async fn skills(scope: &Scope<Read>) -> Result<Vec<Skill>> {
    scope.admin().await?.skills().await
}

/// The skills that can be brought back, newest first.
pub async fn deleted_skills(scope: &Scope<Read>) -> Result<Vec<DeletedSkill>> {
    scope.worker().await?.deleted_skills().await
}

/// The files of one skill, SKILL.md first, with Markdown rendered.
pub async fn skill_files(scope: &Scope<Read>, id: &str) -> Result<Vec<SkillFile>> {
    let mut files = scope.worker().await?.skill_files(id).await?;
    blocking(move || {
        for file in &mut files {
            if file.path.ends_with(".md") {
                file.html = file.text.as_deref().map(render);
            }
        }
        Ok(files)
    })
    .await
}

fn render(markdown: &str) -> String {
    let text = markdown.strip_prefix('\u{feff}').unwrap_or(markdown);
    stoa_markdown::document(&diff::reveal(text))
}

/// Changes a skill. A write is refused if its file is not as the editor found it.
pub async fn change_skill(scope: &Scope<Manage>, id: &str, change: &SkillChange) -> Result<()> {
    let _lock = scope.lock(LockKey::Writes).await;
    let worker = scope.worker().await?;
    let mut change = change.clone();
    if let SkillChange::Write { path, .. } | SkillChange::RemoveFile { path } = &mut change {
        *path = as_listed(path);
    }
    if let SkillChange::Write { path, base, .. } = &change {
        let files = worker.skill_files(id).await?;
        let is_unchanged = match files.iter().find(|file| file.path == *path) {
            Some(_) if base.is_none() => return Err(errors::skill_file_exists(path)),
            Some(file) => file.text == *base,
            None => base.is_none(),
        };
        if !is_unchanged {
            return Err(errors::skill_file_changed(path));
        }
    }
    worker.change_skill(id, &change).await?;
    scope.announce(Topic::Profile);
    let entry = match change {
        SkillChange::Delete => phrase!("Deleted the skill {id}", id),
        SkillChange::Restore => phrase!("Restored the skill {id}", id),
        _ => phrase!("Changed the skill {id}", id),
    };
    scope.audit(entry).await;
    Ok(())
}

/// A file's path as its skill lists it, with no `.` and no spare slash. Hermes refuses `..` itself.
fn as_listed(path: &str) -> String {
    let parts = Path::new(path).components();
    let plain: PathBuf = parts.filter(|part| *part != Component::CurDir).collect();
    plain.display().to_string()
}

pub async fn memory(scope: &Scope<Read>) -> Result<Vec<MemoryText>> {
    let worker = scope.worker().await?;
    futures::future::try_join_all(MemoryFile::ALL.map(|file| worker.memory(file))).await
}

/// Saves a memory file. `base` is the text that the editor started from.
///
/// If the file has changed since, nothing is written, and the reply offers a merge.
pub async fn save_memory(
    scope: &Scope<Manage>,
    file: MemoryFile,
    base: &str,
    text: &str,
) -> Result<MemorySaved> {
    let _lock = scope.lock(LockKey::Writes).await;
    let mut result = scope.worker().await?.save_memory(file, base, text).await?;
    if result.saved {
        scope.announce(Topic::Profile);
        let entry = match file {
            MemoryFile::Memory => phrase!("Saved the Memory file"),
            MemoryFile::User => phrase!("Saved the User file"),
            MemoryFile::Soul => phrase!("Saved the Soul file"),
        };
        scope.audit(entry).await;
    } else {
        let comparison = editing::comparison(base, text, &result.current.text, Some(file));
        result.theirs = comparison.theirs;
        result.merged = Some(comparison.merged);
    }
    Ok(result)
}

mod errors {
    stoa_model::errors! {
        Conflict skill_file_changed(path) =
            "{path} is not as it was when you opened it. Nothing was saved.";
        Conflict skill_file_exists(path) = "{path} exists already. Choose another name.";
    }
}
