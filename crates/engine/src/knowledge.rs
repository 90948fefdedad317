//! A profile's skills and memory files.

use stoa_model::{
    Error, MemoryFile, MemorySaved, MemoryText, Result, Skill, SkillChange, SkillFile,
};

use crate::{Scope, diff};

impl Scope {
    pub async fn skills(&self) -> Result<Vec<Skill>> {
        self.worker().await?.skills().await
    }

    /// SKILL.md first.
    pub async fn skill_files(&self, id: &str) -> Result<Vec<SkillFile>> {
        let mut files = self.worker().await?.skill_files(id).await?;
        self.blocking(|_| {
            for file in files.iter_mut().filter(|file| file.path.ends_with(".md")) {
                file.html = file
                    .text
                    .as_deref()
                    .map(|text| stoa_markdown::document(&diff::reveal(text)));
            }
            Ok(files)
        })
        .await
    }

    pub async fn change_skill(&self, id: &str, change: &SkillChange) -> Result<()> {
        let (_one_at_a_time, worker) = (
            self.exclusively("writes".to_owned()).await,
            self.worker().await?,
        );
        if let SkillChange::Write { path, base, .. } = change {
            let current = worker
                .skill_files(id)
                .await?
                .into_iter()
                .find(|file| file.path == *path);
            if current.map(|file| file.text) != base.clone().map(Some) {
                return Err(Error::conflict(format!(
                    "{path} is not as it was when you opened it. Copy your text, and open it again."
                )));
            }
        }
        worker.change_skill(id, change).await?;
        self.audit(format!("Changed the skill {id}")).await;
        Ok(())
    }

    pub async fn memory(&self) -> Result<Vec<MemoryText>> {
        let worker = self.worker().await?;
        futures::future::try_join_all(MemoryFile::ALL.map(|file| worker.memory(file))).await
    }

    /// `base` is the text that the editor started from. If the file has changed since, nothing is written.
    pub async fn save_memory(
        &self,
        file: MemoryFile,
        base: &str,
        text: &str,
    ) -> Result<MemorySaved> {
        let _one_at_a_time = self.exclusively("writes".to_owned()).await;
        let mut result = self.worker().await?.save_memory(file, base, text).await?;
        if result.saved {
            self.audit(format!("Saved the {file:?} file")).await;
        } else {
            let separator = if file == MemoryFile::Soul {
                "\n\n"
            } else {
                "\n§\n"
            };
            result.theirs = diff::lines(base, &result.current.text);
            result.merged = Some(merge(base, text, &result.current.text, separator));
        }
        Ok(result)
    }
}

/// My entries without those that they removed, and then those that they added.
fn merge(base: &str, mine: &str, theirs: &str, separator: &str) -> String {
    let [base, mine, theirs] = [base, mine, theirs].map(|text| {
        text.split(separator)
            .map(str::trim)
            .filter(|entry| !entry.is_empty())
            .collect::<Vec<_>>()
    });
    let kept = mine
        .iter()
        .filter(|entry| theirs.contains(entry) || !base.contains(entry));
    let added = theirs
        .iter()
        .filter(|entry| !base.contains(entry) && !mine.contains(entry));
    kept.chain(added)
        .copied()
        .collect::<Vec<_>>()
        .join(separator)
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
