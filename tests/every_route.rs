//! Walks all that `stoa routes` lists. A new route is expected to refuse, until it is named in one of the lists here.

use reqwest::Method;

use crate::harness::*;

/// They need no sign-in, or lead away from it.
const OPEN: &str = "/health /login /join /assets/{name} /v1/{*rest} /p/{profile}/v1/{*rest} /logout \
    /manifest.webmanifest /icon-192.png /icon-512.png /service-worker.js /offline";
/// They name no profile, and show a person only what is their own.
const PERSONAL: &str = "/ /inbox /search /socket /settings/account /settings/profiles /api/{name} /api/list_profiles \
    /api/describe_profiles /api/read_account /api/change_password /api/revoke_device";
/// With a route, that is only by GET.
const FOR_READERS: &str = "/p/{profile} /p/{profile}/c/{id} /p/{profile}/approvals /p/{profile}/skills /p/{profile}/memory \
    /p/{profile}/cron /p/{profile}/files /p/{profile}/usage /p/{profile}/files/raw /p/{profile}/uploads/{id} \
    /p/{profile}/c/{id}/export /p/{profile}/export /usage.csv /api/list_conversations /api/list_across /api/read_sidebar \
    /api/list_labels /api/search /api/read_inbox /api/read_usage /api/read_conversation /api/read_message /api/history \
    /api/status /api/list_tasks /api/list_approvals /api/list_skills /api/read_skill /api/read_memory /api/list_jobs \
    /api/read_gateway /api/list_folder /api/read_file /api/git_status /api/outline /p/{profile}/media";

fn is_in(list: &str, route: &str) -> bool {
    list.split(' ')
        .any(|listed| listed == route.trim_end_matches('/') || listed == route)
}

/// A function ignores the fields that it does not take, so each fits one of these.
fn bodies(profile: &str) -> Vec<Value> {
    let common = json!({
        "profile": profile, "profiles": [profile], "id": "c", "ids": ["c"], "text": "x", "key": "k", "name": "x", "title": "x",
        "query": "marker", "message": 1, "path": "note.txt", "options": {}, "task": "t", "ask": "a", "answer": "once", "report": 1,
        "marking": {"pin": true}, "shelf": "chats", "writes": [], "verdict": "approve", "subsystem": "skills", "on": true,
        "file": "soul", "base": "", "edit": {"text": ""}, "confirmation": profile, "setup": {"kind": "custom"}, "schedule": "1h",
        "job": {"prompt": "x", "schedule": "1h"}, "action": "delete", "running": false, "chat_id": 1, "change": "delete",
        "new": "a new password", "device": 999, "source": null, "messages": [{"role": "user", "content": "x"}],
    });
    let with = |field: &str, value: Value| {
        let mut body = common.clone();
        body[field] = value;
        body
    };
    vec![
        common.clone(),
        with("id", json!(1)),
        with("change", json!({"footer": true})),
    ]
}

/// Nothing when the route does not take that method.
async fn ask(
    stoa: &Stoa,
    cookie: &str,
    method: &Method,
    route: &str,
    profile: &str,
) -> Option<(u16, String)> {
    let path = route
        .replace("{profile}", profile)
        .replace("{id}", "c")
        .replace(['{', '}', '*'], "");
    let url = stoa.url(&format!(
        "{path}?path=note.txt&name=x&q=marker&profiles={profile}"
    ));
    for body in bodies(profile) {
        let response = stoa
            .http
            .request(method.clone(), &url)
            .header("cookie", cookie)
            .json(&body)
            .send()
            .await
            .unwrap();
        let (status, text) = (response.status().as_u16(), response.text().await.unwrap());
        if !text.contains("not what this function takes") {
            return (status != 405 && !text.contains("Call this with POST"))
                .then_some((status, text));
        }
    }
    panic!("no body fits {route}: add its fields to `bodies`");
}

#[tokio::test]
async fn no_route_serves_a_stranger_a_member_of_another_profile_or_a_reader_more_than_their_due() {
    let stoa = Stoa::start().await;
    let b = stoa.profile("b");
    b.stored("c", &["marker-of-b-said", "marker-of-b-answered"]);
    let (outsider, reader) = (
        stoa.member("sam", &[("a", "manage")]).await,
        stoa.member("kim", &[("b", "read")]).await,
    );
    let listed = stoa.run(&["routes"]).1;
    let routes: Vec<_> = listed.lines().filter(|route| !is_in(OPEN, route)).collect();
    for known in [OPEN, PERSONAL, FOR_READERS]
        .iter()
        .flat_map(|list| list.split(' '))
    {
        assert!(
            listed.lines().any(|route| is_in(known, route)),
            "{known} is not a route"
        );
    }
    let (untouched, mut reading, mut faults) = (b.files(), Vec::new(), Vec::new());
    let mut expect = |holds: bool, whom: &str, route: &str, (status, said): &(u16, String)| {
        faults.extend((!holds).then(|| format!("{route} gave {whom} {status}: {said:.200}")));
    };

    for (route, method) in routes
        .iter()
        .flat_map(|route| [Method::GET, Method::POST].map(|method| (*route, method)))
    {
        let by =
            async |cookie: &str, profile: &str| ask(&stoa, cookie, &method, route, profile).await;
        let Some(given) = by(&outsider.cookie, "b").await else {
            continue;
        };
        let ((status, said), stranger) = (&given, by("", "b").await.unwrap());
        expect(
            stranger.0 == 401 || stranger == (303, String::new()),
            "a stranger",
            route,
            &stranger,
        );
        let leaks = ["marker-of-b", "workspace-b", "marker-of-default"]
            .iter()
            .any(|marker| said.contains(marker));
        expect(!leaks, "an outsider a marker, with", route, &given);
        if is_in(PERSONAL, route) {
            continue;
        }
        let (to_nobody, told) = by(&outsider.cookie, "nobody").await.unwrap();
        expect(
            [401, 403, 404].contains(status),
            "an outsider",
            route,
            &given,
        );
        let alike =
            *status == to_nobody && (said.starts_with('<') || *said == told.replace("nobody", "b"));
        expect(alike, "a sign that b exists, with", route, &given);
        if is_in(FOR_READERS, route) && (method == Method::GET || route.starts_with("/api/")) {
            reading.push((route, method));
        } else {
            let given = by(&reader.cookie, "b").await.unwrap();
            expect(
                given.0 == if route.contains("/v1/") { 401 } else { 403 },
                "a reader",
                route,
                &given,
            );
        }
    }

    assert!(b.files() == untouched && b.turns().is_empty());
    for (route, method) in reading {
        let given @ (status, said) = &ask(&stoa, &reader.cookie, &method, route, "b")
            .await
            .unwrap();
        expect(
            *status == 200 || *status == 404 && !said.contains("no profile named"),
            "a reader only",
            route,
            given,
        );
        expect(
            !said.contains("marker-of-a") && !said.contains("marker-of-b-key"),
            "a reader a marker, with",
            route,
            given,
        );
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
