//! The limits of the newer ways in. The browser tests use each with a real authenticator or provider.

use crate::harness::*;

fn token_in(code: &Value) -> String {
    text(&code["link"]).split_once('?').unwrap().1.to_owned()
}

#[tokio::test]
async fn a_phone_is_signed_in_as_the_codes_maker_for_no_longer_than_they_are() {
    let stoa = Stoa::start().await;
    let member = stoa.member("sam", &[("a", "read")]).await;
    let database = stoa.database();
    let age =
        "UPDATE devices SET signed_in_at = signed_in_at - 3600, expires_at = expires_at - 3600";
    database.execute(age, []).unwrap();
    let new_code = async || {
        token_in(
            &member
                .call("create_phone_code", json!({"site": stoa.url("")}))
                .await,
        )
    };
    let replaced = new_code().await;
    let token = new_code().await;

    assert_eq!(
        stoa.form("/login/phone", &replaced, &[]).await.status(),
        401
    );
    let preview = stoa.http.get(stoa.url(&format!("/login/phone?{token}")));
    let preview = preview.send().await.unwrap();
    assert!(preview.status() == 200 && !preview.headers().contains_key("set-cookie"));
    let from_elsewhere = [("sec-fetch-site", "cross-site")];
    assert_eq!(
        stoa.form("/login/phone", &token, &from_elsewhere)
            .await
            .status(),
        403
    );
    let phone = Member {
        stoa: &stoa,
        cookie: cookie_of(&stoa.form("/login/phone", &token, &[]).await),
    };
    assert_eq!(stoa.form("/login/phone", &token, &[]).await.status(), 401);

    assert_eq!(phone.profiles().await, ["a"]);
    let terms = column(
        &database,
        "SELECT signed_in_at || ' ' || expires_at FROM devices",
    );
    assert!(terms.len() == 2 && terms[0] == terms[1], "{terms:?}");
    for name in ["begin_passkey", "begin_linking"] {
        let refusal = phone.try_call(name, json!({"origin": "http://localhost", "name": "x"}));
        refusal.await.unwrap_err().is(403, "Sign in again");
    }

    let orphaned = new_code().await;
    stoa.form("/logout", "", &[("cookie", &member.cookie)])
        .await;
    assert_eq!(
        stoa.form("/login/phone", &orphaned, &[]).await.status(),
        401
    );
}

#[tokio::test]
async fn a_passkey_that_is_not_one_is_refused_with_the_cause() {
    let stoa = Stoa::start().await;
    let member = stoa.member("sam", &[]).await;
    let begin = async |origin: &str| {
        stoa.try_call("begin_passkey", json!({"origin": origin, "name": "x"}))
            .await
    };
    begin("http://192.0.2.1")
        .await
        .unwrap_err()
        .is(400, "An IP address");
    let answer = async || {
        let token = &begin("https://stoa.example").await.unwrap()["token"];
        json!({"token": token, "answer": "{}"})
    };

    let own = stoa.try_call("add_passkey", answer().await).await;
    own.unwrap_err().is(400, "The passkey was refused");
    let anothers = member.try_call("add_passkey", answer().await).await;
    anothers.unwrap_err().is(401, "another browser");
    let unasked = stoa.form("/login/passkey", "token=x&answer={}", &[]).await;
    assert!(unasked.status() == 401 && !unasked.headers().contains_key("set-cookie"));
}

#[tokio::test]
async fn a_provider_that_is_set_up_wrongly_is_named_and_passwords_go_on_working() {
    let mut stoa = Stoa::stopped().await;
    let id = ("STOA_OIDC_CLIENT_ID".to_owned(), "stoa".to_owned());
    let issuer = |address: &str| ("STOA_OIDC_ISSUER".to_owned(), address.to_owned());
    for (env, cause) in [
        (vec![id.clone()], "Set both"),
        (vec![id.clone(), issuer("http://id.example")], "https://"),
    ] {
        stoa.env = env;
        let (has_started, said) = stoa.run(&[]);
        assert!(!has_started && said.contains(cause), "{said}");
    }
    // It answers, but is no provider.
    stoa.env = vec![id, issuer(stoa.profile("a").script().base_url())];
    stoa.restart();

    let response = stoa.http.get(stoa.url("/login/oidc")).send().await.unwrap();

    assert_eq!(response.status(), 503);
    assert!(
        response
            .text()
            .await
            .unwrap()
            .contains("Single sign-on failed")
    );
    assert_eq!(
        stoa.member("sam", &[("a", "read")]).await.profiles().await,
        ["a"]
    );
}
