//! The versions of Hermes that `scripts/test` installs.

use std::{env, path::PathBuf};

use super::{Value, json, tool};

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Hermes {
    V19,
    V21,
    V22,
}

impl Hermes {
    /// The one that STOA_TEST_HERMES names, or else the newest.
    pub fn under_test() -> Self {
        let named = env::var("STOA_TEST_HERMES").unwrap_or(Self::V22.series().to_owned());
        let known = [Self::V19, Self::V21, Self::V22]
            .into_iter()
            .find(|hermes| hermes.series() == named);
        known.expect("STOA_TEST_HERMES is 0.19, 0.21 or 0.22")
    }

    pub fn series(self) -> &'static str {
        match self {
            Self::V19 => "0.19",
            Self::V21 => "0.21",
            Self::V22 => "0.22",
        }
    }

    pub fn venv(self) -> PathBuf {
        let installs = env::var("STOA_TEST_INSTALLS")
            .expect("scripts/test installs Hermes and sets STOA_TEST_INSTALLS");
        PathBuf::from(installs).join(format!("hermes-{}", self.series()))
    }

    /// Its Python, for a test that acts as another program.
    pub fn python(self) -> PathBuf {
        self.venv().join("bin/python")
    }

    /// What its installer puts on PATH.
    pub fn command(self) -> PathBuf {
        self.venv().join("user/.local/bin/hermes")
    }

    /// The directive that asks one question, in the form that this version's tool takes.
    pub fn clarify(self, question: &str, choices: &[&str]) -> String {
        let asked = json!({"question": question, "choices": choices});
        tool(
            "clarify",
            if self == Self::V19 {
                asked
            } else {
                json!({"questions": [asked]})
            },
        )
    }

    /// The arguments that rewrite one whole entry of the memory, in the form that this version's
    /// tool takes.
    pub fn rewrite_memory(self, old: &str, new: &str) -> Value {
        let action = if self == Self::V22 {
            "patch"
        } else {
            "replace"
        };
        json!({"action": action, "target": "memory", "old_text": old, "content": new})
    }

    pub fn search_path(self) -> String {
        format!(
            "{}:/usr/local/bin:/usr/bin:/bin",
            self.command().parent().unwrap().display()
        )
    }
}
