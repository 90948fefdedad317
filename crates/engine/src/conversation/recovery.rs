//! Takes up the outbox after a restart or a panic.

use stoa_hermes::Logged;
use stoa_model::{Result, WorkKind, WorkOutcome};

pub(super) use self::sentences::ended_with_stoa;
use super::client::Client;
use crate::{
    activity,
    machine::{self, Ending, Input},
    scope::{Caller, Chat},
    store::{NewItem, Store, UnfinishedWork},
};

/// Gives each conversation what the last run left of it.
pub(crate) async fn recover(caller: &Caller) -> Result<()> {
    // A queued message must not run on files that are half rewound.
    super::rewind::recover(caller).await?;
    for (profile, id, work) in caller.engine.stored(Store::unfinished_work).await? {
        let listed = async {
            let scope = caller.scope::<Chat>(&profile).await?;
            let client = Client::of(&scope, id);
            client
                .blocking(|this| list_as_interrupted(this, work))
                .await
        };
        listed
            .await
            .or_log("work that was interrupted is missing from the inbox");
    }
    for (profile, id) in caller
        .engine
        .stored(Store::unfinished_conversations)
        .await?
    {
        let restored = async {
            let scope = caller.scope::<Chat>(&profile).await?;
            let client = Client::of(&scope, id);
            client
                .request(load(&client, Ending::StoaStopped).await?)
                .await
        };
        restored
            .await
            .or_log("a message stays in the outbox until the next start");
    }
    Ok(())
}

fn list_as_interrupted(client: &Client, work: UnfinishedWork) -> Result<()> {
    client
        .profile
        .store()
        .set_unfinished_work(client.id(), &[])?;
    let cause = ended_with_stoa();
    let item = match client.goal()? {
        Some(goal) if work.kind == WorkKind::Goal => {
            client.goal_item(&goal, WorkOutcome::Interrupted, cause)?
        }
        _ => NewItem {
            title: work.title,
            ..NewItem::new(client.id(), work.kind, WorkOutcome::Interrupted, cause)
        },
    };
    activity::record(&client.profile, item)
}

/// The input that restores a conversation's open entries. A turn among them ends with `ending`.
pub(super) async fn load(client: &Client, ending: Ending) -> Result<Input> {
    client
        .blocking(|this| {
            let store = this.profile.store();
            let (input, writes) = machine::restore(store.open_entries(this.id())?, ending);
            if !writes.is_empty() {
                store.commit(this.id(), &writes, None)?;
            }
            Ok(input)
        })
        .await
}

mod sentences {
    stoa_model::sentences! {
        ended_with_stoa() = "Stoa stopped while this was going on.";
    }
}
