//! Finding and starting each layout that Hermes is installed in, and what happens when it lacks
//! something.

use std::{
    fs,
    os::unix::fs::{PermissionsExt, symlink},
    path::Path,
};

use crate::harness::*;

const NO_HERMES: &str = "/usr/bin:/bin";

fn write_script(path: &Path, body: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, format!("#!/bin/sh\n{body}\n")).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

fn link(target: &Path, path: &Path) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    symlink(target, path).unwrap();
}

/// A Hermes whose Python first runs this code, with the module `server` of its worker imported.
async fn altered(code: &str) -> Stoa {
    let stoa = Stoa::stopped().await;
    fs::write(
        stoa.path("alter.py"),
        format!("import tui_gateway.server as server\n{code}\n"),
    )
    .unwrap();
    let prelude = format!(
        "import sys; out = sys.stdout; exec(open('{}').read()); sys.stdout = out;",
        stoa.path("alter.py").display()
    );
    let python = stoa.hermes.python().display().to_string();
    write_script(
        &stoa.path("python"),
        &format!(
            "case $2 in *find_spec*) exec {python} \"$@\";; esac\ncode=$2; shift 2\n\
             exec {python} -c \"{prelude} $code\" \"$@\""
        ),
    );
    stoa.with_env("STOA_HERMES_PYTHON", "./python").started()
}

async fn version_in_use(stoa: &Stoa) -> String {
    text(&stoa.profile("a").call("read_hermes", json!({})).await["version"])
}

#[tokio::test]
async fn each_layout_is_found_and_chats() {
    type LayOut = fn(&Stoa) -> String;
    let layouts: [(&str, Hermes, LayOut); 4] = [
        (
            "a launcher that is not on PATH, beside the venv from before an update",
            Hermes::V22,
            |stoa| {
                link(&Hermes::V22.command(), &stoa.path("user/.local/bin/hermes"));
                link(&Hermes::V21.venv(), &stoa.path("hermes/hermes-agent/venv"));
                NO_HERMES.to_owned()
            },
        ),
        ("a checkout's venv, with no command", Hermes::V21, |stoa| {
            link(&Hermes::V21.venv(), &stoa.path("hermes/hermes-agent/venv"));
            NO_HERMES.to_owned()
        }),
        ("a pip install", Hermes::V19, |_| {
            format!("{}/bin:{NO_HERMES}", Hermes::V19.venv().display())
        }),
        (
            "the Docker image's shim, in a folder with a space",
            Hermes::V22,
            |stoa| {
                let venv = stoa.path("o pt/hermes/.venv");
                link(&Hermes::V22.venv(), &venv);
                let shim = format!(
                    "REAL=\"{}/bin/hermes\"\nexec \"$REAL\" \"$@\"",
                    venv.display()
                );
                write_script(&stoa.path("o pt/hermes/bin/hermes"), &shim);
                format!("{}:{NO_HERMES}", stoa.path("o pt/hermes/bin").display())
            },
        ),
    ];
    for (layout, hermes, lay_out) in layouts {
        let stoa = Stoa::stopped().await;
        let path = lay_out(&stoa);
        let stoa = stoa.with_env("PATH", &path).started();

        assert_eq!(
            stoa.profile("a").say("hi").await.lines().await,
            ["> hi", "You said: hi"],
            "{layout}"
        );
        assert!(
            stoa.log()
                .contains(&format!("hermes=\"{}.", hermes.series())),
            "{layout}: {}",
            stoa.log()
        );
    }
}

#[tokio::test]
async fn an_update_of_hermes_is_followed_with_no_restart() {
    let stoa = Stoa::stopped().await.with_env("PATH", NO_HERMES);
    let command = stoa.path("user/.local/bin/hermes");
    link(&Hermes::V21.command(), &command);
    let stoa = stoa.started();
    let a = stoa.profile("a");
    let chat = a.say("before").await;
    let old_worker = a.worker();
    assert!(version_in_use(&stoa).await.starts_with("0.21."));

    fs::remove_file(&command).unwrap();
    link(&Hermes::V22.command(), &command);
    until(
        async || a.call("warm", json!({})).await.is_null() && a.worker() != old_worker,
        |replaced| *replaced,
    )
    .await;
    chat.say("after").await;

    assert_eq!(
        chat.lines().await,
        ["> before", "You said: before", "> after", "You said: after"]
    );
    assert!(
        version_in_use(&stoa).await.starts_with("0.22.") && stoa.log().contains("hermes=\"0.22.")
    );
}

