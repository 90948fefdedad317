//! Search across profiles.

use stoa_model::{Error, Hits, ProfileFailure, ProfileName, Result, SearchFilter};

use crate::{Caller, Scope};

const DEFAULT_HITS: usize = 50;
const MOST_HITS: usize = 500;
const LONGEST_QUERY: usize = 1000;

impl Caller {
    /// Titles first and then messages, each newest first.
    pub async fn search(
        &self,
        profiles: &[ProfileName],
        query: &str,
        filter: &SearchFilter,
        limit: Option<usize>,
    ) -> Result<Hits> {
        if query.len() > LONGEST_QUERY {
            return Err(Error::invalid(format!(
                "The query is over {LONGEST_QUERY} bytes. Search for a part of it."
            )));
        }
        let limit = limit.unwrap_or(DEFAULT_HITS).clamp(1, MOST_HITS);
        let search = |scope: Scope| {
            let (query, filter) = (query.to_owned(), filter.clone());
            async move {
                (
                    scope.name().clone(),
                    scope
                        .blocking(move |scope| {
                            scope.state(|db| db.search(&query, &filter, limit + 1))
                        })
                        .await,
                )
            }
        };
        let mut found = Hits::default();
        for (profile, hits) in
            futures::future::join_all(self.scopes(profiles).await?.into_iter().map(search)).await
        {
            match hits {
                Ok(hits) => found.hits.extend(hits),
                Err(error) => found.failures.push(ProfileFailure {
                    profile,
                    message: error.message,
                }),
            }
        }
        found.hits.sort_by(|a, b| b.at.total_cmp(&a.at));
        let (mut titles, mut messages): (Vec<_>, Vec<_>) = found
            .hits
            .into_iter()
            .partition(|hit| hit.message.is_none());
        found.more = titles.len() + messages.len() > limit;
        // Titles leave at least half of the room to messages.
        titles.truncate(limit - messages.len().min(limit / 2));
        messages.truncate(limit - titles.len());
        Ok(Hits {
            hits: [titles, messages].concat(),
            ..found
        })
    }
}
