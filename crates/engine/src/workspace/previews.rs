//! Pages that the agent wrote, served to a sandboxed frame.
//!
//! Such a frame sends no cookie, so each preview has a secret address. That opens only what the
//! page may load, and only while the person who opened it may still read the profile.

use std::{
    collections::{HashMap, VecDeque},
    fs::File,
    path::Path,
    sync::Arc,
};

use mime_guess::{Mime, mime};
use parking_lot::Mutex;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use stoa_model::{ConversationId, Preview, PreviewSource, ProfileName, Result};

use super::{
    MAX_TEXT_BYTES, Workspace, dotted, errors,
    formats::{self, PDF, SIGNATURE_BYTES},
    in_workspace,
    reading::stamp_of,
};
use crate::{
    Engine,
    person::Person,
    random_hex,
    scope::{Caller, Read, Scope},
};

/// How many previews one person has open. The oldest is closed to make room.
const MAX_OPEN: usize = 16;
/// How many of a page's files are watched for a change.
const MAX_WATCHED: usize = 200;
const INDEX: &str = "index.html";
const ESCAPED_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.');

/// The previews that are open, the oldest first.
#[derive(Default)]
pub(crate) struct Previews(Mutex<VecDeque<Arc<OpenPreview>>>);

struct OpenPreview {
    token: String,
    person: Person,
    profile: ProfileName,
    conversation: Option<ConversationId>,
    /// A file's path is relative to the conversation's directory, or with none to the workspace.
    source: PreviewSource,
    host: String,
    /// The path that its frame began at.
    start: String,
    /// The page that the last click on a link led to.
    followed: Mutex<Option<String>>,
    /// The stamp that each file had when it was asked for. One that was not there has none.
    stamps: Mutex<HashMap<String, Option<String>>>,
}

/// One file of a preview.
pub struct Resource {
    pub content: Content,
    pub media_type: Mime,
    /// The host and port by which the browser knows Stoa.
    pub host: String,
}

pub enum Content {
    File(File),
    Html(String),
}

/// Opens a preview for a browser that knows Stoa as `host`. If `shown` is the token of one that
/// is still up to date, that one is returned, so that its frame need not load again. Otherwise the
/// new one begins at the page that it had reached.
pub async fn open(
    scope: &Scope<Read>,
    conversation: Option<ConversationId>,
    source: PreviewSource,
    host: String,
    shown: Option<String>,
) -> Result<Preview> {
    let source = checked(scope, conversation.clone(), source).await?;
    let previews = &scope.engine.0.previews;
    let mut start = match &source {
        PreviewSource::File(path) => path.clone(),
        PreviewSource::Html(_) => INDEX.to_owned(),
    };
    if let Some(shown) = shown.and_then(|token| previews.find(&token))
        && shown.person.id == scope.person().id
        && shown.profile == *scope.name()
        && shown.conversation == conversation
        && shown.source == source
    {
        if shown.is_up_to_date(scope).await? {
            return Ok(shown.address());
        }
        let followed = shown.followed.lock().clone();
        start = followed.unwrap_or_else(|| shown.start.clone());
    }
    let preview = OpenPreview {
        token: random_hex(16),
        person: scope.person().clone(),
        profile: scope.name().clone(),
        conversation,
        source,
        host,
        start,
        followed: Mutex::default(),
        stamps: Mutex::default(),
    };
    let address = preview.address();
    previews.add(preview);
    Ok(address)
}

/// Opens the file at `path` in the preview that has this token.
pub async fn read(engine: &Engine, token: &str, mut path: String) -> Result<Resource> {
    let preview = engine.0.previews.find(token);
    let preview = preview.ok_or_else(errors::preview_closed)?;
    if !preview.person.is_still_admitted(engine).await? {
        return Err(errors::preview_closed());
    }
    let caller = Caller::new(engine, preview.person.clone());
    let scope = caller.scope::<Read>(&preview.profile).await?;
    if path.ends_with('/') {
        path.push_str(INDEX);
    }
    let host = preview.host.clone();
    let (content, media_type) = match preview.source.clone() {
        PreviewSource::Html(html) if path == INDEX => (Content::Html(html), mime::TEXT_HTML),
        PreviewSource::Html(_) => return Err(errors::not_for_previews(path)),
        PreviewSource::File(page) => {
            let conversation = preview.conversation.clone();
            let open = move |workspace: &Workspace| {
                preview.watch(&path, workspace.stamp(&path));
                workspace.open_for_page(&page, &path)
            };
            let (file, media_type) = in_workspace(&scope, conversation, open).await?;
            (Content::File(file), media_type)
        }
    };
    Ok(Resource {
        content,
        media_type,
        host,
    })
}

