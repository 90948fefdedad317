//! The server functions that read and change one conversation.

use serde::{Deserialize, Serialize};
use stoa_model::{
    ContextBreakdown, ConversationId, GoalAction, Message, MessageId, Options, OutlineEntry,
    ProfileName, Status, Submitted, TakenBack, TaskDetails, Transcript,
};

#[cfg(feature = "ssr")]
use crate::api::{Chat, Read, conversation, scope};
use crate::api::{Failure, endpoint};

#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Created {
    pub conversation: ConversationId,
}

/// The newest page, the one that ends `before` a message, or the one that starts `from` a message.
#[endpoint("read_conversation")]
pub async fn read_conversation(
    profile: ProfileName,
    id: ConversationId,
    before: Option<MessageId>,
    from: Option<MessageId>,
) -> Result<Transcript, Failure> {
    use stoa_model::Window;
    let window = before
        .map(Window::Before)
        .or(from.map(Window::From))
        .unwrap_or(Window::Newest);
    let conversation = conversation::<Read>(&profile, &id).await?;
    Ok(conversation.transcript(window).await?)
}

/// One message, with nothing cut.
#[endpoint("read_message")]
pub async fn read_message(
    profile: ProfileName,
    id: ConversationId,
    message: MessageId,
) -> Result<Message, Failure> {
    let conversation = conversation::<Read>(&profile, &id).await?;
    Ok(conversation.message(message).await?)
}

/// Every stored message, with nothing cut.
#[endpoint("history")]
pub async fn history(profile: ProfileName, id: ConversationId) -> Result<Transcript, Failure> {
    let conversation = conversation::<Read>(&profile, &id).await?;
    Ok(conversation.whole().await?)
}

/// The user's turns, or with a query the messages that hold it.
#[endpoint("outline", name = ReadOutline)]
pub async fn outline(
    profile: ProfileName,
    id: ConversationId,
    #[server(default)] query: String,
) -> Result<Vec<OutlineEntry>, Failure> {
    let conversation = conversation::<Read>(&profile, &id).await?;
    Ok(conversation.outline(&query).await?)
}

/// Begins a conversation with no message.
#[endpoint("create_conversation")]
pub async fn create_conversation(
    profile: ProfileName,
    title: Option<String>,
    cwd: Option<String>,
    #[server(default)] worktree: bool,
    options: Option<Options>,
) -> Result<Created, Failure> {
    let scope = scope(&profile).await?;
    let wanted = stoa_model::Submission {
        title,
        cwd,
        worktree,
        options: options.unwrap_or_default(),
        ..Default::default()
    };
    let created = stoa_engine::conversation::Conversation::begin(&scope, &wanted).await?;
    Ok(Created {
        conversation: created.id().clone(),
    })
}

/// Sets a conversation's title, and returns it as stored.
#[endpoint("rename")]
pub async fn rename(
    profile: ProfileName,
    id: ConversationId,
    title: String,
) -> Result<String, Failure> {
    let conversation = conversation::<Chat>(&profile, &id).await?;
    Ok(conversation.rename(&title).await?)
}

/// Copies a conversation into a new one, up to a message or whole.
#[endpoint("branch")]
pub async fn branch(
    profile: ProfileName,
    id: ConversationId,
    message: Option<MessageId>,
    title: Option<String>,
) -> Result<Created, Failure> {
    let conversation = conversation::<Chat>(&profile, &id).await?;
    Ok(Created {
        conversation: conversation.branch(message, title.as_deref()).await?,
    })
}

/// Removes the last turns, and returns what the user had said.
#[endpoint("undo")]
pub async fn undo(
    profile: ProfileName,
    id: ConversationId,
    turns: Option<usize>,
) -> Result<String, Failure> {
    Ok(take_back_turns(profile, id, turns).await?.text)
}

/// Removes the last turns, and returns what the user had said and attached.
#[endpoint("take_back_turns")]
pub async fn take_back_turns(
    profile: ProfileName,
    id: ConversationId,
    turns: Option<usize>,
) -> Result<TakenBack, Failure> {
    let conversation = conversation::<Chat>(&profile, &id).await?;
    Ok(conversation.undo(turns.unwrap_or(1)).await?)
}

/// Replaces one of the user's messages, drops what follows it, and runs the turn again.
#[endpoint("edit")]
pub async fn edit(
    profile: ProfileName,
    id: ConversationId,
    message: MessageId,
    text: String,
    key: String,
) -> Result<Submitted, Failure> {
    let conversation = conversation::<Chat>(&profile, &id).await?;
    Ok(conversation.edit(message, text, key).await?)
}

/// Runs the last turn again.
#[endpoint("retry")]
pub async fn retry(
    profile: ProfileName,
    id: ConversationId,
    key: String,
) -> Result<Submitted, Failure> {
    let conversation = conversation::<Chat>(&profile, &id).await?;
    Ok(conversation.retry(key).await?)
}

