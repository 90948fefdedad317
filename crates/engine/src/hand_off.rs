//! Sends chosen messages and files to another profile. Nothing else ever crosses between two.

use std::{fs::File, io::Read as _};

use futures::TryStreamExt;
use sha2::{Digest, Sha256};
use stoa_hermes::{
    Logged,
    state::{escaped, without_attachment_lines, without_references},
};
use stoa_i18n::phrase;
use stoa_model::{
    Attachment, ConversationId, Delivery, HandOff, HandOffEnd, HandOffFile, HandOffPreview, Notice,
    Result, Role, Sentence, Submission, Submitted,
};
use tokio_util::io::ReaderStream;

use crate::{
    blocking,
    conversation::{self, Context, Conversation, check_text},
    digest, hex,
    idempotency::Keyed,
    profile::Profile,
    random_hex,
    scope::{Caller, Chat, Read, Scope},
    uploads::{self, MAX_UPLOAD_BYTES},
    workspace,
};

const MOST_MESSAGES: usize = 200;
const MOST_FILES: usize = 20;

/// The two sides, in each of which the person may chat.
pub struct Crossing {
    from: Scope<Chat>,
    conversation: Conversation<Chat>,
    to: Scope<Chat>,
    hand_off: HandOff,
}

/// A file that is to cross, under its name alone.
struct Named {
    name: String,
    file: File,
}

impl Crossing {
    pub async fn open(
        caller: &Caller,
        from: &Scope<Chat>,
        id: &ConversationId,
        mut hand_off: HandOff,
    ) -> Result<Self> {
        let conversation = conversation::open(from, id).await?;
        let to: Scope<Chat> = caller.scope(&hand_off.to).await?;
        if to.name() == from.name() {
            return Err(errors::hand_off_to_itself());
        }
        if hand_off.messages.len() > MOST_MESSAGES
            || hand_off.files.len() + hand_off.attachments.len() > MOST_FILES
        {
            return Err(errors::hand_off_too_long(MOST_MESSAGES, MOST_FILES));
        }
        hand_off.messages.sort_by_key(|message| message.0);
        hand_off.messages.dedup();
        Ok(Self {
            from: from.clone(),
            conversation,
            to,
            hand_off,
        })
    }

    pub async fn preview(&self) -> Result<HandOffPreview> {
        describe(self.text().await?, self.files().await?).await
    }

    /// Starts the other profile's conversation, provided that it gets what had this version.
    pub async fn send(&self, version: &str, key: String) -> Result<Submitted> {
        if self.hand_off.as_goal && self.hand_off.note.trim().is_empty() {
            return Err(errors::hand_off_needs_goal());
        }
        let request = Keyed::new(key, &["hand_off", version])?;
        let send = async {
            let mut copies = Vec::new();
            let sent = self.copy_and_send(version, &request, &mut copies).await;
            if sent.is_err() {
                self.to
                    .blocking(move |profile| remove_all(profile, &copies))
                    .await?;
            }
            sent
        };
        request.once(&self.to, Box::pin(send)).await
    }

    async fn copy_and_send(
        &self,
        version: &str,
        request: &Keyed,
        copies: &mut Vec<Attachment>,
    ) -> Result<Submitted> {
        let text = self.text().await?;
        // The copies are compared with the preview, since the agent may be writing the originals.
        let mut copied = Vec::new();
        for Named { name, file } in self.files().await? {
            let pieces = ReaderStream::new(tokio::fs::File::from_std(file));
            let pieces = pieces.map_err(|cause| errors::hand_off_file_unreadable(&name, cause));
            let copy = uploads::receive(&self.to, &name, pieces).await?;
            copies.push(copy.clone());
            let file = uploads::open(&self.to, copy.id).await?.file;
            copied.push(Named { name, file });
        }
        if describe(text.clone(), copied).await?.version != version {
            return Err(errors::hand_off_changed());
        }
        let submission = Submission {
            attachments: copies.iter().map(|copy| copy.id.clone()).collect(),
            ..Submission::default()
        };
        check_text(&text, &submission.attachments)?;
        let mut context = Context {
            scope: &self.to,
            request,
            submission: &submission,
            conversation: None,
            has_sent: false,
        };
        let accepted = context.accept(escaped(&text)).await?;
        let begun = context.get_or_create().await?.clone();
        let link = random_hex(12);
        let begin = async {
            if self.hand_off.as_goal {
                begun.set_goal(&self.hand_off.note).await?;
            }
            add_end(&self.to, &begun, &link, sentences::handed_over_here()).await?;
            context.enqueue(accepted, Delivery::Queue, None).await
        };
        let sent = begin.await;
        if sent.is_ok() {
            let linked = add_end(
                &self.from,
                &self.conversation,
                &link,
                sentences::handed_over_there(),
            );
            linked
                .await
                .or_log("a hand-off is linked from one end alone");
            self.audit(&begun).await;
        } else {
            begun
                .delete()
                .await
                .or_log("a hand-off that failed has left an empty conversation");
        }
        sent
    }

