//! `stoa doctor --self-test`: runs the installed Hermes against the scripted model, in a home that
//! is thrown away.

use std::{fs, path::PathBuf, time::Duration};

use serde_json::{Value, json};
use stoa_engine::{Chat, Engine, Manage, Scope, Settings, conversation::Conversation};
use stoa_hermes::Root;
use stoa_model::{
    Notice, ProfileName, Result, Role, ShownWrite, Submission, Transcript, Verdict, Window,
};
use stoa_script::{Script, home};

use crate::{doctor::Findings, errors, options::Options};

const TURN_TIMEOUT: Duration = Duration::from_secs(180);
const POLL_INTERVAL: Duration = Duration::from_millis(50);
const MEMORY: &str = "A fact from before the test.";
/// How many long turns it takes for a compression to have something to summarise.
const LONG_TURNS: usize = 8;

pub async fn run(options: &Options) -> Result<()> {
    let settings = options.settings()?;
    let found = settings.finder.find().await?;
    if found.is_none() {
        return Err(errors::self_test_no_hermes());
    }

    let failed = errors::self_test_setup_failed;
    let folder = tempfile::Builder::new()
        .prefix("stoa-self-test-")
        .tempdir()
        .map_err(failed)?;
    let script = Script::start().await.map_err(failed)?;
    let home = folder.path().join("hermes");
    let workspace = folder.path().join("workspace");
    let mut config = home::config(script.base_url(), "no-real-key", &workspace);
    config["memory"]["write_approval"] = true.into();
    config["compression"] = json!({"protect_last_n": 4});
    fs::create_dir_all(workspace.join("build")).map_err(failed)?;
    home::furnish(&home, &config).map_err(failed)?;
    fs::write(home.join("memories/MEMORY.md"), MEMORY).map_err(failed)?;

    let engine = Engine::open(Settings {
        root: Root::new(home.clone()),
        data_dir: folder.path().join("data"),
        installs_hermes: false,
        telegram: Default::default(),
        ..settings
    })?;
    let mut findings = Findings::default();
    check_protocol(&engine, &mut findings).await;
    match Trial::begin(&engine, script, home, workspace).await {
        Ok(trial) => trial.run(&mut findings).await,
        Err(error) => findings.add("A turn", Err(error)),
    }
    engine.shut_down().await;
    findings.verdict()
}

async fn check_protocol(engine: &Engine, findings: &mut Findings) {
    let examined = match engine.examine_hermes().await {
        Ok(examined) => examined,
        Err(error) => return findings.add("Hermes", Err(error)),
    };
    findings.add_install(&examined.install);
    let Some(comparison) = examined.comparison else {
        return findings.note(
            "Contract",
            "this Hermes declares none, so there is nothing to compare with.",
        );
    };
    if !comparison.differences.is_empty() {
        let problem = errors::self_test_contract_differs(comparison.differences.join("; "));
        return findings.add("Contract", Err(problem));
    }
    let agreed = format!(
        "{} methods, requests and events are as Hermes declares them",
        comparison.compared
    );
    findings.add("Contract", Ok(agreed));
}

/// The directive that has the scripted model call a tool.
fn tool(name: &str, arguments: Value) -> String {
    format!("[[tool {name} {arguments}]]")
}

/// What the user and the agent have said.
fn spoken(transcript: &Transcript) -> Vec<&str> {
    let spoken = transcript
        .messages
        .iter()
        .filter(|message| matches!(message.role, Role::User | Role::Assistant));
    spoken.map(|message| message.text.as_str()).collect()
}

/// One conversation, which each check takes further.
struct Trial {
    scope: Scope<Manage>,
    chat: Conversation<Chat>,
    script: Script,
    home: PathBuf,
    workspace: PathBuf,
}

impl Trial {
    async fn begin(
        engine: &Engine,
        script: Script,
        home: PathBuf,
        workspace: PathBuf,
    ) -> Result<Self> {
        let caller = engine.local_caller();
        let scope = caller.scope::<Manage>(&ProfileName::of_root()).await?;
        let chat = stoa_engine::conversation::create(
            &scope,
            None,
            None,
            &Default::default(),
            Default::default(),
        )
        .await?;
        Ok(Self {
            scope,
            chat,
            script,
            home,
            workspace,
        })
    }

    async fn run(&self, findings: &mut Findings) {
        let turn = self.turn().await;
        let can_chat = turn.is_ok();
        findings.add("A turn", turn);
        if can_chat {
            findings.add("An approval", self.approval().await);
            findings.add("A staged write", self.staged_write().await);
            findings.add("A compression", self.compression().await);
            findings.add("An undo", self.undo().await);
        }
    }

    async fn turn(&self) -> Result<String> {
        let transcript = self.say("hello").await?;
        if spoken(&transcript) != ["hello", "You said: hello"] {
            return Err(errors::self_test_reply_not_stored());
        }
        Ok("the reply came, and was stored once".to_owned())
    }

