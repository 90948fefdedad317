//! The JSON inside `stoa.db`, defined apart from the API's.
//!
//! Each type here mirrors one of the model's. So a rename in the model stops this file compiling,
//! where it would otherwise make old rows unreadable. A stored name never changes.

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use stoa_model::{
    Args, Attachment, ConversationId, Decision, Footer, ModelChoice, Notice, Options, Outcome,
    PushTopic, Sentence, Submitted, Subsystem, Timestamp, Usage, WorkKind, WorkOutcome, WriteId,
};

/// A type that has a stored form.
pub trait Format: Sized {
    fn write<To: Serializer>(&self, to: To) -> Result<To::Ok, To::Error>;
    fn read<'de, From: Deserializer<'de>>(from: From) -> Result<Self, From::Error>;
}

pub fn encode(value: &impl Format) -> String {
    super::to_json(&Writing(value))
}

pub fn decode<Value: Format>(row: &rusqlite::Row, column: usize) -> rusqlite::Result<Value> {
    super::from_json(row, column).map(|Reading(value)| value)
}

/// For `#[serde(with = "stored")]`, on a field of a type that is itself stored.
pub mod stored {
    use serde::{Deserializer, Serializer};

    use super::Format;

    pub fn serialize<To: Serializer>(value: &impl Format, to: To) -> Result<To::Ok, To::Error> {
        value.write(to)
    }

    pub fn deserialize<'de, Value: Format, From: Deserializer<'de>>(
        from: From,
    ) -> Result<Value, From::Error> {
        Value::read(from)
    }
}

#[derive(Serialize)]
#[serde(bound = "")]
struct Writing<'a, Value: Format>(#[serde(serialize_with = "write_borrowed")] &'a Value);

#[derive(Deserialize)]
#[serde(bound = "")]
struct Reading<Value: Format>(#[serde(deserialize_with = "Format::read")] Value);

fn write_borrowed<To: Serializer>(value: &&impl Format, to: To) -> Result<To::Ok, To::Error> {
    (*value).write(to)
}

impl<Value: Format> Format for Option<Value> {
    fn write<To: Serializer>(&self, to: To) -> Result<To::Ok, To::Error> {
        self.as_ref().map(Writing).serialize(to)
    }

    fn read<'de, From: Deserializer<'de>>(from: From) -> Result<Self, From::Error> {
        Ok(Option::deserialize(from)?.map(|Reading(value)| value))
    }
}

impl<Value: Format> Format for Vec<Value> {
    fn write<To: Serializer>(&self, to: To) -> Result<To::Ok, To::Error> {
        to.collect_seq(self.iter().map(Writing))
    }

    fn read<'de, From: Deserializer<'de>>(from: From) -> Result<Self, From::Error> {
        Ok(Vec::deserialize(from)?
            .into_iter()
            .map(|Reading(value)| value)
            .collect())
    }
}

macro_rules! formats {
    ($($model:ty: $stored:ty,)*) => {$(
        impl Format for $model {
            fn write<To: Serializer>(&self, to: To) -> Result<To::Ok, To::Error> {
                <$stored>::serialize(self, to)
            }

            fn read<'de, From: Deserializer<'de>>(from: From) -> Result<Self, From::Error> {
                <$stored>::deserialize(from)
            }
        }
    )*};
}

formats! {
    Attachment: StoredAttachment,
    Decision: StoredDecision,
    Footer: StoredFooter,
    ModelChoice: StoredModelChoice,
    Notice: StoredNotice,
    Options: StoredOptions,
    PushTopic: StoredPushTopic,
    Sentence: StoredSentence,
    Submitted: StoredSubmitted,
    WorkKind: StoredWorkKind,
    WorkOutcome: StoredWorkOutcome,
    WriteId: StoredWriteId,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "WorkKind", rename_all = "snake_case")]
enum StoredWorkKind {
    Turn,
    Goal,
    Task,
    Job,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "WorkOutcome", rename_all = "snake_case")]
