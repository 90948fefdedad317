//! Scheduled jobs, and the gateway that fires them.

use crate::harness::*;

async fn only_job(profile: Profile<'_>) -> Value {
    profile.call("list_jobs", json!({})).await["jobs"][0].clone()
}

#[tokio::test]
async fn a_job_is_created_edited_paused_run_and_deleted_in_its_own_profile() {
    let stoa = Stoa::with(json!({"timezone": "Asia/Tokyo"})).await;
    let a = stoa.profile("a");
    let untouched = stoa.profile("b").files();
    let prompt = format!(
        "report {}",
        tool(
            "write_file",
            json!({"path": "report.txt", "content": "from the job"})
        )
    );
    let id = a
        .call(
            "save_job",
            json!({"job": {"name": "Report", "prompt": "first", "schedule": "every 2h"}}),
        )
        .await;
    let act = async |action: &str| {
        a.try_call("act_on_job", json!({"id": id, "action": action}))
            .await
    };

    a.call(
        "save_job",
        json!({"job": {"id": id, "name": "Report", "prompt": prompt, "schedule": "30 9 * * 1-5"}}),
    )
    .await;
    let timing = only_job(a).await["timing"].take();
    assert_eq!(
        (&timing["words"], &timing["zone"]),
        (&json!("At 09:30 on Monday to Friday"), &json!("Asia/Tokyo"))
    );
    assert_eq!(
        timing["next_runs"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|run| text(run).ends_with("09:30"))
            .count(),
        3
    );

    act("pause").await.unwrap();
    assert_eq!(only_job(a).await["timing"]["next_runs"], json!([]));
    act("run").await.unwrap_err().is(409, "paused");
    act("resume").await.unwrap();
    act("run").await.unwrap();

    assert_eq!(
        std::fs::read_to_string(a.workspace().join("report.txt")).unwrap(),
        "from the job"
    );
    let runs = a
        .call("list_conversations", json!({"shelf": {"job": id}}))
        .await;
    assert_eq!(
        (
            each(&runs["items"], "source"),
            &runs["items"][0]["job"]["name"]
        ),
        (vec!["cron".to_owned()], &json!("Report"))
    );
    stoa.profile("b")
        .try_call("act_on_job", json!({"id": "none", "action": "run"}))
        .await
        .unwrap_err()
        .is(404, "no longer exists");
    act("delete").await.unwrap();
    assert!(only_job(a).await.is_null() && only_job(stoa.profile("b")).await.is_null());
    assert!(
        untouched
            .iter()
            .all(|(path, bytes)| std::fs::read(path).unwrap() == *bytes)
    );
}

#[tokio::test]
async fn a_schedule_is_put_in_words_or_refused_with_the_forms_that_work() {
    let stoa = Stoa::start().await;
    let explain = async |schedule: &str| {
        stoa.profile("a")
            .try_call("explain_schedule", json!({"schedule": schedule}))
            .await
    };

    for (schedule, words) in [
        ("every 90m", "Every 90 minutes"),
        ("every 1d", "Every day"),
        ("*/15 * * * *", "Every 15 minutes"),
        ("0 8,20 * * *", "At 08:00 and 20:00 every day"),
        (
            "5 */2 1 1,7 *",
            "At minute 5 of every 2 hours on day 1 of the month in January, July",
        ),
        ("2099-01-31T09:00", "Once, on Sat 31 Jan 2099, 09:00"),
    ] {
        assert_eq!(explain(schedule).await.unwrap()["words"], words);
    }
    for (schedule, words) in [
        ("every 0m", "once a minute"),
        ("2020-01-31 09:00", "has passed"),
        ("every 99999999999d", "no date"),
        ("0 0 31 2 *", "no date"),
    ] {
        let job = json!({"job": {"prompt": "never", "schedule": schedule}});
        let saved = stoa.profile("a").try_call("save_job", job).await;
        saved.unwrap_err().is(400, words);
        explain(schedule).await.unwrap_err().is(400, words);
    }
    explain("tomorrow").await.unwrap_err().is(400, "every 30m");
    explain("99 * * * *")
        .await
        .unwrap_err()
        .is(400, "Invalid cron expression");
}

