//! The server functions of the workspace. A path is relative to it, or absolute and inside it.
//!
//! With a `conversation`, that conversation's directory takes the place of the workspace.

use stoa_model::{
    ConversationId, FileAction, Folder, GitStatus, Preview, PreviewSource, ProfileName, Table,
    TableSort, WorkspaceFile,
};

#[cfg(feature = "ssr")]
use crate::api::scope;
use crate::api::{Failure, endpoint};

/// The entries of a folder in the workspace, or in a conversation's directory.
#[endpoint("list_folder")]
pub async fn list_folder(
    profile: ProfileName,
    conversation: Option<ConversationId>,
    #[server(default)] path: String,
) -> Result<Folder, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::workspace::folder(&scope, conversation, path).await?)
}

/// `base` is the path that Stoa is served under, for the pictures in Markdown.
#[endpoint("read_file")]
pub async fn read_file(
    profile: ProfileName,
    conversation: Option<ConversationId>,
    path: String,
    #[server(default)] base: String,
) -> Result<WorkspaceFile, Failure> {
    let scope = scope(&profile).await?;
    let query = super::file_query(conversation.as_ref(), "");
    let raw_url = format!("{base}/p/{profile}/files/raw{query}");
    Ok(stoa_engine::workspace::file(&scope, conversation, path, raw_url).await?)
}

/// One page of a CSV or TSV file, from the row at index `from`.
#[endpoint("read_table")]
pub async fn read_table(
    profile: ProfileName,
    conversation: Option<ConversationId>,
    path: String,
    sort: Option<TableSort>,
    #[server(default)] from: usize,
) -> Result<Table, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::workspace::table(&scope, conversation, path, sort, from).await?)
}

/// `host` is the browser's `location.host`. If `shown` is the token of a preview that is still up
/// to date, that one is returned.
#[endpoint("open_preview")]
pub async fn open_preview(
    profile: ProfileName,
    conversation: Option<ConversationId>,
    source: PreviewSource,
    #[server(default)] host: String,
    shown: Option<String>,
) -> Result<Preview, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::workspace::previews::open(&scope, conversation, source, host, shown).await?)
}

/// Carries out one action on a file or a folder.
#[endpoint("change_file")]
pub async fn change_file(
    profile: ProfileName,
    conversation: Option<ConversationId>,
    path: String,
    action: FileAction,
) -> Result<(), Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::workspace::change(&scope, conversation, path, action).await?)
}

/// Null outside a repository.
#[endpoint("git_status", name = ReadGitStatus)]
pub async fn git_status(
    profile: ProfileName,
    conversation: Option<ConversationId>,
) -> Result<Option<GitStatus>, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::workspace::git_status(&scope, conversation).await?)
}
