//! Search across profiles.

use futures::future::join_all;
use stoa_hermes::Logged;
use stoa_model::{Hits, ProfileFailure, ProfileName, Result, SearchFilter};

use crate::scope::{Caller, Read, Scope};

const DEFAULT_HITS: usize = 50;
const MAX_HITS: usize = 500;
const MAX_QUERY_BYTES: usize = 1000;

/// Finds a query in these profiles: titles first and then messages, each newest first.
pub async fn find(
    caller: &Caller,
    profiles: &[ProfileName],
    query: &str,
    filter: &SearchFilter,
    limit: Option<usize>,
) -> Result<Hits> {
    if query.len() > MAX_QUERY_BYTES {
        return Err(errors::search_query_too_long(MAX_QUERY_BYTES));
    }
    let limit = limit.unwrap_or(DEFAULT_HITS).clamp(1, MAX_HITS);
    let scopes = caller.scopes(profiles).await?;
    // The search page asks for nothing as it opens, a moment before the first word is typed.
    if query.is_empty() {
        tokio::spawn(read_ahead(scopes.clone()));
    }
    let mut searches = Vec::new();
    for scope in &scopes {
        let query = query.to_owned();
        let filter = filter.clone();
        searches
            .push(scope.blocking(move |profile| {
                profile.state(|db| db.search(&query, &filter, limit + 1))
            }));
    }
    let results = join_all(searches).await;

    let mut found = Hits::default();
    for (scope, result) in scopes.iter().zip(results) {
        match result {
            Ok(hits) => found.hits.extend(hits),
            Err(error) => found.failures.push(ProfileFailure {
                profile: scope.name().clone(),
                message: error.message,
            }),
        }
    }
    Ok(ranked(found, limit))
}

/// Does the reading that the first search of a large history would wait for.
async fn read_ahead(scopes: Vec<Scope<Read>>) {
    for scope in scopes {
        let read = scope.blocking(|profile| profile.state(|db| db.prepare_search()));
        read.await.or_log("a search was not prepared");
    }
}

/// Orders the hits, and cuts them to the limit. Titles leave at least half of it to messages.
fn ranked(mut found: Hits, limit: usize) -> Hits {
    found.more = found.hits.len() > limit;
    found.hits.sort_by(|a, b| b.at.total_cmp(&a.at));
    let (mut titles, mut messages): (Vec<_>, Vec<_>) = found
        .hits
        .into_iter()
        .partition(|hit| hit.message.is_none());
    titles.truncate(limit - messages.len().min(limit / 2));
    messages.truncate(limit - titles.len());
    found.hits = [titles, messages].concat();
    found
}

mod errors {
    stoa_model::errors! {
        Invalid search_query_too_long(limit) =
            "The query is over {limit} bytes. Search for a part of it.";
    }
}
