//! Stoa is never open: pages, server functions and the socket all need a sign-in.

use reqwest::{Response, header};

use crate::harness::*;

fn header_of(response: &Response, name: header::HeaderName) -> String {
    response.headers()[name].to_str().unwrap().to_owned()
}

fn cookie_of(response: &Response) -> String {
    header_of(response, header::SET_COOKIE).split(';').next().unwrap().to_owned()
}

async fn list_with(stoa: &Stoa, headers: &[(&str, &str)]) -> u16 {
    let request = stoa.http.post(stoa.url("/api/list_conversations")).json(&json!({"profile": "a"}));
    headers
        .iter()
        .fold(request, |request, (name, value)| request.header(*name, *value))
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

    assert_eq!(stoa.http.get(stoa.url("/health")).send().await.unwrap().status(), 200);
    for page in ["/", "/p/default", "/p/a/c/1", "/p/a/export", "/inbox", "/search?q=x", "/nowhere"] {
        let response = stoa.http.get(stoa.url(page)).send().await.unwrap();
        assert!(
            response.status() == 303 && header_of(&response, header::LOCATION).starts_with("/login?next="),
            "{page}"
        );
    }
    for path in ["/api/save_provider", "/api/nothing", "/p/a/import", "/p/a/uploads"] {
        assert_eq!(stoa.http.post(stoa.url(path)).send().await.unwrap().status(), 401, "{path}");
    }
    for wrong in [("authorization", "Bearer wrong"), ("authorization", "Bearer "), ("cookie", "stoa=")] {
        assert_eq!((list_with(&stoa, &[wrong]).await, Tab::connect(&stoa, &[wrong]).await.err()), (401, Some(401)));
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
    assert_ne!(stoa.process(|process| process.printed_after("one-time link: ")), link);
}

#[tokio::test]
async fn a_password_signs_in_until_the_sign_out_and_guessing_is_slowed() {
    let stoa = Stoa::stopped().await.with_env("HERMES_WEBUI_PASSWORD", "open sesame").started();
    let sign_in = async |form: &'static str| {
        let request = stoa.http.post(stoa.url("/login")).header("content-type", "application/x-www-form-urlencoded");
        request.body(form).send().await.unwrap()
    };

    let response = sign_in("password=open+sesame&next=//elsewhere.example").await;
    let cookie = cookie_of(&response);
    assert_eq!(
        (header_of(&response, header::LOCATION), list_with(&stoa, &[("cookie", &cookie)]).await),
        ("/".to_owned(), 200)
    );
    assert!(header_of(&response, header::SET_COOKIE).contains("HttpOnly; SameSite=Lax"));

    stoa.http.post(stoa.url("/logout")).header("cookie", &cookie).send().await.unwrap();
    assert_eq!(list_with(&stoa, &[("cookie", &cookie)]).await, 401);

    for _ in 0..10 {
        assert_eq!(sign_in("password=guess").await.status(), 401);
    }
    assert_eq!(sign_in("password=guess").await.status(), 429);
}

#[tokio::test]
async fn another_site_cannot_use_the_cookie() {
    let stoa = Stoa::start().await;
    let cookie = cookie_of(&stoa.http.get(stoa.url(&format!("/login?token={TOKEN}"))).send().await.unwrap());

    assert_eq!(list_with(&stoa, &[("cookie", &cookie), ("origin", &stoa.url(""))]).await, 200);
    for foreign in [("origin", "http://127.0.0.1:1"), ("origin", "null"), ("sec-fetch-site", "same-site")] {
        let headers = [("cookie", cookie.as_str()), foreign];
        assert_eq!((list_with(&stoa, &headers).await, Tab::connect(&stoa, &headers).await.err()), (403, Some(403)));
    }
}

#[tokio::test]
async fn a_page_is_readable_as_the_server_renders_it_and_text_stays_text() {
    let stoa = Stoa::start().await;
    let markup = "</title></script></textarea>\"><img src=x onerror=alert(1)>";
    stoa.profile("a").stored("c", &[markup, "A **bold** reply"]);
    stoa.profile("a").write("memories/MEMORY.md", markup);

    let page = stoa.get("/p/a/c/c").await.text().await.unwrap();

    assert!(page.contains("<strong>bold</strong>") && page.contains("&lt;img src=x") && !page.contains("<img src=x"));
    for path in ["/p/a/memory", "/search?q=%22%3E%3Cimg%20src%3Dx"] {
        let page = stoa.get(path).await.text().await.unwrap();
        assert!(page.contains("&lt;img src=x") && !page.contains("<img src=x"), "{path}");
    }
    for missing in ["/p/nobody", "/p/b/c/c", "/p/No", "/p/nobody/memory", "/nowhere"] {
        assert_eq!(stoa.get(missing).await.status(), 404, "{missing}");
    }
}
