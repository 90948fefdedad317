//! What has happened in each profile while nobody was looking, and what each person has seen of it.
//!
//! A conversation's own task records its turns, goals and tasks. `outside` finds the rest.

mod outside;

use futures::future::try_join_all;
pub(crate) use outside::{catch_up, watch};
use stoa_hermes::Logged;
use stoa_markdown::styled::Styled;
use stoa_model::{
    ActivityItem, ActivityLog, ConversationId, ErrorCode, ProfileName, PushTopic, Result,
    RunningWork, Sentence, Topic, WorkKind, WorkOutcome,
};

use crate::{
    conversation, jobs,
    profile::Profile,
    scope::{Caller, Read, Scope},
    store::{NewItem, PersonId},
};

const USUAL_LIMIT: u32 = 100;
const HIGHEST_LIMIT: u32 = 5000;
const LINE_CHARS: usize = 240;
const REPLY_BYTES: usize = 2000;

/// Which items to list.
#[derive(Clone, Copy)]
pub enum Shown {
    All,
    Unread,
}

/// The newest items of these profiles.
pub async fn read(
    caller: &Caller,
    profiles: &[ProfileName],
    shown: Shown,
    limit: Option<u32>,
) -> Result<ActivityLog> {
    let limit = limit.unwrap_or(USUAL_LIMIT).min(HIGHEST_LIMIT);
    let person = caller.person.id;
    let mut items = Vec::new();
    for scope in caller.scopes(profiles).await? {
        let own = scope.blocking(move |profile| items_of(profile, person, shown, limit + 1));
        items.extend(own.await?);
    }
    items.sort_by(|a, b| b.at.total_cmp(&a.at).then(b.id.cmp(&a.id)));
    let more = items.len() > limit as usize;
    items.truncate(limit as usize);
    Ok(ActivityLog { items, more })
}

fn items_of(
    profile: &Profile,
    person: PersonId,
    shown: Shown,
    limit: u32,
) -> Result<Vec<ActivityItem>> {
    let listed = match shown {
        Shown::All => profile.store().items(limit)?,
        Shown::Unread => profile.store().unseen_items(person, limit)?,
    };
    let mut items = Vec::new();
    for mut stored in listed {
        stored.item.read = stored.seen_by.contains(&person);
        items.extend(completed(profile, stored.item)?);
    }
    Ok(items)
}

/// Adds what only `state.db` knows. An item whose conversation is gone goes too. Blocks.
pub(crate) fn completed(profile: &Profile, mut item: ActivityItem) -> Result<Option<ActivityItem>> {
    let Some(id) = &item.conversation else {
        return Ok(Some(item));
    };
    match profile.state(|db| db.summary(id.as_str())) {
        Ok(summary) => {
            item.source = summary.lineage.source.to_string();
            if item.title.is_empty() {
                item.title = summary.title;
            }
        }
        Err(error) if error.code == ErrorCode::NotFound => {
            profile.store().remove_item(item.id)?;
            profile.announce(Topic::Activity);
            return Ok(None);
        }
        // The item may be the very news that the database cannot be read.
        Err(_) => {}
    }
    Ok(Some(item))
}

/// All that is going on in these profiles, the longest first.
pub async fn running(caller: &Caller, profiles: &[ProfileName]) -> Result<Vec<RunningWork>> {
    let scopes = caller.scopes(profiles).await?;
    let of_profile = |profile: &Profile| {
        let jobs = jobs::running(profile).or_log("running jobs are not listed");
        Ok([conversation::running(profile), jobs.unwrap_or_default()].concat())
    };
    let lists = try_join_all(scopes.iter().map(|scope| scope.blocking(of_profile))).await?;
    let mut work = lists.concat();
    work.sort_by(|a, b| b.seconds.total_cmp(&a.seconds));
    Ok(work)
}

/// Marks items as seen by this person alone.
pub async fn mark_seen(scope: &Scope<Read>, items: Vec<i64>) -> Result<()> {
    mark(scope, items, None).await
}

pub(crate) async fn mark_conversation_seen(scope: &Scope<Read>, id: &ConversationId) {
    let marked = mark(scope, Vec::new(), Some(id.clone())).await;
    marked.or_log("a conversation's activity is still unread");
}

async fn mark(scope: &Scope<Read>, items: Vec<i64>, id: Option<ConversationId>) -> Result<()> {
    let person = scope.person().id;
    let mark = move |profile: &Profile| profile.store().mark_seen(person, &items, id.as_ref());
    if scope.blocking(mark).await? {
        scope.announce(Topic::Activity);
    }
    Ok(())
}

impl NewItem {
    /// An item of this moment, which is pushed under the usual topic for its outcome.
    pub(crate) fn new(
        id: &ConversationId,
        kind: WorkKind,
        outcome: WorkOutcome,
        summary: Sentence,
    ) -> Self {
        Self {
            conversation: Some(id.clone()),
            ..Self::without_conversation(kind, outcome, summary)
        }
    }

    fn without_conversation(kind: WorkKind, outcome: WorkOutcome, summary: Sentence) -> Self {
        let topic = match outcome {
            WorkOutcome::Finished => PushTopic::Finished,
            _ => PushTopic::Problems,
        };
        Self {
            conversation: None,
            origin: None,
            kind,
            outcome,
            at: stoa_hermes::now(),
            title: String::new(),
            summary,
            changes: None,
            spend: None,
            command: None,
            topic: Some(topic),
        }
    }
}

/// Lists an item and has it pushed. Whoever is looking at its conversation has seen it. Blocks.
pub(crate) fn record(profile: &Profile, mut item: NewItem) -> Result<()> {
    item.title = one_line(&item.title);
    for text in item
        .summary
        .args
        .values_mut()
        .chain([&mut item.summary.text])
    {
        *text = one_line(text);
    }
    let engine = &profile.engine.0;
    let looking = match &item.conversation {
        // An expired approval stays unread, since its retry is offered only in the inbox.
        Some(id) if item.command.is_none() => engine.presence.looking_at(profile.name(), id),
        _ => Vec::new(),
    };
    if profile.store().add_item(&item, &looking)? {
        profile.announce(Topic::Activity);
        engine.pushing.wake();
    }
    Ok(())
}

/// The start of something that the agent said, without its Markdown.
pub(crate) fn start_of_reply(reply: &str) -> Sentence {
    let start = &reply[..reply.floor_char_boundary(REPLY_BYTES)];
    let pieces = Styled::default().markdown(start).pieces(REPLY_BYTES);
    Sentence::verbatim(pieces.first().map_or("", |piece| &piece.text))
}

/// The start of a text, as one line.
pub(crate) fn one_line(text: &str) -> String {
    let words: Vec<_> = text.split_whitespace().take(LINE_CHARS).collect();
    let line = words.join(" ");
    match line.char_indices().nth(LINE_CHARS) {
        Some((end, _)) => format!("{}…", line[..end].trim_end()),
        None => line,
    }
}
