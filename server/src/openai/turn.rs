//! The work behind a chat completion or a response: a turn of the agent, or one plain answer.

use stoa_engine::{
    Chat, Scope,
    channels::api,
    conversation::{self, Answer, Follower, Progress},
};
use stoa_model::{Role, Usage};

use super::{ApiError, models, protocol::output::ApiErrorCode, request::Request};
use crate::errors;

const PLAIN_TOKENS: u32 = 4096;

pub struct Turn {
    pub scope: Scope<Chat>,
    pub request: Request,
    pub created: u64,
    /// The id of its session. A plain answer has none.
    session: Option<String>,
    source: Source,
}

enum Source {
    Agent(Box<Follower>),
    Plain(String),
}

impl Turn {
    pub async fn begin(scope: Scope<Chat>, request: Request) -> Result<Self, ApiError> {
        let created = stoa_hermes::now() as u64;
        let (session, source) = if request.model == Some(models::plain_id(&scope)) {
            (None, Source::Plain(plain_answer(&scope, &request).await?))
        } else {
            let follower = conversation::follow(&scope, &request.key);
            let session = request.session_after(&request.submit(&scope).await?);
            (Some(session), Source::Agent(follower.into()))
        };
        Ok(Self {
            scope,
            request,
            created,
            session,
            source,
        })
    }

    pub fn headers(&self) -> Vec<(&'static str, String)> {
        self.request.headers(self.session.clone())
    }

    pub fn model(&self) -> String {
        let requested = self.request.model.as_deref();
        requested.unwrap_or(models::id(&self.scope)).to_owned()
    }

    pub async fn next(&mut self) -> Result<Progress, ApiError> {
        Ok(match &mut self.source {
            Source::Agent(follower) => follower.next().await?,
            Source::Plain(text) => Progress::Over(Box::new(Answer {
                texts: vec![text.clone()],
                ..Answer::default()
            })),
        })
    }

    pub async fn answer(&mut self) -> Result<Answer, ApiError> {
        loop {
            if let Progress::Over(answer) = self.next().await? {
                return Ok(*answer);
            }
        }
    }

    /// Fails if the turn did. Otherwise it notes the history that the client may send next.
    /// `content` is the reply as the client now has it.
    pub async fn finish(&self, answer: &Answer, content: &str) -> Result<(), ApiError> {
        if let Some(failure) = failure_of(answer) {
            return Err(failure);
        }
        let request = &self.request;
        if request.session.is_none()
            && request.previous_response.is_none()
            && let Some(id) = &answer.conversation
        {
            let mut history = request.prompt.messages.clone();
            history.push((Role::Assistant, content.to_owned()));
            api::expect_history(&self.scope, &history, id.clone()).await?;
        }
        Ok(())
    }
}

/// A reply that was cut short is still a reply, though Hermes calls its turn failed.
pub fn failure_of(answer: &Answer) -> Option<ApiError> {
    let failure = answer.failure.as_ref().filter(|_| !answer.was_cut)?;
    if answer.was_reset {
        let error = errors::openai_session_was_reset(failure);
        return Some(ApiError::new(ApiErrorCode::ContextLengthExceeded, error));
    }
    Some(ApiError::agent_failed(failure.clone()))
}

pub fn usage_of(answer: &Answer) -> Usage {
    let footer = answer.footer.as_ref();
    footer.map(|footer| footer.usage).unwrap_or_default()
}

async fn plain_answer(scope: &Scope<Chat>, request: &Request) -> Result<String, ApiError> {
    let prompt = &request.prompt;
    if !prompt.files.is_empty() || request.previous_response.is_some() {
        return Err(errors::openai_plain_takes_text().into());
    }
    let input = prompt.after_history(prompt.new_text(scope).await?);
    let max_tokens = request.max_tokens.unwrap_or(PLAIN_TOKENS);
    Ok(api::plain_answer(scope, prompt.instructions(), input, max_tokens).await?)
}
