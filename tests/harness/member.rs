//! Someone whom the owner has invited, and who has signed in.

use reqwest::{Response, header};

use super::*;

pub struct Member<'stoa> {
    pub stoa: &'stoa Stoa,
    pub cookie: String,
}

pub fn cookie_of(response: &Response) -> String {
    response.headers()[header::SET_COOKIE]
        .to_str()
        .unwrap()
        .split(';')
        .next()
        .unwrap()
        .to_owned()
}

impl Stoa {
    /// Invites a member and signs them in. Their password is `password-of-<name>`.
    pub async fn member(&self, name: &str, grants: &[(&str, &str)]) -> Member<'_> {
        let grants: Vec<_> = grants
            .iter()
            .map(|(profile, access)| json!({"profile": profile, "access": access}))
            .collect();
        let token = text(
            &self
                .call("invite", json!({"name": name, "grants": grants}))
                .await,
        );
        let joined = self
            .form(
                "/join",
                &format!("token={token}&password=password-of-{name}"),
                &[],
            )
            .await;
        Member {
            stoa: self,
            cookie: cookie_of(&joined),
        }
    }

    pub async fn form(&self, path: &str, fields: &str, headers: &[(&str, &str)]) -> Response {
        let request = self
            .http
            .post(self.url(path))
            .header("content-type", "application/x-www-form-urlencoded");
        let request = headers.iter().fold(request, |request, (name, value)| {
            request.header(*name, *value)
        });
        request.body(fields.to_owned()).send().await.unwrap()
    }
}

impl Member<'_> {
    pub async fn try_call(&self, name: &str, request: Value) -> Result<Value, Refusal> {
        reply(
            self.stoa
                .http
                .post(self.stoa.url(&format!("/api/{name}")))
                .json(&request)
                .header("cookie", &self.cookie),
        )
        .await
    }

    pub async fn call(&self, name: &str, request: Value) -> Value {
        self.try_call(name, request)
            .await
            .unwrap_or_else(|refusal| panic!("{name}: {refusal:?}"))
    }

    pub async fn submit(&self, chat: &Chat<'_>, words: &str) -> Result<Value, Refusal> {
        self.try_call(
            "submit",
            json!({
                "profile": chat.profile.name,
                "conversation": chat.id,
                "text": words,
                "key": new_key(),
            }),
        )
        .await
    }

    pub async fn get(&self, path: &str) -> Response {
        self.stoa
            .http
            .get(self.stoa.url(path))
            .header("cookie", &self.cookie)
            .send()
            .await
            .unwrap()
    }

    pub async fn profiles(&self) -> Vec<String> {
        each(
            &self.call("list_profiles", json!({})).await["profiles"],
            "name",
        )
    }

    pub async fn tab(&self) -> Tab {
        Tab::connect(self.stoa, &[("cookie", &self.cookie)])
            .await
            .unwrap()
    }
}
