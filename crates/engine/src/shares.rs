//! Share links. Each is a snapshot that is rendered once, so nothing that is said later can reach it.

use std::path::Path;

use stoa_hermes::Secrets;
use stoa_i18n::{Locale, phrase};
use stoa_model::{
    ConversationId, Message, Notice, Result, Role, Share, ShareContent, SharePreview, Topic,
};

pub use crate::store::Snapshot;
use crate::{
    Engine, blocking, conversation, digest,
    documents::{self, Draw},
    random_hex,
    scope::{Manage, Read, Scope},
};

const DAY_SECONDS: u32 = 86_400;
const USUAL_SECONDS: u32 = 7 * DAY_SECONDS;
const MOST_DAYS: u32 = 365;
const MAX_BYTES: usize = 10 << 20;
const TOKEN_BYTES: usize = 24;

/// What a snapshot takes from the request that makes it.
pub struct Maker {
    pub locale: Locale,
    /// The host at which they reach Stoa. No address there is published.
    pub host: String,
    pub draw: Draw,
}

pub async fn preview(
    scope: &Scope<Manage>,
    id: &ConversationId,
    content: ShareContent,
    maker: &Maker,
) -> Result<SharePreview> {
    let transcript = conversation::open(scope, id).await?.whole().await?;
    let messages = transcript.messages.into_iter();
    let mut messages: Vec<_> = messages.filter_map(|each| chosen(each, content)).collect();
    if messages.is_empty() {
        return Err(errors::nothing_to_share());
    }
    let mut title = without_cut_word(transcript.title);
    let mut texts = vec![&mut title];
    texts.extend(messages.iter_mut().flat_map(texts_of));
    if texts.iter().map(|text| text.len()).sum::<usize>() > MAX_BYTES {
        return Err(errors::share_too_large(MAX_BYTES >> 20));
    }
    let shown = texts.iter_mut().map(|text| std::mem::take(*text));
    let hidden = hide(scope, &maker.host, shown.collect()).await?;
    for (text, hidden) in texts.into_iter().zip(hidden) {
        *text = hidden;
    }
    // A picture is drawn from its source, so it adds nothing to what was seen.
    let version = digest(&[&title, &serde_json::json!(messages).to_string()]);
    let html = documents::articles(maker.locale, messages, maker.draw).await?;
    Ok(SharePreview {
        title,
        html,
        version,
    })
}

/// With a `version`, it is refused unless it shows what that preview did.
pub async fn create(
    scope: &Scope<Manage>,
    id: &ConversationId,
    content: ShareContent,
    seconds: Option<u32>,
    version: Option<&str>,
    maker: &Maker,
) -> Result<Share> {
    let seconds = seconds.unwrap_or(USUAL_SECONDS);
    if !(1..=MOST_DAYS * DAY_SECONDS).contains(&seconds) {
        return Err(errors::bad_share_time(MOST_DAYS));
    }
    let id = conversation::open(scope, id).await?.id().clone();
    let shown = preview(scope, &id, content, maker).await?;
    if version.is_some_and(|seen| seen != shown.version) {
        return Err(errors::share_changed());
    }
    let made_by = scope.person().account().to_owned();
    let expires_at = stoa_hermes::now() + f64::from(seconds);
    let token = random_hex(TOKEN_BYTES);
    let share = scope
        .blocking(move |profile| {
            profile
                .store()
                .add_share(&id, &token, &shown, content, &made_by, expires_at)
        })
        .await?;
    let what = phrase!(
        "Made a public link to the conversation {id}",
        id = share.conversation
    );
    scope.audit(what).await;
    scope.announce(Topic::Profile);
    Ok(share)
}

pub async fn list(scope: &Scope<Manage>) -> Result<Vec<Share>> {
    scope.blocking(|profile| profile.store().shares()).await
}

pub async fn revoke(scope: &Scope<Manage>, share: i64) -> Result<()> {
    let removed = scope.blocking(move |profile| profile.store().remove_share(share));
    let id = removed.await?.ok_or_else(errors::no_share)?;
    let what = phrase!("Revoked a public link to the conversation {id}", id);
    scope.audit(what).await;
    scope.announce(Topic::Profile);
    Ok(())
}

