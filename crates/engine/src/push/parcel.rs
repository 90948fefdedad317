//! Encrypts a notification for one browser (RFC 8291), and signs for it as this Stoa (RFC 8292).

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use serde_json::json;
use stoa_i18n::Locale;
use stoa_model::{PushSubscription, Result};
use url::Url;
use web_push_native::{
    Auth,
    p256::{
        PublicKey,
        ecdsa::{Signature, SigningKey, signature::Signer},
        elliptic_curve::rand_core::OsRng,
    },
};

use super::{errors, notification::Notification};
use crate::store::Store;

/// Push services want a contact, and Apple's refuses one at localhost. Nobody has to give one.
const CONTACT: &str = "mailto:stoa@example.com";
const SIGNATURE_SECONDS: u64 = 12 * 3600;

/// A notification that is ready to be posted.
#[derive(Clone)]
pub struct Parcel {
    pub endpoint: String,
    /// The value of the `Authorization` header.
    pub authorization: String,
    /// How long the service may hold it for a browser that is offline.
    pub seconds_to_live: u64,
    /// Whether a phone is to be woken for it even when it is saving power.
    pub is_urgent: bool,
    /// In the encoding `aes128gcm`.
    pub body: Vec<u8>,
}

pub(super) struct Keys(SigningKey);

impl Keys {
    /// This Stoa's keys, which are made at their first use. Blocks.
    pub fn of(store: &Store) -> Result<Self> {
        let secret = store.push_key(&SigningKey::random(&mut OsRng).to_bytes())?;
        Ok(Self(
            SigningKey::from_slice(&secret).map_err(errors::push_failed)?,
        ))
    }

    pub fn public_key(&self) -> String {
        BASE64.encode(self.0.verifying_key().to_encoded_point(false))
    }

    pub fn seal(
        &self,
        to: &PushSubscription,
        notification: &Notification,
        locale: Locale,
    ) -> Result<Parcel> {
        let (key, auth) = browser_keys(to).ok_or_else(errors::bad_push_keys)?;
        let plain = notification.payload(locale).to_string().into_bytes();
        Ok(Parcel {
            endpoint: to.endpoint.clone(),
            authorization: self.authorization(&to.endpoint)?,
            seconds_to_live: notification.seconds_to_live,
            is_urgent: notification.is_urgent,
            body: web_push_native::encrypt(plain, &key, &auth).map_err(errors::push_failed)?,
        })
    }

    fn authorization(&self, endpoint: &str) -> Result<String> {
        let service = Url::parse(endpoint).map_err(errors::push_failed)?.origin();
        let header = json!({"typ": "JWT", "alg": "ES256"});
        let claims = json!({
            "aud": service.ascii_serialization(),
            "exp": stoa_hermes::now() as u64 + SIGNATURE_SECONDS,
            "sub": CONTACT,
        });
        let signed = [header, claims]
            .map(|part| BASE64.encode(part.to_string()))
            .join(".");
        let signature: Signature = self.0.sign(signed.as_bytes());
        let signature = BASE64.encode(signature.to_bytes());
        Ok(format!(
            "vapid t={signed}.{signature}, k={}",
            self.public_key()
        ))
    }
}

pub(super) fn check_keys(subscription: &PushSubscription) -> Result<()> {
    browser_keys(subscription)
        .map(drop)
        .ok_or_else(errors::bad_push_keys)
}

fn browser_keys(subscription: &PushSubscription) -> Option<(PublicKey, Auth)> {
    let decode = |text: &str| BASE64.decode(text.trim_end_matches('=')).ok();
    let key = PublicKey::from_sec1_bytes(&decode(&subscription.keys.p256dh)?).ok()?;
    let auth: [u8; 16] = decode(&subscription.keys.auth)?.try_into().ok()?;
    Some((key, auth.into()))
}
