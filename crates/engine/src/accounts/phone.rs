//! A QR code with which a signed-in device signs one more in.

use base64::{Engine as _, prelude::BASE64_STANDARD};
use qrcode::{QrCode, render::svg};
use stoa_i18n::phrase;
use stoa_model::{PhoneCode, Result};

use super::{Tickets, Visitor, errors};
use crate::{Engine, person::Person, scope::Caller, store::Store};

const CODE_SECONDS: u64 = 300;
const MAX_SITE_BYTES: usize = 500;

/// The codes that have not been used, each with whoever showed it.
pub type PhoneCodes = Tickets<Person, CODE_SECONDS>;

impl Caller {
    /// Makes a code, and voids this device's last one. `site` is Stoa's address, with its base path.
    pub async fn new_phone_code(&self, site: &str) -> Result<PhoneCode> {
        let is_web = site.starts_with("http://") || site.starts_with("https://");
        if !is_web || site.len() > MAX_SITE_BYTES {
            return Err(errors::bad_site_address());
        }
        self.void_phone_code();
        let token = self
            .engine
            .0
            .accounts
            .phone_codes
            .issue(self.person.clone());
        let link = format!("{}/login/phone?token={token}", site.trim_end_matches('/'));
        let code = QrCode::new(&link).map_err(|_| errors::bad_site_address())?;
        let picture = BASE64_STANDARD.encode(code.render::<svg::Color>().build());
        self.audit(phrase!("Showed a code that signs a phone in"))
            .await;
        Ok(PhoneCode {
            link,
            picture: format!("data:image/svg+xml;base64,{picture}"),
            seconds: CODE_SECONDS,
        })
    }

    /// Voids the code that this device has shown.
    pub fn void_phone_code(&self) {
        let device = self.person.device_hash();
        let codes = &self.engine.0.accounts.phone_codes;
        codes.void(|issuer| issuer.device_hash() == device);
    }
}

impl Engine {
    /// Whom a code would sign in. Asking does not use it up, since a camera app may open it first.
    pub fn phone_code_account(&self, token: &str) -> Result<String> {
        let issuer = self.0.accounts.phone_codes.peek(token);
        Ok(issuer
            .ok_or_else(errors::phone_code_spent)?
            .account()
            .to_owned())
    }

    /// Uses a code up, and returns the secret for a cookie. The phone stays signed in only as long
    /// as the issuer would, so that codes cannot keep a sign-in alive for ever.
    pub async fn sign_in_with_phone_code(&self, token: &str, visitor: &Visitor) -> Result<String> {
        let issuer = self.0.accounts.phone_codes.take(token);
        let issuer = issuer.ok_or_else(errors::phone_code_spent)?;
        let term = self.term_of(&issuer).await?;
        let term = term.ok_or_else(errors::phone_code_spent)?;
        let device = issuer.device_hash();
        let is_still_in =
            move |store: &Store| Ok(device.is_empty() || store.term_of(&device)?.is_some());
        self.add_device(issuer.id, issuer.account(), term, visitor, is_still_in)
            .await
    }
}
