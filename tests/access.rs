//! Stoa is never open: pages, server functions and the socket all need a sign-in.

use reqwest::{Response, header};

use crate::harness::*;

fn header_of(response: &Response, name: header::HeaderName) -> String {
    response.headers()[name].to_str().unwrap().to_owned()
}

async fn list_with(stoa: &Stoa, headers: &[(&str, &str)]) -> u16 {
    let request = stoa
        .http
        .post(stoa.url("/api/list_conversations"))
        .json(&json!({"profile": "a"}));
    headers
        .iter()
        .fold(request, |request, (name, value)| {
            request.header(*name, *value)
        })
        .send()
        .await
        .unwrap()
        .status()
        .as_u16()
}

#[tokio::test]
async fn a_stranger_gets_health_and_nothing_else() {
    let stoa = Stoa::start().await;
    stoa.profile("default").write("config.yaml", "");

    assert_eq!(
        stoa.http
            .get(stoa.url("/health"))
            .send()
            .await
            .unwrap()
            .status(),
        200
    );
    for page in [
        "/",
        "/p/default",
        "/p/a/c/1",
        "/p/a/export",
        "/inbox",
        "/search?q=x",
        "/nowhere",
    ] {
        let response = stoa.http.get(stoa.url(page)).send().await.unwrap();
        assert!(
            response.status() == 303
                && header_of(&response, header::LOCATION).starts_with("/login?next="),
            "{page}"
        );
    }
    for path in [
        "/api/save_provider",
        "/api/nothing",
        "/p/a/import",
        "/p/a/uploads",
    ] {
        assert_eq!(
            stoa.http
                .post(stoa.url(path))
                .send()
                .await
                .unwrap()
                .status(),
            401,
            "{path}"
        );
    }
    for wrong in [
        ("authorization", "Bearer wrong"),
        ("authorization", "Bearer "),
        ("cookie", "stoa="),
    ] {
        assert_eq!(
            (
                list_with(&stoa, &[wrong]).await,
                Tab::connect(&stoa, &[wrong]).await.err()
            ),
            (401, Some(401))
        );
    }
}

#[tokio::test]
async fn the_printed_link_signs_in_once() {
    let stoa = Stoa::start().await;
    let link = stoa.process(|process| process.printed_after("one-time link: "));

    let cookie = cookie_of(&stoa.http.get(&link).send().await.unwrap());

    assert_eq!(list_with(&stoa, &[("cookie", &cookie)]).await, 200);
    assert!(Tab::connect(&stoa, &[("cookie", &cookie)]).await.is_ok());
    assert_eq!(stoa.http.get(&link).send().await.unwrap().status(), 401);
    assert_ne!(
        stoa.process(|process| process.printed_after("one-time link: ")),
        link
    );
}

#[tokio::test]
async fn the_printed_link_ends_when_the_owner_sets_a_password_and_no_new_one_is_promised() {
    for is_by_terminal in [false, true] {
        let stoa = Stoa::start().await;
        let link = stoa.process(|process| process.printed_after("one-time link: "));

        if is_by_terminal {
            let (_, printed) = stoa.run(&["user", "reset", "owner"]);
            let (_, rest) = printed.split_once("token=").unwrap();
            let token = rest.lines().next().unwrap();
            let fields = format!("token={token}&password=open+sesame");
            assert_eq!(stoa.form("/join", &fields, &[]).await.status(), 303);
        } else {
            let request = json!({"new": "open sesame"});
            stoa.call("change_password", request).await;
        }

        let response = stoa.http.get(&link).send().await.unwrap();
        assert_eq!(response.status(), 401);
        let page = response.text().await.unwrap();
        assert!(page.contains("Sign in with the password"), "{page}");
    }
}

#[tokio::test]
async fn a_password_signs_in_until_the_sign_out_and_guessing_is_slowed() {
    let stoa = Stoa::stopped()
        .await
        .with_env("HERMES_WEBUI_PASSWORD", "open sesame")
        .started();
    let sign_in = async |form: &'static str| {
        let request = stoa
            .http
            .post(stoa.url("/login"))
            .header("content-type", "application/x-www-form-urlencoded");
        request.body(form).send().await.unwrap()
    };

    let response = sign_in("password=open+sesame&next=//elsewhere.example").await;
    let cookie = cookie_of(&response);
    assert_eq!(
        (
            header_of(&response, header::LOCATION),
            list_with(&stoa, &[("cookie", &cookie)]).await
        ),
        ("/".to_owned(), 200)
    );
    assert!(header_of(&response, header::SET_COOKIE).contains("HttpOnly; SameSite=Lax"));

    stoa.http
        .post(stoa.url("/logout"))
        .header("cookie", &cookie)
        .send()
        .await
        .unwrap();
    assert_eq!(list_with(&stoa, &[("cookie", &cookie)]).await, 401);

    for _ in 0..10 {
        assert_eq!(sign_in("password=guess").await.status(), 401);
    }
    assert_eq!(sign_in("password=guess").await.status(), 429);
}

