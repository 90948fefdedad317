//! What a notification says. The service worker reads it as JSON.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use stoa_model::{ActivityItem, Ask, ConversationId, ProfileName, Question, WorkOutcome};

use crate::activity::one_line;

pub(super) const DAY_SECONDS: f64 = 86_400.0;
/// The longest command that every system shows whole.
const FITTING_CHARS: usize = 80;

#[derive(Clone, Serialize)]
pub(super) struct Notification {
    title: String,
    body: String,
    /// Where a press leads, from Stoa's base path.
    path: String,
    /// A browser shows one notification for each tag.
    tag: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    approval: Option<Approval>,
    /// What happened, in words that name nothing.
    #[serde(skip)]
    headline: String,
    #[serde(skip)]
    pub seconds_to_live: u64,
    #[serde(skip)]
    pub is_urgent: bool,
}

/// What the notification's buttons send to `answer`.
#[derive(Clone, Serialize)]
struct Approval {
    profile: ProfileName,
    id: ConversationId,
    ask: String,
    choices: Vec<&'static str>,
}

impl Notification {
    fn new(headline: String, profile: &ProfileName, body: &str, path: String, tag: String) -> Self {
        Self {
            title: format!("{profile}: {headline}"),
            body: one_line(body),
            path,
            tag,
            approval: None,
            headline,
            seconds_to_live: DAY_SECONDS as u64,
            is_urgent: false,
        }
    }

    pub fn test() -> Self {
        let headline = "Notifications work".to_owned();
        let tag = format!("test-{}", stoa_hermes::now());
        Self::new(
            headline,
            &ProfileName::of_root(),
            "",
            "inbox".to_owned(),
            tag,
        )
        .without_text()
    }

    pub fn of_item(item: &ActivityItem) -> Self {
        let path = match (&item.conversation, item.outcome) {
            // "Allow and retry" is there.
            (_, WorkOutcome::Expired) => "inbox".to_owned(),
            (Some(id), _) => chat_path(&item.profile, id),
            (None, _) => format!("p/{}/cron", item.profile),
        };
        let title: String = item.title.chars().take(FITTING_CHARS).collect();
        let detail = item.command.as_ref().unwrap_or(&item.summary);
        let headline = item.outcome.headline(item.kind);
        Self {
            body: format!("{title}\n{}", one_line(detail)),
            ..Self::new(
                headline,
                &item.profile,
                "",
                path,
                format!("item-{}", item.id),
            )
        }
    }

    pub fn of_ask(profile: &ProfileName, id: &ConversationId, ask: &Ask) -> Self {
        let (headline, body) = match &ask.question {
            Question::Approval { command, .. } => ("Run this command?", command.as_str()),
            Question::Clarify { text, .. } => ("The agent asks", text.as_str()),
            Question::Sudo => ("A command needs sudo", ""),
            Question::Secret { prompt, .. } => ("The agent needs a secret", prompt.as_str()),
        };
        let tag = format!("ask-{}", ask.id);
        let mut notification = Self::new(
            headline.to_owned(),
            profile,
            body,
            chat_path(profile, id),
            tag,
        );
        notification.is_urgent = true;
        notification.seconds_to_live =
            (ask.expires_at - stoa_hermes::now()).clamp(0.0, DAY_SECONDS) as u64;
        if let Question::Approval {
            command, choices, ..
        } = &ask.question
        {
            let is_whole =
                notification.body == *command && command.chars().count() <= FITTING_CHARS;
            let may_allow = is_whole && choices.iter().any(|choice| choice == "once");
            notification.headline = "An approval is waiting".to_owned();
            notification.approval = Some(Approval {
                profile: profile.clone(),
                id: id.clone(),
                ask: ask.id.clone(),
                choices: if may_allow {
                    vec!["deny", "once"]
                } else {
                    vec!["deny"]
                },
            });
        }
        notification
    }

    /// The form for a lock screen. A command that is not shown cannot be allowed.
    pub fn without_text(mut self) -> Self {
        self.title = "Stoa".to_owned();
        self.body = self.headline.clone();
        if let Some(approval) = &mut self.approval {
            approval.choices = vec!["deny"];
        }
        self
    }
}

fn chat_path(profile: &ProfileName, id: &ConversationId) -> String {
    const ESCAPED: &percent_encoding::AsciiSet = &NON_ALPHANUMERIC.remove(b'_').remove(b'-');
    format!(
        "p/{profile}/c/{}",
        utf8_percent_encode(id.as_str(), ESCAPED)
    )
}
