//! Takes what the user typed, on any channel: a message for the agent, or a slash command.

use stoa_model::{Result, Submission, Submitted};

use crate::{
    commands,
    conversation::{self, Context, check_text},
    idempotency::Keyed,
    scope::{Chat, Scope},
};

/// Returns once a message is in the outbox, or a command has run.
pub async fn submit(scope: &Scope<Chat>, submission: Submission) -> Result<Submitted> {
    let attachments = submission.attachments.join(" ");
    let request = Keyed::new(
        submission.key.clone(),
        &["submit", &submission.text, &attachments],
    )?;
    check_text(&submission.text, &submission.attachments)?;
    request
        .once(scope, Box::pin(route(scope, &request, &submission)))
        .await
}

async fn route(scope: &Scope<Chat>, request: &Keyed, submission: &Submission) -> Result<Submitted> {
    let conversation = match &submission.conversation {
        Some(id) => Some(conversation::open_current(scope, id).await?),
        None => None,
    };
    let mut context = Context {
        scope,
        request,
        submission,
        conversation,
    };
    match commands::route(&mut context).await? {
        Some(reply) => Ok(reply),
        None => {
            context
                .send(submission.text.clone(), submission.delivery, None)
                .await
        }
    }
}
