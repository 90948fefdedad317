//! Signing a profile in to a provider or to an MCP server. It has one sign-in going on at a time.

use std::time::Duration;

use stoa_hermes::admin::SignInHelper;
use stoa_i18n::phrase;
use stoa_model::{Result, SignIn, SignInState, SignInTarget, Topic};
use tokio::sync::{mpsc, watch};

use crate::{
    profile::Profile,
    scope::{Manage, Scope},
};

const TIME_LIMIT: Duration = Duration::from_secs(15 * 60);
const MAX_PASTED_BYTES: usize = 8192;

/// A sign-in as the profile remembers it. Dropping it ends its helper.
pub(crate) struct Attempt {
    to: SignInTarget,
    state: watch::Receiver<SignInState>,
    pasted: mpsc::UnboundedSender<String>,
}

/// Begins a sign-in, in place of any other. Returns once the person has something to do.
pub async fn begin(scope: &Scope<Manage>, to: SignInTarget) -> Result<SignIn> {
    let helper = scope.admin().await?.sign_in(&to).await?;
    let (progress, state) = watch::channel(SignInState::Working);
    let (pasted, pastes) = mpsc::unbounded_channel();
    let attempt = Attempt {
        to: to.clone(),
        state: state.clone(),
        pasted,
    };
    *scope.memory.sign_in.lock() = Some(attempt);
    let entry = phrase!("Began a sign-in to {name}", name = name_of(&to));
    scope.audit(entry).await;
    tokio::spawn(follow(scope.profile().clone(), helper, progress, pastes));
    next_step(to, state).await
}

/// The sign-in that is going on, or the last one to end.
pub fn current(scope: &Scope<Manage>) -> Option<SignIn> {
    let attempt = scope.memory.sign_in.lock();
    attempt.as_ref().map(|attempt| SignIn {
        to: attempt.to.clone(),
        state: attempt.state.borrow().clone(),
    })
}

/// Hands over the code or the address that the person was given, and waits for what comes of it.
pub async fn paste(scope: &Scope<Manage>, code: &str) -> Result<SignIn> {
    let code: String = code.split_whitespace().collect();
    if code.is_empty() || code.len() > MAX_PASTED_BYTES {
        return Err(errors::sign_in_code_unusable());
    }
    let (to, mut state) = {
        let attempt = scope.memory.sign_in.lock();
        let takes_code = |attempt: &&Attempt| {
            matches!(
                *attempt.state.borrow(),
                SignInState::Waiting { code: None, .. }
            )
        };
        let attempt = attempt.as_ref().filter(takes_code);
        let attempt = attempt.ok_or_else(errors::no_sign_in_waits)?;
        // A server's sign-in goes on waiting after anything else, and reads no second line.
        let is_answer = code.contains("code=") || code.contains("error=");
        if matches!(attempt.to, SignInTarget::McpServer(_)) && !is_answer {
            return Err(errors::sign_in_needs_address());
        }
        let mut state = attempt.state.clone();
        state.mark_unchanged();
        attempt
            .pasted
            .send(code)
            .map_err(|_| errors::no_sign_in_waits())?;
        (attempt.to.clone(), state)
    };
    state
        .changed()
        .await
        .map_err(|_| errors::no_sign_in_waits())?;
    next_step(to, state).await
}

/// Ends the sign-in that is going on, or forgets the last one.
pub fn cancel(scope: &Scope<Manage>) {
    scope.memory.sign_in.lock().take();
    scope.announce(Topic::Profile);
}

pub async fn sign_out(scope: &Scope<Manage>, from: &SignInTarget) -> Result<()> {
    scope.admin().await?.sign_out(from).await?;
    scope.memory.supervisor.replace_when_idle().await;
    cancel(scope);
    let entry = phrase!("Signed out of {name}", name = name_of(from));
    scope.audit(entry).await;
    Ok(())
}

fn name_of(target: &SignInTarget) -> &str {
    let (SignInTarget::Provider(name) | SignInTarget::McpServer(name)) = target;
    name
}

async fn next_step(to: SignInTarget, mut state: watch::Receiver<SignInState>) -> Result<SignIn> {
    let step = state.wait_for(|state| *state != SignInState::Working).await;
    let state = step.map_err(|_| errors::no_sign_in_waits())?.clone();
    Ok(SignIn { to, state })
}

/// Passes the helper's steps on, and the person's codes to it, until either ends.
async fn follow(
    profile: Profile,
    mut helper: SignInHelper,
    progress: watch::Sender<SignInState>,
    mut pastes: mpsc::UnboundedReceiver<String>,
) {
    let deadline = tokio::time::Instant::now() + TIME_LIMIT;
    loop {
        let state = tokio::select! {
            state = helper.next() => state,
            () = tokio::time::sleep_until(deadline) => {
                SignInState::Failed(errors::sign_in_expired().message.clone())
            }
            code = pastes.recv() => {
                let Some(code) = code else { return };
                helper.enter(&code).await;
                SignInState::Working
            }
        };
        let has_ended = matches!(state, SignInState::Done | SignInState::Failed(_));
        if state == SignInState::Done {
            profile.memory.supervisor.replace_when_idle().await;
        }
        progress.send_replace(state);
        profile.announce(Topic::Profile);
        if has_ended {
            return;
        }
    }
}

mod errors {
    stoa_model::errors! {
        Invalid sign_in_code_unusable() = "Paste the code that the other site gave you.";
        Invalid sign_in_needs_address() = "Paste the whole address of the page that you were \
            sent to. It has code= in it.";
        Conflict no_sign_in_waits() = "That sign-in has been cancelled, or has ended. Begin again.";
        Conflict sign_in_expired() = "The sign-in was not finished within 15 minutes. Begin again.";
    }
}
