//! The Telegram channel's settings, routes, places and unfinished replies.

use rusqlite::Row;
use serde::{Serialize, de::DeserializeOwned};
use stoa_model::{Place, Result, Route, SeenPlace};

use super::{Store, from_json, to_json};

const REMOVE_FROM_INBOX: &str = "DELETE FROM telegram_inbox WHERE bot = ? AND update_id = ?";

/// A message that waits in its chat's queue.
pub struct Incoming {
    pub update: i64,
    /// Telegram's own JSON, or a list of the parts that were joined. The engine does not read it.
    pub message: String,
}

/// A reply that a topic has not been sent whole.
#[derive(Clone, Debug)]
pub struct OwedReply {
    /// Of the submission that it answers.
    pub key: String,
    pub profile: String,
    pub place: Place,
    /// The Telegram messages that hold what has been sent of it.
    pub messages: Vec<i32>,
    /// How many of the files that it names have been dealt with.
    pub files_done: u32,
}

fn place(row: &Row) -> rusqlite::Result<Place> {
    let thread: i32 = row.get(1)?;
    Ok(Place {
        chat_id: row.get(0)?,
        thread_id: (thread != 0).then_some(thread),
    })
}

fn columns(place: Place) -> (i64, i32) {
    (place.chat_id, place.thread_id.unwrap_or_default())
}

impl Store {
    pub fn telegram<Value: DeserializeOwned + Default>(&self, name: &str) -> Result<Value> {
        Ok(self
            .one("SELECT value FROM telegram WHERE name = ?", [name], |row| {
                from_json(row, 0)
            })?
            .unwrap_or_default())
    }

    pub fn set_telegram(&self, name: &str, value: &impl Serialize) -> Result<()> {
        self.change(
            "INSERT OR REPLACE INTO telegram (name, value) VALUES (?, ?)",
            (name, to_json(value)),
        )
    }

    pub fn routes(&self) -> Result<Vec<Route>> {
        self.all(
            "SELECT chat, thread, profile FROM routes ORDER BY 1, 2",
            [],
            |row| {
                Ok(Route {
                    place: place(row)?,
                    profile: row.get(2)?,
                    warning: None,
                    is_dead: false,
                })
            },
        )
    }

    pub fn set_route(&self, place: Place, profile: Option<&str>) -> Result<()> {
        let (chat, thread) = columns(place);
        match profile {
            Some(profile) => self.change(
                "INSERT OR REPLACE INTO routes (chat, thread, profile) VALUES (?, ?, ?)",
                (chat, thread, profile),
            ),
            None => self.change(
                "DELETE FROM routes WHERE chat = ? AND thread = ?",
                (chat, thread),
            ),
        }
    }

    pub fn places(&self) -> Result<Vec<SeenPlace>> {
        let query = "SELECT chat, thread, title, has_topics FROM places ORDER BY 1, 2";
        self.all(query, [], |row| {
            Ok(SeenPlace {
                place: place(row)?,
                title: row.get(2)?,
                has_topics: row.get(3)?,
            })
        })
    }

    /// Most messages do not name their topic, so a longer title is not replaced by the start of itself.
    pub fn see_place(&self, seen: &SeenPlace) -> Result<()> {
        let (chat, thread) = columns(seen.place);
        let upsert = "INSERT INTO places (chat, thread, title, has_topics) VALUES (?1, ?2, ?3, ?4)
                      ON CONFLICT DO UPDATE SET title = iif(instr(title, ?3) = 1, title, ?3), has_topics = ?4";
        self.change(upsert, (chat, thread, &seen.title, seen.has_topics))
    }

    /// A group that becomes a supergroup gets a new id.
    pub fn move_chat(&self, old: i64, new: i64) -> Result<()> {
        self.atomically(|sql| {
            for table in ["routes", "places", "owed_replies"] {
                sql.execute(
                    &format!("UPDATE OR IGNORE {table} SET chat = ?2 WHERE chat = ?1"),
                    (old, new),
                )?;
            }
            // The new id may have been seen before the move.
            sql.execute("DELETE FROM places WHERE chat = ?", [old])?;
            let [old, new] = [old, new].map(|chat_id| {
                Place {
                    chat_id,
                    thread_id: None,
                }
                .binding()
            });
            sql.execute(
                "UPDATE OR IGNORE bindings SET name = ?2 WHERE name = ?1",
                (old, new),
            )
            .map(drop)
        })
    }

    pub fn owed_replies(&self) -> Result<Vec<OwedReply>> {
        self.all(
            "SELECT chat, thread, key, profile, messages, files_done FROM owed_replies ORDER BY rowid",
            [],
            |row| {
                Ok(OwedReply {
                    place: place(row)?,
                    key: row.get(2)?,
                    profile: row.get(3)?,
                    messages: from_json(row, 4)?,
                    files_done: row.get(5)?,
                })
            },
        )
    }

    /// Moves the offset past an update, and in the same transaction keeps its message.
    pub fn take_update(&self, bot: u64, update: i64, message: Option<&str>) -> Result<()> {
        self.atomically(|sql| {
            if let Some(message) = message {
                sql.execute(
                    "INSERT OR IGNORE INTO telegram_inbox (bot, update_id, message) VALUES (?, ?, ?)",
                    (bot.cast_signed(), update, message),
                )?;
            }
            let offset = to_json(&(bot, update + 1, stoa_hermes::now()));
            let upsert = "INSERT OR REPLACE INTO telegram (name, value) VALUES ('offset', ?)";
            sql.execute(upsert, [offset]).map(drop)
        })
    }

    pub fn telegram_inbox(&self, bot: u64) -> Result<Vec<Incoming>> {
        let query = "SELECT update_id, message FROM telegram_inbox WHERE bot = ? ORDER BY rowid";
        self.all(query, [bot.cast_signed()], |row| {
            Ok(Incoming {
                update: row.get(0)?,
                message: row.get(1)?,
            })
        })
    }

    /// In one transaction, so that a message is either handled again or its reply is owed.
    pub fn finish_update(&self, bot: u64, update: i64, owed: Option<&OwedReply>) -> Result<()> {
        self.atomically(|sql| {
            if let Some(OwedReply {
                key,
                profile,
                place,
                ..
            }) = owed
            {
                let (chat, thread) = columns(*place);
                sql.execute(
                    "INSERT OR IGNORE INTO owed_replies (key, profile, chat, thread, messages)
                     VALUES (?, ?, ?, ?, '[]')",
                    (key, profile, chat, thread),
                )?;
            }
            sql.execute(REMOVE_FROM_INBOX, (bot.cast_signed(), update))
                .map(drop)
        })
    }

    /// Puts the parts of what was sent as one thing in the place of the first, in one transaction.
    pub fn join_updates(&self, bot: u64, first: i64, rest: &[i64], parts: &str) -> Result<()> {
        self.atomically(|sql| {
            for update in rest {
                sql.execute(REMOVE_FROM_INBOX, (bot.cast_signed(), update))?;
            }
            let join = "UPDATE telegram_inbox SET message = ? WHERE bot = ? AND update_id = ?";
            sql.execute(join, (parts, bot.cast_signed(), first))
                .map(drop)
        })
    }

    /// Notes how much of a reply has been sent.
    pub fn update_owed_reply(&self, owed: &OwedReply) -> Result<()> {
        self.change(
            "UPDATE owed_replies SET messages = ?, files_done = ? WHERE key = ?",
            (to_json(&owed.messages), owed.files_done, &owed.key),
        )
    }

    pub fn settle_owed_reply(&self, key: &str) -> Result<()> {
        self.change("DELETE FROM owed_replies WHERE key = ?", [key])
    }
}
