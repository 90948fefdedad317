//! The requests that a session has open, as asks. A request with several questions is asked one question at a time.

use std::{collections::VecDeque, sync::atomic::Ordering};

use serde_json::Value;
use stoa_model::{Ask, Question, Result};

use super::{Session, SessionEvent, errors};
use crate::{
    hidden::reveal,
    now,
    protocol::{
        Frame,
        events::Cancel,
        extensions::AnswerSeconds,
        methods::{Approve, LockAnswer},
        requests::{ClarifyQuestion, Request, SingleAnswer, TypedValue},
    },
};

/// Stands for no limit, since every ask has an expiry.
const A_YEAR: f64 = 365.0 * 86_400.0;

/// An answer to an approval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ApprovalChoice {
    Once,
    Session,
    Always,
    Deny,
    /// One that a newer Hermes offers.
    Unknown,
}

impl ApprovalChoice {
    pub fn parse(choice: &str) -> Self {
        match choice {
            "once" => Self::Once,
            "session" => Self::Session,
            "always" => Self::Always,
            "deny" => Self::Deny,
            _ => Self::Unknown,
        }
    }

    /// Whether Hermes may write it to the profile's settings.
    pub fn outlasts_conversation(self) -> bool {
        matches!(self, Self::Always | Self::Unknown)
    }
}

#[derive(Default)]
pub(super) struct OpenAsks {
    pub seconds: AnswerSeconds,
    requests: Vec<OpenRequest>,
}

struct OpenRequest {
    id: Value,
    /// The first is the one that is shown.
    asks: VecDeque<(Ask, Reply)>,
}

/// How an answer gets to Hermes.
#[derive(Clone)]
enum Reply {
    Approval { approval_id: String },
    Question { question_id: String },
    SingleQuestion,
    TypedValue,
}

impl OpenAsks {
    /// Returns the first ask, or `None` for a request that asks nothing.
    ///
    /// Hidden characters in what is to be allowed are spelled out here, for every channel at once.
    pub fn open(&mut self, id: &Value, request: Request) -> Option<Ask> {
        let (seconds, questions) = match request {
            Request::Approval(approval) => {
                let offered = !approval.choices.is_empty();
                let choices = if offered {
                    approval.choices
                } else {
                    vec!["once".to_owned(), "deny".to_owned()]
                };
                let question = Question::Approval {
                    command: reveal(&approval.command),
                    reason: reveal(&approval.description),
                    choices,
                };
                (
                    self.seconds.approval,
                    vec![(
                        question,
                        Reply::Approval {
                            approval_id: approval.request_id,
                        },
                    )],
                )
            }
            Request::Clarify(clarify) if clarify.questions.is_empty() => (
                self.seconds.clarify,
                questions(Vec::from_iter(clarify.single)),
            ),
            Request::Clarify(clarify) => (self.seconds.clarify, questions(clarify.questions)),
            Request::Sudo => (self.seconds.sudo, vec![(Question::Sudo, Reply::TypedValue)]),
            Request::Secret(secret) => {
                let question = Question::Secret {
                    prompt: reveal(&secret.prompt),
                    variable: reveal(&secret.env_var),
                };
                (self.seconds.secret, vec![(question, Reply::TypedValue)])
            }
        };
        let expires_at = now() + if seconds > 0.0 { seconds } else { A_YEAR };
        let name = text_id(id);
        let ask = |(index, (question, reply))| {
            (
                Ask {
                    id: format!("{name}-{index}"),
                    expires_at,
                    question,
                },
                reply,
            )
        };
        let asks: VecDeque<_> = questions.into_iter().enumerate().map(ask).collect();
        let first = asks.front()?.0.clone();
        self.requests.push(OpenRequest {
            id: id.clone(),
            asks,
        });
        Some(first)
    }

