//! Walks all that `stoa routes` lists, as people of each level of access.
//!
//! A new route fails here until it is named in one of the lists.

use reqwest::Method;
use stoa_model::Access;

use crate::harness::*;

/// The routes that need no sign-in, or lead away from it.
const OPEN: &str = "\
    /health /login /join /assets/{name} /v1/{*rest} /p/{profile}/v1/{*rest} /logout \
    /manifest.webmanifest /icon-192.png /icon-512.png /service-worker.js /offline \
    /preview/{token}/{*path} /share/{token} /texts/{language}/{version}/{part} \
    /login/passkey /login/passkey/challenge /login/passkey.js /login/phone /login/oidc \
    /login/oidc/callback";
/// The routes that name no profile, and show a person only what is their own.
const PERSONAL: &str = "\
    / /inbox /search /socket /settings/account /settings/profiles /api/{name} /api/list_profiles \
    /api/describe_profiles /api/read_account /api/change_password /api/revoke_device \
    /api/draw_diagram /api/read_push /api/subscribe_to_push /api/unsubscribe_from_push \
    /api/send_test_push /api/save_push_preferences /openapi.json /api/read_language \
    /api/set_language /api/read_sign_in_ways /api/begin_passkey /api/add_passkey \
    /api/remove_passkey /api/begin_linking /api/unlink_identity /api/create_phone_code \
    /api/void_phone_code";
/// The routes that need the right to read. Outside `/api`, that goes only for GET.
const FOR_READERS: &str = "\
    /p/{profile} /p/{profile}/c/{id} /p/{profile}/approvals /p/{profile}/skills \
    /p/{profile}/memory /p/{profile}/cron /p/{profile}/files /p/{profile}/usage \
    /p/{profile}/files/raw /p/{profile}/uploads/{id} /p/{profile}/c/{id}/export \
    /p/{profile}/export /usage.csv /api/list_conversations /api/list_across /api/read_sidebar \
    /api/list_labels /api/search /api/read_inbox /api/read_usage /api/read_conversation \
    /api/read_message /api/history /api/status /api/list_tasks /api/list_approvals \
    /api/list_skills /api/read_skill /api/read_memory /api/list_jobs /api/read_gateway \
    /api/list_folder /api/read_file /api/git_status /api/outline /p/{profile}/media \
    /api/list_deleted_skills /api/list_artefacts /api/read_table /api/open_preview \
    /api/read_changes /api/read_patch /api/read_uncommitted /api/read_uncommitted_patch \
    /api/list_processes /api/read_activity /api/mark_activity_read /api/list_running \
    /api/read_goal /api/read_caps /api/list_job_runs /api/read_hand_off_end \
    /api/read_skill_history";
/// The routes that need the right to chat.
const FOR_CHATTERS: &str = "\
    /p/{profile}/uploads /p/{profile}/files/raw /api/answer /api/branch /api/change_file \
    /api/complete /api/compress /api/context /api/create_conversation /api/delete_conversation \
    /api/dismiss_report /api/edit /api/list_models /api/mark /api/mark_read /api/rename \
    /api/retry /api/set_cwd /api/set_options /api/start_task /api/stop /api/stop_task \
    /api/submit /api/take_back_queued /api/take_back_turns /api/undo /api/warm /api/withdraw \
    /api/compare_edits /api/read_environment /api/preview_rewind /api/preview_rewind_file \
    /api/rewind /api/undo_rewind /api/stage_files /api/unstage_files /api/discard_file \
    /api/commit_changes /api/write_commit_message /api/list_projects /api/list_subfolders \
    /api/stop_process /api/check_directory /api/allow_and_retry /api/steer_task \
    /api/start_goal /api/act_on_goal /api/set_goal_cap /api/preview_hand_off /api/hand_off \
    /api/read_speech /p/{profile}/transcribe /p/{profile}/speak";
