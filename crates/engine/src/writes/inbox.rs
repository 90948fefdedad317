//! All that waits for a person: asks, staged writes, and reports of finished work.

use futures::future::try_join_all;
use stoa_model::{ConversationId, Inbox, PendingWrite, ProfileName, Result, Topic, Waiting};

use super::preview;
use crate::{
    conversation,
    profile::Profile,
    scope::{Caller, Chat, Read, Scope},
};

/// The inbox of each of these profiles.
pub async fn inbox(caller: &Caller, profiles: &[ProfileName]) -> Result<Vec<Inbox>> {
    let scopes = caller.scopes(profiles).await?;
    try_join_all(scopes.iter().map(inbox_of)).await
}

/// Takes a report of finished work out of the inbox.
pub async fn dismiss_report(scope: &Scope<Chat>, report: i64) -> Result<()> {
    scope
        .blocking(move |profile| profile.store().remove_report(report))
        .await?;
    scope.announce(Topic::Profile);
    Ok(())
}

async fn inbox_of(scope: &Scope<Read>) -> Result<Inbox> {
    let writes = preview::waiting_writes(scope).await;
    scope
        .blocking(move |profile| collect(profile, writes))
        .await
}

/// Puts an inbox together. The rest is shown even if the writes could not be read. Blocks.
fn collect(profile: &Profile, writes: Result<Vec<PendingWrite>>) -> Result<Inbox> {
    let mut asks = with_titles(profile, conversation::asks(profile));
    asks.sort_by(|a, b| a.item.expires_at.total_cmp(&b.item.expires_at));
    let reports = with_titles(profile, profile.store().reports()?);
    let problem = writes.as_ref().err().map(|error| error.message.clone());
    Ok(Inbox {
        profile: profile.name().clone(),
        asks,
        writes: writes.unwrap_or_default(),
        reports,
        problem,
    })
}

/// Gives each item its conversation's title, or none if that cannot be read. Blocks.
fn with_titles<Item>(profile: &Profile, items: Vec<(ConversationId, Item)>) -> Vec<Waiting<Item>> {
    let mut waiting = Vec::new();
    for (conversation, item) in items {
        let title = profile.state(|db| Ok(db.summary(conversation.as_str())?.title));
        waiting.push(Waiting {
            title: title.unwrap_or_default(),
            conversation,
            item,
        });
    }
    waiting
}
