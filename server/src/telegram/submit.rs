//! Makes one submission out of all that a person has sent as one thing.
//!
//! If any part of it cannot be had, nothing is passed on, and they are told why.

use frankenstein::types::Message;
use stoa_engine::{
    Chat, Scope,
    channels::{self, OwedReply},
    conversation::{self, Follower},
    speech, uploads,
};
use stoa_hermes::{Logged, state::without_references};
use stoa_i18n::t;
use stoa_model::{Place, Question, Result, Submission};

use super::{
    Channel,
    client::MESSAGE_UNITS,
    content::{self, RemoteFile},
    errors, gather,
    incoming::{command_of, place_of},
    language::worded,
};

/// The most that the Bot API lets a bot fetch.
const MAX_DOWNLOAD_BYTES: u64 = 20 << 20;
const SPOKEN: &str = "[Voice message]";
const EDITED: &str = "[An earlier message was edited, and now reads]";
const OWN_WORDS: &str = "[The sender's own words]";
const PARAGRAPH: &str = "\n\n";

impl Channel {
    /// Handles the parts, and returns the reply that is now owed, if one is.
    pub(super) async fn handle(
        &self,
        parts: &[Message],
        key: String,
    ) -> Option<(OwedReply, Follower)> {
        let place = place_of(&parts[0]);
        match self.submit(place, parts, key).await {
            Ok(owed) => owed,
            Err(error) => {
                let has_more = parts.len() > 1 || parts[0].caption.is_some();
                let locale = self.locale_in(place).await;
                let problem = worded(locale, &error);
                let words = if has_more {
                    t!(locale, "{problem} Nothing of it was passed on.", problem)
                } else {
                    problem
                };
                self.client.tell(place, &words).await;
                None
            }
        }
    }

    async fn submit(
        &self,
        place: Place,
        parts: &[Message],
        key: String,
    ) -> Result<Option<(OwedReply, Follower)>> {
        let scope = self.bot.scope_for(place).await?;
        let first = &parts[0];
        if content::is_command(first) {
            if first.edit_date.is_some() {
                return Err(errors::telegram_command_edited());
            }
            if matches!(command_of(&self.own_text(first)), "/start" | "/pair") {
                let locale = self.locale_in(place).await;
                let words = t!(
                    locale,
                    "The profile {profile} answers here. /new begins a new conversation.",
                    profile = scope.name()
                );
                self.client.tell(place, &words).await;
                return Ok(None);
            }
        }
        if parts.len() == 1 && content::is_closed_to_bots(first) && first.caption.is_none() {
            return Err(errors::telegram_kind_not_taken());
        }
        let mut submission = Submission {
            key: key.clone(),
            channel: stoa_model::Channel::Telegram,
            ..Submission::default()
        };
        // After a crash it may have been submitted already, and nothing need be fetched again.
        if channels::submitted(&scope, &key).await?.is_none() {
            let own_words = self.compose(&scope, parts, &mut submission).await?;
            let is_empty = submission.text.trim().is_empty() && submission.attachments.is_empty();
            if is_empty
                || self
                    .answers_question(place, parts, own_words.trim())
                    .await?
            {
                return Ok(None);
            }
        }
        let follower = conversation::follow(&scope, &key);
        channels::submit_bound(&scope, place.binding(), submission).await?;
        let owed = OwedReply {
            key,
            profile: scope.name().to_string(),
            place,
            messages: Vec::new(),
            files_done: 0,
        };
        Ok(Some((owed, follower)))
    }

    /// Gives typed or spoken words to the question that is open, if one is.
    async fn answers_question(&self, place: Place, parts: &[Message], words: &str) -> Result<bool> {
        let has_file = |part| content::file_of(part).is_some_and(|file| !file.is_spoken);
        if content::is_command(&parts[0]) || words.is_empty() || parts.iter().any(has_file) {
            return Ok(false);
        }
        // A sticker or a location has only Stoa's description of it.
        let has_words = |part| !content::typed(part).is_empty() || content::file_of(part).is_some();
        if !parts.iter().any(has_words) {
            return Ok(false);
        }
        let Some((conversation, Some(ask))) = self.waiting_in(place).await? else {
            return Ok(false);
        };
        if !self.answers.may_answer(place, &ask.id, parts[0].message_id) {
            return Ok(false);
        }
        match ask.question {
            Question::Clarify { .. } => conversation.answer(&ask.id, words).await.map(|()| true),
            _ => Err(errors::telegram_secret_refused()),
        }
    }

