//! What profiles have spent, and their logs.

use std::collections::BTreeMap;

use stoa_model::{LogTail, ProfileFailure, ProfileName, Result, Spending, Spent, Timestamp};

use crate::{
    profile::Profile,
    scope::{Caller, Manage, Scope},
};

const DAY_SECONDS: f64 = 86_400.0;

/// What was spent over the last `days` days in UTC, today among them, or over all time.
pub async fn spending(
    caller: &Caller,
    profiles: &[ProfileName],
    days: Option<u32>,
) -> Result<Spending> {
    let since = days.map_or(0.0, start_of_last);
    let mut spending = Spending::default();
    for scope in caller.scopes(profiles).await? {
        let spent = scope
            .blocking(move |profile| spent_in(profile, since))
            .await;
        match spent {
            Ok(rows) => spending.rows.extend(rows),
            Err(error) => spending.failures.push(ProfileFailure {
                profile: scope.name().clone(),
                message: error.message,
            }),
        }
    }
    Ok(spending)
}

/// Keeps what these sessions and their subagents have spent. Call it before they are deleted.
pub(crate) async fn keep(profile: &Profile, sessions: Vec<String>) -> Result<()> {
    profile
        .blocking(move |profile| {
            let mut spent = profile.state(|db| db.spent_by_family(&sessions))?;
            // An export has them all under the first id, by which an import of it is recognised.
            for (id, _) in spent.iter_mut().filter(|(id, _)| sessions.contains(id)) {
                id.clone_from(&sessions[0]);
            }
            profile.store().keep_usage(&spent)
        })
        .await
}

/// What Hermes has counted, and what deleted conversations had spent. Blocks.
fn spent_in(profile: &Profile, since: Timestamp) -> Result<Vec<Spent>> {
    let kept = profile.store().kept_usage(since)?;
    let rows = profile.state(|db| {
        let mut rows = db.spent(since)?;
        // A session that is there after all, as after an import, is counted by Hermes.
        let deleted = kept.into_iter().filter(|(id, _)| !db.has_session(id));
        rows.extend(deleted.map(|(_, spent)| spent));
        Ok(rows)
    })?;
    Ok(added_up(rows))
}

/// One row for each day, model and source, with priced and unpriced use apart.
fn added_up(rows: Vec<Spent>) -> Vec<Spent> {
    let mut totals = BTreeMap::<_, Spent>::new();
    for row in rows {
        let key = (
            row.day.clone(),
            row.model.clone(),
            row.source.clone(),
            row.cost.is_none(),
        );
        let Some(total) = totals.get_mut(&key) else {
            totals.insert(key, row);
            continue;
        };
        total.input_tokens += row.input_tokens;
        total.output_tokens += row.output_tokens;
        total.cached_tokens += row.cached_tokens;
        total.cost = total.cost.zip(row.cost).map(|(sum, cost)| sum + cost);
    }
    totals.into_values().collect()
}

fn start_of_last(days: u32) -> f64 {
    let tomorrow = (stoa_hermes::now() / DAY_SECONDS).floor() + 1.0;
    (tomorrow - f64::from(days)) * DAY_SECONDS
}

/// The end of one of the profile's logs.
pub async fn log(scope: &Scope<Manage>, name: Option<String>) -> Result<LogTail> {
    scope
        .blocking(move |profile| stoa_hermes::logs::tail(profile.home(), name.as_deref()))
        .await
}
