//! Calls the Bot API with frankenstein's types. Its own client fails a whole batch for one update that it cannot read.

use std::time::Duration;

use axum::body::Bytes;
use frankenstein::{
    methods::{
        EditMessageTextParams, GetFileParams, SendChatActionParams, SendMessageDraftParams,
        SendMessageParams,
    },
    response::{ErrorResponse, MethodResponse},
    types::{
        ChatAction, File, InlineKeyboardMarkup, LinkPreviewOptions, MessageEntity,
        MessageEntityType, MessageId, ReplyMarkup,
    },
};
use reqwest::{
    RequestBuilder,
    multipart::{Form, Part},
};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use stoa_hermes::Logged;
use stoa_markdown::styled::{Piece, Span, Style, Styled};
use stoa_model::Place;

use super::failure::{Backoff, Failure};

pub const MESSAGE_UNITS: usize = 4096;
const TIMEOUT: Duration = Duration::from_secs(75);
const FILE_TIMEOUT: Duration = Duration::from_secs(600);
/// How long Telegram shows "typing", less a margin.
pub const TYPING_TIME: Duration = Duration::from_secs(4);
const DOWNLOAD_TRIES: usize = 3;

#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    origin: String,
    token: String,
}

impl Client {
    pub fn new(origin: &str, token: String) -> Result<Self, Failure> {
        Ok(Self {
            http: crate::outbound::client_builder().timeout(TIMEOUT).build()?,
            origin: origin.to_owned(),
            token,
        })
    }

    pub async fn call<Output: DeserializeOwned>(
        &self,
        method: &str,
        params: &impl Serialize,
    ) -> Result<Output, Failure> {
        self.request(method, |request| request.json(params)).await
    }

    /// Waits and asks again for as long as Telegram says to. `fill` gives each try its body.
    async fn request<Output: DeserializeOwned>(
        &self,
        method: &str,
        fill: impl Fn(RequestBuilder) -> RequestBuilder,
    ) -> Result<Output, Failure> {
        let url = format!("{}/bot{}/{method}", self.origin, self.token);
        loop {
            let response = fill(self.http.post(&url)).send().await?;
            let status = response.status();
            if status.is_success() {
                return Ok(response.json::<MethodResponse<Output>>().await?.result);
            }
            // A proxy in front of Telegram answers with a page.
            let Ok(refusal) = response.json::<ErrorResponse>().await else {
                return Err(Failure::refusal(status.as_u16().into(), status.to_string()));
            };
            match refusal.parameters.and_then(|given| given.retry_after) {
                Some(seconds) => tokio::time::sleep(Duration::from_secs(seconds.into())).await,
                None => return Err(Failure::refusal(refusal.error_code, refusal.description)),
            }
        }
    }

    /// Returns the message's id.
    pub async fn send(
        &self,
        place: Place,
        piece: &Piece,
        buttons: Option<InlineKeyboardMarkup>,
    ) -> Result<i32, Failure> {
        let mut params = SendMessageParams::builder()
            .chat_id(place.chat_id)
            .text(&piece.text)
            .link_preview_options(no_preview())
            .build();
        (params.message_thread_id, params.entities) = (place.thread_id, Some(entities(piece)));
        params.reply_markup = buttons.map(ReplyMarkup::InlineKeyboardMarkup);
        let mut sent = self.call::<MessageId>("sendMessage", &params).await;
        // Telegram refuses a whole message for one link that it does not like.
        if sent
            .as_ref()
            .is_err_and(|failure| failure.code == Some(400))
            && params
                .entities
                .take()
                .is_some_and(|spans| !spans.is_empty())
        {
            sent = self.call("sendMessage", &params).await;
        }
        Ok(sent?.message_id)
    }

    /// It also takes any buttons away.
    pub async fn edit(&self, place: Place, message: i32, piece: &Piece) -> Result<(), Failure> {
        let params = EditMessageTextParams::builder()
            .chat_id(place.chat_id)
            .message_id(message)
            .text(&piece.text);
        match self
            .call::<Value>(
                "editMessageText",
                &params
                    .entities(entities(piece))
                    .link_preview_options(no_preview())
                    .build(),
            )
            .await
        {
            Err(failure) if failure.message.contains("not modified") => Ok(()),
            edited => edited.map(drop),
        }
    }

    /// Shows a reply that is still being written, for half a minute. It works in a private chat.
    pub async fn draft(&self, place: Place, id: i32, piece: &Piece) -> Result<(), Failure> {
        let params = SendMessageDraftParams::builder()
            .chat_id(place.chat_id)
            .maybe_message_thread_id(place.thread_id)
            .draft_id(id)
            .text(&piece.text)
            .entities(entities(piece));
        let sent = self
            .call::<Value>("sendMessageDraft", &params.build())
            .await;
        sent.map(drop)
    }

