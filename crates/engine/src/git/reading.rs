//! Shows what is uncommitted. Nothing here runs a program.

use std::time::{Duration, Instant};

use stoa_model::{
    ChangeStatus, ChangedFile, ConversationId, ErrorCode, Patch, Result, Uncommitted,
    UncommittedFile,
};

use super::{
    changes::{Change, Checkout, Side, branch_name},
    errors,
};
use crate::{
    diff,
    scope::{Read, Scope},
    workspace::in_workspace,
};

/// How much is read to count the lines of one list. The files after that are listed with no counts.
const MAX_COUNTED_BYTES: usize = 16 << 20;

const COUNTING_TIME: Duration = Duration::from_secs(1);

/// What is uncommitted in a conversation's directory, or `None` outside a repository.
pub async fn uncommitted(scope: &Scope<Read>, id: ConversationId) -> Result<Option<Uncommitted>> {
    in_workspace(scope, Some(id), |workspace| {
        let checkout = Checkout::find(workspace)?;
        checkout.map(|found| found.uncommitted()).transpose()
    })
    .await
}

/// The diff of one file, either as it is staged or from there to the disk.
pub async fn patch(
    scope: &Scope<Read>,
    id: ConversationId,
    path: String,
    is_staged: bool,
) -> Result<Patch> {
    let side = if is_staged {
        Side::Staged
    } else {
        Side::Unstaged
    };
    in_workspace(scope, Some(id), move |workspace| {
        let checkout = Checkout::find(workspace)?.ok_or_else(|| errors::no_such_change(&path))?;
        let contents = match checkout.contents(&checkout.change(side, &path)?) {
            Err(error) if error.code == ErrorCode::TooLarge => {
                return Ok(Patch {
                    notes: vec![error.into()],
                    ..Patch::default()
                });
            }
            contents => contents?,
        };
        let before = contents.before.as_deref();
        Ok(diff::patch(&path, before, contents.after.as_deref()))
    })
    .await
}

impl Checkout<'_> {
    fn uncommitted(&self) -> Result<Uncommitted> {
        let changes = self.changes()?;
        let staged = self.list(&changes.staged);
        let unstaged = self.list(&changes.unstaged);
        let total = changes.staged.len() + changes.unstaged.len();
        Ok(Uncommitted {
            branch: branch_name(&self.repository),
            operation: self.operation().map(str::to_owned),
            left_out: total - staged.len() - unstaged.len(),
            staged,
            unstaged,
            obstacle: self.obstacle(&changes).map(|error| error.message),
            suggestion: self.suggestion(self.to_commit(&changes)),
            version: self.commit_version(&changes)?,
        })
    }

    fn list(&self, changes: &[Change]) -> Vec<UncommittedFile> {
        let mut files = Vec::new();
        let mut bytes_read = 0;
        let deadline = Instant::now() + COUNTING_TIME;
        for change in changes.iter().take(Uncommitted::MAX_LISTED) {
            // The version is taken first, so that it is never newer than what is shown.
            let version = self.version_of(change);
            let mut file = ChangedFile {
                path: change.name(),
                status: status_of(change),
                added: 0,
                removed: 0,
            };
            // A file that cannot be read says why when its diff is asked for.
            if bytes_read < MAX_COUNTED_BYTES
                && let Ok(contents) = self.contents(change)
            {
                bytes_read += contents.size();
                let before = contents.before.as_deref();
                let lines = diff::line_counts(before, contents.after.as_deref(), deadline);
                file.added = lines.added;
                file.removed = lines.removed;
            }
            files.push(UncommittedFile {
                file,
                conflicted: change.conflicted,
                version,
            });
        }
        files
    }
}

pub fn status_of(change: &Change) -> ChangeStatus {
    match (change.before, change.after) {
        (None, _) => ChangeStatus::Added,
        (_, None) => ChangeStatus::Deleted,
        _ => ChangeStatus::Modified,
    }
}
