//! The value of a variable. Cloning one is cheap, so a range of hosts or a YAML alias shares it.

use std::sync::Arc;

use foldhash::HashMap;
use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::value::RawValue;
use smol_str::{SmolStr, ToSmolStr};

use super::integer::Integer;
use super::quoting::python_float;
use crate::diagnostics::Result;
use crate::limits::Budget;

/// Anything that JSON, YAML or INI can assign.
#[derive(Clone, Debug)]
pub enum Value {
    /// `null`, `~` or `None`.
    Null,
    /// A boolean.
    Bool(bool),
    /// An integer that fits 64 bits.
    Int(i64),
    /// A float of YAML or Python, which may be infinite.
    Float(f64),
    /// Any other number, kept as JSON text so that it comes back unchanged.
    Number(Arc<RawValue>),
    /// A string.
    Text(SmolStr),
    /// A Python object that JSON shows as a string: a date or a complex number.
    Printed(Arc<str>),
    /// Text that Ansible must not template.
    Unsafe(Arc<str>),
    /// Text that only Ansible can decrypt.
    Vault(Arc<str>),
    /// A list, a tuple or a set.
    List(Arc<[Value]>),
    /// Keys are distinct, in first-mention order.
    Map(Arc<[Entry]>),
}

/// One key of a mapping, with the line that it stands on.
#[derive(Clone, Debug)]
pub struct Entry {
    /// The key as JSON prints it.
    pub key: SmolStr,
    /// False for a key such as `1` or `yes`.
    pub key_is_text: bool,
    pub(crate) line: u32,
    /// What the key holds.
    pub value: Value,
}

impl Entry {
    /// An entry under a typed key. Lists, mappings and vault values cannot be keys.
    pub(crate) fn new(key: Value, line: u32, value: Value) -> Option<Self> {
        let key_is_text = key.as_str().is_some();
        let key = match key {
            Value::Text(text) => text,
            Value::Unsafe(text) | Value::Printed(text) => text.into(),
            Value::Null => "null".into(),
            Value::Bool(flag) => flag.to_smolstr(),
            Value::Int(int) => int.to_smolstr(),
            Value::Float(float) => python_float(float),
            Value::Number(raw) => raw.get().into(),
            Value::Vault(_) | Value::List(_) | Value::Map(_) => return None,
        };
        Some(Self {
            key,
            key_is_text,
            line,
            value,
        })
    }

    /// What makes two keys the same key. To Python, `1`, `1.0` and `true` are one.
    #[inline]
    pub(crate) fn identity(&self) -> (bool, &str) {
        let key = match self.key.as_str() {
            key if self.key_is_text => key,
            "true" => "1",
            "false" => "0",
            key => key.strip_suffix(".0").unwrap_or(key),
        };
        (self.key_is_text, key)
    }
}

impl Value {
    pub(crate) const UNSAFE_KEY: &str = "__ansible_unsafe";
    pub(crate) const VAULT_KEY: &str = "__ansible_vault";

    /// A string.
    pub fn text(text: &str) -> Self {
        Self::Text(text.into())
    }

    /// The number that the JSON text `digits` spells.
    pub(crate) fn number(digits: &str) -> Option<Self> {
        match digits.parse() {
            Ok(int) if digits != "-0" => Some(Self::Int(int)),
            _ => RawValue::from_string(digits.to_owned())
                .ok()
                .map(|raw| Self::Number(raw.into())),
        }
    }

    /// An integer of any size, from bare digits.
    pub(crate) fn integer(negative: bool, digits: &str, radix: u32) -> Option<Self> {
        // Python's own bound, which also keeps the conversion from going quadratic.
        const MOST_DIGITS: usize = 4300;
        if digits.len() > MOST_DIGITS || !digits.chars().all(|digit| digit.is_digit(radix)) {
            return None;
        }
        if let Ok(int) = i64::from_str_radix(digits, radix) {
            return Some(Self::Int(if negative { -int } else { int }));
        }
        let big = num_bigint::BigUint::parse_bytes(digits.as_bytes(), radix)?;
        Self::number(&format!("{}{big}", if negative { "-" } else { "" }))
    }