    pub fn cancel(&mut self, cancel: &Cancel) -> Option<SessionEvent> {
        let index = self
            .requests
            .iter()
            .position(|request| text_id(&request.id) == cancel.id)?;
        let (ask, _) = self.requests.remove(index).asks.pop_front()?;
        Some(SessionEvent::AskClosed {
            id: ask.id,
            expired: cancel.reason == "timeout",
        })
    }

    /// Takes an ask that is being answered. Returns its request's id, how to answer, and the ask that follows it.
    fn take(&mut self, ask: &Ask) -> Option<(Value, Reply, Option<Ask>)> {
        let is_shown = |request: &OpenRequest| {
            request
                .asks
                .front()
                .is_some_and(|(shown, _)| shown.id == ask.id)
        };
        let request = self.requests.iter_mut().find(|request| is_shown(request))?;
        let (_, reply) = request.asks.pop_front()?;
        let taken = (
            request.id.clone(),
            reply,
            request.asks.front().map(|(next, _)| next.clone()),
        );
        self.requests.retain(|request| !request.asks.is_empty());
        Some(taken)
    }
}

fn text_id(id: &Value) -> String {
    id.as_str().map_or_else(|| id.to_string(), str::to_owned)
}

fn questions(asked: Vec<ClarifyQuestion>) -> Vec<(Question, Reply)> {
    let count = asked.len();
    let question = |(index, asked): (usize, ClarifyQuestion)| {
        let choices = asked.choices.unwrap_or_default();
        let multiple = asked.multi_select == Some(true) && !choices.is_empty();
        let step = (count > 1).then_some((index + 1, count));
        let reply = asked
            .qid
            .map_or(Reply::SingleQuestion, |question_id| Reply::Question {
                question_id,
            });
        (
            Question::Clarify {
                text: asked.question,
                choices,
                multiple,
                step,
            },
            reply,
        )
    };
    asked.into_iter().enumerate().map(question).collect()
}

impl Session {
    /// An empty answer skips a question.
    pub async fn answer(&self, ask: &Ask, answer: &str) -> Result<()> {
        let taken = self.with_route(|route| {
            let (id, reply, next) = route.asks.take(ask)?;
            // Now, so that it cannot come after the event that cancels it.
            if let Some(next) = next {
                route.tell(SessionEvent::Asked(next));
            }
            Some((id, reply))
        });
        let (id, reply) = taken.flatten().ok_or_else(errors::request_closed)?;
        let answer = ask
            .question
            .chosen(answer)
            .map_or_else(|| answer.to_owned(), |all| Value::from(all).to_string());
        let in_time = match reply {
            Reply::Approval { approval_id } => {
                if answer == "session" {
                    self.worker.holds_allowances.store(true, Ordering::Relaxed);
                }
                let approve = Approve {
                    session_id: self.id(),
                    request_id: approval_id,
                    choice: answer,
                };
                self.worker.call(approve).await?.resolved > 0
            }
            Reply::Question { question_id } => {
                self.worker
                    .call(LockAnswer {
                        request_id: text_id(&id),
                        question_id,
                        answer,
                    })
                    .await?
                    .status
                    == "ok"
            }
            Reply::SingleQuestion => {
                self.worker
                    .transport
                    .send(&Frame::response(id, SingleAnswer { answer }));
                true
            }
            Reply::TypedValue => {
                self.worker
                    .transport
                    .send(&Frame::response(id, TypedValue { value: answer }));
                true
            }
        };
        if !in_time {
            return Err(errors::request_closed());
        }
        Ok(())
    }
}

/// Whether Hermes may have hidden a secret in the command of an approval, so that two commands
/// that look alike can differ.
pub fn may_be_masked(command: &str) -> bool {
    let has_mark = ["***", "«redacted", "[REDACTED"]
        .iter()
        .any(|mark| command.contains(mark));
    // A long secret keeps its first and last few characters.
    let is_shortened = |word: &str| {
        word.split_once("...")
            .is_some_and(|(start, end)| !start.is_empty() && !end.is_empty())
    };
    has_mark || command.split_whitespace().any(is_shortened)
}
