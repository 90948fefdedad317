//! Takes a profile's keys out of text that is about to be shown or logged.

use crate::Config;

pub struct Secrets(Vec<String>);

impl Secrets {
    pub fn of(config: &Config) -> Self {
        Self::of_all([config], [])
    }

    /// The keys of several profiles, and some others.
    pub fn of_all<'a>(
        configs: impl IntoIterator<Item = &'a Config>,
        others: impl IntoIterator<Item = String>,
    ) -> Self {
        let keys = configs.into_iter().flat_map(Config::secrets);
        let mut secrets: Vec<_> = keys.map(str::to_owned).chain(others).collect();
        // The longest go first, since one may be the start of another.
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        Self(secrets)
    }

    pub fn hide(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for secret in &self.0 {
            text = text.replace(secret, "(hidden)");
        }
        text
    }
}
