//! "Allow and retry": asks the agent again for a command whose approval expired, and allows it once.

use stoa_hermes::{
    state::{escaped, without_references},
    worker::may_be_masked,
};
use stoa_i18n::phrase;
use stoa_model::{Delivery, Result, Submission, Submitted, Topic};

use super::{Context, open_current};
use crate::{
    idempotency::Keyed,
    profile::Profile,
    scope::{Chat, Scope},
};

const ASK_AGAIN: &str =
    "An approval expired before I saw it. I am here now, so try that command again.";

/// It acts once for an item of the activity, however often it is called.
pub async fn allow_and_retry(scope: &Scope<Chat>, item: i64) -> Result<Submitted> {
    let stored = scope.blocking(move |profile| profile.store().item(item));
    let stored = stored.await?.ok_or_else(errors::no_expired_approval)?.item;
    let expired = stored.conversation.zip(stored.command);
    let (id, command) = expired.ok_or_else(errors::no_expired_approval)?;
    let request = Keyed::new(
        format!("allowed-{item}-{}", stored.at),
        &["allow", &command],
    )?;
    let retry = async {
        let conversation = open_current(scope, &id).await?;
        let handle = conversation.client.handle.clone();
        let mut context = Context {
            scope,
            request: &request,
            submission: &Submission::default(),
            conversation: Some(conversation),
            has_sent: false,
        };
        // Hermes would not hand the agent such a command as it is, so the person is asked anew.
        let is_exact = !may_be_masked(&command) && without_references(&command) == command;
        let message = if is_exact {
            message_for(&command)
        } else {
            ASK_AGAIN.to_owned()
        };
        let accepted = context.accept(escaped(&message)).await?;
        if is_exact {
            handle.allowed.lock().insert(request.key.clone(), command);
        }
        let sent = context.enqueue(accepted, Delivery::Queue, None).await?;
        let mark = move |profile: &Profile| profile.store().mark_retried(item);
        scope.blocking(mark).await?;
        let entry = phrase!("Allowed the retry of an expired command, in {id}", id);
        scope.audit(entry).await;
        scope.announce(Topic::Activity);
        Ok(sent)
    };
    request.once(scope, Box::pin(retry)).await
}

fn message_for(command: &str) -> String {
    format!(
        "The approval for this command expired before I saw it. I allow it now. \
         Run it again exactly as it is, and carry on:\n\n{command}"
    )
}

mod errors {
    stoa_model::errors! {
        NotFound no_expired_approval() = "That is not an expired approval of this profile.";
    }
}
