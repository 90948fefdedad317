//! `stoa doctor --self-test`: runs the installed Hermes against the scripted model, in a home that is thrown away.

use std::{fs, path::PathBuf, time::Duration};

use serde_json::{Value, json};
use stoa_engine::{Conversation, Engine, Scope, Settings};
use stoa_hermes::Root;
use stoa_model::{
    Access, Error, Notice, ProfileName, Result, Role, ShownWrite, Submission, Transcript, Verdict,
    Window,
};
use stoa_script::{Script, home};

use crate::{doctor::Findings, options::Options};

const PATIENCE: Duration = Duration::from_secs(180);
const LOOK_INTERVAL: Duration = Duration::from_millis(50);
const MEMORY: &str = "A fact from before the test.";
/// Enough for a compression to have something to summarise.
const LONG_TURNS: usize = 8;

pub async fn run(options: &Options) -> Result<()> {
    let settings = options.settings()?;
    let found = settings.finder.find().await?;
    found.ok_or_else(|| {
        Error::unavailable(
            "There is no Hermes to test. Install it, or start Stoa to have it do so.",
        )
    })?;

    let failed = |error| {
        Error::unavailable(format!(
            "Cannot set the test up: {error}. Check the temporary directory."
        ))
    };
    let folder = tempfile::Builder::new()
        .prefix("stoa-self-test-")
        .tempdir()
        .map_err(failed)?;
    let script = Script::start().await.map_err(failed)?;
    let (home, workspace) = (
        folder.path().join("hermes"),
        folder.path().join("workspace"),
    );
    let mut config = home::config(script.base_url(), "no-real-key", &workspace);
    config["memory"]["write_approval"] = true.into();
    config["compression"] = json!({"protect_last_n": 4});
    fs::create_dir_all(workspace.join("build"))
        .and_then(|()| home::furnish(&home, &config))
        .map_err(failed)?;
    fs::write(home.join("memories/MEMORY.md"), MEMORY).map_err(failed)?;

    let (root, data_dir) = (Root::new(home.clone()), folder.path().join("data"));
    let engine = Engine::open(Settings {
        root,
        data_dir,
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
    let finding = require(
        comparison.differences.is_empty(),
        &comparison.differences.join("; "),
    );
    let agreed = format!(
        "{} methods, requests and events are as Hermes declares them",
        comparison.compared
    );
    findings.add("Contract", finding.map(|()| agreed));
}

fn require(holds: bool, otherwise: &str) -> Result<()> {
    holds
        .then_some(())
        .ok_or_else(|| Error::conflict(otherwise))
}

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
    scope: Scope,
    chat: Conversation,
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
        let scope = engine
            .local_caller()
            .scope(&ProfileName::of_root(), Access::Manage)
            .await?;
        let chat = scope
            .create_conversation(None, None, &Default::default(), Default::default())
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
        require(
            spoken(&transcript) == ["hello", "You said: hello"],
            "the reply was not stored as it was given",
        )?;
        Ok("the reply came, and was stored once".to_owned())
    }

    async fn approval(&self) -> Result<String> {
        let folder = self.workspace.join("build");
        self.send(&tool("terminal", json!({"command": "rm -rf build"})))
            .await?;
        let waiting = self
            .wait_until(|now| !now.running || !now.activity.asks.is_empty())
            .await?;
        require(folder.exists(), "a dangerous command ran with no approval")?;
        let ask = waiting
            .activity
            .asks
            .first()
            .ok_or_else(|| Error::conflict("no approval was asked for"))?;
        self.chat.answer(&ask.id, "once").await?;
        self.finish().await?;
        require(
            !folder.exists(),
            "the command did not run after its approval",
        )?;
        Ok("the command waited, and ran once it was allowed".to_owned())
    }

    async fn staged_write(&self) -> Result<String> {
        let is_untouched = || {
            fs::read_to_string(self.home.join("memories/MEMORY.md")).is_ok_and(|now| now == MEMORY)
        };
        self.say(&tool(
            "memory",
            json!({"action": "add", "target": "memory", "content": "A staged fact."}),
        ))
        .await?;
        let write = self
            .scope
            .approvals()
            .await?
            .writes
            .pop()
            .ok_or_else(|| Error::conflict("nothing was staged"))?;
        require(
            json!(write.files).to_string().contains("A staged fact."),
            "the preview does not show the change",
        )?;
        require(is_untouched(), "MEMORY.md was changed with no approval")?;
        self.scope
            .decide(
                vec![ShownWrite {
                    id: write.id,
                    fingerprint: None,
                }],
                Verdict::Reject,
            )
            .await?;
        require(
            self.scope.approvals().await?.writes.is_empty(),
            "the rejected write still waits",
        )?;
        require(is_untouched(), "MEMORY.md was changed by a rejection")?;
        Ok("it was previewed and rejected, and MEMORY.md is as it was".to_owned())
    }

    async fn compression(&self) -> Result<String> {
        for turn in 1..=LONG_TURNS {
            self.say(&format!(
                "{} [[say Reply {turn}]]",
                "Words to summarise. ".repeat(400)
            ))
            .await?;
        }
        let before = self.chat.whole().await?;
        let report = self.chat.compress("").await?;
        let after = self.chat.whole().await?;
        let has_summary = after
            .messages
            .iter()
            .any(|message| message.notice == Some(Notice::Summary));
        require(
            has_summary,
            &format!("no summary was stored. Hermes said: {report}"),
        )?;
        require(
            spoken(&after) == spoken(&before),
            "messages were lost or doubled",
        )?;
        Ok(format!(
            "a summary was stored, and all {} messages are still shown once",
            spoken(&after).len()
        ))
    }

    async fn undo(&self) -> Result<String> {
        let before = self.chat.whole().await?;
        self.say("a mistake").await?;
        self.chat.undo(1).await?;
        require(
            spoken(&self.chat.whole().await?) == spoken(&before),
            "it did not take back exactly one turn",
        )?;
        self.say("go on").await?;
        let last = self
            .script
            .requests()
            .into_iter()
            .rfind(|request| request.is_turn());
        let context = last
            .map(|request| request.body["messages"].to_string())
            .unwrap_or_default();
        require(
            context.contains("go on") && !context.contains("a mistake"),
            "the model still sees the undone turn",
        )?;
        Ok("the turn is gone from the page and from the model's context".to_owned())
    }

    async fn say(&self, text: &str) -> Result<Transcript> {
        self.send(text).await?;
        self.finish().await
    }

    async fn send(&self, text: &str) -> Result<()> {
        let key = format!("{:x}", fastrand::u128(..));
        let conversation = Some(self.chat.id().clone());
        self.scope
            .submit(Submission {
                conversation,
                text: text.to_owned(),
                key,
                ..Default::default()
            })
            .await
            .map(drop)
    }

    /// Waits for the end of the turn, and fails if the turn did.
    async fn finish(&self) -> Result<Transcript> {
        let transcript = self.wait_until(|now| !now.running).await?;
        match transcript.messages.last() {
            Some(last) if matches!(last.notice, Some(Notice::Failure { .. })) => {
                Err(Error::unavailable(&last.text))
            }
            _ => Ok(transcript),
        }
    }

    async fn wait_until(&self, done: impl Fn(&Transcript) -> bool) -> Result<Transcript> {
        let deadline = tokio::time::Instant::now() + PATIENCE;
        loop {
            let transcript = self.chat.transcript(Window::Newest).await?;
            if done(&transcript) {
                return Ok(transcript);
            }
            if tokio::time::Instant::now() > deadline {
                self.chat.stop().await?;
                return Err(Error::unavailable(format!(
                    "the turn did not end within {} s",
                    PATIENCE.as_secs()
                )));
            }
            tokio::time::sleep(LOOK_INTERVAL).await;
        }
    }
}
