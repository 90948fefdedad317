//! The JSON of every public or stored type, which must not change.
//!
//! `golden/<module>.json` holds samples of each type of that module. A new type, field or variant
//! is added there. Changing or removing a sample breaks someone's script or stored data.

use std::{fs, path::Path};

use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};
use stoa_model::*;

const CRATE: &str = env!("CARGO_MANIFEST_DIR");

/// Defines a test for each module, and `CHECKED`, which names every type that they check.
macro_rules! goldens {
    ($($module:ident: $($type:ty),+;)*) => {
        const CHECKED: &[&str] = &[$($(stringify!($type)),+),*];
        $(
            #[test]
            fn $module() {
                let mut golden = read_golden(stringify!($module));
                $(check::<$type>(stringify!($type), &mut golden);)+
                assert!(golden.is_empty(), "no type is checked against {golden:?}");
            }
        )*
    };
}

goldens! {
    accounts: Access, Grant, Member, Device, Account, AuditEntry, LanguageChoice;
    sign_in_ways: SignInWays, PasskeyInfo, PasskeyChallenge, LinkedIdentity, GroupGrant, PhoneCode;
    activity: Activity, Phase, Ask, Question, Queued, Todo, TodoStatus, Task, TaskDetails;
    activity_log: ActivityLog, ActivityItem, WorkKind, WorkOutcome, ChangeCounts, RunningWork;
    artefacts: Artefact, PreviewSource, Preview, Table, TableColumn, TableSort, Diagram, Drawn;
    caps: Spend, Cap, Caps, Budget;
    channels: Channel, ApiKey, Gateway, Place, Route, SeenPlace, BotState, Telegram,
        TelegramChange, Undelivered;
    conversation: Transcript, Origin, ModelChoice, Options, Provider, Delivery, Submission,
        Submitted, Status, ContextBreakdown, ContextPart, Completion, ImportReport,
        OutlineEntry, TakenBack, Environment, ApprovalMode;
    error: ErrorCode, Error;
    files: Folder, FolderEntry, WorkspaceFile, FileContent, FileView, FileAction, GitStatus,
        Comparison;
    goals: Goal, GoalStatus, GoalAction;
    hand_off: HandOff, HandOffPreview, HandOffFile, HandOffEnd;
    ids: ProfileName, ConversationId, MessageId;
    jobs: Schedule, ScheduledJob, Timing, JobDraft, JobAction, JobOptions, JobRun, JobChoices,
        JobPlatform, Blueprint, BlueprintField;
    knowledge: Skill, SkillFile, SkillChange, MemoryFile, MemoryText, MemorySaved, DeletedSkill;
    listing: ConversationRow, Marks, Job, ListFilter, Listing, ProfileFailure, Marking, Marked,
        Labels;
    message: Role, Message, Delta, ToolCall, ToolState, Halt, LineCounts, Notice, Footer, Usage,
        Attachment;
    profile: ProfileCard, HermesState, HermesInstall, SwitchedOff, Overview, ProviderKind,
        ProviderSetup;
    projects: Projects, Project, Subfolders, Uncommitted, UncommittedFile, Committed;
    providers: KnownProvider, ProviderAccount, ModelFacts, AuxiliaryModel, SignInTarget, SignIn,
        SignInState;
    push: PushSubscription, PushKeys, PushSetup, PushPreferences, QuietHours,
        ProfileTopics, PushTopic;
    review: Part, ChangedFile, ChangeStatus, Changes, ChangeCard, Patch, PatchLine, RewindPoint,
        RewindPreview, RewindFile, RewindSelection, RewindChoice, RewindAction, Rewound;
    search: SearchFilter, Hit, Hits;
    sentence: Sentence;
    settings: ProfileDetails, WorkerState, ProfilePart, ProfileSettings, Forms, Pruning,
        Switchable, Key, SettingsEdit, SettingChange, SettingsPreview, CompressionRule;
    shares: ShareContent, SharePreview, Share;
    skill_offers: HubSkill, SkillSource, SkillOffer, SkillScan, ScanRuling, ScanFinding,
        SkillHistory, SkillVersion;
    socket: FromTab, ToTab, Topic, Event;
    speech: SpeechDirection, SpeechProviders, SpeechForm, SpeechService, Transcription;
    terminal: RunningTerminal, TerminalSize, ToTerminal, FromTerminal, ScreenUpdate, ScreenState,
        BackgroundProcess;
    tools: McpDraft, CatalogServer, VariableField, McpTest, McpStatus, McpState, Extensions,
        Platform, Pairing, PairedPerson, PairingChange;
    usage: Spending, Spent, LogTail;
    writes: Subsystem, WriteId, PendingWrite, WriteState, FileDiff, DiffLine, LineChange,
        DiffSpan, Verdict, ShownWrite, Decision, Outcome, Approvals, Inbox, Waiting<Ask>,
        Waiting<Report>, Report;
}

