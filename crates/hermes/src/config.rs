//! Reads the parts of a profile's `config.yaml` that Stoa acts on.

mod keys;

use std::{
    collections::{BTreeMap, HashMap},
    fs,
    hash::{DefaultHasher, Hash, Hasher},
    io,
    path::{Path, PathBuf},
};

use serde_json::Value;
use serde_saphyr::options::DuplicateKeyPolicy;
use stoa_model::{ApprovalMode, Result, SpeechProviders, Subsystem};

use crate::{Home, env_file, errors};

const CWD_PLACEHOLDERS: [&str; 4] = ["", ".", "auto", "cwd"];

/// A profile's `config.yaml` and `.env`, as they were when read.
#[derive(Clone, Debug)]
pub struct Config {
    pub(crate) home: Home,
    yaml: Value,
    variables: HashMap<String, String>,
}

/// Where a conversation's tools work.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum WorkingDir {
    Local(String),
    /// A path that only the ssh, docker or other back end can judge.
    Remote(Option<String>),
}

impl WorkingDir {
    pub fn path(&self) -> Option<&str> {
        match self {
            Self::Local(path) => Some(path),
            Self::Remote(path) => path.as_deref(),
        }
    }
}

impl Config {
    pub fn read(home: &Home) -> Result<Self> {
        let path = home.path().join("config.yaml");
        let mut yaml = read_yaml(&path).map_err(|error| error.in_profile(home.name()))?;
        // The order of its keys means nothing, and Hermes changes it when it saves the file.
        yaml.sort_all_objects();
        Ok(Self {
            yaml,
            ..Self::of_variables(home)
        })
    }

    pub fn model(&self) -> Option<String> {
        let named = ["/model", "/model/default", "/model/model", "/model/name"]
            .iter()
            .find_map(|path| self.text(path));
        named
            .or_else(|| self.variable("HERMES_MODEL"))
            .or_else(|| self.variable("HERMES_INFERENCE_MODEL"))
    }

    pub fn provider(&self) -> String {
        self.text("/model/provider")
            .unwrap_or_else(|| "auto".to_owned())
    }

    /// Whether the agent's writes to a subsystem wait for approval.
    pub fn gate_is_on(&self, subsystem: Subsystem) -> bool {
        let value = &self.yaml[subsystem.as_str()]["write_approval"];
        let word = value.as_str().unwrap_or_default().trim().to_lowercase();
        *value == true || ["on", "true", "yes", "1", "approve", "enabled"].contains(&word.as_str())
    }

    /// `approvals.mode` and the variable that overrides it, read as Hermes reads them.
    pub fn approval_mode(&self) -> ApprovalMode {
        let yolo = self.variable("HERMES_YOLO_MODE").unwrap_or_default();
        let is_yolo = ["1", "true", "yes", "on"].contains(&yolo.trim().to_lowercase().as_str());
        let value = self.yaml["approvals"].get("mode");
        let word = self.text("/approvals/mode").unwrap_or_default();
        let word = word.trim().to_lowercase();
        if is_yolo || value == Some(&Value::Bool(false)) || word == "off" {
            ApprovalMode::Off
        } else if value.is_none() || word == "smart" {
            ApprovalMode::Smart
        } else {
            ApprovalMode::Manual
        }
    }

    pub(crate) fn limits_sessions(&self) -> bool {
        let is_set = |section: &Value| !section["max_concurrent_sessions"].is_null();
        is_set(&self.yaml) || is_set(&self.yaml["gateway"])
    }

    pub fn speech_providers(&self) -> SpeechProviders {
        let named = |section: &str| {
            let is_off = self.yaml[section]["enabled"] == false;
            let provider = self.text(&format!("/{section}/provider"));
            provider.filter(|name| !is_off && name != "none")
        };
        SpeechProviders {
            stt: named("stt"),
            tts: named("tts"),
        }
    }

    pub fn telegram_routes(&self) -> Vec<crate::ConfiguredRoute> {
        crate::routes::read(&self.yaml)
    }

