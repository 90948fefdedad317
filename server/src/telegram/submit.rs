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
use stoa_model::{Place, Question, Result, Submission};

use super::{
    Channel,
    client::MESSAGE_UNITS,
    content::{self, RemoteFile},
    errors, gather,
    incoming::{command_of, place_of},
};

/// The most that the Bot API lets a bot fetch.
const MAX_DOWNLOAD_BYTES: u64 = 20 << 20;
const SPOKEN: &str = "[Voice message]\n";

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
                let rest = if has_more {
                    " Nothing of it was passed on."
                } else {
                    ""
                };
                let words = format!("{}{rest}", error.message);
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
                let profile = scope.name();
                let words =
                    format!("The profile {profile} answers here. /new begins a new conversation.");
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
            self.compose(&scope, parts, &mut submission).await?;
            let is_empty = submission.text.trim().is_empty() && submission.attachments.is_empty();
            if is_empty || self.answers_question(place, &submission.text).await? {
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

    /// Gives a spoken answer to the question that is open. A typed one never comes this far.
    async fn answers_question(&self, place: Place, text: &str) -> Result<bool> {
        let Some(said) = text.strip_prefix(SPOKEN) else {
            return Ok(false);
        };
        let Some((conversation, Some(ask))) = self.waiting_in(place).await? else {
            return Ok(false);
        };
        match ask.question {
            Question::Clarify { .. } => conversation.answer(&ask.id, said).await.map(|()| true),
            _ => Err(errors::telegram_secret_refused()),
        }
    }

    async fn compose(
        &self,
        scope: &Scope<Chat>,
        parts: &[Message],
        submission: &mut Submission,
    ) -> Result<()> {
        for file in parts.iter().filter_map(content::file_of) {
            check_size(&file)?;
        }
        let is_command = content::is_command(&parts[0]);
        if parts[0].edit_date.is_some() {
            submission.text += "[An earlier message was edited, and now reads]\n";
            submission.text += &content::words(&parts[0]);
            return Ok(());
        }
        let mut last_context = None;
        for (index, part) in parts.iter().enumerate() {
            let mut lines = Vec::new();
            let context = content::context(part, &self.me).filter(|_| !is_command);
            // Each part of an album or of a long text repeats it.
            if context != last_context {
                lines.extend(context.clone());
                lines.extend(self.add_replied_file(scope, part, submission).await);
            }
            let goes_on = context.is_none() == last_context.is_none() && lines.is_empty();
            if context.is_none() && last_context.is_some() && part.forward_origin.is_none() {
                lines.push("[The sender's own words]".to_owned());
            }
            last_context = context;
            if let Some(file) = content::file_of(part) {
                let said = self.add_file(scope, part, file, submission).await?;
                lines.extend(said.map(|said| format!("{SPOKEN}{said}")));
            }
            lines.push(match is_command {
                true => self.own_text(part),
                false => content::words(part),
            });
            lines.retain(|line| !line.is_empty());
            if !lines.is_empty() && !submission.text.is_empty() {
                submission.text += if goes_on {
                    seam_after(&parts[index - 1])
                } else {
                    "\n\n"
                };
            }
            submission.text += &lines.join("\n");
        }
        Ok(())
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

/// What stood between a part and the next. A client drops the break at which it cuts a text.
fn seam_after(part: &Message) -> &'static str {
    match gather::units(part) {
        MESSAGE_UNITS.. => "",
        _ if gather::may_be_cut(part) => "\n",
        _ => "\n\n",
    }
}

fn check_size(file: &RemoteFile) -> Result<()> {
    if file.bytes.is_some_and(|bytes| bytes > MAX_DOWNLOAD_BYTES) {
        let megabytes = MAX_DOWNLOAD_BYTES >> 20;
        return Err(errors::telegram_file_too_large(&file.name, megabytes));
    }
    Ok(())
}