    /// Shows "typing" for five seconds. Nothing waits for that, or is lost without it.
    pub fn show_typing(&self, place: Place) {
        let params = SendChatActionParams::builder()
            .chat_id(place.chat_id)
            .maybe_message_thread_id(place.thread_id)
            .action(ChatAction::Typing)
            .build();
        let client = self.clone();
        tokio::spawn(async move {
            let shown = client.call::<Value>("sendChatAction", &params);
            tokio::time::timeout(TYPING_TIME, shown).await.ok();
        });
    }

    /// Sends a text, and waits out Telegram's passing failures.
    pub async fn deliver(&self, place: Place, text: Styled) -> Result<(), Failure> {
        for piece in text.pieces(MESSAGE_UNITS) {
            until_sent(|| self.send(place, &piece, None)).await?;
        }
        Ok(())
    }

    /// Sends Stoa's own words.
    pub async fn tell(&self, place: Place, words: &str) {
        let told = self.deliver(place, plain(words)).await;
        told.or_log("a Telegram message was not sent");
    }

    /// Sends a file with the method for its `kind`, such as `Photo`.
    pub async fn send_file(
        &self,
        place: Place,
        kind: &str,
        name: &str,
        bytes: &Bytes,
    ) -> Result<(), Failure> {
        let fill = |request: RequestBuilder| {
            let file = Part::stream_with_length(bytes.clone(), bytes.len() as u64);
            let mut form = Form::new()
                .percent_encode_noop()
                .text("chat_id", place.chat_id.to_string());
            if let Some(thread) = place.thread_id {
                form = form.text("message_thread_id", thread.to_string());
            }
            let form = form.part(kind.to_lowercase(), file.file_name(name.to_owned()));
            request.multipart(form).timeout(FILE_TIMEOUT)
        };
        let method = format!("send{kind}");
        until_sent(|| self.request::<Value>(&method, fill))
            .await
            .map(drop)
    }

    /// Tries a few times, since its sender waits.
    pub async fn download(&self, file_id: &str) -> Result<Bytes, Failure> {
        let mut backoff = Backoff::default();
        for _ in 1..DOWNLOAD_TRIES {
            match self.download_once(file_id).await {
                Err(failure) if failure.may_pass() => backoff.wait().await,
                ended => return ended,
            }
        }
        self.download_once(file_id).await
    }

    async fn download_once(&self, file_id: &str) -> Result<Bytes, Failure> {
        let params = GetFileParams::builder().file_id(file_id).build();
        let file: File = self.call("getFile", &params).await?;
        let path = file.file_path.unwrap_or_default();
        let url = format!("{}/file/bot{}/{path}", self.origin, self.token);
        let response = self.http.get(url).timeout(FILE_TIMEOUT).send().await?;
        Ok(response.error_for_status()?.bytes().await?)
    }
}

/// Sends again for as long as that may work, and cannot double the message.
async fn until_sent<Sent, Sending: Future<Output = Result<Sent, Failure>>>(
    send: impl Fn() -> Sending,
) -> Result<Sent, Failure> {
    let mut backoff = Backoff::default();
    loop {
        match send().await {
            Err(failure) if failure.is_worth_resending() => backoff.wait().await,
            ended => return ended,
        }
    }
}

pub fn plain(text: &str) -> Styled {
    Styled::default().literal(text, None)
}

/// A preview would have Telegram fetch whatever address the model wrote.
fn no_preview() -> LinkPreviewOptions {
    LinkPreviewOptions::builder().is_disabled(true).build()
}

fn entities(piece: &Piece) -> Vec<MessageEntity> {
    let entity = |Span { style, start, end }: &Span| {
        let (kind, url, language) = match style.clone() {
            Style::Bold => (MessageEntityType::Bold, None, None),
            Style::Italic => (MessageEntityType::Italic, None, None),
            Style::Struck => (MessageEntityType::Strikethrough, None, None),
            Style::Code => (MessageEntityType::Code, None, None),
            Style::Quote => (MessageEntityType::Blockquote, None, None),
            Style::Block { language } => (
                MessageEntityType::Pre,
                None,
                Some(language).filter(|name| !name.is_empty()),
            ),
            Style::Link { url } => (MessageEntityType::TextLink, Some(url), None),
        };
        MessageEntity {
            url,
            language,
            ..MessageEntity::builder()
                .type_field(kind)
                .offset(*start as u16)
                .length((end - start) as u16)
                .build()
        }
    };
    piece.spans.iter().map(entity).collect()
}