    /// Fills in the text and the attachments. Returns the words alone, without their context.
    async fn compose(
        &self,
        scope: &Scope<Chat>,
        parts: &[Message],
        submission: &mut Submission,
    ) -> Result<String> {
        for file in parts.iter().filter_map(content::file_of) {
            check_size(&file)?;
        }
        if parts[0].edit_date.is_some() {
            submission.text = format!("{EDITED}\n{}", content::words(&parts[0]));
            return Ok(String::new());
        }
        let is_command = content::is_command(&parts[0]);
        let mut own_words = String::new();
        let mut last_context = None;
        let mut seam = "";
        for part in parts {
            let mut lines = Vec::new();
            let context = content::context(part, &self.me).filter(|_| !is_command);
            // Each part of an album or of a long text repeats it.
            if context != last_context {
                lines.push(context.clone().unwrap_or_else(|| OWN_WORDS.to_owned()));
                lines.extend(self.add_replied_file(scope, part, submission).await);
                seam = PARAGRAPH;
                last_context = context;
            }
            let mut words = Vec::new();
            if let Some(file) = content::file_of(part)
                && let Some(said) = self.add_file(scope, part, file, submission).await?
            {
                lines.push(SPOKEN.to_owned());
                words.push(said);
            }
            words.push(if is_command {
                self.own_text(part)
            } else {
                content::words(part)
            });
            append(&mut own_words, seam, &words);
            append(&mut submission.text, seam, &[lines, words].concat());
            seam = seam_after(part);
        }
        Ok(own_words)
    }

    /// Attaches a file. Of a voice message, it returns the words instead.
    async fn add_file(
        &self,
        scope: &Scope<Chat>,
        message: &Message,
        file: RemoteFile<'_>,
        submission: &mut Submission,
    ) -> Result<Option<String>> {
        check_size(&file)?;
        self.client.show_typing(place_of(message));
        let bytes = self.client.download(file.id).await;
        let bytes = bytes.map_err(|failure| errors::telegram_file_not_fetched(failure.message))?;
        if !file.is_spoken {
            let upload = uploads::add(scope, &file.name, bytes).await?;
            submission.attachments.push(upload.id);
            return Ok(None);
        }
        let said = speech::transcribe(scope, bytes).await?;
        if said.is_empty() {
            return Err(errors::telegram_nothing_heard());
        }
        Ok(Some(without_references(&said)))
    }

    /// Attaches the file of the message that this one answers, and returns a line about it. The
    /// reply goes on without it if it cannot be had.
    async fn add_replied_file(
        &self,
        scope: &Scope<Chat>,
        message: &Message,
        submission: &mut Submission,
    ) -> Option<String> {
        let file = content::file_of(content::replied_to(message)?)?;
        let name = without_references(&file.name);
        let added = self.add_file(scope, message, file, submission).await;
        Some(
            match added.or_log("the file that was replied to is not passed on") {
                Some(Some(said)) => format!("[That is a voice message, which says: {said}]\n"),
                Some(None) => format!("[That has the attached {name}]\n"),
                None => format!("[That has {name}, which could not be fetched]\n"),
            },
        )
    }
}

/// Adds the lines that are not empty, after `seam` if anything stands before them.
fn append(text: &mut String, seam: &str, lines: &[String]) {
    let lines: Vec<_> = lines
        .iter()
        .filter(|line| !line.is_empty())
        .cloned()
        .collect();
    if !text.is_empty() && !lines.is_empty() {
        *text += seam;
    }
    *text += &lines.join("\n");
}

/// What stood between a part and the next. A client drops the break at which it cuts a text.
fn seam_after(part: &Message) -> &'static str {
    match gather::units(part) {
        MESSAGE_UNITS.. => "",
        _ if gather::may_be_cut(part) => "\n",
        _ => PARAGRAPH,
    }
}

fn check_size(file: &RemoteFile) -> Result<()> {
    if file.bytes.is_some_and(|bytes| bytes > MAX_DOWNLOAD_BYTES) {
        let megabytes = MAX_DOWNLOAD_BYTES >> 20;
        return Err(errors::telegram_file_too_large(&file.name, megabytes));
    }
    Ok(())
}
