//! As much of Telegram's Bot API as Stoa uses, on loopback, with the limits and errors that its
//! documentation gives.

use std::sync::{Arc, Mutex};

use axum::{
    Json, Router,
    extract::{Path, State},
    http::StatusCode,
    response::{IntoResponse, Response},
    routing::{get, post},
};

use super::*;

pub const OWNER: u64 = 42;
const BOT_TOKEN: &str = "123:secret-of-the-bot";

/// A chat, and a topic of it.
pub type Topic = (i64, Option<i32>);

#[derive(Default)]
pub struct Chats {
    updates: Vec<Value>,
    /// What the bot has sent, as it stands after its edits.
    pub sent: Vec<Value>,
    pub calls: Vec<(String, Instant)>,
    pub button_answers: Vec<String>,
    /// The next call of this method fails with this status.
    pub refusals: Vec<(&'static str, u16)>,
    pub names_no_wait: bool,
    /// As if Telegram had not heard that the bot has its updates.
    pub repeats_updates: bool,
    /// Without it, this is a server from before drafts.
    pub takes_drafts: bool,
    pub drafts: Vec<String>,
    pub has_webhook: bool,
    /// The next message is taken, and its answer is cut off.
    pub loses_answer: bool,
    /// Each file that the bot has sent: the method, and the whole form.
    pub files: Vec<(String, String)>,
}

#[derive(Clone)]
pub struct BotApi {
    pub chats: Arc<Mutex<Chats>>,
    origin: String,
}

impl BotApi {
    pub async fn start() -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let api = Self {
            chats: Arc::default(),
            origin: format!("http://{}", listener.local_addr().unwrap()),
        };
        let routes = Router::new()
            .route(&format!("/bot{BOT_TOKEN}/{{method}}"), post(answer))
            .route(&format!("/file/bot{BOT_TOKEN}/{{name}}"), get(download))
            .fallback(async || refusal(401, "Unauthorized"));
        tokio::spawn(axum::serve(listener, routes.with_state(api.clone())).into_future());
        api
    }

    /// A Stoa that knows where this is, and nothing else.
    pub async fn unconfigured_stoa(&self) -> Stoa {
        Stoa::stopped()
            .await
            .with_env("STOA_TELEGRAM_API", &self.origin)
    }

    pub async fn stoa(&self) -> Stoa {
        self.unconfigured_stoa()
            .await
            .with_env("STOA_TELEGRAM_TOKEN", BOT_TOKEN)
            .with_env("STOA_TELEGRAM_ALLOWED_USERS", "7, 42")
            .started()
    }

    pub fn token(&self) -> &str {
        BOT_TOKEN
    }

    fn update(&self, kind: &str, content: Value) {
        let updates = &mut self.chats.lock().unwrap().updates;
        updates.push(json!({"update_id": updates.len() + 1, kind: content}));
    }

    /// Returns the message, to edit or to reply to.
    pub fn message(&self, user: u64, (chat, thread): Topic, mut fields: Value) -> Value {
        let kind = if chat < 0 { "supergroup" } else { "private" };
        fields["message_id"] = json!(1000 + self.chats.lock().unwrap().updates.len());
        fields["date"] = json!(1);
        fields["from"] = json!({"id": user, "is_bot": false, "first_name": "User"});
        fields["chat"] =
            json!({"id": chat, "type": kind, "title": "Group", "is_forum": thread.is_some()});
        if let Some(thread) = thread {
            fields["message_thread_id"] = json!(thread);
            fields["is_topic_message"] = json!(true);
        }
        self.update("message", fields.clone());
        fields
    }

    pub fn edit(&self, message: &Value, text: &str) {
        let mut edited = message.clone();
        edited["text"] = json!(text);
        edited["edit_date"] = json!(2);
        self.update("edited_message", edited);
    }

    pub fn say(&self, topic: Topic, text: &str) {
        self.message(OWNER, topic, json!({"text": text}));
    }

    pub fn press(&self, user: u64, message: &Value, label: &str) {
        let mut rows = message["reply_markup"]["inline_keyboard"]
            .as_array()
            .unwrap()
            .iter();
        let data = &rows.find(|row| row[0]["text"] == label).unwrap()[0]["callback_data"];
        assert!(text(data).len() <= 64);
        let from = json!({"id": user, "is_bot": false, "first_name": "User"});
        self.update(
            "callback_query",
            json!({
                "id": new_key(),
                "from": from,
                "chat_instance": "1",
                "message": message,
                "data": data,
            }),
        );
    }

