//! Looks after a home through a short-lived process of Hermes' own, which needs no worker and no sound config.

mod install;
mod jobs;
mod marks;
mod profiles;
mod settings;

use std::process::Stdio;

pub use install::Examined;
pub use profiles::Described;
use serde::de::DeserializeOwned;
use serde_json::Value;
use stoa_model::{Error, ErrorCode, Result};
use tokio::io::AsyncWriteExt;

use crate::{Config, Home, Runtime, WorkingDir};

pub struct Admin<'a> {
    runtime: &'a Runtime,
    home: Home,
    config: Option<Config>,
}

impl<'a> Admin<'a> {
    /// What concerns profiles as a whole needs the Hermes home itself as `home`.
    pub fn new(runtime: &'a Runtime, home: Home, config: Option<Config>) -> Self {
        Self {
            runtime,
            home,
            config,
        }
    }

    /// The request goes by standard input, since it may hold a key.
    async fn ask<Reply: DeserializeOwned>(&self, function: &str, request: Value) -> Result<Reply> {
        let failed = |cause: &dyn std::fmt::Display| {
            self.home
                .error(ErrorCode::Unavailable, format!("Hermes failed: {cause}"))
        };
        let mut command = self
            .runtime
            .command("stoa_once", &self.home, self.config.as_ref())
            .await?;
        if let Some(Ok(WorkingDir::Local(cwd))) = self.config.as_ref().map(Config::working_dir) {
            command.env("TERMINAL_CWD", &cwd).current_dir(cwd);
        }
        command
            .arg(function)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn().map_err(|error| failed(&error))?;
        let mut input = child.stdin.take().expect("stdin is piped");
        // If it has ended already, its last words say why.
        drop(input.write_all(request.to_string().as_bytes()).await);
        drop(input);
        let output = child
            .wait_with_output()
            .await
            .map_err(|error| failed(&error))?;
        let last_line = |bytes: &[u8]| {
            String::from_utf8_lossy(bytes)
                .trim()
                .lines()
                .last()
                .unwrap_or_default()
                .to_owned()
        };
        let mut answer: Value = serde_json::from_str(&last_line(&output.stdout))
            .map_err(|_| failed(&last_line(&output.stderr)))?;
        match answer.get_mut("result") {
            Some(result) => serde_json::from_value(result.take()).map_err(|error| failed(&error)),
            None => {
                Err(serde_json::from_value::<Error>(answer).unwrap_or_else(|error| failed(&error)))
            }
        }
    }
}
