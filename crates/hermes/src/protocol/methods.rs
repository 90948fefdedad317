//! The methods of Hermes' own that Stoa calls.

use std::{collections::HashMap, path::PathBuf};

use stoa_model::ContextPart;

use super::{Fields, Ignored, bind, contract::Use, objects};

/// Binds the methods, and lists each under the feature that needs it.
macro_rules! declared {
    ($($feature:literal { $($name:literal: $params:ty => $reply:ty;)* })*) => {
        $(bind! { $($name: $params => $reply;)* })*

        pub const USED: &[Use] =
            &[$($(Use { feature: $feature, name: $name, sends: <$params>::FIELDS, reads: <$reply>::FIELDS },)*)*];
    };
}

declared! {
    "Chat" {
        "ping": Ping => Ignored;
        "session.create": CreateBlank => CreatedBlank;
        "session.resume": Resume => Opened;
        "session.close": Close => Ignored;
        "session.interrupt": Interrupt => Ignored;
        "prompt.submit": Submit => Status;
    }
    "Command approvals" {
        "client.capabilities": Capabilities => Ignored;
        "approval.respond": Approve => Approved;
    }
    "The agent's questions" { "clarify.lock": LockAnswer => Status; }
    "Steering" { "session.steer": Steer => Status; }
    "Compressing" { "session.compress": Compress => Compressed; }
    "The context meter" { "session.context_breakdown": Breakdown => Context; }
    "Choosing a directory" { "session.workspace.move": MoveWorkspace => Ignored; }
    "Archiving" { "session.archive": Archive => Ignored; }
    "Deleting" { "session.delete": Delete => Ignored; }
    "Attachments" {
        "image.attach": AttachImage => Ignored;
        "file.attach": AttachFile => Attached;
    }
    "Completing paths" { "complete.path": CompletePath => Completions; }
    "Choosing a model" {
        "model.options": ListModels => Models;
        "config.set": SetOption => OptionSet;
    }
    "Slash commands" {
        "commands.catalog": ListCommands => Commands;
        "command.dispatch": Dispatch => CommandOutput;
        "slash.exec": Execute => SlashOutput;
    }
    "Writing a commit message" { "llm.oneshot": OneShot => Written; }
    "The API's plain model" { "llm.oneshot": PlainOneShot => Written; }
    "Stopping a subagent" { "subagent.interrupt": InterruptSubagent => Found; }
    "Steering a subagent" { "subagent.steer": SteerSubagent => Status; }
}

// Parameters. `session_id` is the live id, unless a comment says otherwise.
objects! {
    Ping {}
    Capabilities { server_requests: bool }
    CreateBlank {
        source: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        cwd: Option<String>
    }
    Resume {
        /// The stored id.
        session_id: String,
        source: String,
        /// Opens exactly this session, with no agent yet. Otherwise Hermes may open a child in its place, brings back
        /// the model that it last used, and runs again a turn that a crash cut short.
        lazy: bool,
        omit_messages: bool,
    }
    Close { session_id: String }
    Interrupt { session_id: String }
    Submit {
        session_id: String,
        text: String,
        /// If Hermes has just begun a turn of its own, this waits for it and does not interrupt it.
        queued: bool,
    }
    Approve { session_id: String, request_id: String, choice: String }
    LockAnswer { request_id: String, question_id: String, answer: String }
    Steer { session_id: String, text: String }
    Compress { session_id: String, focus_topic: String }
    Breakdown { session_id: String }
    MoveWorkspace { session_key: String, cwd: String }
    Archive { session_key: String, archived: bool }
    Delete {
        /// The stored id.
        session_id: String,
    }
    AttachImage { session_id: String, path: PathBuf }
    AttachFile { session_id: String, path: PathBuf }
    CompletePath { word: String, cwd: Option<String> }
    ListModels { explicit_only: bool }
    SetOption { session_id: String, key: String, value: String, confirm_expensive_model: bool }
    ListCommands {}
    Dispatch { session_id: String, name: String, arg: String }
    Execute { session_id: String, command: String }
    InterruptSubagent { session_id: String, subagent_id: String }
    SteerSubagent { session_id: String, subagent_id: String, text: String }
    /// One request to the model, from a template of Hermes' own.
    OneShot { template: String, variables: HashMap<String, String> }
    PlainOneShot { instructions: String, input: String, max_tokens: u32 }
}

// Replies.
objects! {
    Written { text: String }
    Opened { session_id: String }
    CreatedBlank { session_id: String, stored_session_id: String }
    Approved { resolved: u64 }
    Status { status: String }
    Compressed { summary: Option<CompressionSummary>, message: Option<String> }
    CompressionSummary { headline: Option<String>, token_line: Option<String>, note: Option<String> }
    Context { context_used: u64, context_max: u64, categories: Vec<ContextPart> }
    Attached { ref_text: String }
    Completions { #[serde(default)] items: Vec<CompletionItem> }
    CompletionItem { text: String, meta: Option<String> }
    Models { providers: Vec<ProviderModels> }
    ProviderModels { slug: String, name: Option<String>, models: Option<Vec<String>> }
    OptionSet { value: Option<String> }
    Commands {
        pairs: Vec<(String, String)>,
        #[serde(default)] sub: HashMap<String, Vec<String>>,
        #[serde(default)] canon: HashMap<String, String>,
        categories: Vec<CommandCategory>,
    }
    CommandCategory { name: String, pairs: Vec<(String, String)> }
    CommandOutput {
        r#type: Option<OutputKind>,
        output: Option<String>,
        target: Option<String>,
        message: Option<String>,
        notice: Option<String>,
    }
    Found { found: bool }
}

#[derive(serde::Deserialize)]
pub struct SlashOutput {
    #[serde(flatten)]
    pub command: CommandOutput,
    pub warning: Option<String>,
}

impl Fields for SlashOutput {
    const FIELDS: &'static [&'static str] =
        &["type", "output", "target", "message", "notice", "warning"];
}

#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OutputKind {
    Send,
    Skill,
    Alias,
    #[serde(other)]
    Text,
}