    /// The text of a string.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::Unsafe(text) => Some(text),
            _ => None,
        }
    }

    /// The entries of a mapping.
    pub fn as_map(&self) -> Option<&[Entry]> {
        match self {
            Self::Map(entries) => Some(entries),
            _ => None,
        }
    }

    pub(crate) fn is_map(&self) -> bool {
        self.as_map().is_some()
    }

    /// What a mapping holds under `key`.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.as_map()?
            .iter()
            .find(|entry| entry.key == key)
            .map(|entry| &entry.value)
    }

    /// The number, if to Python it is a float.
    pub(crate) fn as_float(&self) -> Option<f64> {
        match self {
            Self::Float(float) => Some(*float),
            Self::Number(raw) if raw.get().contains(['.', 'e', 'E']) => raw.get().parse().ok(),
            _ => None,
        }
    }

    /// Whether Python takes it for false.
    pub(crate) fn is_falsy(&self) -> bool {
        match self {
            Self::Null | Self::Bool(false) | Self::Int(0) => true,
            Self::Float(float) => *float == 0.0,
            Self::Number(raw) => raw.get().parse() == Ok(0.0),
            Self::List(items) => items.is_empty(),
            Self::Map(entries) => entries.is_empty(),
            _ => self.as_str() == Some(""),
        }
    }

    /// As Ansible reads an option that is a boolean.
    pub(crate) fn is_true_to_ansible(&self) -> bool {
        self.printed().is_some_and(|word| is_true_word(&word))
    }

    /// A scalar as a template would print it.
    pub(crate) fn printed(&self) -> Option<SmolStr> {
        Some(match self {
            Self::Null => "None".into(),
            Self::Bool(true) => "True".into(),
            Self::Bool(false) => "False".into(),
            Self::Int(int) => int.to_smolstr(),
            Self::Float(float) => python_float(*float),
            Self::Number(raw) => self
                .as_float()
                .map_or_else(|| raw.get().into(), python_float),
            Self::Text(text) => text.clone(),
            Self::Printed(text) | Self::Unsafe(text) => text.clone().into(),
            Self::Vault(_) | Self::List(_) | Self::Map(_) => return None,
        })
    }

    /// What Python's `int()` makes of it.
    pub(crate) fn python_int(&self) -> Option<i64> {
        match self {
            Self::Int(int) => Some(*int),
            Self::Bool(flag) => Some(i64::from(*flag)),
            Self::Float(float) if float.is_finite() => Some(*float as i64),
            Self::Number(raw) => raw.get().parse().ok().map(|float: f64| float as i64),
            _ => Integer::parse_as(self.as_str()?),
        }
    }

    /// About how many steps it takes to look at all of it.
    pub(crate) fn weight(&self) -> usize {
        1 + match self {
            Self::List(items) => items.iter().map(Self::weight).sum(),
            Self::Map(entries) => entries.iter().map(|entry| 1 + entry.value.weight()).sum(),
            other => other.as_str().map_or(0, |text| text.len() / 32),
        }
    }

    /// Whether `test` holds for this value or for anything inside it.
    pub(crate) fn any(&self, test: &impl Fn(&Value) -> bool) -> bool {
        test(self)
            || match self {
                Self::List(items) => items.iter().any(|item| item.any(test)),
                Self::Map(entries) => entries.iter().any(|entry| entry.value.any(test)),
                _ => false,
            }
    }

    /// A copy in which `change` has replaced each scalar that `is_chosen`. What holds none of those is shared.
    pub(crate) fn replacing(
        &self,
        is_chosen: &impl Fn(&Value) -> bool,
        change: &mut impl FnMut(&Value) -> Result<Value>,
        budget: &Budget,
    ) -> Result<Value> {
        match self {
            _ if !self.any(is_chosen) => Ok(self.clone()),
            Self::List(items) => {
                budget.keep(size_of_val(&items[..]))?;
                items
                    .iter()
                    .map(|item| item.replacing(is_chosen, change, budget))
                    .collect::<Result<_>>()
                    .map(Self::List)
            }
            Self::Map(entries) => {
                budget.keep(size_of_val(&entries[..]))?;
                let replace = |entry: &Entry| {
                    Ok(Entry {
                        value: entry.value.replacing(is_chosen, change, budget)?,
                        ..entry.clone()
                    })
                };
                entries
                    .iter()
                    .map(replace)
                    .collect::<Result<_>>()
                    .map(Self::Map)
            }
            _ => change(self),
        }
    }

    /// Whether lists and mappings nest at most `depth` deep in it.
    pub(crate) fn nests_within(&self, depth: usize) -> bool {
        match self {
            Self::List(items) => depth > 0 && items.iter().all(|item| item.nests_within(depth - 1)),
            Self::Map(entries) => {
                depth > 0
                    && entries
                        .iter()
                        .all(|entry| entry.value.nests_within(depth - 1))
            }
            _ => true,
        }
    }

    /// Its type, for a message.
    pub(crate) fn kind(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool(_) => "a boolean",
            Self::Int(_) | Self::Float(_) | Self::Number(_) => "a number",
            Self::Text(_) | Self::Unsafe(_) | Self::Printed(_) => "a string",
            Self::Vault(_) => "an encrypted value",
            Self::List(_) => "a list",
            Self::Map(_) => "a mapping",
        }
    }
}

