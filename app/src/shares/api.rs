//! The server functions of share links.

use stoa_model::{ConversationId, ProfileName, Share, ShareContent, SharePreview};

use crate::api::{Failure, endpoint};
#[cfg(feature = "ssr")]
use crate::{api::scope, i18n::locale, ui::DiagramRenderer};

/// The host that a request was sent to. The server puts it in the context of each server function.
#[cfg(feature = "ssr")]
#[derive(Clone)]
pub struct RequestHost(pub String);

#[cfg(feature = "ssr")]
fn maker() -> stoa_engine::shares::Maker {
    let DiagramRenderer(draw) = leptos::prelude::expect_context();
    let RequestHost(host) = leptos::prelude::expect_context();
    stoa_engine::shares::Maker {
        locale: locale(),
        host,
        draw,
    }
}

/// Exactly what a link to this conversation would show.
#[endpoint("preview_share")]
pub async fn preview_share(
    profile: ProfileName,
    id: ConversationId,
    #[server(default)] content: ShareContent,
) -> Result<SharePreview, Failure> {
    let maker = maker();
    let scope = scope(&profile).await?;
    Ok(stoa_engine::shares::preview(&scope, &id, content, &maker).await?)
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
    let maker = maker();
    let scope = scope(&profile).await?;
    let version = version.as_deref();
    Ok(stoa_engine::shares::create(&scope, &id, content, seconds, version, &maker).await?)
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
