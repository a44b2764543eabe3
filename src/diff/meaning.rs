//! When two values mean the same to a play.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::HashMap;
use foldhash::quality::FixedState;

use crate::playbook::Definition;
use crate::template::is_template;
use crate::value::{Entry, MaybeSecret, Value};

/// The order of a mapping's keys does not count, nor how a number is spelt. Its type does: 1, 1.0 and true all differ.
pub fn same_meaning(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Text(a), Value::Text(b)) => a == b,
        (Value::Text(text), Value::Unsafe(marked)) | (Value::Unsafe(marked), Value::Text(text)) => {
            **text == **marked && !is_template(text)
        }
        (Value::Vault(a), Value::Vault(b)) => a
            .split_whitespace()
            .flat_map(str::bytes)
            .eq(b.split_whitespace().flat_map(str::bytes)),
        (Value::List(a), Value::List(b)) => {
            a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| same_meaning(a, b))
        }
        (Value::Map(a), Value::Map(b)) => a.len() == b.len() && same_entries(a, b),
        _ => match (a.as_float(), b.as_float()) {
            (Some(a), Some(b)) => a == b || (a.is_nan() && b.is_nan()),
            _ => a == b,
        },
    }
}

fn same_entries(a: &[Entry], b: &[Entry]) -> bool {
    if a.iter()
        .map(Entry::identity)
        .eq(b.iter().map(Entry::identity))
    {
        return a
            .iter()
            .zip(b)
            .all(|(a, b)| same_meaning(&a.value, &b.value));
    }
    let others: HashMap<_, _> = b
        .iter()
        .map(|entry| (entry.identity(), &entry.value))
        .collect();
    a.iter().all(|entry| {
        others
            .get(&entry.identity())
            .is_some_and(|other| same_meaning(&entry.value, other))
    })
}

/// Whether the two are [identical](is_identical), and neither is more of a secret.
pub fn is_unchanged(a: &MaybeSecret<Value>, b: &MaybeSecret<Value>) -> bool {
    a.is_secret() == b.is_secret() && a.test_with(b, is_identical)
}

/// Whether no template can tell the two apart, as one can by the order of a mapping's keys or the sign of a zero.
fn is_identical(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Float(a), Value::Float(b)) => a.to_bits() == b.to_bits(),
        (Value::List(a), Value::List(b)) => {
            a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| is_identical(a, b))
        }
        (Value::Map(a), Value::Map(b)) => {
            let is_same_entry = |(a, b): (&Entry, &Entry)| {
                (a.key_is_text, &a.key) == (b.key_is_text, &b.key)
                    && is_identical(&a.value, &b.value)
            };
            a.len() == b.len() && a.iter().zip(b.iter()).all(is_same_entry)
        }
        _ => a == b,
    }
}

/// The same for values that mean the same.
pub fn hash_meaning(value: &Value) -> u64 {
    let mut hasher = FixedState::default().build_hasher();
    match value {
        Value::List(items) => {
            for item in items.iter() {
                hasher.write_u64(hash_meaning(item));
            }
        }
        Value::Map(entries) => {
            let hash = |entry: &Entry| {
                hash_meaning(&entry.value)
                    .wrapping_mul(FixedState::default().hash_one(entry.identity()) | 1)
            };
            hasher.write_u64(entries.iter().map(hash).fold(0, u64::wrapping_add));
        }
        scalar => match scalar.as_float() {
            // This makes the two zeros one.
            Some(float) => (float + 0.0).to_bits().hash(&mut hasher),
            None => scalar.printed().hash(&mut hasher),
        },
    }
    hasher.finish()
}

pub fn has_same_value(a: &Definition, b: &Definition) -> bool {
    a.value
        .as_ref()
        .zip(b.value.as_ref())
        .is_some_and(|(a, b)| a.test_with(b, same_meaning))
}

/// Whether it holds a `!vault` value that could not be decrypted.
pub fn holds_encrypted(value: &MaybeSecret<Value>) -> bool {
    value.test(|value| value.any(&|part| matches!(part, Value::Vault(_))))
}

/// Whether it is a secret, decrypted or not.
pub fn holds_secret(value: &MaybeSecret<Value>) -> bool {
    value.is_secret() || holds_encrypted(value)
}
