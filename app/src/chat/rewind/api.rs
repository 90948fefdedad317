//! The server functions of a rewind.

#[cfg(feature = "ssr")]
use stoa_model::RewindSelection;
use stoa_model::{
    ConversationId, MessageId, Part, Patch, ProfileName, RewindAction, RewindChoice, RewindPoint,
    RewindPreview, Rewound,
};

#[cfg(feature = "ssr")]
use crate::api::{Chat, conversation};
use crate::api::{Failure, endpoint};

/// What a rewind would take back, with its conflicts.
#[endpoint("preview_rewind")]
pub async fn preview_rewind(
    profile: ProfileName,
    id: ConversationId,
    to: RewindPoint,
) -> Result<RewindPreview, Failure> {
    let conversation = conversation::<Chat>(&profile, &id).await?;
    Ok(conversation.preview_rewind(to).await?)
}

/// What one file of the preview would lose and regain.
#[endpoint("preview_rewind_file")]
pub async fn preview_rewind_file(
    profile: ProfileName,
    id: ConversationId,
    to: RewindPoint,
    part: Part,
    path: String,
    action: Option<RewindAction>,
) -> Result<Patch, Failure> {
    let conversation = conversation::<Chat>(&profile, &id).await?;
    Ok(conversation
        .preview_rewind_file(to, part, path, action)
        .await?)
}

/// Goes back to the moment before one of the user's messages.
#[endpoint("rewind")]
pub async fn rewind(
    profile: ProfileName,
    id: ConversationId,
    message: MessageId,
    key: String,
    parts: Option<Vec<Part>>,
    choices: Option<Vec<RewindChoice>>,
    version: Option<String>,
) -> Result<Rewound, Failure> {
    let conversation = conversation::<Chat>(&profile, &id).await?;
    let selection = RewindSelection {
        parts,
        choices: choices.unwrap_or_default(),
        version,
    };
    let point = RewindPoint::Message(message);
    Ok(conversation.rewind(point, selection, key).await?)
}

/// Brings back what a rewind took.
#[endpoint("undo_rewind")]
pub async fn undo_rewind(
    profile: ProfileName,
    id: ConversationId,
    rewind: i64,
    key: String,
    parts: Option<Vec<Part>>,
    choices: Option<Vec<RewindChoice>>,
    version: Option<String>,
) -> Result<Rewound, Failure> {
    let conversation = conversation::<Chat>(&profile, &id).await?;
    let selection = RewindSelection {
        parts,
        choices: choices.unwrap_or_default(),
        version,
    };
    let point = RewindPoint::Rewind(rewind);
    Ok(conversation.rewind(point, selection, key).await?)
}
