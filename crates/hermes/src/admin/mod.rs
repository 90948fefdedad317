//! Looks after a home through a short-lived helper process, which runs Hermes' own code.
//!
//! It needs no worker, and works when the profile's config is broken.

mod install;
mod jobs;
mod marks;
mod previews;
mod profiles;
mod reader;
mod settings;
mod sign_in;
mod tools;

use std::{fmt::Display, process::Output};

pub use install::Examined;
pub use previews::{Preview, Previews};
pub use profiles::Described;
pub(crate) use reader::Readers;
use serde::de::DeserializeOwned;
use serde_json::Value;
pub use sign_in::SignInHelper;
use stoa_model::{Error, ProfileName, Result};
use tokio::{io::AsyncWriteExt, process::Command};

use crate::{
    Config, Home, Runtime, WorkingDir, errors,
    helper::{self, HelperKind},
    last_line,
};

/// Calls the functions of `python/stoa_admin` in one home.
pub struct Admin<'a> {
    runtime: &'a Runtime,
    home: Home,
    config: Option<Config>,
}

impl<'a> Admin<'a> {
    /// Makes an admin for `home`. To act on profiles as a whole, pass the Hermes home itself.
    pub fn new(runtime: &'a Runtime, home: Home, config: Option<Config>) -> Self {
        Self {
            runtime,
            home,
            config,
        }
    }

    /// Calls a function that is soon done.
    async fn call<Reply: DeserializeOwned>(&self, function: &str, request: Value) -> Result<Reply> {
        self.call_as(HelperKind::Quick, function, request).await
    }

    /// Calls a function in a new helper process, within the limits of its kind.
    async fn call_as<Reply: DeserializeOwned>(
        &self,
        kind: HelperKind,
        function: &str,
        request: Value,
    ) -> Result<Reply> {
        let work = Box::pin(self.run_helper(function, request));
        match self.runtime.helpers.run(kind, work).await {
            Ok(output) => self.read_reply(&output?),
            Err(error) => {
                tracing::warn!(profile = %self.home.name(), function, "{error}");
                Err(error.in_profile(self.home.name()))
            }
        }
    }

    /// The command that runs one of Stoa's modules in the profile's working directory.
    async fn command(&self, module: &str) -> Result<Command> {
        let mut command = self
            .runtime
            .command(module, &self.home, self.config.as_ref())
            .await?;
        if let Some(Ok(WorkingDir::Local(cwd))) = self.config.as_ref().map(Config::working_dir) {
            command.env("TERMINAL_CWD", &cwd).current_dir(cwd);
        }
        Ok(command)
    }

    /// Runs a helper to its end. The request goes by standard input, since it may hold a key.
    async fn run_helper(&self, function: &str, request: Value) -> Result<Output> {
        let mut command = self.command("stoa_once").await?;
        command.arg(function);
        let mut child = helper::spawn(&mut command).map_err(|error| self.failed(error))?;
        let mut input = child.stdin.take().expect("stdin is piped");
        // The write fails only if the helper has ended, and then its standard error says why.
        input.write_all(request.to_string().as_bytes()).await.ok();
        drop(input);
        child
            .wait_with_output()
            .await
            .map_err(|error| self.failed(error))
    }

    /// Reads the last line that a helper printed, which holds a result or an error.
    fn read_reply<Reply: DeserializeOwned>(&self, output: &Output) -> Result<Reply> {
        let line = last_line(&output.stdout).unwrap_or_default();
        let Ok(answer) = serde_json::from_str(&line) else {
            return Err(self.failed(last_line(&output.stderr).unwrap_or_default()));
        };
        self.result_of(answer)
    }

    fn result_of<Reply: DeserializeOwned>(&self, answer: Value) -> Result<Reply> {
        result_of(self.home.name(), answer)
    }

    fn failed(&self, cause: impl Display) -> Error {
        errors::helper_failed(cause).in_profile(self.home.name())
    }
}

/// The result or the refusal in a helper's answer.
fn result_of<Reply: DeserializeOwned>(profile: &ProfileName, mut answer: Value) -> Result<Reply> {
    let failed = |error| errors::helper_failed(error).in_profile(profile);
    if let Some(result) = answer.get_mut("result") {
        return serde_json::from_value(result.take()).map_err(failed);
    }
    let refusal: Error = serde_json::from_value(answer).map_err(failed)?;
    Err(refusal)
}
