//! One profile, through the API and on disk.

use std::{collections::BTreeMap, fs, path::PathBuf, process::Command};

use stoa_script::{Recorded, Script};

use super::*;

#[derive(Clone, Copy)]
pub struct Profile<'stoa> {
    pub stoa: &'stoa Stoa,
    pub name: &'static str,
}

impl<'stoa> Profile<'stoa> {
    pub fn marker(self) -> String {
        format!("marker-of-{}", self.name)
    }

    pub fn home(self) -> PathBuf {
        match self.name {
            "default" => self.stoa.path("hermes"),
            name => self.stoa.path(&format!("hermes/profiles/{name}")),
        }
    }

    pub fn workspace(self) -> PathBuf {
        self.stoa.path(&format!("workspace-{}", self.name))
    }

    pub fn script(self) -> &'stoa Script {
        &self.stoa.scripts[self.name]
    }

    /// What its model was asked for a reply, leaving out titles and summaries.
    pub fn turns(self) -> Vec<Recorded> {
        self.script()
            .requests()
            .into_iter()
            .filter(Recorded::is_turn)
            .collect()
    }

    /// All that the model was last given.
    pub fn last_context(self) -> String {
        self.turns().last().expect("the model was asked").body["messages"].to_string()
    }

    pub fn read(self, file: &str) -> String {
        fs::read_to_string(self.home().join(file)).unwrap_or_default()
    }

    pub fn write(self, file: &str, text: &str) {
        let path = self.home().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// For a profile that the test has made through Stoa, which lacks the caches that keep Hermes
    /// on loopback.
    pub fn keep_offline(self) {
        let caches = [
            ".update_check",
            "models_dev_cache.json",
            "cache/openrouter_model_metadata.json",
        ];
        for cache in caches {
            self.write(cache, &self.stoa.profile("b").read(cache));
        }
    }

    pub fn configure(self, settings: Value) {
        fn lay_over(base: &mut Value, over: Value) {
            match over {
                Value::Object(fields) => {
                    for (name, value) in fields {
                        lay_over(&mut base[name], value);
                    }
                }
                value => *base = value,
            }
        }
        let mut config = serde_json::from_str(&self.read("config.yaml")).unwrap();
        lay_over(&mut config, settings);
        self.write("config.yaml", &format!("{config:#}"));
    }

    /// Its home and its workspace. A reader of a database touches its shared-memory file, and may
    /// make an empty log.
    pub fn files(self) -> BTreeMap<PathBuf, Vec<u8>> {
        let mut files: BTreeMap<_, _> = files_under(&self.home())
            .into_iter()
            .chain(files_under(&self.workspace()))
            .collect();
        let scratch = |path: &PathBuf, bytes: &[u8]| {
            path.ends_with("state.db-shm") || path.ends_with("state.db-wal") && bytes.is_empty()
        };
        files.retain(|path, bytes| {
            !path.starts_with(self.home().join("profiles")) && !scratch(path, bytes)
        });
        files
    }

    /// Runs Python in this profile as another program would, with Hermes' database open as `db`.
    pub fn hermes(self, code: &str) -> String {
        let code = format!(
            "import json, time\nfrom hermes_state import SessionDB\ndb = SessionDB()\n{code}\n\
             db.close()"
        );
        let mut input = tempfile::NamedTempFile::new().unwrap();
        std::io::Write::write_all(&mut input, code.as_bytes()).unwrap();
        let output = Command::new(self.stoa.hermes.python())
            .stdin(input.reopen().unwrap())
            .env("HERMES_HOME", self.home())
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    /// A conversation as Hermes' terminal stores it, with the user and the agent speaking in turn.
    pub fn stored(self, id: &str, said: &[&str]) -> Chat<'stoa> {
        self.hermes(&format!(
            "db.create_session({id:?}, source='cli')\n\
             for n, text in enumerate({}): db.append_message({id:?}, ['user', 'assistant'][n % 2], \
             text)",
            json!(said)
        ));
        self.chat(id)
    }

    /// A stored conversation that is long enough for `/compress` to ask the model for a summary.
    pub fn stored_long(self, id: &str) -> Chat<'stoa> {
        let answer = "and so on ".repeat(400);
        self.stored(id, &["go on", answer.trim()].repeat(20))
    }

    /// Waits until the model has been asked for a summary that it will never give.
    pub async fn until_summary_stalls(self) {
        let stalls = |request: &Recorded| {
            !request.is_turn() && request.body.to_string().contains("[[stall-summary]]")
        };
        let has_stalled = async || self.script().requests().iter().any(stalls);
        until(has_stalled, |stalled| *stalled).await;
    }

    /// Waits until its workspace has this file.
    pub async fn until_file(self, file: &str) {
        let exists = async || self.workspace().join(file).exists();
        until(exists, |exists| *exists).await;
    }

    /// Makes every conversation a year old and ended, and runs the sweep that Hermes' terminal runs
    /// at its start.
    pub fn prune_everything(self) {
        let age =
            "UPDATE sessions SET started_at = started_at - 32e6, ended_at = started_at - 31e6, \
             last_activity_at = NULL;
                   UPDATE messages SET timestamp = timestamp - 32e6";
        self.hermes(&format!(
            "for statement in {age:?}.split(';'): db._execute_write(lambda sql: \
             sql.execute(statement))\n\
             db.maybe_auto_prune_and_vacuum(retention_days=90, min_interval_hours=0, vacuum=False)"
        ));
    }

    pub fn database(self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.home().join("state.db")).unwrap()
    }

    pub fn column(self, query: &str) -> Vec<String> {
        column(&self.database(), query)
    }

    /// Every process that has this home, which is its worker and all that the worker has started.
    pub fn processes(self) -> Vec<i32> {
        let has_home = |pid: &i32| {
            let environment = fs::read(format!("/proc/{pid}/environ")).unwrap_or_default();
            holds(&environment, "STOA_WORKER=")
                && holds(
                    &environment,
                    &format!("HERMES_HOME={}\0", self.home().display()),
                )
        };
        let pids = fs::read_dir("/proc")
            .unwrap()
            .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
        pids.filter(has_home).collect()
    }

    pub fn worker(self) -> i32 {
        let workers = self.stoa.process(|process| process.workers());
        self.processes()
            .into_iter()
            .find(|pid| workers.contains(pid))
            .expect("the profile has a worker")
    }

    pub async fn try_call(self, name: &str, mut request: Value) -> Result<Value, Refusal> {
        request["profile"] = json!(self.name);
        self.stoa.try_call(name, request).await
    }

    pub async fn call(self, name: &str, request: Value) -> Value {
        self.try_call(name, request)
            .await
            .unwrap_or_else(|refusal| panic!("{name}: {refusal:?}"))
    }

    pub fn chat(self, id: &str) -> Chat<'stoa> {
        Chat {
            profile: self,
            id: id.to_owned(),
        }
    }

    /// Starts a conversation, and does not wait for the reply.
    pub async fn send(self, words: &str) -> Chat<'stoa> {
        self.chat(&text(&self.submit(words).await["conversation"]))
    }

    pub async fn say(self, words: &str) -> Chat<'stoa> {
        let chat = self.send(words).await;
        chat.idle().await;
        chat
    }

    /// A slash command with no conversation open.
    pub async fn command(self, line: &str) -> String {
        text(&self.submit(line).await["output"])
    }

    async fn submit(self, words: &str) -> Value {
        let request = json!({"conversation": null, "text": words, "key": new_key()});
        self.call("submit", request).await
    }

    pub async fn listed(self) -> Vec<String> {
        let request = json!({"limit": 1000});
        let listing = self.call("list_conversations", request).await;
        each(&listing["items"], "id")
    }

    pub async fn found(self, query: &str) -> Vec<String> {
        let request = json!({"profiles": [self.name], "query": query});
        let found = self.stoa.call("search", request).await;
        each(&found["hits"], "conversation")
    }

    /// What has happened in it, the newest first, once that is at least this many items.
    pub async fn activity(self, count: usize) -> Value {
        let request = json!({"profiles": [self.name]});
        let items = async || self.stoa.call("read_activity", request.clone()).await["items"].take();
        until(items, |items| items.as_array().unwrap().len() >= count).await
    }

    pub async fn inbox(self) -> Value {
        self.stoa
            .call("read_inbox", json!({"profiles": [self.name]}))
            .await[0]
            .take()
    }

    /// Adds lines to its `.env`.
    pub fn set_variables(self, lines: &str) {
        self.write(".env", &format!("{}{lines}\n", self.read(".env")));
    }

    pub async fn save(self, edit: Value) {
        self.call("save_settings", json!({"edit": edit})).await;
    }

    /// Has its own scripted service transcribe and speak, with a key of its own.
    pub fn set_up_speech(self) {
        let key = format!("{}-speech-key", self.marker());
        let service = json!({"base_url": self.script().base_url(), "api_key": key});
        let section = json!({"provider": "openai", "openai": service});
        self.configure(json!({"stt": section, "tts": section}));
        self.set_variables(&format!("VOICE_TOOLS_OPENAI_KEY={key}\n"));
    }

    /// Its config, which must still be JSON.
    pub fn config(self) -> Value {
        serde_json::from_str(&self.read("config.yaml")).unwrap()
    }
}