    async fn audit(&self, begun: &Conversation<Chat>) {
        let HandOff {
            messages,
            files,
            attachments,
            ..
        } = &self.hand_off;
        let entry = phrase!(
            "Handed off from {from} in {from_profile} to {to} in {to_profile} (messages: {messages}, files: {files})",
            from = self.conversation.id(),
            from_profile = self.from.name(),
            to = begun.id(),
            to_profile = self.to.name(),
            messages = messages.len(),
            files = files.len() + attachments.len()
        );
        self.from.audit(&entry).await;
        self.to.audit(entry).await;
    }

    /// The first message of the new conversation: the note, and then what was chosen as quotes.
    async fn text(&self) -> Result<String> {
        let mut paragraphs = vec![self.hand_off.note.trim().to_owned()];
        for id in &self.hand_off.messages {
            let message = self.conversation.message(*id).await?;
            let speaker = match message.role {
                Role::User => "The user",
                Role::Assistant => "The agent",
                Role::Tool | Role::Notice => return Err(errors::hand_off_not_spoken()),
            };
            let said = without_attachment_lines(&message.text);
            let lines: Vec<_> = said
                .trim()
                .lines()
                .map(|line| format!("> {line}"))
                .collect();
            let quote = without_references(&lines.join("\n"));
            paragraphs.push(format!("{speaker} said, in another conversation:\n{quote}"));
        }
        Ok(paragraphs.join("\n\n").trim().to_owned())
    }

    async fn files(&self) -> Result<Vec<Named>> {
        let mut files = Vec::new();
        for path in &self.hand_off.files {
            let within = Some(self.conversation.id().clone());
            let file = workspace::download(&self.from, within, path.clone())
                .await?
                .file;
            let name = uploads::safe_name(path);
            files.push(Named { name, file });
        }
        for id in &self.hand_off.attachments {
            let uploads::Upload { name, file, .. } = uploads::open(&self.from, id.clone()).await?;
            files.push(Named { name, file });
        }
        for Named { name, file } in &files {
            if file
                .metadata()
                .is_ok_and(|about| about.len() > MAX_UPLOAD_BYTES as u64)
            {
                return Err(errors::hand_off_file_too_large(
                    name,
                    MAX_UPLOAD_BYTES >> 20,
                ));
            }
        }
        Ok(files)
    }
}

async fn describe(text: String, named: Vec<Named>) -> Result<HandOffPreview> {
    blocking(move || {
        let mut version = digest(&[&text]);
        let mut files = Vec::new();
        for Named { name, file } in named {
            let (bytes, hash) =
                measure(file).map_err(|cause| errors::hand_off_file_unreadable(&name, cause))?;
            version = digest(&[&version, &name, &hash]);
            files.push(HandOffFile { name, bytes });
        }
        Ok(HandOffPreview {
            text,
            files,
            version,
        })
    })
    .await
}

/// A file's size and its SHA-256.
fn measure(mut file: File) -> std::io::Result<(u64, String)> {
    let mut hash = Sha256::new();
    let mut buffer = vec![0; 64 << 10];
    let mut size = 0;
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok((size, hex(&hash.finalize()))),
            read => {
                hash.update(&buffer[..read]);
                size += read as u64;
            }
        }
    }
}

fn remove_all(profile: &Profile, copies: &[Attachment]) -> Result<()> {
    for copy in copies {
        uploads::remove(profile, copy);
    }
    Ok(())
}

/// The notice names only the link, since its reader may have no grant on the other side.
async fn add_end(
    scope: &Scope<Chat>,
    end: &Conversation<Chat>,
    link: &str,
    mut notice: Sentence,
) -> Result<()> {
    notice.args.insert("hand_off".to_owned(), link.to_owned());
    let link = link.to_owned();
    let id = end.id().clone();
    scope
        .blocking(move |profile| profile.store().add_hand_off_end(&link, &id))
        .await?;
    end.add_note(Notice::Info, notice).await
}

/// The other end of a hand-off. `None` if that is gone, or the person may not read it.
pub async fn other_end(
    caller: &Caller,
    scope: &Scope<Read>,
    id: ConversationId,
    link: String,
) -> Result<Option<HandOffEnd>> {
    let end = scope.blocking(move |profile| profile.store().other_end(&link, &id));
    let Some((profile, conversation)) = end.await? else {
        return Ok(None);
    };
    let title = async {
        let other = caller.scope::<Read>(&profile).await?;
        conversation::open(&other, &conversation)
            .await?
            .status()
            .await
    };
    Ok(title.await.ok().map(|status| HandOffEnd {
        profile,
        conversation,
        title: status.title,
    }))
}

mod errors {
    stoa_model::errors! {
        Invalid hand_off_to_itself() = "Choose another profile. Within one, use Branch.";
        TooLarge hand_off_too_long(messages, files) =
            "A hand-off takes at most {messages} messages and {files} files.";
        Invalid hand_off_not_spoken() = "Only what the user or the agent said can be handed off.";
        Invalid hand_off_needs_goal() = "Write the goal for the other agent.";
        TooLarge hand_off_file_too_large(name, limit) = "{name} is larger than {limit} MB.";
        Unavailable hand_off_file_unreadable(name, cause) = "Cannot read {name}: {cause}.";
        Conflict hand_off_changed() =
            "What would be sent has changed since it was shown. Look at it again.";
    }
}

mod sentences {
    stoa_model::sentences! {
        handed_over_there() = "Sent to another profile.";
        handed_over_here() = "Sent from another profile.";
    }
}
