//! Passwords, tokens and private keys in plain files. They are known by what they are called.

use std::sync::Arc;

use crate::value::{Entry, MaybeSecret, Value};

/// A word of a name that ends in one of these, as `PGPASSWORD` and `rootpw` do.
const ENDINGS: [&str; 10] = [
    "credential",
    "pass",
    "passcode",
    "passphrase",
    "passwd",
    "password",
    "pw",
    "pwd",
    "secret",
    "token",
];
const HARMLESS_WORDS: [&str; 2] = ["bypass", "compass"];

/// `key` alone may be anything, and most often it is the name of something else.
const KINDS_OF_KEY: [&str; 13] = [
    "access",
    "api",
    "auth",
    "deploy",
    "encryption",
    "master",
    "preshared",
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
            let is_key = without_ending(word, "key").is_some_and(|kind| {
                is_among(if kind.is_empty() { previous } else { kind }, &KINDS_OF_KEY)
            });
            is_key
                || ENDINGS
                    .iter()
                    .any(|ending| without_ending(word, ending).is_some())
                    && !is_among(word, &HARMLESS_WORDS)
        };
        let stem = without_ending(word, "s").or(without_ending(word, "hash"));
        // Tokens are also what is counted.
        found = if is_credential(word)
            || stem.is_some_and(|stem| without_ending(stem, "password").is_some())
        {
            Resemblance::Full
        } else if stem.is_some_and(is_credential) {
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

fn without_ending<'w>(word: &'w str, ending: &str) -> Option<&'w str> {
    let (stem, end) = word.split_at_checked(word.len().checked_sub(ending.len())?)?;
    end.eq_ignore_ascii_case(ending).then_some(stem)
}

/// A boolean, or text that stands for one, as it does in INI.
pub fn is_switch(value: &Value) -> bool {
    const WORDS: [&str; 6] = ["false", "no", "off", "on", "true", "yes"];
    let is_word = |text: &str| WORDS.iter().any(|word| word.eq_ignore_ascii_case(text));
    matches!(value, Value::Bool(_)) || value.as_str().is_some_and(is_word)
}

/// A switch in a plain file is no secret, whatever has changed beside it.
pub fn are_plain_switches<'v>(
    mut written: impl Iterator<Item = Option<&'v MaybeSecret<Value>>>,
) -> bool {
    written.all(|value| value.and_then(MaybeSecret::plain).is_some_and(is_switch))
}

/// Whether the variable or key `name` is a credential as a whole when it has this `value`.
pub fn is_credential(name: &str, value: &Value) -> bool {
    let resemblance = resemblance(name);
    let is_secret = |part: &Value| match part {
        Value::Null | Value::List(_) | Value::Map(_) => false,
        Value::Int(_) | Value::Float(_) | Value::Number(_) => resemblance == Resemblance::Full,
        _ => !is_switch(part) && !part.is_falsy(),
    };
    spells_credential(value) || resemblance != Resemblance::None && value.any(&is_secret)
}

/// A private key, `DB_PASSWORD=...`, or a URL with a password, whatever it is called.
fn spells_credential(value: &Value) -> bool {
    // Each of the three has one of these signs, and most values have none.
    let has_sign = |text: &&str| text.bytes().any(|byte| matches!(byte, b' ' | b'=' | b'@'));
    let Some(text) = value.as_str().filter(has_sign) else {
        return false;
    };
    let is_written_out = |secret: &str| !secret.is_empty() && !secret.starts_with("{{");
    let is_assignment = text.split_once('=').is_some_and(|(name, secret)| {
        is_written_out(secret) && resemblance(name) == Resemblance::Full
    });
    let password_of_url = || {
        let authority = text.split_once("://")?.1.split('/').next()?;
        Some(authority.rsplit_once('@')?.0.split_once(':')?.1)
    };
    text.contains("PRIVATE KEY") || is_assignment || password_of_url().is_some_and(is_written_out)
}

/// Whether some key or item inside `value` is a credential.
pub fn has_credential_inside(value: &Value) -> bool {
    value.any(&|part| {
        let entries = part.as_map().unwrap_or_default();
        spells_credential(part) || entries.iter().any(|entry| is_credential_entry(entry, part))
    })
}

fn is_credential_entry(entry: &Entry, mapping: &Value) -> bool {
    // As in `{name: DB_PASSWORD, value: ...}`.
    let is_naming = |other: &&Entry| {
        ["key", "name", "option"]
            .iter()
            .any(|key| other.key.eq_ignore_ascii_case(key))
    };
    let given_name = || mapping.as_map()?.iter().find(is_naming)?.value.as_str();
    let name = entry
        .key
        .eq_ignore_ascii_case("value")
        .then(given_name)
        .flatten();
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
        _ if spells_credential(value) => mask("", value),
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
            "secretkey",
            "privkey",
            "passwordhash",
            "wg_preshared_key",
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
            "monkey",
        ] {
            assert!(!is_credential(name, &Value::text("x")), "{name}");
        }
    }

    #[test]
    fn some_texts_are_credentials_under_any_name() {
        let is_one = |text| is_credential("a", &Value::text(text));
        assert_eq!(
            ["DB_PASSWORD=x", "pg://app:x@db/app"].map(is_one),
            [true; 2]
        );
        assert_eq!(
            [
                "PORT=80",
                "TOKEN={{ x }}",
                "pg://app:{{ x }}@db",
                "ssh://git@h:22",
                "http://h:80/@x"
            ]
            .map(is_one),
            [false; 5]
        );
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
