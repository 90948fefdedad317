//! The runs of Hermes' own API server.

use super::*;

struct Runs<'a> {
    stoa: &'a Stoa,
    profile: &'static str,
    key: &'a str,
}

impl Runs<'_> {
    fn url(&self, path: &str) -> String {
        self.stoa.url(&format!("/p/{}/v1/runs{path}", self.profile))
    }

    async fn post(&self, path: &str, body: Value) -> (u16, Value) {
        let request = self.stoa.http.post(self.url(path)).bearer_auth(self.key);
        let response = request.json(&body).send().await.unwrap();
        (response.status().as_u16(), response.json().await.unwrap())
    }

    /// Returns the run's path.
    async fn start(&self, input: &str) -> String {
        let (status, reply) = self
            .post("", json!({"input": input, "session_id": "s"}))
            .await;
        assert_eq!(
            (status, &reply["status"]),
            (202, &json!("started")),
            "{reply}"
        );
        format!("/{}", text(&reply["run_id"]))
    }

    async fn get(&self, path: &str) -> reqwest::Response {
        let request = self.stoa.http.get(self.url(path)).bearer_auth(self.key);
        request.send().await.unwrap()
    }

    async fn until(&self, run: &str, status: &str) -> Value {
        let read = async || self.get(run).await.json::<Value>().await.unwrap();
        until(read, |run| run["status"] == status).await
    }
}

async fn events_of(response: reqwest::Response) -> Value {
    let stream = response.text().await.unwrap();
    let data = stream
        .lines()
        .filter_map(|line| line.strip_prefix("data: "));
    data.map(|json| serde_json::from_str::<Value>(json).unwrap())
        .collect()
}

#[tokio::test]
async fn a_run_is_watched_late_approved_steered_and_still_known_after_a_restart() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let runs = Runs {
        stoa: &stoa,
        profile: "a",
        key: TOKEN,
    };
    let id = runs
        .start(&(run("rm -rf sub") + &run("true") + "[[say Gone]]"))
        .await;

    let waiting = runs.until(&id, "waiting_for_approval").await;
    assert_eq!(waiting["approval"]["command"], "rm -rf sub");
    let approve = async |body: Value| runs.post(&format!("{id}/approval"), body).await;
    assert_eq!(approve(json!({"choice": "yes"})).await.0, 400);
    assert_eq!(
        approve(json!({"choice": "once", "request_id": "other"}))
            .await
            .0,
        409
    );
    let steered = runs
        .post(&format!("{id}/steer"), json!({"input": "a-steer"}))
        .await;
    assert_eq!(steered.1["accepted"], true);
    assert!(a.workspace().join("sub").exists());
    assert_eq!(approve(json!({"choice": "approve"})).await.1["resolved"], 1);

    let events = events_of(runs.get(&format!("{id}/events")).await).await;
    let mut names = each(&events, "event");
    assert_eq!(names.pop().unwrap(), "run.completed");
    for name in
        "tool.started approval.request run.steered approval.responded tool.completed message.delta"
            .split(' ')
    {
        assert!(
            names.contains(&name.to_owned()),
            "{name} is not in {names:?}"
        );
    }
    assert!(!a.workspace().join("sub").exists() && a.last_context().contains("a-steer"));
    let rest = runs
        .get(&format!("{id}/events?last_seq={}", names.len() - 1))
        .await;
    assert_eq!(each(&events_of(rest).await, "output"), ["Gone"]);
    assert_eq!(
        approve(json!({"choice": "once"})).await.1["error"]["code"],
        "approval_not_pending"
    );
    stoa.restart();
    assert_eq!(runs.until(&id, "completed").await["output"], "Gone");
    let again = events_of(runs.get(&format!("{id}/events")).await).await;
    assert_eq!(each(&again, "event"), ["run.completed"]);
    let elsewhere = Runs {
        profile: "b",
        ..runs
    };
    assert_eq!(elsewhere.get(&id).await.status(), 404);
}

#[tokio::test]
async fn a_stop_ends_only_its_own_run_and_a_revoked_key_hears_no_more() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let key = text(&a.call("create_api_key", json!({"name": "watcher"})).await);
    let runs = Runs {
        stoa: &stoa,
        profile: "a",
        key: TOKEN,
    };
    let first = runs.start(&run("touch begun; sleep 60")).await;
    let second = runs.start("never said").await;
    until(async || a.workspace().join("begun").exists(), |has| *has).await;
    runs.until(&second, "queued").await;
    let watcher = Runs { key: &key, ..runs };
    let watching = watcher.get(&format!("{first}/events")).await;

    runs.post(&format!("{second}/stop"), json!({})).await;
    runs.until(&second, "cancelled").await;
    let keys = a.call("list_api_keys", json!({})).await;
    a.call("revoke_api_key", json!({"id": keys[0]["id"]})).await;

    assert_eq!(each(&events_of(watching).await, "event"), ["tool.started"]);
    runs.until(&first, "running").await;
    assert_eq!(
        runs.post(&format!("{first}/stop"), json!({})).await.1["status"],
        "stopping"
    );
    assert_eq!(runs.until(&first, "cancelled").await["interrupted"], true);
    let failing = runs.start("[[fail 402 No credit]]").await;
    assert!(text(&runs.until(&failing, "failed").await["error"]).contains("No credit"));
    assert!(!json!(a.turns()).to_string().contains("never said"));
    assert_eq!(runs.post("", json!({})).await.0, 400);
}
