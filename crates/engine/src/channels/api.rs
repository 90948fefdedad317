//! The API's keys, and the ways in which its clients name the conversation that they go on in.

use stoa_hermes::import::Importable;
use stoa_i18n::phrase;
use stoa_model::{
    ApiKey, Ask, Channel, ConversationId, Error, ErrorCode, Phase, ProfileName, Result, Role,
    Submission, Submitted, Topic,
};

use super::{errors, open_if_exists, submit_bound, submitted};
use crate::{
    Engine,
    accounts::Visitor,
    caps,
    conversation::{self, Conversation},
    digest,
    person::Person,
    profile::{LockKey, Profile},
    random_hex,
    scope::{Caller, Chat, Manage, Scope},
    submit::submit,
};

const MAX_KEY_NAME_CHARS: usize = 100;

/// The scope that a bearer token opens.
///
/// The owner's token opens every profile. A key opens its own alone, and only until its maker
/// loses the right to chat there.
pub async fn authorize(
    engine: &Engine,
    profile: &str,
    bearer: &str,
    visitor: &Visitor,
) -> Result<Scope<Chat>> {
    let hash = digest(&[bearer]);
    let wanted = hash.clone();
    let Some(maker) = engine
        .stored(move |store| store.maker_of_key(&wanted))
        .await?
    else {
        if engine.caller_with_token(bearer, visitor)?.is_none() {
            return Err(errors::wrong_api_key());
        }
        return chat_scope(engine, Person::owner_by("API"), profile).await;
    };
    let scope = chat_scope(engine, Person::with_key(&maker, &hash), profile).await?;
    let has_key = scope
        .blocking(move |profile| profile.store().has_api_key(&hash))
        .await?;
    if !has_key {
        return Err(errors::wrong_api_key());
    }
    Ok(scope)
}

async fn chat_scope(engine: &Engine, person: Person, profile: &str) -> Result<Scope<Chat>> {
    // The name is part of the URL, so one that is malformed is not found.
    let not_found = |error: Error| Error {
        code: ErrorCode::NotFound,
        ..error
    };
    let name = profile.parse::<ProfileName>().map_err(not_found)?;
    Caller::new(engine, person).scope::<Chat>(&name).await
}

pub async fn keys(scope: &Scope<Manage>) -> Result<Vec<ApiKey>> {
    scope.blocking(|profile| profile.store().api_keys()).await
}

/// Makes a key and returns it. Only its hash is kept.
pub async fn create_key(scope: &Scope<Manage>, name: String) -> Result<String> {
    let name = name.trim().to_owned();
    if name.is_empty() || name.chars().count() > MAX_KEY_NAME_CHARS {
        return Err(errors::bad_api_key_name(MAX_KEY_NAME_CHARS));
    }
    let key = format!("stoa-{}", random_hex(24));
    let hash = digest(&[&key]);
    let maker = scope.person().id;
    let what = phrase!("Made the API key {name}", name);
    scope
        .blocking(move |profile| profile.store().add_api_key(&name, &hash, maker))
        .await?;
    scope.audit(what).await;
    scope.announce(Topic::Profile);
    Ok(key)
}

pub async fn revoke_key(scope: &Scope<Manage>, id: i64) -> Result<()> {
    scope
        .blocking(move |profile| profile.store().remove_api_key(id))
        .await?;
    scope.engine.announce_access();
    scope.announce(Topic::Profile);
    let entry = phrase!("Revoked an API key");
    scope.audit(entry).await;
    Ok(())
}

/// Submits to a session. Its id is a conversation's own, or one that the client has made up, which
/// starts empty.
pub async fn submit_in_session(
    scope: &Scope<Chat>,
    session: &str,
    mut submission: Submission,
) -> Result<Submitted> {
    let existing = open_if_exists(scope, &session.into()).await?;
    submission.conversation = existing.map(|conversation| conversation.id().clone());
    submit_bound(scope, format!("api:{session}"), submission).await
}

/// Submits to a conversation that ended with exactly this history, or else to a new one that is
/// given it.
pub async fn submit_after(
    scope: &Scope<Chat>,
    history: &[(Role, String)],
    mut submission: Submission,
) -> Result<Submitted> {
    let _lock = scope
        .lock(LockKey::ApiRequest(submission.key.clone()))
        .await;
    if let Some(reply) = submitted(scope, &submission.key).await? {
        return Ok(reply);
    }
    submission.conversation = match claim(scope, history_prefix(history)).await? {
        Some(id) => Some(id),
        None if history.is_empty() => None,
        None => Some(import_history(scope, history).await?),
    };
    submit(scope, submission).await
}