#[tokio::test]
async fn another_site_cannot_use_the_cookie() {
    let stoa = Stoa::start().await;
    let cookie = cookie_of(
        &stoa
            .http
            .get(stoa.url(&format!("/login?token={TOKEN}")))
            .send()
            .await
            .unwrap(),
    );

    assert_eq!(
        list_with(&stoa, &[("cookie", &cookie), ("origin", &stoa.url(""))]).await,
        200
    );
    for foreign in [
        ("origin", "http://127.0.0.1:1"),
        ("origin", "null"),
        ("sec-fetch-site", "same-site"),
    ] {
        let headers = [("cookie", cookie.as_str()), foreign];
        assert_eq!(
            (
                list_with(&stoa, &headers).await,
                Tab::connect(&stoa, &headers).await.err()
            ),
            (403, Some(403))
        );
    }
}

#[tokio::test]
async fn a_page_is_readable_as_the_server_renders_it_and_text_stays_text() {
    let stoa = Stoa::start().await;
    let markup = "</title></script></textarea>\"><img src=x onerror=alert(1)>";
    stoa.profile("a").stored("c", &[markup, "A **bold** reply"]);
    stoa.profile("a").write("memories/MEMORY.md", markup);

    let page = stoa.get("/p/a/c/c").await.text().await.unwrap();

    assert!(
        page.contains("<strong>bold</strong>")
            && page.contains("&lt;img src=x")
            && !page.contains("<img src=x")
    );
    for path in ["/p/a/memory", "/search?q=%22%3E%3Cimg%20src%3Dx"] {
        let page = stoa.get(path).await.text().await.unwrap();
        assert!(
            page.contains("&lt;img src=x") && !page.contains("<img src=x"),
            "{path}"
        );
    }
    for missing in [
        "/p/nobody",
        "/p/b/c/c",
        "/p/No",
        "/p/nobody/memory",
        "/nowhere",
    ] {
        assert_eq!(stoa.get(missing).await.status(), 404, "{missing}");
    }
}

#[tokio::test]
async fn a_foreign_name_is_refused_and_forwarded_headers_count_only_from_a_trusted_proxy() {
    let mut stoa = Stoa::stopped()
        .await
        .with_env("STOA_PASSWORD", "open sesame")
        .with_env("STOA_ALLOWED_HOSTS", "Stoa.example")
        .started();
    let bearer = format!("Bearer {TOKEN}");
    for (host, status) in [
        ("rebound.example", 403),
        ("127.0.0.1.rebound.example", 403),
        ("stoa.example:443", 200),
        ("localhost", 200),
        ("[::1]:80", 200),
    ] {
        assert_eq!(
            list_with(&stoa, &[("host", host), ("authorization", &bearer)]).await,
            status,
            "{host}"
        );
    }
    let sign_in = async |stoa: &Stoa, password: &str, client: &str| {
        let forwarded = [("x-forwarded-for", client), ("x-forwarded-proto", "https")];
        stoa.form("/login", &format!("password={password}"), &forwarded)
            .await
    };

    let direct = sign_in(&stoa, "open+sesame", "192.0.2.1").await;
    assert!(!header_of(&direct, header::SET_COOKIE).contains("Secure"));
    let spoofed = [
        ("cookie", &*cookie_of(&direct)),
        ("origin", "https://stoa.example"),
        ("x-forwarded-host", "stoa.example"),
    ];
    assert_eq!(list_with(&stoa, &spoofed).await, 403);

    stoa = stoa
        .with_env("STOA_TRUSTED_PROXIES", "127.0.0.0/8")
        .started();
    for _ in 0..10 {
        assert_eq!(sign_in(&stoa, "guess", "192.0.2.66").await.status(), 401);
    }
    assert_eq!(
        sign_in(&stoa, "open+sesame", "192.0.2.7, 192.0.2.66")
            .await
            .status(),
        429
    );
    assert!(
        header_of(
            &sign_in(&stoa, "open+sesame", "192.0.2.7").await,
            header::SET_COOKIE
        )
        .contains("Secure")
    );
    assert_eq!(
        each(
            &stoa.call("read_account", json!({})).await["devices"],
            "address"
        ),
        ["192.0.2.7", "127.0.0.1"]
    );
}

