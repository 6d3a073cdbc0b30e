//! JSON objects that leave out what is absent.

use serde_json::{Map, Value};

/// One object, as [`without_nulls`] makes it. Unlike `json!`, it moves its values instead of copying them.
macro_rules! object {
    ($($key:literal: $value:expr),* $(,)?) => {
        $crate::export::object::without_nulls([$(($key, serde_json::Value::from($value))),*])
    };
}
pub(super) use object;

/// Drops the null fields. With none left the result is null, so that the object around it drops it in turn.
pub(super) fn without_nulls(fields: impl IntoIterator<Item = (&'static str, Value)>) -> Value {
    let present = fields.into_iter().filter(|(_, value)| !value.is_null());
    let map: Map<_, _> = present.map(|(key, value)| (key.to_owned(), value)).collect();
    if map.is_empty() { Value::Null } else { map.into() }
}

pub(super) fn non_empty<T>(items: Vec<T>) -> Option<Vec<T>> {
    (!items.is_empty()).then_some(items)
}
