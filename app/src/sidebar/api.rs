//! The server functions that list and mark conversations.

use serde::{Deserialize, Serialize};
use stoa_model::{
    ConversationId, ConversationRow, Labels, ListFilter, Listing, Marked, Marking, ProfileName,
};

use crate::api::{Failure, endpoint};
#[cfg(feature = "ssr")]
use crate::api::{caller, scope};

/// The newest conversations of one profile, a page at a time. Without a shelf, those that are chats.
#[endpoint("list_conversations")]
pub async fn list_conversations(
    profile: ProfileName,
    cursor: Option<String>,
    limit: Option<usize>,
    shelf: Option<ListFilter>,
) -> Result<Listing, Failure> {
    let mut listing = stoa_engine::listing::list(
        &caller()?,
        &[profile],
        &shelf.unwrap_or_default(),
        cursor.as_deref(),
        limit,
    )
    .await?;
    match listing.failures.pop() {
        Some(failure) => Err(errors::list_unreadable(failure.message).into()),
        None => Ok(listing),
    }
}

/// The same across profiles. One that cannot be read is named in `failures`.
#[endpoint("list_across")]
pub async fn list_across(
    profiles: Vec<ProfileName>,
    cursor: Option<String>,
    limit: Option<usize>,
    shelf: Option<ListFilter>,
) -> Result<Listing, Failure> {
    Ok(stoa_engine::listing::list(
        &caller()?,
        &profiles,
        &shelf.unwrap_or_default(),
        cursor.as_deref(),
        limit,
    )
    .await?)
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Shelved {
    pub listing: Listing,
    /// Shown above the chats.
    pub pinned: Vec<ConversationRow>,
    pub labels: Labels,
}

/// All that the sidebar shows, in one request.
#[endpoint("read_sidebar")]
pub async fn read_sidebar(
    profiles: Vec<ProfileName>,
    shelf: ListFilter,
    limit: Option<usize>,
) -> Result<Shelved, Failure> {
    let caller = caller()?;
    let listing = stoa_engine::listing::list(&caller, &profiles, &shelf, None, limit).await?;
    let pinned = if shelf == ListFilter::Chats {
        stoa_engine::listing::list(&caller, &profiles, &ListFilter::Pinned, None, Some(200))
            .await?
            .items
    } else {
        vec![]
    };
    Ok(Shelved {
        listing,
        pinned,
        labels: stoa_engine::marks::labels(&caller, &profiles).await?,
    })
}

/// The tags and projects that the conversations of these profiles have.
#[endpoint("list_labels")]
pub async fn list_labels(profiles: Vec<ProfileName>) -> Result<Labels, Failure> {
    Ok(stoa_engine::marks::labels(&caller()?, &profiles).await?)
}

/// Returns the markings that undo it.
#[endpoint("mark")]
pub async fn mark(
    profile: ProfileName,
    ids: Vec<ConversationId>,
    marking: Marking,
) -> Result<Vec<Marked>, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::marks::apply(&scope, Marked { ids, marking }).await?)
}

#[cfg(feature = "ssr")]
mod errors {
    stoa_model::errors! {
        Unavailable list_unreadable(cause) = "{cause}";
    }
}
