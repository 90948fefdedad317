//! What is uncommitted in a conversation's directory, and staging, discarding and committing it.
//!
//! Looking goes through libgit2, which runs nothing that a repository names. Changing goes through
//! the `git` program, which runs its hooks and filters, and so takes the right to chat with a local
//! terminal.

mod changes;
mod commit;
mod contents;
mod errors;
mod message;
mod program;
mod reading;
mod staging;
mod worktrees;

pub(crate) use changes::branch_name;
pub use commit::commit;
pub use message::write_message;
pub use reading::{patch, uncommitted};
pub use staging::{discard, stage, unstage};
pub(crate) use worktrees::{WORKTREES_FOLDER, Worktree};
