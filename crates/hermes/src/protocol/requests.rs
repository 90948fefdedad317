//! What the worker asks of Stoa.
//!
//! The agent waits for each, so one that Stoa cannot show is refused at once.

use serde_json::Value;

use super::{Fields, RpcError, contract::Use, objects};

#[derive(Debug)]
pub enum Request {
    Approval(Approval),
    Clarify(Clarify),
    Sudo,
    Secret(Secret),
}

pub const USED: &[Use] = &[
    // These two are answered by the methods `approval.respond` and `clarify.lock`, which say if it
    // was too late.
    Use {
        feature: "Command approvals",
        name: "approval",
        sends: &[],
        reads: Approval::FIELDS,
    },
    Use {
        feature: "The agent's questions",
        name: "clarify",
        sends: &[],
        reads: &["questions"],
    },
    Use {
        feature: "Passwords for sudo",
        name: "sudo",
        sends: TypedValue::FIELDS,
        reads: &[],
    },
    Use {
        feature: "Secrets for skills",
        name: "secret",
        sends: TypedValue::FIELDS,
        reads: Secret::FIELDS,
    },
];

objects! {
    Approval {
        request_id: String,
        command: String,
        #[serde(default)] description: String,
        #[serde(default)] choices: Vec<String>,
    }
    Clarify {
        #[serde(default)] questions: Vec<ClarifyQuestion>,
        /// A single question, which Hermes 0.21 can send in place of the list.
        #[serde(flatten)] single: Option<ClarifyQuestion>,
    }
    ClarifyQuestion {
        qid: Option<String>,
        question: String,
        choices: Option<Vec<String>>,
        multi_select: Option<bool>,
    }
    Secret { env_var: String, prompt: String }
    /// The response to `sudo` and `secret`.
    TypedValue { value: String }
    /// The response to a question that came with no list.
    SingleAnswer { answer: String }
}

impl Request {
    pub fn parse(method: &str, params: Value) -> Result<Self, RpcError> {
        let parsed = match method {
            "approval" => serde_json::from_value(params).map(Self::Approval),
            "clarify" => serde_json::from_value(params).map(Self::Clarify),
            "sudo" => Ok(Self::Sudo),
            "secret" => serde_json::from_value(params).map(Self::Secret),
            _ => {
                let message = format!("Stoa cannot answer {method}");
                return Err(RpcError {
                    code: RpcError::UNKNOWN_METHOD,
                    message,
                });
            }
        };
        parsed.map_err(|error| RpcError {
            code: RpcError::INVALID_PARAMS,
            message: format!("Stoa cannot read this {method} request: {error}"),
        })
    }
}
