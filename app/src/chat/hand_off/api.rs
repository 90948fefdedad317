//! The server functions of a hand-off.

#[cfg(feature = "ssr")]
use stoa_engine::hand_off::{Crossing, other_end};
use stoa_model::{ConversationId, HandOff, HandOffEnd, HandOffPreview, ProfileName, Submitted};

use crate::api::{Failure, endpoint};
#[cfg(feature = "ssr")]
use crate::api::{caller, scope};

/// Exactly what a hand-off would give to another profile.
#[endpoint("preview_hand_off")]
pub async fn preview_hand_off(
    profile: ProfileName,
    id: ConversationId,
    hand_off: HandOff,
) -> Result<HandOffPreview, Failure> {
    let crossing = Crossing::open(&caller()?, &scope(&profile).await?, &id, hand_off).await?;
    Ok(crossing.preview().await?)
}

/// `version` is the preview's. The reply names the other profile's new conversation.
#[endpoint("hand_off")]
pub async fn send_hand_off(
    profile: ProfileName,
    id: ConversationId,
    hand_off: HandOff,
    version: String,
    key: String,
) -> Result<Submitted, Failure> {
    let crossing = Crossing::open(&caller()?, &scope(&profile).await?, &id, hand_off).await?;
    Ok(crossing.send(&version, key).await?)
}

/// The other end of a hand-off, if the caller may see it.
#[endpoint("read_hand_off_end")]
pub async fn read_hand_off_end(
    profile: ProfileName,
    id: ConversationId,
    link: String,
) -> Result<Option<HandOffEnd>, Failure> {
    Ok(other_end(&caller()?, &scope(&profile).await?, id, link).await?)
}