/// Notes that a click on a link in a preview has led to this page.
pub fn note_followed(engine: &Engine, token: &str, path: String) {
    if let Some(preview) = engine.0.previews.find(token) {
        *preview.followed.lock() = Some(path);
    }
}

/// Refuses what cannot be previewed, and makes a file's path relative.
async fn checked(
    scope: &Scope<Read>,
    conversation: Option<ConversationId>,
    source: PreviewSource,
) -> Result<PreviewSource> {
    match source {
        PreviewSource::Html(html) if html.len() as u64 > MAX_TEXT_BYTES => {
            Err(errors::preview_too_large())
        }
        PreviewSource::Html(_) => Ok(source),
        PreviewSource::File(path) => {
            let real = in_workspace(scope, conversation, move |workspace| {
                workspace.target(&path)
            })
            .await?;
            Ok(PreviewSource::File(real.display().to_string()))
        }
    }
}

impl Previews {
    fn find(&self, token: &str) -> Option<Arc<OpenPreview>> {
        let all = self.0.lock();
        all.iter().find(|open| open.token == token).cloned()
    }

    fn add(&self, preview: OpenPreview) {
        let mut all = self.0.lock();
        let is_own = |open: &Arc<OpenPreview>| open.person.id == preview.person.id;
        if all.iter().filter(|open| is_own(open)).count() >= MAX_OPEN
            && let Some(oldest) = all.iter().position(is_own)
        {
            all.remove(oldest);
        }
        all.push_back(preview.into());
    }
}

impl OpenPreview {
    fn address(&self) -> Preview {
        let page = utf8_percent_encode(&self.start, ESCAPED_IN_PATH);
        Preview {
            token: self.token.clone(),
            path: format!("/preview/{}/{page}", self.token),
        }
    }

    fn watch(&self, path: &str, stamp: Option<String>) {
        let mut stamps = self.stamps.lock();
        if stamps.len() < MAX_WATCHED {
            stamps.entry(path.to_owned()).or_insert(stamp);
        }
    }

    /// Whether each file that the page has asked for is as it was then.
    async fn is_up_to_date(&self, scope: &Scope<Read>) -> Result<bool> {
        let stamps = self.stamps.lock().clone();
        if stamps.is_empty() {
            return Ok(true);
        }
        in_workspace(scope, self.conversation.clone(), move |workspace| {
            let mut watched = stamps.iter();
            Ok(watched.all(|(path, stamp)| workspace.stamp(path) == *stamp))
        })
        .await
    }
}

impl Workspace {
    fn stamp(&self, path: &str) -> Option<String> {
        let real = self.target(path).ok()?;
        Some(stamp_of(&self.handle.metadata(dotted(&real)).ok()?))
    }

    /// Opens a file that `page` asks for. A link is judged by what it leads to.
    fn open_for_page(&self, page: &str, path: &str) -> Result<(File, Mime)> {
        let real = self.target(path)?;
        let page = Path::new(page);
        let is_pdf = real == page
            && formats::media_type(path, &self.read_up_to(SIGNATURE_BYTES, &real, path)?)
                == Some(PDF);
        let media_type = match mime_guess::from_path(&real).first() {
            _ if is_pdf => mime::APPLICATION_PDF,
            Some(media_type) if may_load(page, &real, &media_type) => media_type,
            _ => return Err(errors::not_for_previews(path)),
        };
        Ok((self.open_file(&real, path)?, media_type))
    }
}

/// Whether a page may load a file. Its scripts can read whatever it loads, so data and other pages
/// must be in its own folder.
fn may_load(page: &Path, file: &Path, media_type: &Mime) -> bool {
    let is_hidden = |path: &Path| {
        let mut names = path.iter();
        names.any(|name| name.as_encoded_bytes().starts_with(b"."))
    };
    if mime_guess::from_path(page).first() != Some(mime::TEXT_HTML) {
        return false;
    }
    match file.strip_prefix(page.parent().unwrap_or(page)) {
        Ok(inside) => file == page || !is_hidden(inside),
        Err(_) => is_asset(media_type) && !is_hidden(file),
    }
}

fn is_asset(media_type: &Mime) -> bool {
    [mime::IMAGE, mime::AUDIO, mime::VIDEO, mime::FONT].contains(&media_type.type_())
        || [mime::CSS, mime::JAVASCRIPT].contains(&media_type.subtype())
}
