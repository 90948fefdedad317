//! Takes up the outbox after a restart or a panic.

use stoa_hermes::Logged;
use stoa_model::Result;

use super::client::Client;
use crate::{
    machine::{self, Ending, Input},
    scope::{Caller, Chat},
    store::Store,
};

/// Gives each conversation what the last run left of it.
pub(crate) async fn recover(caller: &Caller) -> Result<()> {
    // A queued message must not run on files that are half rewound.
    super::rewind::recover(caller).await?;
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
