//! `hash_behaviour: merge`: mappings merge key by key, at any depth, and anything else replaces what is below it.

use std::borrow::Cow;

use crate::value::{Entry, Value, repeated_keys};

/// Merges `values`, lowest first. It does so in one pass, since pair by pair would copy the growing result each time.
pub fn merge<'a>(mut values: Vec<Cow<'a, Value>>) -> Cow<'a, Value> {
    let mappings = values
        .iter()
        .rev()
        .take_while(|value| value.as_map().is_some())
        .count();
    if mappings < 2 {
        return values.pop().unwrap_or(Cow::Owned(Value::Null));
    }
    let mappings = &values[values.len() - mappings..];
    let entries: Vec<&Entry> = mappings
        .iter()
        .filter_map(|value| value.as_map())
        .flatten()
        .collect();
    Cow::Owned(merge_entries(&entries))
}

/// A key keeps the place of its first mention.
fn merge_entries(entries: &[&Entry]) -> Value {
    let mut mentions: Vec<(usize, &Entry)> = first_mentions(entries)
        .into_iter()
        .zip(entries.iter().copied())
        .collect();
    mentions.sort_by_key(|&(first, _)| first);
    let mut merged = Vec::with_capacity(entries.len());
    for same_key in mentions.chunk_by(|a, b| a.0 == b.0) {
        let (first, last) = (same_key[0].1, same_key[same_key.len() - 1].1);
        let value = if same_key.len() > 1 && last.value.as_map().is_some() {
            merge(
                same_key
                    .iter()
                    .map(|(_, entry)| Cow::Borrowed(&entry.value))
                    .collect(),
            )
            .into_owned()
        } else {
            last.value.clone()
        };
        merged.push(Entry {
            key: first.key.clone(),
            key_is_text: first.key_is_text,
            line: first.line,
            value,
        });
    }
    Value::Map(merged.into())
}

/// For each entry, the position of the first one with its key.
fn first_mentions(entries: &[&Entry]) -> Vec<usize> {
    let mut firsts: Vec<_> = (0..entries.len()).collect();
    for (first, again) in repeated_keys(entries) {
        firsts[again] = first;
    }
    firsts
}

/// How many entries a merge may have to look at in `value`, at all depths.
pub fn entries_to_merge(value: &Value) -> usize {
    let entries = value.as_map().unwrap_or_default();
    entries
        .iter()
        .map(|entry| 1 + entries_to_merge(&entry.value))
        .sum()
}
