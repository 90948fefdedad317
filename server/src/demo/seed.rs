//! The work that the demo's agents do as it starts, so that there is something to look at.

use std::path::Path;

use stoa_engine::{Caller, Chat, Manage, Scope, caps, conversation, jobs, knowledge, marks};
use stoa_model::{
    Caps, JobAction, JobDraft, Marked, Marking, ProfileName, Result, SkillChange, Submission,
};

use super::scenes;

/// Far more than a visit uses, so that it is seen and never reached.
const TOKENS_A_DAY: u64 = 10_000_000;
const SKILL: &str = "---\nname: shopping-list\ndescription: List what to buy\n---\n\n\
                     # Shopping list\n\n1. Scale each recipe for two.\n2. Add up the ingredients.\n";

/// It takes some seconds, during which the pages can be used.
pub async fn run(caller: &Caller, project: &Path) -> Result<()> {
    let default = ProfileName::of_root();
    let scope = caller.scope::<Chat>(&default).await?;
    welcome(&scope).await?;
    fix_a_bug(&scope, project).await?;
    stage_a_skill(&caller.scope(&"work".parse()?).await?).await?;
    let scope = caller.scope::<Manage>(&default).await?;
    set_a_cap(&scope).await?;
    revise_a_skill(&scope).await?;
    run_a_job(&scope).await
}

fn first_message(title: &str, text: &str) -> Submission {
    Submission {
        text: text.to_owned(),
        key: title.to_owned(),
        title: Some(title.to_owned()),
        ..Submission::default()
    }
}

/// Starts a conversation, and marks it.
async fn begin(
    scope: &Scope<Chat>,
    message: Submission,
    markings: impl IntoIterator<Item = Marking>,
) -> Result<()> {
    let submitted = stoa_engine::submit(scope, message).await?;
    for marking in markings {
        let ids = Vec::from_iter(submitted.conversation.clone());
        marks::apply(scope, Marked { ids, marking }).await?;
    }
    Ok(())
}

/// Begins the conversation that says what to try.
async fn welcome(scope: &Scope<Chat>) -> Result<()> {
    let message = first_message("Start here", scenes::WELCOMES);
    begin(scope, message, [Marking::Pin(true)]).await
}

/// Waits for the turn's end, so that the later work does not slow it.
async fn fix_a_bug(scope: &Scope<Chat>, project: &Path) -> Result<()> {
    let message = Submission {
        cwd: Some(project.display().to_string()),
        ..first_message("Fix the recipe scaler", scenes::FIXES_A_BUG)
    };
    let mut turn = conversation::follow(scope, &message.key);
    let markings = [
        Marking::Project(Some("Kitchen".to_owned())),
        Marking::AddTag("bug".to_owned()),
    ];
    begin(scope, message, markings).await?;
    turn.answer().await?;
    Ok(())
}

async fn stage_a_skill(scope: &Scope<Chat>) -> Result<()> {
    let message = first_message("Release notes", scenes::STAGES_A_SKILL);
    begin(scope, message, []).await
}

async fn set_a_cap(scope: &Scope<Manage>) -> Result<()> {
    let mut limits = Caps::default();
    limits.day.tokens = Some(TOKENS_A_DAY);
    caps::set(scope, limits).await
}

/// Writes a skill and edits it, which gives it a history.
async fn revise_a_skill(scope: &Scope<Manage>) -> Result<()> {
    let creation = SkillChange::Create {
        category: None,
        text: SKILL.to_owned(),
    };
    let edit = SkillChange::Write {
        path: "SKILL.md".to_owned(),
        base: Some(SKILL.to_owned()),
        text: format!("{SKILL}3. Leave out what is in the cupboard.\n"),
    };
    for change in [creation, edit] {
        knowledge::change_skill(scope, "shopping-list", &change).await?;
    }
    Ok(())
}

async fn run_a_job(scope: &Scope<Manage>) -> Result<()> {
    let job = JobDraft {
        name: "Morning list".to_owned(),
        prompt: scenes::RUNS_AS_A_JOB.to_owned(),
        schedule: "0 8 * * 1-5".to_owned(),
        ..JobDraft::default()
    };
    let id = jobs::save(scope, job).await?;
    jobs::act(scope, &id, JobAction::Run).await
}
