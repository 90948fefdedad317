//! Conversations as lines of JSON, read as they are sent.

use futures::{Stream, StreamExt, TryStreamExt, stream};
use stoa_hermes::state::Exporting;
use stoa_model::{ConversationId, ErrorCode, Result};

use super::own_data::OwnData;
use crate::{
    profile::Profile,
    scope::{Read, Scope},
};

/// One conversation as a line of JSON, in chunks.
pub async fn export(
    scope: &Scope<Read>,
    id: ConversationId,
) -> Result<impl Stream<Item = Result<String>> + use<>> {
    let profile = scope.profile().clone();
    let export = begin(&profile, id).await?;
    Ok(chunks(profile, export))
}

/// A line of JSON for each conversation, in chunks.
pub async fn export_all(scope: &Scope<Read>) -> Result<impl Stream<Item = Result<String>> + use<>> {
    let profile = scope.profile().clone();
    let ids = profile
        .blocking(|profile| profile.state(|db| Ok(db.all_ids())))
        .await?;
    let exports = stream::iter(ids).filter_map(move |id| {
        let profile = profile.clone();
        async move {
            match begin(&profile, id).await {
                // It has been deleted meanwhile.
                Err(error) if error.code == ErrorCode::NotFound => None,
                export => Some(export.map(|export| chunks(profile, export))),
            }
        }
    });
    Ok(exports.try_flatten())
}

async fn begin(profile: &Profile, id: ConversationId) -> Result<Exporting> {
    profile
        .blocking(move |profile| {
            let summary = profile.state(|db| db.summary(id.as_str()))?;
            let own_data = OwnData::of(profile, &summary)?.into_json();
            profile.state(|db| db.export(&summary, own_data))
        })
        .await
}

fn chunks(profile: Profile, export: Exporting) -> impl Stream<Item = Result<String>> {
    stream::try_unfold(export, move |export| next_chunk(profile.clone(), export))
}

async fn next_chunk(
    profile: Profile,
    mut export: Exporting,
) -> Result<Option<(String, Exporting)>> {
    if export.is_done() {
        return Ok(None);
    }
    profile
        .blocking(move |profile| {
            let chunk = profile.state(|db| db.next_of(&mut export))?;
            Ok(Some((chunk, export)))
        })
        .await
}