    /// A hash of the settings that a worker reads. It leaves out `onboarding`, where Hermes itself
    /// notes what it has shown.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        for (section, value) in self.yaml.as_object().into_iter().flatten() {
            if section != "onboarding" {
                (section, value.to_string()).hash(&mut hasher);
            }
        }
        BTreeMap::from_iter(&self.variables).hash(&mut hasher);
        hasher.finish()
    }

    /// The variables that the user has told Hermes to pass on from its environment.
    pub(crate) fn passed_variables(&self) -> impl Iterator<Item = &str> {
        self.yaml["terminal"]["env_passthrough"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_str)
    }

    /// The profile's working directory: `terminal.cwd`, or else what Hermes' gateway would use. It
    /// is never the directory that Stoa runs in.
    pub fn working_dir(&self) -> Result<WorkingDir> {
        let set = [
            self.text("/terminal/cwd"),
            self.variable("TERMINAL_CWD"),
            self.variable("MESSAGING_CWD"),
        ];
        let path = set
            .into_iter()
            .flatten()
            .find(|path| !CWD_PLACEHOLDERS.contains(&path.as_str()));
        if self.is_remote() {
            return Ok(WorkingDir::Remote(path));
        }
        let path = path.unwrap_or_else(user_home);
        match existing_dir(&path, &user_home()) {
            Some(dir) => Ok(WorkingDir::Local(dir)),
            None => Err(errors::configured_cwd_missing(path).in_profile(self.home.name())),
        }
    }

    /// A directory chosen for one conversation. A relative path starts from the profile's.
    pub fn working_dir_at(&self, path: &str) -> Result<WorkingDir> {
        if self.is_remote() {
            return Ok(WorkingDir::Remote(Some(path.to_owned())));
        }
        let base = match self.working_dir() {
            Ok(WorkingDir::Local(dir)) => dir,
            _ => user_home(),
        };
        match existing_dir(path, &base) {
            Some(dir) => Ok(WorkingDir::Local(dir)),
            None => Err(errors::chosen_cwd_missing(path)),
        }
    }

    /// Reads `.env` alone, for a home whose `config.yaml` cannot be read.
    pub(crate) fn of_variables(home: &Home) -> Self {
        Self {
            home: home.clone(),
            yaml: Value::Null,
            variables: env_file::read(home),
        }
    }

    fn is_remote(&self) -> bool {
        let backend = self
            .text("/terminal/backend")
            .or_else(|| self.variable("TERMINAL_ENV"));
        backend.is_some_and(|backend| !backend.eq_ignore_ascii_case("local"))
    }

    /// The setting at a JSON pointer, with its variables filled in. `None` if it is empty.
    fn text(&self, pointer: &str) -> Option<String> {
        let mut text = self
            .yaml
            .pointer(pointer)?
            .as_str()?
            .trim()
            .replace("${HOME}", &user_home());
        for (name, value) in &self.variables {
            text = text.replace(&format!("${{{name}}}"), value);
        }
        if text.is_empty() {
            return None;
        }
        Some(text)
    }

    pub(crate) fn variable(&self, name: &str) -> Option<String> {
        self.variables
            .get(name)
            .filter(|value| !value.is_empty())
            .cloned()
    }
}

/// Reads a `config.yaml`. A missing file counts as an empty one.
fn read_yaml(path: &Path) -> Result<Value> {
    let text = match fs::read_to_string(path) {
        Ok(text) => text,
        Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
        Err(error) => return Err(errors::config_unreadable(path.display(), error)),
    };
    let options = serde_saphyr::options! {
        // Up to 0.21 the last of two equal keys wins; a later worker refuses them itself.
        duplicate_keys: DuplicateKeyPolicy::LastWins,
        // A snippet could show a key that stands in the file.
        with_snippet: false,
    };
    match serde_saphyr::from_str_with_options(text.trim_start_matches('\u{feff}'), options) {
        Ok(yaml @ (Value::Object(_) | Value::Null)) => Ok(yaml),
        Ok(_) => Err(errors::config_not_a_mapping(path.display())),
        Err(error) => Err(errors::config_unreadable(path.display(), error)),
    }
}

