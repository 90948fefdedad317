//! The sidebar: one batch for each page, in one profile or across several.
//!
//! A page resolves each home once, checks its database once, and touches no file for any row.

use std::collections::{BTreeMap, HashMap};

use base64::{Engine as _, prelude::BASE64_URL_SAFE_NO_PAD};
use stoa_hermes::state::{Position, Selection, Summary};
use stoa_model::{
    ConversationRow, Error, Job, ListFilter, Listing, ProfileFailure, ProfileName, Result,
};

use crate::{Caller, Scope, store::ConversationMeta};

const DEFAULT_ROWS: usize = 50;
const MOST_ROWS: usize = 1000;

type Cursor = BTreeMap<ProfileName, Position>;

struct ProfilePage {
    start: Position,
    rows: Vec<(Position, ConversationRow)>,
    more: bool,
}

impl Caller {
    /// A profile that cannot be read is named in `failures`, and hides no other.
    pub async fn list(
        &self,
        profiles: &[ProfileName],
        shelf: &ListFilter,
        cursor: Option<&str>,
        limit: Option<usize>,
    ) -> Result<Listing> {
        let (mut cursor, limit) = (
            decode(cursor)?,
            limit.unwrap_or(DEFAULT_ROWS).clamp(1, MOST_ROWS),
        );
        let (mut listing, mut rows, mut more) = (Listing::default(), Vec::new(), false);
        let read = |scope: Scope| {
            let (shelf, from) = (shelf.clone(), cursor.get(scope.name()).cloned());
            async move {
                (
                    scope.name().clone(),
                    scope
                        .blocking(move |scope| scope.page(&shelf, from.as_ref(), limit))
                        .await,
                )
            }
        };
        for (profile, page) in
            futures::future::join_all(self.scopes(profiles).await?.into_iter().map(read)).await
        {
            match page {
                Ok(mut page) => {
                    more |= page.more;
                    cursor.insert(profile, page.start);
                    rows.append(&mut page.rows);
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
        listing.next_cursor = more.then(|| {
            BASE64_URL_SAFE_NO_PAD.encode(serde_json::to_vec(&cursor).unwrap_or_default())
        });
        Ok(listing)
    }

    /// The first look at a large home takes seconds, which nobody need wait for.
    pub(crate) async fn read_catalogs(self) -> Result<()> {
        for scope in self.every_scope().await? {
            drop(scope.blocking(|scope| scope.state(|_| Ok(()))).await);
        }
        Ok(())
    }
}

fn decode(cursor: Option<&str>) -> Result<Cursor> {
    let decode = |text| serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(text).ok()?).ok();
    let invalid = || {
        Error::invalid(
            "That cursor is not one of Stoa's. Pass next_cursor as it was given, or none.",
        )
    };
    cursor.map_or(Ok(Cursor::new()), |text| decode(text).ok_or_else(invalid))
}

impl Scope {
    fn page(
        &self,
        shelf: &ListFilter,
        from: Option<&Position>,
        limit: usize,
    ) -> Result<ProfilePage> {
        let selection = match shelf {
            ListFilter::Chats => Selection::Chats,
            ListFilter::Automation => Selection::Automation,
            ListFilter::Archived => Selection::Archived,
            ListFilter::Job(job) => Selection::Job(job.clone()),
            ListFilter::Subagents(parent) => Selection::Subagents(parent.clone()),
            // In this order, because a pin leaves the store only after Hermes has it.
            ListFilter::Pinned => Selection::These(
                [self.store().filtered(shelf)?, self.state(|db| db.pinned())?].concat(),
            ),
            ListFilter::Tag(_) | ListFilter::Project(_) => {
                Selection::These(self.store().filtered(shelf)?)
            }
        };
        let (page, newest) =
            self.state(|db| Ok((db.list(&selection, from, limit)?, db.high_water())))?;
        let has_jobs = page.rows.iter().any(|(_, summary)| summary.job.is_some());
        let job_names = if has_jobs {
            stoa_hermes::job_names(self.home())
        } else {
            HashMap::new()
        };
        let read_up_to = self.store().read_up_to(newest)?;
        let mut kept = self.store().meta_of(
            &page
                .rows
                .iter()
                .map(|(_, summary)| summary.lineage.id())
                .collect::<Vec<_>>(),
        )?;
        let row = |(position, summary): (_, Summary)| {
            let kept = kept.remove(&summary.lineage.id()).unwrap_or_default();
            (position, self.row(summary, kept, read_up_to, &job_names))
        };
        Ok(ProfilePage {
            start: page.start,
            rows: page.rows.into_iter().map(row).collect(),
            more: page.more,
        })
    }

    fn row(
        &self,
        summary: Summary,
        kept: ConversationMeta,
        read_up_to: i64,
        job_names: &HashMap<String, String>,
    ) -> ConversationRow {
        let id = summary.lineage.id();
        let chat = self.profile.chats.lock().get(&id).cloned();
        let activity = chat.map(|chat| chat.activity()).unwrap_or_default();
        let name_of = |job: &String| {
            job_names
                .get(job)
                .cloned()
                .unwrap_or_else(|| format!("Job {job}"))
        };
        let read_elsewhere = summary
            .marks
            .read_at
            .is_some_and(|at| at >= summary.lineage.updated_at);
        ConversationRow {
            profile: self.name().clone(),
            id,
            title: summary.title,
            source: summary.lineage.source.to_string(),
            updated_at: summary.lineage.updated_at,
            running: activity.running(),
            waiting: !activity.asks.is_empty(),
            unread: summary.lineage.last_row > read_up_to.max(kept.read_up_to)
                && !read_elsewhere
                && !activity.running(),
            archived: summary.archived,
            marks: stoa_model::Marks {
                pinned: kept.marks.pinned || summary.marks.pinned,
                ..kept.marks
            },
            origin: summary.origin,
            subagents: summary.subagents,
            job: summary.job.map(|(id, runs)| Job {
                name: name_of(&id),
                id,
                runs,
            }),
        }
    }
}
