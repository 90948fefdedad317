//! Translates the errors and notices in what the server sends to a page. They are English until
//! then, because the same values are stored, shared between tabs and sent to scripts.

use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};
use stoa_i18n::{Locale, phrase};

/// The fields that hold Stoa's words with no reason beside them. Each comes with another field of
/// its type, which tells it from fields of the same name elsewhere.
const WORDED_FIELDS: &[(&str, &str)] = &[
    ("summary", "retried"),     // ActivityItem
    ("off", "file_count"),      // ChangeCard
    ("hint", "text"),           // Completion
    ("detail", "outcome"),      // Decision
    ("reason", "turns_used"),   // Goal
    ("problem", "tested"),      // HermesInstall
    ("problem", "writes"),      // Inbox
    ("problem", "hue"),         // ProfileCard
    ("problem", "can_restore"), // ProfileSettings
    ("last_error", "timing"),   // ScheduledJob
    ("warning", "is_dead"),     // Route
    ("step", "seconds"),        // RunningWork
    ("output", "conversation"), // Submitted
    ("progress", "goal"),       // Task
    ("obstacle", "suggestion"), // Uncommitted
    ("cause", "place"),         // Undelivered
    ("reason", "kind"),         // WriteState
    // A variant with one field has no other to name.
    ("log", "log"),         // HermesState::Preparing
    ("message", "message"), // HermesState::Failed, BotState::Problem, ProfileFailure
    ("failed", "failed"),   // SignInState::Failed
];

/// The same for fields that hold nothing but Stoa's words, and never the agent's or Hermes'.
const OWN_FIELDS: &[(&str, &str)] = &[
    ("what", "who"),        // AuditEntry
    ("skipped", "present"), // ImportReport
    ("summary", "rewind"),  // Rewound
];

/// Translates a value for the page that is being rendered.
pub fn translated<Reply: Serialize + DeserializeOwned>(reply: Reply) -> Reply {
    let locale = super::locale();
    if !locale.translates() {
        return reply;
    }
    let Ok(mut json) = serde_json::to_value(&reply) else {
        return reply;
    };
    translate(locale, &mut json);
    // Read from bytes, since each type has that parser already.
    crate::json::parse(&json.to_string()).unwrap_or(reply)
}

/// Translates JSON in place.
pub fn translate(locale: Locale, json: &mut Value) {
    match json {
        Value::Array(items) => items.iter_mut().for_each(|item| translate(locale, item)),
        Value::Object(fields) => {
            translate_sentence(locale, fields);
            translate_worded_fields(locale, fields);
            for field in fields.values_mut() {
                translate(locale, field);
            }
        }
        _ => {}
    }
}

/// Translates an `Error`, a `Sentence`, or a `Message` that says one.
fn translate_sentence(locale: Locale, fields: &mut Map<String, Value>) {
    let Some(Value::String(reason)) = fields.get("reason").cloned() else {
        return;
    };
    let args = fields.get("args").cloned().unwrap_or_default();
    let args = serde_json::from_value(args).unwrap_or_default();
    for name in ["message", "text"] {
        if let Some(Value::String(text)) = fields.get_mut(name) {
            *text = locale.sentence(&reason, &args, text);
        }
    }
}

fn translate_worded_fields(locale: Locale, fields: &mut Map<String, Value>) {
    for (name, sibling) in WORDED_FIELDS {
        if fields.contains_key(*sibling) {
            change_texts(fields.get_mut(*name), &|text| locale.reword(text));
        }
    }
    for (name, sibling) in OWN_FIELDS {
        if fields.contains_key(*sibling) {
            change_texts(fields.get_mut(*name), &|text| locale.reword_own(text));
        }
    }
    // A title is the user's own, but for a report's and that of a conversation with no words yet.
    let is_report = fields.get("kind").is_some_and(|kind| kind == "report");
    if let Some(Value::String(title)) = fields.get_mut("title")
        && (is_report || *title == phrase!("New conversation"))
    {
        *title = locale.reword_own(title);
    }
}

/// Changes a text, or each in a list.
fn change_texts(field: Option<&mut Value>, change: &dyn Fn(&str) -> String) {
    match field {
        Some(Value::String(text)) => *text = change(text),
        Some(Value::Array(texts)) => texts
            .iter_mut()
            .for_each(|text| change_texts(Some(text), change)),
        _ => {}
    }
}