/// Deletes a conversation, with all of its sessions.
#[endpoint("delete_conversation")]
pub async fn delete_conversation(profile: ProfileName, id: ConversationId) -> Result<(), Failure> {
    let conversation = conversation::<Chat>(&profile, &id).await?;
    Ok(conversation.delete().await?)
}

/// Has Hermes summarise the history, and returns its report.
#[endpoint("compress")]
pub async fn compress(
    profile: ProfileName,
    id: ConversationId,
    focus: Option<String>,
) -> Result<String, Failure> {
    let conversation = conversation::<Chat>(&profile, &id).await?;
    let report = conversation.compress(&focus.unwrap_or_default()).await?;
    Ok(crate::i18n::locale().sentence(&report.reason, &report.args, &report.text))
}

/// A conversation's sessions, model, directory and tokens.
#[endpoint("status", name = ReadStatus)]
pub async fn status(profile: ProfileName, id: ConversationId) -> Result<Status, Failure> {
    let conversation = conversation::<Read>(&profile, &id).await?;
    Ok(conversation.status().await?)
}

/// What fills the model's context.
#[endpoint("context", name = ReadContext)]
pub async fn read_context(
    profile: ProfileName,
    id: ConversationId,
) -> Result<ContextBreakdown, Failure> {
    let conversation = conversation::<Chat>(&profile, &id).await?;
    Ok(conversation.context().await?)
}

/// Sets a conversation's model and its other options.
#[endpoint("set_options")]
pub async fn set_options(
    profile: ProfileName,
    id: ConversationId,
    options: Options,
) -> Result<(), Failure> {
    let conversation = conversation::<Chat>(&profile, &id).await?;
    Ok(conversation.set_options(options).await?)
}

/// Moves a conversation to another directory, and returns that.
#[endpoint("set_cwd")]
pub async fn set_cwd(
    profile: ProfileName,
    id: ConversationId,
    path: String,
) -> Result<String, Failure> {
    let conversation = conversation::<Chat>(&profile, &id).await?;
    Ok(conversation.set_cwd(&path).await?)
}

/// Ends the running turn.
#[endpoint("stop")]
pub async fn stop(profile: ProfileName, id: ConversationId) -> Result<(), Failure> {
    let conversation = conversation::<Chat>(&profile, &id).await?;
    Ok(conversation.stop().await?)
}

/// Takes a queued message back, and returns its text.
#[endpoint("withdraw")]
pub async fn withdraw(
    profile: ProfileName,
    id: ConversationId,
    key: String,
    #[server(default)] repeat: bool,
) -> Result<String, Failure> {
    Ok(take_back_queued(profile, id, key, repeat).await?.text)
}

/// Takes a queued message back, and returns its text and its attachments.
#[endpoint("take_back_queued")]
pub async fn take_back_queued(
    profile: ProfileName,
    id: ConversationId,
    key: String,
    #[server(default)] repeat: bool,
) -> Result<TakenBack, Failure> {
    let conversation = conversation::<Chat>(&profile, &id).await?;
    Ok(conversation.withdraw(&key, repeat).await?)
}

/// A conversation's subagents and background tasks.
#[endpoint("list_tasks")]
pub async fn list_tasks(
    profile: ProfileName,
    id: ConversationId,
) -> Result<Vec<TaskDetails>, Failure> {
    let conversation = conversation::<Read>(&profile, &id).await?;
    Ok(conversation.task_details().await?)
}

/// Starts a background task, and returns its id.
#[endpoint("start_task")]
pub async fn start_task(
    profile: ProfileName,
    id: ConversationId,
    text: String,
) -> Result<String, Failure> {
    let conversation = conversation::<Chat>(&profile, &id).await?;
    Ok(conversation.start_task(&text).await?)
}

/// Stops a subagent or a background task.
#[endpoint("stop_task")]
pub async fn stop_task(
    profile: ProfileName,
    id: ConversationId,
    task: String,
) -> Result<(), Failure> {
    let conversation = conversation::<Chat>(&profile, &id).await?;
    Ok(conversation.stop_task(&task).await?)
}

/// Marks a conversation as read by the caller.
#[endpoint("mark_read")]
pub async fn mark_read(profile: ProfileName, id: ConversationId) -> Result<(), Failure> {
    let conversation = conversation::<Chat>(&profile, &id).await?;
    Ok(conversation.mark_read().await?)
}

/// Gives a running subagent a message.
#[endpoint("steer_task")]
pub async fn steer_task(
    profile: ProfileName,
    id: ConversationId,
    task: String,
    text: String,
) -> Result<(), Failure> {
    let conversation = conversation::<Chat>(&profile, &id).await?;
    Ok(conversation.steer_task(&task, &text).await?)
}

/// Pauses, resumes or stops a conversation's goal.
#[endpoint("act_on_goal")]
pub async fn act_on_goal(
    profile: ProfileName,
    id: ConversationId,
    action: GoalAction,
) -> Result<(), Failure> {
    let conversation = conversation::<Chat>(&profile, &id).await?;
    Ok(conversation.act_on_goal(action).await?)
}
