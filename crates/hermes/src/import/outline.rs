//! Finds the sessions in a JSON document and checks them, without keeping what they say.

use std::cell::Cell;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess};
use serde_json::Value;
use stoa_model::{ConversationId, Error};

use super::{
    errors, is_known_role, is_plain_id,
    lenient::{Lenient, Shape},
};

/// How many of the entries that are skipped are named. A file of the wrong kind may have millions.
const MAX_NAMED_SKIPS: usize = 1000;

/// A session that has been checked, and where it is in its file.
#[derive(Debug)]
pub struct Entry {
    pub id: ConversationId,
    /// Whether Hermes had it pinned.
    pub pinned: bool,
    pub(super) parent: Option<ConversationId>,
    /// Whether it has the field `stoa`.
    pub(super) has_own_data: bool,
    pub(crate) start: u64,
    pub(crate) length: u64,
}

pub struct Skipped {
    /// Where it is in the file, such as "Line 3".
    pub place: String,
    pub cause: Error,
}

/// What a part of a file holds.
#[derive(Default)]
pub struct Outline {
    pub sessions: Vec<Entry>,
    pub skipped: Vec<Skipped>,
    /// How many more were skipped than are named.
    pub unnamed_skips: usize,
}

impl Outline {
    pub fn skipping(place: &str, cause: Error) -> Self {
        let place = place.to_owned();
        Self {
            skipped: vec![Skipped { place, cause }],
            ..Self::default()
        }
    }

    pub fn append(&mut self, mut later: Self) {
        self.sessions.append(&mut later.sessions);
        self.skipped.append(&mut later.skipped);
        let excess = self.skipped.len().saturating_sub(MAX_NAMED_SKIPS);
        self.unnamed_skips += later.unnamed_skips + excess;
        self.skipped.truncate(MAX_NAMED_SKIPS);
    }
}

/// A session, a list of them, or an object that has such a list.
#[derive(Clone, Copy)]
pub struct Document<'a> {
    pub place: &'a str,
    /// How far into the file the parser has read. It looks no further ahead than a brace.
    pub position: &'a Cell<u64>,
}

impl<'de> DeserializeSeed<'de> for Document<'_> {
    type Value = Outline;

    fn deserialize<Json: Deserializer<'de>>(self, json: Json) -> Result<Outline, Json::Error> {
        let outline = Lenient(self).deserialize(json)?;
        Ok(outline.unwrap_or_else(|| Outline::skipping(self.place, errors::import_entry_bad_id())))
    }
}

impl<'de> Shape<'de> for Document<'_> {
    type Value = Outline;

    fn list<List: SeqAccess<'de>>(self, mut list: List) -> Result<Option<Outline>, List::Error> {
        let mut outline = Outline::default();
        for number in 1u64.. {
            let item = Document {
                place: &format!("{}, item {number}", self.place),
                position: self.position,
            };
            match list.next_element_seed(item)? {
                Some(found) => outline.append(found),
                None => break,
            }
        }
        Ok(Some(outline))
    }

    fn object<Map: MapAccess<'de>>(self, mut map: Map) -> Result<Option<Outline>, Map::Error> {
        let start = self.position.get() - 1;
        let mut fields = Fields::default();
        let mut sessions = None;
        let mut segments = None;
        while let Some(name) = map.next_key::<String>()? {
            match name.as_str() {
                "sessions" => sessions = map.next_value_seed(Lenient(Documents(self)))?,
                "segments" => segments = map.next_value_seed(Lenient(Documents(self)))?,
                _ => fields.read(&name, &mut map)?,
            }
        }
        if let Some(listed) = sessions.or(segments) {
            return Ok(Some(listed));
        }
        let outline = match fields.into_entry(start, self.position.get() - start) {
            Ok(entry) => Outline {
                sessions: vec![entry],
                ..Outline::default()
            },
            Err(cause) => Outline::skipping(self.place, cause),
        };
        Ok(Some(outline))
    }
}

