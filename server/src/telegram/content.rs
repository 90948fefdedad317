//! What one message holds, in words that a model can read.

use frankenstein::types::{Chat, Message, MessageOrigin, PhotoSize, User};
use serde_json::{Map, Value, json};
use stoa_hermes::state::without_references;

use super::entities::as_markdown;

/// What any message needs.
const CORE_FIELDS: [&str; 3] = ["message_id", "date", "chat"];

/// A file that Telegram holds.
pub struct RemoteFile<'a> {
    pub id: &'a str,
    pub name: String,
    pub bytes: Option<u64>,
    /// It is a voice message or a round video, whose words are the message.
    pub is_spoken: bool,
}

/// Reads a message, without any field whose shape is newer than Stoa.
pub fn read(json: &Value) -> Option<Message> {
    let parse = |fields: &Map<String, Value>| serde_json::from_value(json!(fields)).ok();
    let all = json.as_object()?;
    parse(all).or_else(|| {
        let mut kept = all.clone();
        kept.retain(|name, _| CORE_FIELDS.contains(&name.as_str()));
        for (name, value) in all {
            let is_message = name == "reply_to_message";
            let value = if is_message {
                json!(read(value))
            } else {
                value.clone()
            };
            kept.insert(name.clone(), value);
            if parse(&kept).is_none() {
                kept.remove(name);
            }
        }
        parse(&kept)
    })
}

/// The text or the caption, as it was typed.
pub fn typed(message: &Message) -> &str {
    let text = message.text.as_ref().or(message.caption.as_ref());
    text.map_or("", String::as_str)
}

/// What somebody else wrote is never a command.
pub fn is_command(message: &Message) -> bool {
    typed(message).starts_with('/') && message.forward_origin.is_none()
}

/// Its text with its formatting, after a line for whatever else it is.
pub fn words(message: &Message) -> String {
    let entities = message.entities.as_ref();
    let entities = entities.or(message.caption_entities.as_ref());
    let text = as_markdown(typed(message), entities.map_or(&[], Vec::as_slice));
    let lines = [description(message).unwrap_or_default(), text];
    let lines: Vec<_> = lines.into_iter().filter(|line| !line.is_empty()).collect();
    let words = lines.join("\n");
    match message.forward_origin {
        Some(_) => without_references(&words),
        None => words,
    }
}

/// The lines that say whose words follow, or what they answer.
pub fn context(message: &Message, bot: &User) -> Option<String> {
    if let Some(origin) = &message.forward_origin {
        let name = without_references(&origin_name(origin));
        return Some(format!("[Forwarded from {name}]"));
    }
    let replied = replied_to(message);
    let whom = match (replied, &message.external_reply) {
        (Some(replied), _) => match (&replied.forward_origin, &replied.from) {
            (Some(origin), _) => origin_name(origin),
            (None, Some(user)) if user.id == bot.id => "your message".to_owned(),
            (None, Some(user)) => user_name(user),
            (None, None) => chat_name(&replied.chat),
        },
        (None, Some(external)) => format!("{}, in another chat", origin_name(&external.origin)),
        (None, None) if message.reply_to_story.is_some() => "a story".to_owned(),
        (None, None) => return None,
    };
    let quote = message.quote.as_ref().map(|quote| quote.text.clone());
    let quoted = quote.or(replied.map(words)).unwrap_or_default();
    let quoted: String = quoted.lines().map(|line| format!("> {line}\n")).collect();
    Some(without_references(&format!(
        "[In reply to {whom}]\n{quoted}"
    )))
}

/// In a topic, every message is a reply to the one that opened it.
pub fn replied_to(message: &Message) -> Option<&Message> {
    let replied = message.reply_to_message.as_deref();
    replied.filter(|replied| replied.forum_topic_created.is_none())
}

fn origin_name(origin: &MessageOrigin) -> String {
    match origin {
        MessageOrigin::User(origin) => user_name(&origin.sender_user),
        MessageOrigin::HiddenUser(origin) => origin.sender_user_name.clone(),
        MessageOrigin::Chat(origin) => chat_name(&origin.sender_chat),
        MessageOrigin::Channel(origin) => chat_name(&origin.chat),
    }
}

fn user_name(user: &User) -> String {
    full_name(&user.first_name, user.last_name.as_deref())
}

fn full_name(first: &str, last: Option<&str>) -> String {
    last.map_or(first.to_owned(), |last| format!("{first} {last}"))
}