/// The routes that need the right to manage.
const FOR_MANAGERS: &str = "\
    /p/{profile}/archive /p/{profile}/channels /p/{profile}/import /settings/profiles/{profile} \
    /api/act_on_job /api/change_skill /api/create_api_key /api/decide /api/explain_schedule \
    /api/list_api_keys /api/preview_settings /api/read_hermes /api/read_log /api/read_settings \
    /api/revoke_api_key /api/save_job /api/save_memory /api/save_provider /api/save_settings \
    /api/set_gate /api/set_gateway /api/test_provider /api/preview_restore /p/{profile}/logs \
    /api/open_terminal /api/read_terminal /api/close_terminal /p/{profile}/c/{id}/terminal \
    /api/save_caps /api/read_job_choices /api/fill_blueprint /api/list_providers \
    /api/begin_sign_in /api/read_sign_in /api/paste_sign_in_code /api/cancel_sign_in \
    /api/sign_out_of /api/test_mcp_server /api/read_mcp_states /api/reconnect_mcp_servers \
    /api/list_mcp_catalog /api/read_extensions /api/list_platforms /api/read_pairing \
    /api/change_pairing /api/search_skill_hub /api/preview_skills /api/install_skill \
    /p/{profile}/skills/upload /api/read_speech_forms /api/preview_share /api/create_share \
    /api/list_shares /api/revoke_share";
/// The routes that no grant opens.
const FOR_THE_OWNER: &str = "\
    /archive /metrics /settings/people /settings/telegram /api/change_telegram \
    /api/create_profile /api/delete_profile /api/hand_to_topic /api/import_routes /api/invite \
    /api/list_hidden_workspaces /api/list_group_grants /api/set_group_grant \
    /api/list_members /api/new_pairing_code /api/read_audit /api/read_telegram \
    /api/remove_member /api/rename_profile /api/reset_member /api/set_grant /api/set_route";
/// The routes under `/v1` and `/p/{profile}/v1`, which take an API key and never a member's cookie.
const FOR_API_KEYS: &str = "\
    /chat/completions /models /models/{id} /capabilities /responses /responses/{id} /runs \
    /runs/{id} /runs/{id}/events /runs/{id}/approval /runs/{id}/steer /runs/{id}/stop";

fn is_in(list: &str, route: &str) -> bool {
    list.split(' ')
        .any(|listed| listed == route.trim_end_matches('/') || listed == route)
}

/// The level that the lists give a route.
fn level_of(route: &str, method: &Method) -> Access {
    if is_in(FOR_READERS, route) && (method == Method::GET || route.starts_with("/api/")) {
        Access::Read
    } else if is_in(FOR_CHATTERS, route) {
        Access::Chat
    } else if is_in(FOR_MANAGERS, route) {
        Access::Manage
    } else if is_in(FOR_THE_OWNER, route) {
        Access::Own
    } else {
        panic!("{method} {route} is in no list")
    }
}

/// A request that would take effect. A function ignores the fields that it does not take.
fn effective_body(profile: &str) -> Value {
    let mut body = json!({
        "profile": profile, "profiles": [profile], "id": "c", "ids": ["c"], "text": "x",
        "key": "k", "name": "x", "title": "x", "query": "marker", "message": 1,
        "path": "note.txt", "options": {}, "task": "t", "ask": "a", "answer": "once", "report": 1,
        "marking": {"pin": true}, "shelf": "chats", "writes": [], "verdict": "approve",
        "subsystem": "skills", "on": true, "file": "soul", "base": "", "edit": {"text": ""},
        "confirmation": profile, "setup": {"kind": "custom"}, "schedule": "1h",
        "job": {"prompt": "x", "schedule": "1h"}, "action": "delete", "running": false,
        "chat_id": 1, "change": "delete", "new": "a new password", "device": 999, "source": null,
        "messages": [{"role": "user", "content": "x"}], "to": {"message": 1}, "part": "files",
        "rewind": 1, "process": "p",
    });
    // One literal would be more than the macro can expand.
    let more = json!({
        "item": 1, "items": [1], "cap": {}, "caps": {}, "link": "l",
        "hand_off": {"to": profile}, "blueprint": "x", "endpoint": "x",
        "subscription": {"endpoint": "x", "keys": {"p256dh": "", "auth": ""}},
        "preferences": {"shows_text": true}, "code": "x", "offer": "x", "share": 1,
        "origin": "http://localhost", "site": "http://localhost", "token": "x", "passkey": 1,
        "identity": 1, "group": "x",
    });
    for (name, value) in more.as_object().unwrap() {
        body[name] = value.clone();
    }
    body
}