#[tokio::test]
async fn nothing_is_installed_beside_a_hermes_command_that_leads_nowhere() {
    let stoa = Stoa::stopped().await.with_env("PATH", NO_HERMES);
    let command = stoa.path("user/.local/bin/hermes");
    write_script(&command, "exec /gone/venv/bin/hermes \"$@\"");
    let stoa = stoa.started();
    let a = stoa.profile("a");

    a.try_call("warm", json!({}))
        .await
        .unwrap_err()
        .is(503, "cannot find a Hermes behind it");
    assert!(
        stoa.get("/p/a")
            .await
            .text()
            .await
            .unwrap()
            .contains("cannot find a Hermes behind it")
    );
    assert!(!stoa.path("data/hermes-0.19.0").exists());

    write_script(
        &command,
        "# --print-runtime-command\necho 'the checkout is torn' >&2; exit 1",
    );
    let refusal = async || a.try_call("warm", json!({})).await.unwrap_err().message;
    until(refusal, |message| {
        message.contains("does not work: the checkout is torn")
    })
    .await;
}

#[tokio::test]
async fn the_private_hermes_is_called_old_and_never_used_on_a_newer_database() {
    let mut stoa = Stoa::stopped().await.with_env("PATH", NO_HERMES);
    let private = stoa.path("data/hermes-0.19.0");
    write_script(
        &private.join("bin/python"),
        &format!("exec {} \"$@\"", Hermes::V19.python().display()),
    );
    fs::write(private.join("complete"), "hermes-agent[mcp]==0.19.0").unwrap();
    stoa.restart();
    stoa.profile("a").say("hi").await;
    assert!(
        stoa.get("/p/a")
            .await
            .text()
            .await
            .unwrap()
            .contains("its own copy of 0.19, which is old")
    );

    stoa.hermes = Hermes::V22;
    stoa.profile("b").stored("newer", &["hello", "hi"]);
    stoa.restart();

    let refusal = stoa
        .profile("a")
        .try_call("warm", json!({}))
        .await
        .unwrap_err();
    refusal.is(503, "profiles/b/state.db was written by a newer Hermes");
    let (healthy, report) = stoa.run(&["doctor"]);
    assert!(
        !healthy && report.contains("PROBLEM  Hermes: ") && report.contains("newer Hermes"),
        "{report}"
    );
    assert_eq!(stoa.profile("b").listed().await, ["newer"]);
}

#[tokio::test]
async fn an_older_hermes_is_refused_a_newer_database() {
    let mut stoa = Stoa::stopped().await;
    stoa.hermes = Hermes::V22;
    stoa.profile("a").stored("newer", &["hello", "hi"]);
    let stoa = stoa
        .with_env(
            "STOA_HERMES_PYTHON",
            &Hermes::V19.python().display().to_string(),
        )
        .started();
    let a = stoa.profile("a");

    a.chat("newer").send("more").await;

    assert!(
        a.chat("newer").idle().await.messages[2]
            .text
            .contains("was written by a newer Hermes (schema 31)")
    );
    assert_eq!(a.column("SELECT content FROM messages"), ["hello", "hi"]);
    assert!(
        text(&a.call("read_hermes", json!({})).await["problem"])
            .contains("written by a newer Hermes")
    );
    assert_eq!(
        stoa.profile("b").say("hi").await.lines().await,
        ["> hi", "You said: hi"]
    );
}

