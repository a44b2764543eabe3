//! Passwords, tokens and private keys in plain files. They are known by what they are called.

use std::sync::Arc;

use crate::value::{Entry, Value};

/// A word of a name that ends in one of these, as `PGPASSWORD` and `rootpw` do.
const ENDINGS: [&str; 11] = [
    "apikey",
    "credential",
    "pass",
    "passphrase",
    "passwd",
    "password",
    "privatekey",
    "pw",
    "pwd",
    "secret",
    "token",
];
const HARMLESS_WORDS: [&str; 2] = ["bypass", "compass"];

/// `key` alone may be anything, and most often it is the name of something else.
const KINDS_OF_KEY: [&str; 11] = [
    "access",
    "api",
    "auth",
    "encryption",
    "master",
    "priv",
    "private",
    "secret",
    "signing",
    "ssl",
    "tls",
];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Resemblance {
    None,
    /// Such as `token_ttl` or `num_tokens`, where a number is no secret.
    Partial,
    /// Such as `db_password`.
    Full,
}

/// How much `name` is that of a credential.
pub fn resemblance(name: &str) -> Resemblance {
    let is_among =
        |word: &str, known: &[&str]| known.iter().any(|known| known.eq_ignore_ascii_case(word));
    let (mut found, mut previous) = (Resemblance::None, "");
    for word in words(name) {
        let is_credential = |word: &str| {
            let is_key = word.eq_ignore_ascii_case("key") && is_among(previous, &KINDS_OF_KEY);
            is_key
                || ENDINGS.iter().any(|ending| ends_with(word, ending))
                    && !is_among(word, &HARMLESS_WORDS)
        };
        found = if is_credential(word) {
            Resemblance::Full
        } else if word.strip_suffix(['s', 'S']).is_some_and(is_credential) {
            Resemblance::Partial
        } else {
            found.min(Resemblance::Partial)
        };
        previous = word;
    }
    found
}

/// The runs of letters, cut again where camel case starts a word.
fn words(name: &str) -> impl Iterator<Item = &str> {
    let is_same_word = |a: &u8, b: &u8| !(a.is_ascii_lowercase() && b.is_ascii_uppercase());
    name.split(|letter: char| !letter.is_ascii_alphabetic())
        .flat_map(move |run| run.as_bytes().chunk_by(is_same_word))
        .filter_map(|word| str::from_utf8(word).ok())
}

fn ends_with(word: &str, ending: &str) -> bool {
    let start = word.len().saturating_sub(ending.len());
    word.get(start..)
        .is_some_and(|end| end.eq_ignore_ascii_case(ending))
}

/// A boolean, or text that stands for one, as it does in INI.
pub fn is_switch(value: &Value) -> bool {
    const WORDS: [&str; 6] = ["false", "no", "off", "on", "true", "yes"];
    let is_word = |text: &str| WORDS.iter().any(|word| word.eq_ignore_ascii_case(text));
    matches!(value, Value::Bool(_)) || value.as_str().is_some_and(is_word)
}

/// Whether the variable or key `name` is a credential as a whole when it has this `value`.
pub fn is_credential(name: &str, value: &Value) -> bool {
    let resemblance = resemblance(name);
    let is_secret = |part: &Value| match part {
        Value::Null | Value::List(_) | Value::Map(_) => false,
        Value::Int(_) | Value::Float(_) | Value::Number(_) => resemblance == Resemblance::Full,
        _ => !is_switch(part) && !part.is_falsy(),
    };
    is_private_key(value) || resemblance != Resemblance::None && value.any(&is_secret)
}

fn is_private_key(value: &Value) -> bool {
    value
        .as_str()
        .is_some_and(|text| text.contains("PRIVATE KEY"))
}

/// Whether some key or item inside `value` is a credential.
pub fn has_credential_inside(value: &Value) -> bool {
    value.any(&|part| {
        let entries = part.as_map().unwrap_or_default();
        is_private_key(part) || entries.iter().any(|entry| is_credential_entry(entry, part))
    })
}

fn is_credential_entry(entry: &Entry, mapping: &Value) -> bool {
    // As in `{name: DB_PASSWORD, value: ...}`.
    let given_name = || mapping.get("name").or(mapping.get("key"))?.as_str();
    let name = if entry.key == "value" {
        given_name()
    } else {
        None
    };
    is_credential(name.unwrap_or(&entry.key), &entry.value)
}

/// A copy in which `mask` has replaced each credential inside. It is given the key, if there is one, and the value.
pub fn masked(value: &Value, mask: &mut impl FnMut(&str, &Value) -> Value) -> Value {
    match value {
        Value::List(items) => Value::List(items.iter().map(|item| masked(item, mask)).collect()),
        Value::Map(entries) => {
            let mask_entry = |entry: &Entry| Entry {
                value: match is_credential_entry(entry, value) {
                    true => mask(&entry.key, &entry.value),
                    false => masked(&entry.value, mask),
                },
                ..entry.clone()
            };
            Value::Map(entries.iter().map(mask_entry).collect())
        }
        _ if is_private_key(value) => mask("", value),
        _ => value.clone(),
    }
}

/// What stands for a credential inside a value: `{"sensitive": true}`, with `"changed": true` if it is new.
#[derive(Clone, Copy, PartialEq)]
pub struct Mask {
    pub is_changed: bool,
}

impl Mask {
    pub fn to_value(self) -> Value {
        let keys = ["sensitive"]
            .into_iter()
            .chain(self.is_changed.then_some("changed"));
        let entry = |key| Entry::new(Value::text(key), 0, Value::Bool(true));
        Value::Map(keys.filter_map(entry).collect::<Arc<_>>())
    }

    pub fn of_value(value: &Value) -> Option<Self> {
        let mask = Self {
            is_changed: value.get("changed").is_some(),
        };
        value
            .get("sensitive")
            .and(Some(mask))
            .filter(|mask| mask.to_value() == *value)
    }
}

#[cfg(test)]
mod tests {
    use super::is_credential;
    use crate::value::Value;

    #[test]
    fn a_credential_is_known_in_any_spelling() {
        for name in [
            "ansible_become_password",
            "ansible_ssh_pass",
            "PGPASSWORD",
            "dbPasswd",
            "ldap_rootpw",
            "client-secret",
            "secret_key_base",
            "GITHUB_TOKEN",
            "authToken2",
            "api_tokens",
            "tlsPrivateKey",
            "aws_access_key_id",
            "apikey",
        ] {
            assert!(is_credential(name, &Value::text("x")), "{name}");
            for harmless in [
                Value::Bool(true),
                Value::text("no"),
                Value::text(""),
                Value::Null,
            ] {
                assert!(!is_credential(name, &harmless), "{name}");
            }
        }
        for name in [
            "port",
            "key",
            "sort_key",
            "public_key",
            "cache_bypass",
            "tokenizer",
            "passenger",
            "secretary",
            "pässe",
        ] {
            assert!(!is_credential(name, &Value::text("x")), "{name}");
        }
    }

    #[test]
    fn a_number_is_a_credential_only_under_the_name_of_one() {
        let names = ["db_password", "password_min_length", "num_tokens"];
        assert_eq!(
            names.map(|name| is_credential(name, &Value::Int(123_456))),
            [true, false, false]
        );
    }
}
