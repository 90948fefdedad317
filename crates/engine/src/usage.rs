//! What profiles have spent, and their logs.

use stoa_model::{LogTail, ProfileFailure, ProfileName, Result, Spending};

use crate::{Caller, Scope};

const DAY: f64 = 86_400.0;

impl Caller {
    /// Over the last `days` days in UTC, today among them, or over all time.
    pub async fn spending(&self, profiles: &[ProfileName], days: Option<u32>) -> Result<Spending> {
        let since = days.map_or(0.0, |days| {
            ((stoa_hermes::now() / DAY).floor() + 1.0 - f64::from(days)) * DAY
        });
        let mut spending = Spending::default();
        for scope in self.scopes(profiles).await? {
            match scope
                .blocking(move |scope| scope.state(|db| db.spent(since)))
                .await
            {
                Ok(rows) => spending.rows.extend(rows),
                Err(error) => spending.failures.push(ProfileFailure {
                    profile: scope.name().clone(),
                    message: error.message,
                }),
            }
        }
        Ok(spending)
    }
}

impl Scope {
    pub async fn log(&self, name: Option<String>) -> Result<LogTail> {
        self.blocking(move |scope| stoa_hermes::logs::tail(scope.home(), name.as_deref()))
            .await
    }
}
