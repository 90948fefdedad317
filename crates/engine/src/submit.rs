//! Takes what the user typed, on any channel: a message for the agent, or a slash command.

use stoa_hermes::{Logged, state::escaped};
use stoa_model::{Attachment, Result, Submission, Submitted};

use crate::{
    commands,
    conversation::{self, Context, check_text},
    idempotency::Keyed,
    profile::Profile,
    scope::{Chat, Scope},
    uploads,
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
        has_sent: false,
    };
    let Some(mut reply) = commands::route(&mut context).await? else {
        let text = escaped(&submission.text);
        return context.send(text, submission.delivery, None).await;
    };
    if !context.has_sent && !submission.attachments.is_empty() {
        let ids = submission.attachments.clone();
        let unused = scope.blocking(move |profile| Ok(find_all(profile, &ids)));
        reply.attachments.extend(unused.await?);
    }
    Ok(reply)
}

/// The uploads with these ids that are still there. Blocks.
fn find_all(profile: &Profile, ids: &[String]) -> Vec<Attachment> {
    let find = |id: &String| uploads::find(profile, id).or_log("an attachment is not given back");
    ids.iter().filter_map(find).collect()
}
