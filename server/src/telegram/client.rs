//! Calls the Bot API with frankenstein's types. Its own client fails a whole batch for one update that it cannot read.

use std::time::Duration;

use frankenstein::{
    methods::{EditMessageTextParams, GetFileParams, SendMessageParams},
    response::{ErrorResponse, MethodResponse},
    types::{
        File, InlineKeyboardMarkup, LinkPreviewOptions, MessageEntity, MessageEntityType,
        MessageId, ReplyMarkup,
    },
};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use stoa_markdown::styled::{Piece, Span, Style, Styled};
use stoa_model::Place;

pub const MESSAGE_UNITS: usize = 4096;
const TIMEOUT: Duration = Duration::from_secs(75);

#[derive(Debug)]
pub struct Failure {
    /// `None` when Telegram was not reached.
    pub code: Option<u64>,
    pub message: String,
}

impl Failure {
    /// A 429 need not say how long to wait.
    pub fn may_pass(&self) -> bool {
        self.code.is_none_or(|code| code == 429 || code >= 500)
    }
}

/// The address holds the token, so it is kept out of the message.
impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        Self {
            code: None,
            message: format!("Telegram cannot be reached: {}.", error.without_url()),
        }
    }
}

#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    origin: String,
    token: String,
}

impl Client {
    pub fn new(origin: &str, token: String) -> Result<Self, Failure> {
        #[expect(
            deprecated,
            reason = "ring lacks post-quantum key exchange, but aws-lc adds minutes to each build"
        )]
        drop(rustls::crypto::ring::default_provider().install_default());
        Ok(Self {
            http: reqwest::Client::builder().timeout(TIMEOUT).build()?,
            origin: origin.to_owned(),
            token,
        })
    }

    /// Waits and asks again for as long as Telegram says to.
    pub async fn call<Output: DeserializeOwned>(
        &self,
        method: &str,
        params: &impl Serialize,
    ) -> Result<Output, Failure> {
        loop {
            let response = self
                .http
                .post(format!("{}/bot{}/{method}", self.origin, self.token))
                .json(params)
                .send()
                .await?;
            if response.status().is_success() {
                return Ok(response.json::<MethodResponse<Output>>().await?.result);
            }
            let refusal: ErrorResponse = response.json().await?;
            match refusal
                .parameters
                .and_then(|parameters| parameters.retry_after)
            {
                Some(seconds) => tokio::time::sleep(Duration::from_secs(seconds.into())).await,
                None => {
                    return Err(Failure {
                        code: Some(refusal.error_code),
                        message: refusal.description,
                    });
                }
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

    /// For what nobody waits for, and is not worth sending twice.
    pub async fn tell(&self, place: Place, text: Styled) {
        for piece in text.pieces(MESSAGE_UNITS) {
            if let Err(failure) = self.send(place, &piece, None).await {
                return tracing::warn!("a Telegram message was not sent: {}", failure.message);
            }
        }
    }

    pub async fn download(&self, file_id: &str) -> Result<Vec<u8>, Failure> {
        let file: File = self
            .call(
                "getFile",
                &GetFileParams::builder().file_id(file_id).build(),
            )
            .await?;
        let url = format!(
            "{}/file/bot{}/{}",
            self.origin,
            self.token,
            file.file_path.unwrap_or_default()
        );
        Ok(self
            .http
            .get(url)
            .send()
            .await?
            .error_for_status()?
            .bytes()
            .await?
            .into())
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

impl std::fmt::Display for Failure {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.message)
    }
}
