//! The sidebar: one batch for each page, in one profile or across several.
//!
//! A page resolves each home once, checks its database once, and touches no file for any row.

use std::collections::{BTreeMap, HashMap};

use base64::{Engine as _, prelude::BASE64_URL_SAFE_NO_PAD};
use futures::future::join_all;
use stoa_hermes::{
    Logged,
    state::{Position, Selection, Summary},
};
use stoa_model::{
    ConversationRow, Job, ListFilter, Listing, Marks, ProfileFailure, ProfileName, Result,
};

use crate::{profile::Profile, scope::Caller, store::ConversationMeta};

const DEFAULT_ROWS: usize = 50;
const MAX_ROWS: usize = 1000;

/// How far each profile's list has been read.
type Cursor = BTreeMap<ProfileName, Position>;

/// One profile's candidates for a page.
struct ProfilePage {
    start: Position,
    rows: Vec<(Position, ConversationRow)>,
    more: bool,
}

/// One page of the conversations of these profiles.
///
/// A profile that cannot be read is named in `failures`, and hides no other.
pub async fn list(
    caller: &Caller,
    profiles: &[ProfileName],
    filter: &ListFilter,
    cursor: Option<&str>,
    limit: Option<usize>,
) -> Result<Listing> {
    let mut cursor = match cursor {
        Some(text) => decode(text).ok_or_else(errors::bad_list_cursor)?,
        None => Cursor::new(),
    };
    let limit = limit.unwrap_or(DEFAULT_ROWS).clamp(1, MAX_ROWS);
    let scopes = caller.scopes(profiles).await?;
    let mut reads = Vec::new();
    for scope in &scopes {
        let filter = filter.clone();
        let from = cursor.get(scope.name()).cloned();
        reads.push(scope.blocking(move |profile| page(profile, &filter, from.as_ref(), limit)));
    }
    let pages = join_all(reads).await;

    let mut listing = Listing::default();
    let mut rows = Vec::new();
    let mut more = false;
    for (scope, page) in scopes.iter().zip(pages) {
        let profile = scope.name().clone();
        match page {
            Ok(page) => {
                more |= page.more;
                cursor.insert(profile, page.start);
                rows.extend(page.rows);
            }
            Err(error) => listing.failures.push(ProfileFailure {
                profile,
                message: error.message,
            }),
        }
    }
    rows.sort_by_key(|(position, _)| position.rank());
    more |= rows.len() > limit;
    for (position, row) in rows.into_iter().take(limit) {
        cursor.insert(row.profile.clone(), position);
        listing.items.push(row);
    }
    listing.next_cursor = more.then(|| encode(&cursor));
    Ok(listing)
}

/// Reads each profile's catalog ahead of need, since the first read of a large home takes seconds.
pub(crate) async fn read_catalogs(caller: &Caller) -> Result<()> {
    for scope in caller.every_scope().await? {
        let read = scope.blocking(|profile| profile.state(|_| Ok(()))).await;
        read.or_log("a list was not read ahead");
    }
    Ok(())
}

fn encode(cursor: &Cursor) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(serde_json::to_vec(cursor).unwrap_or_default())
}

fn decode(text: &str) -> Option<Cursor> {
    let json = BASE64_URL_SAFE_NO_PAD.decode(text).ok()?;
    serde_json::from_slice(&json).ok()
}

fn page(
    profile: &Profile,
    filter: &ListFilter,
    from: Option<&Position>,
    limit: usize,
) -> Result<ProfilePage> {
    let selection = selection(profile, filter)?;
    let (page, newest) =
        profile.state(|db| Ok((db.list(&selection, from, limit)?, db.high_water())))?;
    let has_jobs = page.rows.iter().any(|(_, summary)| summary.job.is_some());
    let job_names = if has_jobs {
        stoa_hermes::job_names(profile.home())
    } else {
        HashMap::new()
    };
    let read_up_to = profile.store().read_up_to(newest)?;
    let ids: Vec<_> = page
        .rows
        .iter()
        .map(|(_, summary)| summary.lineage.id())
        .collect();
    let mut metas = profile.store().meta_of(&ids)?;
    let failures = profile.store().last_failures(&ids)?;
    let mut rows = Vec::new();
    for (position, summary) in page.rows {
        let id = summary.lineage.id();
        let meta = metas.remove(&id).unwrap_or_default();
        let last_failure = failures.get(&id).copied();
        let row = row(profile, summary, meta, last_failure, read_up_to, &job_names);
        rows.push((position, row));
    }
    Ok(ProfilePage {
        start: page.start,
        rows,
        more: page.more,
    })
}

fn selection(profile: &Profile, filter: &ListFilter) -> Result<Selection> {
    Ok(match filter {
        ListFilter::Chats => Selection::Chats,
        ListFilter::Automation => Selection::Automation,
        ListFilter::Archived => Selection::Archived,
        ListFilter::Job(job) => Selection::Job(job.clone()),
        ListFilter::Subagents(parent) => Selection::Subagents(parent.clone()),
        ListFilter::Conversation(id) => Selection::One(id.clone()),
        ListFilter::Pinned => {
            // The store is read first, because a pin leaves it only after Hermes has the pin.
            let mut pinned = profile.store().filtered(filter)?;
            pinned.extend(profile.state(|db| db.pinned())?);
            Selection::These(pinned)
        }
        ListFilter::Tag(_) | ListFilter::Project(_) => {
            Selection::These(profile.store().filtered(filter)?)
        }
    })
}

fn row(
    profile: &Profile,
    summary: Summary,
    meta: ConversationMeta,
    last_failure: Option<i64>,
    read_up_to: i64,
    job_names: &HashMap<String, String>,
) -> ConversationRow {
    let lineage = &summary.lineage;
    let id = lineage.id();
    let live = profile.memory.conversations.get(&id);
    let activity = live.map(|live| live.activity()).unwrap_or_default();
    let has_new_rows = lineage.last_row > read_up_to.max(meta.read_up_to);
    let read_elsewhere = summary
        .marks
        .read_at
        .is_some_and(|at| at >= lineage.updated_at);
    let job = summary.job.map(|(id, runs)| {
        let name = job_names
            .get(&id)
            .cloned()
            .unwrap_or_else(|| format!("Job {id}"));
        Job { id, name, runs }
    });
    ConversationRow {
        profile: profile.name().clone(),
        id,
        title: summary.title,
        source: lineage.source.to_string(),
        updated_at: lineage.updated_at,
        running: activity.running(),
        waiting: !activity.asks.is_empty(),
        unread: has_new_rows && !read_elsewhere && !activity.running(),
        failed: last_failure.is_some_and(|row| row >= lineage.last_row) && !activity.running(),
        archived: summary.archived,
        marks: Marks {
            pinned: meta.marks.pinned || summary.marks.pinned,
            ..meta.marks
        },
        origin: summary.origin,
        subagents: summary.subagents,
        job,
    }
}

mod errors {
    stoa_model::errors! {
        Invalid bad_list_cursor() =
            "That cursor is not one of Stoa's. Pass next_cursor as it was given, or none.";
    }
}