    pub fn sent_to(&self, (chat, thread): Topic) -> Vec<Value> {
        let sent = self.chats.lock().unwrap().sent.clone().into_iter();
        sent.filter(|message| {
            message["chat"]["id"] == chat && message["message_thread_id"] == json!(thread)
        })
        .collect()
    }

    pub fn texts(&self, topic: Topic) -> Vec<String> {
        each(&json!(self.sent_to(topic)), "text")
    }

    /// Waits for a message of the bot's that has these words.
    pub async fn heard(&self, topic: Topic, words: &str) -> Value {
        let fits = |message: &Value| text(&message["text"]).contains(words);
        until(async || self.sent_to(topic), |sent| sent.iter().any(fits))
            .await
            .into_iter()
            .rfind(fits)
            .unwrap()
    }
}

type Reply = (StatusCode, Json<Value>);

fn refusal(status: u16, description: &str) -> Reply {
    (
        StatusCode::from_u16(status).unwrap(),
        Json(json!({"ok": false, "error_code": status, "description": description})),
    )
}

/// A file whose id begins with `voice-` is a recording of the rest of its id.
async fn download(Path(name): Path<String>) -> String {
    match name.strip_prefix("voice-") {
        Some(words) => recording(words),
        None => format!("the text of {name}"),
    }
}

async fn answer(State(api): State<BotApi>, Path(method): Path<String>, body: String) -> Response {
    let mut chats = api.chats.lock().unwrap();
    let is_lost = method == "sendMessage" && std::mem::take(&mut chats.loses_answer);
    let reply = carry_out(&mut chats, method, body);
    if is_lost {
        return r#"{"ok": tr"#.into_response();
    }
    reply.into_response()
}

fn carry_out(chats: &mut Chats, method: String, body: String) -> Reply {
    let params: Value = serde_json::from_str(&body).unwrap_or_default();
    chats.calls.push((method.clone(), Instant::now()));
    if let Some(index) = chats
        .refusals
        .iter()
        .position(|(refused, _)| *refused == method)
    {
        let (status, mut body) = refusal(chats.refusals.remove(index).1, "As the test asked");
        if status == 429 && !chats.names_no_wait {
            body["parameters"] = json!({"retry_after": 2});
        }
        return (status, body);
    }
    if params["text"]
        .as_str()
        .is_some_and(|text| !(1..=4096).contains(&text.encode_utf16().count()))
    {
        return refusal(400, "Bad Request: message is too long");
    }
    let result = match method.as_str() {
        "getMe" => json!({"id": 123, "is_bot": true, "first_name": "Stoa", "username": "stoa_bot"}),
        "getUpdates" if chats.has_webhook => {
            return refusal(
                409,
                "Conflict: can't use getUpdates method while webhook is active",
            );
        }
        "deleteWebhook" => json!(std::mem::take(&mut chats.has_webhook)),
        "setMyCommands" | "sendChatAction" => json!(true),
        "sendMessageDraft" if chats.takes_drafts => {
            chats.drafts.push(text(&params["text"]));
            json!(true)
        }
        "sendDocument" | "sendPhoto" | "sendVoice" => {
            chats.files.push((method, body));
            json!({"message_id": 1})
        }
        "getUpdates" => {
            let offset = params["offset"]
                .as_u64()
                .filter(|_| !std::mem::take(&mut chats.repeats_updates))
                .unwrap_or(1);
            json!(chats.updates[offset as usize - 1..])
        }
        "sendMessage" => {
            let mut message = params.clone();
            message["message_id"] = json!(chats.sent.len() + 1);
            message["date"] = json!(1);
            message["chat"] = json!({"id": params["chat_id"], "type": "supergroup"});
            message["is_topic_message"] = json!(params["message_thread_id"].is_number());
            chats.sent.push(message.clone());
            message
        }
        "editMessageText" => {
            let message = &mut chats.sent[params["message_id"].as_u64().unwrap() as usize - 1];
            let parts = ["text", "entities", "reply_markup"];
            if parts.iter().all(|part| message[part] == params[part]) {
                return refusal(400, "Bad Request: message is not modified");
            }
            for part in parts {
                message[part] = params[part].clone();
            }
            message.clone()
        }
        "answerCallbackQuery" => {
            chats.button_answers.push(text(&params["text"]));
            json!(true)
        }
        "getFile" => {
            json!({
                "file_id": params["file_id"],
                "file_unique_id": "u",
                "file_path": params["file_id"],
            })
        }
        _ => return refusal(404, "Not Found"),
    };
    (StatusCode::OK, Json(json!({"ok": true, "result": result})))
}