#[tokio::test]
async fn a_missing_name_switches_off_its_own_feature_and_says_so() {
    let stoa = altered(
        "del server._background_agent_kwargs, server._methods['session.context_breakdown']",
    )
    .await;
    let a = stoa.profile("a");
    let chat = a.say("hi").await;

    let refusal = chat
        .try_call("start_task", json!({"text": "later"}))
        .await
        .unwrap_err();

    refusal.is(503, "Switched off: Background tasks.");
    assert_eq!(chat.lines().await, ["> hi", "You said: hi"]);
    assert_eq!(
        a.call("read_hermes", json!({})).await["switched_off"],
        json!([
            {"feature": "Background tasks", "missing": "tui_gateway.server._background_agent_kwargs"},
            {"feature": "The context meter", "missing": "method session.context_breakdown"},
        ])
    );
}

#[tokio::test]
async fn a_missing_name_that_approvals_need_refuses_the_start() {
    let stoa = altered("del server._enable_gateway_prompts").await;

    let refusal = stoa
        .profile("a")
        .try_call("warm", json!({}))
        .await
        .unwrap_err();

    refusal.is(503, "has no tui_gateway.server._enable_gateway_prompts");
}

#[tokio::test]
async fn a_crash_shows_its_first_cause_and_the_log_has_all_that_was_printed() {
    let crash = "try:\n    raise KeyError('the root of it')\n\
        finally:\n    raise OSError('while tidying up')";
    let stoa = altered(crash).await;

    let refusal = stoa
        .profile("a")
        .try_call("warm", json!({}))
        .await
        .unwrap_err();

    refusal.is(503, "The first error was: KeyError: 'the root of it'");
    assert!(
        stoa.log().contains("worker: OSError: while tidying up"),
        "{}",
        stoa.log()
    );
}

#[tokio::test]
async fn a_version_that_was_never_tested_is_named_as_such() {
    let later = "import hermes_cli, sys\nhermes_cli.__version__ = '0.30.0'\n\
        sys.modules['hermes_cli.version_info'] = None";
    let stoa = altered(later).await;

    let install = stoa.profile("a").call("read_hermes", json!({})).await;

    assert_eq!(
        (&install["version"], &install["tested"]),
        (&json!("0.30.0"), &json!(false))
    );
    assert!(
        stoa.run(&["doctor"])
            .1
            .contains("Stoa was never tested with 0.30.0")
    );
}

#[tokio::test]
async fn the_self_test_fails_on_a_hermes_that_does_not_ask_or_has_another_contract() {
    let unasked = "import tools.terminal_tool as terminal\n\
        terminal._check_all_guards = lambda *_, **__: {'approved': True}";
    let renamed =
        "from tui_gateway.contracts import registry\nregistry.EVENTS.pop('reasoning.delta')";
    let stoa = altered(&format!("{unasked}\n{renamed}")).await;

    let (healthy, report) = stoa.run(&["doctor", "--self-test"]);

    assert!(
        !healthy
            && report.contains("PROBLEM  An approval: a dangerous command ran with no approval"),
        "{report}"
    );
    assert!(
        report.contains("PROBLEM  Contract: reasoning.delta is no longer declared"),
        "{report}"
    );
}

#[tokio::test]
async fn an_old_python_that_hermes_replaces_with_its_own_still_runs_a_turn() {
    let stoa = Stoa::stopped().await;
    let old = stoa.path("old");
    let python = old.join("python");
    write_script(
        &python,
        &format!(
            "PYTHONPATH={} exec {} \"$@\"",
            old.display(),
            Hermes::V22.python().display()
        ),
    );
    // What Hermes' own module of this name does in a venv that an update has left behind.
    let relaunch = "import os, pathlib, sys\n\
        from hermes_cli.venv_sync import relaunch_command\n\
        pathlib.Path(__file__).with_name('relaunched').touch()\n\
        module = getattr(sys.modules['__main__'].__spec__, 'name', None)\n\
        os.execv(sys.executable, relaunch_command(sys.executable, sys.prefix, sys.argv, \
        sys.orig_argv, module))";
    fs::write(old.join("hermes_bootstrap.py"), relaunch).unwrap();
    let stoa = stoa
        .with_env("STOA_HERMES_PYTHON", &python.display().to_string())
        .started();

    assert_eq!(
        stoa.profile("a").say("hi").await.lines().await,
        ["> hi", "You said: hi"]
    );
    assert!(old.join("relaunched").exists());
}