/// Submits after the turn of an earlier request. If its conversation has gone on since, this goes
/// to a branch that ends with that turn.
pub async fn submit_following(
    scope: &Scope<Chat>,
    earlier_key: &str,
    mut submission: Submission,
) -> Result<Submitted> {
    let earlier = conversation::follow(scope, earlier_key).answer().await?;
    let _lock = scope
        .lock(LockKey::ApiRequest(earlier_key.to_owned()))
        .await;
    if let Some(reply) = submitted(scope, &submission.key).await? {
        return Ok(reply);
    }
    if let Some(id) = earlier.conversation {
        let conversation = conversation::open(scope, &id).await?;
        submission.conversation = Some(match earlier.last_message {
            Some(last) if conversation.has_gone_on_after(last).await? => {
                conversation.branch(Some(last), None).await?
            }
            _ => id,
        });
    }
    submit(scope, submission).await
}

/// A message whose turn has not ended.
pub struct OpenTurn {
    pub conversation: Conversation<Chat>,
    pub is_queued: bool,
    pub is_stopping: bool,
    pub asks: Vec<Ask>,
}

/// How a request's turn stands. `None` once it has ended.
pub async fn open_turn(scope: &Scope<Chat>, key: &str) -> Result<Option<OpenTurn>> {
    let own = key.to_owned();
    let status = scope.blocking(move |profile| profile.store().send_status(&own));
    let open = status.await?.filter(|status| !status.is_closed);
    let Some(id) = open.and_then(|status| status.conversation) else {
        return Ok(None);
    };
    let conversation = conversation::open(scope, &id).await?;
    let activity = conversation.activity();
    let is_queued = activity.queue.iter().any(|queued| queued.key == key);
    Ok(Some(OpenTurn {
        conversation,
        is_queued,
        is_stopping: !is_queued && activity.phase == Phase::Stopping,
        // While it waits, they are of the turn before it.
        asks: if is_queued { Vec::new() } else { activity.asks },
    }))
}

/// Returns once this scope's key or grant has been taken away.
pub async fn until_revoked(scope: Scope<Chat>) {
    let mut changes = scope.engine.0.accounts.changed.subscribe();
    while scope.check_again::<Chat>().await.is_ok() && changes.changed().await.is_ok() {}
}

/// One answer of the profile's model, with no tools, no memory and nothing stored.
pub async fn plain_answer(
    scope: &Scope<Chat>,
    instructions: String,
    input: String,
    max_tokens: u32,
) -> Result<String> {
    scope.blocking(caps::refuse_at_day_cap).await?;
    let _permit = scope.engine.load().admit_turn()?;
    let worker = scope.worker().await?;
    worker.plain_answer(instructions, input, max_tokens).await
}

/// Notes the history, with the reply at its end, that the client will send if it goes on.
pub async fn expect_history(
    scope: &Scope<Chat>,
    history: &[(Role, String)],
    id: ConversationId,
) -> Result<()> {
    let prefix = history_prefix(history);
    scope
        .blocking(move |profile| {
            let binding = format!("{prefix}{}", version_of(profile, &id)?);
            profile.store().bind(&binding, &id)
        })
        .await
}

async fn import_history(scope: &Scope<Chat>, history: &[(Role, String)]) -> Result<ConversationId> {
    let id = format!("api_{}", random_hex(10));
    let conversation = Importable::from_history(&id, Channel::Api, history);
    scope.worker().await?.import(&conversation).await?;
    Ok(conversation.id())
}

/// Takes the oldest conversation that is bound under this prefix, and has not changed since.
///
/// Each is claimed once, so two chats that have gone alike stay two.
async fn claim(scope: &Scope<Chat>, prefix: String) -> Result<Option<ConversationId>> {
    let _lock = scope.lock(LockKey::Binding(prefix.clone())).await;
    scope
        .blocking(move |profile| {
            let store = profile.store();
            for (binding, id) in store.bindings(&prefix)? {
                store.unbind(&binding)?;
                let bound_version = &binding[prefix.len()..];
                let is_unchanged = version_of(profile, &id).is_ok_and(|now| now == bound_version);
                if is_unchanged && store.meta(&id)?.continued_as.is_none() {
                    return Ok(Some(id));
                }
            }
            Ok(None)
        })
        .await
}

/// The prefix of the binding of every conversation that a client would describe with this history.
fn history_prefix(history: &[(Role, String)]) -> String {
    let parts: Vec<_> = history
        .iter()
        .flat_map(|(role, text)| [role.as_str(), text.trim()])
        .collect();
    format!("history:{}:", digest(&parts))
}

/// A text that differs after anything is added to the conversation or undone in it. Blocks.
fn version_of(profile: &Profile, id: &ConversationId) -> Result<String> {
    profile.state(|db| {
        let lineage = db.summary(id.as_str())?.lineage;
        let rewinds = db.stats(&lineage)?.rewinds;
        Ok(format!("{id}:{}:{rewinds}", lineage.last_row))
    })
}
