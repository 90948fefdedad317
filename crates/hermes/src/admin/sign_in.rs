//! Signing in to a provider or to an MCP server, through Hermes' own code for that.

use serde::Deserialize;
use serde_json::{Value, json};
use stoa_model::{ProfileName, Result, SignInState, SignInTarget};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines},
    process::{Child, ChildStdout},
};

use super::{Admin, result_of};
use crate::{errors, helper};

/// A helper that waits for a person. Dropping it ends the sign-in.
pub struct SignInHelper {
    profile: ProfileName,
    child: Child,
    output: Lines<BufReader<ChildStdout>>,
}

#[derive(Deserialize)]
struct Step {
    url: String,
    code: Option<String>,
}

impl Admin<'_> {
    pub async fn sign_in(&self, to: &SignInTarget) -> Result<SignInHelper> {
        let mut command = self.command("stoa_once").await?;
        let spawned = helper::spawn(command.arg("sign_in.run"));
        let mut child = spawned.map_err(|error| self.failed(error))?;
        let output = BufReader::new(child.stdout.take().expect("stdout is piped")).lines();
        // What Hermes logs there may hold a token.
        let mut unread = child.stderr.take().expect("stderr is piped");
        tokio::spawn(async move { tokio::io::copy(&mut unread, &mut tokio::io::sink()).await });
        let mut helper = SignInHelper {
            profile: self.home.name().clone(),
            child,
            output,
        };
        helper.enter(&json!(to).to_string()).await;
        Ok(helper)
    }

    pub async fn sign_out(&self, from: &SignInTarget) -> Result<()> {
        self.call("sign_in.sign_out", json!(from)).await
    }
}

impl SignInHelper {
    /// Gives it a line, such as the code that the person has pasted.
    pub async fn enter(&mut self, line: &str) {
        let input = self.child.stdin.as_mut().expect("stdin is piped");
        // The write fails only if it has ended, which `next` then says.
        input.write_all(format!("{line}\n").as_bytes()).await.ok();
    }

    /// Waits for its next step, or its end. No line is lost if this is dropped.
    pub async fn next(&mut self) -> SignInState {
        while let Ok(Some(line)) = self.output.next_line().await {
            let Ok(answer @ Value::Object(_)) = serde_json::from_str(&line) else {
                continue;
            };
            if let Ok(Step { url, code }) = Step::deserialize(&answer["step"]) {
                return SignInState::Waiting { url, code };
            }
            return match result_of(&self.profile, answer) {
                Ok(()) => SignInState::Done,
                Err(error) => SignInState::Failed(error.message.clone()),
            };
        }
        SignInState::Failed(errors::sign_in_ended().message.clone())
    }
}
