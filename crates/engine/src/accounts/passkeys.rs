//! Passkeys: adding one to an account, and signing in with it. No name is typed, since the
//! authenticator knows which passkeys it has for this site.

use serde_json::json;
use stoa_i18n::phrase;
use stoa_model::{PasskeyChallenge, Result};
use webauthn_rs::prelude::{
    DiscoverableAuthentication, Passkey, PasskeyRegistration, PublicKeyCredential,
    RegisterPublicKeyCredential, Url, Uuid, Webauthn, WebauthnBuilder,
};

use super::{SIGN_IN_SECONDS, Tickets, Visitor, errors};
use crate::{
    Engine, hex,
    scope::Caller,
    store::{PersonId, Store, StoredPasskey, Term},
};

const CHALLENGE_SECONDS: u64 = 300;
const MAX_PASSKEYS: usize = 20;
const MAX_NAME_CHARS: usize = 64;

struct NewPasskey {
    person: PersonId,
    origin: String,
    name: String,
    state: PasskeyRegistration,
}

/// The challenges that wait for an authenticator's answer.
#[derive(Default)]
pub struct Challenges {
    to_add: Tickets<NewPasskey, CHALLENGE_SECONDS>,
    to_sign_in: Tickets<DiscoverableAuthentication, CHALLENGE_SECONDS>,
}

/// The verifier for one origin, such as `https://stoa.example.com`.
fn relying_party(origin: &str) -> Result<Webauthn> {
    let url = Url::parse(origin).map_err(|_| errors::passkey_needs_name())?;
    let host = url.domain().ok_or_else(errors::passkey_needs_name)?;
    WebauthnBuilder::new(host, &url)
        .and_then(|builder| builder.rp_name("Stoa").build())
        .map_err(errors::passkey_refused)
}

impl Caller {
    /// Begins to add a passkey at the origin that the page has.
    pub async fn begin_passkey(&self, origin: &str, name: &str) -> Result<PasskeyChallenge> {
        self.check_may_add_way_in().await?;
        // It is checked now, or the authenticator would be left with a passkey that Stoa lacks.
        let name = name.trim().to_owned();
        if name.is_empty() || name.chars().count() > MAX_NAME_CHARS {
            return Err(errors::bad_passkey_name(MAX_NAME_CHARS));
        }
        let person = self.person.id;
        let own = self
            .engine
            .stored(move |store| store.passkey_credentials(person));
        let own = own.await?;
        if own.len() >= MAX_PASSKEYS {
            return Err(errors::too_many_passkeys(MAX_PASSKEYS));
        }
        let known = own
            .iter()
            .filter_map(|json| serde_json::from_str::<Passkey>(json).ok())
            .map(|passkey| passkey.cred_id().clone())
            .collect();
        let account = self.person.account();
        let (challenge, state) = relying_party(origin)?
            .start_passkey_registration(Uuid::new_v4(), account, account, Some(known))
            .map_err(errors::passkey_refused)?;
        let mut options = json!(challenge.public_key);
        // Only a passkey that the authenticator stores can be found without a name.
        options["authenticatorSelection"]["residentKey"] = json!("required");
        options["authenticatorSelection"]["requireResidentKey"] = json!(true);
        let waiting = &self.engine.0.accounts.challenges.to_add;
        Ok(PasskeyChallenge {
            token: waiting.issue(NewPasskey {
                person,
                origin: origin.to_owned(),
                name,
                state,
            }),
            options: options.to_string(),
        })
    }

    /// Stores the passkey that the authenticator has made. `answer` is the credential's JSON.
    pub async fn add_passkey(&self, token: &str, answer: &str) -> Result<()> {
        let ticket = self.engine.0.accounts.challenges.to_add.take(token);
        let NewPasskey {
            person,
            origin,
            name,
            state,
        } = ticket
            .filter(|new| new.person == self.person.id)
            .ok_or_else(errors::sign_in_took_too_long)?;
        let answer: RegisterPublicKeyCredential =
            serde_json::from_str(answer).map_err(errors::passkey_refused)?;
        let passkey = relying_party(&origin)?
            .finish_passkey_registration(&answer, &state)
            .map_err(errors::passkey_refused)?;
        let stored = to_store(&passkey, origin);
        let what = phrase!("Added the passkey {name}", name);
        let added = self
            .engine
            .stored(move |store| store.add_passkey(person, &stored, &name));
        if !added.await? {
            return Err(errors::passkey_known());
        }
        self.audit_access(what).await;
        Ok(())
    }

    pub async fn remove_passkey(&self, id: i64) -> Result<()> {
        self.check_has_other_way_in().await?;
        let person = self.person.id;
        let name = self
            .engine
            .stored(move |store| store.remove_passkey(person, id));
        let name = name.await?.ok_or_else(errors::no_passkey)?;
        self.audit_access(phrase!("Removed the passkey {name}", name))
            .await;
        Ok(())
    }
}

impl Engine {
    pub async fn has_passkeys(&self) -> Result<bool> {
        self.stored(Store::has_passkeys).await
    }

    /// Begins a sign-in at a host, such as `stoa.example.com:8443`.
    pub fn passkey_challenge(&self, host: &str) -> Result<PasskeyChallenge> {
        let (challenge, state) = relying_party(&format!("https://{host}"))?
            .start_discoverable_authentication()
            .map_err(errors::passkey_refused)?;
        Ok(PasskeyChallenge {
            token: self.0.accounts.challenges.to_sign_in.issue(state),
            options: json!(challenge.public_key).to_string(),
        })
    }

    /// Takes an authenticator's answer to a challenge, and returns the secret for a cookie.
    pub async fn sign_in_with_passkey(
        &self,
        token: &str,
        answer: &str,
        visitor: &Visitor,
    ) -> Result<String> {
        let state = self.0.accounts.challenges.to_sign_in.take(token);
        let state = state.ok_or_else(errors::sign_in_took_too_long)?;
        let answer: PublicKeyCredential =
            serde_json::from_str(answer).map_err(errors::passkey_refused)?;
        let credential_id = hex(answer.get_credential_id());
        let found = self.stored(move |store| store.passkey(&credential_id));
        let (person, stored) = found.await?.ok_or_else(errors::passkey_unknown)?;
        let mut passkey: Passkey =
            serde_json::from_str(&stored.credential).map_err(errors::passkey_refused)?;
        // The origin is the stored one, so a page at another port of this host cannot relay it.
        let proof = relying_party(&stored.origin)?
            .finish_discoverable_authentication_v2(&answer, state, &passkey)
            .map_err(errors::passkey_refused)?;
        passkey.update_credential(&proof);
        let used = to_store(&passkey, stored.origin);
        let term = Term::from_now(SIGN_IN_SECONDS);
        let is_still_there = move |store: &Store| store.use_passkey(&used);
        self.add_device(person.id, &person.name, term, visitor, is_still_there)
            .await
    }
}

fn to_store(passkey: &Passkey, origin: String) -> StoredPasskey {
    StoredPasskey {
        credential_id: hex(passkey.cred_id()),
        credential: json!(passkey).to_string(),
        origin,
    }
}