#[tokio::test]
async fn only_a_gateway_that_is_really_running_is_shown_as_running() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let b = stoa.profile("b");
    // The process id is in use, by something that is no gateway.
    let left_by_a_crash = json!({
        "pid": std::process::id(),
        "kind": "hermes-gateway",
        "start_time": 1,
        "gateway_state": "running",
    });
    ["gateway_state.json", "gateway.pid"]
        .into_iter()
        .for_each(|file| a.write(file, &left_by_a_crash.to_string()));
    let shown = async || {
        let cards = stoa.call("describe_profiles", json!({})).await;
        let pages = [
            a.call("list_jobs", json!({})).await,
            b.call("list_jobs", json!({})).await,
        ];
        [&cards[0], &cards[1], &cards[2], &pages[0], &pages[1]].map(|page| page["gateway"] == true)
    };

    let set = async |profile: Profile<'_>, running: bool| {
        profile
            .call("set_gateway", json!({"running": running}))
            .await;
        shown().await
    };
    assert_eq!(shown().await, [false; 5]);

    if stoa.hermes == Hermes::V19 {
        assert_eq!(
            [set(b, true).await, set(b, false).await],
            [[false, false, true, false, true], [false; 5]]
        );
        return;
    }
    // One gateway serves all, and a profile can be taken off it.
    let started = set(b, true).await;
    let gateway = b.call("read_gateway", json!({})).await;
    let seen = [
        started,
        set(b, false).await,
        set(b, true).await,
        set(stoa.profile("default"), false).await,
    ];
    assert_eq!(
        seen,
        [
            [true; 5],
            [true, true, false, true, false],
            [true; 5],
            [false; 5]
        ]
    );
    assert_eq!(
        (&gateway["shared"], &gateway["one_per_host"]),
        (&json!(true), &json!(true))
    );
}

#[tokio::test]
async fn a_bare_delay_means_once() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");

    for schedule in ["30m", "in 30m", " 2 hours "] {
        let id = a
            .call(
                "save_job",
                json!({"job": {"name": "Once", "prompt": "remind", "schedule": schedule}}),
            )
            .await;
        let timing = only_job(a).await["timing"].take();
        assert!(
            text(&timing["words"]).starts_with("Once, on"),
            "{schedule}: {timing}"
        );
        assert_eq!(
            timing["next_runs"].as_array().unwrap().len(),
            1,
            "{schedule}"
        );
        a.call("act_on_job", json!({"id": id, "action": "delete"}))
            .await;
    }
}

#[tokio::test]
async fn a_one_time_job_stays_with_its_outcome_and_can_be_run_or_scheduled_again() {
    let stoa = Stoa::with(json!({"timezone": "Asia/Tokyo"})).await;
    let a = stoa.profile("a");
    let mut job =
        json!({"prompt": "[[fail 400 No such luck]]", "schedule": "2099-01-31T00:00:07Z"});
    job["id"] = a.call("save_job", json!({"job": job})).await;
    let run = json!({"id": job["id"], "action": "run"});
    job["schedule"] = only_job(a).await["schedule"].take();
    assert_eq!(job["schedule"], "2099-01-31 09:00");

    let refusal = a.try_call("act_on_job", run.clone()).await.unwrap_err();

    refusal.is(409, "No such luck");
    let failed = only_job(a).await;
    assert_eq!(failed["finished"], true);
    assert!(text(&failed["last_error"]).contains("No such luck"));

    job["prompt"] = json!("[[say Done]]");
    a.call("save_job", json!({"job": job})).await;
    a.call("act_on_job", run).await;

    let done = only_job(a).await;
    assert!(
        done["finished"] == true && done["last_error"].is_null(),
        "{done}"
    );
    assert_eq!(done["timing"]["next_runs"], json!([]));

    job["schedule"] = json!("2099-02-01 10:30");
    a.call("save_job", json!({"job": job})).await;

    let again = only_job(a).await;
    assert!(again["finished"].is_null());
    assert_eq!(
        again["timing"]["next_runs"],
        json!(["Sun 01 Feb 2099, 10:30"])
    );
}

#[tokio::test]
async fn jobs_that_were_written_by_hand_are_listed_and_each_is_changed_alone() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let hourly = json!({"kind": "interval", "minutes": 60});
    let written = json!({"jobs": [
        {"name": "Text", "prompt": "p", "schedule": "0 9 * * *"},
        {"name": "Bare", "prompt": "p", "last_run_at": "yesterday"},
        {"name": "First", "prompt": "p", "schedule": hourly, "id": 7},
        {"name": "Copy", "prompt": "p", "schedule": hourly, "id": 7},
    ]});
    a.write("cron/jobs.json", &format!("\u{feff}{written}"));
    let list = async || a.call("list_jobs", json!({})).await["jobs"].take();
    let act = async |job: &Value, action: &str| {
        a.try_call("act_on_job", json!({"id": job["id"], "action": action}))
            .await
    };

    let jobs = list().await;

    assert_eq!(
        each(&jobs, "schedule"),
        ["0 9 * * *", "", "every 60m", "every 60m"]
    );
    assert!(text(&jobs[0]["last_error"]).contains("Edit the job"));
    act(&jobs[1], "run")
        .await
        .unwrap_err()
        .is(409, "Edit the job");

    let mended = json!({"id": jobs[0]["id"], "prompt": "new", "schedule": "0 9 * * *"});
    a.call("save_job", json!({"job": mended})).await;
    act(&jobs[1], "delete").await.unwrap();
    act(&jobs[3], "pause").await.unwrap();

    let jobs = list().await;
    assert_eq!(each(&jobs, "name"), ["Text", "First", "Copy"]);
    assert_eq!(jobs[0]["timing"]["words"], "At 09:00 every day");
    assert_eq!([&jobs[1]["paused"], &jobs[2]["paused"]], [false, true]);
}