fn chat_name(chat: &Chat) -> String {
    chat.title.clone().unwrap_or_else(|| "a chat".to_owned())
}

/// What a message is, if it is neither text nor a file.
fn description(message: &Message) -> Option<String> {
    let described = if let Some(venue) = &message.venue {
        let at = &venue.location;
        let (title, address) = (&venue.title, &venue.address);
        format!(
            "[Place: {title}, {address}, at {}, {}]",
            at.latitude, at.longitude
        )
    } else if let Some(at) = &message.location {
        format!("[Location: {}, {}]", at.latitude, at.longitude)
    } else if let Some(contact) = &message.contact {
        let name = full_name(&contact.first_name, contact.last_name.as_deref());
        format!("[Contact: {name}, {}]", contact.phone_number)
    } else if let Some(poll) = &message.poll {
        let options = poll.options.iter();
        let options = options.map(|each| format!("\n- {} ({})", each.text, each.voter_count));
        format!("[Poll: {}]{}", poll.question, options.collect::<String>())
    } else if let Some(list) = &message.checklist {
        let tasks = list.tasks.iter().map(|task| {
            let is_done = task.completion_date.is_some_and(|date| date > 0);
            format!("\n- [{}] {}", if is_done { "x" } else { " " }, task.text)
        });
        format!("[Checklist: {}]{}", list.title, tasks.collect::<String>())
    } else if let Some(dice) = &message.dice {
        format!("[Threw {}: {}]", dice.emoji, dice.value)
    } else if let Some(sticker) = &message.sticker {
        format!("[Sticker: {}]", sticker.emoji.as_deref().unwrap_or("?"))
    } else if let Some(rich) = &message.rich_message {
        let blocks: Vec<_> = rich
            .blocks
            .iter()
            .map(|block| all_text(&json!(block)))
            .collect();
        blocks.join("\n\n")
    } else if is_closed_to_bots(message) {
        "[Something that a bot cannot open, such as a story or paid media]".to_owned()
    } else {
        return None;
    };
    Some(without_references(&described))
}

/// The words within a block of a rich message, at any depth.
fn all_text(node: &Value) -> String {
    match node {
        Value::String(text) => text.clone(),
        Value::Array(items) => {
            let is_inline = items.iter().any(Value::is_string);
            let texts: Vec<_> = items.iter().map(all_text).collect();
            texts.join(if is_inline { "" } else { "\n" })
        }
        Value::Object(fields) => {
            let has_words = |name: &str, value: &Value| name == "text" || !value.is_string();
            let inner = fields.iter().filter(|(name, value)| has_words(name, value));
            inner.map(|(_, value)| all_text(value)).collect()
        }
        _ => String::new(),
    }
}

pub fn is_closed_to_bots(message: &Message) -> bool {
    message.story.is_some()
        || message.paid_media.is_some()
        || message.game.is_some()
        || message.invoice.is_some()
        || message.giveaway.is_some()
}

/// The largest size of a message's photo, or else its one file.
pub fn file_of(message: &Message) -> Option<RemoteFile<'_>> {
    let live = message
        .live_photo
        .as_ref()
        .and_then(|live| live.photo.as_ref());
    let sizes = message.photo.as_ref().or(live).into_iter().flatten();
    let photo: Option<&PhotoSize> = sizes.max_by_key(|size| size.width);
    let (id, bytes, own_name, name) = if let Some(file) = photo {
        (&file.file_id, file.file_size, &None, "photo.jpg")
    } else if let Some(file) = &message.voice {
        (&file.file_id, file.file_size, &None, "voice.ogg")
    } else if let Some(file) = &message.video_note {
        (&file.file_id, file.file_size, &None, "video.mp4")
    } else if let Some(file) = &message.audio {
        (&file.file_id, file.file_size, &file.file_name, "audio.mp3")
    } else if let Some(file) = &message.video {
        (&file.file_id, file.file_size, &file.file_name, "video.mp4")
    } else if let Some(file) = &message.animation {
        (&file.file_id, file.file_size, &file.file_name, "clip.mp4")
    } else {
        let file = message.document.as_ref()?;
        (&file.file_id, file.file_size, &file.file_name, "file")
    };
    Some(RemoteFile {
        id,
        name: own_name.as_deref().unwrap_or(name).to_owned(),
        bytes,
        is_spoken: message.voice.is_some() || message.video_note.is_some(),
    })
}