/// A request that passes the access check, and is then refused for its input wherever it can be.
///
/// It starts no turn, job or gateway, and names no address.
fn harmless_body(profile: &str) -> Value {
    let mut body = effective_body(profile);
    body["id"] = json!("missing");
    body["ids"] = json!(["missing"]);
    body["path"] = json!("missing.txt");
    body["text"] = json!("");
    body["name"] = json!("");
    body["query"] = json!("");
    body["base"] = json!("stale");
    body["options"] = json!({"effort": "unknown"});
    body["edit"] = json!({"values": [{"path": [], "value": 1}]});
    body["schedule"] = json!("never");
    body["job"]["schedule"] = json!("never");
    body
}

/// The body, and its forms for the functions that give one of its fields another type.
fn bodies(common: &Value) -> Vec<Value> {
    let with = |field: &str, value: Value| {
        let mut body = common.clone();
        body[field] = value;
        body
    };
    let mut commit = with("version", json!("v"));
    commit["message"] = json!("x");
    vec![
        common.clone(),
        with("id", json!(1)),
        with("version", json!("v")),
        with("action", json!("skip")),
        with("action", json!("pause")),
        commit,
        with("source", json!("graph TD; A")),
        with("source", json!({"file": common["path"]})),
        with("change", json!({"footer": true})),
        with(
            "change",
            json!({"revoke": {"platform": "x", "user_id": "x"}}),
        ),
        with("source", json!({"update": "missing"})),
        with("to", json!({"mcp_server": "missing"})),
        with("from", json!({"mcp_server": "missing"})),
    ]
}

/// The status and the text of a route's reply. `None` when it does not take that method.
async fn ask(
    stoa: &Stoa,
    cookie: &str,
    method: &Method,
    route: &str,
    profile: &str,
) -> Option<(u16, String)> {
    ask_with(stoa, cookie, method, route, &effective_body(profile)).await
}

async fn ask_with(
    stoa: &Stoa,
    cookie: &str,
    method: &Method,
    route: &str,
    body: &Value,
) -> Option<(u16, String)> {
    let profile = text(&body["profile"]);
    let path = route
        .replace("{profile}", &profile)
        .replace("{id}", "c")
        .replace(['{', '}', '*'], "");
    let url = stoa.url(&format!(
        "{path}?path=note.txt&name=x&q=marker&profiles={profile}"
    ));
    for body in bodies(body) {
        let request = stoa.http.request(method.clone(), &url);
        let request = request.header("cookie", cookie).json(&body);
        let response = request.send().await.unwrap();
        let status = response.status().as_u16();
        let text = response.text().await.unwrap();
        if status == 405 || text.contains("Call this with POST") {
            return None;
        }
        if !text.contains("not what this function takes") {
            return Some((status, text));
        }
    }
    panic!("no body fits {route}: add its fields to `effective_body`");
}

/// Every row of stoa.db, but for what a mere visit changes: a device's last use, and a hue.
fn stored_rows(stoa: &Stoa) -> Vec<String> {
    let database = stoa.database();
    let tables = "SELECT name FROM sqlite_schema
                  WHERE type = 'table' AND name NOT IN ('devices', 'profiles')";
    let mut rows = Vec::new();
    for table in column(&database, tables) {
        let mut query = database.prepare(&format!("SELECT * FROM {table}")).unwrap();
        let found = query.query_map([], |row| Ok(format!("{table}: {row:?}")));
        rows.extend(found.unwrap().map(Result::unwrap));
    }
    rows
}

