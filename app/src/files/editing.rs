//! Joins a file of the workspace to the editor.

use leptos::prelude::*;
use stoa_model::{ConversationId, ErrorCode, FileAction, FileContent, ProfileName, WorkspaceFile};

use super::{Files, api};
use crate::{api::Answer, editor::Edit};

/// A file's text, with the version that a save of it must name.
#[derive(Clone, PartialEq)]
struct VersionedText {
    text: String,
    version: String,
}

fn text_of(file: WorkspaceFile) -> Option<VersionedText> {
    match file.content {
        FileContent::Text { text, version, .. } => Some(VersionedText { text, version }),
        _ => None,
    }
}

/// Whether an answer says what is on disk, which may be nothing.
pub fn tells_of_disk(answer: &Answer<WorkspaceFile>) -> bool {
    match answer {
        Ok(_) => true,
        Err(failure) => failure.code == ErrorCode::NotFound,
    }
}

#[derive(Clone, Copy)]
pub struct OpenFile {
    files: Files,
    path: StoredValue<String>,
    fetched: RwSignal<Option<Answer<WorkspaceFile>>>,
    /// Its text when it was last read, if it was there and was text.
    on_disk: Memo<Option<VersionedText>>,
    pub edit: Edit,
}

impl OpenFile {
    pub fn new(
        files: Files,
        path: String,
        fetched: RwSignal<Option<Answer<WorkspaceFile>>>,
    ) -> Self {
        let on_disk = Memo::new(move |last: Option<&Option<VersionedText>>| {
            match fetched.get().filter(tells_of_disk) {
                Some(answer) => answer.ok().and_then(text_of),
                None => last.cloned().flatten(),
            }
        });
        let stored = move || Some(on_disk.get()?.text);
        let thing = files.thing(&path);
        Self {
            files,
            path: StoredValue::new(path),
            fetched,
            on_disk,
            edit: Edit::new(files.profile.get_value(), thing, stored),
        }
    }

    pub fn is_text(self) -> bool {
        self.on_disk.with(Option::is_some)
    }

    pub fn save(self, text: String) {
        let profile = self.files.profile.get_value();
        let conversation = self.files.conversation();
        let path = self.path.get_value();
        let base = self.files.frame.href("");
        let version = self.on_disk.get_untracked().map(|old| old.version);
        self.edit.save(text.clone(), async move {
            let written = write(
                profile.clone(),
                conversation.clone(),
                path.clone(),
                version,
                text.clone(),
            )
            .await;
            self.fetched.set(Some(
                api::read_file(profile, conversation, path, base).await,
            ));
            self.files.changed.notify();
            written.map(|()| text)
        });
    }
}

/// Writes a text over this version. With none, the file has been deleted, and is made again.
async fn write(
    profile: ProfileName,
    conversation: Option<ConversationId>,
    path: String,
    version: Option<String>,
    text: String,
) -> Answer<()> {
    let version = match version {
        Some(version) => version,
        None => {
            api::change_file(
                profile.clone(),
                conversation.clone(),
                path.clone(),
                FileAction::CreateFile,
            )
            .await?;
            let empty = api::read_file(
                profile.clone(),
                conversation.clone(),
                path.clone(),
                String::new(),
            )
            .await?;
            text_of(empty).map(|new| new.version).unwrap_or_default()
        }
    };
    api::change_file(
        profile,
        conversation,
        path,
        FileAction::Save { text, version },
    )
    .await
}