/// Equality as JSON shows it: the order and the lines of a mapping's keys do not count.
impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null, Self::Null) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::Float(a), Self::Float(b)) => a == b,
            (Self::Number(a), Self::Number(b)) => a.get() == b.get(),
            (Self::Text(a), Self::Text(b)) => a == b,
            (Self::Printed(a), Self::Printed(b)) | (Self::Unsafe(a), Self::Unsafe(b)) => a == b,
            (Self::Vault(a), Self::Vault(b)) => a == b,
            (Self::List(a), Self::List(b)) => a == b,
            (Self::Map(a), Self::Map(b)) if a.len() == b.len() => {
                let others: HashMap<_, _> = b
                    .iter()
                    .map(|entry| (entry.identity(), &entry.value))
                    .collect();
                a.iter()
                    .all(|entry| others.get(&entry.identity()) == Some(&&entry.value))
            }
            _ => false,
        }
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let marked = |serializer: S, key: &str, text: &str| {
            let mut map = serializer.serialize_map(Some(1))?;
            map.serialize_entry(key, text)?;
            map.end()
        };
        match self {
            Self::Null => serializer.serialize_unit(),
            Self::Bool(flag) => serializer.serialize_bool(*flag),
            Self::Int(int) => serializer.serialize_i64(*int),
            Self::Float(float) if float.is_finite() => serializer.serialize_f64(*float),
            Self::Float(float) if float.is_nan() => serializer.serialize_str("NaN"),
            Self::Float(float) => serializer.serialize_str(if *float > 0.0 {
                "Infinity"
            } else {
                "-Infinity"
            }),
            Self::Number(raw) => raw.serialize(serializer),
            Self::Text(text) => serializer.serialize_str(text),
            Self::Printed(text) => serializer.serialize_str(text),
            Self::Unsafe(text) => marked(serializer, Self::UNSAFE_KEY, text),
            Self::Vault(text) => marked(serializer, Self::VAULT_KEY, text),
            Self::List(items) => serializer.collect_seq(items.iter()),
            Self::Map(entries) => serializer.collect_map(
                entries
                    .iter()
                    .map(|entry| (entry.key.as_str(), &entry.value)),
            ),
        }
    }
}

/// The entry of a mapping under `key`, unless that holds null.
pub fn entry<'v>(mapping: &'v [Entry], key: &str) -> Option<&'v Entry> {
    mapping
        .iter()
        .rfind(|entry| entry.key == key)
        .filter(|entry| entry.value != Value::Null)
}

/// As Ansible reads a boolean that is written as text.
pub fn is_true_word(word: &str) -> bool {
    ["1", "on", "t", "true", "y", "yes"]
        .iter()
        .any(|known| known.eq_ignore_ascii_case(word.trim()))
}
