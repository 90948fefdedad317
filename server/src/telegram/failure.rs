//! Why a call to Telegram failed, and whether to make it again.

use std::time::Duration;

use stoa_i18n::phrase;

const FIRST_WAIT: Duration = Duration::from_secs(1);
const LONGEST_WAIT: Duration = Duration::from_secs(60);

#[derive(Debug)]
pub struct Failure {
    /// `None` when Telegram gave no answer.
    pub code: Option<u64>,
    pub message: String,
    /// The request left, and no answer came. Telegram may have carried it out.
    pub may_be_done: bool,
}

impl Failure {
    pub fn refusal(code: u64, message: String) -> Self {
        Self {
            code: Some(code),
            message,
            may_be_done: false,
        }
    }

    /// A 429 need not say how long to wait.
    pub fn may_pass(&self) -> bool {
        self.code.is_none_or(|code| code == 429 || code >= 500)
    }

    /// Whether a message can be sent again with no risk of arriving twice.
    pub fn is_worth_resending(&self) -> bool {
        self.may_pass() && !self.may_be_done
    }

    /// What a person is told of a message that failed so.
    pub fn explained(&self) -> String {
        match self.code {
            _ if self.may_be_done => {
                phrase!(
                    "Telegram did not confirm it. It may have arrived, so it was not sent again."
                )
            }
            Some(_) => phrase!("Telegram said: {said}", said = self.message),
            None => self.message.clone(),
        }
    }
}

/// The address holds the token, so it is kept out of the message.
impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        Self {
            code: error.status().map(|status| status.as_u16().into()),
            may_be_done: !error.is_connect() && !error.is_status(),
            message: phrase!(
                "Telegram cannot be reached: {cause}.",
                cause = error.without_url()
            ),
        }
    }
}

impl From<stoa_model::Error> for Failure {
    fn from(error: stoa_model::Error) -> Self {
        Self {
            code: None,
            message: error.message,
            may_be_done: false,
        }
    }
}

impl std::fmt::Display for Failure {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.message)
    }
}

/// Waits that double, up to a minute.
#[derive(Default)]
pub struct Backoff(Option<Duration>);

impl Backoff {
    pub fn next_wait(&mut self) -> Duration {
        let wait = self.0.map_or(FIRST_WAIT, |last| LONGEST_WAIT.min(2 * last));
        *self.0.insert(wait)
    }

    pub async fn wait(&mut self) {
        tokio::time::sleep(self.next_wait()).await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_waits_double_up_to_a_minute() {
        let mut backoff = Backoff::default();
        let waits = [(); 8].map(|()| backoff.next_wait().as_secs());
        assert_eq!(waits, [1, 2, 4, 8, 16, 32, 60, 60]);
    }
}