    async fn approval(&self) -> Result<String> {
        let folder = self.workspace.join("build");
        let prompt = tool("terminal", json!({"command": "rm -rf build"}));
        self.send(&prompt).await?;
        let waiting = self
            .wait_until(|now| !now.running || !now.activity.asks.is_empty())
            .await?;
        if !folder.exists() {
            return Err(errors::self_test_ran_unapproved());
        }
        let Some(ask) = waiting.activity.asks.first() else {
            return Err(errors::self_test_no_approval_asked());
        };
        self.chat.answer(&ask.id, "once").await?;
        self.finish().await?;
        if folder.exists() {
            return Err(errors::self_test_approved_not_run());
        }
        Ok("the command waited, and ran once it was allowed".to_owned())
    }

    async fn staged_write(&self) -> Result<String> {
        let arguments = json!({"action": "add", "target": "memory", "content": "A staged fact."});
        self.say(&tool("memory", arguments)).await?;
        let mut approvals = stoa_engine::writes::approvals(&self.scope).await?;
        let Some(write) = approvals.writes.pop() else {
            return Err(errors::self_test_nothing_staged());
        };
        if !json!(write.files).to_string().contains("A staged fact.") {
            return Err(errors::self_test_preview_lacks_change());
        }
        if !self.memory_is_untouched() {
            return Err(errors::self_test_written_unapproved());
        }

        let shown = ShownWrite {
            id: write.id,
            fingerprint: None,
        };
        stoa_engine::writes::decide(&self.scope, vec![shown], Verdict::Reject).await?;
        let approvals = stoa_engine::writes::approvals(&self.scope).await?;
        if !approvals.writes.is_empty() {
            return Err(errors::self_test_rejected_write_waits());
        }
        if !self.memory_is_untouched() {
            return Err(errors::self_test_written_on_rejection());
        }
        Ok("it was previewed and rejected, and MEMORY.md is as it was".to_owned())
    }

    fn memory_is_untouched(&self) -> bool {
        fs::read_to_string(self.home.join("memories/MEMORY.md")).is_ok_and(|now| now == MEMORY)
    }

    async fn compression(&self) -> Result<String> {
        let filler = "Words to summarise. ".repeat(400);
        for turn in 1..=LONG_TURNS {
            self.say(&format!("{filler} [[say Reply {turn}]]")).await?;
        }
        let before = self.chat.whole().await?;
        let report = self.chat.compress("").await?.text;
        let after = self.chat.whole().await?;
        let has_summary = after
            .messages
            .iter()
            .any(|message| message.notice == Some(Notice::Summary));
        if !has_summary {
            return Err(errors::self_test_no_summary(report));
        }
        if spoken(&after) != spoken(&before) {
            return Err(errors::self_test_messages_changed());
        }
        Ok(format!(
            "a summary was stored, and all {} messages are still shown once",
            spoken(&after).len()
        ))
    }

    async fn undo(&self) -> Result<String> {
        let before = self.chat.whole().await?;
        self.say("a mistake").await?;
        self.chat.undo(1).await?;
        let after = self.chat.whole().await?;
        if spoken(&after) != spoken(&before) {
            return Err(errors::self_test_undo_miscounted());
        }
        self.say("go on").await?;
        let context = self.last_context();
        if !context.contains("go on") || context.contains("a mistake") {
            return Err(errors::self_test_undone_turn_in_context());
        }
        Ok("the turn is gone from the page and from the model's context".to_owned())
    }

    /// The messages that the model was given for the last turn, as JSON.
    fn last_context(&self) -> String {
        let requests = self.script.requests();
        match requests.iter().rfind(|request| request.is_turn()) {
            Some(request) => request.body["messages"].to_string(),
            None => String::new(),
        }
    }

    /// Sends a message, and waits for the end of its turn.
    async fn say(&self, text: &str) -> Result<Transcript> {
        self.send(text).await?;
        self.finish().await
    }

    async fn send(&self, text: &str) -> Result<()> {
        let submission = Submission {
            conversation: Some(self.chat.id().clone()),
            text: text.to_owned(),
            key: format!("{:x}", fastrand::u128(..)),
            ..Default::default()
        };
        stoa_engine::submit(&self.scope, submission).await?;
        Ok(())
    }

    /// Waits for the end of the turn, and fails if the turn did.
    async fn finish(&self) -> Result<Transcript> {
        let transcript = self.wait_until(|now| !now.running).await?;
        match transcript.messages.last() {
            Some(last) if matches!(last.notice, Some(Notice::Failure { .. })) => {
                Err(errors::self_test_turn_failed(&last.text))
            }
            _ => Ok(transcript),
        }
    }

    async fn wait_until(&self, done: impl Fn(&Transcript) -> bool) -> Result<Transcript> {
        let deadline = tokio::time::Instant::now() + TURN_TIMEOUT;
        loop {
            let transcript = self.chat.transcript(Window::Newest).await?;
            if done(&transcript) {
                return Ok(transcript);
            }
            if tokio::time::Instant::now() > deadline {
                self.chat.stop().await?;
                return Err(errors::self_test_turn_timed_out(TURN_TIMEOUT.as_secs()));
            }
            tokio::time::sleep(POLL_INTERVAL).await;
        }
    }
}
