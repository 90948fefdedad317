//! Commits what was shown.

use git2::Oid;
use stoa_hermes::program::Ending;
use stoa_i18n::phrase;
use stoa_model::{Committed, ConversationId, Error, Result};

use super::{
    changes::{Change, Changes, Checkout, Side, branch_name, last_commit},
    errors,
    program::{Changing, Git, change, timed_out},
};
use crate::{
    digest,
    scope::{Chat, Scope},
};

const MAX_MESSAGE_BYTES: usize = 64 << 10;

/// Commits the staged changes, or all of the directory's if none is staged. It is refused unless
/// those are still at `version`, so a repeated request commits once.
pub async fn commit(
    scope: &Scope<Chat>,
    id: ConversationId,
    message: String,
    version: String,
) -> Result<Committed> {
    if message.trim().is_empty() {
        return Err(errors::empty_commit_message());
    }
    if message.len() > MAX_MESSAGE_BYTES {
        return Err(errors::commit_message_too_large());
    }
    change(scope, id, |changing| async move {
        let plan = changing.look(move |checkout| checkout.plan(&version));
        let plan = plan.await?;
        changing.git.require_identity().await?;
        changing.git.stage(&plan.to_stage).await?;
        let committed = changing.commit(&message, plan.parent).await?;
        let what = phrase!(
            "Committed {commit} on {branch} in {directory}",
            commit = format!("{:.7}", committed.commit),
            branch = committed.branch,
            directory = changing.directory()
        );
        changing.audit(what).await;
        Ok(committed)
    })
    .await
}

struct Plan {
    to_stage: Vec<Change>,
    parent: Option<Oid>,
}

impl Changing {
    async fn commit(&self, message: &str, parent: Option<Oid>) -> Result<Committed> {
        // Whatever the repository's settings, a typed line that begins with `#` is kept.
        let arguments = ["commit", "--quiet", "--cleanup=whitespace", "--file=-"];
        let finished = self.git.try_run(&arguments, message.as_bytes()).await?;
        let read = |checkout: &Checkout| Ok((checkout.head()?, branch_name(&checkout.repository)));
        let (head, branch) = self.look(read).await?;
        match (finished.ending, head) {
            // A hook that runs after the commit may be what was stopped.
            (Ending::Succeeded | Ending::TimedOut, Some(commit)) if head != parent => {
                Ok(Committed {
                    commit: commit.to_string(),
                    branch,
                })
            }
            (Ending::TimedOut, _) => Err(timed_out(&finished)),
            _ if finished.output.is_empty() => Err(errors::commit_refused("(nothing)")),
            _ => Err(errors::commit_refused(finished.output)),
        }
    }
}

impl Git {
    async fn require_identity(&self) -> Result<()> {
        for role in ["GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"] {
            if self.try_run(&["var", role], b"").await?.ending != Ending::Succeeded {
                return Err(errors::no_git_identity());
            }
        }
        Ok(())
    }
}

impl Checkout<'_> {
    fn head(&self) -> Result<Option<Oid>> {
        Ok(last_commit(&self.repository)?.map(|commit| commit.id()))
    }

    /// The changes that a commit would hold. One that ends a merge holds only what is staged.
    pub fn to_commit<'all>(&self, changes: &'all Changes) -> &'all [Change] {
        if changes.staged.is_empty() && self.operation().is_none() {
            return &changes.unstaged;
        }
        &changes.staged
    }

    /// A text that changes whenever a commit would hold something else, or go somewhere else.
    pub fn commit_version(&self, changes: &Changes) -> Result<String> {
        let mut parts = vec![
            format!("{:?} {:?}", self.head()?, self.operation()),
            branch_name(&self.repository),
        ];
        let held = self.to_commit(changes).iter();
        parts.extend(held.map(|change| self.version_of(change)));
        Ok(digest(&Vec::from_iter(parts.iter().map(String::as_str))))
    }

    /// Why no commit can be made, however many changes there are.
    pub fn obstacle(&self, changes: &Changes) -> Option<Error> {
        if changes.unstaged.iter().any(|change| change.conflicted) {
            return Some(errors::conflicts_unresolved());
        }
        if let Some(operation @ "rebase") = self.operation() {
            return Some(errors::operation_unfinished(operation));
        }
        if changes.has_hidden_staged {
            return Some(errors::staged_elsewhere(self.root.display()));
        }
        None
    }

    fn plan(&self, version: &str) -> Result<Plan> {
        let changes = self.changes()?;
        if let Some(obstacle) = self.obstacle(&changes) {
            return Err(obstacle);
        }
        let mut held = self.to_commit(&changes).to_vec();
        if held.is_empty() && self.operation().is_none() {
            return Err(errors::nothing_to_commit());
        }
        if self.commit_version(&changes)? != version {
            return Err(errors::commit_outdated());
        }
        held.retain(|change| change.side == Side::Unstaged);
        Ok(Plan {
            to_stage: held,
            parent: self.head()?,
        })
    }
}