#[tokio::test]
async fn a_job_runs_with_its_skill_model_and_directory_and_its_result_can_be_replied_to() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    a.write(
        "skills/digest/SKILL.md",
        "---\nname: digest\ndescription: Digests.\n---\n\nBe brief-and-plain.\n",
    );
    a.write(".env", "TELEGRAM_BOT_TOKEN=123:abc\n");
    let directory = a.workspace().join("sub");
    let prompt = format!("Sum up {}[[say All quiet.]]", run("touch here"));
    let options = json!({"deliver": "push", "skills": ["digest"], "model": "scripted-large", "workdir": directory});
    let save = async |id: &Value, mut job: Value| {
        job["id"] = id.clone();
        job["prompt"] = json!(prompt);
        job["schedule"] = json!("every 2h");
        a.try_call("save_job", json!({"job": job})).await
    };
    for (wrong, words) in [
        (json!({"deliver": "pigeon"}), "cannot deliver to pigeon"),
        (json!({"skills": ["missing"]}), "no skill named missing"),
        (json!({"workdir": "/no/such/folder"}), "does not exist"),
    ] {
        save(&Value::Null, wrong).await.unwrap_err().is(400, words);
    }
    let id = save(&Value::Null, options.clone()).await.unwrap();
    // A script that knows only the older fields leaves the newer ones alone.
    save(&id, json!({})).await.unwrap();
    let job = only_job(a).await;
    for (name, value) in options.as_object().unwrap() {
        assert_eq!(job[name], *value);
    }

    a.call("act_on_job", json!({"id": id, "action": "run"}))
        .await;

    assert!(directory.join("here").exists() && a.last_context().contains("brief-and-plain"));
    assert_eq!(a.turns()[0].body["model"], "scripted-large");
    let runs = async || a.call("list_job_runs", json!({"id": id})).await;
    let result = a.chat(&text(&runs().await[0]["conversation"]));
    assert_eq!(result.said().await, ["/digest Sum up"]);
    assert_eq!(result.say("And tomorrow?").await, "You said: And tomorrow?");
    assert_eq!(each(&runs().await, "result"), ["All quiet."]);
    assert_eq!(each(&a.activity(2).await, "kind"), ["turn", "job"]);

    save(
        &id,
        json!({"deliver": "telegram", "skills": [], "model": "", "workdir": ""}),
    )
    .await
    .unwrap();
    let job = only_job(a).await;
    assert_eq!(
        json!([job["deliver"], job["skills"], job["model"], job["workdir"]]),
        json!(["telegram", [], "", ""])
    );
    let choices = a.call("read_job_choices", json!({})).await;
    assert_eq!(
        choices["platforms"],
        json!([{"id": "telegram", "name": "Telegram", "ready": false}])
    );
    let fill = json!({"blueprint": "morning-brief", "values": {"time": "07:15"}});
    assert!(each(&choices["blueprints"], "key").contains(&text(&fill["blueprint"])));
    assert_eq!(
        a.call("fill_blueprint", fill).await["schedule"],
        "15 7 * * *"
    );
}

#[tokio::test]
async fn a_failed_run_and_a_scripts_output_are_listed_and_a_silent_run_is_only_in_its_history() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    a.write("scripts/disk.sh", "echo 'Disk at 91%'\n");
    let made = "from cron.jobs import create_job\n\
                for prompt in ['[[say \"[SILENT]\"]]', '[[fail 400 marker-of-a-key is wrong]]']: print(create_job(prompt, 'every 2h')['id'])\n\
                print(create_job(None, 'every 2h', name='Disk', script='disk.sh', no_agent=True)['id'])";
    let ids = a.hermes(made);
    let ids: Vec<_> = ids.lines().collect();

    for (id, succeeds) in ids.iter().zip([true, false, true]) {
        let ran = a
            .try_call("act_on_job", json!({"id": id, "action": "run"}))
            .await;
        assert_eq!(ran.is_ok(), succeeds);
    }

    let items = a.activity(2).await;
    assert_eq!(each(&items, "outcome"), ["finished", "failed"]);
    assert_eq!(
        json!([
            items[0]["title"],
            items[0]["summary"],
            items[0]["conversation"]
        ]),
        json!(["Disk", "Disk at 91%", null])
    );
    assert!(
        text(&items[1]["summary"]).contains("(hidden) is wrong"),
        "{items}"
    );
    let silent = a.call("list_job_runs", json!({"id": ids[0]})).await;
    assert_eq!(
        [&silent[0]["outcome"], &silent[0]["result"]],
        ["finished", ""]
    );
}
