//! What Stoa sends. Fields are declared in the order in which they are sent, which is alphabetical.

use serde::Serialize;

#[derive(Serialize)]
pub enum ObjectKind {
    #[serde(rename = "list")]
    List,
    #[serde(rename = "model")]
    Model,
    #[serde(rename = "chat.completion")]
    Completion,
    #[serde(rename = "chat.completion.chunk")]
    Chunk,
}

#[derive(Serialize)]
pub struct ModelList {
    pub data: Vec<Model>,
    pub object: ObjectKind,
}

#[derive(Serialize)]
pub struct Model {
    pub created: u64,
    pub id: String,
    pub object: ObjectKind,
    pub owned_by: &'static str,
}

/// A whole reply.
#[derive(Serialize)]
pub struct Completion {
    pub choices: Vec<Choice>,
    pub created: u64,
    pub id: String,
    pub model: String,
    pub object: ObjectKind,
    pub usage: Usage,
}

#[derive(Serialize)]
pub struct Choice {
    pub finish_reason: FinishReason,
    pub index: u32,
    pub message: Message,
}

#[derive(Serialize)]
pub struct Message {
    pub content: String,
    pub role: Role,
}

/// One event of a streamed reply. `label`, `status` and the tool's fields are Hermes' additions,
/// which report a tool call.
#[derive(Serialize)]
pub struct Chunk {
    pub choices: Vec<ChunkChoice>,
    pub created: u64,
    pub id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    pub model: String,
    pub object: ObjectKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<ToolStatus>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    #[serde(rename = "toolCallId", skip_serializing_if = "Option::is_none")]
    pub tool_call_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub usage: Option<Usage>,
}

#[derive(Serialize)]
pub struct ChunkChoice {
    pub delta: Delta,
    pub finish_reason: Option<FinishReason>,
    pub index: u32,
}

/// What a chunk adds to the reply.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Delta {
    Role { role: Role },
    Content { content: String },
    Reasoning { reasoning_content: String },
    Empty {},
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Assistant,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FinishReason {
    Stop,
    /// The reply is not whole. OpenAI has no other word for one that a person has stopped.
    Length,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ToolStatus {
    Running,
    Completed,
}

#[derive(Serialize)]
pub struct Usage {
    pub completion_tokens: u64,
    pub prompt_tokens: u64,
    pub total_tokens: u64,
}

#[derive(Serialize)]
pub struct ErrorBody {
    pub error: ErrorDetail,
}

#[derive(Serialize)]
pub struct ErrorDetail {
    pub code: ApiErrorCode,
    pub message: String,
    /// The parameter at fault, which Stoa always sends as `null`.
    pub param: Option<String>,
    #[serde(rename = "type")]
    pub kind: ErrorKind,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ErrorKind {
    InvalidRequestError,
    ServerError,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ApiErrorCode {
    AgentFailed,
    ApprovalNotPending,
    BodyTooLarge,
    ContextLengthExceeded,
    InvalidApiKey,
    InvalidApprovalChoice,
    InvalidFileData,
    InvalidHeader,
    InvalidImageUrl,
    InvalidJson,
    InvalidMessages,
    InvalidRequest,
    InvalidSessionId,
    InvalidSteerInput,
    ModelNotFound,
    NotFound,
    PreviousResponseNotFound,
    RateLimitExceeded,
    RunNotAcceptingSteer,
    RunNotFound,
    Unavailable,
    UnsupportedContentType,
}
