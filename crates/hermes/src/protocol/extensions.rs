//! The methods that `python/stoa_bridge` adds, for what Hermes has no method of its own.

use std::{collections::BTreeMap, path::PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use stoa_model::{
    BackgroundProcess, DeletedSkill, HubSkill, McpStatus, MemoryFile, MemorySaved, MemoryText,
    ModelChoice, Provider, Skill, SkillFile, SkillHistory, SkillScan, Subsystem, Timestamp,
};

use super::{Ignored, bind, methods, objects};

bind! {
    "stoa.hello": Greet => Hello;
    "stoa.paths": AskPaths => WorkerPaths;
    "stoa.busy": AskBusy => bool;
    "stoa.draft_prompt": DraftPrompt => Ignored;
    "stoa.has_grown": AskGrown => bool;
    "stoa.start_agent": StartAgent => AgentStarted;
    "stoa.default_model": AskDefaultModel => ModelChoice;
    "stoa.use_default_effort": UseDefaultEffort => Ignored;
    "stoa.prepare_turn": PrepareTurn => TurnPrepared;
    "stoa.follow_history": FollowHistory => bool;
    "stoa.await_queue": AwaitQueue => Ignored;
    "stoa.stop_compression": StopCompression => Ignored;
    "stoa.release": Release => Ignored;
    "stoa.move_unchecked": MoveUnchecked => Ignored;
    "stoa.attach_files": AttachFiles => Vec<AttachedFile>;
    "stoa.compress": CompressInPlace => methods::Compressed;
    "stoa.rewind": Rewind => Ignored;
    "stoa.restore_rows": RestoreRows => Ignored;
    "stoa.release_tools": ReleaseTools => Ignored;
    "stoa.forget_skills": ForgetSkills => Ignored;
    "stoa.start_task": StartTask => TaskStarted;
    "stoa.stop_task": StopTask => methods::Found;
    "stoa.steer_task": SteerTask => methods::Found;
    "stoa.set_goal": SetGoal => Ignored;
    "stoa.pause_goal": PauseGoal => Ignored;
    "stoa.resume_goal": ResumeGoal => GoalResumed;
    "stoa.clear_goal": ClearGoal => Ignored;
    "stoa.processes": ListProcesses => Vec<BackgroundProcess>;
    "stoa.stop_process": StopProcess => methods::Found;
    "stoa.create": Create => Created;
    "stoa.branch": Branch => Created;
    "stoa.rename": Rename => Ignored;
    "stoa.await_titles": AwaitTitles => Ignored;
    "stoa.end": End => Ignored;
    "stoa.import_session": Import => Imported;
    "stoa.import_entry": ImportEntry => Imported;
    "stoa.writes_command": WritesCommand => WritesOutput;
    "stoa.approve_write": ApproveWrite => Option<WriteTried>;
    "stoa.skills": ListSkills => Vec<Skill>;
    "stoa.deleted_skills": ListDeletedSkills => Vec<DeletedSkill>;
    "stoa.skill": ReadSkill => Vec<SkillFile>;
    "stoa.change_skill": ChangeSkill => Ignored;
    "stoa.enable_skill": EnableSkill => Ignored;
    "stoa.search_hub": SearchHub => Vec<HubSkill>;
    "stoa.skill_paths": AskSkillPaths => BTreeMap<String, PathBuf>;
    "stoa.skill_history": ReadSkillHistory => SkillHistory;
    "stoa.keep_skills": KeepSkills => Ignored;
    "stoa.offer_skills": OfferSkills => Vec<StagedSkill>;
    "stoa.install_skill": InstallSkill => String;
    "stoa.describe_models": DescribeModels => Vec<Provider>;
    "stoa.mcp_states": AskMcpStates => Vec<McpStatus>;
    "stoa.transcribe": Transcribe => String;
    "stoa.speak": Speak => Vec<PathBuf>;
    "stoa.memory": ReadMemory => MemoryText;
    "stoa.save_memory": SaveMemory => MemorySaved;
}

// Parameters.
objects! {
    Greet {}
    AskPaths {}
    AskBusy {}
    StartAgent { session_id: String, cwd: Option<String>, model: Option<ModelChoice> }
    DraftPrompt { session_id: String }
    AskGrown {}
    AskDefaultModel {}
    UseDefaultEffort { session_id: String }
    PrepareTurn { session_id: String, instructions: String }
    FollowHistory { session_id: String, stored_id: String, rows: u64, has_changed: bool }
    AwaitQueue { session_id: String }
    StopCompression { session_id: String }
    Release { session_id: String }
    AttachFiles { session_id: String, paths: Vec<PathBuf> }
    Rewind { session_id: String, row: i64 }
    RestoreRows { session_id: String, after: i64, rows: Vec<i64> }
    ReleaseTools { session_id: String }
    ForgetSkills {}
    Transcribe { path: PathBuf }
    Speak { text: String, folder: PathBuf }
    StartTask { session_id: String, text: String }
    StopTask { task_id: String }
    SteerTask { task_id: String, text: String }
    SetGoal { stored_id: String, text: String }
    PauseGoal { stored_id: String, reason: String }
    ResumeGoal { stored_id: String }
    ClearGoal { stored_id: String }
    ListProcesses { stored_ids: Vec<String> }
    StopProcess { stored_ids: Vec<String>, process_id: String }
    Create { stored_id: Option<String>, source: String, title: Option<String> }
    Branch {
        source: String,
        stored_ids: Vec<String>,
        generations: Vec<Vec<i64>>,
        cwd: Option<String>,
        parent_title: String,
        title: Option<String>,
    }
    Rename { stored_id: String, title: String }
    ImportEntry { path: PathBuf, start: u64, length: u64 }
    End { stored_id: String, reason: String }
    Import { session: Value, generations: Value }
    WritesCommand { subsystem: Subsystem, words: Vec<String> }
    ApproveWrite { subsystem: Subsystem, id: String, payload: Value, base: BTreeMap<String, String> }
    AwaitTitles {}
    ListSkills {}
    ListDeletedSkills {}
    ReadSkill { id: String }
    ChangeSkill { name: String, #[serde(flatten)] write: SkillWrite }
    EnableSkill { name: String, enabled: bool }
    SearchHub { query: String }
    AskSkillPaths { id: String }
    ReadSkillHistory { id: String }
    KeepSkills { words: Vec<String> }
    OfferSkills { source: Value }
    InstallSkill { offer: String, accept_risk: bool }
    DescribeModels { providers: Vec<Provider> }
    AskMcpStates {}
    ReadMemory { file: MemoryFile }
    SaveMemory { file: MemoryFile, base: String, text: String }
}

/// `session.compress`, for a session that must keep its directory.
#[derive(Serialize)]
pub struct CompressInPlace(pub methods::Compress);

/// `session.workspace.move`, to a directory that is not on this machine.
#[derive(Serialize)]
pub struct MoveUnchecked(pub methods::MoveWorkspace);

/// In the shape of a staged write.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum SkillWrite {
    Create {
        category: Option<String>,
        content: String,
    },
    Edit {
        content: String,
    },
    WriteFile {
        file_path: String,
        file_content: String,
    },
    RemoveFile {
        file_path: String,
    },
    Delete,
    /// Stoa's own action, which Hermes never stages.
    Restore,
}

// Replies.
objects! {
    /// The handshake.
    Hello {
        version: String,
        dialect: Dialect,
        missing: Vec<Gap>,
        methods: Vec<String>,
        /// At least one of them changes when Hermes is updated.
        source_files: Vec<PathBuf>,
    }
    /// A name that Stoa uses and this Hermes lacks.
    Gap { feature: String, name: String, required: bool }
    /// The home and the database that a worker really uses, with symlinks followed.
    WorkerPaths { home: String, database: String }
    AgentStarted { answer_seconds: AnswerSeconds }
    /// How long each kind of request stays open. Zero or less is for ever.
    #[derive(Default)]
    AnswerSeconds { approval: f64, clarify: f64, sudo: f64, secret: f64 }
    TurnPrepared { paths: WorkerPaths }
    /// `reference` has Hermes put the file in the prompt. One that does not fit there has none.
    AttachedFile { path: String, reference: Option<String> }
    TaskStarted { task_id: String }
    GoalResumed { next_prompt: Option<String> }
    Created { stored_id: String }
    Imported { imported: bool }
    WritesOutput { output: Option<String> }
    /// What Hermes said to an approval, and when each of the write's files was last changed.
    WriteTried { output: String, modified_at: BTreeMap<String, Timestamp> }
    StagedSkill {
        id: String,
        name: String,
        origin: String,
        replaces: Option<String>,
        changes: Vec<FileChange>,
        scan: SkillScan,
    }
    FileChange { path: String, before: Option<String>, after: Option<String>, modified_at: Option<Timestamp> }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Dialect {
    /// Hermes declares its protocol, as it does from 0.21 on.
    Declared,
    /// It does not, and the frozen module for 0.19 translates.
    Legacy,
}