fn read_golden(module: &str) -> Map<String, Value> {
    let text = fs::read_to_string(format!("{CRATE}/tests/golden/{module}.json")).unwrap();
    serde_json::from_str(&text).unwrap()
}

/// Takes a type's samples out of `golden`. Each must come back the same, and each variant have one.
fn check<Type: Serialize + DeserializeOwned>(name: &str, golden: &mut Map<String, Value>) {
    let Some(Value::Array(samples)) = golden.remove(name) else {
        panic!("{name} has no samples");
    };
    assert!(!samples.is_empty(), "{name} has no samples");
    for sample in &samples {
        let value: Type = serde_json::from_str(&sample.to_string())
            .unwrap_or_else(|error| panic!("{name} no longer reads {sample}: {error}"));
        assert_eq!(json!(value), *sample, "{name} is written differently");
    }
    for variant in variants::<Type>() {
        let is_variant = |sample: &Value| {
            *sample == variant || sample["kind"] == variant || sample.get(&variant).is_some()
        };
        let has_sample = samples.iter().any(is_variant);
        assert!(has_sample, "{name} has no sample of {variant}");
    }
}

/// The names of an enum's variants, which serde lists when it refuses an unknown one.
fn variants<Type: DeserializeOwned>() -> Vec<String> {
    let refusal = |unknown: Value| match serde_json::from_value::<Type>(unknown) {
        Ok(_) => String::new(),
        Err(error) => error.to_string(),
    };
    let mut message = refusal(json!("?"));
    if message.contains("tagged enum") {
        message = refusal(json!({"kind": "?"}));
    }
    let Some(expected) = message.strip_prefix("unknown variant `?`") else {
        return Vec::new();
    };
    let quoted = expected.split('`').skip(1).step_by(2);
    quoted.map(str::to_owned).collect()
}

/// The public types of a source file that derive `Serialize`.
fn serialised_types(source: &str) -> Vec<&str> {
    let mut types = Vec::new();
    for item in source.split("#[derive(").skip(1) {
        let (derived, rest) = item.split_once(")]").unwrap();
        let declaration = rest.lines().find_map(|line| line.strip_prefix("pub "));
        if derived.contains("Serialize")
            && let Some(declaration) = declaration
        {
            types.extend(declaration.split([' ', '(', '<']).nth(1));
        }
    }
    types
}

#[test]
fn every_type_that_is_serialised_has_samples() {
    for file in fs::read_dir(Path::new(CRATE).join("src")).unwrap() {
        let source = fs::read_to_string(file.unwrap().path()).unwrap();
        for name in serialised_types(&source) {
            let is_it = |checked: &&str| checked.split('<').next() == Some(name);
            assert!(CHECKED.iter().any(is_it), "{name} has no samples");
        }
    }
}

#[test]
fn both_forms_of_enum_give_their_variants() {
    assert_eq!(variants::<Verdict>(), ["approve", "reject"]);
    assert!(variants::<Notice>().contains(&"steer".to_owned()));
}
