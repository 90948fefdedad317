//! Reads JSON of an expected shape as it streams by. A value of another shape is passed over, where
//! serde would give up on the whole document.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};

/// Something that reads a list, an object, or both. It gives `None` for what it does not read.
pub trait Shape<'de>: Sized {
    type Value;

    fn list<List: SeqAccess<'de>>(self, list: List) -> Result<Option<Self::Value>, List::Error> {
        IgnoredAny.visit_seq(list).map(|_| None)
    }

    fn object<Map: MapAccess<'de>>(self, map: Map) -> Result<Option<Self::Value>, Map::Error> {
        IgnoredAny.visit_map(map).map(|_| None)
    }
}

/// Hands the next value to a [`Shape`].
pub struct Lenient<Expected>(pub Expected);

impl<'de, Expected: Shape<'de>> DeserializeSeed<'de> for Lenient<Expected> {
    type Value = Option<Expected::Value>;

    fn deserialize<Json: Deserializer<'de>>(self, json: Json) -> Result<Self::Value, Json::Error> {
        json.deserialize_any(self)
    }
}

impl<'de, Expected: Shape<'de>> Visitor<'de> for Lenient<Expected> {
    type Value = Option<Expected::Value>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("JSON")
    }

    fn visit_seq<List: SeqAccess<'de>>(self, list: List) -> Result<Self::Value, List::Error> {
        self.0.list(list)
    }

    fn visit_map<Map: MapAccess<'de>>(self, map: Map) -> Result<Self::Value, Map::Error> {
        self.0.object(map)
    }

    fn visit_unit<Failure: Error>(self) -> Result<Self::Value, Failure> {
        Ok(None)
    }

    fn visit_bool<Failure: Error>(self, _: bool) -> Result<Self::Value, Failure> {
        Ok(None)
    }

    fn visit_i64<Failure: Error>(self, _: i64) -> Result<Self::Value, Failure> {
        Ok(None)
    }

    fn visit_u64<Failure: Error>(self, _: u64) -> Result<Self::Value, Failure> {
        Ok(None)
    }

    fn visit_f64<Failure: Error>(self, _: f64) -> Result<Self::Value, Failure> {
        Ok(None)
    }

    fn visit_str<Failure: Error>(self, _: &str) -> Result<Self::Value, Failure> {
        Ok(None)
    }
}