/// What a link shows, to anybody. It ends with its conversation, even one that Hermes has deleted.
pub async fn open(engine: &Engine, token: String) -> Result<Snapshot> {
    let found = engine.stored(move |store| store.snapshot(&token)).await?;
    let snapshot = found.ok_or_else(errors::no_share)?;
    let is_there = async {
        let scope = engine
            .local_caller()
            .scope::<Read>(&snapshot.profile)
            .await?;
        conversation::open(&scope, &snapshot.conversation).await
    };
    is_there.await.map_err(|_| errors::no_share())?;
    Ok(snapshot)
}

/// A title that is the start of a message may end in a part of a key, which could not be recognised.
fn without_cut_word(mut title: String) -> String {
    if title.chars().count() == stoa_hermes::state::PREVIEW_CHARS {
        let cut = title.trim_end_matches(|letter: char| letter.is_ascii_graphic());
        title = format!("{}…", cut.trim_end());
    }
    title
}

/// A message with only what is to be shown of it. Summaries and commands' output never are.
fn chosen(message: Message, content: ShareContent) -> Option<Message> {
    let is_shown = match message.role {
        Role::User => matches!(message.notice, None | Some(Notice::Steer)),
        Role::Assistant => {
            !message.text.trim().is_empty() || content.reasoning && !message.reasoning.is_empty()
        }
        Role::Tool => content.tools,
        Role::Notice => false,
    };
    is_shown.then(|| Message {
        reasoning: if content.reasoning {
            message.reasoning
        } else {
            String::new()
        },
        attachments: message.attachments,
        tool: message.tool,
        ..Message::new(message.id, message.role, message.text, message.at)
    })
}

/// Every text of a message that [`documents::articles`] shows.
fn texts_of(message: &mut Message) -> Vec<&mut String> {
    let mut texts = vec![&mut message.text, &mut message.reasoning];
    texts.extend(message.attachments.iter_mut().map(|file| &mut file.name));
    texts.extend(
        message
            .tool
            .iter_mut()
            .flat_map(|call| [&mut call.name, &mut call.input]),
    );
    texts
}

/// An agent with a terminal may have read any profile's keys, so those of all are hidden.
async fn hide(scope: &Scope<Manage>, host: &str, texts: Vec<String>) -> Result<Vec<String>> {
    let engine = &scope.engine;
    // Without its own config, its own keys could not be found.
    let mut configs = vec![scope.config().await?];
    let mut homes = Vec::new();
    for other in engine.local_caller().every_scope().await? {
        // The helper finds the keys of a config that does not load.
        homes.push(other.home().path().to_owned());
        configs.extend(other.config().await);
    }
    let settings = engine.settings();
    let owner = &settings.credentials;
    let own = [
        owner.token.clone(),
        owner.password.clone(),
        owner.client_secret.clone(),
        engine.bot().token().await?,
    ];
    let secrets = Secrets::of_all(&configs, own.into_iter().flatten());
    let hidden = blocking(move || Ok(Vec::from_iter(texts.iter().map(|text| secrets.hide(text)))));
    let user_home = stoa_hermes::expand_home(Path::new("~"));
    let mut folders = vec![
        (scope.home().path(), "$HERMES_HOME"),
        (settings.root.path(), "~/.hermes"),
        (settings.data_dir.as_path(), "$STOA_DATA_DIR"),
        (user_home.as_path(), "~"),
    ];
    folders.retain(|(path, _)| path.parent().is_some());
    scope
        .admin()
        .await?
        .publishable(&hidden.await?, &homes, host, &folders)
        .await
}

mod errors {
    stoa_model::errors! {
        Conflict nothing_to_share() = "This conversation has no finished message to share yet.";
        TooLarge share_too_large(megabytes) =
            "A link shows up to {megabytes} MB of text. Leave the tool output out, or export it.";
        Invalid bad_share_time(days) = "A link lasts from a second to {days} days.";
        Conflict share_changed() = "The conversation has changed since the preview. \
            Nothing was shared. Read the new one first.";
        NotFound no_share() = "This link has expired, has been revoked, or is wrong.";
    }
}
