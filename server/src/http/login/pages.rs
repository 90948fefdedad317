//! The HTML of the pages at which people sign in and join.

use axum::response::{IntoResponse, Response};
use openidconnect::CsrfToken;
use stoa_i18n::t;
use stoa_markdown::escape;
use stoa_model::Error;

use super::{Attempt, Guest, provider::JOIN_COOKIE};
use crate::http::HttpResult;

const JOIN_SECONDS: i64 = 3600;

fn hidden(name: &str, value: &str) -> String {
    let value = escape(value);
    format!(r#"<input type="hidden" name="{name}" value="{value}">"#)
}

fn field(label: &str, attributes: &str, hint: &str) -> String {
    let label = escape(label);
    let hint = match hint {
        "" => String::new(),
        hint => format!(r#" <span class="muted small">{}</span>"#, escape(hint)),
    };
    format!(r#"<label>{label}<input dir="ltr" {attributes}>{hint}</label>"#)
}

fn paragraph(text: &str) -> String {
    format!("<p>{}</p>", escape(text))
}

impl Guest {
    fn form(&self, path: &str, fields: &[String], verb: &str) -> String {
        let (base, fields, verb) = (&self.site.base, fields.concat(), escape(verb));
        format!(
            r#"<form class="form" method="post" action="{base}{path}">{fields}
               <button class="button primary">{verb}</button></form>"#
        )
    }

    /// The sign-in page, with each way of signing in that this Stoa has.
    pub(super) async fn sign_in_page(&self, attempt: &Attempt, error: Option<Error>) -> HttpResult {
        self.site.print_link_if_needed().await?;
        let locale = self.locale;
        let mut content = String::new();
        if let Some(provider) = &self.site.provider {
            let label = t!(locale, "Sign in with {provider}", provider = provider.name);
            let next = ("next", attempt.next());
            content += &self.provider_link(&[next], &label);
            if error
                .as_ref()
                .is_some_and(|error| error.reason == "identity_not_invited")
            {
                content += &self.provider_link(
                    &[next, ("again", "true")],
                    t!(locale, "Use another account"),
                );
            }
        }
        if self.site.engine.has_passkeys().await? {
            content += &self.passkey_form(attempt);
        }
        content += &self.typed_forms(attempt).await?;
        let title = t!(locale, "Sign in to Stoa");
        Ok(self.site.plain_page(locale, title, error, &content))
    }

    /// The forms for a password, and for the owner's link.
    async fn typed_forms(&self, attempt: &Attempt) -> Result<String, Error> {
        let locale = self.locale;
        let name = field(
            t!(locale, "Name" as account),
            &format!(
                r#"name="name" value="{}" autocomplete="username" autocapitalize="none" autofocus"#,
                escape(&attempt.name)
            ),
            t!(locale, "The owner leaves this empty."),
        );
        let password = field(
            t!(locale, "Password"),
            r#"name="password" type="password" autocomplete="current-password" required autofocus"#,
            "",
        );
        let link = paragraph(t!(
            locale,
            "Open the one-time link that Stoa has printed where it was started, or paste it here."
        )) + &field(
            t!(locale, "Sign-in link"),
            r#"name="token" autocomplete="off" required autofocus"#,
            "",
        );
        let form = |fields: String, verb| {
            self.form("/login", &[fields, hidden("next", attempt.next())], verb)
        };
        let sign_in = t!(locale, "Sign in");
        let has_members = self.site.engine.has_members().await?;
        let owner_has_password = self.site.engine.owner_has_password().await?;
        Ok(match (has_members, owner_has_password) {
            (false, false) => form(link, sign_in),
            (false, true) => form(password, sign_in),
            (true, true) => form(name + &password, sign_in),
            (true, false) => {
                let by_name = form(name + &password, sign_in);
                let summary = escape(t!(locale, "I have the owner's link"));
                let by_link = form(link, t!(locale, "Use the link"));
                format!(
                    r#"{by_name}<details><summary class="muted">{summary}</summary>{by_link}</details>"#
                )
            }
        })
    }

    fn passkey_form(&self, attempt: &Attempt) -> String {
        let base = &self.site.base;
        let fields = [("token", ""), ("answer", ""), ("next", attempt.next())];
        let fields = fields.map(|(name, value)| hidden(name, value)).concat();
        let verb = escape(t!(self.locale, "Sign in with a passkey"));
        let problem = escape(t!(
            self.locale,
            "No passkey was used. Try again, or sign in another way."
        ));
        format!(
            r#"<form id="passkey" class="form" method="post" action="{base}/login/passkey" hidden>
               {fields}<button class="button">{verb}</button>
               <p class="problem" role="alert" hidden>{problem}</p></form>
               <script type="module" src="{base}/login/passkey.js"></script>"#
        )
    }

    fn provider_link(&self, pairs: &[(&str, &str)], label: &str) -> String {
        let mut query = form_urlencoded::Serializer::new(String::new());
        let query = escape(&query.extend_pairs(pairs).finish());
        let (base, label) = (&self.site.base, escape(label));
        format!(r#"<a class="button" href="{base}/login/oidc?{query}">{label}</a>"#)
    }

    pub(super) async fn join_page(&self, token: &str, error: Option<Error>) -> Response {
        let locale = self.locale;
        let title = t!(locale, "Join Stoa");
        let name = match self.site.engine.invited(token).await {
            Ok(name) => escape(&name),
            Err(error) => {
                let (base, label) = (&self.site.base, escape(t!(locale, "Sign in")));
                let link = format!(r#"<a href="{base}/login">{label}</a>"#);
                return self.site.plain_page(locale, title, Some(error), &link);
            }
        };
        let fields = [
            field(
                t!(locale, "Name" as account),
                &format!(r#"name="name" value="{name}" autocomplete="username" readonly"#),
                "",
            ),
            field(
                t!(locale, "Choose a password"),
                r#"name="password" type="password" autocomplete="new-password" minlength="8" required autofocus"#,
                "",
            ),
            hidden("token", token),
        ];
        let mut content = self.form("/join", &fields, t!(locale, "Join"));
        let Some(provider) = &self.site.provider else {
            return self.site.plain_page(locale, title, error, &content);
        };
        let label = t!(
            locale,
            "Join with {provider} instead",
            provider = provider.name
        );
        let nonce = CsrfToken::new_random().into_secret();
        content += &self.provider_link(&[("invitation", token), ("nonce", &nonce)], &label);
        let cookie = self
            .site
            .set_cookie(JOIN_COOKIE, &nonce, JOIN_SECONDS, &self.origin);
        (cookie, self.site.plain_page(locale, title, error, &content)).into_response()
    }

    pub(super) fn not_linked_page(&self, error: Error) -> Response {
        let (locale, base) = (self.locale, &self.site.base);
        let label = escape(t!(locale, "Back to your account"));
        let link = format!(r#"<a class="button" href="{base}/settings/account">{label}</a>"#);
        self.site
            .plain_page(locale, t!(locale, "Single sign-on"), Some(error), &link)
    }

    pub(super) fn phone_page(&self, name: &str, token: &str) -> Response {
        let locale = self.locale;
        let caution = t!(
            locale,
            "Go on only if you have just shown this code yourself, on another device."
        );
        let fields = [paragraph(caution), hidden("token", token)];
        let form = self.form(
            "/login/phone",
            &fields,
            &t!(locale, "Sign in as {name}", name),
        );
        self.site
            .plain_page(locale, t!(locale, "Sign in to Stoa"), None, &form)
    }
}
