//! The server functions of share links.

use stoa_model::{ConversationId, ProfileName, Share, ShareContent, SharePreview};

use crate::api::{Failure, endpoint};
#[cfg(feature = "ssr")]
use crate::{api::scope, i18n::locale, ui::DiagramRenderer};

/// Exactly what a link to this conversation would show.
#[endpoint("preview_share")]
pub async fn preview_share(
    profile: ProfileName,
    id: ConversationId,
    #[server(default)] content: ShareContent,
) -> Result<SharePreview, Failure> {
    let DiagramRenderer(draw) = leptos::prelude::expect_context();
    let scope = scope(&profile).await?;
    Ok(stoa_engine::shares::preview(&scope, &id, content, locale(), draw).await?)
}

/// Makes a link that opens with no sign-in, for a week unless `seconds` is given. With the `version`
/// of a preview, it is refused if it would show anything else.
#[endpoint("create_share")]
pub async fn create_share(
    profile: ProfileName,
    id: ConversationId,
    #[server(default)] content: ShareContent,
    seconds: Option<u32>,
    version: Option<String>,
) -> Result<Share, Failure> {
    let DiagramRenderer(draw) = leptos::prelude::expect_context();
    let scope = scope(&profile).await?;
    let version = version.as_deref();
    Ok(stoa_engine::shares::create(&scope, &id, content, seconds, version, locale(), draw).await?)
}

/// The profile's links that have not expired, newest first.
#[endpoint("list_shares")]
pub async fn list_shares(profile: ProfileName) -> Result<Vec<Share>, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::shares::list(&scope).await?)
}

/// Ends a link at once.
#[endpoint("revoke_share")]
pub async fn revoke_share(profile: ProfileName, share: i64) -> Result<(), Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::shares::revoke(&scope, share).await?)
}