#[tokio::test]
async fn guessing_at_the_token_is_slowed_on_every_route_that_takes_it() {
    let stoa = Stoa::start().await;
    let models = async |token: String| {
        stoa.http
            .get(stoa.url("/v1/models"))
            .bearer_auth(token)
            .send()
            .await
            .unwrap()
            .status()
    };
    for n in 0..15 {
        assert_eq!(
            list_with(&stoa, &[("authorization", &format!("Bearer one-{n}"))]).await,
            401
        );
        assert_eq!(models(format!("other-{n}")).await, 401);
    }
    assert_eq!(models(TOKEN.to_owned()).await, 429);
}

#[tokio::test]
async fn every_inline_script_has_the_policys_nonce() {
    let stoa = Stoa::start().await;
    let response = stoa.get("/p/a").await;
    let policy = header_of(&response, header::CONTENT_SECURITY_POLICY);
    let scripts = policy
        .split(';')
        .find(|part| part.contains("script-src"))
        .unwrap();
    let nonce = scripts
        .split("'nonce-")
        .nth(1)
        .unwrap()
        .trim_end_matches('\'');

    let page = response.text().await.unwrap();

    let inline: Vec<_> = page
        .split("<script")
        .skip(1)
        .map(|rest| rest.split('>').next().unwrap())
        .filter(|tag| !tag.contains("src="))
        .collect();
    assert!(
        !inline.is_empty() && inline.iter().all(|tag| tag.contains(nonce)),
        "{inline:?}"
    );
    assert!(
        nonce.len() > 16
            && !scripts.contains("unsafe-inline")
            && policy.starts_with("default-src 'none'")
    );
    assert!(!header_of(&stoa.get("/p/a").await, header::CONTENT_SECURITY_POLICY).contains(nonce));
}

#[tokio::test]
async fn stoas_files_are_private_hold_no_secret_and_come_back_from_a_backup() {
    use std::os::unix::fs::PermissionsExt;
    let mut stoa = Stoa::start().await;
    let sam = stoa.member("sam", &[("a", "chat")]).await.cookie;
    let upload = text(
        &stoa
            .post("/p/a/uploads?name=plan.txt", "the plan")
            .await
            .unwrap()["id"],
    );
    let key = text(
        &stoa
            .profile("a")
            .call("create_api_key", json!({"name": "editor"}))
            .await,
    );

    assert!(stoa.run(&["backup", "copy"]).0);

    assert!(stoa.run(&["backup", "copy"]).1.contains("is not empty"));
    let files: Vec<_> = ["data", "copy"]
        .iter()
        .flat_map(|folder| files_under(&stoa.path(folder)))
        .collect();
    for (path, _) in files
        .iter()
        .filter(|(path, _)| !path.to_string_lossy().contains("__pycache__"))
    {
        assert!(
            [path, path.parent().unwrap()].iter().all(|path| path
                .metadata()
                .unwrap()
                .permissions()
                .mode()
                & 0o077
                == 0),
            "{path:?}"
        );
    }
    let written = [
        files.into_iter().flat_map(|(_, bytes)| bytes).collect(),
        std::fs::read(stoa.path("stoa.log")).unwrap(),
    ]
    .concat();
    for secret in [
        TOKEN,
        "password-of-sam",
        &key,
        sam.split('=').nth(1).unwrap(),
        "marker-of-a-key",
    ] {
        assert!(!holds(&written, secret), "{secret}");
    }
    assert!(holds(&written, "$argon2id$"));
    stoa = stoa.with_env("STOA_DATA_DIR", "copy").started();
    assert_eq!(
        stoa.get(&format!("/p/a/uploads/{upload}"))
            .await
            .text()
            .await
            .unwrap(),
        "the plan"
    );
    assert_eq!(
        stoa.form("/login", "name=sam&password=password-of-sam", &[])
            .await
            .status(),
        303
    );
}
