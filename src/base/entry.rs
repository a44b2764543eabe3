//! The keys of mappings, with Python's rules for which of them are the same.

use foldhash::{HashMap, HashMapExt};
use smol_str::{SmolStr, ToSmolStr, format_smolstr};

use super::{Budget, Code, Error, MAX_DEPTH, Result, Value};

/// One key of a mapping, with the line that it stands on.
#[derive(Clone, Debug)]
pub struct Entry {
    /// The key as JSON prints it.
    pub key: SmolStr,
    /// False for a key such as `1` or `yes`.
    pub key_is_text: bool,
    pub line: u32,
    pub value: Value,
}

impl Entry {
    /// An entry under a typed key. Lists, mappings and vault values cannot be keys.
    pub fn new(key: Value, line: u32, value: Value) -> Option<Self> {
        let key_is_text = key.as_str().is_some();
        let key = match key {
            Value::Text(text) => text,
            Value::Unsafe(text) | Value::Printed(text) => text.into(),
            Value::Null => "null".into(),
            Value::Bool(flag) => flag.to_smolstr(),
            Value::Int(int) => int.to_smolstr(),
            Value::Float(float) => format_smolstr!("{float:?}"),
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
    pub fn identity(&self) -> (bool, &str) {
        let key = match self.key.as_str() {
            key if self.key_is_text => key,
            "true" => "1",
            "false" => "0",
            key => key.strip_suffix(".0").unwrap_or(key),
        };
        (self.key_is_text, key)
    }

    /// An error about this entry of an inventory.
    pub fn fault(&self, cause: impl Into<String>) -> Error {
        Error::new(Code::InvalidSource, cause).at_line(self.line)
    }

    /// Refuses a variable whose value nests too deep. A whole document may nest deeper, because its groups do.
    pub fn check_depth(&self) -> Result<()> {
        fn fits(value: &Value, depth: usize) -> bool {
            match value {
                Value::List(items) => depth > 0 && items.iter().all(|item| fits(item, depth - 1)),
                Value::Map(entries) => {
                    depth > 0 && entries.iter().all(|entry| fits(&entry.value, depth - 1))
                }
                _ => true,
            }
        }
        if fits(&self.value, MAX_DEPTH) {
            Ok(())
        } else {
            Err(Budget::too_deep("values").at_line(self.line))
        }
    }

    /// The memory that one more entry takes: its own, and the growth of the `stack` that it waits on.
    pub fn bytes_on(stack: &Vec<Entry>) -> usize {
        let growth = if stack.len() == stack.capacity() {
            2 * stack.len()
        } else {
            0
        };
        8 + size_of::<Entry>() * (1 + growth)
    }

    /// Makes a mapping of `stack[start..]`. A repeated key keeps its first position and takes its last value;
    /// `on_repeat` is given the positions, from `start`, and the entries of the two mentions.
    pub fn collect(
        stack: &mut Vec<Entry>,
        start: usize,
        mut on_repeat: impl FnMut([(usize, &Entry); 2]),
    ) -> Value {
        let repeats = repeats(&stack[start..]);
        if repeats.is_empty() {
            return Value::Map(stack.drain(start..).collect());
        }
        let mut entries: Vec<_> = stack.drain(start..).map(Some).collect();
        for (first, again) in repeats {
            if let (Some(later), Some(earlier)) = (entries[again].take(), &mut entries[first]) {
                on_repeat([(first, earlier), (again, &later)]);
                (earlier.line, earlier.value) = (later.line, later.value);
            }
        }
        Value::Map(entries.into_iter().flatten().collect())
    }
}

/// For each repeated key, the position of its first mention and its own.
fn repeats(entries: &[Entry]) -> Vec<(usize, usize)> {
    const WORTH_HASHING: usize = 12;
    let keys = entries.iter().map(Entry::identity).enumerate();
    if entries.len() < WORTH_HASHING {
        let first = |at: usize, key| {
            entries[..at]
                .iter()
                .position(|entry| entry.identity() == key)
        };
        return keys
            .filter_map(|(at, key)| Some((first(at, key)?, at)))
            .collect();
    }
    let mut first = HashMap::with_capacity(entries.len());
    keys.map(|(at, key)| (*first.entry(key).or_insert(at), at))
        .filter(|(first, at)| first != at)
        .collect()
}
