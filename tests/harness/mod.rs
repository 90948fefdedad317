//! A Stoa of a test's own: a temporary home with the profiles `default`, `a` and `b`.
//!
//! Each profile has its own scripted model, and its own marker in its key, its memory and its
//! workspace.

mod bot_api;
mod chat;
mod hermes;
mod member;
mod process;
mod profile;
mod push_service;
mod socket;

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    sync::Mutex,
    time::{Duration, Instant},
};

pub use bot_api::{BotApi, OWNER, Topic};
pub use chat::Chat;
pub use hermes::Hermes;
pub use member::{Member, cookie_of};
pub use process::{Process, signal};
pub use profile::Profile;
pub use push_service::PushService;
pub use serde_json::{Value, json};
pub use socket::Tab;
use stoa_script::{Script, home};

pub const TOKEN: &str = "test-token";
pub const PROFILES: [&str; 3] = ["default", "a", "b"];
/// Hermes' cache of its tools. A copy of it saves each new home a second.
const TOOL_LIST: &str = "cache/tool_discovery_cache.json";
const TIMEOUT: Duration = Duration::from_secs(90);

pub struct Stoa {
    process: Mutex<Option<Process>>,
    /// The Hermes for the next start.
    pub hermes: Hermes,
    /// Variables for the next start.
    pub env: Vec<(String, String)>,
    scripts: BTreeMap<&'static str, Script>,
    pub http: reqwest::Client,
    folder: tempfile::TempDir,
}

#[derive(Debug, PartialEq)]
pub struct Refusal {
    pub status: u16,
    pub message: String,
}

impl Refusal {
    #[track_caller]
    pub fn is(&self, status: u16, words: &str) {
        assert!(
            self.status == status && self.message.contains(words),
            "expected {status} with {words:?}, got {self:?}"
        );
    }
}

impl Stoa {
    pub async fn start() -> Self {
        Self::stopped().await.started()
    }

    /// Starts Stoa for a test of something that Hermes 0.19 does not have. `None` under 0.19.
    pub async fn from_0_21_on() -> Option<Self> {
        if Hermes::under_test() == Hermes::V19 {
            None
        } else {
            Some(Self::start().await)
        }
    }

    /// Starts Stoa with these settings laid over every profile's.
    pub async fn with(settings: Value) -> Self {
        let stoa = Self::stopped().await;
        for name in PROFILES {
            stoa.profile(name).configure(settings.clone());
        }
        stoa.started()
    }

    pub async fn stopped() -> Self {
        #[expect(deprecated, reason = "reqwest wants a provider even for plain HTTP")]
        drop(rustls::crypto::ring::default_provider().install_default());
        let http = reqwest::Client::builder()
            .no_proxy()
            .redirect(reqwest::redirect::Policy::none())
            .build()
            .unwrap();
        let keep = std::env::var_os("STOA_TEST_KEEP").is_some();
        let folder = tempfile::Builder::new()
            .prefix("stoa-test-")
            .disable_cleanup(keep)
            .tempdir()
            .unwrap();
        let mut stoa = Self {
            process: Mutex::default(),
            hermes: Hermes::under_test(),
            env: Vec::new(),
            scripts: BTreeMap::new(),
            http,
            folder,
        };
        for name in PROFILES {
            stoa.scripts.insert(name, Script::start().await.unwrap());
            let profile = stoa.profile(name);
            let marker = profile.marker();
            let workspace = profile.workspace();
            fs::create_dir_all(workspace.join("sub")).unwrap();
            fs::write(
                workspace.join("AGENTS.md"),
                format!("Rules of {marker}-agents."),
            )
            .unwrap();
            fs::write(workspace.join("note.txt"), format!("{marker}-note")).unwrap();
            home::furnish(
                &profile.home(),
                &home::config(
                    profile.script().base_url(),
                    &format!("{marker}-key"),
                    &workspace,
                ),
            )
            .unwrap();
            if let Ok(tools) =
                fs::read_to_string(stoa.hermes.venv().join("user/.hermes").join(TOOL_LIST))
            {
                profile.write(TOOL_LIST, &tools);
            }
            profile.write("memories/MEMORY.md", &format!("{marker}-memory"));
        }
        // As in the home that 0.22 was installed in.
        let packages = Hermes::V22.venv().join("user/.hermes/installs");
        std::os::unix::fs::symlink(packages, stoa.path("hermes/installs")).unwrap();
        stoa
    }