fn user_home() -> String {
    std::env::home_dir().map_or_else(|| "/".to_owned(), |home| home.display().to_string())
}

/// Resolves a path from `base`, if it leads to a directory.
fn existing_dir(path: &str, base: &str) -> Option<String> {
    let path = Path::new(base).join(crate::expand_home(Path::new(path)));
    if !path.is_dir() {
        return None;
    }
    let normalized: PathBuf = path.components().collect();
    Some(normalized.display().to_string())
}

#[cfg(test)]
mod tests {
    use stoa_model::ProfileName;

    use super::*;
    use crate::Root;

    pub(super) fn config(yaml: &str, env: &str) -> Result<Config> {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("config.yaml"), yaml).unwrap();
        fs::write(folder.path().join(".env"), env).unwrap();
        Config::read(
            &Root::new(folder.path().to_owned())
                .resolve(&ProfileName::of_root())
                .unwrap(),
        )
    }

    #[test]
    fn a_config_reads_the_same_however_it_was_saved() {
        for yaml in [
            "model: m\nterminal:\n  cwd: /usr\n",
            "\u{feff}model:\r\n  default: m\r\n\r\nterminal:\r\n  cwd: \"/usr/\" # note\r\n",
            "---\nmodel: x\nmodel: m\nbase: &base {cwd: /usr}\nterminal:\n  <<: *base\n",
            "model: {default: '${NAME}'}\nterminal: {cwd: '${PLACE}'}\nports: {80: web, off: no}",
        ] {
            let config = config(
                yaml,
                "\u{feff}export NAME='m'\r\n\r\n# note\rPLACE = /usr # note\r\n",
            )
            .unwrap();
            assert_eq!(config.model(), Some("m".into()));
            assert_eq!(config.working_dir(), Ok(WorkingDir::Local("/usr".into())));
        }
    }

    #[test]
    fn the_approval_mode_is_the_one_in_force() {
        for (yaml, variables, mode) in [
            ("", "", ApprovalMode::Smart),
            ("approvals: {mode: off}", "", ApprovalMode::Off),
            ("approvals: {mode: ' OFF'}", "", ApprovalMode::Off),
            ("approvals: {mode: }", "", ApprovalMode::Manual),
            ("approvals: {mode: auto}", "", ApprovalMode::Manual),
            (
                "approvals: {mode: manual}",
                "HERMES_YOLO_MODE=1",
                ApprovalMode::Off,
            ),
        ] {
            assert_eq!(
                config(yaml, variables).unwrap().approval_mode(),
                mode,
                "{yaml}"
            );
        }
    }

    #[test]
    fn an_unset_directory_is_the_users_home() {
        for yaml in [
            "",
            "# nothing\n",
            "terminal:\n",
            "terminal: {cwd: .}",
            "terminal: {cwd: auto}",
            "terminal: {cwd: '~'}",
        ] {
            assert_eq!(
                config(yaml, "").unwrap().working_dir(),
                Ok(WorkingDir::Local(user_home())),
                "{yaml}"
            );
        }
    }

    #[test]
    fn a_remote_directory_is_passed_on_untouched() {
        let config = config("terminal: {backend: ssh, cwd: ~/not/here}", "").unwrap();
        assert_eq!(
            config.working_dir(),
            Ok(WorkingDir::Remote(Some("~/not/here".into())))
        );
    }

    #[test]
    fn a_broken_config_gives_its_line_and_none_of_its_text() {
        let message = config("model:\n  api_key: sk-secret\n bad: [\n", "")
            .unwrap_err()
            .message;
        assert!(
            message.contains("line 3") && !message.contains("sk-secret"),
            "{message}"
        );
    }
}
