//! The API's keys, and the conversations of clients that send their whole history each time.

use stoa_hermes::import::Importable;
use stoa_model::{
    Access, ApiKey, Channel, ConversationId, Error, ErrorCode, ProfileName, Result, Role,
    Submission, Submitted, Topic,
};

use crate::{Caller, Engine, Scope, Visitor, accounts::Person, digest, random_hex};

const LONGEST_NAME: usize = 100;

impl Engine {
    /// The owner's token opens every profile. A key opens its own alone, and only while its maker may chat there.
    pub async fn api_scope(&self, profile: &str, bearer: &str, visitor: &Visitor) -> Result<Scope> {
        let refused = || {
            Error::new(
                ErrorCode::Unauthorized,
                "That key does not open this profile. Make one on its Channels page.",
            )
        };
        let hash = digest(&[bearer]);
        let wanted = hash.clone();
        let maker = self
            .stored(move |store| store.maker_of_key(&wanted))
            .await?;
        let person = match &maker {
            Some(maker) => Person::with_key(maker, &hash),
            None => self
                .caller_with_token(bearer, visitor)?
                .map(|_| Person::owner_by("API"))
                .ok_or_else(refused)?,
        };
        let name: ProfileName = profile
            .parse()
            .map_err(|error: Error| Error::not_found(error.message))?;
        let scope = Caller::new(self, person).scope(&name, Access::Chat).await?;
        let opens = maker.is_none()
            || scope
                .blocking(move |scope| scope.store().has_api_key(&hash))
                .await?;
        opens.then_some(scope).ok_or_else(refused)
    }
}

/// The start of the binding of every conversation that a client would describe with this history.
fn awaiting(history: &[(Role, String)]) -> String {
    let parts: Vec<_> = history
        .iter()
        .flat_map(|(role, text)| [role.as_str(), text.trim()])
        .collect();
    format!("history:{}:", digest(&parts))
}

impl Scope {
    pub async fn api_keys(&self) -> Result<Vec<ApiKey>> {
        self.blocking(|scope| scope.store().api_keys()).await
    }

    /// Returns the key. Only its hash is kept.
    pub async fn create_api_key(&self, name: String) -> Result<String> {
        if !(1..=LONGEST_NAME).contains(&name.trim().chars().count()) {
            return Err(Error::invalid(format!(
                "Give the key a name of up to {LONGEST_NAME} characters, to know it by."
            )));
        }
        let key = format!("stoa-{}", random_hex(24));
        let hash = digest(&[&key]);
        let what = format!("Made the API key {}", name.trim());
        self.blocking(move |scope| {
            scope
                .store()
                .add_api_key(name.trim(), &hash, scope.person.id)
        })
        .await?;
        self.audit(what).await;
        self.announce(Topic::Profile);
        Ok(key)
    }

    pub async fn revoke_api_key(&self, id: i64) -> Result<()> {
        self.blocking(move |scope| scope.store().remove_api_key(id))
            .await?;
        self.engine.announce_access();
        self.announce(Topic::Profile);
        self.audit("Revoked an API key").await;
        Ok(())
    }

    /// A session id is a conversation's own, or one that the client has made up, which starts empty.
    pub async fn submit_in_session(
        &self,
        session: &str,
        submission: Submission,
    ) -> Result<Submitted> {
        let conversation = self
            .conversation_if_any(&session.into())
            .await?
            .map(|found| found.id().clone());
        self.submit_bound(
            format!("api:{session}"),
            Submission {
                conversation,
                ..submission
            },
        )
        .await
    }

    /// Goes on in a conversation that ended exactly so, or else in a new one that is given this history.
    pub async fn submit_after(
        &self,
        history: &[(Role, String)],
        submission: Submission,
    ) -> Result<Submitted> {
        let _repeats_wait = self
            .exclusively(format!("history {}", submission.key))
            .await;
        if let Some(reply) = self.submitted(&submission.key).await? {
            return Ok(reply);
        }
        let conversation = match self.claim(awaiting(history)).await? {
            None if !history.is_empty() => {
                let seeded = Importable::from_history(
                    &format!("api_{}", random_hex(10)),
                    Channel::Api,
                    history,
                );
                self.worker()
                    .await?
                    .import(&seeded)
                    .await
                    .map(|_| Some(seeded.id()))?
            }
            claimed => claimed,
        };
        self.submit(Submission {
            conversation,
            ..submission
        })
        .await
    }

    /// Each is claimed once, so two chats that have gone alike stay two. One that has changed since is passed over.
    async fn claim(&self, start: String) -> Result<Option<ConversationId>> {
        let _one_at_a_time = self.exclusively(start.clone()).await;
        self.blocking(move |scope| {
            for (name, id) in scope.store().bindings(&start)? {
                scope.store().unbind(&name)?;
                if scope
                    .end_of(&id)
                    .is_ok_and(|end| name[start.len()..] == end)
                    && scope.store().meta(&id)?.continued_as.is_none()
                {
                    return Ok(Some(id));
                }
            }
            Ok(None)
        })
        .await
    }

    /// Differs after anything is added to the conversation or undone in it. Blocks.
    fn end_of(&self, id: &ConversationId) -> Result<String> {
        self.state(|db| {
            let lineage = db.summary(id.as_str())?.lineage;
            Ok(format!(
                "{id}:{}:{}",
                lineage.last_row,
                db.stats(&lineage)?.rewinds
            ))
        })
    }

    /// Notes the history, with the reply at its end, that the client will send if it goes on.
    pub async fn expect_history(
        &self,
        history: &[(Role, String)],
        id: ConversationId,
    ) -> Result<()> {
        let start = awaiting(history);
        self.blocking(move |scope| {
            scope
                .store()
                .bind(&format!("{start}{}", scope.end_of(&id)?), &id)
        })
        .await
    }
}