    pub fn with_env(mut self, name: &str, value: &str) -> Self {
        self.env.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn started(self) -> Self {
        self.restart();
        self
    }

    pub fn restart(&self) {
        self.start_under(&[]);
    }

    /// Starts Stoa as the argument of another command, such as a tracer.
    pub fn start_under(&self, wrapper: &[&str]) {
        self.stop();
        *self.process.lock().unwrap() = Some(Process::start(self.command(wrapper)));
    }

    pub fn stop(&self) {
        drop(self.process.lock().unwrap().take());
    }

    pub fn process<Found>(&self, act: impl FnOnce(&mut Process) -> Found) -> Found {
        act(self
            .process
            .lock()
            .unwrap()
            .as_mut()
            .expect("Stoa is running"))
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.folder.path().canonicalize().unwrap().join(relative)
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.path("stoa.log")).unwrap()
    }

    /// Stoa's own database.
    pub fn database(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.path("data/stoa.db")).unwrap()
    }

    pub fn url(&self, path: &str) -> String {
        self.process(|process| format!("{}{path}", process.url))
    }

    pub fn profile(&self, name: &'static str) -> Profile<'_> {
        Profile { stoa: self, name }
    }

    pub async fn try_call(&self, name: &str, request: Value) -> Result<Value, Refusal> {
        reply(
            self.http
                .post(self.url(&format!("/api/{name}")))
                .json(&request)
                .bearer_auth(TOKEN),
        )
        .await
    }

    pub async fn call(&self, name: &str, request: Value) -> Value {
        self.try_call(name, request)
            .await
            .unwrap_or_else(|refusal| panic!("{name}: {refusal:?}"))
    }

    pub async fn get(&self, path: &str) -> reqwest::Response {
        self.http
            .get(self.url(path))
            .bearer_auth(TOKEN)
            .send()
            .await
            .unwrap()
    }

    pub async fn post(&self, path: &str, body: impl Into<reqwest::Body>) -> Result<Value, Refusal> {
        reply(self.http.post(self.url(path)).body(body).bearer_auth(TOKEN)).await
    }
}

async fn reply(request: reqwest::RequestBuilder) -> Result<Value, Refusal> {
    let response = request.timeout(TIMEOUT).send().await.unwrap();
    let status = response.status().as_u16();
    let body = response.json::<Value>().await.unwrap();
    if status == 200 {
        return Ok(body);
    }
    assert!(body["code"].is_string(), "{body}");
    Err(Refusal {
        status,
        message: text(&body["message"]),
    })
}

/// Polls until the condition holds. At the timeout, it fails with what it last saw.
pub async fn until<Seen: std::fmt::Debug>(
    poll: impl AsyncFn() -> Seen,
    found: impl Fn(&Seen) -> bool,
) -> Seen {
    let start = Instant::now();
    loop {
        let seen = poll().await;
        if found(&seen) {
            return seen;
        }
        assert!(
            start.elapsed() < TIMEOUT,
            "gave up waiting, having last seen {seen:#?}"
        );
        tokio::time::sleep(Duration::from_millis(40)).await;
    }
}

pub fn text(value: &Value) -> String {
    value
        .as_str()
        .unwrap_or_else(|| panic!("{value} is not a string"))
        .to_owned()
}

/// One field of each object in a list.
pub fn each(list: &Value, field: &str) -> Vec<String> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| text(&item[field]))
        .collect()
}

/// The first column of a query's rows.
pub fn column(database: &rusqlite::Connection, query: &str) -> Vec<String> {
    let mut query = database.prepare(query).unwrap();
    let rows = query.query_map([], |row| row.get(0)).unwrap();
    rows.map(Result::unwrap).collect()
}

pub fn new_key() -> String {
    format!("{:x}", fastrand::u128(..))
}

pub fn tool(name: &str, arguments: Value) -> String {
    format!("[[tool {name} {arguments}]]")
}

/// An Ogg file in which the scripted speech service hears these words.
pub fn recording(words: &str) -> String {
    format!("OggS{}OpusHead<said>{words}</said>", "\0".repeat(24))
}

pub fn run(command: &str) -> String {
    tool("terminal", json!({"command": command}))
}

pub fn files_under(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path());
    let of = |path: PathBuf| {
        if path.is_dir() {
            files_under(&path)
        } else {
            [(path.clone(), fs::read(path).unwrap_or_default())].into()
        }
    };
    paths
        .filter(|path| !path.ends_with("hermes/installs"))
        .flat_map(of)
        .collect()
}

pub fn holds(bytes: &[u8], text: &str) -> bool {
    String::from_utf8_lossy(bytes).contains(text)
}

/// The one of a list whose `field` is `wanted`.
pub fn one_of(list: &Value, field: &str, wanted: &str) -> Value {
    let found = list
        .as_array()
        .unwrap()
        .iter()
        .find(|item| item[field] == wanted);
    found
        .unwrap_or_else(|| panic!("no {wanted} in {list}"))
        .clone()
}
