//! What a notification says. The service worker reads it as JSON.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use serde_json::{Map, Value, json};
use stoa_i18n::{Locale, Text, msg, t};
use stoa_model::{
    ActivityItem, Ask, ConversationId, ProfileName, Question, WorkOutcome, approval_label,
};

use crate::activity::one_line;

pub(super) const DAY_SECONDS: f64 = 86_400.0;
/// The longest command that every system shows whole.
const FITTING_CHARS: usize = 80;

#[derive(Clone)]
pub(super) struct Notification {
    profile: ProfileName,
    /// What happened, in words that name nothing.
    headline: Text,
    body: Body,
    /// Where a press leads, from Stoa's base path.
    path: String,
    /// A browser shows one notification for each tag.
    tag: String,
    approval: Option<Approval>,
    pub seconds_to_live: u64,
    pub is_urgent: bool,
}

#[derive(Clone)]
enum Body {
    /// Only the headline is shown.
    Hidden,
    /// Someone else's words.
    Quoted(String),
    /// The title of some work, and why it did not finish, which may be in Stoa's words.
    Unfinished { title: String, cause: String },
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
    fn new(headline: Text, profile: &ProfileName, body: Body, path: String, tag: String) -> Self {
        Self {
            profile: profile.clone(),
            headline,
            body,
            path,
            tag,
            approval: None,
            seconds_to_live: DAY_SECONDS as u64,
            is_urgent: false,
        }
    }

    pub fn test() -> Self {
        let headline = msg!("Notifications work");
        let tag = format!("test-{}", stoa_hermes::now());
        Self::new(
            headline,
            &ProfileName::of_root(),
            Body::Hidden,
            "inbox".to_owned(),
            tag,
        )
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
        let body = if item.command.is_none() && item.outcome != WorkOutcome::Finished {
            let cause = detail.clone();
            Body::Unfinished { title, cause }
        } else {
            Body::Quoted(format!("{title}\n{}", one_line(detail)))
        };
        let headline = item.outcome.headline(item.kind);
        let tag = format!("item-{}", item.id);
        Self::new(headline, &item.profile, body, path, tag)
    }

    pub fn of_ask(profile: &ProfileName, id: &ConversationId, ask: &Ask) -> Self {
        let (headline, body) = match &ask.question {
            Question::Approval { command, .. } => (msg!("Run this command?"), command.as_str()),
            Question::Clarify { text, .. } => (msg!("The agent asks"), text.as_str()),
            Question::Sudo => (msg!("A command needs sudo"), ""),
            Question::Secret { prompt, .. } => (msg!("The agent needs a secret"), prompt.as_str()),
        };
        let tag = format!("ask-{}", ask.id);
        let line = one_line(body);
        let is_whole = line == body && body.chars().count() <= FITTING_CHARS;
        let mut notification = Self::new(
            headline,
            profile,
            Body::Quoted(line),
            chat_path(profile, id),
            tag,
        );
        notification.is_urgent = true;
        notification.seconds_to_live =
            (ask.expires_at - stoa_hermes::now()).clamp(0.0, DAY_SECONDS) as u64;
        if let Question::Approval { choices, .. } = &ask.question {
            let may_allow = is_whole && choices.iter().any(|choice| choice == "once");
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
        self.body = Body::Hidden;
        if let Some(approval) = &mut self.approval {
            self.headline = msg!("An approval is waiting");
            approval.choices = vec!["deny"];
        }
        self
    }

    /// What the service worker is sent. It has no words of its own.
    pub fn payload(&self, locale: Locale) -> Value {
        let headline = locale.text(self.headline);
        let title = format!("{}: {headline}", self.profile);
        let (title, body) = match &self.body {
            Body::Hidden => ("Stoa".to_owned(), headline.to_owned()),
            Body::Quoted(text) => (title, text.clone()),
            Body::Unfinished { title: work, cause } => (
                title,
                format!("{work}\n{}", one_line(&locale.reword(cause))),
            ),
        };
        let mut payload = json!({
            "title": title,
            "body": body,
            "path": self.path,
            "tag": self.tag,
            "lang": locale.language(),
            "dir": locale.direction(),
        });
        if let Some(approval) = &self.approval {
            payload["approval"] = json!(approval);
            payload["labels"] = approval.labels(locale);
            payload["failures"] = failures(locale);
            // A command must be read in the order in which it runs.
            if !matches!(self.body, Body::Hidden) {
                payload["dir"] = json!("ltr");
            }
        }
        payload
    }
}

impl Approval {
    /// What each button says, by its choice.
    fn labels(&self, locale: Locale) -> Value {
        let mut labels = Map::new();
        for &choice in &self.choices {
            let label = approval_label(choice).map_or(choice, |label| locale.text(label));
            labels.insert(choice.to_owned(), json!(label));
        }
        Value::Object(labels)
    }
}

/// What is shown if the press of a button answers nothing.
fn failures(locale: Locale) -> Value {
    json!({
        "title": t!(locale, "Nothing was answered"),
        "dir": locale.direction(),
        "signed_out": t!(locale, "You are signed out."),
        "too_late": t!(locale, "It was too late: that approval is no longer open."),
        "refused": t!(locale, "Stoa refused the answer."),
        "unreachable": t!(locale, "Stoa cannot be reached."),
    })
}

fn chat_path(profile: &ProfileName, id: &ConversationId) -> String {
    const ESCAPED: &percent_encoding::AsciiSet = &NON_ALPHANUMERIC.remove(b'_').remove(b'-');
    format!(
        "p/{profile}/c/{}",
        utf8_percent_encode(id.as_str(), ESCAPED)
    )
}
