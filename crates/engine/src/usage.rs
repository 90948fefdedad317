//! What profiles have spent, and their logs.

use stoa_model::{LogTail, ProfileFailure, ProfileName, Result, Spending};

use crate::scope::{Caller, Manage, Scope};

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
            .blocking(move |profile| profile.state(|db| db.spent(since)))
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
