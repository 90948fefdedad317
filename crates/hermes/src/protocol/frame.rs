//! One JSON-RPC message.

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Any frame, in either direction. Which fields it has says what it is.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    jsonrpc: Version,
    #[serde(default, skip_serializing_if = "Value::is_null")]
    id: Value,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    method: Option<String>,
    #[serde(default, skip_serializing_if = "Value::is_null")]
    params: Value,
    #[serde(default, skip_serializing_if = "Value::is_null")]
    result: Value,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    error: Option<RpcError>,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
enum Version {
    #[default]
    #[serde(rename = "2.0")]
    Two,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RpcError {
    pub code: i64,
    pub message: String,
}

impl RpcError {
    pub const UNKNOWN_METHOD: i64 = -32601;
    pub const INVALID_PARAMS: i64 = -32602;
}

/// A frame from the worker, by what it is.
#[derive(Debug, PartialEq)]
pub enum Incoming {
    Reply {
        id: u64,
        outcome: Result<Value, RpcError>,
    },
    Event {
        session: String,
        kind: String,
        payload: Value,
    },
    /// A question from the worker. The agent waits until it is answered.
    Request {
        id: Value,
        session: String,
        method: String,
        params: Value,
    },
}

impl Frame {
    pub fn call(id: u64, method: &str, params: impl Serialize) -> Self {
        Self {
            id: id.into(),
            method: Some(method.to_owned()),
            params: serde_json::json!(params),
            ..Self::default()
        }
    }

    pub fn response(id: Value, result: impl Serialize) -> Self {
        Self {
            id,
            result: serde_json::json!(result),
            ..Self::default()
        }
    }

    pub fn refusal(id: Value, error: RpcError) -> Self {
        Self {
            id,
            error: Some(error),
            ..Self::default()
        }
    }

    /// Tells what a frame is. `None` for a notification other than an event, and for a reply to no
    /// call of Stoa's.
    pub fn classify(mut self) -> Option<Incoming> {
        let session = crate::text_of(&self.params["session_id"]);
        match self.method {
            None => Some(Incoming::Reply {
                id: self.id.as_u64()?,
                outcome: self.error.map_or(Ok(self.result), Err),
            }),
            Some(method) if !self.id.is_null() => Some(Incoming::Request {
                id: self.id,
                session,
                method,
                params: self.params,
            }),
            Some(method) if method == "event" => {
                let kind = self.params["type"].as_str()?.to_owned();
                let payload = self
                    .params
                    .get_mut("payload")
                    .map(Value::take)
                    .unwrap_or_default();
                Some(Incoming::Event {
                    session,
                    kind,
                    payload,
                })
            }
            Some(_) => None,
        }
    }
}