enum StoredWorkOutcome {
    Finished,
    Failed,
    Expired,
    Paused,
    Interrupted,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "PushTopic", rename_all = "snake_case")]
enum StoredPushTopic {
    Asks,
    Problems,
    Finished,
    Jobs,
    Elsewhere,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Attachment")]
struct StoredAttachment {
    id: String,
    name: String,
    image: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Notice", tag = "kind", rename_all = "snake_case")]
enum StoredNotice {
    Summary,
    Info,
    Steer,
    Failure {
        unsent: Option<String>,
    },
    Output {
        command: String,
    },
    Report {
        title: String,
    },
    Reset {
        previous: ConversationId,
        unsent: String,
    },
    Closed {
        next: ConversationId,
    },
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Sentence")]
struct StoredSentence {
    reason: String,
    args: Args,
    text: String,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Footer")]
struct StoredFooter {
    model: String,
    #[serde(with = "StoredUsage")]
    usage: Usage,
    cwd: String,
    home: String,
    database: String,
    #[serde(default)]
    changed: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Usage")]
struct StoredUsage {
    input_tokens: u64,
    output_tokens: u64,
    context_used: u64,
    context_limit: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Submitted")]
struct StoredSubmitted {
    conversation: Option<ConversationId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    draft: Option<String>,
    #[serde(
        default,
        skip_serializing_if = "Vec::is_empty",
        serialize_with = "Format::write",
        deserialize_with = "Format::read"
    )]
    attachments: Vec<Attachment>,
    #[serde(skip_serializing_if = "Option::is_none")]
    page: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Options")]
struct StoredOptions {
    #[serde(
        default,
        serialize_with = "Format::write",
        deserialize_with = "Format::read"
    )]
    model: Option<ModelChoice>,
    effort: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "ModelChoice")]
struct StoredModelChoice {
    provider: String,
    model: String,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Decision")]
struct StoredDecision {
    #[serde(flatten, with = "StoredWriteId")]
    id: WriteId,
    summary: String,
    #[serde(with = "StoredOutcome")]
    outcome: Outcome,
    detail: String,
    by: String,
    at: Timestamp,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Outcome", rename_all = "snake_case")]
enum StoredOutcome {
    Approved,
    Rejected,
    Failed,
    Gone,
}

/// Queries compare it as text, so the order of its fields counts too.
#[derive(Serialize, Deserialize)]
#[serde(remote = "WriteId")]
struct StoredWriteId {
    #[serde(with = "StoredSubsystem")]
    subsystem: Subsystem,
    id: String,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Subsystem", rename_all = "snake_case")]
enum StoredSubsystem {
    Skills,
    Memory,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_and_write<Value: Format>(json: &str) -> String {
        let Reading::<Value>(value) = serde_json::from_str(json).unwrap();
        encode(&value)
    }

    fn as_written<Value: Serialize + serde::de::DeserializeOwned>(json: &str) -> String {
        crate::store::to_json(&serde_json::from_str::<Value>(json).unwrap())
    }

    #[test]
    fn every_golden_value_is_read_and_written_back_unchanged() {
        for line in include_str!("formats.golden").lines() {
            let (name, json) = line.split_once(' ').unwrap();
            let written = match name {
                "attachments" => read_and_write::<Vec<Attachment>>(json),
                "card" => as_written::<crate::review::Card>(json),
                "changes" => as_written::<crate::review::Record>(json),
                "cause" => read_and_write::<Sentence>(json),
                "decision" => read_and_write::<Decision>(json),
                "footer" => read_and_write::<Footer>(json),
                "notice" => read_and_write::<Notice>(json),
                "options" => read_and_write::<Option<Options>>(json),
                "kinds" => read_and_write::<Vec<WorkKind>>(json),
                "outcomes" => read_and_write::<Vec<WorkOutcome>>(json),
                "topics" => read_and_write::<Vec<PushTopic>>(json),
                "reply" => read_and_write::<Submitted>(json),
                "write" => read_and_write::<WriteId>(json),
                other => panic!("there is no column {other}"),
            };
            assert_eq!(written, json);
        }
    }
}