#[tokio::test]
async fn no_route_serves_a_stranger_a_member_of_another_profile_or_a_reader_more_than_their_due() {
    let stoa = Stoa::start().await;
    let b = stoa.profile("b");
    b.stored("c", &["marker-of-b-said", "marker-of-b-answered"]);
    let outsider = stoa.member("sam", &[("a", "manage")]).await;
    let reader = stoa.member("kim", &[("b", "read")]).await;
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
    let untouched = b.files();
    let mut reading = Vec::new();
    let mut faults = Vec::new();
    let mut expect = |holds: bool, whom: &str, route: &str, (status, said): &(u16, String)| {
        if !holds {
            faults.push(format!("{route} gave {whom} {status}: {said:.200}"));
        }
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
        let (status, said) = &given;
        let stranger = by("", "b").await.unwrap();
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

#[tokio::test]
async fn a_member_who_may_chat_or_manage_gets_each_route_of_that_level_and_none_above_it() {
    let stoa = Stoa::stopped().await;
    let b = stoa.profile("b");
    b.stored("c", &["hello", "hi"]);
    stoa.restart();
    let chatter = stoa.member("sam", &[("b", "chat")]).await;
    let manager = stoa.member("kim", &[("b", "manage")]).await;
    let listed = stoa.run(&["routes"]).1;
    for list in [FOR_CHATTERS, FOR_MANAGERS, FOR_THE_OWNER] {
        for known in list.split(' ') {
            let is_listed = listed.lines().any(|route| route == known);
            assert!(is_listed, "{known} is not a route");
        }
    }
    let needs_no_grant = |route: &str| {
        let under_v1 = route.split_once("/v1").map(|(_, rest)| rest);
        let takes_key = under_v1.is_some_and(|rest| is_in(FOR_API_KEYS, rest));
        takes_key || is_in(OPEN, route) || is_in(PERSONAL, route)
    };
    let mut calls = Vec::new();
    for route in listed.lines().filter(|route| !needs_no_grant(route)) {
        for method in [Method::GET, Method::POST] {
            // To an outsider, a route shows only which methods it takes.
            let reply = ask(&stoa, &chatter.cookie, &method, route, "a").await;
            if reply.is_some() {
                calls.push((level_of(route, &method), method, route));
            }
        }
    }
    let members = [(Access::Chat, &chatter), (Access::Manage, &manager)];
    let files = b.files();
    let rows = stored_rows(&stoa);
    let mut faults = Vec::new();

    for (granted, member) in members {
        for (_, method, route) in calls.iter().filter(|(needed, ..)| *needed > granted) {
            let reply = ask(&stoa, &member.cookie, method, route, "b").await;
            let (status, said) = reply.unwrap();
            if status != 403 {
                faults.push(format!("{route} gave {granted:?} {status}: {said:.200}"));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
    assert_eq!(stored_rows(&stoa), rows);
    assert!(b.files() == files);

    // What readers may call is tried by the test above.
    for (granted, member) in members {
        for (_, method, route) in calls.iter().filter(|(needed, ..)| *needed == granted) {
            let mut body = harmless_body("b");
            // To a member, a missing folder is forbidden, so that they learn nothing of the disk.
            if *route == "/api/check_directory" {
                body["path"] = json!("sub");
            }
            let reply = ask_with(&stoa, &member.cookie, method, route, &body).await;
            let (status, said) = reply.unwrap();
            if matches!(status, 401 | 403) || said.contains("no profile named") {
                faults.push(format!("{route} gave {granted:?} {status}: {said:.200}"));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
    assert!(b.turns().is_empty());
    assert!(!b.home().join("gateway.pid").exists());
}
