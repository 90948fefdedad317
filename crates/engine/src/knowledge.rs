//! A profile's skills and memory files.

use stoa_model::{MemoryFile, MemorySaved, MemoryText, Result, Skill, SkillChange, SkillFile};

use crate::{
    blocking, diff,
    profile::LockKey,
    scope::{Manage, Read, Scope},
};

pub async fn skills(scope: &Scope<Read>) -> Result<Vec<Skill>> {
    scope.worker().await?.skills().await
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
    stoa_markdown::document(&diff::reveal(markdown))
}

/// Changes a skill. A write is refused if its file is not as the editor found it.
pub async fn change_skill(scope: &Scope<Manage>, id: &str, change: &SkillChange) -> Result<()> {
    let _lock = scope.lock(LockKey::Writes).await;
    let worker = scope.worker().await?;
    if let SkillChange::Write { path, base, .. } = change {
        let files = worker.skill_files(id).await?;
        let is_unchanged = match files.iter().find(|file| file.path == *path) {
            Some(file) => base.is_some() && file.text == *base,
            None => base.is_none(),
        };
        if !is_unchanged {
            return Err(errors::skill_file_changed(path));
        }
    }
    worker.change_skill(id, change).await?;
    scope.audit(format!("Changed the skill {id}")).await;
    Ok(())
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
        scope.audit(format!("Saved the {file:?} file")).await;
    } else {
        result.theirs = diff::lines(base, &result.current.text);
        result.merged = Some(merge(base, text, &result.current.text, file.separator()));
    }
    Ok(result)
}

/// My entries without those that they removed, and then those that they added.
fn merge(base: &str, mine: &str, theirs: &str, separator: &str) -> String {
    let base = entries(base, separator);
    let mine = entries(mine, separator);
    let theirs = entries(theirs, separator);
    let kept = mine
        .iter()
        .filter(|entry| theirs.contains(entry) || !base.contains(entry));
    let added = theirs
        .iter()
        .filter(|entry| !base.contains(entry) && !mine.contains(entry));
    let merged: Vec<_> = kept.chain(added).copied().collect();
    merged.join(separator)
}

fn entries<'a>(text: &'a str, separator: &str) -> Vec<&'a str> {
    text.split(separator)
        .map(str::trim)
        .filter(|entry| !entry.is_empty())
        .collect()
}

mod errors {
    stoa_model::errors! {
        Conflict skill_file_changed(path) =
            "{path} is not as it was when you opened it. Copy your text, and open it again.";
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_merge_loses_neither_side() {
        assert_eq!(
            super::merge("a|b|c", "a|B mine|c|d", "B theirs|c|e", "|"),
            "B mine|c|d|B theirs|e"
        );
    }
}