/// A list of documents.
struct Documents<'a>(Document<'a>);

impl<'de> Shape<'de> for Documents<'_> {
    type Value = Outline;

    fn list<List: SeqAccess<'de>>(self, list: List) -> Result<Option<Outline>, List::Error> {
        self.0.list(list)
    }
}

/// The fields of a session that are checked or noted.
#[derive(Default)]
struct Fields {
    id: Value,
    parent: Value,
    pinned: Value,
    has_own_data: bool,
    /// The inner `None` is a value that is not a list.
    messages: Option<Option<Roles>>,
    generations: Option<Option<Roles>>,
}

impl Fields {
    fn read<'de, Map: MapAccess<'de>>(
        &mut self,
        name: &str,
        map: &mut Map,
    ) -> Result<(), Map::Error> {
        self.has_own_data |= name == "stoa";
        match name {
            "id" => self.id = map.next_value()?,
            "parent_session_id" => self.parent = map.next_value()?,
            "pinned" => self.pinned = map.next_value()?,
            "messages" => self.messages = Some(map.next_value_seed(Lenient(Messages))?),
            "generations" => self.generations = Some(map.next_value_seed(Lenient(Generations))?),
            _ => _ = map.next_value::<IgnoredAny>()?,
        }
        Ok(())
    }

    fn into_entry(self, start: u64, length: u64) -> Result<Entry, Error> {
        let Some(id) = self.id.as_str().filter(|id| is_plain_id(id)) else {
            return Err(errors::import_entry_bad_id());
        };
        let Some(messages) = self.messages else {
            return Err(errors::import_entry_no_message_list());
        };
        let Some(roles) = self.generations.unwrap_or(messages) else {
            return Err(errors::import_entry_messages_not_a_list());
        };
        if let Some(number) = roles.first_unknown {
            return Err(errors::import_entry_unknown_role(number));
        }
        Ok(Entry {
            id: id.into(),
            pinned: self.pinned == true || self.pinned == 1,
            parent: self.parent.as_str().map(Into::into),
            has_own_data: self.has_own_data,
            start,
            length,
        })
    }
}

/// What was seen of the roles of some messages.
#[derive(Default)]
struct Roles {
    count: usize,
    /// The number of the first message whose role Hermes does not know.
    first_unknown: Option<usize>,
}

/// A list of lists of messages.
struct Generations;

impl<'de> Shape<'de> for Generations {
    type Value = Roles;

    fn list<List: SeqAccess<'de>>(self, mut list: List) -> Result<Option<Roles>, List::Error> {
        let mut all = Roles::default();
        while let Some(generation) = list.next_element_seed(Lenient(Messages))? {
            let Some(roles) = generation else {
                while list.next_element::<IgnoredAny>()?.is_some() {}
                return Ok(None);
            };
            let unknown = roles.first_unknown.map(|number| all.count + number);
            all.first_unknown = all.first_unknown.or(unknown);
            all.count += roles.count;
        }
        Ok(Some(all))
    }
}

struct Messages;

impl<'de> Shape<'de> for Messages {
    type Value = Roles;

    fn list<List: SeqAccess<'de>>(self, mut list: List) -> Result<Option<Roles>, List::Error> {
        let mut roles = Roles::default();
        while let Some(role) = list.next_element_seed(Lenient(MessageRole))? {
            roles.count += 1;
            if !role.as_ref().is_some_and(is_known_role) {
                roles.first_unknown.get_or_insert(roles.count);
            }
        }
        Ok(Some(roles))
    }
}

/// A message, of which only the role is kept.
struct MessageRole;

impl<'de> Shape<'de> for MessageRole {
    type Value = Value;

    fn object<Map: MapAccess<'de>>(self, mut map: Map) -> Result<Option<Value>, Map::Error> {
        let mut role = None;
        while let Some(name) = map.next_key::<String>()? {
            if name == "role" {
                role = Some(map.next_value()?);
            } else {
                map.next_value::<IgnoredAny>()?;
            }
        }
        Ok(role)
    }
}
