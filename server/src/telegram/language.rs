//! The language of Stoa's own words: the owner's choice, or else that of a person's Telegram.

use std::collections::HashMap;

use frankenstein::types::User;
use parking_lot::Mutex;
use stoa_hermes::Logged;
use stoa_i18n::Locale;
use stoa_model::{Error, Place};

use super::Channel;

/// By chat, what is known of the last allowed person who wrote there.
#[derive(Default)]
pub struct Languages(Mutex<HashMap<i64, Heard>>);

struct Heard {
    code: Option<String>,
    /// The language of the chat's menu of commands.
    menu: &'static str,
}

/// An error's message, translated.
pub fn worded(locale: Locale, error: &Error) -> String {
    locale.sentence(&error.reason, &error.args, &error.message)
}

/// A command's output, translated. That of `/help` has a command and its description on each line.
pub fn reword_output(locale: Locale, output: &str) -> String {
    if !output.starts_with('/') || !output.contains(": ") {
        return locale.reword(output);
    }
    let reword = |line: &str| match line.split_once(": ") {
        Some((command, about)) => format!("{command}: {}", locale.reword_own(about)),
        None => line.to_owned(),
    };
    output
        .split('\n')
        .map(reword)
        .collect::<Vec<_>>()
        .join("\n")
}

impl Channel {
    /// Remembers a sender's language. Returns their locale if the chat's menu is in another.
    pub(super) async fn note_language(&self, place: Place, sender: &User) -> Option<Locale> {
        let locale = self.locale_of(sender).await;
        let heard = Heard {
            code: sender.language_code.clone(),
            menu: locale.language(),
        };
        let last = self.languages.0.lock().insert(place.chat_id, heard);
        let menu = last.map_or(Locale::default().language(), |last| last.menu);
        (menu != locale.language()).then_some(locale)
    }

    pub(super) async fn locale_in(&self, place: Place) -> Locale {
        let code = {
            let known = self.languages.0.lock();
            known.get(&place.chat_id).and_then(|last| last.code.clone())
        };
        self.negotiate(code.as_deref()).await
    }

    pub(super) async fn locale_of(&self, user: &User) -> Locale {
        self.negotiate(user.language_code.as_deref()).await
    }

    async fn negotiate(&self, code: Option<&str>) -> Locale {
        let choice = self.bot.owners_language().await;
        let choice = choice.or_log("the owner's language is not known").flatten();
        Locale::negotiate(choice.as_deref(), code.unwrap_or_default())
    }
}
